//! A coercion through the user's own `Deref` is right or an error, and nothing else is taken for one.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use zipwise::prelude::*;
use zipwise_conformance::{agree, devices};

#[derive(Clone, Copy, Element)]
struct Inner {
    n: u8,
}

#[derive(Clone, Copy, Element)]
struct Wrapper {
    n: u8,
    inner: Inner,
}

#[derive(Clone, Copy, Element)]
struct Nested<T>(T, u8);

#[derive(Clone, Copy, Element)]
enum Level {
    Low,
    High,
}

macro_rules! derefs {
    ($($ty:ty => $target:ty: |$this:ident| $place:expr;)*) => {$(
        impl Deref for $ty {
            type Target = $target;

            fn deref(&self) -> &$target {
                let $this = self;
                &$place
            }
        }
    )*};
}

derefs! {
    Wrapper => Inner: |this| this.inner;
    Nested<Nested<u8>> => Nested<u8>: |this| this.0;
    Level => u8: |_this| 2;
}

#[kernel_fn]
struct Holder<'a> {
    inner: &'a Inner,
}

#[kernel_fn]
fn of_inner(inner: &Inner) -> u8 {
    inner.n
}

#[kernel_fn]
fn inner_of(wrapper: &Wrapper) -> &Inner {
    wrapper
}

#[kernel_fn]
fn of_nested(nested: &Nested<u8>) -> u8 {
    nested.1
}

#[kernel_fn]
fn of_byte(byte: &u8) -> u8 {
    *byte
}

#[test]
fn a_coercion_through_deref_is_right_or_an_error() {
    const WRAPPER: &Wrapper = &Wrapper { n: 1, inner: Inner { n: 2 } };
    let (rows, captured) = (vec![*WRAPPER; 300], WRAPPER);
    macro_rules! each {
        ($dev:ident: $(|$w:ident| $body:expr;)*) => {
            [$(zip((&rows,)).map(kernel!(|$w: Wrapper| $body)).to_vec(&$dev)),*]
        };
    }
    for dev in devices() {
        let outcomes = each! { dev:
            |w| of_inner(&w);
            |w| { let inner: &Inner = &w; inner.n };
            |w| inner_of(&w).n;
            |w| Holder { inner: &w }.inner.n;
            |w| Holder { inner: captured }.inner.n * w.n;
            |w| Holder { inner: WRAPPER }.inner.n * w.n;
            |w| { let nested = Nested(Nested(w.n, 2), 1); of_nested(&nested) };
            |w| { let level = if w.n > 0 { Level::Low } else { Level::High }; of_byte(&level) };
        };
        for (at, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(found) => assert_eq!(found, [2; 300], "case {at} on {dev}"),
                Err(error) => assert!(error.to_string().contains("`Deref`"), "{error}"),
            }
        }
    }
}

#[kernel_fn]
fn of_shared(shared: &Arc<Inner>) -> u8 {
    shared.n
}

#[test]
fn a_reference_may_lead_to_a_box_or_an_arc() {
    let (shared, boxes) = (Arc::new(Inner { n: 7 }), [3, 5].map(|n| Box::new(Inner { n })));
    agree!(|x: u8| {
        let chosen = boxes.get(usize::from(x % 3)).unwrap_or(&boxes[0]);
        (of_shared(&shared), of_inner(&shared), of_inner(chosen))
    });
}

#[test]
fn a_type_may_be_declared_in_a_method_of_any_impl() {
    struct Host<F>(F);
    impl<F> From<F> for Host<F> {
        fn from(function: F) -> Host<F> {
            #[derive(Clone, Copy, Element)]
            struct Inner<T>(T);
            agree!(|x: u8| {
                let inner: &Inner<Option<u8>> = &Inner(Some(x));
                inner.0
            });
            Host(function)
        }
    }
    let _ = Host::<fn() -> u8>::from(u8::default as fn() -> u8);
}

#[test]
fn a_captured_field_that_changes_behind_a_deref_is_refused() {
    struct Switch([Inner; 2], AtomicUsize);
    derefs!(Switch => Inner: |this| this.0[this.1.load(Ordering::Relaxed)];);
    for dev in devices() {
        let switch = Switch([Inner { n: 1 }, Inner { n: 2 }], AtomicUsize::new(0));
        let plan = indices(1).map(kernel!(|_at: usize| switch.n));
        assert_eq!(plan.to_vec(&dev).unwrap(), [1]);
        switch.1.store(1, Ordering::Relaxed);
        let error = plan.to_vec(&dev).unwrap_err();
        assert!(error.to_string().contains("make the kernel again"), "{error}");
    }
}
