//! The problem as the engineer wrote it: the target, the assumptions and any notes.

use std::collections::BTreeMap;

use cairn_hunt::Evidence;
use cairn_model::symbols::{Check, Interface, Symbols};

use crate::Text;
use crate::design::words;
use crate::graph::{Ranked, variable};
use crate::page::{Page, clip, tokens};

const LONGEST_CHECK: usize = 700;
/// A note is split into passages of at most so many lines, and a line is cut to so many characters.
const PASSAGE: usize = 12;
const LONGEST_PROSE: usize = 1500;

pub fn check(check: &Check) -> String {
    let file = |file: &str| file.rsplit('/').next().unwrap_or(file).to_string();
    let at = check.at.as_ref().map(|at| format!(" ({}:{})", file(&at.file), at.line)).unwrap_or_default();
    let text = check.text.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
    clip(&format!("{}{at}{text}", check.name), LONGEST_CHECK)
}

/// The top module, and what a cycle and the reset are.
pub fn frame(hunt: &Evidence, symbols: &Symbols) -> String {
    let Interface::Rtl { top, resets, .. } = &symbols.interface else {
        return "The design is a BTOR2 or AIGER model. Its inputs are free but for the assumptions.".into();
    };
    let mut words = format!("The top module is {top}, whose inputs are free but for the assumptions.");
    for reset in resets {
        let (not, later) =
            (if reset.active_high { "" } else { "!" }, if reset.returns { "may be" } else { "is never" });
        words += &format!(
            " The reset {not}{} is active for {} at the start, and {later} active again.",
            reset.name,
            cairn_hunt::words::count(reset.cycles, "cycle")
        );
    }
    words += " A check counts only under the `if`s around it.";
    if symbols.steps.is_some() {
        words += " Cycles are global steps: clocks are signals, and a clock period takes at least two.";
    }
    if hunt.is_from_snapshot() {
        words += " Runs start from a recorded state, which stands for reset.";
    }
    for change in &hunt.design.changes {
        words += &format!(" An approved change: {change}.");
    }
    clip(&words, 2 * LONGEST_CHECK)
}

/// The notes whole, or else their passages that name the nearest signals. Each note has an equal claim.
pub fn notes(notes: &[Text], ranked: &[Ranked], room: u32) -> String {
    let mut page = Page::new(room);
    if notes.is_empty() || !page.add("\n# The engineer's notes") {
        return String::new();
    }
    let places = ranked.iter().enumerate().rev();
    let weights: BTreeMap<String, usize> =
        places.map(|(place, it)| (variable(it.name).to_lowercase(), 10_000 / (place + 10))).collect();
    let mut notes: Vec<&Text> = notes.iter().collect();
    notes.sort_by_key(|note| note.text.len());
    for (place, note) in notes.iter().enumerate() {
        let mut part = Page::new((page.room / (notes.len() - place) as u32).saturating_sub(1));
        let lines: Vec<(usize, &str)> = (1..).zip(note.text.lines()).collect();
        let paragraphs = lines.split(|line| line.1.trim().is_empty()).flat_map(|lines| lines.chunks(PASSAGE));
        let longest = LONGEST_PROSE.min(part.room as usize);
        let numbered = |lines: &[(usize, &str)]| -> String {
            lines.iter().map(|(number, line)| format!("{number} {}\n", clip(line, longest))).collect()
        };
        let mut passages: Vec<(usize, String)> = paragraphs.map(numbered).enumerate().collect();
        passages.sort_by_cached_key(|(_, text)| {
            let text = text.to_lowercase();
            let named: BTreeMap<_, _> = words(&text).filter_map(|word| weights.get_key_value(word)).collect();
            std::cmp::Reverse(named.into_values().sum::<usize>())
        });
        if part.add(&format!("## {}", clip(&note.name, 200))) {
            passages.retain(|(_, text)| part.reserve(tokens(text)));
            passages.sort();
            page.add((part.text + &passages.into_iter().map(|it| it.1).collect::<String>()).trim_end());
        }
    }
    page.text
}
