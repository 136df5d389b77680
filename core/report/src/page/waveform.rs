//! The signals that matter on a trace, as JSON for the page's waveform.

use std::collections::BTreeMap;
use std::fmt::Write;

use cairn_model::symbols::{Kind, Signal, Type};
use cairn_model::{Bv, Interpreter};
use serde_json::{Value, json};

use crate::findings::{Report, ShownSignal};

/// The bytes of all values of all traces. A signal with more than its share keeps its last cycles.
const BYTES: usize = 5 << 20;
/// A key signal gets this many times the bytes of another.
const KEY_SHARE: usize = 4;
const ALIASES: usize = 8;

struct Wave {
    signal: ShownSignal,
    /// Each value in hexadecimal, with `*` and its cycles if it lasts more than one, and then a space.
    runs: String,
    /// The signal's latest value, and how many cycles it has lasted.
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
        if self.signal.is_key { KEY_SHARE } else { 1 }
    }
}

impl Report<'_> {
    /// A counterexample's waveform. It shares the page's bytes with `traces` in all.
    pub(super) fn waveform_json(&self, cex: usize, traces: usize) -> Value {
        let (mut model, trace) = (self.problem.design.model.clone(), self.failures[cex].trace());
        let signals = self.shown_signals(cex, &mut model).into_iter();
        let mut waves: Vec<_> =
            signals.map(|signal| Wave { signal, runs: String::new(), now: None }).collect();
        let mut run = Interpreter::new(&model, &trace.initial);
        for inputs in &trace.inputs {
            run.evaluate(inputs);
            waves.iter_mut().for_each(|wave| wave.push(Some(run.value(wave.signal.node).bv())));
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
            waves.iter().map(|wave| self.wave_json(wave, model.width(wave.signal.node))).collect();
        json!({ "name": self.check_of(cex).name, "cycles": trace.inputs.len(), "signals": signals })
    }

    fn wave_json(&self, wave: &Wave, width: u32) -> Value {
        let symbols = &self.problem.design.symbols;
        let is_alias =
            |(_, signal): &(&String, &Signal)| signal.node == wave.signal.node && signal.kind != Kind::Clock;
        let mut aliases: Vec<_> = symbols.signals.iter().filter(is_alias).collect();
        aliases.sort_by_key(|(name, _)| **name != wave.signal.name);
        let ty = aliases.first().map(|(_, signal)| &signal.ty);
        let members = if let Some(Type::Enum { members, .. }) = ty { &members[..] } else { &[] };
        let members = members.iter().filter_map(|key| {
            Some((format!("{:x}", symbols.constants.get(key)?.value), key.rsplit(['.', ':']).next()?))
        });
        let aliases =
            aliases.iter().take(ALIASES).map(|(name, signal)| json!({ "name": name, "at": signal.at }));
        json!({
            "name": wave.signal.name,
            "aliases": aliases.collect::<Vec<_>>(),
            "width": width,
            "isSigned": ty.is_some_and(Type::is_signed),
            "members": members.collect::<BTreeMap<_, _>>(),
            "isFirst": wave.signal.is_key,
            "runs": wave.runs.trim_end(),
        })
    }
}
