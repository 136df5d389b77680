//! `trace.gtkw`: a saved view of the waveform for GTKWave, with the signals that matter and a marker for each waypoint.

use cairn_model::symbols::Interface;

use crate::findings::Report;
use crate::trace::waves::{self, PERIOD, identifier};

/// GTKWave's flags for the signals that follow: right-aligned, in binary or in hexadecimal.
const BINARY: &str = "@28";
const HEXADECIMAL: &str = "@22";
/// GTKWave has one marker for each letter.
const MARKERS: usize = 26;
/// The number of cycles before the end at which the view opens.
const SHOWN: usize = 12;

impl Report<'_> {
    pub(crate) fn gtkwave_view(&self, cex: usize) -> String {
        let (design, last) = (&self.problem.design, self.failures[cex].trace().inputs.len() - 1);
        let hits = self.hunt.counterexamples[cex].hits.iter().flatten().take(MARKERS);
        let times = hits.clone().map(|it| (it.cycle as usize * PERIOD).to_string());
        let times: Vec<String> = times.chain(std::iter::repeat("-1".into())).take(MARKERS).collect();
        let (start, end) = (last.saturating_sub(SHOWN) * PERIOD, last * PERIOD);
        let file = waves::name(self.failures[cex].trace());
        let mut text =
            format!("[dumpfile] \"{file}\"\n[timestart] {start}\n*-3.0 {end} {}\n", times.join(" "));
        for (letter, it) in ('A'..).zip(hits) {
            let name = identifier(&self.hunt.graph[it.waypoint].candidate().id);
            text += &format!("[markername] {letter}{name}\n");
        }
        let top = identifier(self.top().unwrap_or("model"));
        if let Interface::Rtl { clock: Some(clock), .. } = &design.symbols.interface {
            text += &format!("{BINARY}\n{top}.{}\n", identifier(&clock.name));
        }
        let clocking = self.clocking();
        let clocks = clocking.stepped_clocks().map(|(name, _)| name.clone());
        let shown = self.shown_signals(cex, &mut design.model.clone()).into_iter();
        for name in clocks.chain(shown.map(|(name, _)| name)) {
            let Some(signal) = design.symbols.signals.get(&name) else { continue };
            let range = waves::range(&signal.ty, design.model.width(signal.node));
            let flags = if range.is_some() { HEXADECIMAL } else { BINARY };
            text += &format!("{flags}\n{top}.{}{}\n", identifier(&name), range.unwrap_or_default());
        }
        text
    }
}
