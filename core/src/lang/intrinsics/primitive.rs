//! Methods that are one operation of the IR.

use crate::ir::{Approx, Binary, Op, Unary};
use crate::lang::trace::flow::Flow;
use crate::lang::trace::number::Numeric;
use crate::lang::trace::{Sym, build};
use crate::memory::shape::Shape;

/// The body of a `#[primitive]` method.
pub trait Operation {
    /// The operation on the method's arguments, its receiver first.
    fn on(self, args: &[Numeric], result: &Shape) -> Numeric;
}

/// `a.mul_add(b, c)`.
pub(crate) struct MulAdd;
/// `a as` the method's result.
pub(crate) struct Cast;
/// The bits of `a` as the method's result.
pub(crate) struct Bitcast;

macro_rules! operations {
    ($($ty:ty: |$this:pat_param, $args:ident, $result:pat_param| $op:expr;)*) => {$(
        impl Operation for $ty {
            fn on(self, $args: &[Numeric], $result: &Shape) -> Numeric {
                let $this = self;
                $op
            }
        }
    )*};
}

operations! {
    Unary: |op, args, _| args[0].unary(op);
    Binary: |op, args, _| args[0].binary(op, args[1]);
    Cast: |_, args, result| args[0].cast(result);
    Approx: |op, args, result| emit(result, Op::Approx(op, args[0].low(), args[args.len() - 1].low()));
    MulAdd: |_, args, result| emit(result, Op::MulAdd(args[0].low(), args[1].low(), args[2].low()));
    Bitcast: |_, args, result| emit(result, Op::Bitcast(args[0].low()));
}

fn emit(result: &Shape, op: Op) -> Numeric {
    Numeric::Narrow(build(|b| b.emit(result.scalar().expect("it gives a scalar"), op)))
}

/// Records `operation`.
pub fn primitive(operation: impl Operation, args: &[Sym], result: &'static Shape) -> Flow {
    let args = args.iter().map(Numeric::of).collect::<Flow<Vec<_>>>()?;
    Ok(match operation.on(&args, result) {
        Numeric::Narrow(value) => Sym::leaf(result, value),
        wide => wide.into(),
    })
}
