//! Every guess from a name's spelling.
//!
//! A guess only chooses which code is written. That code compiles only if the guess was right, and
//! each function here says why.

use syn::ext::IdentExt;
use syn::{ExprPath, Ident, Path};

use super::syntax::last;

fn is_among(name: &Ident, names: &str) -> bool {
    names.split_whitespace().any(|known| name == known)
}

fn is_capitalized(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

fn owner(path: &Path) -> Option<&Ident> {
    path.segments.iter().nth_back(1).map(|segment| &segment.ident)
}

/// Whether a lone name in a pattern that can fail is no binding.
///
/// A binding is written `name @ _`, which no constant can be. Any other name must be a value that a
/// closure can name without capturing it.
pub(crate) fn is_constant(pattern: &syn::PatIdent) -> bool {
    let plain = pattern.by_ref.is_none() && pattern.mutability.is_none();
    plain && pattern.subpat.is_none() && is_capitalized(&pattern.ident)
}

/// Whether a path is a variant without fields, and not some other constant. It is then matched as
/// `Path { .. }`, which only a variant or a struct can be.
pub(crate) fn is_unit_variant(path: &Path) -> bool {
    let name = last(path);
    let is_camel_case = is_capitalized(name) && name.to_string().contains(char::is_lowercase);
    name == "None" || (is_camel_case && owner(path).is_some_and(is_capitalized))
}

/// Whether a variant is one of std's, or is named through its enum, where no `use` can have renamed it.
pub(crate) fn has_its_own_name(variant: &Path) -> bool {
    owner(variant).is_some_and(is_capitalized) || is_among(last(variant), "Some Ok Err")
}

/// What the path of a call names, if that is no variable.
pub(crate) enum Callee {
    /// It is matched as `Path(..)`, which no function can be.
    Constructor,
    /// Only a type has the native copy. The path must also be the function that it was made from.
    Associated,
    /// Likewise, for a method of one of std's traits, whose type is inferred.
    Inferred,
    /// Only an item of a module can be imported, and it too is held against the copy.
    Free,
}

impl Callee {
    pub(crate) fn of(function: &ExprPath) -> Callee {
        const PRIMITIVES: &str = "bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 \
                                  isize f16 bf16 f32 f64";
        const TRAITS: &str = "Clone Default From Into Ord PartialOrd TryFrom TryInto";
        match owner(&function.path) {
            _ if is_capitalized(last(&function.path)) => Callee::Constructor,
            Some(owner) if owner == "str" && function.path.segments.len() > 2 => Callee::Free,
            Some(owner) if is_among(owner, TRAITS) => Callee::Inferred,
            Some(owner) if is_capitalized(owner) || is_among(owner, PRIMITIVES) => {
                Callee::Associated
            }
            _ if function.qself.is_some() => Callee::Associated,
            _ => Callee::Free,
        }
    }
}

/// Whether a path is `Ord::min`, `Ord::max` or `Ord::clamp`. It is then refused.
pub(crate) fn is_provided_by_ord(function: &ExprPath) -> bool {
    function.qself.is_none()
        && owner(&function.path).is_some_and(|owner| owner == "Ord")
        && is_among(last(&function.path), "min max clamp")
}

/// Whether a call by this path may be one of std's that [`arity`] knows.
pub(crate) fn takes_a_function(function: &Path) -> bool {
    let is_of_iter = owner(function).is_some_and(|module| module == "iter");
    last(function) == "from_fn" || (is_of_iter && last(function) == "successors")
}

/// How many parameters the function has that is the last argument of std's `method`.
///
/// A path there is wrapped in a closure. That means the same, or does not compile.
pub(crate) fn arity(method: &Ident, argument: &Path) -> Option<usize> {
    const BY_ARITY: [&str; 3] = [
        "fill_with get_or_insert_with ok_or_else or_else then then_with unwrap_or_else",
        "all and_then any binary_search_by binary_search_by_key partition_point filter filter_map find find_map flat_map for_each from_fn is_none_or \
         is_err_and is_ok_and next_if rfind rposition split is_some_and map map_err map_or map_or_else map_while max_by_key min_by_key position \
         skip_while sort_by_key sort_unstable_by_key successors take_while try_for_each",
        "fold max_by min_by reduce rfold scan sort_by sort_unstable_by try_fold",
    ];
    let name = last(argument).to_string();
    let is_function = name.contains(char::is_lowercase) && name != "None";
    let arity = BY_ARITY.iter().position(|names| is_function && is_among(method, names))?;
    // No constructor is without parameters.
    (arity > 0 || !is_capitalized(last(argument))).then_some(arity)
}

/// The library's methods that Rust would not try first: those of slices, which come after any that
/// a trait gives to arrays, and those that std lacks. A call of one checks that there is no other.
pub(crate) const RIVALLED: &str = "binary_search binary_search_by binary_search_by_key chunks \
    chunks_exact chunks_exact_mut chunks_mut contains copy_from_slice copy_within ends_with erf \
    fill fill_with first first_chunk first_mut get get_mut is_empty is_sorted iter iter_mut last \
    last_chunk last_mut len partition_point reverse rotate_left rotate_right sort sort_by \
    sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key split split_at \
    split_at_checked split_at_mut split_at_mut_checked split_first split_first_chunk \
    split_first_mut split_last split_last_chunk split_last_mut starts_with strip_prefix \
    strip_suffix swap swap_with_slice to_f32 to_f64 to_i64 windows";

pub(crate) fn is_rivalled(method: &Ident) -> bool {
    is_among(method, RIVALLED)
}

/// The operator of a trait of `std::ops`, and whether it assigns. An impl is held against std's
/// trait, and a bound only gains another.
pub(crate) fn operator(name: &Ident) -> Option<(Ident, bool)> {
    let text = name.to_string();
    let base = Ident::new(
        text.strip_suffix("Assign").filter(|base| !base.is_empty()).unwrap_or(&text),
        name.span(),
    );
    is_among(&base, "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not").then(|| {
        let assigns = base != text;
        (base, assigns)
    })
}

/// The library's trait that a copy needs beside a bound on one of std's. It can only refuse a type.
pub(crate) fn companion(bound: &Ident) -> Option<&'static str> {
    Some(match bound.to_string().as_str() {
        "PartialEq" | "Eq" => "Equal",
        "PartialOrd" => "Ordered",
        "Ord" => "TotalMethods",
        "Default" => "Initial",
        "From" => "Convert",
        _ => return None,
    })
}

/// The library's trait that stands for one of std's iterator traits in a bound. The function itself
/// must then take one of std's iterators.
pub(crate) fn iterator(bound: &Ident) -> Option<&'static str> {
    Some(match bound.to_string().as_str() {
        "Iterator" => "Iterate",
        "IntoIterator" => "IntoIterate",
        "DoubleEndedIterator" => "Backward",
        "ExactSizeIterator" => "Exact",
        _ => return None,
    })
}
