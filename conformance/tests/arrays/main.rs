//! Random kernels that copy, swap and overwrite long local arrays, where NVIDIA's compiler has
//! crashed. Such a crash is rare, so these skip rustc and start as IR: thousands run in a minute.

mod lower;
mod model;
mod script;

use std::any::TypeId;
use std::ops::Range;

use script::{Row, SHORTEST, Script};
use zipwise_conformance::{Rng, setting};
use zipwise_core::call::{Args, Job, Memory, Operand};
use zipwise_vulkan::{Adapter, Gpu, Options};

/// A wrong item shows only in the few rows that take its branch and then read it.
const ROWS: usize = 1000;

/// 64 different keys. A device keeps one program for each.
fn keys() -> Vec<TypeId> {
    fn arrays_of<T: 'static>() -> [TypeId; 8] {
        macro_rules! of {
            ($($len:literal)*) => { [$(TypeId::of::<[T; $len]>()),*] };
        }
        of!(0 1 2 3 4 5 6 7)
    }
    macro_rules! of {
        ($($ty:ty)*) => { [$(arrays_of::<$ty>()),*].concat() };
    }
    of!(u8 u16 u32 u64 i8 i16 i32 i64)
}

fn operand<T>(items: &mut [T]) -> Operand<'_> {
    // SAFETY: the operand keeps the only borrow of the items.
    unsafe { Operand::new(Memory::Host(items.as_mut_ptr().cast()), size_of_val(items)) }
}

fn hold(gpu: &Gpu, key: TypeId, name: &str, script: &Script) {
    let (mut rng, bounds) = (Rng(0), [1 << 32, 1 << 32, SHORTEST.into(), SHORTEST.into()]);
    let mut rows = [(); ROWS].map(|()| -> Row { bounds.map(|end| (rng.word() % end) as u32) });

    let mut hashes = [0_u32; ROWS];
    let columns = [operand(&mut rows)].into_iter().collect();
    let args = Args { rows: ROWS, columns, ..Args::default() };
    let job = Job { key, trace: &|| Ok(lower::program(script)), args, progress: None };
    gpu.map(&job, &[operand(&mut hashes)]).unwrap_or_else(|error| panic!("{name}: {error}"));
    drop(job);

    for (row, hash) in rows.into_iter().zip(hashes) {
        assert_eq!(hash, model::hash(script, row), "{name}, {row:?}: {script:#?}");
    }
}

/// Holds the script for each of `numbers` against the model.
fn hold_each(what: &str, numbers: Range<u64>, script: fn(u64) -> Script) {
    let (adapters, keys) = (Adapter::all(&Options::from_env(true).unwrap()).unwrap(), keys());
    for numbers in Vec::from_iter(numbers).chunks(keys.len()) {
        let gpu = adapters[0].open_separate().unwrap();
        for (&number, &key) in numbers.iter().zip(&keys) {
            // With `--nocapture`, this names the script on which a driver crashed.
            let name = format!("{what} {number}");
            println!("{name}");
            hold(&gpu, key, &name, &script(number));
        }
    }
}

#[test]
fn random_scripts_read_what_they_stored() {
    let first = setting("ZIPWISE_SEED", 0);
    hold_each("seed", first..first + setting("ZIPWISE_SCRIPTS", 16), Script::new);
}

#[test]
fn no_store_is_lost_when_registers_run_out() {
    hold_each("length", 20..24, |len| Script::crowded(len as u32));
}
