//! Asks an LLM for patches, through the plugin that asks for waypoints and within the same caps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cairn_context::patches::{Failure, INSTRUCTIONS, SCHEMA, TEMPLATE, prompt};
use cairn_context::{Material, clip, tokens};
use cairn_exchange::{Advice, Briefing, Context, Trouble, TroubleKind};
use cairn_host::{Plugin, Proposer, Tether, proposal};
use cairn_hunt::{About, Event, Evidence, LlmAllowance, LlmReply, PatchOrigin, PatchRequest, Room};
use cairn_repair::{LineEdit, Trial};
use cairn_sat::Interrupt;
use serde::Deserialize;
use serde_json::Value;

use crate::checking::{LoadedRevision, Project};
use crate::storage::{Blobs, PendingEvent};
use crate::tasks::consult::LONGEST_REPLY;
use crate::tasks::llm::Documents;

const MOST_PATCHES: usize = 3;
const LONGEST_RATIONALE: usize = 400;
/// After so many replies in a row with no patch, the LLM is asked no more.
const MOST_BLANKS: u32 = 2;
/// How many of the last steps of a patched design's failure the LLM is told.
const STEPS_TOLD: usize = 5;
const POLL: Duration = Duration::from_millis(25);

pub struct Adviser<'a> {
    pub plugin: Plugin,
    /// What is left of the user's caps.
    pub left: LlmAllowance,
    pub documents: Documents,
    pub room: Room,
    pub loaded: &'a LoadedRevision,
    pub project: &'a Project,
    /// The signals that the last reply asks for, and the replies in a row with no patch.
    pub inspect: Vec<String>,
    pub blanks: u32,
}

/// A patch as an LLM writes it: its reason, and its edits or what is wrong with them.
pub type Written = (String, Result<Vec<LineEdit>, String>);

impl Adviser<'_> {
    pub fn may_ask(&self) -> bool {
        let LlmAllowance { context_tokens, most_calls, most_tokens, ref model, .. } = self.left;
        most_calls > 0
            && context_tokens.saturating_add(model.reply_tokens) <= most_tokens
            && self.blanks < MOST_BLANKS
    }

    /// Asks once, and gives the event that records it, with the patches.
    pub fn ask(
        &mut self,
        hunt: &Evidence,
        counterexample: usize,
        failure: &Failure,
        stop: &AtomicBool,
    ) -> (PendingEvent, Vec<Written>) {
        let (briefing, mut blobs, allowance) =
            (self.briefing(hunt, failure), Blobs::default(), self.left.clone());
        let asked = tokens(&briefing.instructions) + tokens(&briefing.text);
        let context = Context { briefing: Some(briefing), ..hunt.context(About::Start) };
        let context = serde_json::to_string(&context).expect("a context is plain data");
        let (reply, calls) = self.call(context.clone(), stop);
        let advice = reply.clone().and_then(|reply| {
            serde_json::from_str(&reply)
                .map_err(|cause| format!("its reply is not the advice that was asked for: {cause}"))
        });
        let is_interrupted = stop.load(Ordering::Relaxed);
        let unavailable = |detail| Advice {
            trouble: (!is_interrupted).then_some(Trouble { kind: TroubleKind::Unavailable, detail }),
            ..Advice::default()
        };
        let Advice { candidates, mut remarks, receipt, trouble } = advice.unwrap_or_else(unavailable);
        remarks.wishes.clear();
        let is_unanswered =
            trouble.iter().any(|it| matches!(it.kind, TroubleKind::Unavailable | TroubleKind::TooLong));
        let estimate = (asked, reply.iter().filter(|_| !is_unanswered).map(|it| tokens(it)).sum());
        let (author, template) = (allowance.model.name.clone(), Some(TEMPLATE.into()));
        let mut llm_reply =
            LlmReply { author, template, estimate, receipt, trouble, remarks, miscited: Vec::new() };
        self.documents.vet(hunt, &[], &mut llm_reply);
        self.account_for(&llm_reply, candidates.len());
        let (context, reply) = (blobs.add(context), reply.ok().map(|it| blobs.add(it)));
        let calls = (!calls.is_empty()).then(|| blobs.add(calls));
        let event = Event::PatchesAsked(
            PatchRequest { counterexample, allowance, context, reply, calls, llm_reply }.into(),
        );
        (
            PendingEvent { event, blobs, traces: Vec::new() },
            candidates.iter().take(MOST_PATCHES).map(read).collect(),
        )
    }

    fn briefing(&self, hunt: &Evidence, failure: &Failure) -> Briefing {
        let (Documents { sources, notes }, problem) = (&self.documents, &self.loaded.problem);
        let (syntax, inspect) = (self.loaded.syntax(self.project), &self.inspect);
        let material = Material { hunt, problem, sources, syntax, notes, trace: &|_| None, inspect };
        Briefing {
            model: self.left.model.clone(),
            template: TEMPLATE.into(),
            instructions: INSTRUCTIONS.into(),
            text: prompt(&material, failure, self.left.context_tokens),
            schema: SCHEMA.replace('\n', ""),
            calls: self.left.most_calls,
        }
    }

    /// The plugin's reply, and the record of its calls.
    fn call(&self, context: String, stop: &AtomicBool) -> (Result<String, String>, String) {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let heeded = is_stopped.clone();
        let interrupt: Interrupt = Arc::new(move || heeded.load(Ordering::Relaxed));
        let (tether, plugin) = (Tether::from(interrupt), &self.plugin);
        let (calls, request) = (
            tether.calls.clone(),
            proposal::Request { design: self.loaded.texts.clone(), context, trace: None },
        );
        let reply = std::thread::scope(|scope| {
            let call = scope
                .spawn(|| Proposer::propose(plugin, &request, tether).map_err(|fault| fault.to_string()));
            while !call.is_finished() {
                is_stopped.store(stop.load(Ordering::Relaxed), Ordering::Relaxed);
                std::thread::sleep(POLL);
            }
            call.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        let short = |reply: String| {
            (reply.len() <= LONGEST_REPLY)
                .then_some(reply)
                .ok_or(format!("its reply is over {LONGEST_REPLY} bytes"))
        };
        (reply.and_then(short), calls.end_turn(false))
    }

    fn account_for(&mut self, reply: &LlmReply, patches: usize) {
        let (left, (prompt, written)) = (&mut self.left, reply.tokens());
        left.most_calls = left.most_calls.saturating_sub(reply.receipt.calls.max(1));
        left.most_tokens = left.most_tokens.saturating_sub(prompt.saturating_add(written));
        self.inspect.clone_from(&reply.remarks.inspect);
        if reply.receipt.wants_max_tokens {
            left.model.use_max_tokens();
        }
        let room = self.room.after(reply, patches);
        self.room = room.unwrap_or(self.room).within(left.most_tokens);
        (left.context_tokens, left.model.reply_tokens) = (self.room.prompt, self.room.reply);
        match reply.trouble.as_ref().map(|it| it.kind) {
            Some(TroubleKind::TooLong) if room.is_some() => {}
            Some(TroubleKind::TooLong | TroubleKind::Unavailable) => left.most_calls = 0,
            _ => self.blanks = if patches == 0 { self.blanks + 1 } else { 0 },
        }
    }
}

fn read(candidate: &Value) -> Written {
    #[derive(Deserialize)]
    struct Lines {
        file: String,
        first: usize,
        last: usize,
        text: String,
    }
    let edits = Vec::<Lines>::deserialize(&candidate["edits"])
        .map_err(|cause| format!("its edits are malformed: {cause}"));
    let edit = |Lines { file, first, last, text }| LineEdit {
        file: clip(&file, LONGEST_RATIONALE),
        first,
        last,
        text,
    };
    let rationale = clip(candidate["rationale"].as_str().unwrap_or_default(), LONGEST_RATIONALE);
    (rationale, edits.map(|it| it.into_iter().map(edit).collect()))
}

/// What an LLM is told of the patches so far, one line each: its own latest ones first.
pub fn attempts(trials: &[Trial]) -> Vec<String> {
    let mut trials = Vec::from_iter(trials.iter().rev());
    trials.sort_by_key(|it| (matches!(it.origin, PatchOrigin::Templates { .. }), !it.status.survives()));
    let line = |trial: &Trial| {
        let diff = String::from_utf8_lossy(&trial.diff);
        let changed = diff
            .lines()
            .filter(|it| it.starts_with(['+', '-']) && !it.starts_with("+++") && !it.starts_with("---"));
        let steps = &trial.explanation.story[trial.explanation.story.len().saturating_sub(STEPS_TOLD)..];
        let facts = serde_json::json!({
            "by": if matches!(trial.origin, PatchOrigin::Templates { .. }) { "a template" } else { "you" },
            "came_to": trial.status,
            "for": trial.tests.last().map(|it| clip(&it.detail, 500)),
            "lines": trial.lines.first().map(ToString::to_string),
            "new_story": Vec::from_iter(steps.iter().map(|it| format!("cycle {}: {}", it.first, it.text))),
            "patch": Vec::from_iter(changed.map(|it| clip(it, 200))),
        });
        facts.to_string()
    };
    trials.into_iter().map(line).collect()
}
