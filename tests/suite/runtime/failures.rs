//! Running out of memory, and losing the device, at each Vulkan call in turn.

use zipwise::__private::testing::{Failure, Injection, Options, inject, open};
use zipwise::prelude::*;
use zipwise::{DeviceKind, Error, ErrorKind};

use super::{increment, scrambled, staged_gpu};
use crate::common::child::{output_of, passes_with};
use crate::common::{gpu, options};

/// Every call that can fail on an open device.
const CALLS: [&str; 25] = [
    "vkAllocateCommandBuffers",
    "vkAllocateDescriptorSets",
    "vkAllocateMemory",
    "vkBeginCommandBuffer",
    "vkBindBufferMemory",
    "vkCreateBuffer",
    "vkCreateCommandPool",
    "vkCreateComputePipelines",
    "vkCreateDescriptorPool",
    "vkCreateDescriptorSetLayout",
    "vkCreateEvent",
    "vkCreateFence",
    "vkCreatePipelineLayout",
    "vkCreateShaderModule",
    "vkEndCommandBuffer",
    "vkGetEventStatus",
    "vkGetFenceStatus",
    "vkMapMemory",
    "vkQueueSubmit",
    "vkResetCommandPool",
    "vkResetDescriptorPool",
    "vkResetEvent",
    "vkResetFences",
    "vkSetDebugUtilsObjectNameEXT",
    "vkWaitForFences",
];

/// Each function fails at its first call, then at its second, and so on up to this one.
const OCCURRENCES: usize = 3;

type Outcome = Result<(), Error>;

/// A program that allocates, builds a pipeline, queues work, stages data and waits.
struct Trial {
    dev: Device,
    counter: Array<u32>,
    /// The increments that returned `Ok`.
    accepted: u32,
}

impl Trial {
    fn new() -> Trial {
        let dev = staged_gpu();
        Trial { counter: dev.upload(&[0; 4]).unwrap(), dev, accepted: 0 }
    }

    fn run(&mut self) -> Outcome {
        for round in 0..3 {
            increment(&self.dev, &mut self.counter)?;
            self.accepted += 1;
            let bytes = vec![round as u8; 1001 << round];
            assert_eq!(self.dev.upload(&bytes)?.to_vec()?, bytes);
            assert_eq!(self.counter.to_vec()?, [self.accepted; 4]);
        }
        self.dev.sync()
    }
}

/// Runs a trial for each call that can be made to fail, and hands `judge` the outcome.
fn at_each_call(failure: Failure, count: usize, judge: impl Fn(&Injection, Trial, Outcome)) {
    for function in CALLS {
        for skip in 0..OCCURRENCES {
            let plan = Injection { function, failure: failure.clone(), skip, count };
            // Whether a wait has to block is a race with the device, so that gets more attempts.
            let blocks = function == "vkWaitForFences";
            let attempts = if blocks && skip == 0 { 20 } else { 1 };
            let Some((trial, outcome)) = (0..attempts).find_map(|_| attempt(&plan)) else {
                // Hardware finishes these small jobs before polling gives way to blocking.
                let polled = blocks && gpu().info().kind != DeviceKind::Software;
                // NVIDIA's driver reports lost work itself, so no event has to.
                let unused =
                    function.contains("Event") && gpu().info().driver.starts_with("NVIDIA");
                assert!(skip > 0 || polled || unused, "{function} was never called");
                break;
            };
            judge(&plan, trial, outcome);
        }
    }
}

/// A trial and its outcome, if `plan` made one of its calls fail.
fn attempt(plan: &Injection) -> Option<(Trial, Outcome)> {
    let mut trial = Trial::new();
    // On a software driver a kernel's first launch waits for its compilation. That launch is
    // accepted even if the wait fails, and whether any later call has to wait is a race.
    if plan.function == "vkWaitForFences" && plan.count == usize::MAX {
        increment(&trial.dev, &mut trial.counter).unwrap();
        trial.accepted += 1;
    }
    inject(&trial.dev, Some(plan.clone()));
    let outcome = trial.run();
    inject(&trial.dev, None).then_some((trial, outcome))
}

/// No accepted work was lost, no refused work ran, and everything works again.
fn recovers(&Injection { function, .. }: &Injection, mut trial: Trial, outcome: Outcome) {
    if let Err(error) = outcome {
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{message}");
        assert!(message.contains(function), "{message}");
        let allocates = ["vkCreateBuffer", "vkAllocateMemory", "vkMapMemory", "vkBindBufferMemory"];
        assert!(!allocates.contains(&function) || message.contains(" bytes"), "{message}");
    }
    assert_eq!(trial.counter.to_vec().unwrap(), [trial.accepted; 4], "after {function}");
    trial.run().unwrap();
    drop(trial.counter);
    trial.dev.trim().unwrap();
    assert_eq!(trial.dev.stats().bytes_held, 0, "after {function}");
}

#[test]
fn a_brief_lack_of_host_memory_loses_nothing() {
    at_each_call(Failure::HostMemory, 1, recovers);
}

#[test]
fn a_lasting_lack_of_device_memory_is_an_error_that_loses_nothing() {
    at_each_call(Failure::DeviceMemory, usize::MAX, |plan, trial, outcome| {
        // The program can do without calls that only look or work ahead, and can use again the
        // objects that earlier calls made.
        let function = plan.function;
        let optional = function == "vkGetFenceStatus" || function.starts_with("vkReset");
        let makes = function.starts_with("vkCreate") || function.starts_with("vkAllocate");
        assert!(
            outcome.is_err() || optional || (makes && plan.skip > 0),
            "{plan:?} went unnoticed"
        );
        recovers(plan, trial, outcome);
    });
}

#[test]
fn a_lost_device_fails_every_later_call() {
    at_each_call(Failure::Lost, 1, |plan, Trial { dev, mut counter, .. }, outcome| {
        let nothing: &[u32] = &[];
        let outcomes = [
            outcome,
            dev.sync(),
            dev.trim(),
            dev.upload(nothing).map(drop),
            dev.filled(1, 0u8).map(drop),
            counter.to_vec().map(drop),
            counter.slice(..0).to_vec().map(drop),
            counter.copy_from(&[1; 4]),
            increment(&dev, &mut counter),
            zip((nothing,)).sum(&dev).map(drop),
            zip((nothing,)).to_vec(&dev).map(drop),
            indices(5).max(&dev).map(drop),
        ];
        for (call, outcome) in outcomes.into_iter().enumerate() {
            assert_eq!(
                outcome.map_err(|e| e.kind()),
                Err(ErrorKind::DeviceLost),
                "call {call}, {plan:?}"
            );
        }
    });
}

#[test]
fn a_failure_while_opening_is_an_error_that_names_it() {
    for function in ["vkEnumeratePhysicalDevices", "vkCreateDevice"] {
        for failure in [Failure::HostMemory, Failure::DeviceMemory, Failure::Lost] {
            let failing = Some((function, failure.clone()));
            let error = open(&Options { failing, ..options() }).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::NoDevice);
            assert!(error.to_string().contains(&failure.to_string()), "{error}");
        }
    }
}

#[test]
fn a_device_lost_while_data_streams_is_an_error() {
    let host = scrambled(600_000);
    let odd = zip((&host,)).map(kernel!(|x: u32| x & 1 == 1));
    for skip in 0..3 {
        let (dev, mut out) = (staged_gpu(), vec![false; host.len()]);
        dev.set_memory_budget(Some(2 << 20)).unwrap();
        let plan = Injection { function: "vkQueueSubmit", failure: Failure::Lost, skip, count: 1 };
        inject(&dev, Some(plan));
        assert_eq!(odd.write(&dev, &mut out).unwrap_err().kind(), ErrorKind::DeviceLost);
    }
}

#[test]
fn a_lost_device_is_replaced_when_it_is_opened_again() {
    passes_with(&[], || {
        let lost = Device::vulkan().unwrap();
        let mut old = lost.upload(&[1u32]).unwrap();
        let plan =
            Injection { function: "vkQueueSubmit", failure: Failure::Lost, skip: 0, count: 1 };
        inject(&lost, Some(plan));
        let error = increment(&lost, &mut old).and_then(|()| lost.sync()).unwrap_err();
        assert!(error.to_string().starts_with("device lost"), "{error}");

        let dev = Device::vulkan().unwrap();
        assert_eq!(dev.upload(&[2u32]).unwrap().to_vec().unwrap(), [2]);
        assert_eq!(increment(&dev, &mut old).unwrap_err().kind(), ErrorKind::WrongDevice);
        assert_eq!(old.to_vec().unwrap_err().kind(), ErrorKind::DeviceLost);
    });
}

/// After one launch a software driver is still compiling, and after many it is still running.
#[test]
fn a_process_may_exit_with_work_queued() {
    for launches in ["1", "200"] {
        let env = [("LAUNCHES", launches), ("MESA_SHADER_CACHE_DISABLE", "true")];
        let output = output_of(&env, || {
            let dev = Device::vulkan().unwrap();
            let mut array = dev.upload(&[0_u32; 100_000]).unwrap();
            (0..launches.parse().unwrap()).for_each(|_: u32| increment(&dev, &mut array).unwrap());
            std::process::exit(7);
        });
        assert!(output.as_ref().is_none_or(|output| output.status.code() == Some(7)), "{output:?}");
    }
}
