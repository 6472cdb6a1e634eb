//! Tells locals from captures and constants.
//!
//! Afterwards a path expression is a local or `None`, and a constant is `Expr::Verbatim`.

use quote::{ToTokens, format_ident};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericParam, Ident, Item, Pat, UseTree, parse_quote_spanned};

use super::Owner;
use super::syntax::{Errors, bare, changed_place, is_constant, parent_place};
use crate::names::{is_capitalized, last};

/// Something that a kernel names and does not declare.
pub(crate) struct Capture {
    /// The name and its fields.
    names: Vec<String>,
    /// The place, as the user wrote it.
    pub(crate) place: Expr,
    /// Whether it looks like a constant. That is only a hint: rustc has the last word.
    pub(crate) capitalized: bool,
    /// Whether it is a field that the body borrows, and so may not be `Copy`.
    pub(crate) is_borrowed_field: bool,
}

/// The local that refers to capture `index` in both copies.
pub(crate) fn capture_local(index: usize) -> Ident {
    format_ident!("__captured_by_every_row_{index}")
}

/// A name with its hygiene, which only a span's debug form shows. A `macro_rules!` and its caller
/// may each have a variable of one name.
fn hygienic_name(name: &Ident) -> String {
    let span = format!("{:?}", name.span());
    format!(
        "{name}{}",
        span.split(' ').next().filter(|context| context.starts_with('#')).unwrap_or("")
    )
}

pub(super) fn resolve(
    owner: Owner<'_>,
    params: &mut [Pat],
    body: &mut Expr,
) -> syn::Result<Vec<Capture>> {
    let mut resolver = Resolver {
        is_kernel: matches!(owner, Owner::Kernel),
        scope: Vec::new(),
        captures: Vec::new(),
        rewriting: false,
        errors: Errors::default(),
    };
    if let Owner::Function { generics, .. } = owner {
        for param in &generics.params {
            if let GenericParam::Const(param) = param {
                resolver.scope.push((param.ident.clone(), Name::Constant));
            }
        }
    }
    params.iter_mut().for_each(|param| resolver.visit_pat_mut(param));
    // The first walk finds the captures, since a later use may shorten an earlier one's path.
    resolver.visit_expr_mut(&mut body.clone());
    std::mem::take(&mut resolver.errors).finish()?;
    resolver.rewriting = true;
    resolver.visit_expr_mut(body);
    Ok(resolver.captures)
}

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Local,
    Constant,
}

struct Resolver {
    is_kernel: bool,
    scope: Vec<(Ident, Name)>,
    captures: Vec<Capture>,
    rewriting: bool,
    errors: Errors,
}

impl Resolver {
    fn lookup(&self, name: &Ident) -> Option<Name> {
        self.scope.iter().rev().find(|(known, _)| known == name).map(|(_, kind)| *kind)
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        visit(self);
        self.scope.truncate(outer);
    }

    /// The root and field names of `expr`, if it is a field path from a name that is captured.
    fn free_path<'e>(&self, expr: &'e Expr) -> Option<(&'e Ident, Vec<String>)> {
        match bare(expr) {
            Expr::Path(path) if self.is_kernel && path.qself.is_none() => {
                let root = path.path.get_ident().filter(|root| *root != "None")?;
                self.lookup(root).is_none().then(|| (root, vec![hygienic_name(root)]))
            }
            Expr::Field(field) => {
                let (root, mut names) = self.free_path(&field.base)?;
                names.push(field.member.to_token_stream().to_string());
                Some((root, names))
            }
            _ => None,
        }
    }

    fn refuse_changed_capture(&mut self, expr: &Expr) {
        let root = std::iter::successors(changed_place(expr), |place| parent_place(place)).last();
        if let Some((name, _)) = root.and_then(|root| self.free_path(root)) {
            let message = format!(
                "a kernel cannot change `{name}`, which it captures and every row shares: return \
                 the value, pass it to `zip` as a `&mut` input, or use `sum` or `reduce`"
            );
            self.errors.at(name, message);
        }
    }

    fn note_borrowed_field(&mut self, expr: &Expr) {
        let borrowed = match expr {
            Expr::Index(index) => &index.expr,
            Expr::MethodCall(call) => &call.receiver,
            Expr::Reference(borrow) => &borrow.expr,
            _ => return,
        };
        let names = self.free_path(borrowed).map(|path| path.1).unwrap_or_default();
        for capture in self.captures.iter_mut().filter(|known| names.starts_with(&known.names)) {
            capture.is_borrowed_field = capture.names.len() > 1;
        }
    }

    fn declare_imports(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.declare_imports(&path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|t| self.declare_imports(t)),
            UseTree::Name(name) => self.scope.push((name.ident.clone(), Name::Constant)),
            UseTree::Rename(name) => self.scope.push((name.rename.clone(), Name::Constant)),
            UseTree::Glob(glob) if self.is_kernel => {
                self.errors.at(glob, "move this `use` out of the kernel, or list the names");
            }
            UseTree::Glob(_) => {}
        }
    }
}

impl VisitMut for Resolver {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.refuse_changed_capture(expr);
        self.note_borrowed_field(expr);
        if let Some((root, names)) = self.free_path(expr) {
            let capitalized = is_capitalized(root);
            if !self.rewriting {
                if !self.captures.iter().any(|known| names.starts_with(&known.names)) {
                    self.captures.retain(|known| !known.names.starts_with(&names));
                    let (place, is_borrowed_field) = (bare(expr).clone(), false);
                    self.captures.push(Capture { names, place, capitalized, is_borrowed_field });
                }
                return;
            }
            if let Some(index) = self.captures.iter().position(|known| known.names == names) {
                let local = capture_local(index);
                let local = Ident::new(&local.to_string(), local.span().located_at(expr.span()));
                *expr = parse_quote_spanned!(expr.span()=> (*#local));
                return;
            }
        }
        match expr {
            Expr::Path(path) => {
                let local = path.path.get_ident().and_then(|name| self.lookup(name));
                if local != Some(Name::Local) && last(&path.path) != "None" {
                    *expr = Expr::Verbatim(path.to_token_stream());
                }
            }
            Expr::Call(call) => call.args.iter_mut().for_each(|arg| self.visit_expr_mut(arg)),
            Expr::Closure(closure) => {
                self.scoped(|this| visit_mut::visit_expr_closure_mut(this, closure));
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.visit_pat_mut(&mut test.pat);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::While(repeat) => {
                self.scoped(|this| visit_mut::visit_expr_while_mut(this, repeat))
            }
            Expr::ForLoop(repeat) => self.scoped(|this| {
                this.visit_expr_mut(&mut repeat.expr);
                this.visit_pat_mut(&mut repeat.pat);
                this.visit_block_mut(&mut repeat.body);
            }),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| {
            for stmt in &block.stmts {
                match stmt {
                    syn::Stmt::Item(
                        Item::Const(syn::ItemConst { ident, .. })
                        | Item::Static(syn::ItemStatic { ident, .. }),
                    ) => this.scope.push((ident.clone(), Name::Constant)),
                    syn::Stmt::Item(Item::Use(import)) => this.declare_imports(&import.tree),
                    _ => {}
                }
            }
            visit_mut::visit_block_mut(this, block);
        });
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        struct Bindings<'a>(&'a mut Vec<(Ident, Name)>);
        impl Visit<'_> for Bindings<'_> {
            fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
                if !is_constant(name) {
                    self.0.push((name.ident.clone(), Name::Local));
                }
                syn::visit::visit_pat_ident(self, name);
            }
        }
        Bindings(&mut self.scope).visit_pat(pattern);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
