//! `cairn plugin check`: real hunts on small designs, in which all that one plugin says is held against the truth.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_exchange::Outcome;
use cairn_frontend::Request;
use cairn_hunt::words::plain;
use cairn_hunt::{
    Event, Evidence, Halt, Objection, PluginKind, Ruling, StartId, Stop, TaskId, TaskRecord, Turn,
};
use cairn_runner::{LlmOptions, LlmSettings, Options, PluginChoice, Profile, Watcher};
use serde_json::json;

use super::suite::{CASES, Case};
use crate::arguments::{Check, Yosys};
use crate::{design, machine, output, print};

const DESIGN: &str = "design.btor2";
/// The budget of each hunt in the suite. A plugin's step may take a quarter of this.
const BUDGET: Duration = Duration::from_secs(20);
/// A hunt that need not find anything is stopped after this long, at the end of one of the plugin's turns.
const ENOUGH_MS: u64 = 700;

pub fn run(plugin: &Profile, arguments: &Check) -> Result<u8> {
    let scratch = cairn_scratch::Scratch::new("cairn-check-").context("cannot make a temporary folder")?;
    let folder = arguments.out.as_deref().unwrap_or(scratch.path());
    let (mut results, mut is_useful) = (Vec::new(), false);
    let mut tell = |name: &str, fault: Option<String>| {
        let line = fault.as_ref().map_or(format!("ok    {name}"), |it| plain(&format!("FAIL  {name}: {it}")));
        results.push(json!({ "name": name, "fault": fault }));
        if arguments.json { Ok(()) } else { print(&(line + "\n")) }
    };
    for case in CASES.iter().filter(|case| case.suits(plugin.calling)) {
        let examiner = hunt(plugin, arguments, case, &folder.join(case.name))?;
        is_useful |= examiner.is_useful;
        tell(case.name, examiner.fault)?;
    }
    tell("useful", (!is_useful).then(|| "it had nothing to say in any of these hunts".into()))?;
    let failed = results.iter().filter(|result| !result["fault"].is_null()).count();
    let Profile { name, version, .. } = plugin;
    print(&match (arguments.json, failed) {
        (true, _) => {
            format!("{:#}\n", json!({ "plugin": plugin, "conforms": failed == 0, "checks": results }))
        }
        (false, 0) => format!("{name} {version} conforms.\n"),
        (false, _) => format!("{name} {version} fails {failed} of {} checks.\n", results.len()),
    })?;
    Ok(u8::from(failed > 0))
}

fn hunt<'c>(plugin: &'c Profile, arguments: &Check, case: &'c Case, out: &Path) -> Result<Examiner<'c>> {
    let (out, stop) = (output::vacant(out.into())?, machine::stop_signal());
    output::create(&out, DESIGN, &case.model())?;
    let path = out.join(DESIGN);
    let design = design::elaborate(&Request { inputs: vec![path], ..Request::default() }, &Yosys::default())?;

    // The plugin runs with only those others that it needs to be given work.
    let own = plugin.file.as_deref().unwrap_or(&plugin.name);
    let lineup: [&[&str]; 3] = match plugin.calling {
        PluginKind::Shortening => [&[own, "explore"], &["none"], &["none"]],
        PluginKind::Analyser => [&["bmc"], &[own], &["structure"]],
        PluginKind::Explainer => [&["bmc"], &[own], &["none"]],
        PluginKind::Proposer | PluginKind::Adviser => [&["bmc"], &["gap"], &[own]],
        _ => [&[own], &["none"], &["none"]],
    };
    let [backends, analysers, proposers] =
        lineup.map(|names| names.iter().map(|&name| name.into()).collect());
    let (settings, grants) = (arguments.settings.clone(), arguments.grants.clone());
    let options = Options {
        home: machine::home()?,
        from: None,
        like: None,
        hints: case.hints().into_iter().map(|(hint, _)| hint.into()).collect(),
        plugins: PluginChoice { backends, analysers, proposers, settings, grants },
        baseline: false,
        budget: BUDGET,
        necessity: None,
        seed: 0,
        jobs: 1,
        memory_mb: None,
        clock: machine::clock()?,
        launch: None,
        approvers: Vec::new(),
        llm: LlmOptions {
            model: LlmSettings { wait: Some(true), most_calls: Some(1), ..LlmSettings::default() },
            ..LlmOptions::default()
        },
    };
    let mut examiner =
        Examiner { plugin, case, stop, has_stopped: false, is_running: false, is_useful: false, fault: None };
    let scheduler = Box::new(cairn_scheduler::Lanes::default());
    let record = cairn_runner::hunt(&design, &options, scheduler, &out, stop, &mut examiner)?;
    anyhow::ensure!(!stop.swap(false, Ordering::Relaxed) || examiner.has_stopped, "the suite is interrupted");
    if examiner.must_find() && record.hunt.failure().is_none() {
        let late = if record.hunt.stop == Some(Stop::Budget) { " in time" } else { "" };
        examiner.fault.get_or_insert(format!("it is exhaustive, and does not find the failure{late}"));
    }
    Ok(examiner)
}

struct Examiner<'e> {
    plugin: &'e Profile,
    case: &'e Case,
    stop: &'e AtomicBool,
    has_stopped: bool,
    /// A task of the plugin is in a turn.
    is_running: bool,
    /// The plugin has given an answer, a finding or a candidate.
    is_useful: bool,
    /// The first fault that the plugin has shown.
    fault: Option<String>,
}

impl Watcher for Examiner<'_> {
    fn event(&mut self, hunt: &Evidence, event: &Event) -> Vec<String> {
        self.fault = self.fault.take().or_else(|| self.examine(hunt, event));
        if event.task().is_some_and(|task| self.owns(hunt, &hunt[task])) {
            self.is_running = matches!(event, Event::TurnGranted { .. });
        }
        let was_asked = hunt.tasks.iter().any(|it| self.owns(hunt, it) && it.spent_ms > 0);
        let is_enough = !self.must_find() && was_asked && !self.is_running && hunt.elapsed_ms() > ENOUGH_MS;
        if (is_enough || self.fault.is_some()) && !std::mem::replace(&mut self.has_stopped, true) {
            self.stop.store(true, Ordering::Relaxed);
        }
        Vec::new()
    }
}

impl Examiner<'_> {
    fn must_find(&self) -> bool {
        self.plugin.calling == PluginKind::Exhaustive
            && self.case.shortest.is_some()
            && !self.case.is_out_of_reach
    }

    fn owns(&self, hunt: &Evidence, task: &TaskRecord) -> bool {
        hunt.plugin_of(task).component == self.plugin.hash
    }

    /// What the event shows to be wrong with the plugin.
    fn examine(&mut self, hunt: &Evidence, event: &Event) -> Option<String> {
        let task = match event {
            Event::Gated { waypoint, .. } => hunt.graph[*waypoint].source,
            _ => event.turn().map(|turn| turn.task),
        };
        let task = task.filter(|&task| self.owns(hunt, &hunt[task]))?;
        match event {
            _ if matches!(event.turn(), Some(Turn { halt: Some(Halt::Overran), .. })) => {
                Some("a call takes so long that it is stopped".into())
            }
            Event::TurnEnded(_) => self.falsehood(hunt, task),
            Event::JobEnded(end) => {
                self.is_useful |= matches!(end.outcome, Outcome::Reached | Outcome::Unreachable);
                let rejected =
                    end.rejected.first().map(|it| format!("the kernel rejects its answer: {}", it.reason));
                end.fault.clone().or(rejected).or_else(|| self.falsehood(hunt, task))
            }
            Event::AnalysisEnded { findings, fault, .. } => {
                self.is_useful |= !findings.is_empty();
                fault.clone()
            }
            Event::FailureExplained { explanation, fault, .. } => {
                self.is_useful |=
                    explanation.as_ref().is_some_and(|it| !it.story.is_empty() || it.summary.is_some());
                fault.clone()
            }
            Event::Proposed(proposal) => {
                self.is_useful |= !proposal.offers.is_empty();
                proposal.fault.clone()
            }
            // Any proposer may offer what turns out to be constant, or known already.
            Event::Gated { waypoint, ruling: Ruling::Refused(refusal) }
                if !matches!(refusal.objection, Objection::Constant | Objection::Duplicate) =>
            {
                Some(format!("its candidate `{}` is {refusal}", hunt.graph[*waypoint].candidate().id))
            }
            _ => None,
        }
    }

    /// A claim that the kernel does not check, and that the suite knows to be wrong.
    fn falsehood(&self, hunt: &Evidence, task: TaskId) -> Option<String> {
        let job = hunt[task].job().filter(|job| job.start == StartId::RESET)?;
        let shortest = match job.goal() {
            Some(goal) => self.case.hints().get(goal.0)?.1,
            None => self.case.shortest?,
        };
        let claim = match (hunt[task].outcome(), job.bound) {
            (Some(Outcome::Unreachable | Outcome::Vacuous), _) => "at all".into(),
            (Some(Outcome::UnreachedWithinBound), Some(bound)) if bound >= shortest => {
                format!("in {bound} cycles")
            }
            _ if hunt[task].depth >= shortest => format!("in {} cycles", hunt[task].depth),
            _ => return None,
        };
        Some(format!("it claims that no run reaches the goal {claim}, and one of length {shortest} does"))
    }
}
