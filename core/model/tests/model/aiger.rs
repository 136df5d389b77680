//! The AIGER reader, against ABC and against the writer.

use std::process::Command;

use cairn_model::blast::{Start, Unrolling};
use cairn_model::{Model, aiger};

use crate::random::{Random, seeds};
use crate::{generate, solve, solver};

const CYCLES: usize = 6;

/// The first cycle in which each bad can hold.
fn first_failures(model: &Model) -> Vec<Option<usize>> {
    let (mut unrolling, mut solver) = (Unrolling::new(model, Start::Initial, 0), solver());
    let mut firsts = vec![None; model.bads.len()];
    for cycle in 0..CYCLES {
        let legal = unrolling.legal(cycle);
        unrolling.circuit.require(legal);
        for (first, bad) in firsts.iter_mut().zip(&model.bads).filter(|(first, _)| first.is_none()) {
            let bad = unrolling.bit(cycle, *bad);
            *first = solve(&mut solver, &unrolling.circuit, &[bad]).map(|_| cycle);
        }
    }
    firsts
}

#[test]
fn what_the_writer_wrote_fails_in_the_same_cycles() {
    for seed in seeds(150) {
        let model = generate::model(&mut Random(seed), &[2, 3, 5], &[1, 2, 3], 30);
        let read = aiger::parse(&aiger::write(&model).unwrap()).unwrap().model;
        assert_eq!(first_failures(&read), first_failures(&model), "seed {seed}");
    }
}

/// One random graph in both encodings, and whether it has a constraint. The text has its variables
/// spread out and its gates shuffled.
fn graph(random: &mut Random) -> (String, Vec<u8>, bool) {
    let (inputs, latches, gates) = (1 + random.below(3), 2 + random.below(5), 4 + random.below(90));
    let (all, is_output) = (inputs + latches + gates, random.one_in(3));
    let constraints = u32::from(!is_output && random.one_in(2));
    let counts = match is_output {
        true => format!("{inputs} {latches} 1 {gates}"),
        false => format!("{inputs} {latches} 0 {gates} 1 {constraints}"),
    };
    let (mut text, mut binary) = (format!("aag {} {counts}\n", 3 * all), format!("aig {all} {counts}\n"));
    let spread = |literal: u32| literal / 2 * 6 + literal % 2;
    text.extend((1..=inputs).map(|input| format!("{}\n", spread(2 * input))));
    for latch in (1..=latches).map(|latch| 2 * (inputs + latch)) {
        // Half are links of a chain, which puts failures off.
        let next = if random.one_in(2) { latch - 2 } else { 2 + random.below(2 * all) };
        let first = random.pick(&[0, 0, 0, 1, latch]);
        text += &format!("{} {} {}\n", spread(latch), spread(next), spread(first));
        binary += &if first == 0 { format!("{next}\n") } else { format!("{next} {first}\n") };
    }
    let bad = 2 * if random.one_in(2) { inputs + latches } else { all };
    for literal in [bad, 3 + 2 * random.below(all)].into_iter().take(1 + constraints as usize) {
        text += &format!("{}\n", spread(literal));
        binary += &format!("{literal}\n");
    }
    let (mut lines, mut binary) = (Vec::new(), binary.into_bytes());
    for gate in (1..=gates).map(|gate| 2 * (inputs + latches + gate)) {
        let (a, b) = (2 + random.below(gate - 2), 2 + random.below(gate - 2));
        let place = random.below(1 + lines.len() as u32) as usize;
        lines.insert(place, format!("{} {} {}\n", spread(gate), spread(a), spread(b)));
        for delta in [gate - a.max(b), a.abs_diff(b)].map(|delta| delta as u8) {
            binary.extend(if delta < 0x80 { vec![delta] } else { vec![delta, 1] });
        }
    }
    (text + &lines.concat(), binary, constraints > 0)
}

#[test]
fn abc_finds_the_same_first_failure_and_so_does_each_encoding() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), [0; 3]);
    for seed in seeds(100).take(1000) {
        let (text, binary, is_constrained) = graph(&mut Random(seed));
        std::fs::write(folder.path().join("model.aig"), &binary).unwrap();
        // `undc` makes inputs of unknown initial values, which would otherwise count as 0.
        let fold = if is_constrained { "fold;" } else { "" };
        let script =
            format!("read model.aig; logic; undc; strash; zero; {fold} write again.aig; bmc3 -F {CYCLES}");
        let abc = Command::new("yosys-abc").args(["-c", &script]).current_dir(folder.path()).output();
        let output = String::from_utf8(abc.expect("this test needs `yosys-abc` on PATH").stdout).unwrap();
        let frame = output.split_once("asserted in frame ");
        let frame = frame.map(|(_, rest)| rest.split('.').next().unwrap().parse().unwrap());
        let rewritten = std::fs::read(folder.path().join("again.aig")).unwrap();
        for bytes in [text.as_bytes(), &binary, &rewritten] {
            let model = aiger::parse(bytes).unwrap().model;
            assert_eq!(first_failures(&model), [frame], "seed {seed}: {text}{output}");
        }
        seen[frame.map_or(2, |frame: usize| frame.min(1))] += 1;
    }
    assert!(seen.iter().all(|&count| count > 3), "{seen:?}");
}

#[test]
fn outputs_are_bads_only_where_there_are_none() {
    let parsed = aiger::parse(b"aag 1 1 0 2 0\n2\n2\n3\no1 low\n").unwrap();
    assert_eq!(parsed.bads.iter().map(|bad| bad.symbol.as_deref()).collect::<Vec<_>>(), [None, Some("low")]);
    let parsed = aiger::parse(b"aag 1 1 0 2 0 1\n2\n3\n3\n2\n").unwrap();
    assert_eq!(parsed.model.bads, parsed.model.inputs());
}

#[test]
fn a_long_chain_of_gates_in_reverse_order_is_read() {
    let count = 100_000;
    let gates = (2..=count).rev().map(|gate| format!("{} {} 2\n", 2 * gate, 2 * gate - 1));
    let text = format!("aag {count} 1 0 1 {}\n2\n{}\n{}", count - 1, 2 * count, gates.collect::<String>());
    assert!(aiger::parse(text.as_bytes()).unwrap().model.node_count() > count);
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    let cases: [(&[u8], &str); 21] = [
        (b"", "line 1: an AIGER file starts with"),
        (b"aag 1 1 0 0\n", "line 1: the header has too few numbers"),
        (b"aag 1 1 0 0 0 0 0 1 0\n", "line 1: justice and fairness"),
        (b"aag 1 1 0 0 0 0 0 0 1\n", "line 1: justice and fairness"),
        (b"aag 1 2 0 0 0\n", "line 1: the header has 1 variables for 2"),
        (b"aig 3 2 0 0 0\n", "line 1: the header has 3 variables for 2"),
        (b"aag 99999999999 0 0 0 0\n", "line 1: `99999999999` in the header is not a number"),
        (b"aig 1 1 0 1 0\r\n2\r\n", "line 1: this binary file has had its line ends converted"),
        (b"aag 1 1 0 1 0\n2\n", "line 2: the file ends where an output is needed"),
        (b"aag 1 1 0 1 0\n2\n4\n", "line 3: literal 4 is past the last variable"),
        (b"aag 2 1 0 1 0\n2\n4\n", "line 3: literal 4 is never defined"),
        (b"aag 1 1 0 0 0\n3\n", "line 2: literal 3 is a constant or a negation"),
        (b"aag 2 1 1 0 0\n2\n2 2\n", "line 3: literal 2 is defined twice"),
        (b"aag 2 0 2 0 0\n2 2 4\n4 4 3\n", "line 3: literal 3 depends on itself"),
        (b"aag 1 0 1 0 0\n2 2 3\n", "line 2: literal 3 depends on itself"),
        (b"aag 2 0 0 0 2\n2 4 1\n4 3 1\n", "line 3: literal 3 depends on itself"),
        (b"aag 1 1 0 1 0\n2\n2\n3\n", "line 4: this is no symbol"),
        (b"aag 1 1 0 0 0\n2\ni1 a\n", "line 3: the file has no `i1`"),
        (b"aig 2 1 0 0 1\n\x02\x83", "line 2: the gate of literal 4 is damaged"),
        (b"aig 2 1 0 0 1\n\x00\x01", "line 2: the gate of literal 4 is damaged"),
        (b"aig 2 1 0 0 1\n\x02\x03", "line 2: the gate of literal 4 is damaged"),
    ];
    for (bytes, words) in cases {
        let message = aiger::parse(bytes).unwrap_err().to_string();
        assert!(message.starts_with(words), "{}: {message}", bytes.escape_ascii());
    }
}
