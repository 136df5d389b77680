//! Memories stay arrays, and know their bounds.

use cairn_model::{Design, Sort};

use crate::run::Run;
use crate::sources::design;

fn memory(range: &str) -> Design {
    design(&format!(
        "module top(input clk, input we, input [15:0] at, input [7:0] d, output [7:0] q);
           logic [7:0] m{range};
           assign q = m[at];
           always @(posedge clk) begin if (we) m[at] <= d; assert (q != 0); end
         endmodule"
    ))
}

#[test]
fn a_large_memory_is_one_small_array() {
    let Design { model, symbols } = memory("[50000]");
    assert_eq!(model.sort(symbols.signals["m"].node), Sort::Array { index: 16, word: 8 });
    assert_eq!(model.states().len(), 1);
    assert!(model.node_count() < 60, "{}", model.node_count());
}

#[test]
fn outside_its_range_a_write_is_ignored_and_a_read_is_unknown() {
    for (range, inside) in [("[5]", 0..5), ("[4]", 0..4), ("[3:8]", 3..9), ("[8:3]", 3..9), ("[1]", 0..1)] {
        let design = memory(range);
        let mut run = Run::new(&design, 0);
        for at in inside.clone().chain((0..40).filter(|at| !inside.contains(at))) {
            run.cycle(&[("we", 1), ("at", at), ("d", 100 + at)]);
        }
        for at in 0..40 {
            let reads = [(); 12].map(|()| run.cycle(&[("we", 0), ("at", at)]).get("q"));
            match inside.contains(&at) {
                true => assert_eq!(reads, [100 + at; 12], "{range}"),
                false => assert_ne!(reads, [reads[0]; 12], "{range} at {at}"),
            }
        }
        assert!(design.symbols.unknowns.iter().any(|unknown| unknown.what == "a read past the end of `m`"));
    }
}

#[test]
fn an_array_that_is_written_at_fixed_places_has_a_state_for_each_word() {
    let Design { model, symbols } = design(
        "module top(input clk, input [7:0] d, input [1:0] tap);
           logic [7:0] pipe[3];
           always @(posedge clk) begin
             pipe[0] <= d;
             for (int i = 1; i < 3; i++) pipe[i] <= pipe[i-1];
             assert (pipe[tap] != 0);
           end
         endmodule",
    );
    assert_eq!(model.states().len(), 3);
    assert!((0..3).all(|word| model.as_state(symbols.signals[&format!("pipe[{word}]")].node).is_some()));
}
