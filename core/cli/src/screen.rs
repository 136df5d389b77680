//! Live progress on standard error: one changing line on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use cairn_hunt::State;
use cairn_report::progress;
use cairn_runner::Watcher;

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

    /// A hunt goes on when nobody is listening.
    fn show(&self, text: &str) {
        write!(std::io::stderr(), "{}{text}", if self.is_terminal { CLEAR } else { "" }).ok();
    }
}

impl Watcher for Screen {
    fn news(&mut self, line: &str) {
        self.show(&(cairn_report::plain(line) + "\n"));
    }

    fn tick(&mut self, state: &State, elapsed: Duration) {
        if elapsed < self.next_line {
            return;
        }
        let line = progress::line(state, elapsed.as_millis() as u64);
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
