//! What a `tracing` subscriber sees.

use std::sync::{Arc, Mutex};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use super::{increment, staged_gpu};
use crate::common::child::passes_with;

#[derive(Default)]
struct SpanNames(Mutex<Vec<&'static str>>);

impl Subscriber for SpanNames {
    fn new_span(&self, span: &Attributes) -> Id {
        let mut names = self.0.lock().unwrap();
        names.push(span.metadata().name());
        Id::from_u64(names.len() as u64)
    }

    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn each_stage_has_a_span() {
    passes_with(&[], || {
        let subscriber = Arc::new(SpanNames::default());
        tracing::subscriber::set_global_default(subscriber.clone()).unwrap();
        let dev = staged_gpu();
        let mut array = dev.upload(&[1u32]).unwrap();
        increment(&dev, &mut array).unwrap();
        array.to_vec().unwrap();

        let names = subscriber.0.lock().unwrap().clone();
        for stage in
            ["open_device", "allocate", "upload", "build_pipeline", "submit", "wait", "download"]
        {
            assert!(names.contains(&stage), "no {stage} in {names:?}");
        }
    });
}
