//! The signals that matter on a trace, as JSON for the page's waveform.

use std::collections::BTreeMap;
use std::fmt::Write;

use cairn_model::symbols::{Kind, Signal, Type};
use cairn_model::{Bv, Interpreter, Model, NodeId, cone};
use serde_json::{Value, json};

use crate::Report;

/// The bytes of all values of all traces. A signal with more than its share keeps its last cycles.
const BYTES: usize = 5 << 20;
/// The most signals that show at first, with how many times the share of the others, and the most in all.
const FIRST: usize = 20;
const FIRST_SHARE: usize = 4;
const ALL: usize = 64;
/// Of the suspects, so many bring their signals.
const SUSPECTS: usize = 3;
const ALIASES: usize = 8;

struct Wave {
    name: String,
    node: NodeId,
    is_first: bool,
    /// Each value in hexadecimal, with `*` and its cycles if it lasts more than one, and then a space.
    runs: String,
    /// The value that it has now, and for how long.
    now: Option<(Bv, u32)>,
}

impl Wave {
    fn push(&mut self, value: Option<&Bv>) {
        match &mut self.now {
            Some((now, cycles)) if Some(&*now) == value => return *cycles += 1,
            Some((now, 1)) => write!(self.runs, "{now:x} "),
            Some((now, cycles)) => write!(self.runs, "{now:x}*{cycles} "),
            None => Ok(()),
        }
        .expect("a string takes any text");
        self.now = value.map(|value| (value.clone(), 1));
        if self.runs.len() > 2 * BYTES {
            self.crop(BYTES);
        }
    }

    fn crop(&mut self, bytes: usize) {
        if let Some(excess @ 1..) = self.runs.len().checked_sub(bytes) {
            self.runs.drain(..self.runs[excess..].find(' ').map_or(self.runs.len(), |end| excess + end + 1));
        }
    }

    fn share(&self) -> usize {
        if self.is_first { FIRST_SHARE } else { 1 }
    }
}

impl Report<'_> {
    /// `traces` is how many the page has.
    pub(super) fn waves(&self, catch: usize, traces: usize) -> Value {
        let (mut model, trace) = (self.problem.design.model.clone(), self.failures[catch].trace());
        let mut waves = self.choose(catch, &mut model);
        let mut run = Interpreter::new(&model, &trace.initial);
        for inputs in &trace.inputs {
            run.evaluate(inputs);
            waves.iter_mut().for_each(|wave| wave.push(Some(run.value(wave.node).bv())));
            run.advance();
        }
        waves.iter_mut().for_each(|wave| wave.push(None));
        let (mut room, mut shares) = (BYTES / traces, waves.iter().map(Wave::share).sum::<usize>());
        let mut by_need: Vec<&mut Wave> = waves.iter_mut().collect();
        by_need.sort_by_key(|wave| wave.runs.len() / wave.share());
        for wave in by_need {
            wave.crop(room / shares * wave.share());
            (room, shares) = (room - wave.runs.len(), shares - wave.share());
        }
        let signals: Vec<Value> =
            waves.iter().map(|wave| self.wave_json(wave, model.width(wave.node))).collect();
        json!({ "name": self.check_of(catch).name, "cycles": trace.inputs.len(), "signals": signals })
    }

    /// The signals of the design that the waveform shows at first.
    pub(crate) fn foremost(&self, catch: usize) -> Vec<String> {
        let waves = self.choose(catch, &mut self.problem.design.model.clone());
        waves.into_iter().filter(|wave| wave.is_first).map(|wave| wave.name).collect()
    }

    /// The check, what the story and the waypoints name, and then whatever is nearest to the check.
    fn choose(&self, catch: usize, model: &mut Model) -> Vec<Wave> {
        let (symbols, check) = (&self.problem.design.symbols, self.check_of(catch));
        let bad = model.bads[self.failures[catch].assertion()];
        let said = self.explanation(catch).map(|(_, said)| said);
        let mut named: Vec<String> = Vec::new();
        named.extend(said.iter().flat_map(|it| it.story.iter().rev().flat_map(|step| step.signals.clone())));
        named.extend(
            said.iter().flat_map(|it| it.suspects.iter().take(SUSPECTS).flat_map(|it| it.signals.clone())),
        );
        named.extend(self.chain().into_iter().filter(|_| catch == 0).flat_map(|(it, _)| self.signals_of(it)));
        let names = symbols.names();
        let near =
            cone::influence(model, [bad]).into_iter().filter(|(node, _)| model.as_const(*node).is_none());
        let near: Vec<_> = near.filter_map(|(node, _)| Some((names.get(&node)?.to_string(), node))).collect();
        let named = named.into_iter().take(2 * ALL).filter_map(|name| {
            let word = || cairn_sva::parse(&name).and_then(|it| it.value(model, symbols)).ok();
            let node = symbols.signals.get(&name).map(|signal| signal.node).or_else(word)?;
            Some((name, node))
        });
        let mut listed =
            vec![(format!("{} {}", check.name, if check.is_cover { "is met" } else { "fails" }), bad)];
        listed.extend(named);
        let (told, mut waves) = (if said.is_some() { listed.len() } else { usize::MAX }, Vec::<Wave>::new());
        for (place, (name, node)) in listed.into_iter().chain(near).enumerate() {
            if waves.len() < ALL && !model.sort(node).is_array() && waves.iter().all(|wave| wave.node != node)
            {
                let is_first = place < told && waves.len() < FIRST;
                waves.push(Wave { name, node, is_first, runs: String::new(), now: None });
            }
        }
        waves
    }

    fn wave_json(&self, wave: &Wave, width: u32) -> Value {
        let symbols = &self.problem.design.symbols;
        let is_alias =
            |(_, signal): &(&String, &Signal)| signal.node == wave.node && signal.kind != Kind::Clock;
        let mut aliases: Vec<_> = symbols.signals.iter().filter(is_alias).collect();
        aliases.sort_by_key(|(name, _)| **name != wave.name);
        let ty = aliases.first().map(|(_, signal)| &signal.ty);
        let members = if let Some(Type::Enum { members, .. }) = ty { &members[..] } else { &[] };
        let members = members.iter().filter_map(|key| {
            Some((format!("{:x}", symbols.constants.get(key)?.value), key.rsplit(['.', ':']).next()?))
        });
        let aliases =
            aliases.iter().take(ALIASES).map(|(name, signal)| json!({ "name": name, "at": signal.at }));
        json!({
            "name": wave.name,
            "aliases": aliases.collect::<Vec<_>>(),
            "width": width,
            "isSigned": ty.is_some_and(Type::is_signed),
            "members": members.collect::<BTreeMap<_, _>>(),
            "isFirst": wave.is_first,
            "runs": wave.runs.trim_end(),
        })
    }
}
