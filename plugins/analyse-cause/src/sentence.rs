//! Sentences about signals, and the values that they give.

use crate::sources::scope_of;
use crate::words::{Name, Words, listed};

#[derive(Clone)]
pub struct Fact {
    pub gate: usize,
    pub cycle: usize,
    pub name: String,
    pub value: String,
    /// Words such as `cycle 7`, if the value is from an earlier cycle than the sentence.
    pub sampled: Option<String>,
}

/// Words about some signals.
#[derive(Clone, Default)]
pub struct Sentence {
    pub text: String,
    pub signals: Vec<String>,
}

impl Sentence {
    pub fn new(text: String) -> Sentence {
        Sentence { text, signals: Vec::new() }
    }

    pub fn about(name: &Name, rest: &str) -> Sentence {
        Sentence { text: format!("{} {rest}", name.text), signals: vec![name.text.clone()] }
    }

    /// Adds `, with a = 1 and b = 2` or the like, for the facts that the sentence does not give yet.
    pub fn with(mut self, link: &str, facts: &[Fact]) -> Sentence {
        let is_new = |fact: &&Fact| fact.sampled.is_some() || !self.signals.contains(&fact.name);
        let mut facts: Vec<_> = facts.iter().filter(is_new).collect();
        let mut seen = std::collections::BTreeSet::new();
        facts.retain(|fact| seen.insert((&fact.name, fact.cycle)));
        facts.sort_by_key(|fact| std::cmp::Reverse(fact.cycle));
        for (number, group) in facts.chunk_by(|a, b| a.cycle == b.cycle).enumerate() {
            let values: Vec<_> = group.iter().map(|fact| format!("{} = {}", fact.name, fact.value)).collect();
            self.text += &format!(", {}{link} {}", if number > 0 { "and " } else { "" }, listed(&values));
            self.text.extend(group[0].sampled.iter().map(|when| format!(" as sampled in {when}")));
        }
        facts.iter().for_each(|fact| self.mention(&fact.name));
        self
    }

    pub fn mention(&mut self, name: &str) {
        if !self.signals.iter().any(|known| known == name) {
            self.signals.push(name.into());
        }
    }
}

impl Words {
    /// Says once where the signals of a sentence are, if it has several in one scope. `check` is one that it names too.
    pub fn shortened(&self, mut sentence: Sentence, check: Option<&str>) -> Sentence {
        let signals = sentence.signals.iter().map(|name| self.signal_in(name).map_or("", scope_of));
        let scopes: Vec<_> = signals.chain(check.map(scope_of)).collect();
        let mut outer = std::iter::successors(scopes.first().copied(), |it| Some(scope_of(it)))
            .take_while(|it| !it.is_empty());
        let holds = |scope: &&str| {
            scopes
                .iter()
                .all(|it| it.strip_prefix(scope).is_some_and(|it| it.is_empty() || it.starts_with('.')))
        };
        let Some(scope) = outer.find(holds).filter(|_| scopes.len() > 1) else { return sentence };
        let prefix = format!("{scope}.");
        let mut words: Vec<_> =
            sentence.text.split(' ').map(|it| it.strip_prefix(&prefix).unwrap_or(it).to_string()).collect();
        if !sentence.text.starts_with(&prefix) {
            words[0] = words[0].to_lowercase();
        }
        sentence.text = format!("In {scope}, {}", words.join(" "));
        sentence
    }

    /// The signal that a name is or selects from.
    fn signal_in<'n>(&self, name: &'n str) -> Option<&'n str> {
        let ends = name.match_indices(['.', '[']).map(|(end, _)| end).chain([name.len()]);
        ends.map(|end| &name[..end]).find(|start| self.symbols.signals.contains_key(*start))
    }
}
