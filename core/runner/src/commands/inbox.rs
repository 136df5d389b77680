//! Sends hints, change requests and decisions to a hunt that has started. Each goes as a signed request.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_exchange::Wish;
use cairn_hunt::{
    Change, ChangeRequest, Decision, Event, Evidence, Gate, LlmReply, Offer, Proposal, RequestRecord,
    RequestStatus, Ruling,
};
use cairn_ledger::{Envelope, Error, Inbox, Key, Reader, SignedRequest, Writer};

use crate::checking::{KernelResults, Record};
use crate::design::revision::{self, FrontEnd};
use crate::design::statement;
use crate::execution::journal::{Journal, Watcher};
use crate::execution::suggestions::suggested_changes;
use crate::storage::{CHECKPOINT, runner_key, split};
use crate::tasks::consult::MOST;
use crate::tasks::llm::Documents;

const POLL: Duration = Duration::from_millis(20);
/// How long somebody who is not the runner waits for a hunt that may have been killed.
const PATIENCE: Duration = Duration::from_secs(3);

/// Where a signed request has got to.
pub enum Delivery {
    /// The running hunt has appended the request.
    Taken,
    /// No hunt was running, so this process has appended the request.
    Appended(Box<Record>),
    /// No hunt has taken the request, and the user is not the hunt's runner. It waits in the inbox.
    Waiting,
}

/// Sends signed requests to one hunt.
pub struct InboxClient<'p> {
    ledger: &'p Path,
    home: &'p Path,
    pub record: Record,
}

impl<'p> InboxClient<'p> {
    pub fn open(ledger: &'p Path, home: &'p Path) -> Result<InboxClient<'p>> {
        Ok(InboxClient { ledger, home, record: Record::open(ledger)? })
    }

    pub fn hint(&self, hints: &[Offer], watcher: &mut dyn Watcher) -> Result<Delivery> {
        let hunt = &self.record.hunt;
        ensure!(is_open(hunt), "the hunt has its verdict, so it has no use for hints");
        let offers = statement::vet(&self.record.loaded.problem, hunt, hints)?;
        let event = Event::Proposed(Proposal { offers, ..Proposal::default() });
        self.send(&runner_key(self.home)?, &event, Vec::new(), watcher)
    }

    /// Sends an agent's candidates, which are all recorded, its slips too. Gives what the gate will say of each.
    pub fn propose(
        &self,
        author: &str,
        candidates: &[serde_json::Value],
        watcher: &mut dyn Watcher,
    ) -> Result<(Vec<Ruling>, Delivery)> {
        let hunt = &self.record.hunt;
        ensure!(is_open(hunt), "the hunt has its verdict, so it has no use for candidates");
        ensure!((1..=MOST).contains(&candidates.len()), "one proposal has from 1 to {MOST} candidates");
        let mut llm_reply = LlmReply { author: author.into(), ..LlmReply::default() };
        let offers =
            Documents::read(hunt, &Reader::open(self.ledger)?)?.vet(hunt, candidates, &mut llm_reply);
        let mut gate = Gate::new(&self.record.loaded.problem);
        hunt.graph.waypoints().for_each(|(_, known)| drop(gate.rule(&known.offer)));
        let rulings = offers.iter().map(|offer| gate.rule(offer)).collect();
        let event =
            Event::Proposed(Proposal { offers, llm_reply: Some(llm_reply.into()), ..Proposal::default() });
        Ok((rulings, self.send(&runner_key(self.home)?, &event, Vec::new(), watcher)?))
    }

    /// An agent's suggested changes as changes, and their reason with its label and its citations checked.
    pub fn suggested_changes(&self, author: &str, wishes: Vec<Wish>) -> Result<(Vec<Change>, String)> {
        let (hunt, count) = (&self.record.hunt, wishes.len());
        let mut llm_reply = LlmReply { author: author.into(), ..LlmReply::default() };
        llm_reply.remarks.wishes = wishes;
        Documents::read(hunt, &Reader::open(self.ledger)?)?.vet(hunt, &[], &mut llm_reply);
        let most = llm_reply.remarks.wishes.len();
        ensure!(count == most, "one request has at most {most} changes");
        Ok(suggested_changes(&llm_reply))
    }

    pub fn request(
        &self,
        changes: &[Change],
        reason: &str,
        tool: &FrontEnd,
        watcher: &mut dyn Watcher,
    ) -> Result<(ChangeRequest, Delivery)> {
        let hunt = &self.record.hunt;
        ensure!(
            !hunt.settings.approvers.is_empty(),
            "nobody could approve it: the hunt was started with no --approver"
        );
        let (request, loaded) =
            revision::request(&Reader::open(self.ledger)?, &hunt.design, changes, reason, tool)?;
        let blobs = vec![loaded.texts.model.clone(), loaded.texts.symbols.clone()];
        let event = Event::ChangeRequested(request.clone());
        Ok((request, self.send(&runner_key(self.home)?, &event, blobs, watcher)?))
    }

    pub fn pending(&self, number: usize) -> Result<&RequestRecord> {
        match self.record.hunt.requests().find(|(known, ..)| *known == number) {
            Some((_, request_record, RequestStatus::Pending)) => Ok(request_record),
            Some((.., status)) => bail!("request {number} is {status} already"),
            None => bail!("the hunt has no request {number}; `cairn status` lists those that wait"),
        }
    }

    /// Rebuilds a request's revision and its parent, so that the approver signs no more than the diff shows.
    pub fn check(&self, number: usize, tool: &FrontEnd) -> Result<()> {
        let (asked, parent) = (&self.pending(number)?.request, &self.record.hunt.design);
        let changes = &asked.design.changes[parent.changes.len()..];
        let reader = Reader::open(self.ledger)?;
        let (made, _) = revision::request(&reader, parent, changes, &asked.reason, tool)?;
        ensure!(
            made == *asked && revision::rebuild(&reader, parent, tool)?.0 == *parent,
            "request {number} is not what its changes give: it is false, or from another build of cairn"
        );
        Ok(())
    }

    pub fn decide(
        &self,
        number: usize,
        approved: bool,
        reason: &str,
        key: &Key,
        watcher: &mut dyn Watcher,
    ) -> Result<Delivery> {
        let RequestRecord { request, stamp, .. } = self.pending(number)?;
        let (event, parent, revision) = (stamp.hash, request.parent, request.design.revision);
        let decision = Decision { request: number, event, parent, revision, approved, reason: reason.into() };
        self.send(key, &Event::ChangeDecided(decision), Vec::new(), watcher)
    }

    fn send(
        &self,
        key: &Key,
        event: &Event,
        blobs: Vec<String>,
        watcher: &mut dyn Watcher,
    ) -> Result<Delivery> {
        let (hunt, (kind, payload)) = (&self.record.hunt, split(event));
        let decides = matches!(event, Event::ChangeDecided(_));
        foresee(hunt, key, decides, event)?;
        let id = hunt.first.hash;
        let letter = SignedRequest::write(key, decides, id, &kind, payload)?;
        let (inbox, checkpoint) = (Inbox::of(self.ledger), self.ledger.with_file_name(CHECKPOINT));
        if let Event::ChangeDecided(Decision { request, .. }) = event {
            let signed_requests =
                inbox.waiting().into_iter().filter_map(|slot| slot.read().ok()?.letter.open(id).ok());
            let mut decisions =
                signed_requests.filter(|it| it.decides && hunt.settings.approvers.contains(&it.author));
            ensure!(
                !decisions.any(|it| it.payload["request"] == *request),
                "a decision on request {request} already waits in the inbox, for the next `cairn resume`"
            );
        }
        let slot = inbox.post(&Envelope { letter, blobs })?;
        let own = runner_key(self.home)?;
        let (is_runner, posted) = (hunt.runners.contains(&own.public()), Instant::now());
        let delivery = loop {
            if let Some(outcome) = slot.outcome() {
                outcome.map_err(|reason| anyhow!("the hunt refuses it: {reason}"))?;
                return Ok(Delivery::Taken);
            }
            match is_runner.then(|| Writer::reopen(self.ledger, &checkpoint, own.clone())) {
                None if hunt.ended.is_some() || posted.elapsed() > PATIENCE => break Delivery::Waiting,
                None | Some(Err(Error::Busy(_))) => std::thread::sleep(POLL),
                Some(Ok(writer)) => break self.deliver(writer, watcher)?,
                Some(Err(cause)) => {
                    return slot.answer(Ok(())).and(Err(cause)).context("the ledger takes no more events");
                }
            }
        };
        match slot.outcome() {
            Some(Err(reason)) => bail!("the hunt refuses it: {reason}"),
            Some(Ok(())) if matches!(delivery, Delivery::Waiting) => Ok(Delivery::Taken),
            _ => Ok(delivery),
        }
    }

    fn deliver(&self, writer: Writer, watcher: &mut dyn Watcher) -> Result<Delivery> {
        let Record { hunt, loaded, failures, .. } = Record::open(self.ledger)?;
        let mut journal = Journal::new(self.ledger, writer, hunt, watcher)?;
        journal.take_requests()?;
        let record = journal.close(loaded, KernelResults { failures, ..KernelResults::default() })?;
        Ok(Delivery::Appended(Box::new(record)))
    }
}

/// Whether a hunt has more to search for, in this revision or in one that is approved.
fn is_open(hunt: &Evidence) -> bool {
    !hunt.is_settled() || hunt.approved.is_some()
}

/// Refuses at once what the hunt would refuse.
fn foresee(hunt: &Evidence, key: &Key, decides: bool, event: &Event) -> Result<()> {
    let stamp =
        cairn_hunt::Stamp { author: Some(key.public()), decides, signed_request: None, ..hunt.last.clone() };
    hunt.clone().apply(stamp, event.clone()).map_err(|it| anyhow!(it.reason)).context("the hunt refuses it")
}
