//! Briefs a proposer that asks a language model. What comes back is marked as that model's words.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use cairn_context::{
    Citable, Material, SCHEMA, TEMPLATE, Text, clip, instructions, retrieve, summary, tokens,
};
use cairn_exchange::{Advice, Briefing, Context, ModelChoice, Remarks, Trouble, TroubleKind};
use cairn_host::{LONGEST_DELAY, Plugin, Proposer, proposal};
use cairn_hunt::{About, Consultation, Counsel, Event, Halt, Offer, Origin, Proposal, State};
use cairn_kernel::ValidatedTrace;

use super::consult::{LONGEST_REPLY, MOST};
use super::turns::{Blobs, Report, Turns};
use crate::record::Store;
use crate::stage::{Findings, Stage};

/// The task is stopped once it has had time for so many calls.
const CALLS: u32 = 5;
/// How much of a model's remarks is kept: characters of prose, and entries of a list.
const LONGEST_PROSE: usize = 4000;
const MOST_ENTRIES: usize = 8;

/// The sources and the notes of a hunt.
pub struct Papers {
    pub sources: Vec<Text>,
    pub notes: Vec<Text>,
}

/// A copy of all that a briefing is made from, so that another thread can make it.
pub struct Question {
    /// It asks for the summary of a failure, and not for waypoints.
    is_for_summary: bool,
    state: State,
    papers: Papers,
    traces: BTreeMap<Origin, Arc<ValidatedTrace>>,
}

impl Papers {
    pub(crate) fn read(state: &State, store: &dyn Store) -> Result<Papers> {
        let text = |name: &String, blob| -> Result<Text> {
            Ok(Text { name: name.clone(), text: encoding_rs::UTF_8.decode(&store.bytes(blob)?).0.into() })
        };
        Ok(Papers {
            sources: state
                .design
                .sources
                .iter()
                .map(|it| text(&it.path, &it.bytes))
                .collect::<Result<_>>()?,
            notes: state.settings.notes.iter().map(|it| text(&it.name, &it.bytes)).collect::<Result<_>>()?,
        })
    }

    /// Cuts a model's words to size, and checks what they cite.
    pub fn vet(&self, state: &State, candidates: &[serde_json::Value], counsel: &mut Counsel) -> Vec<Offer> {
        let Remarks { critique, inspect, wishes, ignored } = &mut counsel.remarks;
        [&mut *inspect, &mut *ignored].into_iter().for_each(|list| list.truncate(MOST_ENTRIES));
        wishes.truncate(MOST_ENTRIES);
        let names = inspect
            .iter_mut()
            .chain(ignored)
            .chain([&mut counsel.author])
            .chain(&mut counsel.receipt.served_by);
        names.for_each(|name| *name = clip(name, 200));
        let prose = wishes.iter_mut().map(|wish| &mut wish.reason).chain([critique]);
        prose
            .chain(counsel.trouble.iter_mut().map(|it| &mut it.detail))
            .for_each(|it| *it = clip(it, LONGEST_PROSE));
        let mut offers: Vec<Offer> = candidates.iter().take(MOST).map(Offer::from).collect();
        Citable::new(self.sources.iter().chain(&self.notes), state.events).check(&mut offers, counsel);
        offers
    }
}

pub fn longest_step(consultation: &Consultation) -> Duration {
    (Duration::from_millis(consultation.timeout_ms.into()) + LONGEST_DELAY) * CALLS
}

impl Question {
    pub(crate) fn new(
        state: &State,
        store: &dyn Store,
        findings: &Findings,
        about: About,
    ) -> Result<Question> {
        Ok(Question {
            is_for_summary: about == About::Failure,
            state: state.clone(),
            papers: Papers::read(state, store)?,
            traces: findings.traces.clone(),
        })
    }

    pub fn ask(&self, stage: &Stage, plugin: &Plugin, turns: &mut Turns) -> Report {
        let (briefing, mut blobs) = (self.briefing(stage), Blobs::default());
        let template = Some(briefing.template.clone());
        let (author, asked) =
            (briefing.model.name.clone(), tokens(&briefing.instructions) + tokens(&briefing.text));
        let context = Context { briefing: Some(briefing), ..self.state.context(About::Start) };
        let context = serde_json::to_string(&context).expect("a context is plain data");
        let told = blobs.add(context.clone());
        let reply = turns.wait().and_then(|()| {
            let request = proposal::Request { design: stage.texts.clone(), context, trace: None };
            Proposer::propose(plugin, &request, turns.tether()).inspect(|_| turns.answered())
        });
        let reply = reply.map_err(|fault| (turns.outcome(&fault), fault.to_string()).1).and_then(|reply| {
            let is_short = reply.len() <= LONGEST_REPLY;
            is_short.then_some(reply).ok_or(format!("its reply is over {LONGEST_REPLY} bytes"))
        });
        let advice = reply.clone().and_then(|reply| {
            serde_json::from_str(&reply)
                .map_err(|cause| format!("its reply is not the advice that was asked for: {cause}"))
        });
        let turn = turns.end();
        let Advice { mut candidates, mut remarks, receipt, trouble } = advice.unwrap_or_else(|detail| {
            let trouble = Trouble { kind: TroubleKind::Unavailable, detail };
            Advice { trouble: (turn.halt != Some(Halt::Cancelled)).then_some(trouble), ..Advice::default() }
        });
        let is_unanswered = |it: &Trouble| matches!(it.kind, TroubleKind::Unavailable | TroubleKind::TooLong);
        let answered = reply.iter().filter(|_| !trouble.iter().any(is_unanswered)).map(|it| tokens(it)).sum();
        let estimate = (asked, answered);
        if self.is_for_summary {
            (candidates, remarks.wishes) = Default::default();
        }
        let mut counsel =
            Counsel { author, template, estimate, receipt, trouble, remarks, miscited: Vec::new() };
        let proposal = Proposal {
            turn: Some(turn),
            context: Some(told),
            reply: reply.ok().map(|reply| blobs.add(reply)),
            offers: self.papers.vet(&self.state, &candidates, &mut counsel),
            fault: None,
            counsel: Some(counsel.into()),
            is_inherited: false,
        };
        Report { event: Event::Proposed(proposal), blobs, traces: Vec::new() }
    }

    fn briefing(&self, stage: &Stage) -> Briefing {
        let (state, Papers { sources, notes }) = (&self.state, &self.papers);
        let trace = &|origin| self.traces.get(&origin).map(|trace| trace.whole());
        let material = Material { state, problem: &stage.problem, sources, notes, trace, inspect: &[] };
        let budget = state.context_tokens();
        let (template, instructions, text, schema) = match self.is_for_summary {
            true => (
                summary::TEMPLATE,
                summary::INSTRUCTIONS.into(),
                summary::facts(state, sources, budget),
                summary::SCHEMA,
            ),
            false => (TEMPLATE, instructions(), retrieve(&material, budget), SCHEMA),
        };
        let model = state.run().consultation.as_ref().expect("no model is asked without one").model.clone();
        Briefing {
            model: ModelChoice { reply_tokens: state.reply_tokens(), ..model },
            template: template.into(),
            instructions,
            text,
            schema: schema.replace('\n', ""),
            // A verdict does not wait through retries for its summary.
            calls: if self.is_for_summary { 1 } else { state.calls_left() },
        }
    }
}
