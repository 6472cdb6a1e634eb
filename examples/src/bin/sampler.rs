//! A `Grid` is zipwise's sampler. An invalid one cannot be built, and every edge mode works with
//! both kinds of read. `life.rs` uses one on two arrays that swap.

use zipwise::prelude::*;
use zipwise_examples::{Result, device, expect};

fn main() -> Result {
    let dev = device()?;
    let cells = dev.upload(&[10.0_f32, 20.0, 40.0])?;

    for (width, height) in [(0, 3), (2, 2)] {
        let error =
            Grid::new(&cells, width, height, Edge::Wrap).err().ok_or("a bad grid was built")?;
        println!("{width} x {height}: {error}");
    }

    // What x = -2 to 4 reads, and what lies halfway between the last cell and the next.
    let modes = [
        ("Wrap", Edge::Wrap, [20.0, 40.0, 10.0, 20.0, 40.0, 10.0, 20.0], 25.0),
        ("Clamp", Edge::Clamp, [10.0, 10.0, 10.0, 20.0, 40.0, 40.0, 40.0], 40.0),
        ("Mirror", Edge::Mirror, [20.0, 10.0, 10.0, 20.0, 40.0, 40.0, 20.0], 40.0),
        ("Constant", Edge::Constant(2.0), [2.0, 2.0, 10.0, 20.0, 40.0, 2.0, 2.0], 21.0),
    ];
    for (name, edge, row, halfway) in modes {
        let grid = Grid::new(&cells, 3, 1, edge)?;
        let read = indices_2d(7, 1).map(kernel!(|x: i32, y: i32| grid.at(x - 2, y)));
        expect(&format!("{name}, at"), read.to_vec(&dev)?, row.to_vec())?;
        let sampled = indices(3).map(kernel!(|x: usize| grid.sample(x as f32 + 0.5, 0.0)));
        expect(&format!("{name}, sample"), sampled.to_vec(&dev)?, vec![15.0, 30.0, halfway])?;
    }
    Ok(())
}
