//! Live progress on standard error: one changing line on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_hunt::{Elaboration, Event, Evidence};
use cairn_model::Design;
use cairn_report::progress;
use cairn_runner::Watcher;

use crate::report_files;

const CLEAR: &str = "\r\x1b[K";
/// Around the changing line, which a narrow terminal must cut and not wrap.
const NO_WRAP: (&str, &str) = ("\x1b[?7l", "\x1b[?7h");

pub struct Screen {
    is_terminal: bool,
    next_line: Duration,
}

impl Screen {
    pub fn new() -> Screen {
        Screen { is_terminal: std::io::stderr().is_terminal(), next_line: Duration::from_millis(100) }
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
        let line = progress::line(hunt, elapsed.as_millis() as u64);
        let (text, pause) = match self.is_terminal {
            true => (format!("{}{line}{}", NO_WRAP.0, NO_WRAP.1), Duration::from_millis(100)),
            false => (line + "\n", elapsed.clamp(Duration::from_secs(1), Duration::from_secs(10))),
        };
        self.show(&text);
        self.next_line = elapsed + pause;
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.show("");
    }
}
