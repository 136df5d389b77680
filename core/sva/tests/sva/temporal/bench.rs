//! A monitor over free inputs, and a way to run it.

use cairn_model::symbols::{Kind, Signal, Symbols, Type};
use cairn_model::{Bv, Interpreter, Model, Sort, Value};
use cairn_sva::temporal::{
    self, Declaration, Directive, Event, Library, Monitor, Obstacle, Purpose, Setting, Spec,
};
use cairn_sva::token::{Token, closing, join, tokens};

use super::reference::Letter;

/// The inputs. `r` is meant for `disable iff`.
const INPUTS: [(&str, u32); 7] =
    [("a", 1), ("b", 1), ("c", 1), ("d", 2), ("r", 1), ("tick", 1), ("enable", 1)];

#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub letter: Letter,
    pub disables: bool,
    pub ticks: bool,
    pub enables: bool,
}

impl Cycle {
    /// From the names that are 1, and a digit for `d`. `.` has no tick, and `-` starts no attempt.
    pub fn parse(text: &str) -> Cycle {
        let data = text.chars().find_map(|c| c.to_digit(4)).unwrap_or(0) as u8;
        let letter = Letter { signals: ['a', 'b', 'c'].map(|name| text.contains(name)), data };
        Cycle {
            letter,
            disables: text.contains('r'),
            ticks: !text.contains('.'),
            enables: !text.contains('-'),
        }
    }
}

impl std::fmt::Display for Cycle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let flags = self.letter.signals.into_iter().chain([self.disables, !self.ticks, !self.enables]);
        let marks: String =
            flags.zip("abcr.-".chars()).filter_map(|(is_set, mark)| is_set.then_some(mark)).collect();
        write!(f, "{marks}{}", self.letter.data)
    }
}

/// Declarations as a source has them, each on a line of its own.
pub struct Declarations<'t>(pub &'t str);

impl<'t> Library<'t> for Declarations<'t> {
    fn find(&self, package: Option<&str>, name: &str) -> Result<Option<Declaration<'t>>, Obstacle> {
        let wanted = package.map_or(name.to_string(), |package| format!("{package}_{name}"));
        let lines = self.0.lines().filter(|line| line.contains(&wanted));
        let declaration = |line: Vec<Token<'t>>| {
            let close = if line.get(2)?.is("(") { closing(&line, 2)? } else { 1 };
            let (formals, body) =
                (line.get(3..close).unwrap_or_default(), line.get(close + 2..line.len() - 1)?);
            Some(Declaration { is_let: line[0].is("let"), formals: formals.to_vec(), body: body.to_vec() })
        };
        let mut lines = lines.map(|line| Vec::from_iter(tokens(line, 1)));
        Ok(lines.find(|line| line.get(1).is_some_and(|name| name.is(&wanted))).and_then(declaration))
    }
}

/// The last line of `source` is the property, and those before it are declarations.
pub fn parse(source: &str) -> Result<Spec<'_>, Obstacle> {
    let (declarations, text) = source.rsplit_once('\n').unwrap_or(("", source));
    temporal::parse(&tokens(text, 0).collect::<Vec<_>>(), &Declarations(declarations), "own_")
}

#[derive(Clone, Copy)]
pub struct Options {
    pub directive: Directive,
    pub bound: Option<u32>,
    /// Else `tick` and `enable` are constants, which some forms of a monitor need.
    pub is_gated: bool,
}

impl From<Directive> for Options {
    fn from(directive: Directive) -> Options {
        Options { directive, bound: None, is_gated: true }
    }
}

pub struct Bench {
    pub model: Model,
    pub monitor: Monitor,
}

/// The states that the monitor can be in, by what its choices were.
pub type States = Vec<Vec<Value>>;

impl Bench {
    /// Every local variable has two bits.
    pub fn new(source: &str, options: impl Into<Options>) -> Result<Bench, Obstacle> {
        Bench::built_by(source, options.into(), |model, spec, setting| {
            temporal::monitor(model, spec, &setting)
        })
    }

    /// A clock on one of the inputs ticks when that is 1, and any other when `tick` is.
    pub fn built_by(
        source: &str,
        Options { directive, bound, is_gated }: Options,
        build: impl FnOnce(&mut Model, &Spec, Setting) -> Result<Monitor, Obstacle>,
    ) -> Result<Bench, Obstacle> {
        let spec = parse(source)?;
        let (mut model, mut symbols) = (Model::default(), Symbols::default());
        let mut declare = |name: &str, node, width| {
            symbols
                .signals
                .insert(name.into(), Signal { node, kind: Kind::Input, ty: Type::unsigned(width), at: None });
            node
        };
        let [.., tick, enable] = INPUTS.map(|(name, width)| declare(name, model.add_input(width), width));
        let variables =
            spec.variables.iter().map(|it| declare(&it.alias[1..], model.add_state(Sort::Bv(2)), 2));
        let variables = variables.collect();
        let mut leaves = Vec::new();
        for leaf in &spec.leaves {
            let text = join(&leaf.tokens);
            let text = match leaf.purpose {
                Purpose::Condition => format!("|({text})"),
                Purpose::Count => text,
                Purpose::Value(_) => format!("2'({text})"),
            };
            let node = cairn_sva::parse(&text).and_then(|expr| expr.value(&mut model, &symbols));
            leaves.push(node.map_err(|error| Obstacle::Syntax(format!("in `{text}`: {error}")))?);
        }
        let [tick, enable] = if is_gated { [tick, enable] } else { [model.boolean(true); 2] };
        let input = |event: &Event| Some(symbols.signals.get(&join(&event.edges[0].signal))?.node);
        let ticks = spec
            .clocks
            .iter()
            .map(|clock| clock.as_ref().and_then(input).filter(|&it| model.width(it) == 1).unwrap_or(tick))
            .collect();
        let setting = Setting { directive, leaves, variables, ticks, enable, may_guess: false, bound };
        let monitor = build(&mut model, &spec, setting)?;
        let words = std::collections::BTreeSet::from_iter(monitor.states.iter().map(|(word, _)| word));
        assert_eq!(model.states().len(), words.len(), "it lists its states");
        assert_eq!(model.inputs()[INPUTS.len()..], monitor.choices, "it lists its inputs");
        Ok(Bench { model, monitor })
    }

    pub fn start(&self) -> States {
        vec![Interpreter::new(&self.model, &Default::default()).state()]
    }

    /// Whether some choices give a hit in this cycle, and the states that follow.
    pub fn step(&self, states: &States, cycle: Cycle) -> (bool, States) {
        let [a, b, c] = cycle.letter.signals.map(Bv::from);
        let [r, tick, enable] = [cycle.disables, cycle.ticks, cycle.enables].map(Bv::from);
        let mut rows = vec![vec![a, b, c, Bv::new(2, cycle.letter.data.into()), r, tick, enable]];
        for width in self.monitor.choices.iter().map(|&choice| self.model.width(choice)) {
            let with = |row: Vec<Bv>| {
                (0..1 << width).map(move |value| [&row[..], &[Bv::new(width, value)]].concat())
            };
            rows = rows.into_iter().flat_map(with).collect();
        }
        let (mut hit, mut next) = (false, States::new());
        for (state, row) in states.iter().flat_map(|state| rows.iter().map(move |row| (state, row))) {
            let mut run = Interpreter::at(&self.model, state);
            run.evaluate(row);
            hit |= run.holds(self.monitor.hit);
            run.advance();
            let state = run.state();
            next.extend((!next.contains(&state)).then_some(state));
        }
        (hit, next)
    }

    /// The cycles in which it has a hit.
    pub fn hits(&self, trace: impl IntoIterator<Item = Cycle>) -> impl Iterator<Item = usize> {
        let mut states = self.start();
        trace.into_iter().enumerate().filter_map(move |(at, cycle)| {
            let hit;
            (hit, states) = self.step(&states, cycle);
            hit.then_some(at)
        })
    }

    /// On a trace such as `a1 - bc`: see [`Cycle::parse`].
    pub fn first_hit(&self, trace: &str) -> Option<usize> {
        self.hits(trace.split(' ').map(Cycle::parse)).next()
    }

    /// Whether a state's word starts so.
    pub fn has(&self, word: &str) -> bool {
        self.monitor.states.iter().any(|(own, _)| own.starts_with(word))
    }
}
