//! Writes a waypoint as an SVA `cover property`, for other tools.

use cairn_model::symbols::{Clock, Interface, Reset, Symbols};
use cairn_sva::spell;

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
