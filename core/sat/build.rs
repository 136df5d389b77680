//! Keeps fused multiply-adds out of CaDiCaL. They round otherwise, which changes its heuristics and so its answers,
//! and a ledger would then replay only on machines like its own.
//!
//! No manifest can give a flag to the `cadical` crate's build. So where the C++ compiler would fuse, this compiles
//! that crate's sources once more, and the linker takes these objects in place of the crate's.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const EXACT: &str = "-fno-fast-math -ffp-contract=off";
/// The first is a moving average, as CaDiCaL has them.
const PROBE: &str = "double average(double a, double b, double c) { return a + b * (c - a); }
double tenth(double a) { return a / 10; }\n";
/// These have a `main`.
const PROGRAMS: [&str; 2] = ["cadical.cpp", "mobical.cpp"];
/// The crate includes it in a file of its own.
const INTERFACE: &str = "ccadical.cpp";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(variable("OUT_DIR"));
    let probe = out.join("probe.cpp");
    fs::write(&probe, PROBE).expect("the folder is ours");
    let as_given = assembly(&probe);

    // `cc` puts the flags of this variable after all others.
    let last = format!("CXXFLAGS_{}", variable("TARGET"));
    let flags = format!("{} {EXACT}", env::var(&last).unwrap_or_default());
    // SAFETY: there is no other thread yet.
    #[allow(unsafe_code)]
    unsafe {
        env::set_var(last, flags);
    }
    if assembly(&probe) != as_given {
        compile(&crate_folder(&out));
    }
}

/// A C++ compiler with the settings that the `cadical` crate has.
fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").warnings(false).debug(false).opt_level(3);
    for name in ["NBUILD", "NUNLOCKED", "NTRACING", "QUIET", "NDEBUG"] {
        build.define(name, None);
    }
    build
}

fn assembly(source: &Path) -> Vec<u8> {
    output(compiler().get_compiler().to_command().args(["-g0", "-fno-lto", "-S", "-o", "-"]).arg(source))
}

fn compile(folder: &Path) {
    let version = fs::read_to_string(folder.join("cadical/VERSION")).expect("CaDiCaL has a version");
    let files = folder.join("cadical/src").read_dir().expect("CaDiCaL has sources");
    let mut files: Vec<_> = files.map(|file| file.expect("they can be listed").path()).collect();
    files.retain(|path| {
        let is_apart = PROGRAMS.iter().chain([&INTERFACE]).any(|name| path.ends_with(name));
        path.extension().is_some_and(|kind| kind == "cpp") && !is_apart
    });
    files.sort();
    let mut build = compiler();
    if build.get_compiler().is_like_clang() {
        build.cpp_set_stdlib("c++");
    }
    build.define("VERSION", format!("{:?}", version.trim()).as_str());
    build.files(files).file(folder.join("src").join(INTERFACE));
    // With every symbol defined here, the linker has no reason to take an object from the crate.
    build.link_lib_modifier("+whole-archive").compile("exact_cadical");
}

/// Where cargo has put the `cadical` crate. It is asked about a package that needs no other, since it may
/// not have fetched all that this workspace needs.
fn crate_folder(out: &Path) -> PathBuf {
    let manifest = out.join("Cargo.toml");
    let lock = fs::read_to_string("../../Cargo.lock").expect("the workspace has a lock file");
    let mut lines = lock.lines().skip_while(|&line| line != "name = \"cadical\"");
    let version = lines.nth(1).and_then(|line| line.split('"').nth(1)).expect("the lock file has `cadical`");
    let text = format!(
        "[workspace]\n[package]\nname = \"probe\"\nedition = \"2024\"\n[lib]\npath = \"probe.rs\"\n\
         [dependencies]\ncadical = \"={version}\"\n"
    );
    fs::write(&manifest, text).expect("the folder is ours");
    // These are the versions that cargo has fetched, unless it is a `cargo install` without `--locked`.
    fs::write(out.join("Cargo.lock"), &lock).expect("the folder is ours");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["metadata", "--offline", "--format-version=1", "--filter-platform", &variable("HOST")]);
    cargo.arg("--manifest-path").arg(manifest);
    if !cargo.output().is_ok_and(|it| it.status.success()) {
        // Offline and with no lock file, cargo chooses among the versions that it has.
        fs::remove_file(out.join("Cargo.lock")).expect("the folder is ours");
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output(&mut cargo)).expect("cargo prints JSON");
    let package = metadata["packages"].as_array().into_iter().flatten().find(|it| it["name"] == "cadical");
    let path = package.and_then(|it| it["manifest_path"].as_str()).expect("cargo lists `cadical`");
    Path::new(path).with_file_name("")
}

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn variable(name: &str) -> String {
    env::var(name).expect("cargo sets it")
}
