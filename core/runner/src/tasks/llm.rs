//! Briefs a proposer that asks an LLM. What comes back is marked as that LLM's words.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use cairn_context::{
    Citable, Material, SCHEMA, TEMPLATE, Text, clip, instructions, retrieve, summary, tokens,
};
use cairn_exchange::{Advice, Briefing, Context, ModelChoice, Remarks, Trouble, TroubleKind};
use cairn_host::{LONGEST_DELAY, Plugin, Proposer, proposal};
use cairn_hunt::{About, Event, Evidence, Halt, LlmAllowance, LlmReply, Offer, Origin, Proposal};
use cairn_kernel::ValidatedTrace;

use super::consult::{LONGEST_REPLY, MOST};
use super::turns::Turns;
use crate::checking::{KernelResults, LoadedRevision, Project};
use crate::storage::{Blobs, PendingEvent, Store};

/// The task is stopped once it has had time for so many calls.
const CALLS: u32 = 5;
/// How much of an LLM's remarks is kept: characters of prose, and entries of a list.
const LONGEST_PROSE: usize = 4000;
const MOST_ENTRIES: usize = 8;

/// The sources and the notes of a hunt.
pub struct Documents {
    pub sources: Vec<Text>,
    pub notes: Vec<Text>,
}

/// A copy of all that a briefing is made from, so that another thread can make it.
pub struct LlmCall {
    /// The call asks for the summary of a failure, and not for waypoints.
    is_for_summary: bool,
    hunt: Evidence,
    documents: Documents,
    project: Project,
    traces: BTreeMap<Origin, Arc<ValidatedTrace>>,
}

impl Documents {
    pub(crate) fn read(hunt: &Evidence, store: &dyn Store) -> Result<Documents> {
        let text = |name: &String, blob| -> Result<Text> {
            Ok(Text { name: name.clone(), text: encoding_rs::UTF_8.decode(&store.bytes(blob)?).0.into() })
        };
        Ok(Documents {
            sources: hunt.design.sources.iter().map(|it| text(&it.path, &it.bytes)).collect::<Result<_>>()?,
            notes: hunt.settings.notes.iter().map(|it| text(&it.name, &it.bytes)).collect::<Result<_>>()?,
        })
    }

    /// Cuts an LLM's words to size, and checks what they cite.
    pub fn vet(
        &self,
        hunt: &Evidence,
        candidates: &[serde_json::Value],
        llm_reply: &mut LlmReply,
    ) -> Vec<Offer> {
        let Remarks { critique, inspect, wishes, ignored } = &mut llm_reply.remarks;
        [&mut *inspect, &mut *ignored].into_iter().for_each(|list| list.truncate(MOST_ENTRIES));
        wishes.truncate(MOST_ENTRIES);
        let names = inspect.iter_mut().chain(ignored).chain(&mut llm_reply.receipt.served_by);
        names.chain([&mut llm_reply.author]).for_each(|name| *name = clip(name, 200));
        let prose = wishes.iter_mut().map(|wish| &mut wish.reason).chain([critique]);
        prose
            .chain(llm_reply.trouble.iter_mut().map(|it| &mut it.detail))
            .for_each(|it| *it = clip(it, LONGEST_PROSE));
        let mut offers: Vec<Offer> = candidates.iter().take(MOST).map(Offer::from).collect();
        Citable::new(self.sources.iter().chain(&self.notes), hunt.events).check(&mut offers, llm_reply);
        offers
    }
}

pub fn longest_step(llm: &LlmAllowance) -> Duration {
    (Duration::from_millis(llm.timeout_ms.into()) + LONGEST_DELAY) * CALLS
}

impl LlmCall {
    pub(crate) fn new(
        hunt: &Evidence,
        store: &dyn Store,
        results: &KernelResults,
        about: About,
    ) -> Result<LlmCall> {
        Ok(LlmCall {
            is_for_summary: about == About::Failure,
            hunt: hunt.clone(),
            documents: Documents::read(hunt, store)?,
            project: Project::read(store, &hunt.design)?,
            traces: results.traces.clone(),
        })
    }

    pub fn ask(&self, loaded: &LoadedRevision, plugin: &Plugin, turns: &mut Turns) -> PendingEvent {
        let (briefing, mut blobs) = (self.briefing(loaded), Blobs::default());
        let template = Some(briefing.template.clone());
        let (author, asked) =
            (briefing.model.name.clone(), tokens(&briefing.instructions) + tokens(&briefing.text));
        let context = Context { briefing: Some(briefing), ..self.hunt.context(About::Start) };
        let context = serde_json::to_string(&context).expect("a context is plain data");
        let told = blobs.add(context.clone());
        let reply = turns.wait().and_then(|()| {
            let request = proposal::Request { design: loaded.texts.clone(), context, trace: None };
            Proposer::propose(plugin, &request, turns.tether()).inspect(|_| turns.count_step())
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
            candidates.clear();
            remarks.wishes.clear();
        }
        let mut llm_reply =
            LlmReply { author, template, estimate, receipt, trouble, remarks, miscited: Vec::new() };
        let proposal = Proposal {
            turn: Some(turn),
            context: Some(told),
            reply: reply.ok().map(|reply| blobs.add(reply)),
            offers: self.documents.vet(&self.hunt, &candidates, &mut llm_reply),
            fault: None,
            llm_reply: Some(llm_reply.into()),
            is_inherited: false,
        };
        PendingEvent { event: Event::Proposed(proposal), blobs, traces: Vec::new() }
    }

    fn briefing(&self, loaded: &LoadedRevision) -> Briefing {
        let (hunt, Documents { sources, notes }) = (&self.hunt, &self.documents);
        let trace = &|origin| self.traces.get(&origin).and_then(|trace| trace.whole().unpacked());
        let (problem, syntax) = (&loaded.problem, loaded.syntax(&self.project));
        let material = Material { hunt, problem, sources, syntax, notes, trace, inspect: &[] };
        let budget = hunt.context_tokens();
        let (template, instructions, text, schema) = match self.is_for_summary {
            true => {
                let facts = summary::facts(hunt, sources, budget);
                (summary::TEMPLATE, summary::INSTRUCTIONS.into(), facts, summary::SCHEMA)
            }
            false => (TEMPLATE, instructions(), retrieve(&material, budget), SCHEMA),
        };
        let mut model = hunt.run().llm.as_ref().expect("no model is asked without one").model.clone();
        if hunt.replies_of_run().any(|record| record.reply.receipt.wants_max_tokens) {
            model.use_max_tokens();
        }
        Briefing {
            model: ModelChoice { reply_tokens: hunt.reply_tokens(), ..model },
            template: template.into(),
            instructions,
            text,
            schema: schema.replace('\n', ""),
            // A verdict does not wait through retries for its summary.
            calls: if self.is_for_summary { 1 } else { hunt.calls_left() },
        }
    }
}
