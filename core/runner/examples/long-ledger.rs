//! For the benchmark: `long-ledger FROM TO EVENTS` makes a hunt with at least so many events, by repeating the
//! turns and traces of every job that a real one ran for the target from reset.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_hunt::{Event, Job, TaskId};
use cairn_ledger::{Key, Reader, Writer};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [from, to, events] =
        <[String; 3]>::try_from(arguments).ok().context("usage: long-ledger FROM TO EVENTS")?;
    let (from, to, wanted): (PathBuf, PathBuf, u64) = (from.into(), to.into(), events.parse()?);
    let (mut head, mut body, mut jobs) = (Vec::new(), Vec::new(), BTreeMap::new());
    cairn_runner::read_log(&from, &mut |entry, event, state| {
        let is_plain = |job: &Job| job.is_whole() && job.shortens().is_none();
        match event.task().filter(|&task| state[task].job().is_some_and(is_plain)) {
            _ if entry.number < 2 => head.push(entry.clone()),
            Some(task) => {
                let next = jobs.len();
                body.push((*jobs.entry(task).or_insert(next), entry.clone(), event.clone()));
            }
            None => {}
        }
        Ok(())
    })?;

    let mut writer = Writer::draft(&to.join("ledger.db"), Key::load_or_create(&to.join("key"))?)?;
    let reader = Reader::open(&from.join("ledger.db"))?;
    for hash in reader.blobs()? {
        writer.put(&reader.get(&hash)?)?;
    }
    for entry in &head {
        writer.append(entry.time_ms, &entry.kind, entry.payload())?;
    }
    for round in 0..wanted.div_ceil(body.len() as u64) as usize {
        for (job, entry, event) in &body {
            let mut payload = entry.payload();
            let place = match event {
                Event::TaskStarted { .. } => {
                    payload["task"]["work"]["watch"] = serde_json::json!([]);
                    "/id"
                }
                Event::JobEnded(_) => "/turn/task",
                _ => "/task",
            };
            *payload.pointer_mut(place).context("it has a task")? =
                serde_json::to_value(TaskId(round * jobs.len() + job))?;
            writer.append(entry.time_ms, &entry.kind, payload)?;
        }
    }
    writer.publish()?;
    writer.close(&to.join("checkpoint"))?;
    Ok(())
}
