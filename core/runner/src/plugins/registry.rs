//! The plugin registry: the built-in plugins, those in the user's plugin folder, and any file that the user names.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cairn_host::{CAPABILITIES, Host};
use cairn_hunt::{Hash, LeftOut, PluginKind};
use serde::Serialize;

use super::grants::Grants;
use super::loaded::{self, BUILT_IN, Loaded};

const LARGEST: u64 = 64 << 20;
/// The first bytes of a WebAssembly module that is not yet a component.
const MODULE: &[u8] = b"\0asm\x01\0\0\0";

pub struct PluginRegistry {
    pub folder: PathBuf,
    host: Host,
    grants: Grants,
}

/// A plugin as `cairn plugin` shows it. Programs rely on its JSON.
#[derive(Serialize)]
pub struct Profile {
    pub name: String,
    pub version: String,
    pub kind: &'static str,
    pub calling: PluginKind,
    pub hash: Hash,
    /// The plugin's file. `None` if it is built in.
    pub file: Option<String>,
    pub capabilities: Vec<&'static str>,
    pub ungranted: Vec<&'static str>,
    /// The key of each setting, with its choices.
    pub settings: BTreeMap<String, Vec<String>>,
}

/// A plugin with the file that it is from, unless it is built in.
pub(crate) type Found = (Loaded, Option<PathBuf>);

impl PluginRegistry {
    pub fn open(home: &Path) -> Result<PluginRegistry> {
        let folder = home.join("plugins");
        Ok(PluginRegistry { folder, host: loaded::host(home)?, grants: Grants::read(home)? })
    }

    /// The built-in plugins and those of the folder, and the files there that are no plugins.
    pub fn list(&self) -> Result<(Vec<Profile>, Vec<LeftOut>)> {
        let built_in: Vec<_> = BUILT_IN.iter().map(|(name, _)| self.find(name, "")).collect::<Result<_>>()?;
        let (installed, broken) = self.installed();
        Ok((built_in.iter().chain(&installed).map(|found| self.profile(found)).collect(), broken))
    }

    pub fn inspect(&self, name: &str) -> Result<Profile> {
        Ok(self.profile(&self.find(name, "")?))
    }

    pub fn examine(&self, component: &[u8]) -> Result<Profile> {
        Ok(self.profile(&(self.load(component.to_vec().into())?, None)))
    }

    /// Finds a plugin by a built-in name, which may leave out its `prefix`, by a path, or by a name in the folder.
    pub(crate) fn find(&self, name: &str, prefix: &str) -> Result<Found> {
        let of_kind = BUILT_IN.iter().filter(|(full, _)| full.starts_with(prefix));
        let short = |full: &'static str| full.split_once('-').map_or(full, |(_, short)| short);
        if let Some(&(_, bytes)) = of_kind.clone().find(|(full, _)| *full == name || short(full) == name) {
            return Ok((self.load(bytes.into())?, None));
        }
        let places = [name.into(), self.folder.join(name), self.folder.join(format!("{name}.wasm"))];
        let file = places.into_iter().find(|path| path.is_file());
        if let Some(path) = file.or(name.ends_with(".wasm").then(|| name.into())) {
            let loaded =
                self.load(read_plugin(&path)?.into()).with_context(|| format!("cannot use {name}"))?;
            return Ok((loaded, Some(path)));
        }
        let (mut installed, _) = self.installed();
        if let Some(place) = installed.iter().position(|(loaded, _)| loaded.plugin.name == name) {
            return Ok(installed.swap_remove(place));
        }
        let installed = installed.iter().filter(|(it, _)| loaded::family(it.kind()).1.starts_with(prefix));
        let installed = installed.map(|(it, _)| it.plugin.name.as_str());
        let names: Vec<&str> = of_kind.map(|(full, _)| short(full)).chain(installed).collect();
        let kind = loaded::FAMILIES.iter().find(|(_, own)| *own == prefix).map_or("plugin", |(kind, _)| kind);
        bail!("there is no {kind} `{name}`; name a .wasm file or one of {}", names.join(", "))
    }

    /// The plugins in the folder in the order of their files' names, and the `.wasm` files that are no plugins.
    pub(crate) fn installed(&self) -> (Vec<Found>, Vec<LeftOut>) {
        let (mut found, mut broken) = (Vec::new(), Vec::new());
        let listed = self.folder.read_dir().and_then(|files| files.map(|file| Ok(file?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.unwrap_or_else(|cause| {
            let is_there = cause.kind() != ErrorKind::NotFound;
            broken.extend(
                is_there.then(|| left_out(&self.folder, None, format!("cannot list the folder: {cause}"))),
            );
            Vec::new()
        });
        paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wasm")));
        paths.sort();
        for path in paths {
            match read_plugin(&path).map(|bytes| (Hash::of(&bytes), self.load(bytes.into()))) {
                Ok((_, Ok(loaded))) => found.push((loaded, Some(path))),
                Ok((hash, Err(cause))) => broken.push(left_out(&path, Some(hash), format!("{cause:#}"))),
                Err(cause) => broken.push(left_out(&path, None, cause.root_cause().to_string())),
            }
        }
        (found, broken)
    }

    /// The capabilities that a plugin imports and may not use. The built-in plugins need no grant.
    pub(crate) fn ungranted(&self, loaded: &Loaded) -> Vec<&'static str> {
        if loaded.is_built_in() {
            return Vec::new();
        }
        let granted = self.grants.of(&loaded.hash());
        loaded.plugin.capabilities.iter().copied().filter(|&it| !granted.contains(it)).collect()
    }

    /// Loads a plugin, which only describes itself and reaches nothing outside its sandbox. So grants come later.
    fn load(&self, bytes: Cow<'static, [u8]>) -> Result<Loaded> {
        let is_module = bytes.starts_with(MODULE);
        ensure!(!is_module, "it is a module, and `cairn plugin pack` makes a component of one");
        Ok(Loaded { plugin: self.host.load(&bytes, &CAPABILITIES)?, bytes })
    }

    fn profile(&self, (loaded, path): &Found) -> Profile {
        let plugin = &loaded.plugin;
        Profile {
            name: plugin.name.clone(),
            version: plugin.version.clone(),
            kind: loaded::family(loaded.kind()).0,
            calling: loaded.kind(),
            hash: loaded.hash(),
            file: path.as_ref().map(|path| path.display().to_string()),
            capabilities: plugin.capabilities.clone(),
            ungranted: self.ungranted(loaded),
            settings: plugin.knows.iter().map(|it| (it.key.clone(), it.choices.clone())).collect(),
        }
    }
}

/// The record of a file that takes no part. The ledger gets its name, and not where this user keeps it.
pub(crate) fn left_out(path: &Path, hash: Option<Hash>, reason: String) -> LeftOut {
    let file = path.file_name().unwrap_or_default().to_string_lossy().into();
    LeftOut { file, hash, reason: format!("{reason:.2000}") }
}

pub fn read_plugin(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = path.metadata()?;
        ensure!(file.is_file(), "it is no regular file");
        ensure!(file.len() <= LARGEST, "it is over the limit of {} MiB", LARGEST >> 20);
        Ok(std::fs::read(path)?)
    };
    read().with_context(|| format!("cannot read the plugin {}", path.display()))
}
