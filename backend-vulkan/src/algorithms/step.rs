//! One shader of an algorithm, launched with a workgroup for each tile of its items.

use std::any::TypeId;
use std::sync::Arc;

use smallvec::SmallVec;
use zipwise_core::call::{Args, Job, Progress};
use zipwise_core::error::{Error, Result};
use zipwise_core::ir::{Program, Ty};

use super::region::{Region, View};
use crate::kernel::{Call, Context, Kernel, Launch, MAX_PIECE_ROWS, Pass, Stage};
use crate::runtime::{Buffer, Lane, Piece, Walk};
use crate::spirv::{Shader, Val};
use crate::tiling::Tiling;

/// The words before a step's own: the launch's first item, and the end of its piece.
const FIRST_OWN_WORD: u32 = 2;

/// What a step is made from. Its code may depend on these fields, but not on lengths or addresses.
pub(super) struct Spec<'a> {
    pub(super) name: &'static str,
    pub(super) tiling: Tiling,
    /// The columns, if its items are source rows.
    pub(super) source: Option<&'a [Lane<'a>]>,
    pub(super) regions: &'a [Region<'a>],
    /// Whether its regions are far. It must be true if any has to be.
    pub(super) far: bool,
    /// Whatever else its code depends on.
    pub(super) choices: &'a [u32],
    /// How many words of its own it takes.
    pub(super) words: u32,
    pub(super) stage: Stage,
    /// Whether another command or a wait follows it at once.
    pub(super) awaited: bool,
}

/// What the shader of a step starts from. Items count from the start of the piece.
pub(super) struct Tile<'s, 'c> {
    pub(super) s: &'s Shader<'s>,
    pub(super) context: &'c Context<'s>,
    pub(super) tiling: Tiling,
    /// The workgroup's first item.
    pub(super) start: Val<'s>,
    /// The end of the piece.
    pub(super) end: Val<'s>,
    /// One for each region.
    pub(super) views: Vec<View<'s>>,
    /// The type that counts the elements of regions.
    pub(super) index: Ty,
}

impl<'s> Tile<'s, '_> {
    /// One of the step's own words.
    pub(super) fn word(&self, at: u32) -> Val<'s> {
        self.s.word(FIRST_OWN_WORD + at)
    }

    /// Two of the step's own words, as a `U64`.
    pub(super) fn wide_word(&self, at: u32) -> Val<'s> {
        self.s.wide_word(FIRST_OWN_WORD + at)
    }

    /// This thread's items. The threads take a run each, in turn, so that they read memory together.
    pub(super) fn items(&self) -> impl Iterator<Item = Val<'s>> + use<'s> {
        let Tiling { threads, run, runs } = self.tiling;
        let first = self.start + self.s.thread() * run;
        (0..run * runs).map(move |at| first + (at / run * threads * run + at % run))
    }

    /// The position of an item among those of all pieces, as an index.
    pub(super) fn position(&self, item: Val<'s>) -> Val<'s> {
        self.context.first().cast(self.index) + item.cast(self.index)
    }

    /// The position of this tile among those of all pieces, as an index.
    pub(super) fn number(&self) -> Val<'s> {
        let first = self.context.first() + self.start.cast(Ty::U64);
        (first >> self.tiling.tile().ilog2()).cast(self.index)
    }
}

pub(super) struct Step<'a> {
    call: &'a Call<'a>,
    spec: Spec<'a>,
    pass: Pass<'a>,
    kernel: Arc<Kernel>,
    region_words: Vec<u32>,
    /// Those of far regions.
    tables: Vec<Buffer>,
}

impl<'a> Step<'a> {
    /// `body` writes the shader, and runs only if that is not in the cache.
    pub(super) fn new(
        call: &'a Call<'a>,
        spec: Spec<'a>,
        body: impl for<'s, 'c> Fn(&Tile<'s, 'c>),
    ) -> Result<Self> {
        let Spec { name, tiling, source, regions, far, .. } = spec;
        let (mut region_words, mut tables) = (Vec::new(), Vec::new());
        let mut choices = SmallVec::<[u32; 16]>::from_slice(spec.choices);
        choices.push(far.into());
        for region in regions {
            tables.extend(region.describe(call.gpu, far, &mut region_words)?);
            choices.extend([region.size, region.alignment()]);
        }
        let pass = Pass {
            name,
            tiling,
            source: source.is_some(),
            lanes: source.unwrap_or_default(),
            head: 0,
            buffers: &[],
            words: FIRST_OWN_WORD + spec.words + region_words.len() as u32,
        };
        let kernel = call.kernel_for(&pass, &choices, |context| {
            let (s, mut at) = (context.shader, FIRST_OWN_WORD + spec.words);
            let views = regions.iter().map(|region| View::new(s, region, far, &mut at)).collect();
            let (start, end) = (s.word(0) + s.group() * tiling.tile() as u32, s.word(1));
            let index = super::region::index_type(far);
            body(&Tile { s, context, tiling, start, end, views, index });
        })?;
        Ok(Step { call, spec, pass, kernel, region_words, tables })
    }

    /// Cuts the first `items` items into pieces of whole tiles.
    pub(super) fn walk(
        &self,
        items: usize,
        progress: Option<&Progress>,
        mut each: impl FnMut(&Piece) -> Result<()>,
    ) -> Result<()> {
        let (lanes, granule) = (self.pass.lanes, self.spec.tiling.tile());
        let walk = Walk {
            rows: items,
            lanes,
            granule,
            max_rows: MAX_PIECE_ROWS,
            progress,
            work: crate::runtime::Work::LIGHT,
        };
        self.call.gpu.walk(&walk, &mut each)
    }

    /// Runs on the first `items` items, with the same `words` in every piece.
    pub(super) fn run(&self, items: usize, words: &[u32]) -> Result<()> {
        self.walk(items, None, |piece| self.launch(piece, words))
    }

    /// Runs on one piece, with these words of its own.
    pub(super) fn launch(&self, piece: &Piece, words: &[u32]) -> Result<()> {
        let Spec { tiling, regions, stage, awaited, .. } = self.spec;
        let spans = regions.iter().flat_map(Region::spans);
        let reached: SmallVec<[_; 8]> =
            spans.chain(self.tables.iter().map(Buffer::whole)).collect();
        let most = self.call.max_groups(&self.pass) as usize * tiling.tile();
        for start in (0..piece.rows).step_by(most) {
            let words = &[&[start as u32, piece.rows as u32], words, &self.region_words].concat();
            let groups = (piece.rows - start).min(most).div_ceil(tiling.tile()) as u32;
            let launch = Launch { piece, buffers: &[], words, groups, stage, awaited };
            self.call.launch_reaching(&self.pass, &self.kernel, &launch, &reached)?;
        }
        Ok(())
    }
}

/// A job without code. The steps that run none of the user's belong to it, so that all kernels
/// share their pipelines.
pub(super) fn blank_job() -> Job<'static> {
    struct Blank;
    let (key, args) = (TypeId::of::<Blank>(), Args::default());
    Job { key, trace: &|| Ok(Program::default()), args, progress: None }
}

/// The error of the lowest failing row, given that of some failing row.
///
/// A thread reports the fault that it meets first, and these shaders do not take their rows in
/// order. So `attempt`, which has no output, runs on the rows before the fault until they pass.
pub(super) fn lowest_fault(mut error: Error, attempt: impl Fn(usize) -> Result<()>) -> Error {
    while let Some(Err(lower)) = error.row().filter(|&row| row > 0).map(&attempt) {
        error = lower;
    }
    error
}
