//! Finds the variables and labels that each name may mean, and what a kernel captures.
//!
//! A `macro_rules!` and its caller may each have a variable of one name. Only rustc can tell them
//! apart, so a name gets every candidate of its spelling, and the expansion lets rustc choose.

use quote::format_ident;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Item, ItemUse, Pat, UseTree};

use super::names::{Capture, Declaration, Meaning, Names, Use, address};
use crate::keys::label;
use crate::parse::hints::{is_constant, is_unit_variant};
use crate::parse::syntax::{bare, is_same, operator, root, subpatterns};
use crate::tokens::Errors;

pub(super) fn resolve(is_kernel: bool, params: &[Pat], body: &Expr) -> syn::Result<Names> {
    let mut resolver = Resolver { is_kernel, ..Resolver::default() };
    params.iter().for_each(|param| resolver.visit_pat(param));
    resolver.names.columns = if is_kernel { resolver.names.declared } else { 0 };
    resolver.visit_expr(body);
    resolver.group_captures();
    resolver.errors.finish().map(|()| resolver.names)
}

/// A free name with the fields that follow it.
struct Mention<'a> {
    root: &'a Ident,
    /// The name, and then each longer place, with how it is spelled.
    places: Vec<(&'a Expr, String)>,
    use_index: usize,
}

#[derive(Default)]
struct Resolver<'a> {
    is_kernel: bool,
    /// The variables and labels in scope. An item of the body has no variable.
    scope: Vec<(Ident, Option<usize>)>,
    loops: Vec<usize>,
    mentions: Vec<Mention<'a>>,
    names: Names,
    errors: Errors,
}

/// What stands for a label where rustc resolves it, as it does a variable.
fn label_name(label: &syn::Lifetime) -> Ident {
    format_ident!("__label_{}", label.ident, span = label.ident.span())
}

impl<'a> Resolver<'a> {
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        visit(self);
        self.scope.truncate(outer);
    }

    fn declare(&mut self) -> usize {
        self.names.declared += 1;
        self.names.declared - 1
    }

    /// The variables that `name` may mean. An item hides those outside its block.
    fn candidates(&self, name: &Ident) -> Vec<Declaration> {
        let spelled = self.scope.iter().rev().filter(|known| is_same(&known.0, name));
        let mut found =
            Vec::from_iter(spelled.map_while(|known| Some((known.0.clone(), known.1?))));
        found.reverse();
        found
    }

    fn add_use(&mut self, name: Ident, candidates: Vec<Declaration>) -> usize {
        self.names.uses.push(Use { name, candidates });
        self.names.uses.len() - 1
    }

    /// Notes that `expr` means a variable or a label, if it has candidates.
    fn use_local(&mut self, expr: &Expr, name: Ident, candidates: Vec<Declaration>) {
        if !candidates.is_empty() {
            let at = self.add_use(name, candidates);
            self.names.meanings.insert(address(expr), Meaning::Local(at));
        }
    }

    /// The root of `expr` and the places from there on, if it is a path of fields from a capture.
    fn free_path(&self, expr: &'a Expr) -> Option<(&'a Ident, Vec<(&'a Expr, String)>)> {
        match bare(expr) {
            whole @ Expr::Path(path) if self.is_kernel && !is_unit_variant(&path.path) => {
                let root = path.path.get_ident().filter(|_| path.qself.is_none())?;
                let is_free = self.scope.iter().all(|known| !is_same(&known.0, root));
                is_free.then(|| (root, vec![(whole, root.unraw().to_string())]))
            }
            whole @ Expr::Field(field) => {
                let (root, mut places) = self.free_path(&field.base)?;
                places.push((whole, format!("{}.{}", places.last()?.1, label(&field.member))));
                Some((root, places))
            }
            _ => None,
        }
    }

    /// Each mention captures the shortest of its places that any mention ends at.
    fn group_captures(&mut self) {
        let ends = Vec::from_iter(self.mentions.iter().filter_map(|it| Some(&it.places.last()?.1)));
        let (mut spellings, mut variable) = (Vec::new(), self.names.declared);
        let mut groups = Vec::<Vec<(Declaration, usize, &Expr)>>::new();
        for Mention { root, places, use_index } in &self.mentions {
            let (place, spelling) =
                places.iter().find(|place| ends.contains(&&place.1)).expect("it ends");
            let group =
                spellings.iter().position(|known| *known == spelling).unwrap_or_else(|| {
                    spellings.push(spelling);
                    groups.push(Vec::new());
                    groups.len() - 1
                });
            let local = format_ident!("__captured_by_every_row_{group}", span = root.span());
            groups[group].insert(0, ((local, variable), *use_index, place));
            self.names.meanings.insert(address(*place), Meaning::Captured(*use_index));
            variable += 1;
        }
        for group in groups {
            let candidates = Vec::from_iter(group.iter().map(|mention| mention.0.clone()));
            let mentions = group.into_iter().map(|((name, variable), at, place)| {
                self.names.uses[at] = Use { name, candidates: candidates.clone() };
                (place.clone(), variable, at)
            });
            let mentions = mentions.collect();
            self.names.captures.push(Capture { mentions });
        }
    }

    fn refuse_changed_capture(&mut self, expr: &'a Expr) {
        let changed = match expr {
            Expr::Assign(assign) => &assign.left,
            Expr::Binary(binary) if operator(&binary.op).is_some_and(|op| op.1) => &binary.left,
            Expr::Reference(reference) if reference.mutability.is_some() => &reference.expr,
            _ => return,
        };
        if let Some((name, _)) = self.free_path(root(changed)) {
            let message = format!(
                "a kernel cannot change `{name}`, which it captures and every row shares: return \
                 the value, pass it to `zip` as a `&mut` input, or use `sum` or `reduce`"
            );
            self.errors.at(name, message);
        }
    }

    fn declare_imports(&mut self, import: &ItemUse, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.declare_imports(import, &path.tree),
            UseTree::Group(group) => {
                group.items.iter().for_each(|t| self.declare_imports(import, t))
            }
            UseTree::Name(name) => self.scope.push((name.ident.clone(), None)),
            UseTree::Rename(name) => self.scope.push((name.rename.clone(), None)),
            UseTree::Glob(glob) if self.is_kernel => {
                self.errors.at(glob, "move this `use` out of the kernel, or list the names");
            }
            UseTree::Glob(_) => {
                let variables = self.scope.iter().filter(|known| known.1.is_some());
                self.names
                    .globs
                    .insert(address(import), variables.map(|it| it.0.clone()).collect());
            }
        }
    }

    /// Visits what is within the loop or the labelled block `expr`.
    fn labelled(
        &mut self,
        expr: &Expr,
        label: &Option<syn::Label>,
        within: impl FnOnce(&mut Self),
    ) {
        let (variable, loops) = (self.declare(), self.loops.len());
        self.names.labels.insert(address(expr), variable);
        self.loops.extend(Some(variable).filter(|_| !matches!(expr, Expr::Block(_))));
        self.scoped(|this| {
            this.scope.extend(label.iter().map(|label| (label_name(&label.name), Some(variable))));
            within(this);
        });
        self.loops.truncate(loops);
    }

    fn jump(&mut self, expr: &Expr, label: &Option<syn::Lifetime>) {
        let name = label.as_ref().map_or(crate::tokens::hidden("loop"), label_name);
        let innermost = Vec::from_iter(self.loops.last().map(|&target| (name.clone(), target)));
        let candidates = if label.is_some() { self.candidates(&name) } else { innermost };
        if candidates.is_empty() {
            self.errors.at(expr, "there is no such loop or label around this");
        }
        self.use_local(expr, name, candidates);
    }

    /// The cases of a `|` are paired by spelling, which a macro and its caller may share.
    fn refuse_namesakes(&mut self, bound: &[Declaration]) {
        for (at, (name, _)) in bound.iter().enumerate() {
            if bound[..at].iter().any(|earlier| is_same(&earlier.0, name)) {
                self.errors.at(name, format!("this `|` binds two variables `{name}`: rename one"));
            }
        }
    }

    /// Gives each binding a variable. The later cases of a `|` take those of the `first`.
    fn bind(&mut self, pattern: &Pat, first: &mut Vec<Declaration>, new: &mut Vec<Declaration>) {
        if let Pat::Ident(name) = pattern
            && !is_constant(name)
        {
            let variable = match first.iter().position(|known| is_same(&known.0, &name.ident)) {
                Some(at) => first.remove(at).1,
                None => self.declare(),
            };
            self.names.bindings.insert(address(name), variable);
            self.names.typed.extend(name.mutability.map(|_| variable));
            self.names.mutable.extend(name.mutability.map(|_| variable));
            new.push((name.ident.clone(), variable));
        }
        let (before, mut parts) = (new.len(), subpatterns(pattern).into_iter());
        if let Pat::Or(_) = pattern {
            parts.next().into_iter().for_each(|case| self.bind(case, first, new));
            self.refuse_namesakes(&new[before..]);
            parts.for_each(|case| self.bind(case, &mut new[before..].to_vec(), &mut Vec::new()));
        } else {
            parts.for_each(|part| self.bind(part, first, new));
        }
        if let Pat::Type(_) | Pat::Reference(_) = pattern {
            self.names.typed.extend(new[before..].iter().map(|bound| bound.1));
        }
    }
}

impl<'a> Visit<'a> for Resolver<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.refuse_changed_capture(expr);
        if let Some((root, places)) = self.free_path(expr) {
            let use_index = self.add_use(root.clone(), Vec::new());
            return self.mentions.push(Mention { root, places, use_index });
        }
        match expr {
            Expr::Path(path) => {
                if let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none()) {
                    self.use_local(expr, name.clone(), self.candidates(name));
                }
            }
            Expr::Call(call) => {
                // A free name that is called is a function.
                if !matches!(bare(&call.func), Expr::Path(_))
                    || self.free_path(&call.func).is_none()
                {
                    self.visit_expr(&call.func);
                }
                call.args.iter().for_each(|arg| self.visit_expr(arg));
            }
            Expr::Closure(closure) => {
                let (declared, uses) = (self.names.declared, self.names.uses.len());
                let loops = std::mem::take(&mut self.loops);
                self.scoped(|this| visit::visit_expr_closure(this, closure));
                self.loops = loops;
                let within = (declared..self.names.declared, uses..self.names.uses.len());
                self.names.closures.insert(address(closure), within);
            }
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.visit_pat(&test.pat);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr(&branch.cond);
                    this.visit_block(&branch.then_branch);
                });
                branch.else_branch.iter().for_each(|(_, other)| self.visit_expr(other));
            }
            Expr::While(syn::ExprWhile { label, .. })
            | Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::Block(syn::ExprBlock { label: label @ Some(_), .. }) => {
                self.labelled(expr, label, |this| {
                    // A `while` leaves itself.
                    if let Expr::While(_) = expr {
                        this.jump(expr, &None);
                    }
                    visit::visit_expr(this, expr);
                });
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.labelled(expr, &repeat.label, |this| {
                    this.visit_pat(&repeat.pat);
                    this.visit_block(&repeat.body);
                });
            }
            Expr::Break(syn::ExprBreak { label, .. })
            | Expr::Continue(syn::ExprContinue { label, .. }) => {
                self.jump(expr, label);
                visit::visit_expr(self, expr);
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        self.scoped(|this| {
            for stmt in &block.stmts {
                match stmt {
                    syn::Stmt::Item(
                        Item::Const(syn::ItemConst { ident, .. })
                        | Item::Static(syn::ItemStatic { ident, .. })
                        | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. }),
                    ) => this.scope.push((ident.clone(), None)),
                    syn::Stmt::Item(Item::Use(import)) => {
                        this.declare_imports(import, &import.tree)
                    }
                    _ => {}
                }
            }
            visit::visit_block(this, block);
        });
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.scoped(|this| visit::visit_arm(this, arm));
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        let first = self.names.declared;
        self.visit_pat(&local.pat);
        self.names.typed.extend((first..self.names.declared).filter(|_| local.init.is_none()));
    }

    fn visit_pat(&mut self, pattern: &'a Pat) {
        let mut new = Vec::new();
        self.bind(pattern, &mut Vec::new(), &mut new);
        self.scope.extend(new.into_iter().map(|(name, variable)| (name, Some(variable))));
    }

    fn visit_item(&mut self, _: &Item) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}
