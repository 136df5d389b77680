//! A suspect in words: what its line did, how that was changed, and what came of it.

use cairn_sdk::exchange::Suspect;
use cairn_sdk::model::semantics::signed;

use crate::circuit::Kind;
use crate::facts::{Narrator, Reach};
use crate::machine::Frame;
use crate::site::{Action, Site};
use crate::sources::Line;
use crate::story::Subject;
use crate::suspects::Finding;
use crate::trial::{Change, Outcome};

impl Narrator<'_> {
    /// A line as a suspect, and perhaps another line that the same test speaks against: the declaration of what
    /// overflows, or the assignment that a condition skips.
    pub fn suspect(&self, line: Line, found: &Finding, subject: &Subject) -> (Suspect, Option<Suspect>) {
        let (circuit, gate) = (&self.machine.circuit, found.tally.gate);
        let frame = self.machine.frame(found.tally.last as usize);
        let sentence = self.describe(&frame, gate, Reach::Read);
        let part = self.words.expression(circuit, gate);
        let test = self.test(&frame, part, found, subject);
        let (fact, signals, cycle) = (sentence.text + ".", sentence.signals, found.tally.last);
        let own = Suspect { at: line.into(), cycle, fact, test, signals };
        (own, None)
    }

    fn test(&self, frame: &Frame, part: Option<String>, found: &Finding, subject: &Subject) -> String {
        let (Change { site, action, .. }, gate, circuit) =
            (found.change, found.tally.gate, &self.machine.circuit);
        let variable = self.variable(gate).map(|name| name.text);
        let own = self.words.name(circuit, gate, circuit[gate].line).filter(|_| self.statement(gate) == gate);
        let part = own.filter(|_| action != Action::Saturate).map(|name| name.text).or(part);
        let (part, scope) = match (&circuit[gate].kind, variable) {
            (Kind::Assignment, _) => ("the assigned value".into(), String::new()),
            (Kind::Condition, Some(variable)) => ("the condition".into(), format!(" for {variable}")),
            _ => (part.unwrap_or("a part of the line".into()), String::new()),
        };
        let how = match action {
            Action::Invert => format!("taken as {}{scope}", frame.words[gate] == 0),
            Action::Raise => "raised by 1".into(),
            Action::Lower => "lowered by 1".into(),
            Action::Clear => "taken as 0".into(),
            Action::Fill => "taken as all ones".into(),
            Action::Saturate => match site.changed(self.machine, frame, gate, action).window(0) {
                end if site == (Site::Arithmetic { is_signed: true }) => {
                    format!("held at {}", signed(end, circuit[gate].width()))
                }
                end => format!("held at {end}"),
            },
        };
        let when = match found.acted.min(found.tally.live) {
            ..=1 if found.change.from == found.tally.last as usize => "in that cycle",
            _ => "in every such cycle",
        };
        let then = match (&found.outcome, subject) {
            (Outcome::Illegal { assumption, cycle }, _) => {
                let name = &self.words.symbols.assumptions[*assumption].name;
                format!("the stimulus is no longer legal: it breaks {name} in cycle {cycle}")
            }
            (Outcome::Differs(value), Subject::Signal(name)) => {
                format!("{} is {}", name.text, self.words.value(name.ty, value))
            }
            (Outcome::Delayed(1), _) => "the failure comes 1 cycle later".into(),
            (Outcome::Delayed(cycles), _) => format!("the failure comes {cycles} cycles later"),
            _ => "the trace no longer fails".into(),
        };
        let shows = match found.disturbed {
            _ if matches!(found.outcome, Outcome::Illegal { .. }) => String::new(),
            0 => ", and no watched output changes".into(),
            1 => ", and outputs change in 1 cycle".into(),
            cycles => format!(", and outputs change in {cycles} cycles"),
        };
        format!("With {part} {how} {when}, {then}{shows}.")
    }
}
