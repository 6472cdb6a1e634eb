//! Gravity between all pairs of bodies. Each row is a body, and loops over all the others.
//!
//! Usage: `nbody [BODIES] [TIMED_RUNS]`

use zipwise::glam::Vec3;
use zipwise::prelude::*;
use zipwise_examples::problems::nbody::{self, SOFTENING, STEPS, TICK};
use zipwise_examples::{Result, device, expect_all_close, measure, size};

struct Cloud {
    places: Array<Vec3>,
    velocities: Array<Vec3>,
    masses: Array<f32>,
}

/// The velocities after the last step.
fn leapfrog(dev: &Device, cloud: &Cloud) -> zipwise::Result<Array<Vec3>> {
    let (mut places, mut velocities) = (cloud.places.to_array()?, cloud.velocities.to_array()?);
    for step in 0..STEPS {
        let time = if step == 0 { TICK / 2.0 } else { TICK };
        let drift = kernel!(|place: &mut Vec3, velocity: Vec3| *place += velocity * time);
        zip((&mut places, &velocities)).for_each(dev, drift)?;

        let kick = kernel!(|velocity: &mut Vec3, own: Vec3| {
            let mut pull = Vec3::ZERO;
            for (other, mass) in places.iter().zip(cloud.masses.iter()) {
                let apart = other - own;
                let squared = apart.length_squared() + SOFTENING;
                pull += apart * (mass / (squared * squared.sqrt()));
            }
            *velocity += pull * TICK;
        });
        zip((&mut velocities, &places)).for_each(dev, kick)?;
    }
    Ok(velocities)
}

fn momentum(dev: &Device, velocities: &Array<Vec3>, masses: &Array<f32>) -> Result<[f32; 3]> {
    let each = kernel!(|velocity: Vec3, mass: f32| (velocity * mass).to_array());
    Ok(zip((velocities, masses)).map(each).sum(dev)?)
}

fn numbers(vectors: Vec<Vec3>) -> Vec<f32> {
    vectors.iter().flat_map(Vec3::to_array).collect()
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

    let velocities = numbers(velocities.to_vec()?);
    measure::print_digest(velocities.iter().map(|speed| speed.to_bits()));
    let plain = numbers(measure::with_rayon(|| nbody::solve(&on_host))?);
    expect_all_close("Speeds that agree with rayon's", &velocities, &plain, (1e-5, 1.0))
}
