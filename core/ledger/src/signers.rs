//! Whose keys a reviewer trusts, and for what: OpenSSH's file of allowed signers.

use std::path::Path;

use ssh_key::PublicKey;
use wildmatch::WildMatch;

use crate::signature::Namespace;
use crate::{Error, key, text};

const LARGEST: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Runner,
    Approver,
}

#[derive(Debug)]
pub struct Signers(Vec<Signer>);

#[derive(Debug)]
struct Signer {
    name: String,
    key: String,
    /// The patterns of the `namespaces` option. With none the key is a runner's, so nobody approves by oversight.
    namespaces: Option<Vec<String>>,
    /// An option that narrows the trust in a way that cairn cannot check.
    unchecked: Option<String>,
}

impl Signers {
    pub fn read(path: &Path) -> Result<Signers, Error> {
        let text = text::read(path, LARGEST)?;
        let lines = (1..).zip(text.lines().map(str::trim));
        let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        // No ledger is signed with another kind of key.
        let is_foreign = |word: &str| {
            ["ecdsa-sha2-", "sk-", "ssh-rsa", "ssh-dss"].iter().any(|kind| word.starts_with(kind))
        };
        let lines = lines
            .filter(|(_, line)| line.contains("ssh-ed25519 ") || !line.split_whitespace().any(is_foreign));
        let parse = |(line, text)| Signer::parse(text).ok_or(Error::BadSigners { path: path.into(), line });
        lines.map(parse).collect::<Result<_, _>>().map(Signers)
    }

    /// The name under which a key is listed for a role, or the reason why it lacks that role.
    pub fn name(&self, key: &str, role: Role) -> Result<&str, String> {
        let listed = || self.0.iter().filter(|signer| signer.key == key);
        if let Some(signer) = listed().find(|signer| signer.has(role) && signer.unchecked.is_none()) {
            return Ok(&signer.name);
        }
        Err(match (listed().find_map(|signer| signer.unchecked.as_ref()), listed().next()) {
            (Some(option), _) => format!("it is listed with `{option}`, which cairn cannot check"),
            (_, Some(signer)) => {
                format!("it is listed for {}, but not with namespaces=\"{}\"", signer.name, role.namespaces())
            }
            _ => "it is not listed".into(),
        })
    }
}

impl Role {
    /// The role's signature namespaces, as the `namespaces` option lists them.
    pub fn namespaces(self) -> String {
        match self {
            Role::Runner => [Namespace::Event, Namespace::Checkpoint].map(Namespace::name).join(","),
            Role::Approver => Namespace::Approval.name().into(),
        }
    }
}

impl Signer {
    /// Parses `NAME [OPTIONS] KEY`, or a line of a `.pub` file.
    fn parse(line: &str) -> Option<Signer> {
        let words = split(line, char::is_whitespace);
        let public = |at: usize| PublicKey::from_openssh(&words.get(at..at + 2)?.join(" ")).ok();
        let (at, public) = (0..3).find_map(|at| Some((at, public(at)?)))?;
        let name = if at == 0 { words.get(2).unwrap_or(&"an unnamed key") } else { words[0] };
        let key = key::spell(public.key_data());
        let mut signer =
            Signer { name: name.trim_matches('"').into(), key, namespaces: None, unchecked: None };
        for option in split(if at == 2 { words[1] } else { "" }, |c| c == ',') {
            match option.split_once('=') {
                Some((name, list)) if name.eq_ignore_ascii_case("namespaces") => {
                    signer.namespaces =
                        Some(list.trim_matches('"').split(',').map(|it| it.trim().into()).collect());
                }
                _ => signer.unchecked = Some(option.into()),
            }
        }
        Some(signer)
    }

    fn has(&self, role: Role) -> bool {
        let Some(patterns) = &self.namespaces else { return role == Role::Runner };
        role.namespaces().split(',').all(|namespace| {
            let fits = |pattern: &str| WildMatch::new(pattern).matches(namespace);
            patterns.iter().any(|pattern| fits(pattern))
                && !patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(fits)
        })
    }
}

/// Splits a text at the separators that are outside quotes.
fn split(text: &str, separates: fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && separates(c)
    });
    parts.filter(|part| !part.is_empty()).collect()
}
