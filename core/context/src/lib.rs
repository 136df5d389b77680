//! Writes what an LLM is told of a design and a hunt.
//!
//! This crate does no I/O. The same evidence and budget give the same text, and no text is over its budget.

mod citation;
mod design;
mod digest;
mod excerpt;
mod graph;
mod page;
pub mod patches;
mod progress;
mod proof;
mod record;
mod sources;
mod statement;
pub mod summary;
mod template;

use cairn_hunt::{Evidence, Origin, Problem};
use cairn_model::symbols::Interface;
use cairn_model::syntax::Syntax;
use cairn_model::{Design, NodeId, Trace};

use design::Survey;
use graph::{Graph, Root};
use page::Page;
use progress::Progress;
use sources::Sources;

pub use citation::Citable;
pub use digest::value;
pub use page::{clip, tokens};
pub use template::{METHOD, SCHEMA, TEMPLATE};

/// Where signals start in the order of what is shown, by who names them.
const INSPECTED: u32 = 0;
const TARGET: u32 = 4;
const PROPOSED: u32 = 8;
const ASSUMED: u32 = 10;
/// No signal is shown in fewer tokens than this.
const TOKENS_PER_SIGNAL: u32 = 16;

/// A source or a note.
#[derive(Clone, Debug)]
pub struct Text {
    pub name: String,
    pub text: String,
}

/// What a briefing is made from.
pub struct Material<'m> {
    pub hunt: &'m Evidence,
    pub problem: &'m Problem,
    pub sources: &'m [Text],
    pub syntax: &'m Syntax,
    pub notes: &'m [Text],
    /// Gives a validated trace, from reset.
    pub trace: &'m dyn Fn(Origin) -> Option<Trace>,
    /// Signals whose logic is wanted, besides those that the LLM last asked for.
    pub inspect: &'m [String],
}

/// The system prompt.
pub fn instructions() -> String {
    [METHOD, template::REPLY].concat()
}

/// The user's prompt. With the instructions, it has at most `budget` tokens.
pub fn retrieve(material: &Material, budget: u32) -> String {
    let Material { hunt, problem, .. } = *material;
    let design @ Design { model, symbols } = &problem.design;
    let (room, most) =
        (budget.saturating_sub(tokens(&instructions())), (budget / TOKENS_PER_SIGNAL) as usize);
    let sources =
        &Sources::new(material.sources, material.syntax, matches!(symbols.interface, Interface::Rtl { .. }));
    let graph = Graph::new(design, sources);

    let open: Vec<usize> = hunt.open_properties().collect();
    let bads = if open.is_empty() { problem.target.clone() } else { problem.bads(&open) };
    let target: Vec<NodeId> = bads.iter().map(|&bad| model.bads[bad]).collect();
    let mut page = Page::new(room / 5 * 2);
    page.add("# The problem");
    let heading = match hunt.design.selection.is_for_covers {
        true => "The target is to meet any of these covers:",
        false => "The target is that any of these assertions fails:",
    };
    let listed =
        page.list(heading, bads.iter().map(|&bad| statement::check(&symbols.assertions[bad])), room / 4);
    page.add(&statement::frame(hunt, symbols));
    let root = |&bad: &usize| Root {
        logic: graph.of_check(&symbols.assertions[bad], model.bads[bad]),
        cost: TARGET,
    };
    let mut roots: Vec<Root> = bads[..listed.max(1)].iter().map(root).collect();
    roots.extend(interests(material).map(|(nodes, cost)| Root { logic: graph.of_nodes(nodes), cost }));

    // The assumptions that read the nearest signals come first.
    let near = if model.constraints.len() > 1 { graph.rank(&roots, &target, most) } else { Vec::new() };
    let assumptions = symbols.assumptions.iter().zip(&model.constraints);
    let mut assumptions: Vec<_> =
        assumptions.map(|(check, &node)| (check, graph.of_check(check, node))).collect();
    assumptions.sort_by_cached_key(|(_, logic)| {
        near.iter().take_while(|it| !logic.reads.contains_key(&it.node)).count()
    });
    let lines = assumptions.iter().map(|(check, _)| statement::check(check));
    let listed = page.list("Every run keeps these assumptions:", lines, room / 6);
    roots.extend(assumptions.into_iter().take(listed).map(|(_, logic)| Root { logic, cost: ASSUMED }));

    let ranked = &graph.rank(&roots, &target, most);
    let opening = page.text + &statement::notes(material.notes, ranked, room / 5);
    let proof = proof::text(hunt, (room - tokens(&opening)) / 4);
    let left = room - tokens(&opening) - tokens(&proof);
    let progress =
        Progress { hunt, problem, ranked, trace: material.trace, digests: 0 }.text(left / 5 * 2, left);
    let checks = roots.iter().filter_map(|root| root.logic.lines.first().copied()).collect();
    let design = Survey { design, sources, ranked, checks }.text(&opening, left - tokens(&progress));
    opening + &design + &progress + &proof
}

/// The signals that the LLM asks for, and those in the latest candidates.
fn interests(&Material { hunt, problem, inspect, .. }: &Material) -> [(Vec<NodeId>, u32); 2] {
    let named = |text: &String| -> Vec<NodeId> {
        let paths = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.[]$".contains(c));
        let signal = |path: &str| problem.design.symbols.signals.get(path).map(|signal| signal.node);
        paths.filter_map(|path| signal(path).or_else(|| signal(path.rsplit_once('[')?.0))).collect()
    };
    let asked = hunt.llm_replies.last().into_iter().flat_map(|last| &last.reply.remarks.inspect);
    let event = hunt.graph.waypoints().next_back().map(|(_, waypoint)| waypoint.event);
    let latest = hunt.graph.waypoints().filter(|(_, waypoint)| Some(waypoint.event) == event);
    [
        (inspect.iter().chain(asked).flat_map(named).collect(), INSPECTED),
        (latest.flat_map(|(_, it)| named(&it.candidate().predicate)).collect(), PROPOSED),
    ]
}
