//! The caches of a device: a program for each type of job, and a kernel for each variant of it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;
use zipwise_core::call::{Job, Memory};
use zipwise_core::error::Result;
use zipwise_core::ir::passes::{
    Arguments, Assumptions, Cost, Family, Interior, Pattern, Payload, drop_converters,
};
use zipwise_core::ir::{self, Function, Op, Program};

use super::{Kernel, faults};
use crate::runtime::{Gpu, Kept, Pace};
use crate::spirv::{FloatPolicy, contract, converts_halves};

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
            let all = self.kernels.read();
            all.iter().find_map(|kernels| kernels.downcast_ref::<Kernels<K>>())?.get(&key).cloned()
        };
        if let Some(kernel) = known() {
            return Ok(kernel);
        }
        let _building = self.building.lock();
        if let Some(kernel) = known() {
            return Ok(kernel);
        }
        let (kernel, mut all) = (Arc::new(build()?), self.kernels.write());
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

/// The words that a program's parameters read.
pub(crate) type Params = SmallVec<[u32; 32]>;

/// One form of the program of a type of job, and the kernels made from it.
pub(crate) struct Traced {
    pub(crate) program: Program,
    pub(crate) floats: FloatPolicy,
    pub(crate) pattern: Pattern,
    /// If its last table is filled before each call: the program that does so, and its rows.
    pub(super) lookup: Option<(Arc<Traced>, usize)>,
    /// Whether a row only notes that it has failed, and is computed again to learn how.
    pub(super) replays: bool,
    /// For each column, whether a row needs its element in registers.
    pub(super) loaded: Vec<bool>,
    pub(crate) interior: Option<Interior>,
    pub(crate) payload: Option<Payload>,
    row: Traits,
    /// Of the terminal's own functions, together.
    functions: Traits,
    /// The parameter words that hold the widths of the grids whose cells the row asks for.
    pub(crate) widths: Vec<u32>,
    /// Those that it multiplies into the indices of tables.
    pub(super) pitches: Vec<u32>,
    /// For each table, its memory if it is a constant that has been uploaded.
    pub(super) constants: Vec<OnceLock<Arc<Kept>>>,
    pub(super) variants: Variants,
    /// Of the passes that compute no rows, and of those that do.
    pub(super) paces: [Pace; 2],
    /// The bits of an `f32`: how many outputs the last call had for each source row.
    pub(crate) last_yield: AtomicU32,
}

/// A type of job, and the forms of its program that calls have needed.
struct Forms {
    family: Family,
    floats: FloatPolicy,
    known: RwLock<HashMap<Assumptions, Arc<Traced>>>,
}

#[derive(Default)]
struct Programs(RwLock<HashMap<Key, Arc<Forms>>>);

/// A type of job, and the lengths of its lists.
type Key = (TypeId, Vec<usize>);

impl Forms {
    fn of(gpu: &Gpu, job: &Job) -> Result<Arc<Forms>> {
        let (programs, key) = (gpu.state::<Programs>(), (job.key, job.args.lists.clone()));
        if let Some(forms) = programs.0.read().get(&key) {
            return Ok(forms.clone());
        }
        let mut program = (job.trace)()?;
        let floats = FloatPolicy::of(gpu, &program)?;
        contract(&mut program, floats);
        if converts_halves(gpu.limits(), floats, program.fast_math) {
            program.all_functions_mut().for_each(drop_converters);
        }
        let forms = Forms { family: Family::new(program), floats, known: RwLock::default() };
        Ok(programs.0.write().entry(key).or_insert(Arc::new(forms)).clone())
    }

    fn get(&self, assumed: Assumptions) -> Arc<Traced> {
        if let Some(traced) = self.known.read().get(&assumed) {
            return traced.clone();
        }
        let Forms { family, floats, .. } = self;
        let table = |(program, len)| (Arc::new(Traced::new(program, *floats)), len);
        let traced = Traced {
            pattern: family.pattern,
            lookup: family.table_form(assumed).map(table),
            ..Traced::new(family.form(assumed), *floats)
        };
        self.known.write().entry(assumed).or_insert(Arc::new(traced)).clone()
    }
}

impl Traced {
    /// The form of `job`'s program that suits its arguments, and the parameter words of that form.
    pub(super) fn of(gpu: &Gpu, job: &Job) -> Result<(Arc<Traced>, Params)> {
        let (forms, args) = (Forms::of(gpu, job)?, &job.args);
        let mut params = Params::from_slice(&args.params);
        params.extend(forms.family.derived_words(&args.params));
        let table = &|at: u32| {
            let operand = args.tables[at as usize];
            let start = if let Memory::Device(_, offset) = operand.memory() { offset } else { 0 };
            start..start + operand.bytes()
        };
        let arguments = Arguments { positions: 0..args.rows as u64, params: &params, table };
        Ok((forms.get(forms.family.assumptions(&arguments)), params))
    }

    /// The traits of the terminal's own functions, and with `source` of the row function too.
    pub(crate) fn traits(&self, source: bool) -> Traits {
        if source { self.row.and(self.functions) } else { self.functions }
    }

    /// Whether a row may be computed from any bytes, at any position.
    pub(crate) fn takes_garbage(&self) -> bool {
        let reaches = |_, op| matches!(op, Op::Fetch { .. } | Op::Item { .. });
        let row = &self.program.row;
        !self.row.checks
            && !self.row.loops
            && !row.any_op(reaches)
            && row.vars.iter().all(|var| var.len == 1)
    }

    fn new(program: Program, floats: FloatPolicy) -> Traced {
        debug_assert_eq!(ir::validate(&program), Ok(()), "{program}");
        let width = |&(_, op)| if let Op::Cell { width, .. } = op { Some(width) } else { None };
        let mut widths: Vec<_> = program.row.values.iter().filter_map(width).collect();
        widths.sort_unstable();
        widths.dedup();
        let mut loaded: Vec<_> = program.columns.iter().map(|column| column.updated).collect();
        for value in program.row.computed() {
            if let Op::Read { column, .. } = program.row.op(value) {
                loaded[column as usize] = true;
            }
        }
        Traced {
            loaded,
            pattern: Pattern::default(),
            lookup: None,
            replays: faults::is_worth_replaying(&program.row),
            interior: Interior::of(&program.row),
            payload: Payload::of(&program),
            row: Traits::of(&program.row),
            functions: program
                .functions
                .values()
                .map(Traits::of)
                .fold(Traits::default(), Traits::and),
            widths,
            pitches: Pattern::pitches(&program.row),
            constants: vec![OnceLock::new(); program.tables.len()],
            variants: Variants::default(),
            paces: Default::default(),
            last_yield: AtomicU32::new(1_f32.to_bits()),
            program,
            floats,
        }
    }
}
