//! What people add to a hunt that has started: hints, requests and decisions. Each is a signed letter.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_exchange::Wish;
use cairn_hunt::{
    Change, Counsel, Decision, Docket, Event, Gate, Offer, Proposal, Request, Ruling, Standing, State,
};
use cairn_ledger::{Error, Inbox, Key, Letter, Parcel, Reader, Writer};

use crate::journal::{Journal, split};
use crate::record::Record;
use crate::revision::{self, FrontEnd};
use crate::stage::Findings;
use crate::task::advise::Papers;
use crate::task::consult::MOST;
use crate::{Watcher, statement};

const POLL: Duration = Duration::from_millis(20);
/// How long somebody who is not the runner waits for a hunt that may have been killed.
const PATIENCE: Duration = Duration::from_secs(3);

/// Where a letter has got to.
pub enum Delivery {
    /// The running hunt has appended it.
    Taken,
    /// No hunt was running, so this process has.
    Appended(Box<Record>),
    /// No hunt has taken it, and the user is not its runner. It waits in the inbox.
    Waiting,
}

/// A hunt to write to.
pub struct Post<'p> {
    ledger: &'p Path,
    home: &'p Path,
    pub record: Record,
}

impl<'p> Post<'p> {
    pub fn open(ledger: &'p Path, home: &'p Path) -> Result<Post<'p>> {
        Ok(Post { ledger, home, record: Record::open(ledger)? })
    }

    pub fn hint(&self, hints: &[Offer], watcher: &mut dyn Watcher) -> Result<Delivery> {
        let state = &self.record.state;
        ensure!(
            !state.is_settled() || state.approved.is_some(),
            "the hunt has its verdict, so it has no use for hints"
        );
        let offers = statement::vet(&self.record.stage.problem, state, hints)?;
        let event = Event::Proposed(Proposal { offers, ..Proposal::default() });
        self.send(&crate::runner_key(self.home)?, &event, Vec::new(), watcher)
    }

    /// An agent's candidates are all recorded, its slips too. Gives what the gate will say of each.
    pub fn counsel(
        &self,
        author: &str,
        candidates: &[serde_json::Value],
        watcher: &mut dyn Watcher,
    ) -> Result<(Vec<Ruling>, Delivery)> {
        let state = &self.record.state;
        ensure!(
            !state.is_settled() || state.approved.is_some(),
            "the hunt has its verdict, so it has no use for candidates"
        );
        ensure!((1..=MOST).contains(&candidates.len()), "one proposal has from 1 to {MOST} candidates");
        let mut counsel = Counsel { author: author.into(), ..Counsel::default() };
        let offers = Papers::read(state, &Reader::open(self.ledger)?)?.vet(state, candidates, &mut counsel);
        let mut gate = Gate::new(&self.record.stage.problem);
        state.graph.waypoints().for_each(|(_, known)| drop(gate.rule(&known.offer)));
        let rulings = offers.iter().map(|offer| gate.rule(offer)).collect();
        let event =
            Event::Proposed(Proposal { offers, counsel: Some(counsel.into()), ..Proposal::default() });
        Ok((rulings, self.send(&crate::runner_key(self.home)?, &event, Vec::new(), watcher)?))
    }

    /// An agent's wishes as changes, and their reason with its label and its citations checked.
    pub fn plea(&self, author: &str, wishes: Vec<Wish>) -> Result<(Vec<Change>, String)> {
        let (state, count) = (&self.record.state, wishes.len());
        let mut counsel = Counsel { author: author.into(), ..Counsel::default() };
        counsel.remarks.wishes = wishes;
        Papers::read(state, &Reader::open(self.ledger)?)?.vet(state, &[], &mut counsel);
        let most = counsel.remarks.wishes.len();
        ensure!(count == most, "one request has at most {most} changes");
        Ok(crate::wish::plea(&counsel))
    }

    pub fn request(
        &self,
        changes: &[Change],
        reason: &str,
        tool: &FrontEnd,
        watcher: &mut dyn Watcher,
    ) -> Result<(Request, Delivery)> {
        let state = &self.record.state;
        ensure!(
            !state.settings.approvers.is_empty(),
            "nobody could approve it: the hunt was started with no --approver"
        );
        let (request, stage) =
            revision::request(&Reader::open(self.ledger)?, &state.design, changes, reason, tool)?;
        let blobs = vec![stage.texts.model.clone(), stage.texts.symbols.clone()];
        let event = Event::ChangeRequested(request.clone());
        Ok((request, self.send(&crate::runner_key(self.home)?, &event, blobs, watcher)?))
    }

    pub fn pending(&self, number: usize) -> Result<&Docket> {
        match self.record.state.dockets().find(|(known, ..)| *known == number) {
            Some((_, docket, Standing::Pending)) => Ok(docket),
            Some((.., standing)) => bail!("request {number} is {standing} already"),
            None => bail!("the hunt has no request {number}; `cairn status` lists those that wait"),
        }
    }

    /// Makes a request's revision and its parent again from the sources, so that the approver signs no more than the diff shows.
    pub fn check(&self, number: usize, tool: &FrontEnd) -> Result<()> {
        let (asked, parent) = (&self.pending(number)?.request, &self.record.state.design);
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
        let Docket { request, stamp, .. } = self.pending(number)?;
        let (parent, revision) = (request.parent.clone(), request.design.revision.clone());
        let decision = Decision {
            request: number,
            event: stamp.hash.clone(),
            parent,
            revision,
            approved,
            reason: reason.into(),
        };
        self.send(key, &Event::ChangeDecided(decision), Vec::new(), watcher)
    }

    fn send(
        &self,
        key: &Key,
        event: &Event,
        blobs: Vec<String>,
        watcher: &mut dyn Watcher,
    ) -> Result<Delivery> {
        let (state, (kind, payload)) = (&self.record.state, split(event));
        let decides = matches!(event, Event::ChangeDecided(_));
        foresee(state, key, decides, event)?;
        let hunt = state.first.hash.parse()?;
        let letter = Letter::write(key, decides, hunt, &kind, payload)?;
        let (inbox, checkpoint) = (Inbox::of(self.ledger), self.ledger.with_file_name(crate::CHECKPOINT));
        if let Event::ChangeDecided(Decision { request, .. }) = event {
            let letters =
                inbox.waiting().into_iter().filter_map(|slot| slot.read().ok()?.letter.open(hunt).ok());
            let mut decisions =
                letters.filter(|it| it.decides && state.settings.approvers.contains(&it.author));
            ensure!(
                !decisions.any(|it| it.payload["request"] == *request),
                "a decision on request {request} already waits in the inbox, for the next `cairn resume`"
            );
        }
        let slot = inbox.post(&Parcel { letter, blobs })?;
        let own = crate::runner_key(self.home)?;
        let (is_runner, posted) = (state.runners.contains(&own.public()), Instant::now());
        let delivery = loop {
            if let Some(outcome) = slot.outcome() {
                return outcome
                    .map(|()| Delivery::Taken)
                    .map_err(|reason| anyhow!("the hunt refuses it: {reason}"));
            }
            match is_runner.then(|| Writer::reopen(self.ledger, &checkpoint, own.clone())) {
                None if state.ended.is_some() || posted.elapsed() > PATIENCE => break Delivery::Waiting,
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
        let Record { state, stage, failures, .. } = Record::open(self.ledger)?;
        let mut journal = Journal::new(self.ledger, writer, state, watcher)?;
        journal.take_letters()?;
        Ok(Delivery::Appended(Box::new(journal.close(stage, Findings { failures, ..Findings::default() })?)))
    }
}

/// Refuses at once what the hunt would refuse.
fn foresee(state: &State, key: &Key, decides: bool, event: &Event) -> Result<()> {
    let stamp = cairn_hunt::Stamp { author: Some(key.public()), decides, letter: None, ..state.last.clone() };
    state.clone().apply(stamp, event.clone()).map_err(|it| anyhow!(it.reason)).context("the hunt refuses it")
}
