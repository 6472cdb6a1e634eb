//! Lists each device with its limits, and says why any is passed over.

use zipwise::Device;

fn main() -> zipwise_examples::Result {
    for dev in Device::all() {
        println!("{}\n", dev.info());
    }
    for unusable in Device::passed_over() {
        println!("Passed over {unusable}\n");
    }
    let best = Device::best()?;
    println!("Device::best() is {best}, because {}.", best.info().reason);
    Ok(())
}
