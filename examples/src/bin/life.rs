//! Conway's Life on a torus, in two arrays that swap. It draws what the R-pentomino leaves behind.
//!
//! Usage: `life [GENERATIONS] [OUTPUT.png] [SIDE]`

use zipwise::prelude::*;
use zipwise_examples::picture::Picture;
use zipwise_examples::{Result, argument, device, expect};

const R_PENTOMINO: [(usize, usize); 5] = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)];

/// The published population. By generation 100 the pattern has not yet met itself around the torus.
fn published(generation: u32, side: usize) -> Option<usize> {
    match (generation, side) {
        (100, 80..) => Some(121),
        (1103, 512) => Some(116),
        _ => None,
    }
}

fn step(dev: &Device, side: usize, cells: &Array<u8>, next: &mut Array<u8>) -> zipwise::Result<()> {
    let grid = Grid::new(cells, side, side, Edge::Wrap)?;
    let rule = kernel!(|x: i32, y: i32| {
        let mut block = 0;
        for dy in -1..=1 {
            block += grid.at(x - 1, y + dy) + grid.at(x, y + dy) + grid.at(x + 1, y + dy);
        }
        (block == 3 || block == 4 && grid.at(x, y) == 1) as u8
    });
    indices_2d(side, side).map(rule).write(dev, next)
}

fn main() -> Result {
    let dev = device()?;
    let generations = argument(1, "generation count", 1103)?;
    let path = argument(2, "output", "life.png".to_owned())?;
    let side = argument(3, "side", 512_usize)?;
    if !(5..=32_768).contains(&side) {
        return Err(format!("the side {side} is not from 5 to 32768").into());
    }

    let mut start = vec![0_u8; side * side];
    for (x, y) in R_PENTOMINO {
        start[(side / 2 + y) * side + side / 2 + x] = 1;
    }
    let (mut cells, mut next) = (dev.upload(&start)?, dev.filled(side * side, 0_u8)?);
    // For how many generations each cell has lived.
    let mut heat = dev.filled(side * side, 0_u32)?;

    for generation in 1..=generations {
        step(&dev, side, &cells, &mut next)?;
        std::mem::swap(&mut cells, &mut next);
        zip((&mut heat, &cells))
            .for_each(&dev, kernel!(|heat: &mut u32, cell: u8| *heat += cell as u32))?;
        if let Some(published) = published(generation, side) {
            let population = zip((&cells,)).filter(kernel!(|cell: u8| cell == 1)).count(&dev)?;
            expect(&format!("Cells at generation {generation}"), population, published)?;
        }
    }

    let colour = kernel!(|cell: u8, heat: u32| {
        let glow = (heat as f32).sqrt();
        let trail = [(glow * 12.0) as u8, (glow * 16.0) as u8, (24.0 + glow * 40.0) as u8, 255];
        if cell == 1 { [255, 220, 80, 255] } else { trail }
    });
    let pixels = zip((&cells, &heat)).map(colour).to_vec(&dev)?;
    Picture { width: side, height: side, pixels }.write(&path)
}
