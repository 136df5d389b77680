//! SSHSIG signatures, which `ssh-keygen -Y verify` can check.

use ed25519_dalek::{Signer, VerifyingKey};
use ssh_key::{Algorithm, HashAlg, LineEnding, Signature, SshSig};

use crate::{Error, Key, key};

/// What a signature is for. One made for one purpose is worthless for another.
#[derive(Clone, Copy)]
pub(crate) enum Namespace {
    Event,
    Checkpoint,
    Request,
    Approval,
}

impl Namespace {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Namespace::Event => "cairn-event",
            Namespace::Checkpoint => "cairn-checkpoint",
            Namespace::Request => "cairn-letter",
            Namespace::Approval => "cairn-approval",
        }
    }
}

/// The armoured signature. `SshSig::sign` would derive the key pair again for each message.
pub(crate) fn sign(key: &Key, namespace: Namespace, message: &[u8]) -> Result<String, Error> {
    let armoured = || {
        let signed = SshSig::signed_data(namespace.name(), HashAlg::Sha256, message)?;
        let signature = Signature::new(Algorithm::Ed25519, &key.secret.sign(&signed).to_bytes()[..])?;
        SshSig::new(key.data.clone(), namespace.name(), HashAlg::Sha256, signature)?.to_pem(LineEnding::LF)
    };
    armoured().map_err(Error::Signing)
}

/// Checks that `actor` signed `message`, or says why not.
pub(crate) fn verify(
    actor: &str,
    namespace: Namespace,
    message: &[u8],
    armoured: &[u8],
) -> Result<(), String> {
    let signature = SshSig::from_pem(armoured).map_err(|_| "its signature is not an SSHSIG signature")?;
    if !signature.to_pem(LineEnding::LF).is_ok_and(|plain| plain.as_bytes() == armoured) {
        return Err("its signature is not armoured as OpenSSH does it".into());
    }
    if key::spell(signature.public_key()) != actor {
        return Err("it is signed by a key other than its actor's".into());
    }
    if signature.namespace() != namespace.name() || !signature.reserved().is_empty() {
        return Err(format!("its signature is not for the namespace {}", namespace.name()));
    }
    // Strictly, because with a key of small order one signature would fit every message.
    let check = || {
        let key = VerifyingKey::try_from(signature.public_key().ed25519()?).ok()?;
        let signed = SshSig::signed_data(namespace.name(), signature.hash_alg(), message).ok()?;
        key.verify_strict(&signed, &signature.signature().try_into().ok()?).ok()
    };
    check().ok_or_else(|| "its signature does not match its bytes".into())
}
