//! Events, and the bytes that they are stored as.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::{Checkpoint, Error, Hash, Key, SignedRequest};

/// The largest integer in an event. Canonical JSON has only doubles, which are exact up to here.
const MAX_INTEGER: u64 = 1 << 53;
/// The deepest nesting of a payload, well inside what JSON parsers accept, ours included.
const MAX_NESTING: usize = 100;

/// An event, parsed from its stored bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The event's position in the ledger, from 0.
    pub number: u64,
    /// The hash of the stored bytes.
    pub hash: Hash,
    pub previous: Option<Hash>,
    /// The event's time, in milliseconds since the Unix epoch.
    pub time_ms: u64,
    /// The signer's public key.
    pub actor: String,
    pub kind: String,
    pub letter: Option<SignedRequest>,
    /// The stored bytes.
    pub body: String,
}

/// The stored form of an event. Changing it changes the format.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body<Payload> {
    pub number: u64,
    pub previous: Option<Hash>,
    pub time_ms: u64,
    pub actor: String,
    pub kind: String,
    pub payload: Payload,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub letter: Option<SignedRequest>,
}

impl Body<Value> {
    pub fn canonical(&self) -> Result<String, Error> {
        check_number(&self.time_ms.into())?;
        check_value(&self.payload, MAX_NESTING)?;
        serde_json_canonicalizer::to_string(self).map_err(|cause| Error::Unrecordable(cause.to_string()))
    }
}

impl Entry {
    pub(crate) fn parse(stored: &[u8]) -> Result<Entry, String> {
        let body = String::from_utf8(stored.into()).map_err(|_| "its body is not UTF-8")?;
        let Body { number, previous, time_ms, actor, kind, payload: IgnoredAny, letter } =
            serde_json::from_str(&body).map_err(|cause| format!("its body is not an event: {cause}"))?;
        Ok(Entry { number, hash: Hash::of(stored), previous, time_ms, actor, kind, letter, body })
    }

    /// The event's payload, or `null` if it is nested too deeply to read.
    pub fn payload(&self) -> Value {
        serde_json::from_str(&self.body).map_or(Value::Null, |body: Body<Value>| body.payload)
    }

    /// Whether this event, given `kind` and `payload` instead of its own, would be stored as the very same bytes.
    pub fn has_bytes_of(&self, kind: &str, payload: Value) -> bool {
        let Entry { number, previous, time_ms, .. } = *self;
        let (actor, letter) = (self.actor.clone(), self.letter.clone());
        let body = Body { number, previous, time_ms, actor, kind: kind.into(), payload, letter };
        body.canonical().is_ok_and(|body| body == self.body)
    }

    pub(crate) fn check_request(&self, hunt: Hash) -> Result<(), String> {
        match self.letter.as_ref().map(|letter| letter.open(hunt)).transpose()? {
            Some(signed) if signed.kind != self.kind || signed.payload != self.payload() => {
                Err("it is not what the author of its letter signed".into())
            }
            _ => Ok(()),
        }
    }

    /// The checkpoint of a ledger that ends with this event.
    pub(crate) fn as_end(&self, hunt: Hash, key: &Key) -> Checkpoint {
        Checkpoint { hunt, events: self.number + 1, head: self.hash, actor: key.public() }
    }
}

fn check_value(value: &Value, levels: usize) -> Result<(), Error> {
    let check_inner = |inner| match levels {
        0 => Err(Error::Unrecordable(format!("its payload is nested deeper than {MAX_NESTING} levels"))),
        _ => check_value(inner, levels - 1),
    };
    match value {
        Value::Number(number) => check_number(number),
        Value::Array(items) => items.iter().try_for_each(check_inner),
        Value::Object(members) => members.values().try_for_each(check_inner),
        _ => Ok(()),
    }
}

fn check_number(number: &Number) -> Result<(), Error> {
    let exact = match number.as_i128() {
        Some(integer) => integer.unsigned_abs() <= MAX_INTEGER.into(),
        None => number.as_f64().is_some_and(|real| real.abs() <= MAX_INTEGER as f64),
    };
    let refusal =
        || Error::Unrecordable(format!("{number} is beyond 2^53, so it must be written as a string"));
    exact.then_some(()).ok_or_else(refusal)
}
