//! The waypoints as a graph. Its trunk is the trace, from reset to the target. Every other waypoint that was
//! tried hangs from the one that its searches started at.

use std::collections::BTreeMap;

use cairn_exchange::{Evidence, SourceLine, Status};
use cairn_hunt::words::count;
use cairn_hunt::{Necessity, Waypoint, WaypointHit, WaypointId};

use super::candidates::badge;
use super::story::{Row, cycle_link};
use crate::document::html::{self, escape};
use crate::findings::{Report, llm};

/// The most waypoints off the trunk, and how deep they nest.
const BRANCHES: usize = 40;
const DEEPEST: usize = 6;
const NO_TRUNK: &str = "Each hangs from the one that its searches started at.";
const TRUNK: &str = "The trunk is the trace. A <i>guided</i> waypoint was the goal of one search and the start of the next, \
                     and an <i>observed</i> one was recognised afterwards.";

type Children = BTreeMap<Option<WaypointId>, Vec<WaypointId>>;

impl Report<'_> {
    /// The graph of a hunt with one verdict: its trace, if it has one, and all else that was tried.
    pub(super) fn graph(&self) -> String {
        let end = match self.failures.is_empty() {
            true => "<li class=\"end unreached\"><b>The target</b> is not reached</li>\n".into(),
            false => self.graph_end(0),
        };
        self.draw_graph(0, &self.waypoint_hits(0), &self.off_the_traces(), &end)
    }

    /// The waypoints on one trace among many.
    pub(super) fn trunk(&self, cex: usize) -> String {
        self.draw_graph(cex, &self.waypoint_hits(cex), &[], &self.graph_end(cex))
    }

    /// The waypoints that were tried, and lie on none of many traces.
    pub(super) fn branches_alone(&self) -> String {
        self.draw_graph(0, &[], &self.off_the_traces(), "")
    }

    fn off_the_traces(&self) -> Vec<WaypointId> {
        let waypoints = self.hunt.graph.waypoints();
        waypoints.filter(|(_, it)| !it.jobs.is_empty() && it.hit.is_none()).map(|(id, _)| id).collect()
    }

    fn graph_end(&self, cex: usize) -> String {
        let (check, cycle) = (self.check_of(cex), self.failures[cex].trace().inputs.len() - 1);
        let verb = if check.is_cover { "is met" } else { "fails" };
        format!("<li class=\"end reached\"><b>{} {verb}</b> in cycle {cycle}</li>\n", escape(&check.name))
    }

    fn draw_graph(
        &self,
        cex: usize,
        hits: &[(&Waypoint, WaypointHit)],
        aside: &[WaypointId],
        end: &str,
    ) -> String {
        if hits.is_empty() && aside.is_empty() {
            return String::new();
        }
        let (hunt, shown, mut children) = (self.hunt, &aside[..aside.len().min(BRANCHES)], Children::new());
        for &id in shown {
            // A parent is on the trunk or earlier, so the branches make no loop.
            let is_parent = |parent: &WaypointId| {
                hits.iter().any(|(_, hit)| hit.waypoint == *parent) || *parent < id && shown.contains(parent)
            };
            let starts =
                hunt.graph[id].jobs.iter().rev().filter_map(|&job| hunt.graph[hunt.job(job).start].last());
            let after = hunt.graph[id].passed().into_iter().flat_map(|passed| passed.after.iter().copied());
            children.entry(after.chain(starts).find(is_parent)).or_default().push(id);
        }
        let start = if hunt.is_from_snapshot() { "The snapshot" } else { "Reset" };
        let mut items =
            format!("<li class=\"end\"><b>{start}</b>{}</li>\n", self.branches(&children, None, 0));
        for (number, (_, hit)) in (1..).zip(hits) {
            let node = self.trunk_node(cex, number, hit);
            items += &format!("{node}{}</li>\n", self.branches(&children, Some(hit.waypoint), 0));
        }
        let mut note = String::from(if hits.is_empty() { NO_TRUNK } else { TRUNK });
        if !hits.is_empty() && !aside.is_empty() {
            note += " Branches were tried, and are not on the trace.";
        }
        if let more @ 1.. = aside.len() - shown.len() {
            note += &format!(" The candidates below have {}.", count(more, "further branch point"));
        }
        format!("<p class=\"note\">{note}</p>\n<ol class=\"graph\">\n{items}{end}</ol>\n")
    }

    fn branches(&self, children: &Children, parent: Option<WaypointId>, depth: usize) -> String {
        let Some(own) = children.get(&parent) else { return String::new() };
        let one = |&id: &WaypointId| {
            let node = self.branch_node(id, children.contains_key(&Some(id)));
            format!("{node}{}</li>\n", self.branches(children, Some(id), depth + 1))
        };
        let class = if depth < DEEPEST { "branches" } else { "branches flat" };
        format!("<ul class=\"{class}\">\n{}</ul>", own.iter().map(one).collect::<String>())
    }

    fn trunk_node(&self, cex: usize, number: usize, hit: &WaypointHit) -> String {
        let necessity = self.hunt.necessity(&self.hunt.counterexamples[cex], hit.waypoint);
        let necessity =
            if necessity == Necessity::Unknown { String::new() } else { format!(" · {necessity}") };
        let (label, when) = (format!("W{number}"), cycle_link(&format!("cycle {}", hit.cycle)));
        let facts = format!("<b>{label}</b> {when} · {}{necessity}", hit.role);
        self.node(hit.waypoint, label, Some((cex, hit.cycle)), &facts)
    }

    fn branch_node(&self, id: WaypointId, leads_on: bool) -> String {
        let (waypoint, status) = (&self.hunt.graph[id], self.hunt.status(&self.hunt.graph[id]));
        // While a property has no counterexample, a waypoint that was reached may yet lead to one.
        let is_open = status == Status::Checked && (self.failures.is_empty() || !self.hunt.is_settled());
        let is_dead_end =
            !is_open && !leads_on && !waypoint.candidate().unreachable && status != Status::Proposed;
        let outcomes = html::inlines(&self.job_outcomes(waypoint).into());
        let facts = if is_dead_end { format!("<b>dead end</b> · {outcomes}") } else { outcomes };
        self.node(id, "waypoint".into(), None, &facts)
    }

    /// A waypoint's `<li>`, not yet closed. `hit` is the trace that it lies on, and its cycle there.
    fn node(&self, id: WaypointId, label: String, hit: Option<(usize, u32)>, facts: &str) -> String {
        let (waypoint, status) = (&self.hunt.graph[id], self.hunt.status(&self.hunt.graph[id]));
        let (candidate, signals) = (waypoint.candidate(), self.signals_of(waypoint));
        let (at, trace) = (self.line_of(waypoint, &signals), hit.map_or(0, |(cex, _)| cex));
        let cycles = hit.map(|(_, cycle)| (cycle, cycle));
        let row = Row {
            id: format!("waypoint-{trace}-{id}"),
            label,
            trace,
            cycles,
            at: at.as_ref(),
            signals: &signals,
        };
        let name = format!("<a href=\"#candidate-{id}\">{}</a>", escape(&candidate.id));
        let (author, predicate) = (escape(&llm::label(self.hunt, waypoint)), escape(&candidate.predicate));
        let note = format!("<p class=\"note\">{facts} {} {name} {}</p>", badge(status), row.source_link());
        format!("{}<p>{author}<code>{predicate}</code></p>{note}", row.open(&format!("waypoint {status}")))
    }

    /// The source line that a waypoint's proposer cites, or else where its first signal is declared.
    fn line_of(&self, waypoint: &Waypoint, signals: &[String]) -> Option<SourceLine> {
        let cited = waypoint.candidate().evidence.iter().find_map(|evidence| {
            let Evidence::Source(span) = evidence else { return None };
            let (file, lines) = span.rsplit_once(':')?;
            let (file, _) = self.artefacts.texts.iter().find(|it| it.0 == file)?;
            Some(SourceLine { file: file.clone(), line: lines.split('-').next()?.parse().ok()? })
        });
        let declared = signals.iter().find_map(|name| self.problem.design.symbols.signals[name].at.as_ref());
        cited.or(declared.map(|at| SourceLine { file: at.file.clone(), line: at.line }))
    }
}
