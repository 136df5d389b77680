//! Lists the candidates: small edits to the design's code in the cone of the failure.
//!
//! Each has a *prior*, which is a negative logarithm of how likely it is to be the fix before anything is simulated: the
//! cost of its place, and that of its template.

mod expressions;
mod relevance;
mod scope;
mod site;
mod statements;
mod terms;
mod widths;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use cairn_exchange::Explanation;
use cairn_model::syntax::{Item, Kind};

use crate::sources::{Edit, Fence, Flow, Literal, Module, Subject};
use relevance::Relevance;
use scope::Scope;
use site::Site;

/// The name of the free constant that the solver fills in.
pub const HOLE: &str = "cairn_hole";
pub const HOLE_BITS: u32 = 32;
/// The most statements that get candidates, and the most nodes in one expression.
const MOST_SITES: usize = 1200;
const LARGEST_EXPRESSION: u32 = 500;
/// The most places at which one edit is made, and what that adds to its prior.
const MOST_REPEATS: usize = 8;
const REPEATED: f64 = 1.0;

#[derive(Clone)]
pub struct Candidate {
    pub template: &'static str,
    pub prior: f64,
    pub changes: Vec<Change>,
    /// The literal whose new value the solver has yet to find.
    pub hole: Option<Literal>,
}

#[derive(Clone)]
pub struct Change {
    pub edit: Edit,
    /// How the edit can be switched on while the design runs. Without that, it needs an elaboration of its own.
    pub switch: Option<Switch>,
    /// The names in the flow that now read some others within the cycle, and those others.
    pub targets: Rc<[usize]>,
    pub reads: Reads,
}

/// What an edit reads within the cycle, by numbers in the flow.
#[derive(Clone, Default)]
pub struct Reads {
    /// The names whose final values it needs.
    pub settled: Vec<usize>,
    /// The variables that its own process has assigned before it, whose values so far it needs.
    pub earlier: Vec<usize>,
}

#[derive(Clone)]
pub struct Switch {
    pub host: Host,
    /// The other expression or statement, or the term, on one line.
    pub text: String,
    /// For a term: whether it is joined by `||`, and whether it is negated.
    pub is_or: bool,
    pub is_negated: bool,
}

/// The expression or statement around which switches are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host {
    pub file: usize,
    pub start: usize,
    pub end: usize,
    pub wrap: Wrap,
    /// Where the items of its module begin.
    pub body: usize,
    /// The first and the last line of its statement.
    pub lines: (u32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wrap {
    /// One more statement before or after the host.
    Before,
    After,
    /// A condition for the host, which is a statement.
    Guard,
    /// Another statement or expression in the place of the host.
    Statement,
    Expression,
    /// One more term for the host, which is a condition.
    Term,
}

/// The candidates so far.
#[derive(Default)]
struct Offers {
    candidates: Vec<Candidate>,
    known: HashSet<Vec<Edit>>,
    /// The candidates that make one edit at places that are alike.
    alike: BTreeMap<(usize, String), Vec<usize>>,
}

impl Candidate {
    pub fn edits(&self) -> Vec<Edit> {
        self.changes.iter().map(|it| it.edit.clone()).collect()
    }

    pub fn is_switched(&self) -> bool {
        self.changes.iter().all(|it| it.switch.is_some())
    }
}

impl Offers {
    /// Adds a candidate unless it is known, and gives its place.
    fn add(&mut self, template: &'static str, prior: f64, changes: Vec<Change>) -> Option<usize> {
        let candidate = Candidate { template, prior, changes, hole: None };
        self.known.insert(candidate.edits()).then(|| {
            self.candidates.push(candidate);
            self.candidates.len() - 1
        })
    }

    fn add_repeats(&mut self) {
        for group in
            std::mem::take(&mut self.alike).into_values().filter(|it| (2..=MOST_REPEATS).contains(&it.len()))
        {
            let members = || group.iter().map(|&it| &self.candidates[it]);
            let prior = members().map(|it| it.prior).fold(f64::INFINITY, f64::min) + REPEATED;
            let mut changes = Vec::from_iter(members().map(|it| it.changes[0].clone()));
            // A host shows one of its alternatives at a time.
            if BTreeSet::from_iter(changes.iter().map(|it| it.switch.as_ref().map(|it| it.host))).len()
                < changes.len()
            {
                changes[0].switch = None;
            }
            self.add(self.candidates[group[0]].template, prior, changes);
        }
    }
}

/// The candidates for a failure of some assertions, the likeliest first, and what each name reads within the cycle.
pub fn candidates(
    subject: &Subject,
    fence: &Fence,
    failing: &[usize],
    explanation: &Explanation,
) -> (Vec<Candidate>, Vec<BTreeSet<usize>>) {
    let modules = &subject.modules()[..];
    let flow = &Flow::new(modules);
    let relevance = &Relevance::new(subject, modules, flow, failing, explanation);
    let places = (0..modules.len()).filter(|&it| fence.modules.contains_key(modules[it].name));
    let scopes = Vec::from_iter(places.map(|it| Scope::new(subject, modules, it, flow, fence, relevance)));
    let items = scopes.iter().flat_map(|scope| scope.module.unit.descendants().map(move |it| (scope, it)));
    let mut sites = Vec::from_iter(
        items.filter(|(scope, it)| scope.is_open(*it)).filter_map(|(scope, it)| Site::new(scope, it)),
    );
    sites.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut offers = Offers::default();
    for site in sites.iter().take(MOST_SITES) {
        let operands = site.scope.operands_at(site.statement);
        for root in site.roots().into_iter().filter(|&it| is_plain(site.scope.module, it)) {
            expressions::offer(site, root, &operands, &mut offers);
            terms::offer(site, root, &operands, &mut offers);
        }
        if site.statement.kind == Kind::Assignment && is_plain(site.scope.module, site.statement) {
            statements::offer_for_assignment(site, &operands, &mut offers);
        }
        statements::offer_missing(site, &operands, &mut offers);
    }
    scopes.iter().for_each(|scope| widths::offer(scope, modules, &mut offers));
    offers.add_repeats();
    offers.candidates.sort_by(|a, b| a.prior.total_cmp(&b.prior));
    (offers.candidates, flow.reads_at_once.clone())
}

/// Whether the text of a node can be copied.
fn is_plain(module: &Module, item: Item) -> bool {
    let has_directive =
        ["`if", "`els", "`endif", "`include", "`define"].iter().any(|it| module.source(item).contains(it));
    !item.is_from_macro && !has_directive && item.size <= LARGEST_EXPRESSION
}

/// What the candidate at some place in an order of likelihood costs more than the first.
fn by_rank(rank: usize) -> f64 {
    (1.0 + rank as f64).ln()
}
