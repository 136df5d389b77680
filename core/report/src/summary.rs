//! The verdict and the way to it, for a terminal.

use cairn_exchange::Status;
use cairn_hunt::Necessity;

use crate::Report;
use crate::counsel::label;
use crate::targets::Row;
use crate::words::{count, plain, seconds};

/// How many waypoints are listed.
const LISTED: usize = 12;

impl Report<'_> {
    pub fn summary(&self) -> String {
        let state = self.state;
        let mut lines = vec![plain(&self.headline())];
        lines.extend(self.rows().iter().map(Row::line));
        let predicate = |it: &cairn_hunt::Waypoint| plain(&(label(state, it) + &it.candidate().predicate));
        let is_single = state.cases.is_empty();
        let chain = self.chain().into_iter().filter(|_| is_single).map(|(waypoint, sighting)| {
            let necessity = self.necessity(sighting.waypoint).filter(|&it| it != Necessity::Unknown);
            format!(
                "  cycle {:>6}  {:<8}  {}{}",
                sighting.cycle,
                sighting.role.to_string(),
                predicate(waypoint),
                necessity.map(|it| format!("  ({it})")).unwrap_or_default()
            )
        });
        let tried = state.graph.waypoints().filter(|_| state.catches.is_empty() && is_single).filter_map(
            |(_, waypoint)| {
                let status = Some(state.status(waypoint)).filter(|&status| status != Status::Proposed)?;
                Some(format!("  {:<12}  {}", status.to_string(), predicate(waypoint)))
            },
        );
        let waypoints: Vec<String> = chain.chain(tried).collect();
        lines.extend((!waypoints.is_empty()).then(|| "Waypoints:".into()));
        lines.extend(waypoints.iter().take(LISTED).cloned());
        if waypoints.len() > LISTED {
            lines.push(format!("  and {} more in the report", waypoints.len() - LISTED));
        }
        if let Some(trace) = self.traces.first().filter(|_| is_single) {
            lines.extend(self.story_lines());
            if !trace.initial.is_empty() {
                lines.push(format!(
                    "The trace relies on {}.",
                    count(trace.initial.len(), "uninitialised value")
                ));
            }
        }
        let facts = self
            .conflicts()
            .into_iter()
            .chain(self.outset())
            .chain(self.frame().sentence())
            .chain(self.model_line());
        lines.extend(facts.map(|fact| plain(&fact)));
        let jobs = state.tasks.iter().filter(|task| task.task.job().is_some()).count();
        let candidates = count(state.graph.waypoints().len(), "candidate");
        let (jobs, events) = (count(jobs, "job"), count(state.events, "signed event"));
        lines.push(format!("{}: {candidates}, {jobs}, {events}.", seconds(state.elapsed_ms())));
        lines.join("\n") + "\n" + &self.open_requests()
    }
}
