//! `trace.gtkw`: a saved view of `trace.vcd` for GTKWave, with the signals that matter and a marker for each waypoint.

use cairn_model::symbols::Interface;

use crate::Report;
use crate::trace::vcd::{self, PERIOD, identifier};

/// GTKWave's flags for the signals that follow: right-aligned, in binary or in hexadecimal.
const BINARY: &str = "@28";
const HEXADECIMAL: &str = "@22";
/// It names its markers with letters.
const MARKERS: usize = 26;
/// The view opens on about so many cycles before the end.
const SHOWN: usize = 12;

impl Report<'_> {
    pub(crate) fn saved_view(&self, catch: usize) -> String {
        let (design, last) = (&self.problem.design, self.failures[catch].trace().inputs.len() - 1);
        let sightings = self.state.catches[catch].sightings.iter().flatten().take(MARKERS);
        let times = sightings.clone().map(|it| (it.cycle as usize * PERIOD).to_string());
        let times: Vec<String> = times.chain(std::iter::repeat("-1".into())).take(MARKERS).collect();
        let mut text = format!(
            "[dumpfile] \"trace.vcd\"\n[timestart] {}\n*-3.0 {} {}\n",
            last.saturating_sub(SHOWN) * PERIOD,
            last * PERIOD,
            times.join(" ")
        );
        for (letter, it) in ('A'..).zip(sightings) {
            text += &format!(
                "[markername] {letter}{}\n",
                identifier(&self.state.graph[it.waypoint].candidate().id)
            );
        }
        let top = identifier(self.top().unwrap_or("model"));
        if let Interface::Rtl { clock: Some(clock), .. } = &design.symbols.interface {
            text += &format!("{BINARY}\n{top}.{}\n", identifier(&clock.name));
        }
        let clocks =
            design.symbols.steps.iter().flat_map(|steps| &steps.clocks).map(|(name, _)| name.clone());
        for name in clocks.chain(self.foremost(catch)) {
            let Some(signal) = design.symbols.signals.get(&name) else { continue };
            let range = vcd::range(&signal.ty, design.model.width(signal.node));
            let flags = if range.is_some() { HEXADECIMAL } else { BINARY };
            text += &format!("{flags}\n{top}.{}{}\n", identifier(&name), range.unwrap_or_default());
        }
        text
    }
}
