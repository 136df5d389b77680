//! What LLMs have said in a hunt, and what is left of the allowance that the user gave.

use cairn_exchange::TroubleKind;

use super::*;

/// The most tokens of a prompt, unless the user says otherwise, and the fewest that are of any use.
pub const CONTEXT_TOKENS: u32 = 8000;
pub const FEWEST_TOKENS: u32 = 2000;
/// After so many replies in a row with no candidate, the LLM is asked no more.
const MOST_BLANKS: usize = 3;

/// A reply that gets more room than the user gave it has at most so many tokens.
const MOST_REPLY_TOKENS: u32 = 64_000;

/// The most tokens of an LLM's next prompt and of its reply.
#[derive(Clone, Copy)]
pub struct Room {
    pub prompt: u32,
    pub reply: u32,
    /// The tokens that the user gave a reply.
    given: u32,
    has_shrunk: bool,
}

impl Room {
    pub fn of(llm: &LlmAllowance) -> Room {
        let given = llm.model.reply_tokens;
        Room { prompt: llm.context_tokens, reply: given, given, has_shrunk: false }
    }

    /// The room after a reply with so many answers, or `None` if even the least was too much. Both parts shrink if the
    /// prompt was too long, since some servers count the reply against their window in advance. A reply that ran out
    /// before its first answer gets twice the room, unless the window is known to be small.
    pub fn after(self, reply: &LlmReply, answers: usize) -> Option<Room> {
        let shrunk = |tokens: u32| (tokens / 3 * 2).max(tokens.min(FEWEST_TOKENS));
        match reply.trouble.as_ref().map(|trouble| trouble.kind) {
            Some(TroubleKind::TooLong) if self.reply > self.given => {
                Some(Room { reply: (self.reply / 2).max(self.given), has_shrunk: true, ..self })
            }
            Some(TroubleKind::TooLong) => {
                let sent = self.prompt.min(reply.estimate.0).max(FEWEST_TOKENS);
                let read = reply.receipt.prompt_tokens.map_or(u32::MAX, |read| read.max(FEWEST_TOKENS));
                let next = Room {
                    prompt: shrunk(sent).min(read),
                    reply: shrunk(self.reply),
                    has_shrunk: true,
                    ..self
                };
                Some(next).filter(|next| (next.prompt, next.reply) != (sent, self.reply))
            }
            Some(TroubleKind::CutOff) if answers == 0 && !self.has_shrunk => Some(Room {
                reply: self.reply.saturating_mul(2).min(MOST_REPLY_TOKENS).max(self.reply),
                ..self
            }),
            _ => Some(self),
        }
    }

    /// This room, less what a reply has gained and the tokens that are `left` of the cap do not allow.
    pub fn within(self, left: u32) -> Room {
        Room { reply: self.reply.min(left.saturating_sub(self.prompt).max(self.given)), ..self }
    }
}

/// Why the LLM is asked no more in this run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LlmStopReason {
    CallsSpent,
    TokensSpent,
    Unavailable,
    /// Not even the shortest briefing fits the LLM's window.
    TooLong,
    NoCandidates,
}

/// An LLM reply, with its place in the hunt.
#[derive(Clone, Debug)]
pub struct LlmRecord {
    pub reply: LlmReply,
    pub event: u32,
    /// The places of the reply's run and revision among those of the hunt.
    pub run: usize,
    pub revision: usize,
    /// The task that asked, or `None` for an agent. It belongs to `revision`, which may not be the current one.
    pub task: Option<TaskId>,
    /// The LLM was asked to put a failure in its own words, and not for waypoints.
    pub is_summary: bool,
    pub candidates: usize,
    /// The hunt did not wait for the reply.
    pub is_cancelled: bool,
}

impl LlmRecord {
    fn has(&self, kind: TroubleKind) -> bool {
        self.reply.trouble.as_ref().is_some_and(|trouble| trouble.kind == kind)
    }
}

impl Evidence {
    /// The LLM reply that a waypoint came with, if an LLM wrote it.
    pub fn llm_reply_of(&self, waypoint: &Waypoint) -> Option<&LlmReply> {
        self.llm_replies.iter().find(|record| record.event == waypoint.event).map(|record| &record.reply)
    }

    /// The task that waits for the LLM.
    pub fn open_llm_call(&self) -> Option<(TaskId, &TaskRecord)> {
        self.open_tasks().find(|(_, open)| self.plugin_of(open).kind == PluginKind::Adviser)
    }

    /// Whether the search and its clock stand still.
    pub fn is_paused(&self) -> bool {
        self.run().llm.as_ref().is_some_and(|it| it.waits) && self.open_llm_call().is_some()
    }

    /// The LLM replies that this run has asked for.
    pub fn replies_of_run(&self) -> impl DoubleEndedIterator<Item = &LlmRecord> + Clone {
        self.llm_replies.iter().filter(|record| record.task.is_some() && record.run + 1 == self.runs.len())
    }

    pub fn calls_left(&self) -> u32 {
        let most = self.run().llm.as_ref().map_or(0, |it| it.most_calls);
        self.replies_of_run()
            .fold(most, |left, record| left.saturating_sub(record.reply.receipt.calls.max(1)))
    }

    /// This run's replies to calls for waypoints. A summary has one attempt, so its fault says little of the LLM.
    fn proposals(&self) -> impl DoubleEndedIterator<Item = &LlmRecord> + Clone {
        self.replies_of_run().filter(|record| !record.is_summary)
    }

    /// The room of the next call, or `None` if even the least was too much.
    fn room(&self) -> Option<Room> {
        let Some(llm) = &self.run().llm else {
            return Some(Room { prompt: CONTEXT_TOKENS, reply: 0, given: 0, has_shrunk: false });
        };
        let room =
            self.proposals().try_fold(Room::of(llm), |room, it| room.after(&it.reply, it.candidates))?;
        let used = self.replies_of_run().flat_map(|record| <[u32; 2]>::from(record.reply.tokens()));
        Some(room.within(used.fold(llm.most_tokens, u32::saturating_sub)))
    }

    pub fn context_tokens(&self) -> u32 {
        self.room().map_or(FEWEST_TOKENS, |room| room.prompt)
    }

    pub fn reply_tokens(&self) -> u32 {
        self.room().map_or(0, |room| room.reply)
    }

    pub fn llm_stop_reason(&self) -> Option<LlmStopReason> {
        let llm = self.run().llm.as_ref()?;
        let used = self.replies_of_run().flat_map(|record| <[u32; 2]>::from(record.reply.tokens()));
        let due: u64 = used.chain([self.context_tokens(), self.reply_tokens()]).map(u64::from).sum();
        let replies =
            self.proposals().filter(|record| !record.is_cancelled && !record.has(TroubleKind::TooLong));
        let reasons = [
            (self.proposals().any(|record| record.has(TroubleKind::Unavailable)), LlmStopReason::Unavailable),
            (self.room().is_none(), LlmStopReason::TooLong),
            (self.calls_left() == 0, LlmStopReason::CallsSpent),
            (due > llm.most_tokens.into(), LlmStopReason::TokensSpent),
            (
                replies.rev().take_while(|it| it.candidates == 0).count() >= MOST_BLANKS,
                LlmStopReason::NoCandidates,
            ),
        ];
        reasons.into_iter().find_map(|(holds, llm_stop_reason)| holds.then_some(llm_stop_reason))
    }

    /// The LLM's summaries of the explanation of the counterexample at this place.
    pub fn summaries(&self, counterexample: usize) -> impl Iterator<Item = &LlmReply> {
        let is_about = move |id: TaskId| {
            let explained = self.tasks[..id.0].iter().rfind(|it| matches!(it.work, Work::Explanation { .. }));
            explained.is_some_and(|it| it.work == Work::Explanation { counterexample })
        };
        let record = self.llm_replies.iter().filter(|it| it.revision == self.earlier.len() && it.is_summary);
        record.filter(move |it| it.task.is_some_and(is_about)).map(|it| &it.reply)
    }

    pub(super) fn note_llm_reply(&mut self, Proposal { turn, offers, llm_reply, .. }: &Proposal) {
        let task = turn.as_ref().map(|turn| turn.task);
        let record = llm_reply.as_deref().cloned().map(|reply| LlmRecord {
            reply,
            event: self.events,
            run: self.runs.len() - 1,
            revision: self.earlier.len(),
            task,
            is_summary: task.is_some_and(|id| self[id].work == Work::Proposal { about: About::Failure }),
            candidates: offers.len(),
            is_cancelled: turn.as_ref().is_some_and(|turn| turn.halt == Some(Halt::Cancelled)),
        });
        self.llm_replies.extend(record);
    }
}
