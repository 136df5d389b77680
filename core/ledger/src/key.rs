//! Signing keys, kept in OpenSSH's format.

use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;
use std::{fmt, fs, io};

use ed25519_dalek::SigningKey;
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::KeyData;
use ssh_key::{LineEnding, PrivateKey, PublicKey};

use crate::{Error, atomic, text};

const LARGEST: u64 = 64 << 10;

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
        if !fs::exists(path).map_err(Error::io(path))? {
            match Key::create(path) {
                Err(Error::Exists(_)) => {}
                made => return made,
            }
        }
        let key = Key::load(path, || Err(io::Error::other("it has a passphrase")))?;
        if !path.with_added_extension("pub").exists() {
            // A key in a read-only folder is still good for signing.
            key.write_public(path).ok();
        }
        Ok(key)
    }

    /// Makes a key with its folder and a `.pub` file, or gives [`Error::Exists`].
    pub fn create(path: &Path) -> Result<Key, Error> {
        let folder = atomic::folder(path);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(Error::io(folder))?;
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|cause| unusable(path, cause))?;
        let private = PrivateKey::from(Ed25519Keypair::from_seed(&seed));
        let text = private.to_openssh(LineEnding::LF).map_err(|cause| unusable(path, cause))?;
        atomic::publish(atomic::draft(path, text.as_bytes(), atomic::OWNER_ONLY)?, path)?;
        let key = Key::new(path, &private)?;
        key.write_public(path).map(|()| key)
    }

    /// Reads the private key at `path`. `passphrase` is called only if the key is encrypted.
    pub fn load(path: &Path, passphrase: impl FnOnce() -> io::Result<String>) -> Result<Key, Error> {
        let mut private = PrivateKey::from_openssh(text::read(path, LARGEST)?.trim())
            .map_err(|_| unusable(path, "it is not an OpenSSH private key of the kind Ed25519"))?;
        if private.public_key().key_data().ed25519().is_none() {
            return Err(unusable(path, NOT_ED25519));
        } else if path.metadata().map_err(Error::io(path))?.mode() & 0o077 != 0 {
            return Err(unusable(path, "others may read it; give it `chmod 600`"));
        } else if private.is_encrypted() {
            let passphrase = passphrase().map_err(|cause| unusable(path, cause))?;
            private = private.decrypt(passphrase).map_err(|_| unusable(path, "the passphrase is wrong"))?;
        }
        Key::new(path, &private)
    }

    /// The public key that the user gave: as text, or as the path of the public or the private key's file.
    pub fn public_of(given: &Path) -> Result<String, Error> {
        let parse = |text: &str| {
            let private = || PrivateKey::from_openssh(text).map(|key| key.public_key().clone());
            PublicKey::from_openssh(text).or_else(|_| private()).ok()
        };
        let public = match given.to_str().and_then(|text| parse(text.trim())) {
            Some(public) => public,
            None => parse(text::read(given, LARGEST)?.trim())
                .ok_or(unusable(given, "it is not an OpenSSH key of the kind Ed25519"))?,
        };
        public.key_data().ed25519().map(|_| spell(public.key_data())).ok_or(unusable(given, NOT_ED25519))
    }

    /// The public key as `ssh-ed25519 AAAA...`, without a comment.
    pub fn public(&self) -> String {
        self.public.clone()
    }

    fn new(path: &Path, private: &PrivateKey) -> Result<Key, Error> {
        let pair = private.key_data().ed25519().ok_or_else(|| unusable(path, NOT_ED25519))?;
        let secret = SigningKey::try_from(pair).map_err(|cause| unusable(path, cause))?;
        let data = private.public_key().key_data().clone();
        Ok(Key { secret, public: spell(&data), data })
    }

    fn write_public(&self, path: &Path) -> Result<(), Error> {
        atomic::replace(&path.with_added_extension("pub"), format!("{}\n", self.public).as_bytes())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Key").field("public", &self.public).finish_non_exhaustive()
    }
}

/// A public key in the form in which events name it.
pub(crate) fn spell(key: &KeyData) -> String {
    PublicKey::from(key.clone()).to_openssh().unwrap_or_default()
}

const NOT_ED25519: &str = "it is not an Ed25519 key";

fn unusable(path: &Path, reason: impl fmt::Display) -> Error {
    Error::Key { path: path.to_path_buf(), reason: reason.to_string() }
}
