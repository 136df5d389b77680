//! `report.md`.

use std::collections::BTreeMap;

use cairn_hunt::{Necessity, StartId, Waypoint};
use cairn_model::symbols::Check;

use crate::Report;
use crate::markup::{LISTED, cell, code, codes, table, text};
use crate::words::{self, count, seconds};

/// The sections that `report.html` draws in its own way, adds to, or begins its records with.
pub const STORY: &str = "## The story";
pub const SUSPECTS: &str = "## Suspects";
pub const WAYS: [&str; 2] = ["## The way to the failure", "## The way to the cover"];
pub const PROOFS: &str = "## Proofs";
pub const CHANGES: &str = "## Changes to the problem";
pub const CANDIDATES: &str = "## All candidates";
pub const SEARCH: &str = "## The search";

impl Report<'_> {
    pub(crate) fn markdown(&self) -> String {
        let filled = self.sections().into_iter().filter(|(_, blocks)| !blocks.is_empty());
        filled
            .map(|(title, blocks)| format!("{title}\n\n{}\n", blocks.join("\n\n")))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Titles and blocks. `report.html` has the same words.
    pub(crate) fn sections(&self) -> Vec<(&'static str, Vec<String>)> {
        vec![
            ("# Hunt report", self.verdict()),
            ("## Targets", self.targets()),
            ("## Where the hunt started", self.outset().iter().map(|line| text(line)).collect()),
            ("## How far it came", self.distance()),
            ("## What blocked it", self.obstacles()),
            ("## What to try next", self.advice()),
            (STORY, self.story()),
            (SUSPECTS, self.suspects()),
            (WAYS[usize::from(self.state.design.aim.is_for_covers)], self.way()),
            ("## Assumptions", self.scope()),
            (
                "## Assumptions that may be too tight",
                self.conflicts().iter().map(|line| text(line)).collect(),
            ),
            (PROOFS, self.proofs()),
            ("## Left out of the model", self.omissions()),
            (CHANGES, self.changes()),
            ("## Legality of the trace", self.legality()),
            (CANDIDATES, self.candidates()),
            ("## The language model", self.model_markdown()),
            (SEARCH, self.search()),
            ("## Evidence", self.evidence()),
        ]
    }

    fn verdict(&self) -> Vec<String> {
        let mut blocks = vec![format!("**{}**", text(&self.headline()))];
        let source = self.failed_assertion().and_then(|assertion| assertion.text.as_deref());
        let first = self.failed_assertion().filter(|_| !self.state.cases.is_empty());
        blocks.extend(first.map(|it| {
            format!(
                "The first trace is that of {}. The waypoints and legality below are its own.",
                code(&it.name)
            )
        }));
        blocks.extend(source.map(|source| format!("The {} is {}.", self.kind(), code(source))));
        blocks.extend(
            self.traces
                .first()
                .map(|trace| format!("The trace is in {}.", codes(trace.files.iter().map(|file| file.0)))),
        );
        let is_shown = !self.exhibits.deciding.is_empty() || !self.traces.is_empty();
        blocks
            .extend(is_shown.then(|| format!("{} is for checking this without cairn.", code("reproduce/"))));
        blocks.extend(self.frame().sentence().map(|words| text(&words)));
        blocks.extend(self.configuration());
        blocks.extend(self.state.design.warnings.iter().map(|warning| format!("Warning: {}", text(warning))));
        blocks.push("cairn is a debugger. This report signs nothing off.".into());
        blocks
    }

    fn configuration(&self) -> Option<String> {
        let given = |kind| self.given(kind).into_iter().map(|(name, value)| format!("{name}={value}"));
        let parameters: Vec<String> = given("parameters").collect();
        let defines: Vec<String> = ["FORMAL".into()].into_iter().chain(given("defines")).collect();
        let design = self.top().map(|_| {
            let set =
                if parameters.is_empty() { "its default parameters".into() } else { codes(&parameters) };
            format!("It is read with {set}, and with {} defined.", codes(&defines))
        });
        let target = &self.state.design.target;
        let target = (target.len() > 1 && self.state.cases.is_empty())
            .then(|| format!("The target is any of {}.", codes(target)));
        design.into_iter().chain(target).reduce(|design, target| format!("{design} {target}"))
    }

    fn targets(&self) -> Vec<String> {
        let rows = self.rows().into_iter().map(|row| {
            let (verdict, folder) = (row.conclusion.verdict.to_string(), row.folder.as_deref().map(cell));
            [text(&words::located(row.check)), verdict, text(&row.detail()), folder.unwrap_or_default()]
        });
        table(["Target", "Verdict", "Detail", "Trace"], rows).into_iter().collect()
    }

    fn omissions(&self) -> Vec<String> {
        let rows = self
            .problem
            .design
            .symbols
            .omissions
            .iter()
            .map(|it| [text(&words::located(&it.check)), crate::scope::kind(it).into(), text(&it.why)]);
        table(["Name", "Kind", "Why"], rows).into_iter().collect()
    }

    fn way(&self) -> Vec<String> {
        let rows = self.chain().into_iter().map(|(waypoint, sighting)| {
            let candidate = waypoint.candidate();
            let necessity = self.necessity(sighting.waypoint).unwrap_or(Necessity::Unknown);
            let evidence = crate::proofs::evidence(necessity).map(|path| format!(": {}", cell(&path)));
            [
                sighting.cycle.to_string(),
                text(&candidate.id),
                cell(&candidate.predicate),
                sighting.role.to_string(),
                format!("{necessity}{}", evidence.unwrap_or_default()),
                text(&crate::counsel::rationale(self.state, waypoint)),
            ]
        });
        let note = "A `guided` waypoint was the goal of one search and the start of the next. An `observed` one was \
                    recognised afterwards. One is `necessary` if a checked certificate shows that every such failure \
                    meets its predicate, and `avoidable` if the kernel has replayed one that does not. \
                    `cairn resume --necessity SECONDS` spends more time on that. A rationale is its proposer's word.";
        table(["Cycle", "Waypoint", "Predicate", "Role", "Necessity", "Rationale"], rows)
            .map_or(Vec::new(), |table| vec![table, note.into()])
    }

    fn scope(&self) -> Vec<String> {
        let row = |Check { name, text: source, at, .. }: Check| {
            [
                text(&name),
                source.as_deref().map(cell).unwrap_or_default(),
                at.map(|at| text(&at.to_string())).unwrap_or_default(),
            ]
        };
        let listed = table(["Name", "Statement", "Source"], self.assumptions().into_iter().map(row));
        let mut blocks = vec![listed.unwrap_or("There are none.".into())];
        let is_in_rtl = self.top().is_some() && self.assumptions().iter().any(|check| check.at.is_some());
        blocks.extend(is_in_rtl.then(|| "A statement applies only where the code around it runs it.".into()));
        let free = self.unconstrained_inputs();
        blocks.extend((!free.is_empty()).then(|| format!("No assumption reads {} directly.", codes(free))));
        blocks.push("Whether the assumptions capture the real protocol is for the engineer to judge.".into());
        blocks
    }

    fn changes(&self) -> Vec<String> {
        let requests = self.state.dockets().map(|(number, docket, standing)| {
            let diff: Vec<_> = docket.request.diff.iter().map(|line| cell(line)).collect();
            let decision = docket.decision.as_ref().map(|(decision, stamp)| {
                format!("{} {}", cell(stamp.author.as_deref().unwrap_or_default()), text(&decision.reason))
            });
            let reason = text(&docket.request.reason);
            [
                number.to_string(),
                diff.join("<br>"),
                reason,
                standing.to_string(),
                decision.unwrap_or_default(),
            ]
        });
        let revisions = self.state.revisions().enumerate().map(|(number, state)| {
            let it = if number == 0 { self.state.original_conclusion() } else { state.conclusion() };
            [
                number.to_string(),
                cell(&state.design.revision),
                format!("{} ({})", it.verdict, text(&it.reason)),
            ]
        });
        let revisions =
            table(["Revision", "Model", "Verdict"], revisions).filter(|_| !self.state.earlier.is_empty());
        table(["Request", "Diff", "Reason", "Status", "Decided by"], requests)
            .into_iter()
            .chain(revisions)
            .collect()
    }

    fn legality(&self) -> Vec<String> {
        let Some(trace) = self.traces.first() else { return Vec::new() };
        let reachable = match self.state.is_from_snapshot() {
            true => "reachable from the snapshot, which is not known to be reachable from reset",
            false => "reachable from reset",
        };
        let facts = format!(
            "The kernel replayed the whole trace, and found it\n\n- consistent with the model,\n\
             - {reachable}, and\n- within the assumptions above in every cycle."
        );
        let initial = match &trace.initial[..] {
            [] => "It relies on no uninitialised state.".into(),
            values => format!(
                "It relies on the uninitialised values of {}.",
                codes(values.iter().map(|value| value.0.as_str()))
            ),
        };
        let unknowns = trace
            .unknowns
            .iter()
            .take(LISTED)
            .map(|unknown| format!("It relies on {}, which a simulator may show as X.", text(unknown)));
        [facts, initial].into_iter().chain(unknowns).collect()
    }

    fn candidates(&self) -> Vec<String> {
        let rows = self.state.graph.waypoints().map(|(_, waypoint)| {
            let (candidate, proposer) = (waypoint.candidate(), words::proposer(self.state, waypoint));
            [
                text(&candidate.id),
                cell(&candidate.predicate),
                text(&candidate.after.join(", ")),
                format!(
                    "{}{}, rank {}, event {}",
                    text(&crate::counsel::label(self.state, waypoint)),
                    text(proposer),
                    waypoint.rank,
                    waypoint.event
                ),
                self.state.status(waypoint).to_string(),
                self.results(waypoint),
            ]
        });
        table(["Id", "Predicate", "After", "Proposed by", "Status", "Results"], rows).into_iter().collect()
    }

    pub(crate) fn results(&self, waypoint: &Waypoint) -> String {
        if let Some(refusal) = waypoint.refusal() {
            return format!("rejected as {}", text(&refusal.to_string()));
        }
        let mut outcomes: BTreeMap<String, usize> = BTreeMap::new();
        for end in waypoint.jobs.iter().filter_map(|&id| self.state[id].job_end()) {
            let basis = words::basis(end).map(|basis| format!(" ({basis})")).unwrap_or_default();
            *outcomes.entry(format!("{}{basis}", end.outcome)).or_default() += 1;
        }
        outcomes
            .into_iter()
            .map(|(outcome, times)| format!("{times} {outcome}"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn search(&self) -> Vec<String> {
        let state = self.state;
        let reached: Vec<_> = state.graph.starts().filter(|&(id, _)| id != StartId::RESET).collect();
        let mut facts = format!(
            "The hunt took {} on {}, with seed {}.",
            seconds(state.elapsed_ms()),
            count(state.run().jobs, "worker"),
            text(&state.settings.seed),
        );
        if let (depth @ 1.., None) = (state.exhaustive_depth(), state.proof())
            && state.cases.is_empty()
            && !state.design.aim.is_for_covers
        {
            facts += &format!(" A backend claims that no run fails in the first {}.", count(depth, "cycle"));
        }
        if let Some(deepest) = reached.iter().map(|(_, start)| start.cycles).max() {
            let kept = count(reached.len(), "reached state");
            facts += &format!(" It kept {kept}, the deepest in cycle {deepest}.");
        }
        if state.runs.iter().any(|run| run.launcher.is_some()) {
            let (joined, lost) = (count(state.cluster.joined, "worker"), state.cluster.lost);
            facts += &format!(" A launcher started {joined} for its jobs, and lost {lost}.");
        }
        for it in &state.settings.left_out {
            facts += &text(&format!(" The plugin {} was left out: {}.", it.file, it.reason));
        }
        let rows = state.settings.plugins.iter().enumerate().map(|(place, plugin)| {
            let tasks = || state.tasks.iter().filter(|task| task.task.plugin == place);
            let rejected: usize =
                tasks().filter_map(|task| task.job_end()).map(|end| end.rejected.len()).sum();
            let (name, time) = (
                text(&format!("{} {}", plugin.name, plugin.version)),
                tasks().map(|task| task.spent_ms).sum(),
            );
            [
                name,
                cell(&format!("{:.12}", plugin.component)),
                tasks().count().to_string(),
                seconds(time),
                rejected.to_string(),
            ]
        });
        [facts]
            .into_iter()
            .chain(table(["Plugin", "SHA-256", "Tasks", "Time", "Rejected answers"], rows))
            .collect()
    }

    fn evidence(&self) -> Vec<String> {
        let (state, design) = (self.state, &self.state.design);
        let started =
            jiff::Timestamp::from_millisecond(state.first.time_ms as i64).map(|time| format!("{time:.0}"));
        let facts = [
            ("Started", started.ok()),
            ("cairn", Some(format!("{}, build {}", state.run().cairn, state.run().build))),
            ("Solver", Some(state.run().solver.clone())),
            ("Yosys", design.yosys.clone()),
            ("Model revision", Some(design.revision.clone())),
            ("Signed by", Some(state.runners.join(", "))),
            ("Events", Some(state.events.to_string())),
            ("Head", Some(state.last.hash.clone())),
        ];
        let facts = facts.into_iter().filter_map(|(name, value)| Some([name.into(), cell(&value?)]));
        let sources = design.sources.iter().map(|source| [text(&source.path), cell(&source.bytes)]);
        table(["Ledger", ""], facts).into_iter().chain(table(["Source", "SHA-256"], sources)).collect()
    }
}
