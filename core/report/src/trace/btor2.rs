//! A BTOR2 witness, numbered as in the user's file.

use std::collections::BTreeSet;

use cairn_model::Interpreter;
use cairn_model::btor2::witness::assign;
use cairn_model::symbols::Declared;

use super::Origin;

/// The frames of a witness, but for the states of cycle 0.
#[derive(Default)]
pub struct Frames(String);

fn tail(declared: &Declared, frame: &str) -> String {
    declared.symbol.as_ref().map(|symbol| format!(" {symbol}{frame}")).unwrap_or_default()
}

impl Frames {
    pub fn cycle(&mut self, cycle: usize, run: &Interpreter, inputs: &[Declared], states: &[Declared]) {
        if cycle > 0 && states.iter().any(|state| state.free_later) {
            self.part(format!("#{cycle}"), run, states, |state| state.free_later);
        }
        self.part(format!("@{cycle}"), run, inputs, |_| true);
    }

    /// The whole witness. `first` is the run in cycle 0.
    pub fn finish(
        self,
        bad: usize,
        first: &Interpreter,
        states: &[Declared],
        relied: &BTreeSet<Origin>,
    ) -> String {
        let mut head = Frames(format!("sat\nb{bad}\n"));
        head.part("#0".into(), first, states, |state| state.free_at_first);
        // Not every reader takes a word that is left out as zero.
        for origin in relied {
            let Origin::Word(node, address) = origin else { continue };
            let array = first.value(*node).array();
            let place = states.iter().position(|state| state.node == *node);
            if let Some(place) = place.filter(|_| array.read(address) == array.fill()) {
                head.0 +=
                    &format!("{place} [{address:b}] {:b}{}\n", array.fill(), tail(&states[place], "#0"));
            }
        }
        head.0 + &self.0 + ".\n"
    }

    fn part(&mut self, frame: String, run: &Interpreter, all: &[Declared], is_open: fn(&Declared) -> bool) {
        self.0 += &format!("{frame}\n");
        for (place, declared) in all.iter().enumerate().filter(|(_, declared)| is_open(declared)) {
            assign(&mut self.0, place, run.value(declared.node), &tail(declared, &frame));
        }
    }
}
