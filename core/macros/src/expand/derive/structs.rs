//! What the derives write for a struct.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{DeriveInput, Fields, Generics, Type};

use super::{as_element, declared, header, sample};
use crate::keys::{hash, label};
use crate::tokens::{Errors, rt, runtime};

/// The shape of a struct, given that of each field's type.
fn shape(
    input: &DeriveInput,
    fields: &Fields,
    of: impl Fn(&Type, TokenStream) -> TokenStream,
) -> TokenStream {
    let (rt, name) = (rt(), input.ident.unraw().to_string());
    let each = fields.iter().zip(fields.members()).map(|(field, member)| {
        let (name, shape) = (label(&member), of(&field.ty, runtime(field.ty.span())));
        quote!(#rt::FieldShape { name: #name, offset: ::core::mem::offset_of!(Self, #member), shape: #shape })
    });
    declared(quote!(#rt::Shape::record::<Self>(#name, &[#(#each),*])))
}

pub(super) fn element(
    input: &DeriveInput,
    generics: &Generics,
    fields: &Fields,
) -> syn::Result<TokenStream> {
    refuse_pointers(fields)?;
    let shape =
        shape(input, fields, |ty, rt| quote_spanned!(ty.span()=> #rt::element_shape::<#ty>()));
    Ok(as_element(input, generics, quote!(#shape.of_elements()), None))
}

pub(super) fn capture(input: &DeriveInput, generics: &Generics, fields: &Fields) -> TokenStream {
    let (rt, members, count) = (rt(), fields.members(), fields.len());
    let shape = shape(
        input,
        fields,
        |ty, rt| quote_spanned!(ty.span()=> <<#ty as #rt::Capture>::Target as #rt::Typed>::SHAPE),
    );
    let [typed, sealed, capture] = [quote!(Typed), quote!(Sealed), quote!(Capture)]
        .map(|name| header(input, generics, quote!(#rt::#name), None));
    quote!(
        #typed { const SHAPE: &'static #rt::Shape = &#shape; }
        #sealed {}
        #[diagnostic::do_not_recommend]
        #capture {
            type Target = Self;
            fn bind<'zipwise>(this: &'zipwise Self, binder: &mut dyn #rt::Binder<'zipwise>) {
                #(#rt::Capture::bind(&this.#members, binder);)*
                binder.group(#count);
            }
        }
    )
}

pub(super) fn composite(input: &DeriveInput, generics: &Generics, fields: &Fields) -> TokenStream {
    let (rt, name, value) = (rt(), input.ident.unraw().to_string(), sample(quote!(Self), fields));
    let names = Vec::from_iter(fields.members().map(|member| label(&member)));
    let readable = names
        .iter()
        .map(|name| hash(name))
        .map(|key| header(input, generics, quote!(#rt::Field<#key>), None));
    let outline =
        declared(quote!(#rt::Shape::record::<()>(#name, &[#(#rt::FieldShape::named(#names)),*])));
    let composite = header(input, generics, quote!(#rt::Composite), None);
    let sample = header(input, generics, quote!(#rt::Specimen), Some(quote!(#rt::Specimen)));
    quote!(
        #(#[diagnostic::do_not_recommend] #readable {})*
        #[diagnostic::do_not_recommend]
        #composite {
            const OUTLINE: &'static #rt::Shape = &#outline;
        }
        #sample {
            const VALUE: Self = #value;
            type And<ZipwiseRest: #rt::Specimen> = (Self, ZipwiseRest);
        }
    )
}

/// Gives the remedy for fields that hold an address. The `Element` bound on each field catches the
/// rest.
fn refuse_pointers(fields: &Fields) -> syn::Result<()> {
    struct Pointers(Errors);
    impl Visit<'_> for Pointers {
        fn visit_type(&mut self, ty: &Type) {
            if matches!(ty, Type::Reference(_) | Type::Ptr(_)) {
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
