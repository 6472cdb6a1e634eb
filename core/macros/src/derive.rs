//! `#[derive(Element)]` and `#[derive(Capture)]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Generics, Type, parse_quote};

use crate::body::Errors;
use crate::derived::Derived;
use crate::names::{allow_lints, last, member_key, runtime};

fn rt() -> TokenStream {
    runtime(Span::call_site())
}

pub(crate) fn element(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (rt, name) = (rt(), &input.ident);
    let generics = bounded(&input.generics, quote!(#rt::Element));
    let described = match &input.data {
        Data::Struct(record) => {
            refuse_pointers(&record.fields)?;
            describe_struct(input, &generics, &record.fields, true)
        }
        Data::Enum(choice) => describe_enum(input, choice)?,
        Data::Union(union) => {
            let message =
                "a union cannot be an element: use a struct, and `to_bits` or `from_bits`";
            return Err(Error::new_spanned(union.union_token, message));
        }
    };
    let (params, args, bounds) = generics.split_for_impl();
    let sized = generics.params.is_empty().then(|| {
        let message = "an element cannot have size zero: add a field or a variant";
        quote_spanned!(name.span()=> ::core::assert!(::core::mem::size_of::<#name>() != 0, #message);)
    });
    let (allow, comparisons) = (allow_lints(false), comparisons(input, &generics));
    // The impl is sound because the shape comes from `offset_of!` and the fields' own shapes.
    Ok(quote!(#allow const _: () = {
        #described
        #comparisons
        #[diagnostic::do_not_recommend]
        unsafe impl #params #rt::Element for #name #args #bounds {}
        impl #params #rt::Sealed for #name #args #bounds {}
        #[diagnostic::do_not_recommend]
        impl #params #rt::Capture for #name #args #bounds {
            type Target = Self;
            const IS_ELEMENT: #rt::IsElement<Self> = #rt::IsElement::YES;
            fn bind<'zipwise>(this: &'zipwise Self, binder: &mut dyn #rt::Binder<'zipwise>) {
                binder.value(#rt::Data::one(this));
            }
        }
        #sized
    };))
}

/// The impls that let kernels compare an element, if its own comparisons and its fields' are derived.
fn comparisons(input: &DeriveInput, generics: &Generics) -> TokenStream {
    let (rt, name, derived) = (rt(), &input.ident, Derived::of(input));
    let fields = match &input.data {
        Data::Struct(record) => Vec::from_iter(&record.fields),
        _ => Vec::new(),
    };
    let mut markers = Vec::new();
    if derived.has("PartialEq") {
        markers.push(quote!(#rt::Compare));
        if derived.has("PartialOrd") {
            markers.push(quote!(#rt::Ordered));
            markers.extend(fields.is_empty().then(|| quote!(#rt::Compound)));
        }
    }
    let impls = markers.iter().map(|marker| {
        let mut generics = generics.clone();
        // The lifetime lets a bound be false.
        let bounds = fields.iter().map(|syn::Field { ty, .. }| -> syn::WherePredicate {
            parse_quote!(for<'zipwise> #ty: #marker)
        });
        generics.make_where_clause().predicates.extend(bounds);
        let (params, args, bounds) = generics.split_for_impl();
        quote!(#[diagnostic::do_not_recommend] impl #params #marker for #name #args #bounds {})
    });
    impls.collect()
}

pub(crate) fn capture(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(record) = &input.data else {
        let message = "only a struct can derive `Capture`: derive `Element` for a fieldless enum";
        return Err(Error::new_spanned(&input.ident, message));
    };
    let (rt, name, count) = (rt(), &input.ident, record.fields.len());
    let generics = bounded(&input.generics, quote!(#rt::Capture));
    let (params, args, bounds) = generics.split_for_impl();
    let described = describe_struct(input, &generics, &record.fields, false);
    let (members, allow) = (record.fields.members(), allow_lints(false));
    Ok(quote!(#allow const _: () = {
        #described
        impl #params #rt::Sealed for #name #args #bounds {}
        #[diagnostic::do_not_recommend]
        impl #params #rt::Capture for #name #args #bounds {
            type Target = Self;
            fn bind<'zipwise>(this: &'zipwise Self, binder: &mut dyn #rt::Binder<'zipwise>) {
                #(#rt::Capture::bind(&this.#members, binder);)*
                binder.group(#count);
            }
        }
    };))
}

fn bounded(generics: &Generics, bound: TokenStream) -> Generics {
    let mut generics = generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!(#bound)));
    generics
}

/// Gives the remedy for the usual fields that hold an address. The `Element` bound on each field
/// catches the rest.
fn refuse_pointers(fields: &Fields) -> syn::Result<()> {
    struct Pointers(Errors);
    impl Visit<'_> for Pointers {
        fn visit_type(&mut self, ty: &Type) {
            let owns =
                |name: &syn::Ident| ["Box", "Vec", "String", "Rc", "Arc"].iter().any(|n| name == n);
            if matches!(ty, Type::Reference(_) | Type::Ptr(_))
                || matches!(ty, Type::Path(path) if owns(last(&path.path)))
            {
                let message = "an element cannot hold an address, which means nothing on another \
                               device: store an index instead, or derive `Capture` for a struct \
                               of arrays that kernels capture";
                return self.0.at(ty, message);
            }
            syn::visit::visit_type(self, ty);
        }
    }
    let mut pointers = Pointers(Errors::default());
    fields.iter().for_each(|field| pointers.visit_type(&field.ty));
    pointers.0.finish()
}

/// The impls that give a struct's shape and fields to the twin.
fn describe_struct(
    input: &DeriveInput,
    generics: &Generics,
    fields: &Fields,
    is_element: bool,
) -> TokenStream {
    let (rt, name, (params, args, bounds)) = (rt(), &input.ident, generics.split_for_impl());
    let (mut shapes, mut lookups) = (Vec::new(), TokenStream::new());
    for (at, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let (ty, span, key) = (&field.ty, field.ty.span(), member_key(&member));
        let (rt, label) = (runtime(span), member.to_token_stream().to_string());
        let (target, shape) = match is_element {
            true => (quote!(#ty), quote_spanned!(span=> #rt::element_shape::<#ty>())),
            false => {
                let target = quote_spanned!(span=> <#ty as #rt::Capture>::Target);
                (target.clone(), quote_spanned!(span=> <#target as #rt::Typed>::SHAPE))
            }
        };
        let offset = quote!(::core::mem::offset_of!(Self, #member));
        shapes.push(quote!(#rt::FieldShape { name: #label, offset: #offset, shape: #shape }));
        lookups.extend(quote!(
            impl #params #rt::Field<#key, #target> for #name #args #bounds {
                const INDEX: usize = #at;
            }
        ));
    }
    let label = name.to_string();
    quote!(
        impl #params #rt::Typed for #name #args #bounds {
            const SHAPE: &'static #rt::Shape = &#rt::Shape::record::<Self>(#label, &[#(#shapes),*]);
        }
        impl #params #rt::Derived for #name #args #bounds {}
        #lookups
    )
}

fn describe_enum(input: &DeriveInput, choice: &DataEnum) -> syn::Result<TokenStream> {
    let (rt, name, mut errors) = (rt(), &input.ident, Errors::default());
    for variant in choice.variants.iter().filter(|variant| !matches!(variant.fields, Fields::Unit))
    {
        let message = "an enum that is an element cannot have fields: use a struct that holds a \
                       fieldless enum and the values";
        errors.at(&variant.fields, message);
    }
    for repr in input.attrs.iter().filter(|attr| attr.path().is_ident("repr")) {
        if repr.to_token_stream().to_string().contains("align") {
            errors.at(repr, "an enum that is an element cannot be aligned: wrap it in a struct");
        }
    }
    errors.finish()?;
    let variants = choice.variants.iter().map(|variant| {
        let (variant, label) = (&variant.ident, variant.ident.to_string());
        quote!((#label, Self::#variant as i128))
    });
    Ok(quote!(
        impl #rt::Typed for #name {
            const SHAPE: &'static #rt::Shape = &#rt::Shape::choice::<Self>(&[#(#variants),*]);
        }
        impl #rt::Derived for #name {}
    ))
}
