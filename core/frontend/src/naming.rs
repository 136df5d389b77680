//! Unique names, where the sources give none or give one twice.

use std::collections::HashMap;

/// Each name that is taken, with the last number that was tried after it.
#[derive(Default)]
pub struct Taken(HashMap<String, usize>);

impl Taken {
    pub fn new(names: impl Iterator<Item = String>) -> Taken {
        Taken(names.map(|name| (name, 1)).collect())
    }

    /// Takes `name`, or with the mark `_` the first of `name_2`, `name_3` and so on that is free. Checks have the
    /// mark `#`, since no label can be mistaken for `name#2`.
    pub fn take(&mut self, name: String, mark: char) -> String {
        let mut candidate = name.clone();
        while self.0.contains_key(&candidate) {
            let number = self.0.entry(name.clone()).or_insert(1);
            *number += 1;
            candidate = format!("{name}{mark}{number}");
        }
        self.0.insert(candidate.clone(), 1);
        candidate
    }
}
