//! Shaders of the user's own. These tests are here because compiling GLSL needs shaderc.

use zipwise::__private::testing::{self, Options};
use zipwise::prelude::*;
use zipwise::shader::Shader;

/// Compiles each source into a module of that name.
macro_rules! glsl {
    ($($name:ident $source:tt)*) => {$(
        mod $name {
            vulkano_shaders::shader! { ty: "compute", generate_structs: false, src: $source }
        }
    )*};
}

glsl! {
    triad r"#version 450
        layout(local_size_x = 64) in;
        layout(set = 0, binding = 0) readonly buffer A { float a[]; };
        layout(set = 1, binding = 0) readonly buffer B { float b[]; };
        layout(set = 2, binding = 0) writeonly buffer C { float c[]; };
        layout(push_constant) uniform P { uint rows; float scale; };
        void main() {
            uint i = gl_GlobalInvocationID.x;
            if (i < rows) { precise float sum = a[i] + scale * b[i]; c[i] = sum; }
        }"
    swap r"#version 450
        layout(local_size_x = 64) in;
        layout(set = 0, binding = 0) buffer A { uint a[]; };
        layout(set = 1, binding = 0) buffer B { uint b[]; };
        layout(push_constant) uniform P { uint rows; };
        void main() {
            uint i = gl_GlobalInvocationID.x;
            if (i < rows) { uint old = a[i]; a[i] = b[i]; b[i] = old; }
        }"
    one_set r"#version 450
        layout(local_size_x = 64) in;
        layout(set = 0, binding = 0) buffer A { uint a[]; };
        layout(set = 0, binding = 1) buffer B { uint b[]; };
        layout(push_constant) uniform P { uint rows; };
        void main() { uint i = gl_GlobalInvocationID.x; if (i < rows) b[i] = a[i]; }"
    uniform r"#version 450
        layout(local_size_x = 64) in;
        layout(set = 0, binding = 0) buffer A { uint a[]; };
        layout(set = 1, binding = 0) uniform B { uint b; };
        layout(push_constant) uniform P { uint rows; };
        void main() { uint i = gl_GlobalInvocationID.x; if (i < rows) a[i] = b; }"
    unbounded r"#version 450
        layout(local_size_x = 64) in;
        layout(set = 0, binding = 0) buffer A { uint a[]; };
        void main() { a[gl_GlobalInvocationID.x] = 1; }"
}

/// The best Vulkan device under the validation layers, and the same with tiny limits.
fn gpus() -> [Device; 2] {
    let options = Options::from_env(true).unwrap();
    [options.clone(), options.tight()].map(|options| testing::open(&options).unwrap())
}

fn triad_on(dev: &Device) -> Shader {
    // SAFETY: the sets hold floats, and each thread touches only its own row.
    unsafe { Shader::load::<(f32, f32, f32)>(dev, triad::load, 64) }.unwrap()
}

fn swap_on(dev: &Device) -> Shader {
    // SAFETY: the sets hold words, and each thread touches only its own row.
    unsafe { Shader::load::<(u32, u32)>(dev, swap::load, 64) }.unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn host_data_and_views_of_any_size_match_the_kernel() {
    let (n, scale) = (70_003, 0.3_f32);
    let host = Vec::from_iter((0..n).map(|i| i as f32 / 7.0));
    for dev in gpus() {
        let (shader, array) = (triad_on(&dev), dev.upload(&host).unwrap());
        for (start, rows) in [(0, 0), (0, 1), (1, 64), (3, 65), (0, n), (1, n - 2)] {
            let inputs = zip((array.slice(start..start + rows), &host[..rows]));
            let kernel = kernel!(|a: f32, b: f32| a + scale * b);
            let report = shader.cross_check(inputs, &[scale.to_bits()], kernel).unwrap();
            assert!(report.passed(), "{report}");

            let mut out = dev.filled(n, -1.0_f32).unwrap();
            shader.write(inputs, out.slice_mut(start..start + rows), &[scale.to_bits()]).unwrap();
            let mut expected = vec![-1.0; n];
            (0..rows).for_each(|i| expected[start + i] = host[start + i] + scale * host[i]);
            assert!(out.to_vec().unwrap() == expected, "{rows} rows from {start} on {dev}");
        }
    }
}

#[test]
fn columns_are_updated_in_place() {
    for dev in gpus() {
        let mut host = Vec::from_iter(1..70_000_u32);
        let mut array = dev.filled(70_000, 0_u32).unwrap();
        swap_on(&dev).for_each(zip((&mut host, array.slice_mut(1..))), &[]).unwrap();
        assert!(host.iter().all(|&x| x == 0));
        assert!(array.to_vec().unwrap().into_iter().eq(0..70_000));
    }
}

#[test]
fn a_kernel_that_differs_fails_the_cross_check() {
    let [dev, _] = gpus();
    let (a, b) = (vec![1.0_f32, 2.0, 3.0], vec![0.0_f32, 0.0, 4.0]);
    let other = kernel!(|a: f32, b: f32| a - b);
    let report = triad_on(&dev).cross_check(zip((&a, &b)), &[1_f32.to_bits()], other).unwrap();
    let text = report.to_string();
    assert!(!report.passed() && text.contains("7.0") && text.contains("-1.0"), "{text}");
}

#[test]
fn a_launch_that_does_not_fit_names_the_set_and_writes_nothing() {
    let [dev, other] = gpus();
    let (triad, swap) = (triad_on(&dev), swap_on(&dev));
    let (a, bytes, words) = (vec![1.0_f32; 4], vec![1_u8; 4], vec![1_u32; 4]);
    let (mut out, mut spare, mut counts) = (vec![9.0_f32; 4], vec![9.0_f32; 4], vec![9_u32; 4]);

    let refusal = triad.write(zip((&a, &bytes)), &mut out, &[0]);
    assert_refused(refusal, "set 1 of the shader holds f32, but its column holds u8");
    let refusal = triad.cross_check(zip((&a, &a)), &[0], kernel!(|a: f32, _b: f32| a as f64));
    assert_refused(refusal, "set 2 of the shader holds f32, but its column holds f64");
    assert_refused(triad.write(zip((&a,)), &mut out, &[0]), "set 2 of the shader has no column");
    let refusal = triad.write(zip((&a, &a)), (&mut out, &mut spare), &[0]);
    assert_refused(refusal, "set 3 of the shader does not exist");
    assert_refused(triad.for_each(zip((&a, &a, &a)), &[0]), "set 2 of the shader is written");
    let refusal = triad.write(zip((&a,)), (&mut out, &mut spare), &[0]);
    assert_refused(refusal, "set 1 of the shader is never written");
    assert_refused(
        swap.for_each(zip((&mut counts, &words)), &[]),
        "set 1 of the shader is written",
    );
    let refusal = swap.write(zip((&mut words.clone(),)), &mut counts, &[]);
    assert_refused(refusal, "set 1 of the shader is read");

    assert_refused(triad.write(zip((&a, &a)), &mut out, &[]), "1 words of push constants");
    assert_refused(triad.write(zip((&a, &a[1..])), &mut out, &[0]), "input 1 has length 3");
    assert_refused(triad.write(zip((&a, &a)), &mut out[1..], &[0]), "output 0 has length 3");
    let elsewhere = other.upload(&a).unwrap();
    assert_refused(triad.write(zip((&a, &elsewhere)), &mut out, &[0]), other.name());
    assert_eq!((out, spare, counts), (vec![9.0; 4], vec![9.0; 4], vec![9; 4]));
}

#[test]
fn a_shader_that_does_not_fit_its_types_is_refused() {
    let [dev, _] = &gpus();
    // SAFETY: each module is valid, and none is ever launched.
    let refusals = unsafe {
        [
            (
                Shader::load::<(f32, f32)>(dev, triad::load, 64),
                "set 2 of the shader has no element",
            ),
            (Shader::load::<(u32, u32, u32)>(dev, swap::load, 64), "set 2 of the shader is never"),
            (
                Shader::load::<(u32, u32)>(dev, one_set::load, 64),
                "set 0 of the shader has a binding 1",
            ),
            (
                Shader::load::<(u32, u32)>(dev, uniform::load, 64),
                "set 1 of the shader is not a single",
            ),
            (Shader::load::<u32>(dev, unbounded::load, 64), "`uint rows`"),
            (Shader::load::<(u32, u32)>(dev, swap::load, 0), "at least one row"),
            (Shader::load::<(u32, u32)>(&Device::cpu(), swap::load, 64), "`Device::vulkan()`"),
        ]
    };
    refusals.into_iter().for_each(|(refusal, words)| assert_refused(refusal, words));
}

#[test]
fn words_from_another_compiler_run() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/double.spvasm");
    let mut assembler = std::process::Command::new("spirv-as");
    let output = assembler.args(["--target-env", "vulkan1.2", "-o", "-", source]).output();
    let bytes = output.expect("spirv-as, of spirv-tools, is installed").stdout;
    let spirv = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));

    let [dev, tight] = gpus();
    // SAFETY: the set holds words, and each of the `rows` workgroups touches only its own.
    let load = |dev| unsafe { Shader::from_spirv::<u32>(dev, &spirv, 1) }.unwrap();
    let mut x = Vec::from_iter(0..1000_u32);
    load(&dev).for_each(zip((&mut x,)), &[]).unwrap();
    assert_refused(load(&tight).for_each(zip((&mut x,)), &[]), "covers only 24 rows");
    assert!(x.into_iter().eq((0..2000).step_by(2)));
}

#[test]
fn the_example_passes() {
    let mut example = std::process::Command::new(env!("CARGO_BIN_EXE_own_shader"));
    let output = example.arg("10000").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("descriptor set 1"), "{output:?}");
}
