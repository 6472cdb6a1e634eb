//! The runtime alone, with copy commands in place of shaders.

use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

use zipwise_core::call::Memory;
use zipwise_core::memory::Storage;

use super::*;
use crate::testing::{gpu, tight_gpu};

fn pattern(bytes: usize, seed: u32) -> Vec<u8> {
    (0..bytes as u32).map(|i| ((i + seed).wrapping_mul(0x9e37_79b1) >> 24) as u8).collect()
}

fn read(buffer: &Buffer, offset: usize, bytes: usize) -> Vec<u8> {
    let mut out = vec![MaybeUninit::new(0); bytes];
    buffer.read(offset, &mut out).unwrap();
    // SAFETY: the bytes started as zeros, and were overwritten with bytes of a `Vec<u8>`.
    out.into_iter().map(|byte| unsafe { byte.assume_init() }).collect()
}

#[test]
fn reads_and_writes_reach_any_bytes_of_any_segment() {
    for gpu in [gpu(), tight_gpu()] {
        let mut expected = pattern(700_001, 0);
        let buffer = gpu.upload(as_bytes(&expected)).unwrap();
        let spans =
            [(0, 0), (1, 1), (4, 8), (262_140, 8), (262_143, 2), (3, 600_000), (700_000, 1)];
        for (offset, bytes) in spans {
            let patch = pattern(bytes, offset as u32 + 7);
            buffer.write(offset, as_bytes(&patch)).unwrap();
            expected[offset..][..bytes].copy_from_slice(&patch);
            assert!(read(&buffer, offset, bytes) == patch, "{bytes} bytes at {offset}");
        }
        assert!(read(&buffer, 0, expected.len()) == expected);
    }
}

#[test]
fn a_large_buffer_is_a_table_of_equal_segments() {
    let buffer = tight_gpu().buffer(600_000).unwrap();
    assert_eq!(buffer.segment_shift(), 18);
    let lengths: Vec<usize> = buffer.segments().map(|segment| segment.len()).collect();
    assert_eq!(lengths, [262_144, 262_144, 75_712]);
    assert!(buffer.segments().all(|segment| segment.address() % 256 == 0));
    assert_eq!(buffer.binding(257, 2).unwrap().len(), 16);
    assert!(buffer.binding(262_143, 2).is_none(), "crosses a segment");
    assert!(buffer.binding(1, 131_072).is_none(), "exceeds a binding");
    assert!(buffer.binding(600_000, 0).is_some());
}

#[test]
fn pieces_start_at_granules_and_keep_their_skew() {
    let gpu = tight_gpu();
    for (stride, offset, granule) in
        [(1, 0, 1), (4, 4, 1024), (12, 36, 256), (7, 700, 512), (24, 0, 2)]
    {
        let rows = 600_000 / stride;
        let bytes = rows * stride;
        let mut expected = pattern(offset + bytes + 9, 1);
        let target = gpu.upload(as_bytes(&expected)).unwrap();
        let (mut source, mut old) = (pattern(bytes, 2), vec![0; bytes]);
        let lanes = [
            Lane { memory: Memory::Host(source.as_mut_ptr()), stride, access: Access::Read },
            Lane::device(&target, offset, stride, Access::Update),
            Lane { memory: Memory::Host(old.as_mut_ptr()), stride, access: Access::Write },
        ];
        let (skew, mut next) = (lanes[1].skew(gpu.limits()), 0);
        let walk = Walk {
            rows,
            lanes: &lanes,
            granule,
            max_rows: 20_000,
            progress: None,
            work: Work::LIGHT,
        };
        let mut swap = |piece: &Piece| {
            assert_eq!((piece.first, piece.first % granule), (next, 0));
            assert!(piece.rows <= 20_000 && piece.ranges[1].address().is_multiple_of(256));
            next += piece.rows;
            let rows_of = |lane: usize, skew| piece.ranges[lane].slice(skew, piece.rows * stride);
            gpu.copy(rows_of(1, skew), rows_of(2, 0))?;
            gpu.copy(rows_of(0, 0), rows_of(1, skew))
        };
        gpu.walk(&walk, &mut swap).unwrap();
        assert_eq!(next, rows);
        assert!(old == expected[offset..][..bytes], "stride {stride}");
        expected[offset..][..bytes].copy_from_slice(&source);
        assert!(read(&target, 0, expected.len()) == expected, "stride {stride}");
    }
}

#[test]
fn queued_commands_start_without_a_later_call() {
    let gpu = gpu();
    let flag = gpu.readback(4).unwrap();
    for word in 1..4 {
        // A pause first, so that the background thread has gone to sleep.
        std::thread::sleep(Duration::from_millis(60));
        gpu.fill(flag.whole(), word).unwrap();
        let (pointer, start) = (flag.whole().host_pointer().cast::<u32>(), Instant::now());
        // SAFETY: the buffer is mapped and aligned, and the read is volatile.
        while unsafe { pointer.read_volatile() } != word {
            assert!(start.elapsed() < Duration::from_secs(60), "the fill never ran");
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    assert_eq!(flag.read_value::<u32>(0).unwrap(), 3);
}

/// Guards the guard: with the layers on, a misuse of Vulkan must end the test run.
#[test]
fn a_validation_message_aborts_the_process() {
    const CHILD: &str = "ZIPWISE_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        let gpu = gpu();
        let buffer = gpu.buffer(16).unwrap();
        gpu.fill(buffer.whole().slice(1, 4), 0).unwrap();
        return gpu.sync().unwrap();
    }
    if Options::from_env(true).unwrap().validate {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_validation_message_aborts").env(CHILD, "1").output().unwrap();
        assert!(!output.status.success());
        assert!(String::from_utf8_lossy(&output.stderr).contains("VUID-vkCmdFillBuffer-dstOffset"));
    }
}
