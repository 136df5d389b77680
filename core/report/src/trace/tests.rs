//! Renders hand-built runs, and has ABC and cairn's own importer read them back.

use std::process::Command;

use cairn_model::symbols::{Interface, Kind, Port, Reset, Signal, Steps, Type, Unknown};
use cairn_model::{Bv, Design, NodeId, Sort, Trace, Value, btor2};
use cairn_observed::{Observation, Start, import};

use super::{RenderedTrace, render_run};

fn text<'r>(rendered: &'r RenderedTrace, name: &str) -> Option<&'r str> {
    rendered.files.iter().find(|(file, _)| *file == name).map(|(_, text)| text.as_str())
}

/// Every input and state has one bit.
fn trace(initial: &[(usize, bool)], rows: &[&str]) -> Trace {
    Trace {
        initial: initial.iter().map(|&(state, bit)| (state, Value::Bv(bit.into()))).collect(),
        inputs: rows.iter().map(|row| row.chars().map(|digit| Bv::from(digit == '1')).collect()).collect(),
    }
}

fn read_back(design: &Design, rendered: &RenderedTrace, name: &str) -> Trace {
    let initial = text(rendered, "initial.csv").map(str::as_bytes);
    read(design, name, text(rendered, name).unwrap().as_bytes(), initial)
}

fn read(design: &Design, name: &str, bytes: &[u8], initial: Option<&[u8]>) -> Trace {
    let imported =
        import(design, &Observation { name, bytes, initial, at: None, scope: None, is_snapshot: false })
            .unwrap();
    assert_eq!(imported.disagreement, None);
    let Start::Run(trace) = imported.start else { panic!("a snapshot") };
    trace.unpacked().unwrap()
}

#[test]
fn abc_accepts_an_aiger_witness() {
    let circuit = b"aig 5 2 2 0 1 2\n2\n10\n0\n8\n\x04\x01";
    let same = "1 sort bitvec 1\n2 input 1\n3 input 1\n4 state 1\n5 state 1\n6 zero 1\n7 init 1 4 6\n8 init 1 5 6\n\
                9 and 1 4 -3\n10 next 1 4 2\n11 next 1 5 9\n12 bad 6\n13 bad 5\n";
    let parsed = btor2::parse(same).unwrap();
    let mut design = Design { model: parsed.model, ..Design::default() };
    design.symbols.interface =
        Interface::Btor2 { inputs: parsed.inputs, states: parsed.states, is_aiger: true };
    let verdict = |run: &Trace| {
        let (folder, rendered) = (tempfile::tempdir().unwrap(), render_run(&design, &run.into(), 1));
        assert_eq!((text(&rendered, "trace.wit"), &read_back(&design, &rendered, "trace.aiw")), (None, run));
        std::fs::write(folder.path().join("a.aig"), circuit).unwrap();
        std::fs::write(folder.path().join("a.aiw"), text(&rendered, "trace.aiw").unwrap()).unwrap();
        let mut abc = Command::new("yosys-abc");
        let output =
            abc.args(["-c", "read a.aig; read_cex a.aiw; testcex -a"]).current_dir(folder.path()).output();
        String::from_utf8(output.expect("ABC is on the PATH").stdout).unwrap()
    };
    let (real, wrong) =
        (verdict(&trace(&[], &["10", "00", "01"])), verdict(&trace(&[], &["10", "01", "00"])));
    assert!(real.contains("The cex is correct"), "{real}");
    assert!(!wrong.contains("The cex is correct"), "{wrong}");
}

/// Two free clocks and two resets. `held` is never initialised, and `copy` takes it at `b`'s edge. The
/// bad needs both, a monitor's state, and a monitor's choice.
fn two_clocks() -> Design {
    let Design { mut model, mut symbols } = Design::default();
    let [a, b, held, copy, watch, phase] = [(); 6].map(|()| model.add_state(Sort::Bv(1)));
    let [next_a, next_b, again, choice] = [(); 4].map(|()| model.add_input(1));
    let (off, on, tick) = (model.boolean(false), model.boolean(true), model.and_not(next_b, b));
    let (copied, released, returning) =
        (model.ite(tick, held, copy), model.not(phase), model.or(phase, again));
    for (state, next) in [(a, next_a), (b, next_b), (copy, copied), (phase, off)] {
        model.set_next(state, next);
    }
    model.set_init(phase, on);
    model.set_init(watch, on);
    let bad = model.all([copy, watch, choice, released]);
    model.bads.push(bad);

    let ports = [("a", a), ("b", b), ("rst_n", released), ("clear", returning)];
    let mut name = |name: &str, node: NodeId, kind| {
        symbols.signals.insert(name.into(), Signal { node, kind, ty: Type::unsigned(1), at: None });
    };
    ports
        .iter()
        .for_each(|&(port, node)| name(port, node, if node == a { Kind::Clock } else { Kind::Input }));
    [("held", held), ("copy", copy), ("u.check$armed", watch)]
        .into_iter()
        .for_each(|(it, node)| name(it, node, Kind::Register));
    let reset = |name: &str, high| Reset {
        name: name.into(),
        active_high: high,
        cycles: 1,
        phase,
        returns: high,
        is_inferred: false,
        again: None,
    };
    symbols.interface = Interface::Rtl {
        top: "top".into(),
        clock: None,
        resets: vec![reset("rst_n", false), reset("clear", true)],
        ports: ports.map(|(name, node)| Port { name: name.into(), node }).into(),
    };
    symbols.steps = Some(Steps { clocks: vec![("a".into(), None), ("b".into(), None)], domains: Vec::new() });
    symbols.unknowns.push(Unknown {
        node: choice,
        what: "a choice".into(),
        at: None,
        is_intended: false,
        is_unmodelled: false,
    });
    symbols.choices.push(choice);
    Design { model, symbols }
}

#[test]
fn several_clocks_are_columns_and_waves() {
    let design = two_clocks();
    let run = trace(&[(0, true), (1, false), (2, true), (3, false)], &["0010", "0010", "0100", "1101"]);
    let rendered = render_run(&design, &(&run).into(), 0);
    assert_eq!(
        text(&rendered, "stimulus.csv").unwrap(),
        "a,b,rst_n,clear\n1,0,0,1\n0,0,1,1\n0,0,1,0\n0,1,1,0\n"
    );
    assert_eq!(text(&rendered, "initial.csv").unwrap(), "signal,value\nheld,1\n");
    assert_eq!(rendered.unknowns, [""; 0]);

    // A waveform also has the edge after the last step. Neither file has the monitor's choice.
    let waves = read(&design, "trace.vcd", &super::waves::file(&design, &(&run).into()), None);
    assert_eq!(waves, Trace { initial: run.initial, ..trace(&[], &["0010", "0010", "0100", "1100"]) });
    let stimulus = read_back(&design, &rendered, "stimulus.csv");
    assert_eq!(stimulus, trace(&[(0, true), (1, false), (2, true)], &["0010", "0010", "0100", "0100"]));
}
