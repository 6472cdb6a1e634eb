//! A generic function of your own, over any inputs, any outputs and any kernel.

use zipwise::prelude::*;
use zipwise_examples::{Result, device, expect};

/// Fills `outputs` with the kernel's results, and waits for them.
fn apply<I, K, O>(dev: &Device, inputs: I, outputs: O, kernel: K) -> zipwise::Result<()>
where
    I: Inputs,
    K: Kernel<I::Row>,
    O: Outputs<K::Output>,
{
    zip(inputs).map(kernel).write(dev, outputs)?;
    dev.sync()
}

fn main() -> Result {
    let dev = device()?;
    let counts = dev.upload(&[1_u8, 2, 3])?;

    let mut doubled = vec![0_u8; 3];
    apply(&dev, (&counts,), &mut doubled, kernel!(|count: u8| 2 * count))?;
    expect("One input", doubled, vec![2, 4, 6])?;

    // Host and device inputs mix, and so do their types.
    let (prices, paid) = (vec![0.5_f32, 1.25, 4.0], vec![true, false, false]);
    let (mut owed, mut large) = (vec![0.0_f32; 3], vec![false; 3]);
    let bill = kernel!(|count: u8, price: f32, paid: bool| {
        let owed = if paid { 0.0 } else { count as f32 * price };
        (owed, owed > 10.0)
    });
    apply(&dev, (&counts, &prices, &paid), (&mut owed, &mut large), bill)?;
    expect("Three inputs", (owed, large), (vec![0.0, 2.5, 12.0], vec![false, false, true]))?;

    // More inputs than a GPU has descriptor sets. Input k holds k.
    let columns: [Vec<u32>; 40] = std::array::from_fn(|k| vec![k as u32 + 1; 3]);
    let mut sums = vec![0_u32; 3];
    let add_up = kernel!(|row: [u32; 40]| {
        let mut sum = 0;
        for value in row {
            sum += value;
        }
        sum
    });
    apply(&dev, (columns.each_ref(),), &mut sums, add_up)?;
    expect("Forty inputs", sums, vec![820; 3])
}
