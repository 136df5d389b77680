//! Events, and the bytes that they are stored as.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::{Error, Hash};

/// Canonical JSON has only doubles, which hold every integer up to here.
const MAX_INTEGER: u64 = 1 << 53;
/// Well inside what JSON parsers accept, ours included.
const MAX_NESTING: usize = 100;

/// An event as its stored bytes have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// From 0.
    pub number: u64,
    /// Of the stored bytes.
    pub hash: Hash,
    pub previous: Option<Hash>,
    /// Since the Unix epoch.
    pub time_ms: u64,
    /// The signer's public key.
    pub actor: String,
    pub kind: String,
    pub payload: Value,
}

/// The stored form. Changing it changes the format.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    pub number: u64,
    pub previous: Option<Hash>,
    pub time_ms: u64,
    pub actor: String,
    pub kind: String,
    pub payload: Value,
}

impl Body {
    pub fn canonical(&self) -> Result<String, Error> {
        check_number(&self.time_ms.into())?;
        check_value(&self.payload, MAX_NESTING)?;
        serde_json_canonicalizer::to_string(self).map_err(|cause| Error::Unrecordable(cause.to_string()))
    }
}

impl Entry {
    pub(crate) fn parse(stored: &[u8]) -> Result<Entry, String> {
        let Body { number, previous, time_ms, actor, kind, payload } =
            serde_json::from_slice(stored).map_err(|cause| format!("its body is not an event: {cause}"))?;
        Ok(Entry { number, hash: Hash::of(stored), previous, time_ms, actor, kind, payload })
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
