//! Gravity between all pairs of bodies. Each row is a body, and loops over all the others.
//!
//! Usage: `nbody [BODIES] [TIMED_RUNS]`

use zipwise::prelude::*;
use zipwise_examples::problems::nbody::{self, SOFTENING, STEPS, TICK};
use zipwise_examples::{Result, device, expect_all_close, measure, size};

type Vector = [f32; 3];

struct Cloud {
    places: Array<Vector>,
    velocities: Array<Vector>,
    masses: Array<f32>,
}

/// `start + way * length`
#[kernel_fn]
fn along(start: Vector, way: Vector, length: f32) -> Vector {
    std::array::from_fn(|axis| start[axis] + way[axis] * length)
}

/// The velocities after the last step.
fn leapfrog(dev: &Device, cloud: &Cloud) -> zipwise::Result<Array<Vector>> {
    let (mut places, mut velocities) = (cloud.places.to_array()?, cloud.velocities.to_array()?);
    for step in 0..STEPS {
        let time = if step == 0 { TICK / 2.0 } else { TICK };
        let drift = kernel!(|place: &mut Vector, velocity: Vector| {
            *place = along(*place, velocity, time);
        });
        zip((&mut places, &velocities)).for_each(dev, drift)?;

        let kick = kernel!(|velocity: &mut Vector, own: Vector| {
            let mut pull = [0.0; 3];
            for (other, mass) in places.iter().zip(cloud.masses.iter()) {
                let [x, y, z] = [other[0] - own[0], other[1] - own[1], other[2] - own[2]];
                let squared = x * x + y * y + z * z + SOFTENING;
                pull = along(pull, [x, y, z], *mass / (squared * squared.sqrt()));
            }
            *velocity = along(*velocity, pull, TICK);
        });
        zip((&mut velocities, &places)).for_each(dev, kick)?;
    }
    Ok(velocities)
}

fn momentum(dev: &Device, velocities: &Array<Vector>, masses: &Array<f32>) -> Result<Vector> {
    let each = kernel!(|velocity: Vector, mass: f32| velocity.map(|speed| speed * mass));
    Ok(zip((velocities, masses)).map(each).sum(dev)?)
}

fn main() -> Result {
    let dev = device()?;
    let on_host = nbody::cloud(size("body count", 100, 1..=1 << 22)?);
    let cloud = Cloud {
        places: dev.upload(&on_host.places)?,
        velocities: dev.upload(&on_host.velocities)?,
        masses: dev.upload(&on_host.masses)?,
    };

    let velocities = measure::on_device(&dev, || leapfrog(&dev, &cloud))?;
    let before = momentum(&dev, &cloud.velocities, &cloud.masses)?;
    let after = momentum(&dev, &velocities, &cloud.masses)?;
    expect_all_close("Axes along which momentum is kept", &after, &before, (1e-6, 1.0))?;

    let velocities = velocities.to_vec()?.into_flattened();
    measure::print_digest(velocities.iter().map(|speed| speed.to_bits()));
    let plain = measure::with_rayon(|| nbody::solve(&on_host))?.into_flattened();
    expect_all_close("Speeds that agree with rayon's", &velocities, &plain, (1e-5, 1.0))
}
