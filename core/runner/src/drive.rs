//! The loop: ask the state for a step, carry it out, append what came of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use cairn_host::Plugin;
use cairn_hunt::{Event, Stop};

use crate::cluster::{Launcher, Seat};
use crate::crew::Crew;
use crate::journal::Journal;
use crate::stage::{Findings, Stage};
use crate::task::turns::Grant;
use crate::{FrontEnd, Record, wish};

const POLL: Duration = Duration::from_millis(25);

/// Runs a hunt to its end, through any revisions that are approved on the way.
pub fn drive(
    mut journal: Journal,
    (mut stage, mut findings): (Arc<Stage>, Findings),
    plugins: &[Arc<Plugin>],
    mut launcher: Option<Launcher>,
    tool: &FrontEnd,
    stop: &AtomicBool,
) -> Result<Record> {
    loop {
        let crew = Crew::new(&stage, plugins, &mut findings, journal.state());
        search(&mut journal, crew, &mut launcher, tool, stop)?;
        if journal.state().ended.is_some() {
            return journal.close(stage, findings);
        }
        (stage, findings) = (Stage::load(&journal, &journal.state().design)?, Findings::default());
    }
}

/// Until the hunt or its revision ends.
fn search(
    journal: &mut Journal,
    mut crew: Crew,
    launcher: &mut Option<Launcher>,
    tool: &FrontEnd,
    stop: &AtomicBool,
) -> Result<()> {
    let revision = journal.state().earlier.len();
    while journal.state().ended.is_none() && journal.state().earlier.len() == revision {
        heed_limits(journal, stop)?;
        while let Some(event) = launcher.as_mut().and_then(|it| it.poll(journal.state())) {
            journal.append(event)?;
        }
        crew.cancel(journal.state());
        let is_stopped =
            || stop.load(Ordering::Relaxed) || journal.elapsed_ms() >= journal.state().deadline_ms();
        let report = match crew.step(journal.state(), journal, &is_stopped)? {
            Some(report) => report,
            None => {
                journal.tick();
                journal.take_letters()?;
                let Some(report) = crew.receive(POLL)? else { continue };
                report
            }
        };
        if let Event::TurnGranted { task, millis } = report.event {
            crew.grant(task, Grant::Time(Duration::from_millis(millis)));
        } else if let (&Event::JobPlaced { task, worker }, Some(launcher)) = (&report.event, &launcher) {
            crew.seat(Seat { link: launcher.link(worker), task, plugin: journal.state()[task].task.plugin });
        }
        journal.append(report)?;
        wish::file(journal, tool)?;
    }
    Ok(())
}

/// Turns the clock and Ctrl-C into events.
fn heed_limits(journal: &mut Journal, stop: &AtomicBool) -> Result<()> {
    let state = journal.state();
    if stop.load(Ordering::Relaxed) && state.stop != Some(Stop::User) {
        journal.append(Event::StopRequested { reason: Stop::User })
    } else if state.stop.is_none() && journal.elapsed_ms() >= state.deadline_ms() {
        journal.append(Event::StopRequested { reason: Stop::Budget })
    } else {
        Ok(())
    }
}
