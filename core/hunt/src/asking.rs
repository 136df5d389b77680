//! When a language model is asked. Its lane takes no worker and none of the other lanes' time.
//!
//! A call is slow and may cost money, so the next one waits until there is news of the last one's candidates.

use cairn_exchange::{Outcome, Status, TroubleKind};

use crate::*;

/// The most tokens of a prompt, unless the user says otherwise, and the fewest that are of any use.
pub const CONTEXT_TOKENS: u32 = 8000;
pub const FEWEST_TOKENS: u32 = 2000;

/// Shallow bugs and easy proofs end a hunt before this, and so cost no call.
const OPENING_MS: u64 = 500;
/// The guided lane's time between two questions: at least this for each so far, and at most this.
const LEAST_MS: u64 = 400;
const MOST_MS: u64 = 20_000;
/// A goal has had a fair try after so many misses: one by each kind of backend.
const MISSES: usize = 3;
/// After so many replies in a row with no candidate, the model is asked no more.
const MOST_BLANKS: usize = 3;

/// Why the model is asked no more in this run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Silence {
    CallsSpent,
    TokensSpent,
    Unavailable,
    /// Not even the shortest briefing fits it.
    TooLong,
    NoCandidates,
}

impl State {
    /// The answers of this run.
    fn answers(&self) -> impl DoubleEndedIterator<Item = &Heard> + Clone {
        self.heard.iter().filter(|heard| heard.task.is_some() && heard.run + 1 == self.runs.len())
    }

    pub fn calls_left(&self) -> u32 {
        let most = self.run().consultation.as_ref().map_or(0, |it| it.most_calls);
        self.answers().fold(most, |left, heard| left.saturating_sub(heard.counsel.receipt.calls.max(1)))
    }

    /// Those that were asked for waypoints. A summary has one attempt, so its fault says little of the model.
    fn proposals(&self) -> impl DoubleEndedIterator<Item = &Heard> + Clone {
        self.answers().filter(|heard| !heard.is_summary)
    }

    /// The most tokens of the next prompt and of its reply, or `None` if even the least were too many. Both shrink
    /// whenever a prompt was too long, since some servers count the reply against their window in advance.
    fn room(&self) -> Option<(u32, u32)> {
        let consultation = self.run().consultation.as_ref();
        let given = consultation.map_or((CONTEXT_TOKENS, 0), |it| (it.context_tokens, it.model.reply_tokens));
        let shrunk = |tokens: u32| (tokens / 3 * 2).max(tokens.min(FEWEST_TOKENS));
        self.proposals().filter(|heard| heard.has(TroubleKind::TooLong)).try_fold(given, |room, heard| {
            let sent = (room.0.min(heard.counsel.estimate.0).max(FEWEST_TOKENS), room.1);
            Some((shrunk(sent.0), shrunk(sent.1))).filter(|&next| next != sent)
        })
    }

    pub fn context_tokens(&self) -> u32 {
        self.room().map_or(FEWEST_TOKENS, |room| room.0)
    }

    pub fn reply_tokens(&self) -> u32 {
        self.room().map_or(0, |room| room.1)
    }

    pub fn silence(&self) -> Option<Silence> {
        let consultation = self.run().consultation.as_ref()?;
        let used = self.answers().flat_map(|heard| <[u32; 2]>::from(heard.counsel.tokens()));
        let due: u64 = used.chain([self.context_tokens(), self.reply_tokens()]).map(u64::from).sum();
        let replies =
            self.proposals().filter(|heard| !heard.is_cancelled && !heard.has(TroubleKind::TooLong));
        let reasons = [
            (self.proposals().any(|heard| heard.has(TroubleKind::Unavailable)), Silence::Unavailable),
            (self.room().is_none(), Silence::TooLong),
            (self.calls_left() == 0, Silence::CallsSpent),
            (due > consultation.most_tokens.into(), Silence::TokensSpent),
            (replies.rev().take_while(|it| it.candidates == 0).count() >= MOST_BLANKS, Silence::NoCandidates),
        ];
        reasons.into_iter().find_map(|(holds, silence)| holds.then_some(silence))
    }

    /// The plugin whose turn it is to ask, if any may.
    pub(crate) fn adviser(&self) -> Option<usize> {
        self.run().consultation.as_ref().filter(|_| self.silence().is_none())?;
        let plugins = &self.settings.plugins;
        let advisers = (0..plugins.len()).filter(|&place| plugins[place].calling == Calling::Adviser);
        advisers.cycle().nth(self.answers().count())
    }

    /// The model lane's step, if it has one. `is_idle` says that no other lane has anything to do.
    pub(crate) fn consult(&self, is_idle: bool) -> Option<Step> {
        match self.open_question() {
            Some((task, TaskState { granted_ms: None, .. })) => Some(self.grant(task)),
            Some(_) => self.is_paused().then_some(Step::Wait),
            None => Some(Step::Start(Task {
                plugin: self.adviser().filter(|_| is_idle || self.has_news())?,
                lane: Lane::Model,
                cost: 0,
                limits: Limits::default(),
                work: Work::Proposal { about: About::Start },
            })),
        }
    }

    fn has_news(&self) -> bool {
        let Some(last) = self.answers().next_back() else {
            let waits = self.run().consultation.as_ref().is_some_and(|it| it.waits);
            return waits || self.elapsed_ms() >= OPENING_MS;
        };
        if last.is_cancelled {
            // While targets keep falling, each would cancel a call and waste it.
            let since = self.tasks.iter().rev().take_while(|task| task.event > last.event);
            let cancelled = self.answers().filter(|heard| heard.is_cancelled).count();
            return since.map(|it| it.spent_ms).sum::<u64>() >= (OPENING_MS << cancelled.min(6)).min(MOST_MS);
        }
        let mut passed = self
            .graph
            .waypoints()
            .filter(|(_, it)| it.event == last.event && it.passed().is_some())
            .peekable();
        let since = self.tasks.iter().rev().take_while(|task| task.event > last.event);
        let guided: u64 = since.filter(|it| it.task.lane == Lane::Guided).map(|it| it.spent_ms).sum();
        let is_idle =
            || self.open_tasks().all(|it| it.1.task.lane != Lane::Guided) && self.agenda().is_none();
        passed.peek().is_none()
            || guided >= MOST_MS
            || guided >= LEAST_MS * self.answers().count() as u64 && passed.all(|(id, _)| self.is_tried(id))
            || is_idle()
    }

    /// Whether more time is unlikely to bring more to say of a waypoint.
    fn is_tried(&self, id: WaypointId) -> bool {
        let has_ended = |jobs: &[TaskId], misses: usize| {
            let is_final =
                |job: &TaskId| matches!(self[*job].outcome(), Some(Outcome::Unreachable | Outcome::Vacuous));
            jobs.iter().filter(|&&job| self[job].ending.is_some()).count() >= misses
                || jobs.iter().any(is_final)
        };
        let arrival = |id| self.graph.starts().find(|(_, start)| start.arrived && start.last() == Some(id));
        let waypoint = &self.graph[id];
        let jobs: Vec<TaskId> =
            waypoint.jobs.iter().copied().filter(|&job| self[job].task.lane == Lane::Guided).collect();
        match arrival(id) {
            // The second search for the target comes after the analysis of the first.
            Some((start, _)) => {
                self.graph.successors(Some(id)).next().is_some()
                    || has_ended(self.attempts(Lane::Guided, start, None), 2)
            }
            None if waypoint.candidate().unreachable => self.status(waypoint) != Status::Proposed,
            None if self.status(waypoint) == Status::Refuted => true,
            None if jobs.iter().any(|&job| self[job].ending.is_none()) => false,
            None => {
                waypoint.passed().is_some_and(|it| it.after.iter().any(|&before| arrival(before).is_none()))
                    || has_ended(&jobs, MISSES)
            }
        }
    }
}

impl Heard {
    fn has(&self, kind: TroubleKind) -> bool {
        self.counsel.trouble.as_ref().is_some_and(|trouble| trouble.kind == kind)
    }
}
