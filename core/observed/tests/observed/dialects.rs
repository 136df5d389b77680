//! The ways in which simulators name things, and files that do not fit.

use cairn_model::Design;
use cairn_model::symbols::{Field, Kind, Type};
use cairn_observed::{MAX_BYTES, Observation};

use crate::designs::{Builder, array, unit};
use crate::support::{agreed, file, refused, says, values};

/// One cycle, in which the variables of `declarations` have `changes`.
fn vcd(declarations: &str, changes: &str) -> String {
    format!(
        "$timescale 1ns $end\n$scope module TOP $end\n$scope module unit $end\n$var wire 1 ! clk $end\n{declarations}\n\
         $upscope $end\n$upscope $end\n$enddefinitions $end\n#0\n0!\n{changes}\n#5\n1!\n"
    )
}

/// With one input of four bits.
fn with_input(name: &str, ty: Type) -> Design {
    let mut b = Builder::new(Some("clk"));
    let node = b.input(name, 4);
    b.typed(name, Kind::Input, node, ty);
    b.0
}

#[test]
fn an_input_is_put_together_from_its_parts() {
    let field = |name: &str, offset, width| Field { name: name.into(), offset, ty: Type::unsigned(width) };
    let record =
        Type::Struct { width: 4, signed: false, fields: vec![field("tag", 1, 3), field("on", 0, 1)] };
    let bits = "$var wire 1 a in [0] $end $var wire 1 b in [1] $end $var wire 1 c in [2] $end $var wire 1 d in [3] $end";
    let pair = || array(0, 1, Type::unsigned(2));
    for (ty, declarations, changes) in [
        (record.clone(), "$var wire 4 a in [3:0] $end", "b1101 a"),
        (
            record,
            "$scope struct in $end $var wire 3 a tag [2:0] $end $var wire 1 b on $end $upscope $end",
            "b110 a 1b",
        ),
        (Type::unsigned(4), bits, "1a 0b 1c 1d"),
        (array(0, 3, Type::unsigned(1)), bits, "1a 1b 0c 1d"),
        (pair(), "$var wire 2 a in[0] [1:0] $end $var wire 2 b in[1] [1:0] $end", "b11 a b1 b"),
        (pair(), "$var wire 2 a \\in[0] [1:0] $end $var wire 2 b \\in[1] [1:0] $end", "b11 a b1 b"),
        (pair(), "$var wire 2 a in(0) [1:0] $end $var wire 2 b in(1) [1:0] $end", "b11 a b1 b"),
        (pair(), "$var wire 2 a in[0] $end $var wire 2 b in[1] $end", "b11 a b1 b"),
        (pair(), "$var wire 4 a in [3:0] $end", "b1101 a"),
        (Type::unsigned(4), "$var wire 4 a in[3:0] $end", "b11z1 a"),
    ] {
        let design = with_input("in", ty);
        let (trace, _) = agreed(&design, file("a.vcd", &vcd(declarations, changes)));
        assert_eq!(values(&design, &trace, "in"), [0b1101], "{declarations}");
    }
}

#[test]
fn a_missing_input_needs_a_scope_and_another_width_is_refused() {
    let design = with_input("in", Type::unsigned(4));
    let text = vcd("", "");
    refused(&design, file("a.vcd", &text), "the closest, `TOP.unit`, lacks `in`");
    let (_, notes) = agreed(&design, Observation { scope: Some("TOP.unit"), ..file("a.vcd", &text) });
    says(&notes, "Inputs that the file lacks are 0 unless another signal shows them: `in`.");
    refused(
        &design,
        Observation { scope: Some("TOP"), ..file("a.vcd", &text) },
        "`TOP` lacks the clock `clk`",
    );
    for width in [2, 6] {
        let text = vcd(&format!("$var wire {width} a in [{}:0] $end", width - 1), "b0 a");
        refused(
            &design,
            file("a.vcd", &text),
            &format!("`in` has {width} bits in `TOP.unit`, and 4 in the design"),
        );
    }
}

#[test]
fn a_pulse_between_two_edges_is_a_reset() {
    let declarations = "$var wire 1 r rst_n $end $var wire 1 e en $end $var wire 4 d d $end";
    let text = vcd(declarations, "1r 1e b11 d\n#1\n0r\n#2\n1r") + "#10\n0!\n#15\n1!\n";
    let design = unit(1, false);
    let (trace, notes) = agreed(&design, file("a.vcd", &text));
    assert_eq!(values(&design, &trace, "sum"), [0, 0, 3]);
    says(&notes, "is a pulse within one cycle");
}

#[test]
fn bad_files_are_errors() {
    let design = with_input("in", Type::unsigned(4));
    let with = |changes| vcd("$var wire 4 a in $end", changes);
    refused(&design, file("a.vcd", &with("b111111 a")), "a.vcd: it cannot be read");
    refused(&design, file("a.vcd", &with("#7")), "line 12: time goes back from 7 to 5");
    refused(&design, file("a.vcd", "hello"), "`$enddefinitions`");
    refused(&design, file("a.fst", &with("")), "it is no FST");
    refused(&design, file("a.fst", ""), "it is no FST");
    refused(&design, file("a.fsdb", ""), "must end in .vcd");
    refused(&design, file("a.vcd", &vec![0; MAX_BYTES as usize + 1]), "over the limit of 256 MB");
}

#[test]
fn too_many_cycles_are_refused_unless_the_replay_stops_earlier() {
    let mut b = Builder::new(None);
    b.input("in", 1);
    let text = "$version cairn $end $timescale 1ns $end $var wire 1 a in $end $enddefinitions $end\n#0\n1a\n#99999999999\n";
    refused(&b.0, file("a.vcd", text), "over the limit of 1048576 cycles");
    assert_eq!(agreed(&b.0, Observation { at: Some("30ns"), ..file("a.vcd", text) }).0.inputs.len(), 3);
    b.0.model.add_input(1 << 20);
    refused(&b.0, Observation { at: Some("1ms"), ..file("a.vcd", text) }, "1023 cycles of this design");
}
