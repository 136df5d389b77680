//! The few operators to which all others come down, as interned terms.

use std::collections::BTreeSet;
use std::hash::Hash;

use cairn_model::{Model, NodeId, Substitution, cone};
use rustc_hash::FxHashMap;

use super::flow::{Flow, Variables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seq(usize);
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prop(usize);
/// A node for each local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Values(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sequence {
    /// The sequence that matches no cycles, and nothing else.
    Empty,
    Cycle(NodeId),
    /// The cycles up to the next in which the first bit, a clock's tick, is 1. The second must be 1 then.
    Sampled(NodeId, NodeId),
    /// A concatenation with `##1`. The first operand is never a concatenation itself.
    Concat(Seq, Seq),
    /// A fusion with `##0`.
    Fuse(Seq, Seq),
    /// Any one of these sequences. With none, it never matches.
    Either(Vec<Seq>),
    Intersect(Seq, Seq),
    And(Seq, Seq),
    FirstMatch(Seq),
    Repeat(Seq, u32, Option<u32>),
    /// A sequence at whose match a variable gets a value.
    Assign(Seq, usize, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Holds(Seq),
    Not(Prop),
    And(Prop, Prop),
    Implies(Seq, Prop),
    /// A weak `until`. With no end, it is `always`.
    Until(Prop, Option<Prop>),
    /// `accept_on`.
    Accept(NodeId, Prop),
}

/// What is plain from the form of a sequence.
#[derive(Clone, Copy)]
pub struct Facts {
    /// A lower bound on the cycles of a match. It is zero only if an empty match exists.
    pub shortest: u32,
    /// Whether nothing limits the ticks of a match.
    pub is_endless: bool,
    pub flow: Flow,
}

pub struct Interned<T> {
    pub items: Vec<T>,
    places: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Interned<T> {
    pub fn new() -> Interned<T> {
        Interned { items: Vec::new(), places: FxHashMap::default() }
    }

    pub fn add(&mut self, item: T) -> usize {
        *self.places.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

pub struct Terms<'m> {
    pub model: &'m mut Model,
    /// The nodes by which conditions read the local variables.
    pub variables: Vec<NodeId>,
    sequences: Interned<Sequence>,
    facts: Vec<Facts>,
    properties: Interned<Property>,
    flows: Vec<Flow>,
    values: Interned<Vec<NodeId>>,
    substitutions: FxHashMap<Values, Substitution>,
    node_reads: FxHashMap<NodeId, Variables>,
}

impl<'m> Terms<'m> {
    pub const EMPTY: Seq = Seq(0);
    pub const NEVER: Seq = Seq(1);
    /// The values in which each variable is as it was when the cycle began.
    pub const KEPT: Values = Values(0);

    pub fn new(model: &'m mut Model, variables: &[NodeId]) -> Terms<'m> {
        let mut terms = Terms {
            model,
            variables: variables.to_vec(),
            sequences: Interned::new(),
            facts: Vec::new(),
            properties: Interned::new(),
            flows: Vec::new(),
            values: Interned::new(),
            substitutions: FxHashMap::default(),
            node_reads: FxHashMap::default(),
        };
        terms.intern(Sequence::Empty);
        terms.intern(Sequence::Either(Vec::new()));
        terms.values.add(variables.to_vec());
        terms
    }

    pub fn sequence(&self, seq: Seq) -> &Sequence {
        &self.sequences.items[seq.0]
    }

    pub fn property(&self, prop: Prop) -> Property {
        self.properties.items[prop.0]
    }

    pub fn may_be_empty(&self, seq: Seq) -> bool {
        self.facts[seq.0].shortest == 0
    }

    pub fn facts(&self, seq: Seq) -> Facts {
        self.facts[seq.0]
    }

    /// The ticks that the conditions of a sequence wait for.
    pub fn ticks(&mut self, seq: Seq) -> BTreeSet<NodeId> {
        use Sequence::*;
        let (mut ticks, mut open, mut seen) = (BTreeSet::new(), vec![seq], BTreeSet::new());
        while let Some(seq) = open.pop() {
            match self.sequences.items[seq.0] {
                _ if !seen.insert(seq) => {}
                Empty => {}
                Cycle(_) => ticks.extend([self.model.boolean(true)]),
                Sampled(tick, _) => ticks.extend([tick]),
                Concat(a, b) | Fuse(a, b) | Intersect(a, b) | And(a, b) => open.extend([a, b]),
                Either(ref choices) => open.extend(choices),
                FirstMatch(inner) | Repeat(inner, ..) | Assign(inner, ..) => open.push(inner),
            }
        }
        ticks
    }

    pub fn flow(&self, prop: Prop) -> Flow {
        self.flows[prop.0]
    }

    /// The number of terms and values, as a measure of the memory that they take.
    pub fn count(&self) -> usize {
        self.facts.len() + self.flows.len() + self.values.items.len() * self.variables.len()
    }

    pub fn values(&self, values: Values) -> &[NodeId] {
        &self.values.items[values.0]
    }

    pub fn with_values(&mut self, values: Vec<NodeId>) -> Values {
        Values(self.values.add(values))
    }

    /// A node as it is while the variables have these values.
    pub fn evaluate(&mut self, node: NodeId, values: Values) -> NodeId {
        if values == Terms::KEPT || self.reads(node) == 0 {
            return node;
        }
        let pairs = || self.variables.iter().copied().zip(self.values.items[values.0].clone()).collect();
        self.substitutions.entry(values).or_insert_with(pairs).apply(self.model, node)
    }

    /// The sequence that matches any one cycle.
    pub fn any(&mut self) -> Seq {
        let always = self.model.boolean(true);
        self.seq(Sequence::Cycle(always))
    }

    /// The sequence that matches up to the next tick, if a condition holds then.
    pub fn sampled(&mut self, tick: NodeId, condition: NodeId) -> Seq {
        let always = self.model.boolean(true);
        self.seq(if tick == always { Sequence::Cycle(condition) } else { Sequence::Sampled(tick, condition) })
    }

    /// The sequence that matches any `min` to `max` ticks.
    pub fn gap(&mut self, tick: NodeId, min: u32, max: Option<u32>) -> Seq {
        let always = self.model.boolean(true);
        let once = self.sampled(tick, always);
        self.seq(Sequence::Repeat(once, min, max))
    }

    pub fn concat(&mut self, parts: &[Seq]) -> Seq {
        parts.iter().rfold(Terms::EMPTY, |rest, &part| self.seq(Sequence::Concat(part, rest)))
    }

    /// Interns a sequence, in a form that many equal ones share, which keeps the automaton finite and small.
    pub fn seq(&mut self, sequence: Sequence) -> Seq {
        use Sequence::*;
        let (empty, never) = (Terms::EMPTY, Terms::NEVER);
        match sequence {
            Concat(a, b) | Fuse(a, b) | Intersect(a, b) | And(a, b) if a == never || b == never => never,
            Concat(a, b) | And(a, b) if a == empty => b,
            Concat(a, b) | And(a, b) if b == empty => a,
            Fuse(a, b) if a == empty || b == empty => never,
            Intersect(a, b) if a == empty || b == empty => {
                let both_may_be_empty = self.may_be_empty(a) && self.may_be_empty(b);
                if both_may_be_empty { empty } else { never }
            }
            Concat(mut head, tail) if matches!(self.sequence(head), Concat(..)) => {
                let mut parts = Vec::new();
                while let Concat(first, rest) = *self.sequence(head) {
                    parts.push(first);
                    head = rest;
                }
                parts.extend([head, tail]);
                self.concat(&parts)
            }
            Either(choices) => {
                let flat = |&seq: &Seq| {
                    if let Either(inner) = self.sequence(seq) { inner.clone() } else { vec![seq] }
                };
                let mut choices: Vec<Seq> = choices.iter().flat_map(flat).collect();
                choices.sort();
                choices.dedup();
                if let [only] = choices[..] { only } else { self.intern(Either(choices)) }
            }
            FirstMatch(inner) if self.may_be_empty(inner) => empty,
            FirstMatch(inner) | Assign(inner, ..) if inner == never => never,
            Repeat(_, _, Some(0)) => empty,
            Repeat(inner, 1, Some(1)) => inner,
            Repeat(inner, 1.., max) if self.may_be_empty(inner) => self.intern(Repeat(inner, 0, max)),
            sequence => self.intern(sequence),
        }
    }

    pub fn prop(&mut self, property: Property) -> Prop {
        let flow = match property {
            Property::Not(inner) if let Property::Not(twice) = self.property(inner) => return twice,
            Property::Holds(seq) => self.facts(seq).flow,
            Property::Not(p) | Property::Until(p, None) | Property::Accept(_, p) => self.flow(p),
            Property::And(p, q) | Property::Until(p, Some(q)) => self.flow(p).or(self.flow(q)),
            Property::Implies(seq, p) => self.facts(seq).flow.then(self.flow(p)),
        };
        let place = self.properties.add(property);
        self.flows.resize(self.properties.items.len(), flow);
        Prop(place)
    }

    pub fn not(&mut self, prop: Prop) -> Prop {
        self.prop(Property::Not(prop))
    }

    pub fn or(&mut self, p: Prop, q: Prop) -> Prop {
        let (not_p, not_q) = (self.not(p), self.not(q));
        let neither = self.prop(Property::And(not_p, not_q));
        self.not(neither)
    }

    /// `reject_on`.
    pub fn reject(&mut self, condition: NodeId, prop: Prop) -> Prop {
        let missed = self.not(prop);
        let accepted = self.prop(Property::Accept(condition, missed));
        self.not(accepted)
    }

    pub fn and(&mut self, p: Prop, q: Prop) -> Prop {
        self.prop(Property::And(p, q))
    }

    fn intern(&mut self, sequence: Sequence) -> Seq {
        if let Some(&place) = self.sequences.places.get(&sequence) {
            return Seq(place);
        }
        let facts = self.facts_of(&sequence);
        self.facts.push(facts);
        Seq(self.sequences.add(sequence))
    }

    fn facts_of(&mut self, sequence: &Sequence) -> Facts {
        use Sequence::*;
        let facts = |shortest, is_endless, flow| Facts { shortest, is_endless, flow };
        match *sequence {
            Empty => facts(0, false, Flow::default()),
            Cycle(node) | Sampled(_, node) => facts(1, false, Flow::reading(self.reads(node))),
            Concat(a, b) | Fuse(a, b) | Intersect(a, b) | And(a, b) => {
                let (a, b) = (self.facts(a), self.facts(b));
                let (longer, is_endless) = (a.shortest.max(b.shortest), a.is_endless || b.is_endless);
                let in_turn = a.shortest.saturating_add(b.shortest);
                let overlapping = a.shortest.max(1).saturating_add(b.shortest.saturating_sub(1));
                match sequence {
                    Concat(..) => facts(in_turn, is_endless, a.flow.then(b.flow)),
                    Fuse(..) => facts(overlapping, is_endless, a.flow.then(b.flow)),
                    And(..) => facts(longer, is_endless, a.flow.and(b.flow)),
                    _ => facts(longer, a.is_endless && b.is_endless, a.flow.and(b.flow)),
                }
            }
            Either(ref choices) => {
                let either = |a: Facts, b: Facts| {
                    facts(a.shortest.min(b.shortest), a.is_endless || b.is_endless, a.flow.or(b.flow))
                };
                let all = choices.iter().map(|&choice| self.facts(choice)).reduce(either);
                all.unwrap_or(facts(u32::MAX, false, Flow::default()))
            }
            FirstMatch(inner) => self.facts(inner),
            Repeat(inner, min, max) => {
                let Facts { shortest, is_endless, flow } = self.facts(inner);
                let flow = if max == Some(1) { flow } else { flow.then(flow) };
                let flow = if min == 0 { flow.or(Flow::default()) } else { flow };
                facts(shortest.saturating_mul(min), is_endless || max.is_none(), flow)
            }
            Assign(inner, variable, value) => {
                let Facts { shortest, is_endless, flow } = self.facts(inner);
                facts(shortest.max(1), is_endless, flow.then(Flow::assigning(variable, self.reads(value))))
            }
        }
    }

    fn reads(&mut self, node: NodeId) -> Variables {
        if self.variables.is_empty() {
            return 0;
        }
        *self.node_reads.entry(node).or_insert_with(|| {
            let cone = cone::combinational(self.model, [node]);
            let read = (0..).zip(&self.variables).filter(|(_, variable)| cone.contains(variable));
            read.map(|(bit, _)| 1 << bit).sum()
        })
    }
}
