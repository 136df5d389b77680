//! Calls that reach outside the sandbox. A hunt makes and records them, and a replay feeds the results back.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Fault;

/// What one task may add to a ledger in this way, in bytes.
const MOST_RECORDED: usize = 128 << 20;

/// A line of a turn's record. It is part of the ledger's format.
#[derive(Serialize, Deserialize)]
struct Call {
    /// The capability and its function, such as `tool.start`.
    name: String,
    /// How many polls brought nothing since the previous call of this turn.
    polls: u64,
    request: Value,
    result: Value,
}

/// The calls of one task. Clones share them.
#[derive(Clone, Default)]
pub struct Calls(Arc<Mutex<Tape>>);

#[derive(Default)]
struct Tape {
    /// The calls of this turn, as JSON Lines.
    made: String,
    /// The recorded lines that this turn has yet to reach, during a replay.
    due: Option<VecDeque<String>>,
    polls: u64,
    /// The size of the records of all turns.
    bytes: usize,
}

impl Calls {
    /// Makes a call and records it. Under replay `call` does not run, and the recorded result is given.
    /// A request holds no secret, and is the same whenever the plugin asks the same.
    pub fn make<R: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        request: &impl Serialize,
        call: impl FnOnce() -> R,
    ) -> Result<R, Fault> {
        self.poll(name, request, || Some(call()))?.ok_or_else(unrecorded)
    }

    /// Like [`Calls::make`], for a call that may have no result yet. Calls without a result are only counted.
    pub fn poll<R: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        request: &impl Serialize,
        call: impl FnOnce() -> Option<R>,
    ) -> Result<Option<R>, Fault> {
        let mut tape = self.tape();
        if tape.bytes > MOST_RECORDED {
            return Err(Fault::OutOfResources("its calls and their results come to over 128 MiB"));
        }
        let (name, polls, request) = (name.to_string(), tape.polls, json(request));
        let result = match &mut tape.due {
            None => call().map(|result| json(&result)),
            Some(due) => match due.front().map(|line| serde_json::from_str::<Call>(line)) {
                None => None,
                Some(Ok(next)) if next.polls > polls => None,
                Some(Ok(next)) if next.name == name && next.request == request => {
                    due.pop_front().map(|_| next.result)
                }
                Some(_) => return Err(unrecorded()),
            },
        };
        let Some(result) = result else {
            tape.polls += 1;
            return Ok(None);
        };
        let call = Call { name, polls, request, result };
        let line = serde_json::to_string(&call).expect("a call is plain data") + "\n";
        (tape.polls, tape.bytes) = (0, tape.bytes + line.len());
        tape.made += &line;
        // A hunt too takes the result from the record, so that a replay cannot see it otherwise.
        serde_json::from_value(call.result).map(Some).map_err(|_| unrecorded())
    }

    /// Begins a turn of a replay, with what [`Calls::end_turn`] once gave for it.
    pub fn feed(&self, record: &str) {
        self.tape().due = Some(record.split_inclusive('\n').map(String::from).collect());
    }

    /// The record of the turn, which is empty if it made no call. A step that `was_cut` is not run again,
    /// so a replay passes on its calls as they stand.
    pub fn end_turn(&self, was_cut: bool) -> String {
        let tape = &mut *self.tape();
        tape.made.extend(tape.due.iter_mut().flat_map(std::mem::take).filter(|_| was_cut));
        tape.polls = 0;
        std::mem::take(&mut tape.made)
    }

    /// Takes a worker's calls since the last export, and the number of polls after them.
    pub fn export(&self) -> (String, u64) {
        let polls = self.tape().polls;
        (self.end_turn(false), polls)
    }

    /// Records the calls that a worker has exported, as if they had been made in this process.
    pub fn import(&self, record: &str, polls: u64) -> Result<(), serde_json::Error> {
        let mut tape = self.tape();
        for line in record.lines() {
            let mut call: Call = serde_json::from_str(line)?;
            call.polls = call.polls.saturating_add(std::mem::take(&mut tape.polls));
            let line = serde_json::to_string(&call)? + "\n";
            // An honest worker makes no call once it is over the limit.
            if tape.bytes > MOST_RECORDED {
                return Err(serde::de::Error::custom("its calls are over the limit"));
            }
            tape.bytes += line.len();
            tape.made += &line;
        }
        tape.polls = tape.polls.saturating_add(polls);
        Ok(())
    }

    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("a call is plain data")
}

fn unrecorded() -> Fault {
    Fault::Broken("it makes a call that the ledger does not have".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A plugin that asks, and then polls five times.
    fn session(calls: &Calls, request: &str, mut outside: impl FnMut() -> Option<u32>) -> Vec<Option<u32>> {
        let Ok(first) = calls.make("ask", &request, &mut outside) else { return Vec::new() };
        let polls = (0..5).map(|_| calls.poll("wait", &(), &mut outside).unwrap());
        [first].into_iter().chain(polls).collect()
    }

    #[test]
    fn a_replay_makes_no_call_and_sees_each_result_at_the_same_poll() {
        let (calls, results) = (Calls::default(), [Some(7), None, None, Some(8), None, None]);
        let mut outside = results.into_iter();
        assert_eq!(session(&calls, "a", || outside.next().unwrap()), results);
        let record = calls.end_turn(false);
        assert_eq!(record.lines().count(), 2);

        calls.feed(&record);
        assert_eq!(session(&calls, "a", || unreachable!()), results);
        assert_eq!(calls.end_turn(false), record);
        for (request, record) in [("b", &record[..]), ("a", ""), ("a", "junk")] {
            calls.feed(record);
            assert_eq!(session(&calls, request, || unreachable!()), []);
            assert_eq!(calls.end_turn(false), "");
        }
        calls.feed(&record);
        assert_eq!(calls.end_turn(true), record);
    }
}
