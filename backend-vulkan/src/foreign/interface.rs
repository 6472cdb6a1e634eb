//! What a foreign shader expects, and whether a launch provides it.

use std::collections::BTreeMap;
use std::fmt::Display;

use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::shader::EntryPointInfo;
use zipwise_core::error::{Error, ErrorKind, Result, error};
use zipwise_core::memory::shape::Shape;

use super::{Column, Role};
use crate::runtime::Limits;

pub(super) struct Interface {
    sets: Vec<Set>,
    pub(super) push_bytes: u32,
}

struct Set {
    shape: &'static Shape,
    reads: bool,
    writes: bool,
}

fn mismatch(set: impl Display, problem: impl Display) -> Error {
    error(ErrorKind::InvalidArgument, format_args!("descriptor set {set} of the shader {problem}"))
}

impl Interface {
    /// `shapes` are the elements of each set, which vulkano's reflection does not tell.
    pub(super) fn new(
        info: &EntryPointInfo,
        shapes: &[&'static Shape],
        limits: &Limits,
    ) -> Result<Interface> {
        let unused = |&shape| Set { shape, reads: false, writes: false };
        let mut sets: Vec<Set> = shapes.iter().map(unused).collect();
        for (&(set, binding), needs) in BTreeMap::from_iter(&info.descriptor_binding_requirements) {
            if binding != 0 {
                return Err(mismatch(
                    set,
                    format_args!(
                        "has a binding {binding}: give each column binding 0 of its own set"
                    ),
                ));
            }
            if !needs.descriptor_types.contains(&DescriptorType::StorageBuffer)
                || needs.descriptor_count != Some(1)
            {
                return Err(mismatch(
                    set,
                    "is not a single storage buffer: declare it as a `buffer` block",
                ));
            }
            let Some(known) = sets.get_mut(set as usize) else {
                let problem = format_args!("has no element type: only {} are given", shapes.len());
                return Err(mismatch(set, problem));
            };
            known.reads = needs.descriptors.values().any(|access| !access.memory_read.is_empty());
            known.writes = needs.descriptors.values().any(|access| !access.memory_write.is_empty());
        }
        let is_used = |&set: &u32| info.descriptor_binding_requirements.contains_key(&(set, 0));
        if let Some(set) = (0..sets.len() as u32).find(|set| !is_used(set)) {
            return Err(mismatch(set, "is never used, but an element type is given for it"));
        }
        let most = limits.max_sets.min(limits.max_storage_buffers);
        if sets.len() > most as usize {
            let message =
                format!("the shader has {} descriptor sets, but the device has {most}", sets.len());
            return Err(error(ErrorKind::Unsupported, message));
        }

        let push_bytes =
            info.push_constant_requirements.map_or(0, |range| range.offset + range.size);
        if push_bytes == 0 {
            let message = "the shader reads no push constants: the first must be `uint rows`";
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        if push_bytes > limits.push_bytes {
            let most = limits.push_bytes;
            let message = format!(
                "the shader has {push_bytes} bytes of push constants, but the device has {most}"
            );
            return Err(error(ErrorKind::Unsupported, message));
        }
        Ok(Interface { sets, push_bytes: push_bytes.next_multiple_of(4) })
    }

    pub(super) fn check(&self, columns: &[Column], params: &[u32]) -> Result<()> {
        let (sets, given) = (self.sets.len(), columns.len());
        if given < sets {
            let problem = format_args!("has no column: the inputs and outputs make only {given}");
            return Err(mismatch(given, problem));
        }
        if given > sets {
            let problem = format_args!("does not exist, but the inputs and outputs make {given}");
            return Err(mismatch(sets, problem));
        }
        for (at, (set, column)) in self.sets.iter().zip(columns).enumerate() {
            let problem = match column.role {
                _ if set.shape != column.shape => &format!(
                    "holds {}, but its column holds {}",
                    name(set.shape),
                    name(column.shape)
                ),
                Role::Input if set.writes => "is written, but its column is a read-only input",
                Role::Output if !set.writes => "is never written, but its column is an output",
                Role::Output if set.reads => {
                    "is read, but its column is an output: pass it as a `&mut` input"
                }
                _ => continue,
            };
            return Err(mismatch(at, problem));
        }
        let expected = self.push_bytes as usize / 4 - 1;
        if params.len() != expected {
            let given = params.len();
            let message = format!(
                "the shader has {expected} words of push constants after `rows`, but {given} are given"
            );
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        Ok(())
    }
}

fn name(shape: &Shape) -> String {
    match *shape {
        Shape::Scalar(ty) => ty.to_string(),
        Shape::Half { brain } => if brain { "bf16" } else { "f16" }.to_owned(),
        Shape::Choice(ty, ..) => format!("an enum stored as {ty}"),
        Shape::Record { name, .. } => name.to_owned(),
        Shape::Array(item, len) => format!("[{}; {len}]", name(item)),
        Shape::Char => "char".to_owned(),
        Shape::Wide { signed } => if signed { "i128" } else { "u128" }.to_owned(),
        Shape::Reference(target) => format!("&{}", name(target)),
        Shape::Slice(item) => format!("[{}]", name(item)),
    }
}
