//! A schema: the sources with many candidates written into them, each behind a switch that stays as it starts.
//!
//! It keeps every line where it was, so that a complaint of the front end names the candidates to blame.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{Design, Model, NodeId, Op, Sort, Substitution};

use super::Rig;
use crate::sources::{Edit, Subject};
use crate::templates::{Candidate, HOLE, HOLE_BITS, Host, Wrap};

const SWITCHES: &str = "cairn_switches";

pub struct Schema {
    rig: Rig,
    /// The nodes that select some of the switches, each with the first of those.
    selects: Vec<(NodeId, u32)>,
    holes: Vec<NodeId>,
}

/// The edits that write a batch into the sources, and the switches that turn each candidate on.
pub fn write(batch: &[Candidate]) -> (Vec<Edit>, Vec<Vec<u32>>) {
    let mut hosts: BTreeMap<Host, BTreeSet<&str>> = BTreeMap::new();
    for switch in batch.iter().flat_map(|it| &it.changes).flat_map(|it| &it.switch) {
        hosts.entry(switch.host).or_default().insert(&switch.text);
    }
    // Each host has two switches for how a term is joined, and then one for each text.
    let (mut firsts, mut count) = (BTreeMap::new(), 0);
    for (host, texts) in &hosts {
        firsts.insert(*host, count);
        count += 2 + texts.len() as u32;
    }
    let bits = |candidate: &Candidate| {
        let each = candidate.changes.iter().flat_map(|it| &it.switch).flat_map(|it| {
            let (first, place) = (firsts[&it.host], hosts[&it.host].range(..&*it.text).count() as u32);
            let inverts = matches!(it.host.wrap, Wrap::Term | Wrap::Guard) && it.is_or == it.is_negated;
            [it.is_or.then_some(first), inverts.then_some(first + 1), Some(first + 2 + place)]
        });
        each.flatten().collect()
    };
    let declaration =
        format!(" (* anyconst *) reg [{count}:0] {SWITCHES}; (* anyconst *) reg [{HOLE_BITS}-1:0] {HOLE};");
    let units = BTreeSet::from_iter(hosts.keys().map(|it| (it.file, it.body)));
    let mut edits =
        Vec::from_iter(units.into_iter().map(|(file, at)| insertion(file, at, declaration.clone())));
    let mut wraps =
        Vec::from_iter(hosts.iter().map(|(host, texts)| (host, wrap(host.wrap, firsts[host], texts))));
    wraps.sort_by_key(|(host, _)| (host.start, Reverse(host.end), host.wrap));
    edits.extend(wraps.iter().rev().map(|(host, (_, after))| insertion(host.file, host.end, after.clone())));
    edits.extend(wraps.into_iter().map(|(host, (before, _))| insertion(host.file, host.start, before)));
    (edits, batch.iter().map(bits).collect())
}

fn insertion(file: usize, at: usize, text: String) -> Edit {
    Edit { file, start: at, end: at, text }
}

/// The texts before and after a host whose switches begin at `first`.
fn wrap(wrap: Wrap, first: u32, texts: &BTreeSet<&str>) -> (String, String) {
    let each = |form: fn(String, &str) -> String| -> String {
        (first + 2..).zip(texts).map(|(bit, text)| form(format!("{SWITCHES}[{bit}]"), text)).collect()
    };
    // The term that is switched on, or its opposite. It is 0 if none is.
    let chosen = || {
        let terms = Vec::from_iter(texts.iter().rev().copied()).join(", ");
        format!(
            "((|({SWITCHES}[{}+:{}] & {{{terms} }})) != {SWITCHES}[{}])",
            first + 2,
            texts.len(),
            first + 1
        )
    };
    let added = || each(|switch, text| format!(" if ({switch}) {text} "));
    match wrap {
        Wrap::Before => (format!(" begin{}", added()), " end ".into()),
        Wrap::After => (" begin ".into(), format!("{}end ", added())),
        Wrap::Guard => (format!(" begin if (!{}) ", chosen()), " end ".into()),
        Wrap::Statement => {
            (format!(" begin {}", each(|switch, text| format!("if ({switch}) {text} else "))), " end ".into())
        }
        Wrap::Expression => {
            (format!("({}(", each(|switch, text| format!("{switch} ? {text} : "))), " ))".into())
        }
        Wrap::Term => (
            "((((|(".into(),
            format!(" )) != {SWITCHES}[{first}]) && !{}) != {SWITCHES}[{first}])", chosen()),
        ),
    }
}

/// Whether a complaint of the front end names a line on which a candidate has a switch.
pub fn is_blamed(subject: &Subject, candidate: &Candidate, complaint: &str) -> bool {
    candidate.changes.iter().flat_map(|it| &it.switch).any(|switch| {
        let start = format!("{}:", subject.sources[switch.host.file].path);
        let mut lines = complaint
            .split(&start)
            .skip(1)
            .filter_map(|it| it.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        lines.any(|line: u32| (switch.host.lines.0..=switch.host.lines.1).contains(&line))
    })
}

impl Schema {
    pub fn new(design: &Design, rig: Rig) -> Schema {
        let named = |own: &str| {
            let signals =
                design.symbols.signals.iter().filter(|(name, _)| name.rsplit('.').next() == Some(own));
            Vec::from_iter(signals.map(|(_, signal)| signal.node))
        };
        let switches = BTreeSet::from_iter(named(SWITCHES));
        let select = |node| match *design.model.op(node) {
            Op::Slice { arg, low, .. } if switches.contains(&arg) => Some((node, low)),
            _ => None,
        };
        Schema { rig, selects: design.model.nodes().filter_map(select).collect(), holes: named(HOLE) }
    }

    /// A design that has one candidate in it, and no switch.
    pub fn plain(rig: Rig) -> Schema {
        Schema { rig, selects: Vec::new(), holes: Vec::new() }
    }

    /// The design with some switches on for good.
    pub fn fixed(&self, on: &[u32]) -> Rig {
        self.with_hole(on).0
    }

    /// The same, with the state that holds the free constant.
    pub fn with_hole(&self, on: &[u32]) -> (Rig, NodeId) {
        let mut model = self.rig.model.clone();
        let (one, hole) = (model.boolean(true), model.add_cleared_state(Sort::Bv(HOLE_BITS)));
        (self.specialised(model, &on.iter().map(|&bit| (bit, one)).collect(), hole), hole)
    }

    /// The design with a state for each of some switches, and the others off.
    pub fn switched(&self, bits: impl Iterator<Item = u32>) -> (Rig, BTreeMap<u32, NodeId>) {
        let mut model = self.rig.model.clone();
        let bits = BTreeSet::from_iter(bits).into_iter();
        let states = bits.map(|bit| (bit, model.add_cleared_state(Sort::Bv(1)))).collect();
        let hole = model.number(HOLE_BITS, 0);
        (self.specialised(model, &states, hole), states)
    }

    fn specialised(&self, mut model: Model, bits: &BTreeMap<u32, NodeId>, hole: NodeId) -> Rig {
        let mut substitution: Substitution = self.holes.iter().map(|&it| (it, hole)).collect();
        let off = model.boolean(false);
        for &(select, low) in &self.selects {
            let (width, bit) = (model.width(select), |at| bits.get(&at).copied().unwrap_or(off));
            let value = match bits.range(low..low + width).next() {
                None => model.number(width, 0),
                Some(_) => (low + 1..low + width).fold(bit(low), |below, at| model.concat(bit(at), below)),
            };
            substitution.insert(select, value);
        }
        self.rig.with(model, substitution)
    }
}
