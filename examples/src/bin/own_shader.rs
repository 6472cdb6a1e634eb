//! Launches hand-written GLSL over a `zip`, and holds it against the same kernel in Rust.
//!
//! Build it with `--features shader`, which needs shaderc. Argument: the number of rows.

use zipwise::prelude::*;
use zipwise::shader::Shader;
use zipwise_examples::{Result, argument, expect};

mod bill {
    vulkano_shaders::shader! {
        ty: "compute",
        generate_structs: false,
        src: r"
            #version 450
            layout(local_size_x = 128) in;
            layout(set = 0, binding = 0) readonly buffer Price { float price[]; };
            layout(set = 1, binding = 0) readonly buffer Quantity { uint quantity[]; };
            layout(set = 2, binding = 0) writeonly buffer Total { float total[]; };
            layout(push_constant) uniform Constants { uint rows; float shipping; };

            void main() {
                uint i = gl_GlobalInvocationID.x;
                if (i >= rows) return;
                // Without `precise` the driver may fuse these, and round once where Rust rounds twice.
                precise float line = price[i] * float(quantity[i]) + shipping;
                total[i] = line;
            }
        ",
    }
}

fn main() -> Result {
    let rows: u32 = argument(1, "number of rows", 1_000_000)?;
    let dev = Device::vulkan()?;
    println!("Running on {dev}");
    let price = dev.upload(&Vec::from_iter((0..rows).map(|i| (i % 9_973) as f32 * 0.01)))?;
    let quantity = Vec::from_iter((0..rows).map(|i| i % 50));
    let shipping = 4.95_f32;

    // SAFETY: the sets hold these types, and each thread touches only its own row, below `rows`.
    let shader = unsafe { Shader::load::<(f32, u32, f32)>(&dev, bill::load, 128) }?;
    let (inputs, constants) = (zip((&price, &quantity)), [shipping.to_bits()]);
    let mut total = vec![0.0_f32; quantity.len()];
    shader.write(inputs, &mut total, &constants)?;
    println!("the last line: {:?}", total.last());

    let in_rust = kernel!(|price: f32, quantity: u32| price * quantity as f32 + shipping);
    let report = shader.cross_check(inputs, &constants, in_rust)?;
    println!("{report}");
    expect("the shader matches the kernel", report.passed(), true)?;

    if let Err(refusal) = shader.write(zip((&price, &price)), &mut total, &constants) {
        println!("A wrong column is refused: {refusal}");
    }
    Ok(())
}
