//! Properties in a text of their own: sampled values, and clock domains.

use cairn_model::symbols::{Clock, Domain, Interface, Kind, Signal, Steps, Symbols, Type};
use cairn_model::{Bv, Interpreter, Model, NodeId, Sort};
use cairn_sva::temporal::Directive::{self, Assert, Assume, Cover};
use cairn_sva::temporal::{Stated, state};
use cairn_sva::{Error, ErrorKind};

use super::bench::Cycle;
use super::semantics::Odds;
use crate::seeded;

/// A design with the inputs `a`, `b`, `c`, `d` and `r`.
#[derive(Clone, Default)]
pub struct Stage {
    pub model: Model,
    pub symbols: Symbols,
}

fn rising(name: &str) -> Clock {
    Clock { name: name.into(), rising: true }
}

impl Stage {
    fn new(clock: Option<Clock>) -> Stage {
        let mut stage = Stage::default();
        stage.symbols.interface =
            Interface::Rtl { top: "top".into(), clock, resets: Vec::new(), ports: Vec::new() };
        for (name, width) in [("a", 1), ("b", 1), ("c", 1), ("d", 2), ("r", 1)] {
            let node = stage.model.add_input(width);
            stage.name(name, node, Kind::Input);
        }
        stage
    }

    pub fn with_one_clock() -> Stage {
        let mut stage = Stage::new(Some(rising("clk")));
        let nothing = stage.model.boolean(false);
        stage.name("dut.clk", nothing, Kind::Clock);
        stage
    }

    /// `x` takes `a` when `left` ticks, as `c` says. `y` takes `b` when `right` does, as `r` says.
    pub fn with_two_clocks() -> Stage {
        let (mut stage, mut steps) = (Stage::new(None), Steps::default());
        for (clock, register, data, tick) in [("left", "x", "a", "c"), ("right", "y", "b", "r")] {
            let [data, tick] = [data, tick].map(|name| stage.symbols.signals[name].node);
            let [level, node] = [(); 2].map(|()| stage.model.add_cleared_state(Sort::Bv(1)));
            let next = stage.model.ite(tick, data, node);
            stage.model.set_next(node, next);
            stage.name(clock, level, Kind::Wire);
            stage.name(register, node, Kind::Register);
            steps.domains.push(Domain { clock: rising(clock), level, tick, states: vec![node] });
        }
        stage.symbols.steps = Some(steps);
        stage
    }

    fn name(&mut self, name: &str, node: NodeId, kind: Kind) {
        let ty = Type::unsigned(self.model.width(node));
        self.symbols.signals.insert(name.into(), Signal { node, kind, ty, at: None });
    }

    pub fn state(&mut self, text: &str, directive: Directive) -> Result<Stated, Error> {
        let before = self.model.clone();
        let stated = state(text, directive, None, &mut self.model, &self.symbols);
        // Only the past of an assumption may start at any value.
        let mut cleared = self.model.clone();
        for state in &self.model.states()[before.states().len()..] {
            if directive == Assume && state.init.is_none() {
                let zero = cleared.number(self.model.width(state.node), 0);
                cleared.set_init(state.node, zero);
            }
        }
        assert!(cleared.only_observes(&before), "{text}");
        stated
    }

    /// Of a bit, in each cycle.
    pub fn values(&self, node: NodeId, trace: &[Cycle]) -> Vec<bool> {
        let mut run = Interpreter::new(&self.model, &Default::default());
        let value = |Cycle { letter, disables, .. }: &Cycle| {
            let [a, b, c] = letter.signals.map(Bv::from);
            run.evaluate(&[a, b, c, Bv::new(2, letter.data.into()), Bv::from(*disables)]);
            let value = run.holds(node);
            run.advance();
            value
        };
        trace.iter().map(value).collect()
    }

    /// The cycles in which a cover is met, or anything else is broken.
    fn hits(&mut self, text: &str, directive: Directive, trace: &str) -> Vec<usize> {
        let node = self.state(text, directive).unwrap_or_else(|error| panic!("{text}: {error}")).node;
        let values = self.values(node, &Vec::from_iter(trace.split(' ').map(Cycle::parse)));
        (0..values.len()).filter(|&at| values[at] == (directive == Cover)).collect()
    }
}

#[test]
fn sampled_values_are_those_of_earlier_cycles_and_zero_before_the_first() {
    for (seed, mut rng) in seeded(60) {
        let (odds, depth) = (Odds::new(&mut rng, false, 4), [1, 2, 31, 32, 33, 64, 65][seed as usize % 7]);
        let trace = Vec::from_iter((0..200).map(|_| odds.draw(&mut rng)));
        let data = |at: usize| trace[at].letter.data;
        let past = |at: usize, depth: usize, is_gated: bool| {
            let mut earlier = (0..at).rev().filter(|&at| !is_gated || trace[at].letter.signals[1]);
            earlier.nth(depth - 1).map_or(0, data)
        };
        let ones = |at: usize| data(at).count_ones() + u32::from(trace[at].letter.signals[0]);
        let cases: [(&str, &dyn Fn(usize) -> bool); 12] = [
            (&format!("$past(d, {depth}) > d"), &|at| past(at, depth, false) > data(at)),
            (&format!("$past(d, {depth}, b) > d"), &|at| past(at, depth, true) > data(at)),
            ("$past(d, , b) == 1", &|at| past(at, 1, true) == 1),
            ("$past($past(d), 1 + 1) == 2", &|at| past(at, 3, false) == 2),
            ("$past($signed(d)) < 0", &|at| past(at, 1, false) >= 2),
            ("$rose(d)", &|at| data(at) % 2 > past(at, 1, false) % 2),
            ("$fell(d)", &|at| data(at) % 2 < past(at, 1, false) % 2),
            ("$stable(d)", &|at| data(at) == past(at, 1, false)),
            ("$changed(d)", &|at| data(at) != past(at, 1, false)),
            ("$onehot({a, d})", &|at| ones(at) == 1),
            ("$onehot0({a, d})", &|at| ones(at) <= 1),
            ("$countones({a, d}) == 2", &|at| ones(at) == 2),
        ];
        for (text, expected) in cases {
            for text in [text, &format!("1 ##0 {text}")] {
                let mut stage = Stage::with_one_clock();
                let node = stage.state(text, Cover).unwrap().node;
                assert_eq!(
                    stage.values(node, &trace),
                    Vec::from_iter((0..200).map(expected)),
                    "{seed}: {text}"
                );
            }
        }
    }
}

#[test]
fn a_cover_is_met_at_each_end_and_an_assumption_holds_until_it_fails() {
    let mut stage = Stage::with_one_clock();
    assert_eq!(stage.hits("a ##2 b", Cover, "a a b b b"), [2, 3]);
    assert_eq!(stage.hits("a[*12]", Cover, &["a"; 14].join(" ")), [11, 12, 13]);
    assert_eq!(stage.hits("case (d) 1, 2: a; default: ##1 b; endcase", Assume, "a1 0 b2"), [2]);
    assert_eq!(stage.hits("a |=> b", Assume, "a b 0 a 0"), [4]);
    assert_eq!(stage.hits("$rose(a) |=> $stable(d)", Assert, "a1 a1 2 a2 3"), [4]);
    assert_eq!(stage.hits("disable iff (r) a |-> ##2 b", Assume, "a r 0 a 0 0"), [5]);
}

#[test]
fn the_text_is_one_line_with_no_clock() {
    let cases = [
        ("a&&  $past( b )", "a && $past(b)"),
        ("@(posedge clk) a // first\r\n\t##1 b", "a ##1 b"),
        ("@(posedge top.clk) a |=> b", "a |=> b"),
        ("@(posedge dut.clk) disable iff (r) a |=> b", "disable iff (r) a |=> b"),
    ];
    for (text, printed) in cases {
        let stated = Stage::with_one_clock().state(text, Cover).unwrap();
        assert_eq!((&*stated.text, stated.clock), (printed, Some(rising("clk"))));
    }
}

#[test]
fn cycles_are_those_of_the_domain_that_it_reads_or_names() {
    let mut stage = Stage::with_two_clocks();
    let cases = [
        ("x", Some("left")),
        ("x && y", None),
        ("a", None),
        ("x |-> y", None),
        ("x ##1 a", Some("left")),
        ("$rose(y)", Some("right")),
        ("@(posedge right) a ##1 b", Some("right")),
        ("@($global_clock) x ##1 y", None),
    ];
    for (text, clock) in cases {
        assert_eq!(stage.state(text, Cover).unwrap().clock, clock.map(rising), "{text}");
    }
    // `x` is 1 from step 1 to step 3, and `left` ticks at the ends of steps 0, 3 and 5.
    let trace = "ac r r c r c 0";
    assert_eq!(stage.hits("x", Cover, trace), [1, 2, 3]);
    assert_eq!(stage.hits("x ##1 !x", Cover, trace), [5]);
    assert_eq!(stage.hits("@($global_clock) x ##1 !x", Cover, trace), [4]);
    assert_eq!(stage.hits("$rose(x)", Cover, trace), [3]);
    assert_eq!(stage.hits("$stable(x)", Assume, trace), [3, 5]);
    assert_eq!(stage.hits("@(posedge left) !x", Assume, trace), [3]);
    assert_eq!(stage.hits("@(posedge right) !a ##2 !a", Cover, trace), [4]);
}

#[test]
fn the_past_of_an_assumption_alone_starts_at_any_value() {
    for (directive, is_open) in [(Assume, true), (Directive::Assert, false), (Cover, false)] {
        let mut stage = Stage::with_one_clock();
        stage.state("$stable(d)", directive).unwrap();
        assert_eq!(Vec::from_iter(stage.model.states().iter().map(|it| it.init.is_none())), [is_open]);
    }
}

#[test]
fn a_clock_that_is_wrong_or_missing_is_refused() {
    let (one, two) = (Stage::with_one_clock(), Stage::with_two_clocks());
    let cases = [
        (&one, "@(negedge clk) a", "nothing in the design acts on `negedge clk`"),
        (&one, "@(posedge a) b", "nothing in the design acts on `posedge a`"),
        (&one, "a ##1 clk", "is the clock"),
        (&two, "x ##1 y", "say whose cycles"),
        (&two, "a ##1 b", "say whose cycles"),
        (&two, "$past(x) == y", "say whose cycles"),
        (&two, "@(posedge left) x ##1 y", "a register of `posedge right`"),
        (&two, "@(negedge left) x", "nothing in the design acts on `negedge left`"),
    ];
    for (stage, text, cause) in cases {
        let error = stage.clone().state(text, Cover).err().expect(text);
        assert!(error.kind == ErrorKind::Clock && error.message.contains(cause), "{text}: {error:?}");
    }
}

#[test]
fn an_error_has_its_kind_and_its_place_in_the_whole_text() {
    use ErrorKind::*;
    let cases = [
        ("a ##1 nope |-> b", Unresolved, "nope"),
        ("a ##[1:many] b", Unresolved, "many"),
        ("a |=> (b = 1)", Assumption, "="),
        ("assume property (a |=> b)", Assumption, "assume"),
        ("cover (a ##1 b)", Malformed, "cover"),
        ("a |=> $past(b, d)", IllTyped, "$past(b, d)"),
        ("$past(b, 0)", IllTyped, "$past(b, 0)"),
        ("$past(b, 100000)", IllTyped, "$past(b, 100000)"),
        ("case (d) nope: a; endcase", Unresolved, "case (d) nope: a; endcase"),
        ("@(posedge clk iff a) b", Malformed, "@(posedge clk iff a) b"),
        ("a |=> $sampled(b)", Malformed, "$sampled"),
        ("a |-> s_eventually b", Malformed, "a |-> s_eventually b"),
    ];
    for (text, kind, place) in cases {
        let error = Stage::with_one_clock().state(text, Assume).err().expect(text);
        assert_eq!(error.kind, kind, "{text}: {error}");
        assert_eq!(&text[error.span], place, "{text}");
    }
}

#[test]
fn liveness_is_refused_with_the_offer_of_a_bound() {
    let Stage { mut model, symbols } = Stage::with_one_clock();
    let error = state("a |-> s_eventually b", Assert, None, &mut model, &symbols).err().unwrap();
    assert!(error.message.contains("--liveness-bound CYCLES"), "{error}");
    let node = state("a |-> s_eventually b", Assert, Some(2), &mut model, &symbols).unwrap().node;
    let trace = ["a", "0", "b", "a", "0", "0"].map(Cycle::parse);
    assert_eq!(Stage { model, symbols }.values(node, &trace), [true, true, true, true, true, false]);
}

#[test]
fn the_expressions_of_a_property_share_the_limit_on_work() {
    let counts =
        |terms| Vec::from_iter((0..terms).map(|at| format!("$countones(9000'(d)) > {at}"))).join(" ##1 ");
    let pasts = ["$past(200'(d), 50000)", "$past(201'(d), 50000)"].join(" ##1 ");
    for mut stage in [Stage::with_one_clock(), Stage::with_two_clocks()] {
        assert!(stage.state(&format!("@($global_clock) {}", counts(2)), Cover).is_ok());
        for text in [&counts(400), &pasts] {
            let error = stage.state(&format!("@($global_clock) {text}"), Cover).err().unwrap();
            assert!(error.message.contains("the operations together"), "{error}");
        }
    }
}
