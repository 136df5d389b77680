//! `cairn plugin`: lists and inspects plugins, and grants and revokes their capabilities.

mod check;
mod scaffold;
mod suite;

use anyhow::{Result, bail, ensure};
use cairn_hunt::words::plain;
use cairn_ledger::Hash;
use cairn_runner::{Grants, PluginRegistry, Profile};
use serde_json::json;

use crate::arguments::Plugin;
use crate::{machine, print};

pub fn run(command: Plugin) -> Result<u8> {
    let registry = || PluginRegistry::open(&machine::home()?);
    let text = match command {
        Plugin::New { kind, dir } => return scaffold::create(&kind, &dir),
        Plugin::Pack { module, out } => return scaffold::pack(&module, out),
        Plugin::Check(arguments) => return check::run(&registry()?.inspect(&arguments.plugin)?, &arguments),
        Plugin::List { json } => list(&registry()?, json)?,
        Plugin::Inspect { plugin, json: true } => format!("{:#}\n", json!(registry()?.inspect(&plugin)?)),
        Plugin::Inspect { plugin, json: false } => inspect(&registry()?.inspect(&plugin)?),
        Plugin::Grant { plugin, capabilities } => grant(&registry()?.inspect(&plugin)?, &capabilities)?,
        Plugin::Revoke { plugin, capabilities } => revoke(&registry()?, &plugin, &capabilities)?,
    };
    print(&text).map(|()| 0)
}

fn list(registry: &PluginRegistry, as_json: bool) -> Result<String> {
    let ((plugins, broken), folder) = (registry.list()?, registry.folder.display().to_string());
    if as_json {
        return Ok(format!("{:#}\n", json!({ "folder": folder, "plugins": plugins, "broken": broken })));
    }
    let header = ["NAME", "VERSION", "KIND", "SHA-256", "CAPABILITIES", "FROM"].map(String::from);
    let rows = plugins.iter().map(|it| {
        let hash = format!("{:.12}", it.hash);
        [it.name.clone(), it.version.clone(), kind(it), hash, capabilities(it), source(it)]
    });
    let rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let widths: Vec<usize> =
        (0..6).map(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0)).collect();
    let line = |row: &[String; 6]| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_string()
    };
    let broken = broken.iter().map(|it| plain(&format!("{} is of no use: {}", it.file, it.reason)));
    let lines = rows.iter().map(line).chain(broken).chain([format!("The plugin folder is {folder}")]);
    Ok(lines.map(|line| line + "\n").collect())
}

fn inspect(it: &Profile) -> String {
    let settings = it.settings.iter().map(|(key, choices)| {
        let values = if choices.is_empty() { "any value".into() } else { choices.join(", ") };
        ("setting", format!("{key}: {values}"))
    });
    let facts = [
        ("name", it.name.clone()),
        ("version", it.version.clone()),
        ("kind", kind(it)),
        ("from", source(it)),
        ("SHA-256", it.hash.to_string()),
        ("capabilities", capabilities(it)),
    ];
    facts.into_iter().chain(settings).map(|(name, fact)| format!("{name:14}{}\n", plain(&fact))).collect()
}

fn grant(it: &Profile, wanted: &[String]) -> Result<String> {
    ensure!(it.file.is_some(), "{} is built in, and needs no grant", it.name);
    if let Some(idle) = wanted.iter().find(|wanted| !it.capabilities.contains(&wanted.as_str())) {
        bail!("{} does not use `{idle}`", it.name);
    }
    let label = format!("{} {}", it.name, it.version);
    let granted =
        Grants::edit(&machine::home()?, &it.hash, &label, |granted| granted.extend(wanted.to_vec()))?;
    Ok(format!("{label} ({:.12}) may use {}\n", it.hash, Vec::from_iter(granted).join(", ")))
}

/// Takes grants back. `plugin` may be a hash, which names a plugin whose file is gone.
fn revoke(registry: &PluginRegistry, plugin: &str, unwanted: &[String]) -> Result<String> {
    let (home, digits) = (machine::home()?, plugin.to_ascii_lowercase());
    let (hash, label) = match digits.parse::<Hash>() {
        Ok(hash) => (hash, "the plugin".into()),
        Err(_) => registry.inspect(plugin).map(|it| (it.hash, format!("{} {}", it.name, it.version)))?,
    };
    ensure!(!Grants::read(&home)?.of(&hash).is_empty(), "{label} ({hash:.12}) has no grant");
    let keeps = |capability: &String| !unwanted.is_empty() && !unwanted.contains(capability);
    let left = Grants::edit(&home, &hash, &label, |granted| granted.retain(keeps))?;
    let left = if left.is_empty() { "no capability".into() } else { Vec::from_iter(left).join(", ") };
    Ok(format!("{label} ({hash:.12}) may use {left}\n"))
}

fn kind(it: &Profile) -> String {
    match json!(it.calling).as_str() {
        Some(strategy) if it.calling.is_backend() => format!("{strategy} backend"),
        _ => it.kind.into(),
    }
}

fn capabilities(it: &Profile) -> String {
    let word =
        |name: &&str| format!("{name}{}", if it.ungranted.contains(name) { " (not granted)" } else { "" });
    if it.capabilities.is_empty() {
        "none".into()
    } else {
        Vec::from_iter(it.capabilities.iter().map(word)).join(", ")
    }
}

fn source(it: &Profile) -> String {
    it.file.as_deref().map_or("built in".into(), plain)
}
