//! The user's own `settings.toml`: the only file that may name a program or an endpoint, or grant a capability.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::de::DeTable;

const TABLES: [&str; 4] = ["tools", "model", "launcher", "grants"];

pub struct UserSettings {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BadSettings {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{}:{line}: {reason}", path.display())]
    Invalid { path: PathBuf, line: usize, reason: String },
}

impl UserSettings {
    /// Reads the settings in the folder `home`. With no file there, nothing is set.
    pub fn read(home: &Path) -> Result<UserSettings, BadSettings> {
        let path = home.join("settings.toml");
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            Err(cause) => return Err(BadSettings::Unreadable { path, cause }),
        };
        Ok(UserSettings { path, text: encoding_rs::UTF_8.decode(&bytes).0.into() })
    }

    /// One of the file's tables, if it is there.
    pub fn table<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, BadSettings> {
        let invalid = |at: usize, reason: &str| BadSettings::Invalid {
            path: self.path.clone(),
            line: 1 + self.text.bytes().take(at).filter(|&byte| byte == b'\n').count(),
            reason: reason.trim().into(),
        };
        let fault = |error: toml::de::Error| invalid(error.span().map_or(0, |it| it.start), error.message());
        let mut tables = DeTable::parse(&self.text).map_err(fault)?.into_inner();
        if let Some(key) = tables.keys().find(|key| !TABLES.contains(&key.get_ref().as_ref())) {
            let reason = format!("`{}` is none of the tables {}", key.get_ref(), TABLES.join(", "));
            return Err(invalid(key.span().start, &reason));
        }
        tables.remove(name).map(|table| T::deserialize(table.into_deserializer()).map_err(fault)).transpose()
    }
}
