use zipwise::prelude::*;

fn main() -> Result<(), Error> {
    let dev = Device::cpu();
    let mut cells = dev.upload(&[1, 2, 3])?;
    zip((&mut cells,)).for_each(&dev, kernel!(|cell: &mut i32| *cell += cells[0]))?;
    indices(3).map(kernel!(|at: usize| cells[2 - at])).write(&dev, &mut cells)
}
