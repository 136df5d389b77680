//! `cairn log`: lists a hunt's events, with filters.

use anyhow::{Context, Result, bail, ensure};
use cairn_hunt::words::plain;
use cairn_hunt::{Event, Evidence, Provenance, TaskId};
use cairn_ledger::Entry;
use cairn_runner::read_log;
use serde_json::json;

use crate::arguments::Log;
use crate::output::print;

pub fn run(arguments: &Log) -> Result<u8> {
    let Log { dir, json, kinds, task, plugin, since, .. } = arguments;
    let known = cairn_hunt::event_kinds();
    let kinds: Vec<String> = kinds.iter().map(|kind| kind.trim().to_lowercase()).collect();
    if let Some(kind) = kinds.iter().find(|kind| !known.contains(kind)) {
        bail!("there is no kind of event `{kind}`; the kinds are {}", known.join(", "));
    }
    let provenance = provenance(arguments)?;
    let is_short_for = |given: &str, name: &str| name.split_once('-').is_some_and(|it| it.1 == given);
    let is_named =
        |name: &str| plugin.as_ref().is_none_or(|given| name == given || is_short_for(given, name));
    let hunt = read_log(dir, &mut |entry, event, hunt| {
        let of_plugin = || event.task().is_some_and(|task| is_named(&hunt.plugin_of(&hunt[task]).name));
        let is_wanted = entry.number >= *since
            && (kinds.is_empty() || kinds.contains(&entry.kind))
            && task.is_none_or(|task| event.task() == Some(TaskId(task)))
            && (plugin.is_none() || of_plugin())
            && provenance.as_ref().is_none_or(|provenance| provenance.includes(hunt, event));
        if is_wanted { print(&(line(entry, event, hunt, *json) + "\n")) } else { Ok(()) }
    })?;
    let names: Vec<&str> = hunt.settings.plugins.iter().map(|plugin| plugin.name.as_str()).collect();
    ensure!(
        names.iter().any(|name| is_named(name)),
        "no such plugin took part; the hunt has {}",
        plain(&names.join(", "))
    );
    Ok(0)
}

fn provenance(Log { dir, waypoint, verdict, .. }: &Log) -> Result<Option<Provenance>> {
    let read = || read_log(dir, &mut |_, _, _| Ok(()));
    let Some(id) = waypoint else {
        return verdict.then(|| Ok(Provenance::of_verdict(&read()?))).transpose();
    };
    let hunt = read()?;
    let of_revision = |hunt: &Evidence| {
        let named = hunt.graph.waypoints().filter(|(_, waypoint)| waypoint.candidate().id == id.trim());
        let ids: Vec<_> = named.map(|(id, _)| id).collect();
        (!ids.is_empty()).then_some(ids)
    };
    let latest =
        hunt.revisions().enumerate().filter_map(|(number, it)| Some((number, it, of_revision(it)?))).last();
    let (revision, hunt, ids) = latest
        .with_context(|| format!("the hunt has no waypoint `{id}`; `cairn status --json` lists them"))?;
    Ok(Some(Provenance::of_waypoints(hunt, revision, ids)))
}

fn line(entry: &Entry, event: &Event, hunt: &Evidence, json: bool) -> String {
    if !json {
        let (time, words) = (hunt.elapsed_ms() as f64 / 1000.0, cairn_report::describe(hunt, event));
        return format!("{:>5} {time:>8.3} s  {:<18}  {words}", entry.number, entry.kind);
    }
    let line = json!({
        "number": entry.number,
        "hash": entry.hash,
        "previous": entry.previous,
        "time_ms": entry.time_ms,
        "actor": entry.actor,
        "author": hunt.last.author,
        "revision": (hunt.events > 1).then_some(&hunt.design.revision),
        "plugin": event.task().map(|task| hunt.plugin_of(&hunt[task])),
        "kind": entry.kind,
        "payload": entry.payload(),
    });
    line.to_string()
}
