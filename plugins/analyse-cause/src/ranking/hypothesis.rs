//! A suspect in words: what its line did, how that was changed, and what came of it.

use cairn_contrast::Score;
use cairn_sdk::exchange::Suspect;
use cairn_sdk::model::{BinaryOp, Bv, UnaryOp, semantics};

use super::change::{Action, Change, Mistake, Use};
use super::terms::{Form, TermId};
use super::{Finding, Ranking};
use crate::circuit::Kind;
use crate::facts::{Narrator, Reach};
use crate::story::Subject;
use crate::words::Words;

/// How close in cost to the first a suspect must be to have a place in the story.
const CLOSE: f64 = 1.0;

impl Ranking {
    /// The suspects in order, and those among them that stand out.
    pub fn suspects(&self, narrator: &Narrator, subject: &Subject) -> (Vec<Suspect>, Vec<Suspect>) {
        let findings = self.findings.borrow();
        let suspects: Vec<_> = findings.iter().map(|it| self.suspect(it, narrator, subject)).collect();
        let close =
            findings.iter().take_while(|it| it.trial.cost() <= findings[0].trial.cost() + CLOSE).count();
        (suspects.clone(), suspects[..close].to_vec())
    }

    fn suspect(&self, finding: &Finding, narrator: &Narrator, subject: &Subject) -> Suspect {
        let (change, circuit) = (&finding.trial.change, &narrator.machine.circuit);
        let uses = &self.study.sites[change.site].uses;
        let own = uses.iter().find(|it| it.gate == finding.gate).unwrap_or(&uses[0]);
        let gate = match (change.guard, &circuit[finding.gate].kind) {
            (_, &Kind::Register(register)) => circuit.registers[register].next,
            _ => finding.gate,
        };
        let sentence = narrator.describe(&narrator.machine.frame(finding.cycle), gate, Reach::Read);
        let test = format!(
            "With {}, {}.",
            self.change(change, own, narrator.words),
            outcome(&finding.trial.score, subject)
        );
        let (fact, signals) = (sentence.text + ".", sentence.signals);
        Suspect { at: change.line.into(), cycle: finding.cycle as u32, fact, test, signals }
    }

    fn change(&self, change: &Change, at: &Use, words: &Words) -> String {
        let (circuit, found) = (&self.study.logic.circuit, &self.found[change.site]);
        let (gate, variable) = (&circuit[at.gate], circuit[at.gate].variable.unwrap_or("the variable"));
        let own = at.operand.map_or(at.gate, |operand| gate.operands[operand]);
        let constant = self.study.logic.model.as_const(self.study.logic.values[own]);
        let spelt = |gate| words.expression(circuit, gate);
        let part = match (found.term, constant) {
            (Some(term), _) => self.term(term, words),
            (_, Some(value)) => words.value(None, value),
            _ if gate.kind == Kind::Condition => "the condition".into(),
            _ if gate.kind == Kind::Assignment => "the assigned value".into(),
            _ => spelt(own).unwrap_or("a part of the line".into()),
        };
        let number = |value: u64| {
            words.value(
                None,
                &if value == u64::MAX { Bv::ones(found.width) } else { Bv::new(found.width, value) },
            )
        };
        let action = match (&change.action, change.mistake) {
            (Action::Set(value), Mistake::MissingAssignment) => {
                format!("{variable} set to {}", number(*value))
            }
            (Action::Take(term), Mistake::MissingAssignment) => {
                format!("{variable} set to {}", self.term(*term, words))
            }
            (Action::Step(by), Mistake::MissingAssignment) => format!("{variable} {} by 1", stepped(*by)),
            (Action::Set(value), Mistake::MissingGuard) => {
                format!("the condition for {variable} taken as {}", *value != 0)
            }
            (Action::Set(value), Mistake::MissingTerm) => format!("{part} taken as {}", *value != 0),
            (Action::Set(value), _) => format!("{} in place of {part}", number(*value)),
            (Action::Take(term), _) => format!("{} in place of {part}", self.term(*term, words)),
            (Action::Neighbour(_, by), _) => {
                format!("the element {} {part} in its place", if *by > 0 { "after" } else { "before" })
            }
            (Action::Invert, _) => format!("{part} inverted"),
            (Action::Step(by), _) => format!("{part} {} by 1", stepped(*by)),
            (&Action::FlipBit(bit), _) => match constant.filter(|_| found.is_uniform) {
                Some(value) => {
                    let mask = Bv::from_bits((0..value.width()).map(|it| it == bit));
                    format!(
                        "{} in place of {part}",
                        words.value(None, &semantics::binary(BinaryOp::Xor, value, &mask))
                    )
                }
                None => format!("bit {bit} of the constant inverted"),
            },
            (Action::Widen | Action::ClearTop, _) => {
                let name =
                    words.name(circuit, at.gate, Some(change.line)).map_or(variable.into(), |it| it.text);
                format!(
                    "{name} one bit {}",
                    if change.action == Action::Widen { "wider" } else { "narrower" }
                )
            }
            (&Action::Binary { op, is_swapped, is_negated }, _) => {
                format!("{} in {part}", operator(&gate.kind, op, is_swapped, is_negated))
            }
            (Action::Unary(op), _) => {
                let sign = if *op == UnaryOp::RedAnd {
                    "&"
                } else if *op == UnaryOp::RedOr {
                    "|"
                } else {
                    "^"
                };
                format!("the reduction {sign} for {part}")
            }
            (Action::Behind(_), _) => {
                format!("{part} decided by the sign of the difference, as for numbers that wrap")
            }
            (&Action::Only(kept), _) => {
                let name =
                    words.name(circuit, circuit.bare(gate.operands[kept]), gate.line).map(|it| it.text);
                let kept = name.or_else(|| spelt(gate.operands[kept])).unwrap_or("one operand".into());
                format!("{kept} alone in place of {part}")
            }
            (Action::Reselect(by), _) => {
                format!("{part} selected {} bits {}", by.abs(), if *by > 0 { "higher" } else { "lower" })
                    .replace(" 1 bits", " 1 bit")
            }
            (Action::Extend { signed }, _) => {
                format!("an operand taken as {}", if *signed { "signed" } else { "unsigned" })
            }
        };
        match change.guard {
            Some(_) if change.mistake == Mistake::MissingAssignment => format!("{action} in this branch"),
            Some((term, wanted)) => {
                format!("{action} {} {}", if wanted { "when" } else { "unless" }, self.term(term, words))
            }
            None => action,
        }
    }

    fn term(&self, term: TermId, words: &Words) -> String {
        let term = &self.study.terms[term];
        let (name, line) = (term.name, term.line.number);
        match term.form {
            Form::Signal => name.into(),
            Form::Field(field) => format!("{name}.{field}"),
            Form::Element => format!("{name}[…]"),
            Form::Any => format!("{name} != 0"),
            Form::All => format!("&{name}"),
            Form::Assigned => format!("the value of line {line}"),
            Form::Test(_) | Form::Branch => {
                let spelt = term.gate.and_then(|gate| words.expression(&self.study.logic.circuit, gate));
                spelt.unwrap_or(format!("the test of line {line} holds"))
            }
        }
    }
}

fn stepped(by: i8) -> &'static str {
    if by > 0 { "raised" } else { "lowered" }
}

fn operator(old: &Kind, op: BinaryOp, is_swapped: bool, is_negated: bool) -> &'static str {
    use BinaryOp::*;
    match (op, is_swapped, is_negated) {
        (And, ..) => "an and",
        (Or, ..) => "an or",
        (Xor, ..) => "an exclusive or",
        (Add, ..) => "a sum",
        (Sub, ..) => "a difference",
        (Shl, ..) => "a shift to the left",
        (Lshr, ..) => "a logical shift to the right",
        (Ashr, ..) => "an arithmetic shift to the right",
        _ if *old == Kind::Binary(Eq) && op != Eq => "an ordering for the equality",
        _ if *old == Kind::Binary(Eq) => "the opposite result",
        (Eq, ..) => "a test of equality for the ordering",
        (_, true, true) => "the opposite result for equal operands",
        (_, true, false) => "the operands swapped",
        (_, false, true) => "the opposite result",
        (Slt, ..) => "a signed comparison",
        _ => "an unsigned comparison",
    }
}

fn outcome(score: &Score, subject: &Subject) -> String {
    let Score { failing, passing, broken, disturbed, .. } = *score;
    let mended = failing - score.still_failing - score.put_off;
    let mut text = match (subject, failing) {
        (Subject::Signal(name), _) => return format!("{} has another value", name.text),
        _ if mended == 0 => "the failure comes later".into(),
        (_, 1) => "the trace no longer fails".into(),
        _ if mended == failing => format!("all {failing} failing runs pass"),
        _ => format!("{mended} of {failing} failing runs pass"),
    };
    text += &match (passing, broken, disturbed) {
        (0, ..) => String::new(),
        (_, 0, 0) => ", and no passing run changes".into(),
        (_, 0, _) => format!(", no passing run fails, and {disturbed} of {passing} have other outputs"),
        _ => format!(", but {broken} of {passing} passing runs now fail"),
    };
    text
}
