//! Every build of the solver rounds alike, which a replay relies on. A fused multiply-add changes an answer only
//! now and then, so these tests look at the machine code.

use std::process::Command;

use cairn_model::blast::Sat;
use cairn_sat::Cadical;

/// Their starts on x86-64, and on aarch64 and RISC-V.
const FUSED: [&str; 10] =
    ["vfmadd", "vfmsub", "vfnmadd", "vfnmsub", "fmadd", "fmsub", "fnmadd", "fnmsub", "fmla", "fmls"];

#[test]
fn the_solver_that_is_linked_has_no_fused_instruction() {
    // The linker keeps only what is used.
    assert_eq!(Cadical::new().solve(&[1], 1), Some(true));
    let mut objdump = Command::new("objdump");
    objdump.args(["--disassemble", "--no-show-raw-insn"]).arg(std::env::current_exe().unwrap());
    let listing = String::from_utf8(objdump.output().expect("this test needs `objdump`").stdout).unwrap();
    let is_of_solver = |function: &&str| function.lines().next().is_some_and(|name| name.contains("CaDiCaL"));
    let code: Vec<&str> = listing.split("\n\n").filter(is_of_solver).flat_map(str::lines).collect();
    assert!(
        code.iter().any(|line| line.contains("3EMA6update")),
        "its moving averages are not in the listing"
    );
    let is_fused = |line: &&&str| FUSED.iter().any(|start| line.contains(&format!("\t{start}")));
    assert_eq!(code.iter().find(is_fused), None);
}

/// On x86-64 a compiler fuses only when it is told of the processor.
#[test]
#[ignore = "two builds of CaDiCaL"]
fn nor_has_a_build_that_is_told_to_fuse() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--release", "--package", "cairn-sat", "--test", "rounding"]);
    cargo.env("CXXFLAGS", "-march=native -ffp-contract=fast");
    cargo.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/native"));
    let output = cargo.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}
