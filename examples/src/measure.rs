//! How the whole programs report their time and their bits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use zipwise::Device;

use crate::{Result, argument};

/// What `program` gives. It is then timed as many more times as the second argument says.
pub fn on_device<T>(dev: &Device, mut program: impl FnMut() -> zipwise::Result<T>) -> Result<T> {
    timed("zipwise", || {
        let answer = program()?;
        dev.sync()?;
        Ok(answer)
    })
}

/// [`on_device`] for a program's peer.
pub fn with_rayon<T>(mut program: impl FnMut() -> T) -> Result<T> {
    timed("rayon", || Ok(program()))
}

fn timed<T>(name: &str, mut program: impl FnMut() -> Result<T>) -> Result<T> {
    let runs: usize = argument(2, "count of timed runs", 0)?;
    let (answer, mut times) = (program()?, Vec::new());
    for _ in 0..runs {
        let start = Instant::now();
        std::hint::black_box(program()?);
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    if let Some(median) = times.get(runs / 2) {
        println!("Time of {name}: median {median:.3} ms, least {:.3} ms", times[0]);
    }
    Ok(answer)
}

/// Prints a hash of an answer's bits. One build prints the same on every device.
pub fn print_digest(bits: impl IntoIterator<Item: Hash>) {
    let mut hasher = DefaultHasher::new();
    bits.into_iter().for_each(|bits| bits.hash(&mut hasher));
    println!("Digest: {:016x}", hasher.finish());
}
