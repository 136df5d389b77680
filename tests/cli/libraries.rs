//! Library folders in file lists.

use crate::bench::Bench;

#[test]
fn a_hunt_stores_only_the_library_files_that_it_needs() {
    let bench = Bench::with_file(
        "top.v",
        "module top(input a); wire y; inv u(a, y); always @* assert (y == a); endmodule",
    );
    std::fs::create_dir(bench.path("cells")).unwrap();
    bench.write("cells/inv.v", "module inv(input a, output y); assign y = ~a; endmodule");
    bench.write("cells/spare.v", "this is no Verilog");
    bench.write("all.f", "-y cells +libext+.v\ntop.v");
    let hunt = bench.hunt(&["all.f"]).confirmed();
    assert_eq!(
        ["inv", "spare"].map(|name| hunt.out.join(format!("reproduce/sources/cells/{name}.v")).exists()),
        [true, false]
    );
    assert!(hunt.file("reproduce/design.txt").contains("library cells/inv.v"));
    bench.hunt(&["--like", hunt.dir()]).confirmed();
}
