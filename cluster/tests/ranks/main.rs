//! Holds every call of a cluster against one device. The program starts itself under `mpirun`.
//!
//! Each rank knows all the rows, gives the cluster its own, and computes the answer alone on the CPU.

mod bad_input;
mod faults;
mod halos;
mod launch;
mod orders;
mod reductions;
mod rig;

use std::env;

use zipwise::prelude::*;
use zipwise_mpi::Cluster;
use zipwise_mpi::mpi::traits::Communicator;
use zipwise_mpi::mpi::{self, Threading, topology::Color};

use launch::{PART, Transport, example, itself, output_of};

/// The number of ranks of each run, and how they talk.
const RUNS: [(usize, Transport); 4] =
    [(1, Transport::Memory), (2, Transport::Tcp), (3, Transport::Memory), (5, Transport::Memory)];

fn main() {
    match env::var(PART).as_deref() {
        Ok("calls") => calls(),
        Ok("joining") => joining(),
        Ok("panic") => panic_on_one_rank(),
        Ok("long") => long_message(),
        Ok(other) => panic!("there is no part `{other}`"),
        Err(_) => launch::run_chosen(&[
            ("every_call_has_the_bits_of_one_device", every_call_has_the_bits_of_one_device),
            ("a_program_keeps_its_own_mpi", a_program_keeps_its_own_mpi),
            ("a_panic_ends_the_job", a_panic_ends_the_job),
            ("examples_print_the_same_bits", examples_print_the_same_bits),
        ]),
    }
}

fn every_call_has_the_bits_of_one_device() {
    for (ranks, transport) in RUNS {
        let output = output_of(itself("calls", ranks, transport));
        assert_eq!(output.matches("passed").count(), ranks, "{output}");
    }
}

fn calls() {
    let cluster = rig::mixed(Cluster::init().unwrap());
    reductions::check(&cluster);
    orders::check(&cluster);
    halos::check(&cluster);
    faults::check(&cluster);
    bad_input::check(cluster);
    println!("passed");
}

fn a_program_keeps_its_own_mpi() {
    assert_eq!(output_of(itself("joining", 3, Transport::Memory)).matches("passed").count(), 3);
}

/// The even and the odd ranks are a cluster each.
fn joining() {
    let (universe, _) = mpi::initialize_with_threading(Threading::Funneled).unwrap();
    assert_eq!(Cluster::init().unwrap_err().kind(), ErrorKind::InvalidArgument);
    let world = universe.world();
    let half = world.split_by_color(Color::with_value(world.rank() % 2)).unwrap();
    let cluster = Cluster::from_communicator(&half).unwrap();
    let expected: i32 = (world.rank() % 2..world.size()).step_by(2).sum();
    assert_eq!(cluster.sum(zip((&[world.rank()],))), Ok(expected));
    println!("passed");
}

fn a_panic_ends_the_job() {
    let output = itself("panic", 3, Transport::Memory).output().unwrap();
    assert_eq!(output.status.code(), Some(101), "{output:?}");
    assert!(!String::from_utf8_lossy(&output.stdout).contains("went on"), "{output:?}");
}

fn panic_on_one_rank() {
    let cluster = Cluster::init().unwrap();
    assert_ne!(cluster.rank(), 1, "this rank gives up");
    println!("went on with {:?}", cluster.count(indices(1)));
}

fn examples_print_the_same_bits() {
    for (name, arguments) in [("heat", ["6", "5"]), ("conjugate_gradients", ["9", "1e-10"])] {
        let alone = output_of(example(name, &arguments, None));
        assert!(alone.contains("0x"), "{alone}");
        for ranks in [2, 3, 5] {
            assert_eq!(output_of(example(name, &arguments, Some(ranks))), alone, "{ranks} ranks");
        }
    }
}

/// It takes 8 GB, and so is only run by hand, with two ranks.
fn long_message() {
    let cluster = Cluster::init().unwrap();
    let len = (1 << 28) + 1000;
    let own = if cluster.rank() == 0 { len } else { 0 };
    let all = cluster.all_gather(&indices(own).collect(cluster.device()).unwrap()).unwrap();
    let in_place = zip((indices(len), &all)).map(kernel!(|at: usize, got: usize| at == got));
    assert_eq!(in_place.all(cluster.device()), Ok(true));
    println!("passed with {} bytes sent", cluster.bytes_sent());
}
