//! The macros that each file of a script is read with.
//!
//! To Yosys, a `-D` lasts for one command, and what `verilog_defines` sets lasts and overrides it.
//! cairn reads all the files in one go, so each gets the changes since the one before.

use std::collections::{BTreeMap, BTreeSet};

pub type Defines = BTreeMap<String, String>;

#[derive(Default)]
pub struct Macros {
    /// The macros of the flags, which the script cannot change.
    fixed: Defines,
    lasting: Defines,
    /// The macros that were set or unset since the last file, which may have defined them otherwise.
    touched: BTreeSet<String>,
    /// The macros that the last file was given.
    given: Defines,
    /// A measure of the work so far.
    pub count: usize,
}

impl Macros {
    pub fn new(flags: &[(String, Option<String>)]) -> Macros {
        let fixed = flags.iter().map(|(name, value)| (name.clone(), value.clone().unwrap_or("1".into())));
        Macros { fixed: fixed.collect(), ..Macros::default() }
    }

    pub fn set(&mut self, name: String, value: Option<String>) {
        self.touched.insert(name.clone());
        match value {
            Some(value) => self.lasting.insert(name, value),
            None => self.lasting.remove(&name),
        };
    }

    /// The `defines` of the next file's reading. `own` has its command's macros, with those that its
    /// reader defines unasked.
    pub fn before_file(
        &mut self,
        own: &Defines,
        takes_lasting: bool,
        is_formal: bool,
    ) -> Vec<(String, Option<String>)> {
        let mut wanted = own.clone();
        if takes_lasting {
            wanted.extend(self.lasting.clone());
        }
        let mut defines = Vec::new();
        // A reading sets these two itself, so they are given only where it would be wrong.
        for (name, is_implied) in [("FORMAL", is_formal), ("SYNTHESIS", !is_formal)] {
            let value = self.fixed.get(name).cloned().or(wanted.remove(name));
            self.touched.remove(name);
            if value.as_deref() != is_implied.then_some("1") {
                defines.push((name.to_string(), value));
            }
        }
        let names: BTreeSet<_> = self.given.keys().chain(wanted.keys()).chain(&self.touched).collect();
        self.count +=
            names.len() + wanted.iter().map(|(name, it)| (name.len() + it.len()) / 64).sum::<usize>();
        for name in names.into_iter().filter(|name| !self.fixed.contains_key(*name)) {
            let has_changed = self.given.get(name) != wanted.get(name);
            if has_changed || own.contains_key(name) || self.touched.contains(name) {
                defines.push((name.clone(), wanted.get(name).cloned()));
            }
        }
        self.touched.clear();
        self.given = wanted;
        defines
    }
}
