//! How names resolve, and what is said when they do not.

use cairn_model::Bv;
use cairn_model::symbols::Type;
use cairn_sva::{ErrorKind, parse, spell};

use crate::design::{Design, sample};
use crate::seeded;

#[test]
fn paths_reach_signals_and_constants() {
    sample().assert_values(&[
        ("dut.wr_idx", "4'h7"),
        ("top.dut.wr_idx", "4'h7"),
        ("dut.slot[N - 1].count[3]", "1'h1"),
        ("dut.wr_idx == DEPTH-1", "1'h1"),
        ("pkg::N", "32'h3"),
        ("tx.WIDTH", "32'h5"),
        ("DONE", "2'h3"),
    ]);
}

#[test]
fn an_enum_member_takes_its_scope_from_the_nearest_signal_of_its_type() {
    sample().assert_values(&[
        ("rx.state == IDLE && IDLE == tx.state", "1'h1"),
        ("tx.state inside {DONE, IDLE}", "1'h1"),
    ]);
}

#[test]
fn an_unresolved_name_comes_with_a_way_forward() {
    let cases = [
        ("dut.wr_idz", "did you mean `dut.wr_idx`?"),
        ("wr_idx", "did you mean `dut.wr_idx`?"),
        ("dut.depth", "did you mean `dut.DEPTH`?"),
        ("dut", "is a scope"),
        ("dut.slot[i].count", "needs a constant index"),
        ("WIDTH", "write one of `rx.WIDTH` (32'h4), `tx.WIDTH` (32'h5)"),
        ("a == IDLE", "differs between scopes"),
        ("rx.state + tx.state + IDLE", "differs between scopes"),
        ("IDLE == rx.stat", "did you mean `rx.state`?"),
        ("packet.dat", "did you mean `data`?"),
        ("packet.other", "it has tag, data"),
    ];
    sample().assert_errors(ErrorKind::Unresolved, &cases);
}

#[test]
fn the_clock_is_refused_under_each_name() {
    sample().assert_errors(
        ErrorKind::Clock,
        &["clk", "top.clk", "a && dut.clk"].map(|text| (text, "is the clock")),
    );
}

#[test]
fn any_name_can_be_spelled() {
    let pieces = [
        "a", "b1", ".", "::", "[", "]", "[2]", "[-1]", "[02]", "$", "\\", "\\u{41}", " ", "\n", "é", "and",
        "int", "inside", "/*", "'", "0",
    ];
    for (_, mut rng) in seeded(5000) {
        let name: String = (0..rng.usize(..5)).map(|_| rng.choice(pieces).unwrap()).collect();
        let mut design = Design::default();
        design.word(&name, Type::unsigned(4), 9);
        let text = format!("{}+4'd1", spell(&name));
        assert_eq!(design.evaluate(&text), Ok(Bv::new(4, 10)), "{name:?}");
        assert_eq!(design.evaluate(&parse(&text).unwrap().to_string()), Ok(Bv::new(4, 10)), "{name:?}");
    }
}
