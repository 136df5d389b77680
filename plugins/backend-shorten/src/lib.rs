//! Cuts loops and idle stretches from a trace, by simulation alone.

mod path;

use std::collections::VecDeque;
use std::ops::Range;

use cairn_sdk::Backend;
use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};

use path::Path;

/// The most times that a stretch is halved, unless the trace is short.
const HALVINGS: u32 = 4;
const SHORT: usize = 256;
/// How many of the last cycles some edits spare. They set up the failure, with data that no shortcut sees.
const TAIL: usize = 32;

pub struct Shortener {
    path: Option<Path>,
    /// The registers that shortcuts have done well without.
    ignored: Vec<usize>,
    edits: VecDeque<Edit>,
    /// The trace's length when this round of edits began.
    before: usize,
}

/// An edit to try. Stretches are counted back from the last cycle, so an edit before them does not move them.
enum Edit {
    Cut(Range<usize>),
    Shortcut(Range<usize>),
    /// Shortcuts that pay no heed to one more register.
    Ignore(usize),
}

cairn_sdk::backend!(Shortener);

impl Backend for Shortener {
    const STRATEGY: Strategy = Strategy::Shortening;

    fn start(job: Job) -> Shortener {
        let path = job.known.as_ref().map(|trace| Path::new(&job, trace));
        Shortener { path, ignored: Vec::new(), edits: VecDeque::new(), before: usize::MAX }
    }

    fn step(&mut self, _: u32) -> Turn {
        let Some(path) = &mut self.path else { return Turn::Answer(self.stop()) };
        let length = path.cycles();
        if self.edits.is_empty() && length < self.before - self.before / 16 {
            self.edits.extend([Edit::Cut(length.min(TAIL)..length), Edit::Shortcut(0..length)]);
            self.edits.extend((0..path.registers()).rev().map(Edit::Ignore));
            self.edits.push_back(Edit::Cut(0..length));
            self.before = length;
        }
        let Some(edit) = self.edits.pop_front() else { return Turn::Answer(self.stop()) };
        // The first cycle goes to reset, and the last to the failure.
        let cycles = |back: &Range<usize>| {
            length.saturating_sub(back.end).max(1)..length.saturating_sub(back.start.max(1))
        };
        let halves = |back: &Range<usize>| {
            let (middle, least) =
                (back.start.midpoint(back.end), if length > SHORT { length >> HALVINGS } else { 1 });
            [middle..back.end, back.start..middle].into_iter().take(if back.len() > least { 2 } else { 0 })
        };
        match edit {
            Edit::Cut(back) if !path.cut(cycles(&back)) => self.edits.extend(halves(&back).map(Edit::Cut)),
            Edit::Shortcut(back) if !path.shortcut(cycles(&back), &self.ignored) => {
                halves(&back).rev().for_each(|half| self.edits.push_front(Edit::Shortcut(half)));
            }
            Edit::Ignore(register) if !self.ignored.contains(&register) => {
                self.ignored.push(register);
                path.shortcut(cycles(&(TAIL..length)), &self.ignored);
                self.ignored.truncate(self.ignored.len() - usize::from(path.cycles() == length));
            }
            _ => {}
        }
        Turn::Progress(Progress { depth: 0, reach: path.cycles() as u32, advanced: path.cycles() < length })
    }

    fn stop(&mut self) -> Answer {
        self.path.as_ref().map_or(Claim::Unknown, |path| Claim::Reached(path.trace())).into()
    }
}
