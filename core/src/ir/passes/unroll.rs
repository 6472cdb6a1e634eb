//! Unrolls short loops. A kernel without loops can take several rows in a thread, and so move whole
//! 16-byte units.

use super::copy::{Copier, Rewrite};
use crate::ir::{Function, Label, Stmt, Value};

/// The most rounds of a loop that is unrolled.
const MAX_ROUNDS: u32 = 32;

/// `function` with each loop unrolled that ends after a constant number of rounds, which have at most
/// `MOST` statements together. Gives `None` if there is none.
pub fn unroll<const MOST: u32>(function: &Function) -> Option<Function> {
    let mut loops = 0;
    function.any_stmt(|stmt| {
        loops += usize::from(matches!(stmt, Stmt::Loop(_)));
        false
    });
    let mut kept = Vec::new();
    while kept.len() < loops {
        let mut unroller =
            Unroller { copier: Copier::new(function), kept: &kept, statements: 0, most: MOST };
        match unroller.block(&function.body, Within::Function) {
            Ok(_) => return Some(unroller.copier.finish()),
            Err(stays) => kept.push(stays),
        }
    }
    None
}

/// Identifies a loop of the original.
type LoopId = *const Stmt;

/// What a `Break` leaves.
#[derive(Clone, Copy)]
enum Within {
    Function,
    Kept(Label),
    /// An unrolled loop. `surely` says that only constant conditions lie in between.
    Unrolled {
        id: LoopId,
        surely: bool,
    },
}

struct Unroller<'a> {
    copier: Copier<'a>,
    kept: &'a [LoopId],
    statements: u32,
    most: u32,
}

/// An error is a loop that has to be kept.
impl Unroller<'_> {
    /// Copies statements. Gives whether they end in a `Break`.
    fn block(&mut self, block: &[Stmt], within: Within) -> Result<bool, LoopId> {
        for stmt in block {
            self.statements += 1;
            match *stmt {
                Stmt::If { cond, ref then, ref otherwise } => {
                    if self.branch(cond, [then, otherwise], within)? {
                        return Ok(true);
                    }
                }
                Stmt::Loop(ref body) if self.kept.contains(&(stmt as LoopId)) => self.keep(body)?,
                Stmt::Loop(ref body) => self.unroll(stmt, body)?,
                Stmt::Break => {
                    match within {
                        Within::Kept(label) => self.copier.builder.exit(label),
                        Within::Unrolled { id, surely: false } => return Err(id),
                        _ => {}
                    }
                    return Ok(true);
                }
                _ => self.copier.statement(stmt),
            }
        }
        Ok(false)
    }

    fn branch(
        &mut self,
        cond: Value,
        arms: [&[Stmt]; 2],
        mut within: Within,
    ) -> Result<bool, LoopId> {
        let cond = self.copier.get(cond);
        if let Some(bits) = self.copier.builder.as_const(cond) {
            return self.block(arms[usize::from(bits == 0)], within);
        }
        if let Within::Unrolled { surely, .. } = &mut within {
            *surely = false;
        }
        self.copier.builder.open_if(cond);
        self.block(arms[0], within)?;
        self.copier.builder.open_else();
        self.block(arms[1], within)?;
        self.copier.builder.close();
        Ok(false)
    }

    fn keep(&mut self, body: &[Stmt]) -> Result<(), LoopId> {
        let label = self.copier.builder.open_loop();
        self.block(body, Within::Kept(label))?;
        self.copier.builder.close();
        Ok(())
    }

    fn unroll(&mut self, id: LoopId, body: &[Stmt]) -> Result<(), LoopId> {
        let start = self.statements;
        for _ in 0..=MAX_ROUNDS {
            let ended = self.block(body, Within::Unrolled { id, surely: true })?;
            if self.statements - start > self.most {
                break;
            } else if ended {
                return Ok(());
            }
        }
        Err(id)
    }
}
