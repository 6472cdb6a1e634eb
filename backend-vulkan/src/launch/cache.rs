//! The caches of a device: a program for each type of job, and a kernel for each variant of it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use zipwise_core::call::Job;
use zipwise_core::error::Result;
use zipwise_core::ir::passes::{Cost, Interior, Payload, unroll};
use zipwise_core::ir::{self, Function, Op, Program};

use super::Kernel;
use crate::runtime::{Gpu, Kept, Pace};
use crate::spirv::{FloatPolicy, contract};

type Kernels<K> = HashMap<K, Arc<Kernel>>;

/// Kernels by keys of any type.
#[derive(Default)]
pub(crate) struct Variants {
    /// The [`Kernels`] of each type of key.
    kernels: RwLock<Vec<Box<dyn Any + Send + Sync>>>,
    /// Held while compiling, so that threads that miss together compile once.
    building: Mutex<()>,
}

impl Variants {
    pub(super) fn get_or_build<K: Eq + Hash + Send + Sync + 'static>(
        &self,
        key: K,
        build: impl FnOnce() -> Result<Kernel>,
    ) -> Result<Arc<Kernel>> {
        let known = || {
            let all = self.kernels.read().unwrap_or_else(PoisonError::into_inner);
            all.iter().find_map(|kernels| kernels.downcast_ref::<Kernels<K>>())?.get(&key).cloned()
        };
        if let Some(kernel) = known() {
            return Ok(kernel);
        }
        let _building = self.building.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = known() {
            return Ok(kernel);
        }
        let (kernel, mut all) =
            (Arc::new(build()?), self.kernels.write().unwrap_or_else(PoisonError::into_inner));
        match all.iter_mut().find_map(|kernels| kernels.downcast_mut::<Kernels<K>>()) {
            Some(kernels) => _ = kernels.insert(key, kernel.clone()),
            None => all.push(Box::new(Kernels::from([(key, kernel.clone())]))),
        }
        Ok(kernel)
    }
}

/// What a launch needs to know about some functions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub(crate) cost: Cost,
    pub(crate) checks: bool,
    pub(crate) loops: bool,
}

impl Traits {
    fn of(function: &Function) -> Traits {
        Traits {
            cost: Cost::of(function),
            checks: function.can_fault(),
            loops: function.has_loop(),
        }
    }

    fn and(self, other: Traits) -> Traits {
        let (checks, loops) = (self.checks || other.checks, self.loops || other.loops);
        Traits { cost: self.cost.and(other.cost), checks, loops }
    }
}

/// The program of a type of job, and the kernels made from it.
pub(crate) struct Traced {
    pub(crate) program: Program,
    pub(crate) floats: FloatPolicy,
    pub(crate) interior: Option<Interior>,
    pub(crate) payload: Option<Payload>,
    row: Traits,
    /// Of the terminal's own functions, together.
    functions: Traits,
    /// The parameter words that hold the widths of the grids whose cells the row asks for.
    pub(super) widths: Vec<u32>,
    /// For each table, its memory if it is a constant that has been uploaded.
    pub(super) constants: Vec<OnceLock<Arc<Kept>>>,
    pub(super) variants: Variants,
    /// Of the passes that compute no rows, and of those that do.
    pub(super) paces: [Pace; 2],
    /// The bits of an `f32`: how many outputs the last call had for each source row.
    pub(crate) last_yield: AtomicU32,
}

#[derive(Default)]
struct Programs(RwLock<HashMap<TypeId, Arc<Traced>>>);

impl Traced {
    pub(super) fn of(gpu: &Gpu, job: &Job) -> Result<Arc<Traced>> {
        let programs = gpu.state::<Programs>();
        let known =
            programs.0.read().unwrap_or_else(PoisonError::into_inner).get(&job.key).cloned();
        if let Some(traced) = known {
            return Ok(traced);
        }
        let mut program = (job.trace)()?;
        let floats = FloatPolicy::of(gpu, &program)?;
        contract(&mut program, floats);
        let traced = Arc::new(Traced::new(program, floats));
        let mut programs = programs.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(programs.entry(job.key).or_insert(traced).clone())
    }

    /// The traits of the terminal's own functions, and with `source` of the row function too.
    pub(crate) fn traits(&self, source: bool) -> Traits {
        if source { self.row.and(self.functions) } else { self.functions }
    }

    fn new(mut program: Program, floats: FloatPolicy) -> Traced {
        for function in program.all_functions_mut() {
            if let Some(unrolled) = unroll(function) {
                *function = unrolled;
            }
        }
        debug_assert_eq!(ir::validate(&program), Ok(()), "{program}");
        let width = |&(_, op)| if let Op::Cell { width, .. } = op { Some(width) } else { None };
        let mut widths: Vec<_> = program.row.values.iter().filter_map(width).collect();
        widths.sort_unstable();
        widths.dedup();
        Traced {
            interior: Interior::of(&program.row),
            payload: Payload::of(&program),
            row: Traits::of(&program.row),
            functions: program
                .functions
                .values()
                .map(Traits::of)
                .fold(Traits::default(), Traits::and),
            widths,
            constants: vec![OnceLock::new(); program.tables.len()],
            variants: Variants::default(),
            paces: Default::default(),
            last_yield: AtomicU32::new(1_f32.to_bits()),
            program,
            floats,
        }
    }
}
