//! Values of registers that the design's structure marks out.

use cairn_sdk::exchange::{Candidate, Evidence};
use cairn_sdk::model::{Bv, Design, Interpreter, NodeId, cone};
use cairn_search::names::Names;
use cairn_search::shape::{Shape, loads};

use crate::{equals, id, plain};

/// How many of the nearest counters, and of the nearest control registers, are looked at.
const REGISTERS: usize = 48;

/// The kinds of landmark, the most promising first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A flag that changes when a long counter meets its limit.
    Carry,
    /// A constant that the design compares a counter with.
    Limit,
    /// A counter's last value before it wraps.
    End,
    /// Any other value of a control register.
    Mode,
}

pub struct Landmark {
    pub kind: Kind,
    pub register: NodeId,
    pub value: u64,
    /// The register's value after reset.
    pub rest: u64,
    pub signal: String,
    pub value_text: String,
    pub rest_text: String,
    pub evidence: Vec<Evidence>,
}

impl Landmark {
    pub fn candidate(&self) -> Candidate {
        let (signal, value) = (&self.signal, plain(&self.value_text));
        let rationale = match self.kind {
            Kind::Carry => {
                format!("{signal} changes when a long counter meets its limit, and the target depends on it.")
            }
            Kind::Limit => format!(
                "The design compares the counter {signal} with {value}, and the target depends on that."
            ),
            Kind::End => format!(
                "The target depends on the counter {signal}, and {value} is its last value before it wraps."
            ),
            Kind::Mode => format!("The target depends on {signal}, which is not {value} after reset."),
        };
        let (id, predicate) = (id(signal, &self.value_text), equals(signal, &self.value_text));
        Candidate { id, predicate, rationale, evidence: self.evidence.clone(), ..Candidate::default() }
    }
}

/// The landmarks in the target's cone of influence, the most promising first.
pub fn all(design: &Design, shape: &Shape) -> Vec<Landmark> {
    let (model, names) = (&design.model, Names::new(design));
    let mut values = Vec::new();
    let mut long_limits = Vec::new();
    for counter in shape.counters.iter().take(REGISTERS) {
        let (limit, end) =
            if counter.width > 2 { (Kind::Limit, Kind::End) } else { (Kind::Mode, Kind::Mode) };
        values.extend(counter.limits.iter().map(|&(value, _)| (limit, counter.node, value)));
        let bounded = |end: &u64| *end != 0 && counter.limits.iter().any(|limit| limit.0 != 0);
        values.extend(counter.ends().filter(|end| !bounded(end)).map(|value| (end, counter.node, value)));
        long_limits.extend(
            counter.limits.iter().filter(|limit| counter.is_long() && limit.0 != 0).map(|limit| limit.1),
        );
    }
    for &register in shape.control.iter().take(REGISTERS) {
        let next = model.states()[model.as_state(register).expect("a register")].next;
        let is_clock = design.symbols.domains().iter().any(|domain| domain.level == register);
        if model.as_const(next).is_some() || is_clock || model.bads.contains(&register) {
            continue;
        } else if model.width(register) == 1 {
            let carries = cone::combinational(model, [next]).iter().any(|node| long_limits.contains(node));
            let kind = if carries { Kind::Carry } else { Kind::Mode };
            values.extend([0, 1].map(|value| (kind, register, value)));
        } else {
            let constants =
                loads(model, register, next).into_iter().filter_map(|leaf| model.as_const(leaf)?.to_u64());
            values.extend(constants.map(|value| (Kind::Mode, register, value)));
        }
    }
    values.sort_by_key(|value| value.0);

    let mut after_reset = Interpreter::new(model, &Default::default());
    let idle: Vec<Bv> = model.inputs().iter().map(|&input| Bv::zero(model.width(input))).collect();
    for _ in 0..design.symbols.reset().map_or(0, |reset| reset.cycles) {
        after_reset.evaluate(&idle);
        after_reset.advance();
    }
    let mut landmarks: Vec<Landmark> = Vec::new();
    for (kind, register, value) in values {
        let rest = after_reset.value(register).bv().to_u64().expect("a word");
        let is_new =
            value != rest && landmarks.iter().all(|known| (known.register, known.value) != (register, value));
        let Some(name) = names.of(register).filter(|_| is_new) else { continue };
        let evidence = name.at.map(|at| Evidence::Source(at.to_string())).into_iter().collect();
        let (value_text, rest_text) = (names.value(register, value), names.value(register, rest));
        let signal = name.text.clone();
        landmarks.push(Landmark { kind, register, value, rest, signal, value_text, rest_text, evidence });
    }
    landmarks
}
