//! The waypoints as a graph. Its trunk is the trace, from reset to the target. Every other waypoint that was
//! tried hangs from the one that its searches started at.

use std::collections::BTreeMap;

use cairn_exchange::{Evidence, SourceLine, Status};
use cairn_hunt::words::count;
use cairn_hunt::{Necessity, Waypoint, WaypointId};

use super::candidates::badge;
use super::story::{Row, cycle_link};
use crate::document::html::{self, escape};
use crate::findings::{Report, llm};

/// The most waypoints off the trunk, and how deep they nest.
const BRANCHES: usize = 40;
const DEEPEST: usize = 6;
const NO_TRUNK: &str = "Each hangs from the one that its searches started at.";
const TRUNK: &str = "The trunk is the trace. A <i>guided</i> waypoint was the goal of one search and the start of the next, \
                     and an <i>observed</i> one was recognised afterwards. Branches were tried, and are not on the trace.";

type Children = BTreeMap<Option<WaypointId>, Vec<WaypointId>>;

impl Report<'_> {
    pub(super) fn graph(&self) -> String {
        let (hunt, hits) = (self.hunt, self.waypoint_hits());
        let is_aside = |id: &WaypointId| hits.iter().all(|(_, hit)| hit.waypoint != *id);
        let tried = hunt.graph.waypoints().filter(|(_, waypoint)| !waypoint.jobs.is_empty());
        let aside: Vec<WaypointId> = tried.map(|(id, _)| id).filter(is_aside).collect();
        if hits.is_empty() && aside.is_empty() {
            return String::new();
        }
        let shown = &aside[..aside.len().min(BRANCHES)];
        let mut children = Children::new();
        for &id in shown {
            // A parent is on the trunk or earlier, so the branches make no loop.
            let is_parent = |parent: &WaypointId| !is_aside(parent) || *parent < id && shown.contains(parent);
            let starts =
                hunt.graph[id].jobs.iter().rev().filter_map(|&job| hunt.graph[hunt.job(job).start].last());
            let after = hunt.graph[id].passed().into_iter().flat_map(|passed| passed.after.iter().copied());
            children.entry(after.chain(starts).find(is_parent)).or_default().push(id);
        }
        let start = if hunt.is_from_snapshot() { "The snapshot" } else { "Reset" };
        let mut items =
            format!("<li class=\"end\"><b>{start}</b>{}</li>\n", self.branches(&children, None, 0));
        for (number, (_, hit)) in (1..).zip(&hits) {
            let node = self.node(hit.waypoint, Some((number, hit.cycle)), true);
            items += &format!("{node}{}</li>\n", self.branches(&children, Some(hit.waypoint), 0));
        }
        items += &match self.failed_assertion().zip(hunt.failure()) {
            Some((check, failure)) => {
                let verb = if check.is_cover { "is met" } else { "fails" };
                let (name, cycle) = (escape(&check.name), failure.cycles - 1);
                format!("<li class=\"end reached\"><b>{name} {verb}</b> in cycle {cycle}</li>\n")
            }
            None => "<li class=\"end unreached\"><b>The target</b> is not reached</li>\n".into(),
        };
        let mut note = String::from(if hits.is_empty() { NO_TRUNK } else { TRUNK });
        if let more @ 1.. = aside.len() - shown.len() {
            note += &format!(" The candidates below have {}.", count(more, "further branch point"));
        }
        format!("<p class=\"note\">{note}</p>\n<ol class=\"graph\">\n{items}</ol>\n")
    }

    fn branches(&self, children: &Children, parent: Option<WaypointId>, depth: usize) -> String {
        let Some(own) = children.get(&parent) else { return String::new() };
        let one = |&id: &WaypointId| {
            let node = self.node(id, None, children.contains_key(&Some(id)));
            format!("{node}{}</li>\n", self.branches(children, Some(id), depth + 1))
        };
        let class = if depth < DEEPEST { "branches" } else { "branches flat" };
        format!("<ul class=\"{class}\">\n{}</ul>", own.iter().map(one).collect::<String>())
    }

    /// A waypoint's `<li>`, not yet closed. `hit` is its number on the trunk and its cycle.
    fn node(&self, id: WaypointId, hit: Option<(usize, u32)>, leads_on: bool) -> String {
        let (waypoint, status) = (&self.hunt.graph[id], self.hunt.status(&self.hunt.graph[id]));
        let (candidate, signals) = (waypoint.candidate(), self.signals_of(waypoint));
        let at = self.line_of(waypoint, &signals);
        let label = hit.map_or("waypoint".into(), |(number, _)| format!("W{number}"));
        let cycles = hit.map(|(_, cycle)| (cycle, cycle));
        let row =
            Row { id: format!("waypoint-{id}"), label, trace: 0, cycles, at: at.as_ref(), signals: &signals };
        // Without a counterexample, a waypoint that was reached may yet lead to one.
        let is_open = self.failures.is_empty() && status == Status::Checked;
        let is_dead_end = !is_open && !candidate.unreachable && status != Status::Proposed;
        let facts = match (hit, waypoint.hit) {
            (Some((_, cycle)), Some(seen)) => {
                let necessity =
                    self.necessity(id).filter(|&it| it != Necessity::Unknown).map(|it| format!(" · {it}"));
                let when = cycle_link(&format!("cycle {cycle}"));
                format!("<b>{}</b> {when} · {}{}", row.label, seen.role, necessity.unwrap_or_default())
            }
            _ if leads_on || !is_dead_end => html::inlines(&self.job_outcomes(waypoint).into()),
            _ => format!("<b>dead end</b> · {}", html::inlines(&self.job_outcomes(waypoint).into())),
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
