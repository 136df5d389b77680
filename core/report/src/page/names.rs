//! The design's names and types, as JSON for the page's script. Signals refer to types and files by their places in lists.

use std::collections::BTreeMap;

use cairn_model::symbols::{Kind, Location, Symbols, Type};
use cairn_sva::spell;
use serde_json::{Value, json};

use crate::trace::waves;

/// Texts that are numbered as they are first met.
#[derive(Default)]
pub struct Numbered {
    numbers: BTreeMap<String, usize>,
    pub texts: Vec<String>,
}

impl Numbered {
    fn number(&mut self, text: &str) -> usize {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            self.numbers.insert(text.into(), self.texts.len());
            self.texts.push(text.into());
            self.texts.len() - 1
        })
    }

    /// A file's number and a line.
    pub fn location(&mut self, at: Option<&Location>) -> Option<(usize, u32)> {
        at.map(|at| (self.number(&at.file), at.line))
    }
}

pub fn names_json(symbols: &Symbols, files: &mut Numbered) -> Value {
    let (clocks, mut types) = (waves::clocks(symbols), Numbered::default());
    let unnamed = clocks.iter().filter(|(name, _)| !symbols.signals.contains_key(**name));
    let all = symbols.signals.iter().map(|(name, signal)| (name.as_str(), signal));
    let signals = all.chain(unnamed.map(|(name, clock)| (*name, clock))).map(|(name, declared)| {
        // In global steps a clock has a value like any other signal.
        let signal = clocks.get(name).filter(|_| declared.kind == Kind::Clock).unwrap_or(declared);
        let ty = types.number(&serde_json::to_string(&signal.ty).expect("a type is plain data"));
        let spelling = Some(spell(name)).filter(|it| it != name);
        json!([name, signal.node, signal.kind, ty, files.location(declared.at.as_ref()), spelling])
    });
    let signals: Vec<Value> = signals.collect();
    let members = symbols.constants.iter().filter(|(_, it)| matches!(it.ty, Type::Enum { .. }));
    let members: BTreeMap<_, _> = members.map(|(key, it)| (key, format!("{:x}", it.value))).collect();
    let unknowns =
        symbols.unknowns.iter().map(|it| json!([it.node, it.what, files.location(it.at.as_ref())]));
    json!({ "signals": signals, "types": types.texts, "members": members, "unknowns": Vec::from_iter(unknowns) })
}
