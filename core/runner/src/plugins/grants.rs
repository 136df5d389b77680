//! The capabilities that the user has granted for good, in the table `[grants]` of their settings.
//!
//! A grant names a component by its hash, so it never passes to other code under the same name.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use cairn_host::UserSettings;
use cairn_hunt::Hash;
use toml_edit::{Array, DocumentMut, Item, Value};

const TABLE: &str = "grants";

pub struct Grants(BTreeMap<String, BTreeSet<String>>);

impl Grants {
    pub fn read(home: &Path) -> Result<Grants> {
        Ok(Grants(UserSettings::read(home)?.table(TABLE)?.unwrap_or_default()))
    }

    pub fn of(&self, hash: &Hash) -> BTreeSet<String> {
        let own = self.0.iter().filter(|(key, _)| key.eq_ignore_ascii_case(&hash.to_string()));
        own.flat_map(|(_, it)| it.clone()).collect()
    }

    /// Changes the grants of one component, and gives what it then has. `label` tells a reader of the file which plugin
    /// that is. All else in the file stays as the user wrote it.
    pub fn edit(
        home: &Path,
        hash: &Hash,
        label: &str,
        change: impl FnOnce(&mut BTreeSet<String>),
    ) -> Result<BTreeSet<String>> {
        let folder = std::fs::create_dir_all(home).and_then(|()| std::fs::File::open(home));
        let _lock = folder
            .and_then(|it| it.lock().map(|()| it))
            .with_context(|| format!("cannot use {}", home.display()))?;
        let (mut granted, UserSettings { path, text }) =
            (Grants::read(home)?.of(hash), UserSettings::read(home)?);
        change(&mut granted);

        let mut document: DocumentMut = text.parse()?;
        let table = document.entry(TABLE).or_insert(toml_edit::table());
        let mut list = Value::from(Array::from_iter(&granted));
        if table.is_table() {
            list.decor_mut().set_suffix(format!(" # {label}"));
        }
        let table = table.as_table_like_mut().expect("it has been read as one");
        let keys: Vec<_> = table.iter().map(|(key, _)| key.to_string()).collect();
        for key in keys.iter().filter(|key| key.eq_ignore_ascii_case(&hash.to_string())) {
            table.remove(key);
        }
        if !granted.is_empty() {
            table.insert(&hash.to_string(), Item::Value(list));
        }
        replace(&path, &document.to_string()).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(granted)
    }
}

/// Replaces a file atomically, and through a link if that is what the user has made of the file.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
