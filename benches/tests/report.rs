//! The program from end to end, at the smallest size. No time is judged.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn bench(out: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_zipwise-bench"));
    command.env("MESA_SHADER_CACHE_DISABLE", "false");
    command.arg("--out").arg(out).args(arguments).output().unwrap()
}

#[test]
fn every_workload_agrees_with_its_peers_and_reaches_the_report() {
    let (out, with) = (folder("report"), "gpu,streamed,cpu,rayon,ndarray,loop");
    let output = bench(&out, &["--report", "--shrink=24", "--time=1", "--with", with]);
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));

    let json = out.join("report.json");
    let results: Value = serde_json::from_slice(&std::fs::read(&json).unwrap()).unwrap();
    let points = results["points"].as_array().unwrap();
    for point in points {
        assert!(point["seconds"].as_f64().is_some_and(|seconds| seconds > 0.0), "{point}");
    }
    let triads = points.iter().filter(|point| point["workload"] == "triad_f32");
    let contestants: Vec<_> = triads.map(|point| &point["contestant"]).collect();
    assert_eq!(contestants, ["cpu", "streamed", "gpu", "rayon", "ndarray"]);

    let again = folder("rendered");
    assert!(bench(&again, &["--render", json.to_str().unwrap()]).status.success());
    for page in ["report.html", "report.md"] {
        let read = |folder: &Path| std::fs::read_to_string(folder.join(page)).unwrap();
        assert!(read(&out).contains("launch_wait"));
        assert!(read(&out) == read(&again), "{page} differs when made from the JSON");
    }
}

#[test]
fn bad_arguments_are_named() {
    let cases: [(&[_], _); 3] = [
        (&["triad_f16"], "no workload matches `triad_f16`"),
        (&["--with", "gpu,abacus"], "no contestant is called `abacus`"),
        (&["--render", "absent.json"], "cannot read absent.json"),
    ];
    for (arguments, message) in cases {
        let output = bench(&folder("refused"), arguments);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}
