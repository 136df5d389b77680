//! What to try next. Each command runs as it stands, and asks for something that the hunt has not tried.

use cairn_hunt::{Reason, RequestStatus, Usage, Verdict};
use cairn_kernel::MAX_DEPTH;

use super::ADVICE;
use crate::document::{Block, Document, Inline, MOST_NAMES, Text, code, codes, command, shell_words, text};
use crate::findings::{Property, Report};

/// How many times its longest budget or its depth a hunt is advised to take next.
const GROWTH: u32 = 4;
/// The most seconds that `--budget` takes.
const LONGEST_BUDGET: u64 = 365 * 24 * 3600;

/// A sentence, and its command on a line of its own.
fn step(words: impl Into<Text>, command: Text) -> Text {
    text![words.into(), Inline::LineBreak, command]
}

/// A flag before each of some names.
fn each<'n>(flag: &'n str, names: &[&'n str]) -> Vec<&'n str> {
    names.iter().flat_map(|&name| [flag, name]).collect()
}

impl Report<'_> {
    /// What to try next, for a terminal. `folder` is the hunt's.
    pub fn advice(&self, folder: &str) -> String {
        let mut doc = Document::build(|doc| self.write_advice(doc));
        if !doc.blocks.is_empty() {
            doc.blocks.insert(0, Block::Heading(2, ADVICE.into()));
        }
        doc.terminal_for(folder)
    }

    pub(super) fn write_advice(&self, doc: &mut Document) {
        let search = if self.hunt.is_settled() { Vec::new() } else { self.search_advice() };
        doc.list([self.failure_advice(), self.scope_advice(), search, self.assumption_advice()].concat());
    }

    /// What to try next for one property among many.
    pub(crate) fn advice_for(&self, property: &Property) -> Vec<Text> {
        let (name, reason) = (property.check.name.as_str(), property.conclusion.reason);
        if let Some(folder) = &property.folder {
            let folder = folder.rsplit('/').next().unwrap_or_default();
            let why = step("Have its story told in a terminal:", command("why", &["--target", name]));
            let patches = property.cex.and_then(|cex| self.patching(cex, &["--target", name]));
            return [why].into_iter().chain(patches).chain(self.simulation(&["--target", folder])).collect();
        }
        let is_typed = self.typed_checks().any(|it| it.name == name);
        let kind = if property.check.is_cover { "--cover" } else { "--assertion" };
        let is_open = property.place.is_some_and(|place| self.hunt.open_properties().any(|it| it == place));
        match reason {
            Reason::NotModelled => vec![self.again("Rewrite it, or set it aside:", &["--waive", name])],
            Reason::NotWithinDepth => Vec::from_iter(self.deeper()),
            Reason::Vacuous | Reason::RunsMayEnd | Reason::AntecedentNotSeen => self.assumption_advice(),
            _ if is_open && !is_typed && self.hunt.properties.len() > 1 => {
                let alone = [kind, name, "--budget", &self.budget(GROWTH)];
                vec![self.again("Give it a hunt of its own, with more time:", &alone)]
            }
            _ if is_open => self.search_advice(),
            _ => Vec::new(),
        }
    }

    fn failure_advice(&self) -> Vec<Text> {
        let (design, mut steps) = (&self.hunt.design, Vec::new());
        if self.hunt.conclusion().verdict != Verdict::FailureConfirmed {
            return steps;
        }
        steps.extend(self.patching(0, &[]));
        steps.extend(self.simulation(&[]));
        if design.target.len() > 1 && !design.selection.is_for_all {
            steps.push(self.again(
                "The hunt stopped at its first failure. Get a verdict on each assertion:",
                &["--all"],
            ));
        }
        if self.can_be_repeated() {
            steps.push(
                self.again("Once you have changed the sources, try this trace on them and hunt again:", &[]),
            );
        }
        steps
    }

    fn patching(&self, cex: usize, arguments: &[&str]) -> Option<Text> {
        let (top, code) = (self.top()?, &self.problem.design.symbols.code);
        let is_ready =
            self.hunt.ended.is_some() && !self.hunt.is_from_snapshot() && !self.check_of(cex).is_cover;
        // Where no module has outputs, `cairn fix` must be told which is the design.
        let has_no_outputs = code.outputs.is_empty() && !code.variables.is_empty();
        let module = if has_no_outputs { vec!["--module", top] } else { Vec::new() };
        let arguments = [arguments, &module].concat();
        let advice = step("Look for a patch, which is tested and not applied:", command("fix", &arguments));
        (is_ready && self.patch_outcome(cex).is_none()).then_some(advice)
    }

    fn simulation(&self, arguments: &[&str]) -> Option<Text> {
        let script = Inline::Command(String::new(), format!("/reproduce/run{}", shell_words(arguments)));
        let has_testbench = self.top().is_some() && !self.hunt.is_from_snapshot();
        has_testbench.then(|| step("Run the trace in your own simulators:", script.into()))
    }

    /// Advice on what keeps a hunt from a verdict, however long it searches.
    fn scope_advice(&self) -> Vec<Text> {
        let (hunt, mut steps) = (self.hunt, Vec::new());
        for (number, ..) in hunt.requests().filter(|it| it.2 == RequestStatus::Pending) {
            let words = format!(
                "Have an approver approve or reject request {number}, with their own key. This shows it:"
            );
            steps.push(step(words, command("status", &[])));
        }
        if hunt.conclusion().reason == Reason::NotWithinDepth {
            steps.extend(self.deeper());
        }
        if hunt.is_from_snapshot() {
            let (new, old) = (code("--towards"), code("--snapshot"));
            steps.push(text![
                "Hunt from reset, with ",
                new,
                " in place of ",
                old,
                ". The snapshot is then a waypoint."
            ]);
        }
        let unmodelled = Vec::from_iter(hunt.design.selection.unmodelled.iter().map(String::as_str));
        if !unmodelled.is_empty() {
            steps.push(self.again(
                "Rewrite the checks that are left out, or set them aside:",
                &each("--waive", &unmodelled),
            ));
        }
        steps
    }

    fn deeper(&self) -> Option<Text> {
        let depth = self.hunt.design.selection.depth.filter(|&depth| depth < MAX_DEPTH)?;
        Some(
            self.again(
                "Look deeper:",
                &["--depth", &depth.saturating_mul(GROWTH).min(MAX_DEPTH).to_string()],
            ),
        )
    }

    /// Advice for a hunt that ended with a property still open.
    fn search_advice(&self) -> Vec<Text> {
        let (hunt, mut steps) = (self.hunt, Vec::new());
        let follows_hints = !hunt.settings.baseline && hunt.design.selection.depth.is_none();
        if let Some(hint) = self.untried_hint().filter(|_| follows_hints) {
            let words = "Name a state on the way that has not been tried, and then resume:";
            steps.push(step(words, command("propose", &["--via", &hint])));
        }
        let is_exhausted = hunt.ended.is_some() && hunt.stop.is_none();
        if !is_exhausted || !steps.is_empty() {
            let more = command("resume", &["--budget", &self.budget(GROWTH)]);
            steps.push(step("Give it more time. It keeps what it has reached:", more));
        }
        let seed = hunt.settings.seed.parse::<u64>().unwrap_or(0).wrapping_add(1).to_string();
        let budget = self.budget(1);
        if (hunt.settings.baseline || is_exhausted) && self.can_be_repeated() {
            steps.push(
                self.again("Hunt with all of cairn's searches:", &["--seed", &seed, "--budget", &budget]),
            );
        }
        let cuts = self.recipe_names("cuts");
        let is_signal =
            |name: &&String| self.top().is_some() && self.problem.design.symbols.signals.contains_key(*name);
        if let Some(counter) = self.slow_counter().map(|it| &it.signal).filter(is_signal)
            && !cuts.contains(&counter.as_str())
        {
            let words = text![
                "Shrink the count of ",
                code(counter),
                " with ",
                code("-P"),
                ", or let it take any value. The verdict is then about that model:"
            ];
            steps.push(self.again(words, &["--cut", counter, "--budget", &budget]));
        }
        if follows_hints && hunt.design.recording.as_ref().is_none_or(|it| it.usage == Usage::Like) {
            steps.push(text![
                "If a simulation gets near the target, start from its waveform with ",
                code("--from"),
                "."
            ]);
        }
        steps
    }

    /// Advice to do without the assumptions that are to blame, or with nothing to go on, without all of them.
    fn assumption_advice(&self) -> Vec<Text> {
        let (hunt, symbols) = (self.hunt, &self.problem.design.symbols);
        let is_stuck = |place| {
            let reason = hunt.conclusion_of(place).reason;
            matches!(reason, Reason::Vacuous | Reason::RunsMayEnd | Reason::AntecedentNotSeen)
        };
        let is_vacuous =
            hunt.conclusion().verdict != Verdict::Proved && (0..hunt.design.target.len()).any(is_stuck);
        if hunt.is_settled() && !is_vacuous || hunt.failure().is_some() && !hunt.design.selection.is_for_all {
            return Vec::new();
        }
        let written = symbols.assumptions.iter().filter(|it| it.at.is_some()).map(|it| it.name.as_str());
        let assumed = self.recipe_names("assumed_assertions");
        let written: Vec<&str> = written.filter(|name| !assumed.contains(name)).collect();
        let conflicts = hunt.overconstraints.iter().filter_map(|(_, conflict)| conflict.as_ref());
        let stalls = self.stalls();
        let is_blamed = |name: &&str| {
            stalls.contains_key(name)
                || conflicts.clone().any(|it| it.assumptions.iter().any(|it| it == name))
        };
        let blamed: Vec<&str> = written.iter().copied().filter(is_blamed).collect();
        let (words, names) = match (blamed.is_empty(), is_vacuous) {
            (false, _) => {
                (text!["See whether it is ", codes(&blamed), " that keeps the target away."], blamed)
            }
            (_, true) => (
                "Check the reset and its level, and see whether the assumptions are too tight.".into(),
                written,
            ),
            _ => ("See whether it is the assumptions that hold the search up.".into(), written),
        };
        let (words, budget) =
            (text![words, " A trace that is found without them may be illegal:"], self.budget(1));
        let names = if names.len() > MOST_NAMES { vec!["*"] } else { names };
        let may_be_deep = (0..hunt.design.target.len())
            .any(|it| hunt.conclusion_of(it).reason == Reason::AntecedentNotSeen);
        match names.is_empty() {
            true if is_vacuous && may_be_deep => vec![self.again(
                "Check the reset and its level. If they are right, the antecedent may need a longer search:",
                &["--budget", &self.budget(GROWTH)],
            )],
            true => Vec::from_iter(
                is_vacuous.then(|| "Check the reset and its level, and what you assume.".into()),
            ),
            false => vec![
                self.again(words, &[each("--skip-assumption", &names), vec!["--budget", &budget]].concat()),
            ],
        }
    }

    /// Advice to hunt again with more flags. It is a command if `--like` can find the design by itself.
    fn again(&self, words: impl Into<Text>, flags: &[&str]) -> Text {
        match self.can_be_repeated() {
            true => step(words, command("hunt --like", flags)),
            false => text![words.into(), " add ", code(shell_words(flags)), " to the command of this hunt."],
        }
    }

    /// Whether `--like` with no input states this problem again.
    fn can_be_repeated(&self) -> bool {
        let design = &self.hunt.design;
        let own = design.target.len().saturating_sub(design.selection.typed.len());
        let has_files = design.recipe["script"].is_null() && design.sources.iter().all(|it| !it.is_copy);
        has_files
            && (own < 2 || own == design.target.len())
            && !self.hunt.is_from_snapshot()
            && design.changes.is_empty()
    }

    /// So many times the longest budget so far, in whole seconds.
    fn budget(&self, times: u32) -> String {
        let longest =
            self.hunt.runs.iter().chain([self.hunt.run()]).map(|run| run.budget_ms).max().unwrap_or(0);
        longest.saturating_mul(times.into()).div_ceil(1000).clamp(1, LONGEST_BUDGET).to_string()
    }
}
