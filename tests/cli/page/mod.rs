//! `report.html` in real browsers. The screenshots go to the `tmp` folder of cargo's target.

mod following;
mod names;
mod signals;
mod targets;
mod values;
mod why;

use serde_json::json;

use crate::bench::{Bench, Hunt};
use crate::browser::{Browser, ENTER};
use crate::small::rtl;

/// A struct, an enum with a long member, a memory, a signed number, and 18 lanes with long paths and wide values.
const KINDS: &str = include_str!("kinds.sv");
const LANES: &str = "a_rather_long_name_for_the_lanes_of_the_engine";

fn hunt_in_kinds() -> (Bench, Hunt) {
    let bench = Bench::with_file("top.sv", KINDS);
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    (bench, hunt)
}

/// The selector of a signal's row in the waveform.
fn wave(name: &str) -> String {
    format!(".wave-row[data-name={}]", json!(name))
}

impl Browser {
    fn open_report(&mut self, hunt: &Hunt) -> f64 {
        self.open(&hunt.out.join("report.html"))
    }

    /// Searches for a signal and takes the first that is found, by keyboard alone. The focus is then on its value.
    #[track_caller]
    fn find(&mut self, text: &str) {
        self.ask("document.activeElement.blur()");
        self.read("#search", "value = ''");
        self.write(&format!("/{text}"));
        self.press(ENTER);
    }

    /// The value of a signal that the waveform shows.
    #[track_caller]
    fn value(&mut self, name: &str) -> String {
        self.text(&format!("{} > .value", wave(name)))
    }

    fn cursor(&mut self) -> u64 {
        self.read("#cursor", "valueAsNumber").as_u64().unwrap()
    }

    /// The text of the line that the source points at.
    #[track_caller]
    fn line(&mut self) -> String {
        self.text(".code.chosen > :nth-child(2)").trim().into()
    }
}
