//! What is known of a design before any change is tried.

use std::collections::BTreeMap;

use cairn_sdk::model::symbols::Symbols;
use cairn_sdk::model::{Design, NodeId, cone};
use rustc_hash::FxHashSet;

use super::change::Site;
use super::clues::{Clue, clues};
use super::flow::Flow;
use super::logic::{Logic, Watched, near};
use super::scopes::{Role, Scopes, unit_of};
use super::sites::{Finder, Found};
use super::terms::{TermId, Terms};
use crate::sources::Line;
use crate::unshare;
use crate::walk::Tally;
use crate::words::Words;

/// The cost of a guard for each factor of e in the lines to where its term is otherwise used, and the usual number.
const DISTANCE: (f64, f64) = (0.5, 40.0);
/// The cost of a guard that the check itself reads, which most often only hides the failure.
const CHECKED: f64 = 0.7;
/// The cost of a guard that its own site feeds. That would be a loop, unless the term is read before it is final.
const LOOPING: f64 = 7.0;

pub struct Study {
    pub(super) symbols: &'static Symbols,
    pub(super) logic: Logic,
    pub(super) flow: Flow,
    pub(super) terms: Terms,
    pub(super) sites: Vec<Site>,
    pub(super) found: Vec<Found>,
    pub(super) clues: BTreeMap<Line, Clue>,
    /// The tally of each gate that the subject or an assumption depends on.
    pub(super) tallies: Vec<Tally>,
    /// The nodes that the subject reads within a cycle.
    pub(super) checked: FxHashSet<NodeId>,
}

impl Study {
    /// `name` is that of a subject which is a signal.
    pub fn new(
        design: &'static Design,
        words: &Words,
        (subject, name): (NodeId, Option<&str>),
        tallies: Vec<Tally>,
    ) -> Study {
        let (symbols, is_near) = (&design.symbols, near(&design.model, subject));
        let watched = Watched::new(design, subject, &is_near);
        let circuit = unshare::build(design, words, subject, name, &watched.nodes());
        let is_named =
            |&gate: &usize| !circuit[gate].sort.is_array() && words.name(&circuit, gate, None).is_some();
        let registers = circuit.registers.iter().map(|it| it.gate).filter(is_named).collect();
        let mut logic = Logic::new(design, circuit, &watched, registers);
        let (scopes, flow) = (Scopes::new(symbols, &logic), Flow::new(&mut logic));
        // A checker's count of bad cycles stands still once the design is right.
        logic.ignore_registers(|gate| scopes.roles[gate] == Role::Checker);
        let lines: FxHashSet<_> =
            logic.circuit.gates[..tallies.len()].iter().filter_map(|gate| gate.line).collect();
        let units = lines.into_iter().map(|line| unit_of(symbols, line)).collect();
        let mut terms = Terms::new(symbols, &mut logic.model, &units, &is_near);
        terms.add_code(symbols, &logic, &scopes, &flow);
        terms.add_mirrors(symbols, &mut logic);
        let (found, constants, feeds) = Default::default();
        let finder = Finder {
            symbols,
            logic: &logic,
            scopes: &scopes,
            terms: &mut terms,
            tallies: &tallies,
            found,
            feeds,
            constants,
        };
        let (sites, found) = finder.find().into_iter().unzip();
        let clues = clues(symbols, &logic, &scopes, &tallies);
        let checked = cone::combinational(&design.model, [subject]).into_iter().collect();
        Study { symbols, logic, flow, terms, sites, found, clues, tallies, checked }
    }

    /// Whether a site feeds a term within a cycle.
    pub(super) fn feeds(&self, site: usize, term: TermId) -> bool {
        let site = &self.sites[site];
        self.terms.node(term, site.uses[0].place).is_some_and(|it| site.feeds.binary_search(&it).is_ok())
    }

    /// The cost of a term as the guard of a site.
    pub(super) fn guard_cost(&self, site: usize, term: TermId) -> f64 {
        let (own, at) = (&self.terms[term], &self.sites[site]);
        let nearest = own.used.iter().map(|it| it.abs_diff(at.line.number)).min();
        let is_checked = self.terms.node(term, at.uses[0].place).is_some_and(|it| self.checked.contains(&it));
        own.cost
            + nearest.map_or(0.0, |lines| DISTANCE.0 * (f64::from(lines + 5) / DISTANCE.1).ln())
            + f64::from(is_checked) * CHECKED
            + f64::from(self.feeds(site, term)) * LOOPING
    }
}
