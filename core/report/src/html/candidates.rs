//! The waypoints as a graph, and all candidates as a table.
//!
//! The graph's trunk is the trace, from reset to the target. Every other waypoint that was tried hangs from
//! the one that its searches started at.

use std::collections::BTreeMap;

use cairn_exchange::{Evidence, SourceLine, Status};
use cairn_hunt::{Necessity, Waypoint, WaypointId};

use super::steps::{Row, cycle_link};
use super::{escape, prose};
use crate::words::{self, count};
use crate::{Report, counsel};

/// The most waypoints off the trunk, how deep they nest, and the most rows of the table.
const BRANCHES: usize = 40;
const DEEPEST: usize = 6;
const ROWS: usize = 400;

type Children = BTreeMap<Option<WaypointId>, Vec<WaypointId>>;

fn badge(status: Status) -> String {
    format!("<span class=\"badge {status}\">{status}</span>")
}

impl Report<'_> {
    pub(super) fn graph(&self) -> String {
        let (state, chain) = (self.state, self.chain());
        let is_aside = |id: &WaypointId| chain.iter().all(|(_, sighting)| sighting.waypoint != *id);
        let tried =
            state.graph.waypoints().filter(|(id, waypoint)| !waypoint.jobs.is_empty() && is_aside(id));
        let aside: Vec<WaypointId> = tried.map(|(id, _)| id).collect();
        if chain.is_empty() && aside.is_empty() {
            return String::new();
        }
        let shown = &aside[..aside.len().min(BRANCHES)];
        let mut children = Children::new();
        for &id in shown {
            // A parent is on the trunk or earlier, so the branches make no loop.
            let is_parent = |parent: &WaypointId| !is_aside(parent) || *parent < id && shown.contains(parent);
            let starts =
                state.graph[id].jobs.iter().rev().filter_map(|&job| state.graph[state.job(job).start].last());
            let after = state.graph[id].passed().into_iter().flat_map(|passed| passed.after.iter().copied());
            children.entry(after.chain(starts).find(is_parent)).or_default().push(id);
        }
        let start = if state.is_from_snapshot() { "The snapshot" } else { "Reset" };
        let mut html =
            format!("<li class=\"end\"><b>{start}</b>{}</li>\n", self.branches(&children, None, 0));
        for (number, (_, sighting)) in (1..).zip(&chain) {
            let node = self.node(sighting.waypoint, Some((number, sighting.cycle)), true);
            html += &format!("{node}{}</li>\n", self.branches(&children, Some(sighting.waypoint), 0));
        }
        html += &match self.failed_assertion().zip(state.failure()) {
            Some((check, failure)) => {
                let verb = if check.is_cover { "is met" } else { "fails" };
                format!(
                    "<li class=\"end reached\"><b>{} {verb}</b> in cycle {}</li>\n",
                    escape(&check.name),
                    failure.cycles - 1
                )
            }
            None => "<li class=\"end unreached\"><b>The target</b> is not reached</li>\n".into(),
        };
        let trunk = match chain.is_empty() {
            true => "Each hangs from the one that its searches started at.",
            false => {
                "The trunk is the trace. A <i>guided</i> waypoint was the goal of one search and the start of the next, \
                      and an <i>observed</i> one was recognised afterwards. Branches were tried, and are not on the trace."
            }
        };
        let more = Some(aside.len() - shown.len()).filter(|&more| more > 0);
        let more =
            more.map(|more| format!(" The candidates below have {}.", count(more, "further branch point")));
        format!(
            "<p class=\"note\">{trunk}{}</p>\n<ol class=\"graph\">\n{html}</ol>\n",
            more.unwrap_or_default()
        )
    }

    fn branches(&self, children: &Children, parent: Option<WaypointId>, depth: usize) -> String {
        let Some(own) = children.get(&parent) else { return String::new() };
        let one = |&id: &WaypointId| {
            let (node, below) = (
                self.node(id, None, children.contains_key(&Some(id))),
                self.branches(children, Some(id), depth + 1),
            );
            format!("{node}{below}</li>\n")
        };
        let class = if depth < DEEPEST { "branches" } else { "branches flat" };
        format!("<ul class=\"{class}\">\n{}</ul>", own.iter().map(one).collect::<String>())
    }

    /// Its item is left open. `sighting` is its number on the trunk and its cycle.
    fn node(&self, id: WaypointId, sighting: Option<(usize, u32)>, leads_on: bool) -> String {
        let (waypoint, status) = (&self.state.graph[id], self.state.status(&self.state.graph[id]));
        let (candidate, signals) = (waypoint.candidate(), self.signals_of(waypoint));
        let at = self.line_of(waypoint, &signals);
        let label = sighting.map_or("waypoint".into(), |(number, _)| format!("W{number}"));
        let cycles = sighting.map(|(_, cycle)| (cycle, cycle));
        let row =
            Row { id: format!("waypoint-{id}"), label, trace: 0, cycles, at: at.as_ref(), signals: &signals };
        // With no trace, one that was reached may yet lead on.
        let is_open = self.failures.is_empty() && status == Status::Checked;
        let is_dead_end = !is_open && !candidate.unreachable && status != Status::Proposed;
        let facts = match (sighting, waypoint.sighting) {
            (Some((_, cycle)), Some(seen)) => {
                let necessity =
                    self.necessity(id).filter(|&it| it != Necessity::Unknown).map(|it| format!(" · {it}"));
                let when = cycle_link(&format!("cycle {cycle}"));
                format!("<b>{}</b> {when} · {}{}", row.label, seen.role, necessity.unwrap_or_default())
            }
            _ if leads_on || !is_dead_end => prose::inline(&self.results(waypoint), false),
            _ => format!("<b>dead end</b> · {}", prose::inline(&self.results(waypoint), false)),
        };
        let name = format!("<a href=\"#candidate-{id}\">{}</a>", escape(&candidate.id));
        format!(
            "{}<p>{}<code>{}</code></p><p class=\"note\">{facts} {} {name} {}</p>",
            row.open(&format!("waypoint {status}")),
            escape(&counsel::label(self.state, waypoint)),
            escape(&candidate.predicate),
            badge(status),
            row.source_link()
        )
    }

    /// Those that its predicate names.
    pub(super) fn signals_of(&self, waypoint: &Waypoint) -> Vec<String> {
        let words =
            waypoint.candidate().predicate.split(|c: char| !c.is_alphanumeric() && !"_.$[]".contains(c));
        let signals = &self.problem.design.symbols.signals;
        let known = |word: &str| {
            let mut starts =
                [word].into_iter().chain(word.rmatch_indices(['[', '.']).map(|(end, _)| &word[..end]));
            starts.find(|name| signals.contains_key(*name)).map(String::from)
        };
        words.filter_map(known).collect()
    }

    /// The line that its proposer cites, or else where its first signal is declared.
    fn line_of(&self, waypoint: &Waypoint, signals: &[String]) -> Option<SourceLine> {
        let cited = waypoint.candidate().evidence.iter().find_map(|evidence| {
            let Evidence::Source(span) = evidence else { return None };
            let (file, lines) = span
                .rsplit_once(':')
                .filter(|(file, _)| self.exhibits.texts.iter().any(|it| it.0 == *file))?;
            Some(SourceLine { file: file.into(), line: lines.split('-').next()?.parse().ok()? })
        });
        let declared = signals.iter().find_map(|name| self.problem.design.symbols.signals[name].at.as_ref());
        cited.or(declared.map(|at| SourceLine { file: at.file.clone(), line: at.line }))
    }

    pub(super) fn candidate_table(&self) -> String {
        let all = self.state.graph.waypoints();
        let is_drawn = |(_, waypoint): &(WaypointId, &Waypoint)| {
            waypoint.sighting.is_some() || !waypoint.jobs.is_empty()
        };
        let mut listed: Vec<_> =
            all.clone().filter(is_drawn).chain(all.clone().filter(|it| !is_drawn(it))).take(ROWS).collect();
        listed.sort_by_key(|(id, waypoint)| (waypoint.event, waypoint.rank, *id));
        let rows = listed.into_iter().map(|(id, waypoint)| {
            let candidate = waypoint.candidate();
            let terms = [
                ("after", &candidate.after),
                ("holding", &candidate.holding),
                ("measure", &candidate.measure),
            ];
            let terms = terms.into_iter().filter(|(_, list)| !list.is_empty());
            let terms =
                terms.map(|(name, list)| format!("<br>{name} <code>{}</code>", escape(&list.join(", "))));
            let cited = candidate.evidence.iter().map(|evidence| match evidence {
                Evidence::Event(number) => format!("event {number}"),
                Evidence::Source(span) => escape(span),
            });
            let cited = cited.reduce(|a, b| format!("{a}, {b}")).map(|list| format!("; cites {list}"));
            let proposer = escape(words::proposer(self.state, waypoint));
            let cells = [
                waypoint.rank.to_string(),
                format!(
                    "<code>{}</code><p class=\"note\">{}{}</p>",
                    escape(&candidate.predicate),
                    escape(&candidate.id),
                    terms.collect::<String>()
                ),
                format!(
                    "{}<p class=\"note\">{proposer}, in event {}{}</p>",
                    escape(&counsel::rationale(self.state, waypoint)),
                    waypoint.event,
                    cited.unwrap_or_default()
                ),
                format!(
                    "{}<p class=\"note\">{}</p>",
                    badge(self.state.status(waypoint)),
                    prose::inline(&self.results(waypoint), false)
                ),
            ];
            format!("<tr id=\"candidate-{id}\"><td>{}</td></tr>\n", cells.join("</td><td>"))
        });
        let header = "<tr><th>Rank</th><th>Predicate</th><th>Rationale and proposer</th><th>Status</th></tr>";
        let more =
            if all.len() > ROWS { format!(" report.md has all {}.", all.len()) } else { String::new() };
        let note = format!("A rank is within one proposal, and a rationale is its proposer's word.{more}");
        match rows.collect::<String>() {
            rows if rows.is_empty() => rows,
            rows => format!("<p class=\"note\">{note}</p>\n{}\n", prose::table(header, &rows)),
        }
    }
}
