//! Signing keys, kept in OpenSSH's format.

use std::path::Path;
use std::{fmt, fs};

use ed25519_dalek::SigningKey;
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::KeyData;
use ssh_key::{LineEnding, PrivateKey, PublicKey};

use crate::{Error, atomic};

/// An Ed25519 key pair.
#[derive(Clone)]
pub struct Key {
    pub(crate) secret: SigningKey,
    pub(crate) data: KeyData,
    public: String,
}

impl Key {
    /// Reads the private key at `path`. If there is none it makes one, with its folder and a `.pub`
    /// file. Of several first uses at once, one makes the key and all get that key.
    pub fn load_or_create(path: &Path) -> Result<Key, Error> {
        let created = !fs::exists(path).map_err(Error::io(path))? && create(path)?;
        let key = Key::load(path)?;
        let public = path.with_added_extension("pub");
        let write_public = || atomic::replace(&public, format!("{}\n", key.public).as_bytes());
        if created {
            write_public()?;
        } else if !public.exists() {
            // A key in a read-only folder is still good for signing.
            write_public().ok();
        }
        Ok(key)
    }

    /// `ssh-ed25519 AAAA...`, without a comment.
    pub fn public(&self) -> String {
        self.public.clone()
    }

    fn load(path: &Path) -> Result<Key, Error> {
        let text = fs::read(path).map_err(Error::io(path))?;
        let private =
            PrivateKey::from_openssh(text).map_err(|_| unusable(path, "it is not an OpenSSH private key"))?;
        if private.is_encrypted() {
            return Err(unusable(path, "it has a passphrase"));
        }
        let pair = private.key_data().ed25519().ok_or_else(|| unusable(path, "it is not an Ed25519 key"))?;
        let secret = SigningKey::try_from(pair).map_err(|cause| unusable(path, cause))?;
        let data = private.public_key().key_data().clone();
        let public = PublicKey::from(data.clone()).to_openssh().map_err(|cause| unusable(path, cause))?;
        Ok(Key { secret, data, public })
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Key").field("public", &self.public).finish_non_exhaustive()
    }
}

/// Whether this call made the key, and not another that was quicker.
fn create(path: &Path) -> Result<bool, Error> {
    let folder = atomic::folder(path);
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|cause| unusable(path, cause))?;
    let private = PrivateKey::from(Ed25519Keypair::from_seed(&seed));
    let text = private.to_openssh(LineEnding::LF).map_err(|cause| unusable(path, cause))?;
    match atomic::publish(atomic::draft(path, text.as_bytes(), atomic::OWNER_ONLY)?, path) {
        Err(Error::Exists(_)) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn unusable(path: &Path, reason: impl fmt::Display) -> Error {
    Error::Key { path: path.to_path_buf(), reason: reason.to_string() }
}
