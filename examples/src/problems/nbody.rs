//! Gravity between all pairs of a cloud of bodies, by leapfrog steps.

use std::array::from_fn;

use rayon::prelude::*;
use zipwise::glam::Vec3;
use zipwise::random::Philox;

/// The steps to take.
pub const STEPS: usize = 10;
/// The time of one step.
pub const TICK: f32 = 0.01;
/// What is added to a squared distance, so that close bodies pull with a finite force.
pub const SOFTENING: f32 = 0.01;

/// The bodies, as columns.
#[derive(Clone)]
pub struct Cloud {
    /// Where each is.
    pub places: Vec<Vec3>,
    /// How it moves.
    pub velocities: Vec<Vec3>,
    /// Its mass. Together they are about 1.
    pub masses: Vec<f32>,
}

/// Bodies with normally distributed places and velocities.
pub fn cloud(count: usize) -> Cloud {
    let mut random = Philox::new(1, 0);
    Cloud {
        places: (0..count).map(|_| from_fn(|_| random.normal_f32()).into()).collect(),
        velocities: (0..count).map(|_| from_fn(|_| 0.3 * random.normal_f32()).into()).collect(),
        masses: (0..count).map(|_| (0.5 + random.uniform_f32()) / count as f32).collect(),
    }
}

/// The velocities after the last step.
pub fn solve(cloud: &Cloud) -> Vec<Vec3> {
    let Cloud { mut places, mut velocities, masses } = cloud.clone();
    for step in 0..STEPS {
        let drift = if step == 0 { TICK / 2.0 } else { TICK };
        for (place, velocity) in places.iter_mut().zip(&velocities) {
            *place += velocity * drift;
        }
        velocities.par_iter_mut().zip(&places).for_each(|(velocity, own)| {
            let mut pull = Vec3::ZERO;
            for (other, mass) in places.iter().zip(&masses) {
                let apart = other - own;
                let squared = apart.length_squared() + SOFTENING;
                pull += apart * (mass / (squared * squared.sqrt()));
            }
            *velocity += pull * TICK;
        });
    }
    velocities
}
