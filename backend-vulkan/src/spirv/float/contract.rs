//! Contraction for fast math.
//!
//! A driver that may contract may also reassociate, which would wreck the library's own functions.
//! So every operation keeps `NoContraction`, and this pass fuses products into sums. It leaves alone
//! a product that has a second use, as each one does whose rounding error those functions recover.

use zipwise_core::ir::{Binary, Function, Op, Program, Stmt, Ty, Unary, Value};

use super::{FloatPolicy, Fusion};

/// Fuses `a * b + c` and its like in a fast-math program, where the device has an instruction for it.
pub(crate) fn contract(program: &mut Program, policy: FloatPolicy) {
    if program.fast_math {
        for function in program.all_functions_mut() {
            fuse(function, &|ty| ty.is_float() && policy.lowering(ty).fusion == Fusion::Native);
        }
    }
}

fn fuse(function: &mut Function, fuses: &dyn Fn(Ty) -> bool) {
    let mut uses = vec![0u32; function.values.len()];
    let updates = function.updates.iter().flat_map(|update| &update.leaves);
    let operands = function.values.iter().flat_map(|&(_, op)| op.operands());
    for value in operands.chain(function.results.iter().chain(updates).copied()) {
        uses[value.0 as usize] += 1;
    }
    function.any_stmt(|stmt| {
        if let Stmt::Store { value, .. } = stmt {
            uses[value.0 as usize] += 1;
        }
        false
    });
    let body = std::mem::take(&mut function.body);
    function.body = Fuser { values: &mut function.values, uses, fuses }.block(body);
}

struct Fuser<'a> {
    values: &'a mut Vec<(Ty, Op)>,
    uses: Vec<u32>,
    fuses: &'a dyn Fn(Ty) -> bool,
}

impl Fuser<'_> {
    fn block(&mut self, block: Vec<Stmt>) -> Vec<Stmt> {
        let mut fused = Vec::with_capacity(block.len());
        for stmt in block {
            let stmt = match stmt {
                Stmt::Let(value) => {
                    self.sum(value, &mut fused);
                    stmt
                }
                Stmt::If { cond, then, otherwise } => {
                    Stmt::If { cond, then: self.block(then), otherwise: self.block(otherwise) }
                }
                Stmt::Loop(body) => Stmt::Loop(self.block(body)),
                _ => stmt,
            };
            fused.push(stmt);
        }
        fused
    }

    /// Redefines `value` if it is a sum or difference with a lone product.
    fn sum(&mut self, value: Value, block: &mut Vec<Stmt>) {
        let (ty, op) = self.values[value.0 as usize];
        let Op::Binary(op @ (Binary::Add | Binary::Sub), left, right) = op else { return };
        let factors = [left, right].map(|term| match self.values[term.0 as usize].1 {
            Op::Binary(Binary::Mul, a, b)
                if (self.fuses)(ty) && self.uses[term.0 as usize] == 1 =>
            {
                Some((a, b))
            }
            _ => None,
        });
        let mut signed = |term: Value| {
            if op == Binary::Add {
                return term;
            }
            let negated = Value(self.values.len() as u32);
            self.values.push((ty, Op::Unary(Unary::Neg, term)));
            block.push(Stmt::Let(negated));
            negated
        };
        let fused = match factors {
            [Some((a, b)), _] => Op::MulAdd(a, b, signed(right)),
            [_, Some((a, b))] => Op::MulAdd(signed(a), b, left),
            _ => return,
        };
        self.values[value.0 as usize].1 = fused;
    }
}

#[cfg(test)]
mod tests {
    use zipwise_core::ir::Builder;

    use super::*;

    #[test]
    fn only_a_product_with_one_use_is_fused() {
        let mut b = Builder::default();
        let [x, y, z] = [Ty::F32; 3].map(|ty| b.input(ty));
        let [xy, xz, yz, xx] =
            [(x, y), (x, z), (y, z), (x, x)].map(|(p, q)| b.binary(Binary::Mul, p, q));
        let terms = [
            (Binary::Add, z, xy),
            (Binary::Sub, xz, y),
            (Binary::Sub, x, yz),
            (Binary::Add, xx, y),
        ];
        let sums = terms.map(|(op, left, right)| b.binary(op, left, right));
        let mut function = Function { results: [&sums[..], &[xx]].concat(), ..b.finish() };
        let first_new = function.values.len() as u32;
        let [minus_y, minus_y_again] = [0, 1].map(|at| Value(first_new + at));

        fuse(&mut function, &|_| true);
        let expected = [
            Op::MulAdd(x, y, z),
            Op::MulAdd(x, z, minus_y),
            Op::MulAdd(minus_y_again, z, x),
            Op::Binary(Binary::Add, xx, y),
        ];
        assert_eq!(sums.map(|sum| function.op(sum)), expected);
        assert_eq!([minus_y, minus_y_again].map(|v| function.op(v)), [Op::Unary(Unary::Neg, y); 2]);
    }
}
