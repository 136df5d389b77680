//! Writes a waypoint or a typed property as SVA, for other tools.

use cairn_model::symbols::{Clock, Interface, Reset, Symbols};
use cairn_sva::spell;
use cairn_sva::temporal::Stated;
use cairn_sva::token::tokens;

/// A predicate in its normal form.
#[derive(Clone, Debug, PartialEq)]
pub struct Wording {
    /// The predicate's text, without its clocking event.
    pub text: String,
    pub clock: Option<Clock>,
    /// The predicate has states of its own, and so looks at more than one cycle.
    pub is_temporal: bool,
}

fn event(clock: &Clock) -> String {
    format!("@({} {}) ", if clock.rising { "posedge" } else { "negedge" }, spell(&clock.name))
}

/// The `disable iff` clause for the design's resets. It is empty if there is no reset.
pub(crate) fn disable(symbols: &Symbols) -> String {
    let level = |it: &Reset| format!("{}{}", if it.active_high { "" } else { "!" }, spell(&it.name));
    let levels = symbols.resets().iter().map(level);
    levels.reduce(|a, b| format!("{a} || {b}")).map(|any| format!("disable iff ({any}) ")).unwrap_or_default()
}

/// A typed property with its clock. A reset disables it, unless it has a `disable iff` or speaks of a reset.
pub fn in_full(symbols: &Symbols, Stated { text, clock, .. }: &Stated) -> String {
    let head = match (&symbols.steps, &symbols.interface) {
        (Some(_), _) => clock.as_ref().map_or("@($global_clock) ".into(), event),
        (None, Interface::Rtl { clock, .. }) => clock.as_ref().map(event).unwrap_or_default(),
        _ => String::new(),
    };
    let is_reset =
        |word: &str| symbols.resets().iter().any(|reset| reset.name == word.trim_start_matches('\\').trim());
    let words: Vec<_> = tokens(text, 0).collect();
    let is_own = |at: usize| at == 0 || !words[at - 1].is(".");
    let has_own_rule =
        text.starts_with("disable ") || (0..words.len()).any(|at| is_own(at) && is_reset(&words[at].text));
    match has_own_rule || symbols.resets().is_empty() {
        true => format!("{head}{text}"),
        false => format!("{head}{}({text})", disable(symbols)),
    }
}

/// Writes the cover. What is held narrows a search and is no part of the waypoint, so the cover leaves it out.
pub(crate) fn cover(symbols: &Symbols, own: &Wording, after: &[&Wording], within: Option<u32>) -> String {
    // With several clocks, `within` counts global steps.
    let is_shared = within.is_none() && after.iter().all(|before| before.clock == own.clock);
    let (clock, head) = match (&symbols.steps, &symbols.interface) {
        (None, Interface::Rtl { clock, .. }) => (clock.as_ref(), ""),
        (Some(_), _) => (own.clock.as_ref().filter(|_| is_shared), "@($global_clock) "),
        _ => (None, ""),
    };
    let part = |it: &Wording| {
        let other = it.clock.as_ref().filter(|&own| it.is_temporal && Some(own) != clock);
        other.map(event).unwrap_or_default() + &it.text
    };
    let (text, delay) = (part(own), within.map_or("##[0:$]".into(), |cycles| format!("##[0:{cycles}]")));
    let sequence = match after {
        [] => text,
        [only] => format!("({}) {delay} ({text})", part(only)),
        _ => {
            let each: Vec<String> = after.iter().map(|it| format!("(##[0:$] ({}))", part(it))).collect();
            format!("({}) {delay} ({text})", each.join(" and "))
        }
    };
    let disable = if sequence.starts_with("disable ") { String::new() } else { disable(symbols) };
    format!("cover property ({}{disable}{sequence});", clock.map_or(head.into(), event))
}
