//! From a path to the signal or constant that it names.

use std::collections::BTreeMap;

use cairn_model::symbols::{Constant, Interface, Kind, Signal, Symbols, Type};

use crate::error::{Error, ErrorKind, Result, Span, clip};
use crate::identifier::spell;
use crate::suggest::{leaf, nearest};

/// The most choices that a message lists.
const CHOICES: usize = 8;

pub(crate) enum Named<'s> {
    Signal(&'s Signal),
    Constant(&'s Constant),
}

pub(crate) struct Resolver<'s> {
    symbols: &'s Symbols,
    /// The keys of the constants, by their bare names. Filled on first use.
    by_leaf: BTreeMap<&'s str, Vec<&'s str>>,
    /// The positions in the text at which something has a member's enum type, by the member's key.
    enum_uses: BTreeMap<String, Vec<usize>>,
    /// Whether a bare name was refused because scopes disagree on it, so that enum types might help.
    pub met_ambiguity: bool,
}

impl<'s> Resolver<'s> {
    pub fn new(symbols: &'s Symbols) -> Resolver<'s> {
        Resolver { symbols, by_leaf: BTreeMap::new(), enum_uses: BTreeMap::new(), met_ambiguity: false }
    }

    pub fn note_type(&mut self, ty: &Type, span: &Span) {
        if let Type::Enum { members, .. } = ty {
            for member in members {
                self.enum_uses.entry(member.clone()).or_default().push(span.start);
            }
        }
    }

    /// Whether a name that resolved stands for equal constants, and so has no one enum type.
    pub fn has_several_scopes(&self, name: &str) -> bool {
        let is_key = self.symbols.signals.contains_key(name) || self.symbols.constants.contains_key(name);
        !is_key && self.by_leaf.get(name).is_some_and(|keys| keys.len() > 1)
    }

    /// Resolves a path. `keys` are its ever longer starts that could be a key, and the answer has the index of the one
    /// that is. `around` has the spans of the enclosing expressions, the innermost last.
    pub fn resolve(&mut self, keys: &[String], span: &Span, around: &[Span]) -> Result<(usize, Named<'s>)> {
        for (place, key) in keys.iter().enumerate().rev() {
            for key in [key, self.without_top(key)] {
                let signal = self.symbols.signals.get(key);
                if signal.map_or_else(|| self.is_clock(key), |signal| signal.kind == Kind::Clock) {
                    let message = format!("`{}` is the clock, which has no value within a cycle", clip(key));
                    return Err(ErrorKind::Clock.at(span, message));
                }
                let constant = || self.symbols.constants.get(key).map(Named::Constant);
                if let Some(named) = signal.map(Named::Signal).or_else(constant) {
                    return Ok((place, named));
                }
            }
        }
        match self.bare(&keys[0], span, around)? {
            Some(constant) => Ok((0, Named::Constant(constant))),
            None => Err(self.unknown(keys, span)),
        }
    }

    fn without_top<'k>(&self, key: &'k str) -> &'k str {
        match &self.symbols.interface {
            Interface::Rtl { top, .. } => {
                key.strip_prefix(top).and_then(|key| key.strip_prefix('.')).unwrap_or(key)
            }
            Interface::Btor2 { .. } => key,
        }
    }

    fn is_clock(&self, key: &str) -> bool {
        matches!(&self.symbols.interface, Interface::Rtl { clock: Some(clock), .. } if clock.name == key)
    }

    /// A constant of an inner scope or a package, by its own name alone.
    fn bare(&mut self, name: &str, span: &Span, around: &[Span]) -> Result<Option<&'s Constant>> {
        let constants = &self.symbols.constants;
        if self.by_leaf.is_empty() {
            constants.keys().for_each(|key| self.by_leaf.entry(leaf(key)).or_default().push(key));
        }
        let Some(keys) = self.by_leaf.get(name) else { return Ok(None) };
        let agreed = |keys: &[&str]| {
            let first = &constants[*keys.first()?];
            keys.iter().all(|key| agree(first, &constants[*key])).then_some(first)
        };
        let typed_within = |span: &Span| {
            let used = |key: &&str| {
                self.enum_uses.get(*key).is_some_and(|uses| uses.iter().any(|at| span.contains(at)))
            };
            Some(keys.iter().copied().filter(used).collect::<Vec<_>>()).filter(|keys| !keys.is_empty())
        };
        if let Some(constant) = agreed(keys).or_else(|| agreed(&around.iter().rev().find_map(typed_within)?))
        {
            return Ok(Some(constant));
        }
        self.met_ambiguity = true;
        let choice = |key: &&str| format!("`{}` ({})", spell(key), clip(&constants[*key].value.to_string()));
        let mut choices: Vec<_> = keys.iter().take(CHOICES).map(choice).collect();
        if keys.len() > CHOICES {
            choices.push(format!("and {} more", keys.len() - CHOICES));
        }
        let message = format!("`{}` differs between scopes; write one of {}", clip(name), choices.join(", "));
        Err(ErrorKind::Unresolved.at(span, message))
    }

    fn unknown(&self, keys: &[String], span: &Span) -> Error {
        let names = || self.symbols.signals.keys().chain(self.symbols.constants.keys()).map(String::as_str);
        let below = |key: &str, mark: char| {
            names().find(|name| name.strip_prefix(key).is_some_and(|rest| rest.starts_with(mark)))
        };
        let keys: Vec<_> = keys.iter().map(|key| self.without_top(key)).collect();
        let whole = keys[keys.len() - 1];
        let scope = keys.iter().rposition(|key| below(key, '.').or_else(|| below(key, '[')).is_some());
        let unknown = &keys[scope.map_or(0, |scope| scope + 1)..];
        let message = if let Some(inner) = below(whole, '.') {
            format!("`{}` is a scope; name something in it, such as `{}`", clip(whole), spell(inner))
        } else if let Some(inner) = below(whole, '[') {
            format!("`{}` needs a constant index, as in `{}`", clip(whole), spell(inner))
        } else {
            match unknown.iter().rev().find_map(|key| nearest(key, names())) {
                Some(real) => format!("unknown name `{}`; did you mean `{}`?", clip(whole), spell(real)),
                None => format!("unknown name `{}`", clip(whole)),
            }
        };
        ErrorKind::Unresolved.at(span, message)
    }
}

/// Whether two constants are alike. Each instance has an enum type of its own, so the members' keys do not count.
fn agree(a: &Constant, b: &Constant) -> bool {
    a.value == b.value
        && match (&a.ty, &b.ty) {
            (Type::Enum { range, signed, .. }, Type::Enum { range: other, .. }) => {
                range == other && *signed == b.ty.is_signed()
            }
            (a, b) => a == b,
        }
}
