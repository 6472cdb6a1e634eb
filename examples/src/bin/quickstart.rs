//! A first kernel: on the GPU if there is one, else on the CPU.

use zipwise::prelude::*;

fn main() -> zipwise::Result<()> {
    let dev = Device::best()?;
    println!("Running on {dev}: {}", dev.info().reason);

    let prices = dev.upload(&[9.5_f32, 20.0, 3.25])?;
    let quantities = vec![2_u16, 1, 4];
    let exempt = vec![false, true, false];
    let tax = 0.25;

    let bill = zip((&prices, &quantities, &exempt)).map(kernel!(|p: f32, q: u16, exempt: bool| {
        let net = p * q as f32;
        if exempt { net } else { net * (1.0 + tax) }
    }));

    println!("Lines: {:?}", bill.to_vec(&dev)?);
    println!("Total: {}", bill.sum(&dev)?);
    println!("{}", bill.cross_check(&dev)?);
    Ok(())
}
