//! Live progress on standard error: changing lines on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cairn_hunt::{Elaboration, Event, Evidence};
use cairn_model::Design;
use cairn_report::progress;
use cairn_runner::Watcher;

use crate::report_files;

/// Clears the cursor's line, and those below it.
const CLEAR: &str = "\r\x1b[K\x1b[J";
/// Around the changing lines, which a narrow terminal must cut and not wrap.
const NO_WRAP: (&str, &str) = ("\x1b[?7l", "\x1b[?7h");
/// When the elaboration is first shown and how often after that: on a terminal, and in a log.
const ELABORATION_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30)];

pub struct Screen {
    is_terminal: bool,
    next_line: Duration,
}

impl Screen {
    pub fn new() -> Screen {
        Screen { is_terminal: std::io::stderr().is_terminal(), next_line: Duration::from_millis(100) }
    }

    /// Shows how long an elaboration has taken, until `work` is done. That gets a way to tell the user something.
    pub fn elaborating<T>(work: impl FnOnce(&mut dyn FnMut(&str)) -> T) -> T {
        let (screen, began, (running, has_ended)) = (&Screen::new(), Instant::now(), mpsc::channel::<()>());
        let pause = ELABORATION_PAUSES[usize::from(!screen.is_terminal)];
        std::thread::scope(|scope| {
            let _running = running;
            scope.spawn(move || {
                while has_ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                    screen.status(
                        format!("elaborating the design, for {} s so far", began.elapsed().as_secs()),
                        &[],
                    );
                }
            });
            work(&mut |news| screen.show(&format!("{news}\n")))
        })
    }

    /// Shows a line that the next replaces. A terminal gets `rows` below it, and its cursor goes back to the line.
    fn status(&self, line: String, rows: &[String]) {
        let (below, back) =
            (rows.iter().map(|row| format!("\n{row}")).collect::<String>(), "\x1b[A".repeat(rows.len()));
        self.show(&match self.is_terminal {
            true => format!("{}{line}{below}{back}{}", NO_WRAP.0, NO_WRAP.1),
            false => line + "\n",
        });
    }

    /// Writes to standard error. A failed write is ignored, so a hunt goes on when nobody is listening.
    fn show(&self, text: &str) {
        write!(std::io::stderr(), "{}{text}", if self.is_terminal { CLEAR } else { "" }).ok();
    }
}

impl Watcher for Screen {
    fn opening(&mut self, design: &Design, stated: &Elaboration) {
        progress::opening(design, stated).iter().for_each(|line| self.news(line));
    }

    fn event(&mut self, hunt: &Evidence, event: &Event) -> Vec<String> {
        progress::news(hunt, event)
    }

    fn withdraw_report(&mut self, ledger: &Path) -> Result<()> {
        let mut paths = report_files::list(ledger).into_iter().map(|name| ledger.with_file_name(name));
        paths.try_for_each(|path| {
            std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
        })
    }

    fn news(&mut self, line: &str) {
        self.show(&(cairn_hunt::words::plain(line) + "\n"));
    }

    fn tick(&mut self, hunt: &Evidence, elapsed: Duration) {
        if elapsed < self.next_line {
            return;
        }
        let (rows, pause) = match self.is_terminal {
            true => (progress::targets(hunt), Duration::from_millis(100)),
            false => (Vec::new(), elapsed.clamp(Duration::from_secs(1), Duration::from_secs(10))),
        };
        self.status(progress::line(hunt, elapsed.as_millis() as u64), &rows);
        self.next_line = elapsed + pause;
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.show("");
    }
}
