//! Names that the sources do not give.

use std::collections::BTreeSet;

/// Takes `name`, or the first of `name_2`, `name_3` and so on that is free.
pub fn unique(name: String, taken: &mut BTreeSet<String>) -> String {
    numbered(name, '_', taken)
}

/// Like [`unique`], but with `name#2`, which no label can be mistaken for.
pub fn unique_check(name: String, taken: &mut BTreeSet<String>) -> String {
    numbered(name, '#', taken)
}

fn numbered(name: String, mark: char, taken: &mut BTreeSet<String>) -> String {
    let mut candidate = name.clone();
    let mut number = 1;
    while !taken.insert(candidate.clone()) {
        number += 1;
        candidate = format!("{name}{mark}{number}");
    }
    candidate
}
