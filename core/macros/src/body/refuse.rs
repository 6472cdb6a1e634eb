//! Refuses whatever is not in the kernel language, at the user's token and with a remedy.

use syn::visit::{self, Visit};
use syn::{Expr, Item, Lit, Pat, Stmt, Type};

use super::Owner;
use super::syntax::{Errors, bare, is_iterator, is_rest, iterator_method, mapping};
use crate::names::last;

pub(super) fn check(owner: Owner<'_>, params: &[Pat], body: &Expr, errors: &mut Errors) {
    let mut refuser = Refuser { owner, errors };
    params.iter().for_each(|param| refuser.visit_pat(param));
    // A function may end in `&mut`, since that is no choice between two places.
    if let Expr::Block(syn::ExprBlock { label: None, block, .. }) = body
        && let Some((Stmt::Expr(tail, None), rest)) = block.stmts.split_last()
    {
        rest.iter().for_each(|stmt| refuser.visit_stmt(stmt));
        return refuser.borrowing(tail);
    }
    refuser.visit_expr(body);
}

struct Refuser<'a> {
    owner: Owner<'a>,
    errors: &'a mut Errors,
}

impl Refuser<'_> {
    /// Checks an expression in one of the places where `&mut` may stand. The twin must know which
    /// variable a mutable reference points to, so none may come out of a branch.
    fn borrowing(&mut self, expr: &Expr) {
        match bare(expr) {
            Expr::Reference(reference) => self.visit_expr(&reference.expr),
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|part| self.borrowing(part)),
            other => self.visit_expr(other),
        }
    }

    fn iterator(&mut self, expr: &Expr) {
        match bare(expr) {
            Expr::Range(range) if range.start.is_some() && range.end.is_some() => {
                visit::visit_expr_range(self, range);
            }
            Expr::Range(range) => self.errors.at(range, "give this range both ends, or use `loop`"),
            Expr::MethodCall(call) if iterator_method(&call.method).is_some() => {
                self.iterator(&call.receiver);
                for arg in &call.args {
                    if call.method == "zip" { self.iterator(arg) } else { self.visit_expr(arg) }
                }
            }
            Expr::MethodCall(call)
                if matches!(call.args.last().map(bare), Some(Expr::Closure(_)))
                    && is_iterator(&call.receiver) =>
            {
                let message = "a kernel's iterators take no closures: do this in the loop's body";
                self.errors.at(&call.method, message);
            }
            other => self.borrowing(other),
        }
    }

    fn recursion(&mut self, callee: &syn::Ident, is_associated: bool) {
        if let Owner::Function { name, associated, .. } = self.owner
            && name == callee
            && associated == is_associated
        {
            self.errors.at(callee, "a kernel function cannot call itself: use a loop");
        }
    }

    fn call(&mut self, call: &syn::ExprCall) {
        let Expr::Path(function) = bare(&call.func) else {
            return self.errors.at(&call.func, "a kernel can only call a `#[kernel_fn]` by name");
        };
        let segments = &function.path.segments;
        if segments.len() == 1 || (segments.len() == 2 && segments[0].ident == "Self") {
            self.recursion(last(&function.path), segments.len() == 2);
        }
        call.args.iter().for_each(|arg| self.borrowing(arg));
    }

    fn method(&mut self, call: &syn::ExprMethodCall) {
        let receiver = bare(&call.receiver);
        if iterator_method(&call.method) == Some(true) {
            let message = "iterators can only follow `for .. in` in a kernel, with `rev`, \
                           `step_by`, `enumerate`, `zip`, `take`, `skip` or `copied`: write a loop";
            return self.errors.at(&call.method, message);
        }
        if matches!(receiver, Expr::Path(path) if path.path.is_ident("self")) {
            self.recursion(&call.method, true);
        }
        self.visit_expr(receiver);
        if let Some(closure) = mapping(call) {
            self.visit_pat(&closure.inputs[0]);
            return self.visit_expr(&closure.body);
        }
        call.args.iter().for_each(|arg| self.borrowing(arg));
    }
}

impl Visit<'_> for Refuser<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let message = match expr {
            Expr::Call(call) => return self.call(call),
            Expr::MethodCall(call) => return self.method(call),
            Expr::Repeat(repeat) => return self.visit_expr(&repeat.expr),
            Expr::ForLoop(repeat) => {
                self.visit_pat(&repeat.pat);
                self.iterator(&repeat.expr);
                return self.visit_block(&repeat.body);
            }
            Expr::Index(index) => {
                self.visit_expr(&index.expr);
                return match bare(&index.index) {
                    Expr::Range(range) => visit::visit_expr_range(self, range),
                    other => self.visit_expr(other),
                };
            }
            Expr::Let(test) => {
                self.visit_pat(&test.pat);
                return self.borrowing(&test.expr);
            }
            Expr::Match(choice) => {
                self.borrowing(&choice.expr);
                return choice.arms.iter().for_each(|arm| self.visit_arm(arm));
            }
            Expr::Reference(reference) if reference.mutability.is_some() => {
                "a kernel can only pass `&mut` to a function, or bind it with `let`: \
                 choose an index instead, or assign in each branch"
            }
            Expr::Range(_) => {
                "a range can only follow `for .. in`, index a slice, or call `contains` in a \
                 kernel: keep its ends in two variables, or write a loop"
            }
            Expr::Closure(_) => {
                "a kernel cannot hold a closure here: write a `#[kernel_fn]` function, or a loop"
            }
            Expr::Unsafe(_) | Expr::RawAddr(_) => {
                "a kernel has no `unsafe` code or pointers: use an index into a captured array"
            }
            Expr::Async(_) | Expr::Await(_) | Expr::Yield(_) | Expr::TryBlock(_) => {
                "this is not part of the kernel language: move it out of the kernel"
            }
            Expr::Infer(_) => "`_` is no value: write one",
            _ => return visit::visit_expr(self, expr),
        };
        self.errors.at(expr, message);
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Local(local) => {
                self.visit_pat(&local.pat);
                local.attrs.iter().for_each(|attr| self.visit_attribute(attr));
                if let Some(init) = &local.init {
                    self.borrowing(&init.expr);
                    init.diverge.iter().for_each(|(_, other)| self.visit_expr(other));
                }
            }
            Stmt::Item(Item::Const(_) | Item::Static(_) | Item::Use(_)) => {}
            Stmt::Item(item) => self.errors.at(
                item,
                "a kernel can declare only `const`, `static` and `use` items: move this one out",
            ),
            _ => visit::visit_stmt(self, stmt),
        }
    }

    fn visit_attribute(&mut self, attr: &syn::Attribute) {
        if attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr") {
            self.errors.at(attr, "a kernel cannot hold `#[cfg]`: use `if cfg!(..)`");
        }
    }

    fn visit_lit(&mut self, literal: &Lit) {
        match literal {
            Lit::Int(number) if number.suffix().ends_with("128") => {
                self.errors.at(literal, "kernels have no 128-bit integers: use two of 64 bits");
            }
            Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) | Lit::ByteStr(_) => {}
            _ => self.errors.at(literal, "kernels have no text: use bytes, such as `b'a'`"),
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        let message = match pattern {
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
                if elems.iter().rev().skip(1).any(is_rest) =>
            {
                "`..` must come last in a kernel's tuple pattern: write `_` for each other field"
            }
            Pat::Macro(_) | Pat::Verbatim(_) | Pat::Const(_) => {
                "this pattern is not part of the kernel language: write it out"
            }
            _ => return visit::visit_pat(self, pattern),
        };
        self.errors.at(pattern, message);
    }

    fn visit_type(&mut self, ty: &Type) {
        let message = match ty {
            Type::Path(path) if path.path.is_ident("u128") || path.path.is_ident("i128") => {
                "kernels have no 128-bit integers: use two of 64 bits"
            }
            Type::Path(path) if path.path.is_ident("char") || path.path.is_ident("str") => {
                "kernels have no text: use `u8` or `u32`"
            }
            Type::Ptr(_) => "a kernel has no pointers: use an index into a captured array",
            Type::Array(array) => return self.visit_type(&array.elem),
            _ => return visit::visit_type(self, ty),
        };
        self.errors.at(ty, message);
    }

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}
