//! Runs each example on both backends, at a small size where the full one is slow. Each program
//! checks its own answer.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use zipwise_examples::picture::Picture;

const DEVICES: [&str; 2] = ["cpu", "vulkan"];

fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn run(program: &str, device: &str, arguments: &[&str]) -> Output {
    let validate = std::env::var("ZIPWISE_VALIDATE").unwrap_or("1".to_owned());
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder());
    command.env("ZIPWISE_DEVICE", device).env("ZIPWISE_VALIDATE", validate).output().unwrap()
}

/// Each line is a program, its arguments, and a part of what it must print.
macro_rules! programs {
    ($($name:ident $arguments:tt => $printed:literal,)*) => {$(
        #[test]
        fn $name() {
            for device in DEVICES {
                let output = run(env!(concat!("CARGO_BIN_EXE_", stringify!($name))), device, &$arguments);
                let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                assert!(output.status.success() && text.contains($printed), "on {device}:\n{text}");
            }
        }
    )*};
}

programs! {
    adam ["2000"] => "equal plain Rust's: true",
    any_inputs [] => "[820, 820, 820]",
    babelstream ["5000"] => "Triad",
    black_scholes ["20000"] => "Relative L1 error of the calls:",
    constants [] => "[21]",
    devices [] => "Device::best() is",
    life ["100", "life.png", "80"] => "generation 100: 121",
    mandelbrot ["200"] => "200 x 160",
    nested_buffers [] => "index out of bounds",
    progress ["20000"] => "primes below 20000: 2262",
    q1 ["0.01"] => "plain loop's sums: true",
    q6 [] => "123141078.2283",
    q6_rows ["0.01"] => "passed: true",
    quickstart [] => "Total: 60",
    scale ["14"] => "counted: 61",
    self_pointing [] => "The total: 110",
    sampler [] => "Constant, sample",
}

/// The whole programs, at their default sizes. Each must print one digest on both devices.
macro_rules! whole_programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let [cpu, vulkan] = DEVICES.map(|device| {
                let output = run(env!(concat!("CARGO_BIN_EXE_", stringify!($name))), device, &[]);
                let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                assert!(output.status.success(), "on {device}:\n{text}");
                text.lines().find(|line| line.starts_with("Digest: ")).unwrap().to_owned()
            });
            assert_eq!(cpu, vulkan);
        }
    )*};
}

whole_programs!(kmeans nas_cg nas_mg nbody pagerank q3 softmax);

#[test]
fn blur_spreads_a_dot_as_a_gaussian() {
    let path = |name: &str| folder().join(name).to_str().unwrap().to_owned();
    let mut pixels = vec![[0, 0, 0, 255]; 9 * 7];
    pixels[3 * 9 + 4] = [255; 4];
    Picture { width: 9, height: 7, pixels }.write(&path("dot.png")).unwrap();
    for device in DEVICES {
        let output = run(env!("CARGO_BIN_EXE_blur"), device, &["dot.png", "spot.png", "1"]);
        assert!(output.status.success(), "{output:?}");
        let spot = Picture::read(&path("spot.png")).unwrap().pixels;
        // 255 / 2π · exp(-r² / 2)
        let middle: Vec<u8> = spot[3 * 9..4 * 9].iter().map(|pixel| pixel[0]).collect();
        assert_eq!(middle, [0, 0, 5, 25, 41, 25, 5, 0, 0]);
        assert_eq!(spot[2 * 9 + 3], [15, 15, 15, 255]);
    }
}

#[test]
fn bad_arguments_are_named() {
    let cases: [(_, &[_], _); 6] = [
        (env!("CARGO_BIN_EXE_blur"), &[], "usage: blur"),
        (env!("CARGO_BIN_EXE_blur"), &["absent.png"], "cannot read absent.png"),
        (env!("CARGO_BIN_EXE_life"), &["many"], "bad generation count `many`"),
        (env!("CARGO_BIN_EXE_kmeans"), &["3"], "the point count 3 is not from 16 to"),
        (env!("CARGO_BIN_EXE_nas_cg"), &["Z"], "bad class `Z`: choose S, A or C"),
        (env!("CARGO_BIN_EXE_q6"), &["NaN"], "the scale factor NaN"),
    ];
    for (program, arguments, message) in cases {
        let output = run(program, "cpu", arguments);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}
