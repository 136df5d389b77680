//! Yosys's selections, as far as they can select checks.

use super::script::{Flow, Outcome, Stop, argument, plain, refused};
use crate::{Flavor, Selection};

/// The most parts of one selection.
const MOST_PARTS: usize = 256;
pub const CHECKS: [Flavor; 3] = [Flavor::Assert, Flavor::Assume, Flavor::Cover];
/// The types of cell that are no hardware and no check.
const INERT: [&str; 4] = ["$print", "$scopeinfo", "$live", "$fair"];

impl Flow<'_> {
    /// Follows `select`. What only looks at a selection is passed over.
    pub fn select(&mut self, mut words: &[&str]) -> Outcome {
        match words.split_first() {
            None => {}
            Some((&"-clear", [])) => self.selected = Selection::All,
            Some((&"-set", rest)) => {
                words = rest;
                let name = argument("-set", &mut words)?;
                let selection = self.selection("select", words)?;
                self.named.insert(name.into(), selection);
            }
            Some((first, _))
                if first.starts_with("-assert-") || ["-list", "-list-mod", "-count"].contains(first) => {}
            Some(_) => self.selected = self.selection("select", words)?,
        }
        Ok(())
    }

    /// Parses the selection that ends a command. With no words, it is that of the last `select`.
    pub fn selection(&mut self, command: &str, words: &[&str]) -> Outcome<Selection> {
        let mut stack = Vec::new();
        let refusal = || refused(command, &words.join(" "));
        for &word in words {
            let next = match word {
                "%" => Some(self.selected.clone()),
                "%n" => stack.pop().map(not),
                "%u" | "%i" | "%d" => stack.pop().zip(stack.pop()).map(|(last, first)| match word {
                    "%u" => either(first, last),
                    "%i" => both(first, last),
                    _ => both(first, not(last)),
                }),
                _ if let Some(name) = word.strip_prefix('@') => self.named.get(name).cloned(),
                _ => self.pattern(command, word),
            };
            let Some(next) = next else { return refusal() };
            stack.push(next);
            if stack.iter().map(|it| it.parts().len()).sum::<usize>() > MOST_PARTS {
                return Err(Stop::Refused(format!("a selection of more than {MOST_PARTS} parts")));
            }
        }
        Ok(stack.into_iter().reduce(either).unwrap_or(self.selected.clone()))
    }

    /// Parses `MODULE/OBJECT`, a module alone, or a kind of object such as `t:$assert` in any module.
    fn pattern(&mut self, command: &str, word: &str) -> Option<Selection> {
        let (module, object) = match word.split_once('/') {
            Some(parts) => parts,
            None if word.get(1..2) == Some(":") => ("*", word),
            None => (word, "*"),
        };
        let is_plain = |name: &str| {
            !name.is_empty() && !name.contains(['[', ':', '%', '$', '=', '\\']) && !name.starts_with('-')
        };
        let object = match object.split_once(':') {
            None if object == "*" => Selection::All,
            Some(("t", kind)) => Selection::Flavors(self.flavors_of(kind)?),
            Some(("r", flavor)) => Selection::Flavors(self.flavors_by_parameter(flavor)?),
            Some(("c", name)) => Selection::Name(Some(plain(name)).filter(|it| is_plain(it))?.into()),
            // A bare name selects a signal too, which only `chformal` passes over.
            Some(("n", name)) if command == "chformal" => {
                Selection::Name(Some(plain(name)).filter(|it| is_plain(it))?.into())
            }
            None if command == "chformal" => {
                Selection::Name(Some(plain(object)).filter(|it| is_plain(it))?.into())
            }
            _ => return None,
        };
        let module = Some(plain(module)).filter(|it| is_plain(it))?;
        if module == "*" {
            return Some(object);
        } else if self.top() != Some(module) && !self.has_flat_names() {
            self.script.ignored.push(format!(
                "that Yosys renames an instance's module if its parameters are set, in `{word}`"
            ));
        }
        Some(both(Selection::Module(module.into()), object))
    }

    /// The checks whose cells have this type by now. Each is a `$check` until it is lowered.
    fn flavors_of(&self, kind: &str) -> Option<Vec<Flavor>> {
        match kind {
            "$check" => Some(CHECKS.into_iter().filter(|_| !self.is_lowered).collect()),
            _ if INERT.contains(&kind) => Some(Vec::new()),
            _ => Some(Vec::from_iter(Some(flavor(kind.strip_prefix('$')?)?).filter(|_| self.is_lowered))),
        }
    }

    fn flavors_by_parameter(&self, text: &str) -> Option<Vec<Flavor>> {
        Some(Vec::from_iter(Some(flavor(text.strip_prefix("FLAVOR=")?)?).filter(|_| !self.is_lowered)))
    }
}

pub fn flavor(name: &str) -> Option<Flavor> {
    ["assert", "assume", "cover"].into_iter().zip(CHECKS).find(|it| it.0 == name).map(|it| it.1)
}

/// Whether a selection can hold nothing but checks, and cells that have a name from the sources.
pub fn is_narrow(selection: &Selection) -> bool {
    match selection {
        Selection::Flavors(_) => true,
        Selection::Name(pattern) => !pattern.starts_with(['*', '?']),
        Selection::All | Selection::Module(_) | Selection::Not(_) => false,
        Selection::Both(parts) => parts.iter().any(is_narrow),
        Selection::Either(parts) => parts.iter().all(is_narrow),
    }
}

fn not(part: Selection) -> Selection {
    Selection::Not(part.into())
}

fn both(first: Selection, last: Selection) -> Selection {
    Selection::Both([first, last].into())
}

fn either(first: Selection, last: Selection) -> Selection {
    Selection::Either([first, last].into())
}
