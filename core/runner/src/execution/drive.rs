//! The hunt's main loop: ask the scheduler for a step, carry it out, append what came of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use cairn_host::Plugin;
use cairn_hunt::{Event, Stop};
use cairn_scheduler::Scheduler;

use super::check::{Checked, Running};
use super::clock::Clock;
use super::executor::{Executor, Stepped};
use super::journal::Journal;
use super::suggestions;
use crate::checking::{KernelResults, LoadedRevision, Record};
use crate::cluster::{Launcher, WorkerSlot};
use crate::design::revision::FrontEnd;

const POLL: Duration = Duration::from_millis(25);

/// Runs a hunt to its end, through any revisions that are approved on the way.
pub fn drive(
    mut journal: Journal,
    (mut loaded, mut results): (Arc<LoadedRevision>, KernelResults),
    plugins: &[Arc<Plugin>],
    mut launcher: Option<Launcher>,
    tool: &FrontEnd,
    stop: &AtomicBool,
) -> Result<Record> {
    loop {
        let executor = Executor::new(&loaded, plugins, &mut results, journal.hunt());
        search(&mut journal, executor, &mut launcher, tool, stop)?;
        if journal.hunt().ended.is_some() {
            return journal.close(loaded, results);
        }
        (loaded, results) =
            (LoadedRevision::load(&journal, &journal.hunt().design)?, KernelResults::default());
    }
}

/// Carries out steps until the hunt or its revision ends.
fn search(
    journal: &mut Journal,
    mut executor: Executor,
    launcher: &mut Option<Launcher>,
    tool: &FrontEnd,
    stop: &AtomicBool,
) -> Result<()> {
    let (revision, mut checking) = (journal.hunt().earlier.len(), None);
    while journal.hunt().ended.is_none() && journal.hunt().earlier.len() == revision {
        heed_limits(journal, stop)?;
        while let Some(event) = launcher.as_mut().and_then(|it| it.poll(workers_wanted(journal))) {
            journal.append(event)?;
        }
        let (hunt, scheduler) = (journal.hunt(), scheduler(journal));
        executor.cancel(hunt, scheduler);
        let ended =
            checking.as_ref().map(|it| end_of(it, Duration::ZERO, journal, stop)).transpose()?.flatten();
        let pending = match ended {
            Some(checked) => {
                checking = None;
                executor.accept(checked)
            }
            None => match executor.step(scheduler.next(hunt), hunt, journal)? {
                Stepped::Event(pending) => *pending,
                Stepped::Check(check) if checking.is_none() && journal.timer.clock == Clock::Wall => {
                    checking = Some(executor.spawn(check, true)?);
                    Event::CheckStarted {}.into()
                }
                Stepped::Check(check) if checking.is_none() => {
                    let checked = wait_for(&executor.spawn(check, false)?, journal, stop)?;
                    executor.accept(checked)
                }
                Stepped::Check(_) | Stepped::Wait => {
                    journal.tick();
                    journal.take_requests()?;
                    let Some(pending) = journal.timer.next_end(|| executor.receive(POLL))? else { continue };
                    pending
                }
            },
        };
        if let Event::TurnGranted { task, millis } = pending.event {
            let plugin = journal.hunt().plugin_of(&journal.hunt()[task]).clone();
            let left_ms = journal.hunt().deadline_ms().saturating_sub(journal.elapsed_ms());
            executor.grant(task, journal.timer.grant(task, &plugin, millis, left_ms));
        } else if let (&Event::JobPlaced { task, worker }, Some(launcher)) = (&pending.event, &launcher) {
            let plugin = journal.hunt()[task].plugin;
            executor.assign(WorkerSlot { link: launcher.link(worker), task, plugin });
        }
        journal.append(pending)?;
        suggestions::file(journal, tool)?;
    }
    Ok(())
}

/// What has come of a check, if it ends within `patience`. It is interrupted once the hunt has no more time for it.
fn end_of(
    check: &Running,
    patience: Duration,
    journal: &Journal,
    stop: &AtomicBool,
) -> Result<Option<Checked>> {
    if stop.load(Ordering::Relaxed) || journal.elapsed_ms() >= check.until_ms {
        check.interrupt();
    }
    check.end(patience)
}

/// On the clock of steps a check takes no time, so nothing happens beside it.
fn wait_for(check: &Running, journal: &mut Journal, stop: &AtomicBool) -> Result<Checked> {
    loop {
        let Some(checked) = end_of(check, POLL, journal, stop)? else { continue };
        if checked.pending.event == (Event::CheckAbandoned {}) {
            journal.append(Event::CheckStarted {})?;
        }
        return Ok(checked);
    }
}

fn scheduler<'j>(journal: &'j Journal) -> &'j dyn Scheduler {
    journal.scheduler.as_deref().expect("a run has one")
}

/// How many workers the hunt has use for: one for each open job, up to the run's limit.
fn workers_wanted(journal: &Journal) -> usize {
    let hunt = journal.hunt();
    let jobs =
        hunt.open_tasks().filter(|&(id, task)| task.job().is_some() && !scheduler(journal).cancels(hunt, id));
    jobs.count().min(hunt.run().jobs)
}

/// Turns the clock and Ctrl-C into events.
fn heed_limits(journal: &mut Journal, stop: &AtomicBool) -> Result<()> {
    let hunt = journal.hunt();
    if stop.load(Ordering::Relaxed) && hunt.stop != Some(Stop::User) {
        journal.append(Event::StopRequested { reason: Stop::User })
    } else if hunt.stop.is_none() && journal.elapsed_ms() >= hunt.deadline_ms() {
        journal.append(Event::StopRequested { reason: Stop::Budget })
    } else {
        Ok(())
    }
}
