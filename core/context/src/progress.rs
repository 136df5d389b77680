//! What became of each candidate, as lines of JSON: the gate's rejections, outcomes with their scope,
//! nearest misses and blocking conditions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cairn_exchange::{Candidate, Finding, Leg, Outcome, Status};
use cairn_hunt::{
    Change, Ending, Evidence, Halt, JobKind, LlmReply, Origin, PluginKind, Problem, Standing, StartId,
    TaskId, WaypointId, words,
};
use cairn_model::Trace;

use crate::digest::digest;
use crate::graph::Ranked;
use crate::page::{Page, clip, tokens};
use crate::record::Record;

const LEGEND: &str = "Each candidate is followed by searches for it, and by one for the target from it. `end` is where \
                      the best run ended, with each register's range on that leg. `missing` is a guess at the long \
                      stretches still to go. `not_within` counts the cycles that were searched in full. A `climb` that is \
                      `stuck` found no lower measure, and one that is `slow` ran out of time while it still fell.";
/// The most digests in one briefing, since each simulates a trace from reset.
const DIGESTS: usize = 6;
/// The tokens of the heading and the first line.
const OPENING_TOKENS: u32 = 40;
const LONGEST: usize = 500;

pub struct Progress<'p> {
    pub hunt: &'p Evidence,
    pub problem: &'p Problem,
    pub ranked: &'p [Ranked<'p>],
    pub trace: &'p dyn Fn(Origin) -> Option<Trace>,
    pub digests: usize,
}

impl Progress<'_> {
    /// The text has at most `room` tokens, or up to `most` if the LLM's own candidates need them.
    pub fn text(mut self, room: u32, most: u32) -> String {
        let roster = self.roster(|_| true).map_or(0, |roster| tokens(&roster) + 1);
        let (hunt, mut page) = (self.hunt, Page::new(room.max(roster + OPENING_TOKENS).min(most)));
        let has_roster = page.reserve(roster);
        page.add("\n# The hunt so far");
        page.add(&match (hunt.failure(), hunt.is_settled()) {
            (Some(failure), true) => format!("The target is reached in cycle {}.", failure.cycles - 1),
            (None, true) => "The hunt has its verdict.".into(),
            _ if hunt.exhaustive_depth() == 0 => "Nothing has been searched yet.".into(),
            _ => format!(
                "Plain search has found no way to the target in the first {} cycles.",
                hunt.exhaustive_depth()
            ),
        });
        let mut tail = Page::new(page.room / 4);
        for line in self.remarks() {
            tail.add(&line);
        }
        page.reserve(tokens(&tail.text));
        if hunt.graph.waypoints().len() > 0 || hunt.graph.starts().len() > 1 {
            page.add(LEGEND);
        }

        // The latest candidates that an LLM wrote come first, then given helpers, and then those that were reached.
        // Helpers that are proved need no more thought, and come last.
        let latest = hunt.llm_replies.iter().rfind(|reply| reply.candidates > 0).map(|reply| reply.event);
        let mut order: Vec<_> = hunt.graph.waypoints().collect();
        order.sort_by_key(|(id, it)| {
            let is_reached = hunt.status(it) == Status::Checked;
            let is_given_helper = it.source.is_none() && it.candidate().unreachable;
            let author = (Some(it.event) != latest, hunt.llm_reply_of(it).is_none(), !is_given_helper);
            (self.is_proved(*id), author, !is_reached, Reverse(it.event), *id)
        });
        let newest = order.partition_point(|&(id, it)| Some(it.event) == latest && !self.is_proved(id));
        let mut blocks = BTreeMap::new();
        for some in [&order[..newest], &order[newest..]] {
            let heads = some.iter().map(|&(id, _)| (id, format!("{}\n", self.candidate(id))));
            let mut share = Page::new(page.room / 3 * 2);
            let heads: Vec<_> = heads.take_while(|(_, head)| share.reserve(tokens(head))).collect();
            page.reserve(heads.iter().map(|(_, head)| tokens(head)).sum());
            for (id, head) in heads {
                let lines = self.searches_of(id).into_iter().map(|jobs| self.search(&jobs, &mut page));
                blocks.insert(id, head + &lines.collect::<String>());
            }
        }
        let mut more = String::new();
        if let Some(imported) = hunt.graph.imported_start.and_then(|imported| hunt.graph[imported].origin) {
            let record =
                Record::default().with("recorded_run", true).nest("end", self.digest(imported, 0, None));
            page.add(&record.to_string());
        }
        let unplanned = |is_wanted: &dyn Fn(TaskId) -> bool| {
            self.jobs(|id| is_wanted(id) && hunt.graph[hunt.job(id).start].path.is_empty())
        };
        let explores = |id: TaskId| hunt.plugin_of(&hunt[id]).kind == PluginKind::Exploring;
        let searches = [unplanned(&|id| hunt.job(id).bound.is_some()), unplanned(&explores)];
        for jobs in searches.iter().filter_map(|all| all.first()) {
            more += &self.search(jobs, &mut page);
        }
        let roster = self.roster(|id| !blocks.contains_key(&id)).filter(|_| has_roster);
        let is_listed = |it| has_roster && hunt.llm_reply_of(it).is_some();
        let left_out = order.iter().filter(|(id, it)| !blocks.contains_key(id) && !is_listed(it)).count();
        if left_out > 0 {
            page.add(&format!("{left_out} other candidates are not shown."));
        }
        let candidates = blocks.into_values().chain(roster.map(|roster| roster + "\n"));
        page.text + more.trim_start() + &candidates.collect::<String>() + &tail.text
    }

    /// One line with the ids of the LLM's own candidates by their status, for those that get no line of their own.
    fn roster(&self, is_wanted: impl Fn(WaypointId) -> bool) -> Option<String> {
        let mut by_status = BTreeMap::<String, Vec<String>>::new();
        for (id, it) in self
            .hunt
            .graph
            .waypoints()
            .filter(|&(id, it)| self.hunt.llm_reply_of(it).is_some() && is_wanted(id))
        {
            by_status.entry(self.status(id)).or_default().push(clip(&it.candidate().id, 80));
        }
        let lists =
            by_status.iter().fold(Record::default(), |all, (status, ids)| all.with(status, ids.clone()));
        (!by_status.is_empty())
            .then(|| Record::default().nest("your_other_candidates", Some(lists)).to_string())
    }

    fn status(&self, id: WaypointId) -> String {
        let waypoint = &self.hunt.graph[id];
        match waypoint.refusal() {
            Some(_) => "rejected".into(),
            _ if waypoint.candidate().unreachable => self.hunt.standing(id).name().into(),
            _ if waypoint.jobs.is_empty() => "not tried".into(),
            _ => self.hunt.status(waypoint).to_string(),
        }
    }

    fn is_proved(&self, id: WaypointId) -> bool {
        let waypoint = &self.hunt.graph[id];
        waypoint.candidate().unreachable
            && waypoint.passed().is_some()
            && matches!(self.hunt.standing(id), Standing::Proved(..))
    }

    fn candidate(&self, id: WaypointId) -> Record {
        let (hunt, waypoint) = (self.hunt, &self.hunt.graph[id]);
        let (it, invariant) = (waypoint.candidate(), waypoint.invariant());
        let llm_reply = hunt.llm_reply_of(waypoint);
        let clipped =
            |texts: &[String]| texts.iter().take(8).map(|text| clip(text, LONGEST)).collect::<Vec<_>>();
        let rejection = waypoint.refusal().map(|refusal| clip(&refusal.to_string(), LONGEST));
        let by = match (llm_reply, waypoint.source) {
            (Some(_), _) => "you",
            (None, Some(task)) => &hunt.plugin_of(&hunt[task]).name,
            (None, None) => "the engineer",
        };
        Record::default()
            .with("id", clip(&it.id, 80))
            .with("by", by)
            .with(
                if it.unreachable { "invariant" } else { "predicate" },
                clip(invariant.as_ref().unwrap_or(&it.predicate), LONGEST),
            )
            .with("after", clipped(&it.after))
            .with("measure", clipped(&it.measure))
            .with("holding", clipped(&it.holding))
            .with("within", it.within)
            .with("status", self.status(id))
            .with("why", rejection)
            .with(
                "no_such_evidence",
                llm_reply.map(|reply| miscited(reply, Some(&it.id))).unwrap_or_default(),
            )
    }

    /// The searches for the target that have ended and are wanted, by their start.
    fn jobs(&self, is_wanted: impl Fn(TaskId) -> bool) -> Vec<Vec<TaskId>> {
        let for_target =
            |id: &TaskId| self.hunt[*id].job().is_some_and(|it| matches!(it.kind, JobKind::Target { .. }));
        self.by_start((0..self.hunt.tasks.len()).map(TaskId).filter(for_target).filter(|&id| is_wanted(id)))
    }

    fn by_start(&self, jobs: impl Iterator<Item = TaskId>) -> Vec<Vec<TaskId>> {
        let mut groups: BTreeMap<StartId, Vec<TaskId>> = BTreeMap::new();
        let jobs = jobs.filter(|&id| self.hunt.job(id).question().is_none());
        for id in jobs.filter(|&id| self.hunt[id].outcome().is_some_and(|it| it != Outcome::Cancelled)) {
            groups.entry(self.hunt.job(id).start).or_default().push(id);
        }
        groups.into_values().collect()
    }

    /// The searches for a waypoint from the start that reached it, or else the first, and for the target from there.
    fn searches_of(&self, id: WaypointId) -> Vec<Vec<TaskId>> {
        let hunt = self.hunt;
        // Only a helper that is false has a search worth showing.
        let is_telling = |job: &TaskId| {
            !hunt.graph[id].candidate().unreachable || hunt[*job].outcome() == Some(Outcome::Reached)
        };
        let mut own = self.by_start(hunt.graph[id].jobs.iter().copied().filter(is_telling));
        own.sort_by_key(|jobs| jobs.iter().all(|&job| hunt[job].outcome() != Some(Outcome::Reached)));
        let has_bounded = hunt.settings.plugins.iter().any(|it| it.kind == PluginKind::Exhaustive);
        let onward = self.jobs(|job| {
            let start = &hunt.graph[hunt.job(job).start];
            // A bounded search says more of a waypoint than any other, if the hunt has one.
            (hunt.job(job).bound.is_some() || !has_bounded) && start.arrived && start.last() == Some(id)
        });
        own.into_iter().take(1).chain(onward.into_iter().take(1)).collect()
    }

    /// One line for jobs with the same start and goal, with as much as the page has room for.
    fn search(&mut self, jobs: &[TaskId], page: &mut Page) -> String {
        let hunt = self.hunt;
        let ends = || jobs.iter().filter_map(|&id| Some((id, hunt[id].job_end()?)));
        let weight = |outcome| {
            (outcome == Outcome::Reached, matches!(outcome, Outcome::Unreachable | Outcome::Vacuous))
        };
        let Some((id, end)) =
            ends().max_by_key(|(id, end)| (weight(end.outcome), hunt.job(*id).back_off == 0))
        else {
            return String::new();
        };
        let (job, is_reached) = (hunt.job(id), end.outcome == Outcome::Reached);
        let goal = job.goal().map(|goal| hunt.graph[goal].candidate());
        let depths = ends().map(|(id, _)| hunt[id].depth.saturating_sub(hunt.job(id).back_off));
        let mut climbs =
            ends().filter(|(id, _)| !is_reached && hunt.plugin_of(&hunt[*id]).kind == PluginKind::Climbing);
        let climb = climbs.next_back().map(|(id, end)| match end.turn.halt {
            Some(Halt::Time | Halt::Overran | Halt::Cancelled) if hunt[id].reach > 0 => "slow",
            _ => "stuck",
        });
        let head = || {
            Record::default()
                .with("goal", clip(goal.map_or("the target", |goal| &goal.id), 80))
                .with("from", clip(&words::start(hunt, job), 100))
                .with("outcome", end.outcome.to_string())
                .with("climb", climb)
                .with("basis", words::basis(end))
                .with("bound", job.bound)
                .with("tries", (!is_reached).then_some(jobs.len()))
                .with(
                    "not_within",
                    depths.clone().max().filter(|&depth| depth > 0 && !is_reached && !job.is_whole()),
                )
                .with("event", hunt[id].ending.as_ref().map(|ending| ending.1))
        };
        let analyses = jobs.iter().rev().flat_map(|&id| &hunt[id].followers).filter(|_| !is_reached);
        let findings = analyses.flat_map(|&id| match &hunt[id].ending {
            Some((Ending::Analysis(findings), _)) => &findings[..],
            _ => &[],
        });
        let gap =
            findings.filter_map(|it| if let Finding::Gap { legs } = it { Some(legs) } else { None }).next();
        let missing = || gap.into_iter().flatten().take(6).map(leg).collect::<Vec<_>>();

        // A climb's miss shows where its measure got stuck, and an explorer's only where it wandered.
        let runs = ends().filter(|it| !is_reached || it.0 == id).filter(|(_, end)| !end.traces.is_empty());
        let best = runs.max_by_key(|(id, end)| {
            (hunt.plugin_of(&hunt[*id]).kind == PluginKind::Climbing, end.traces[0].cycles)
        });
        let ending = best.and_then(|(id, end)| {
            let place = end.traces.iter().position(|trace| trace.reaches_goal).unwrap_or(0);
            self.digest(Origin::Job(id, place), hunt.first_cycle(hunt.job(id)), goal)
        });
        let choices = [
            head().nest("end", ending).with("missing", missing()),
            head().with("missing", missing()),
            head(),
        ];
        choices
            .iter()
            .map(|it| format!(" {it}\n"))
            .find(|line| page.reserve(tokens(line)))
            .unwrap_or_default()
    }

    fn digest(&mut self, origin: Origin, first: u32, goal: Option<&Candidate>) -> Option<Record> {
        self.digests += 1;
        let trace = (self.digests <= DIGESTS).then(|| (self.trace)(origin))??;
        Some(digest(self.problem, self.ranked, &trace, first as usize, goal))
    }

    /// What else there is to say of the last reply, and of the assumptions.
    fn remarks(&self) -> impl Iterator<Item = String> {
        let hunt = self.hunt;
        let last = hunt.llm_replies.iter().rfind(|reply| !reply.is_cancelled).map(|reply| &reply.reply);
        let wishes = last.iter().flat_map(|it| &it.remarks.wishes).map(Change::from).map(|change| {
            let request_record =
                hunt.requests().find(|(_, it, _)| it.request.design.changes.contains(&change));
            let status = match request_record {
                Some((.., status)) => status.to_string(),
                None if hunt.settings.approvers.is_empty() => "nobody can approve it".into(),
                None => "it is no change that could be made".into(),
            };
            Record::default().with("your_change", clip(&change.to_string(), LONGEST)).with("status", status)
        });
        let reply = last.map(|it| {
            Record::default()
                .with(
                    "fault_of_your_last_reply",
                    it.trouble.as_ref().map(|trouble| clip(&trouble.detail, 120)),
                )
                .with("no_such_evidence", miscited(it, None))
                .with("fields_that_were_ignored", it.remarks.ignored.clone())
        });
        let conflicts = hunt.overconstraints.iter().filter_map(|(check, conflict)| {
            let words = words::conflict(hunt, *check, conflict.as_ref()?);
            Some(Record::default().with("blocked", clip(&words, LONGEST)))
        });
        let critique = last
            .map(|it| Record::default().with("your_last_critique", clip(&it.remarks.critique, 2 * LONGEST)));
        let records: Vec<Record> = reply.into_iter().chain(wishes).chain(conflicts).chain(critique).collect();
        records.into_iter().map(|record| record.to_string()).filter(|line| line != "{}")
    }
}

/// The first false citations of a candidate, or of the reply's own prose.
fn miscited(llm_reply: &LlmReply, candidate: Option<&String>) -> Vec<String> {
    llm_reply.false_citations(candidate).take(4).map(|cited| clip(cited, 80)).collect()
}

fn leg(Leg { moves, keep, .. }: &Leg) -> String {
    let moves = moves.iter().map(|it| {
        format!("{} from {} {} to {}", it.signal, it.from, if it.rising { "up" } else { "down" }, it.to)
    });
    let keeping = if keep.is_empty() { String::new() } else { format!(", with {}", keep.join(" && ")) };
    clip(&(moves.collect::<Vec<_>>().join(" and ") + &keeping), LONGEST)
}
