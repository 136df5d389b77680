//! An event that somebody other than the writer has signed, for the writer to append.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::signature::{self, Namespace};
use crate::{Error, Hash, Key};

/// A request and its signature. The event stores it whole, so the signature is checked on the very bytes signed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignedRequest {
    body: String,
    signature: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    /// The signer's public key.
    pub author: String,
    /// Whether the author signed as an approver.
    pub decides: bool,
    /// The hash of event 0.
    pub hunt: Hash,
    pub kind: String,
    pub payload: Value,
    /// The time of signing, since the Unix epoch. It tells a second request from a copy of the first.
    pub time_ms: u64,
}

impl SignedRequest {
    pub fn write(key: &Key, decides: bool, hunt: Hash, kind: &str, payload: Value) -> Result<Self, Error> {
        let time_ms = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let contents = Contents { author: key.public(), decides, hunt, kind: kind.into(), payload, time_ms };
        let body = serde_json_canonicalizer::to_string(&contents)
            .map_err(|cause| Error::Unrecordable(cause.to_string()))?;
        Ok(Self { signature: signature::sign(key, contents.namespace(), body.as_bytes())?, body })
    }

    pub fn hash(&self) -> Hash {
        Hash::of(self.body.as_bytes())
    }

    /// The request's contents, once it is checked that its author signed them for this hunt.
    pub fn open(&self, hunt: Hash) -> Result<Contents, String> {
        let contents: Contents =
            serde_json::from_str(&self.body).map_err(|cause| format!("its letter is malformed: {cause}"))?;
        let (body, signature) = (self.body.as_bytes(), self.signature.as_bytes());
        signature::verify(&contents.author, contents.namespace(), body, signature)
            .map_err(|reason| format!("its letter is not valid: {reason}"))?;
        if contents.hunt == hunt { Ok(contents) } else { Err("its letter is for another hunt".into()) }
    }
}

impl Contents {
    fn namespace(&self) -> Namespace {
        if self.decides { Namespace::Approval } else { Namespace::Request }
    }
}
