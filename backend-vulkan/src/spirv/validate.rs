//! Holds a module against `spirv-val`, for devices that run under validation.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use zipwise_core::error::{ErrorKind, Result, error};

/// An error with the validator's findings, unless the module of the shader `name` is valid.
pub(crate) fn validate(spirv: &[u32], name: &str) -> Result<()> {
    let output = run(spirv).map_err(|cause| {
        let remedy = "install SPIRV-Tools, or set ZIPWISE_VALIDATE=0";
        error(ErrorKind::Unsupported, format_args!("cannot run spirv-val ({cause}): {remedy}"))
    })?;
    if output.status.success() {
        return Ok(());
    }
    let findings = String::from_utf8_lossy(&output.stderr);
    Err(error(ErrorKind::Driver, format_args!("spirv-val rejects the shader `{name}`: {findings}")))
}

fn run(spirv: &[u32]) -> io::Result<Output> {
    let mut validator = Command::new("spirv-val")
        .args(["--target-env", "vulkan1.2", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let written =
        validator.stdin.take().expect("it is piped").write_all(bytemuck::cast_slice(spirv));
    let output = validator.wait_with_output()?;
    written.map(|()| output)
}

#[cfg(test)]
mod tests {
    use zipwise_core::ir::Ty;

    use super::validate;
    use crate::layout::BindingLayout;
    use crate::runtime::{Access, Limits};
    use crate::spirv::{Branches, FloatPolicy, Opcode, Shader, Target};

    fn module(
        limits: &Limits,
        body: impl for<'s> FnOnce(&'s Shader<'s>),
    ) -> super::Result<Vec<u32>> {
        let layout = BindingLayout::new([Access::Update; 5], 40, limits);
        let target = Target {
            limits,
            floats: FloatPolicy::default(),
            fast_math: false,
            threads: 64,
            branches: Branches::Plain,
        };
        let shader = Shader::new(target, &layout);
        body(&shader);
        shader.finish()
    }

    #[test]
    fn an_ill_typed_module_is_rejected() {
        let spirv = module(&Limits::minimum(), |s| {
            s.op(Opcode::FAdd, Ty::U32, &[s.thread(), s.thread()]);
        });
        let error = validate(&spirv.unwrap(), "wrong").unwrap_err().to_string();
        assert!(error.contains("rejects the shader `wrong`") && error.contains("FAdd"), "{error}");
    }

    #[test]
    fn every_unit_is_valid_without_16_bit_storage() {
        let spirv = module(&Limits { storage16: false, ..Limits::minimum() }, |s| {
            for buffer in [s.buffer(0), s.buffer(4)] {
                for unit in [1, 2, 4, 8, 16] {
                    buffer.store(unit, s.thread(), &buffer.load(unit, s.word(39)));
                }
            }
        });
        validate(&spirv.unwrap(), "units").unwrap();
    }

    #[test]
    fn f64_on_a_device_without_it_is_an_error_that_names_it() {
        let widen =
            |f64| module(&Limits { f64, ..Limits::minimum() }, |s| _ = s.thread().cast(Ty::F64));
        validate(&widen(true).unwrap(), "widen").unwrap();
        let error = widen(false).unwrap_err();
        assert!(error.kind() == super::ErrorKind::Unsupported && error.to_string().contains("f64"));
    }
}
