//! `stimulus.csv` and `initial.csv`.

use cairn_observed::{MAX_CYCLES, Observation, Start, import};

use crate::designs::{Builder, unit};
use crate::support::{agreed, file, read, refused, says, values};

pub const STIMULUS: &str = "rst_n,en,d\n0,0,0\n1,1,a\n1,0,3\n1,1,f\n1,0,2\n";
pub const INITIAL: &str = "signal,value\nodd/key,c\nmem[*],1\nmem[4],b\n";

fn with_initial<'a>(text: &'a str, initial: &'a str) -> Observation<'a> {
    Observation { initial: Some(initial.as_bytes()), ..file("stimulus.csv", text) }
}

#[test]
fn a_stimulus_replays_with_its_first_values() {
    let design = unit(1, false);
    let (trace, _) = agreed(&design, with_initial(STIMULUS, INITIAL));
    assert_eq!(values(&design, &trace, "sum"), [0, 0, 10, 10, 25]);
    assert_eq!(values(&design, &trace, "q"), [1, 0xb, 1, 1, 0xc]);
    let (short, _) = agreed(&design, Observation { at: Some("2"), ..with_initial(STIMULUS, INITIAL) });
    assert_eq!((short.inputs, short.initial), (trace.inputs[..2].to_vec(), trace.initial));
}

#[test]
fn what_an_editor_does_to_it_changes_nothing() {
    let design = unit(1, false);
    let edits: [fn(&str) -> String; 9] = [
        |text| text.replace(',', ";"),
        |text| text.replace(',', "\t"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\n \t\n{}", text.replace('\n', "\n\n,,\n")),
        |text| text.replace(',', "\t, "),
        |text| text.to_uppercase(),
        |text| text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
    ];
    let clean = agreed(&design, with_initial(STIMULUS, INITIAL));
    for edit in edits {
        assert_eq!(
            agreed(&design, with_initial(&edit(STIMULUS), &edit(INITIAL))),
            clean,
            "{:?}",
            edit(STIMULUS)
        );
    }
}

#[test]
fn columns_may_come_in_any_order_or_be_missing() {
    let design = unit(1, false);
    let (trace, notes) = agreed(&design, file("s.csv", "d,rst_n\n1,1\n2,0\n3,0\n4,1\n"));
    assert_eq!(values(&design, &trace, "d"), [3, 4]);
    says(&notes, "Cycle 0 is the one on line 4");
    says(&notes, "Inputs that the file lacks are 0 unless another signal shows them: `en`.");
}

#[test]
fn a_design_with_no_input_has_empty_rows() {
    assert_eq!(agreed(&Builder::new(Some("clk")).0, file("s.csv", "\n\n\n\n")).0.inputs.len(), 3);
}

#[test]
fn an_input_that_is_tied_off_is_compared() {
    let mut b = Builder::new(Some("clk"));
    let tied = b.0.model.number(2, 1);
    b.port("mode", tied);
    let disagreement = read(&b.0, file("s.csv", "mode\n1\n2\n")).disagreement.unwrap();
    assert_eq!(disagreement, "In cycle 1 (on line 3), `mode` is 2'h2 in the file and 2'h1 in the replay.");
}

#[test]
fn faults_are_named_with_their_lines() {
    let design = unit(1, false);
    for (text, part) in [
        ("", "it is empty"),
        ("rst_n,en,d\n", "no whole cycle"),
        ("rst_m,en,d\n", "line 1: a stimulus of this design has no column `rst_m`; did you mean `rst_n`?"),
        ("rst_n,d,D\n", "`d` has two columns"),
        ("rst_n,en,d\r\n\r\n0,0,0\r\n\r\n1,1\r\n", "line 5: it has 2 values, and the header has 3 columns"),
        ("rst_n,en,d\n0,0,10\n", "line 2: `d` takes 4 bits in bare hexadecimal, not `10`"),
        ("rst_n,en,d\n0,0,0x1\n", "not `0x1`"),
        ("rst_n,en,d\n1,0,0\n", "does not show the reset `rst_n` active"),
        ("rst_n,en,d\n0,0,0\n1,0,0\n0,0,0\n", "active again on line 4"),
    ] {
        refused(&design, file("s.csv", text), part);
    }
    refused(
        &design,
        with_initial(STIMULUS, "signal,value\nmem[6],1\n"),
        "initial.csv beside it: line 2: the design has no state `mem[6]`",
    );
    refused(&design, Observation { at: Some("5ns"), ..file("s.csv", STIMULUS) }, "it has no times");
    refused(&design, file("s.csv", &",".repeat(5 << 20)), "4 MB in one line");
    refused(&design, Observation { scope: Some("tb"), ..file("s.csv", STIMULUS) }, "it has no scopes");
    refused(&design, file("s.csv", &format!("rst_n\n0\n{}", "1\n".repeat(MAX_CYCLES))), "1048576 cycles");
}

#[test]
fn a_line_with_a_count_is_the_same_as_so_many_lines() {
    let mut agreed = 0;
    for seed in 0..600 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let design = unit(rng.u32(1..4), rng.bool());
        let (mut counted, mut plain) = (String::from("rst_n,en,d,* cycles\n"), String::from("rst_n,en,d\n"));
        for line in 0..rng.usize(1..7) {
            let is_running = if line == 0 { rng.u8(..6) == 0 } else { rng.u8(..6) > 0 };
            let (values, cycles) = (
                format!("{},{},{:x}", u8::from(is_running), rng.u8(..2), rng.u8(..16)),
                [1, 2, 7, 8, 30][rng.usize(..5)],
            );
            counted += &format!("{values},{cycles}\n");
            plain += &format!("{values}\n").repeat(cycles);
        }
        let at = rng.bool().then(|| rng.usize(..60).to_string());
        let [counted_run, plain_run] = [&counted, &plain].map(|text| {
            let imported = import(&design, &Observation { at: at.as_deref(), ..file("s.csv", text) });
            imported
                .ok()
                .map(|it| if let Start::Run(trace) = it.start { trace } else { panic!("a snapshot") })
        });
        assert_eq!(counted_run, plain_run, "seed {seed}, --at {at:?}:\n{counted}");
        agreed += usize::from(plain_run.is_some());
    }
    assert!(agreed > 200, "{agreed}");
}
