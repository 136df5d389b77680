//! The lines of the sources that a briefing shows.

use std::collections::BTreeSet;

use crate::page::{clip, tokens};
use crate::sources::{Place, Sources};

const LONGEST_LINE: usize = 240;

pub struct Excerpts<'s> {
    sources: &'s Sources<'s>,
    /// The files in the order in which they were first needed, each with its lines.
    shown: Vec<(usize, BTreeSet<usize>)>,
}

impl<'s> Excerpts<'s> {
    pub fn new(sources: &'s Sources<'s>) -> Excerpts<'s> {
        Excerpts { sources, shown: Vec::new() }
    }

    /// Shows a line with the lines needed to read it, if they fit. Their tokens are taken from `room`.
    pub fn show(&mut self, place: Place, room: &mut u32) -> bool {
        self.add(place.0, self.sources.around(place), room)
    }

    /// Shows these files whole, if they all fit.
    pub fn show_all(&mut self, files: &[usize], room: &mut u32) -> bool {
        // No text has so many bytes for each of its tokens.
        let bytes: usize = files.iter().map(|&file| self.sources.texts[file].text.len()).sum();
        let (before, mut left) = (self.shown.clone(), *room);
        let fit = bytes / 16 <= left as usize
            && files
                .iter()
                .all(|&file| self.add(file, (0..self.sources.lines(file).len()).collect(), &mut left));
        if fit {
            *room = left
        } else {
            self.shown = before
        }
        fit
    }

    pub fn text(&self) -> String {
        let file = |(file, lines): &(usize, BTreeSet<usize>)| {
            self.heading(*file) + &lines.iter().map(|&line| self.line(*file, line)).collect::<String>()
        };
        self.shown.iter().map(file).collect()
    }

    fn add(&mut self, file: usize, mut lines: BTreeSet<usize>, room: &mut u32) -> bool {
        let known = self.shown.iter().position(|shown| shown.0 == file);
        lines.retain(|line| known.is_none_or(|known| !self.shown[known].1.contains(line)));
        let heading = if known.is_some() { 0 } else { tokens(&self.heading(file)) };
        let cost = heading + lines.iter().map(|&line| tokens(&self.line(file, line))).sum::<u32>();
        let Some(left) = room.checked_sub(cost) else { return false };
        *room = left;
        match known {
            Some(known) => self.shown[known].1.extend(lines),
            None => self.shown.push((file, lines)),
        }
        true
    }

    /// A file's heading: its name without its folders, unless another file has the same name.
    fn heading(&self, file: usize) -> String {
        let (texts, path) = (self.sources.texts, &self.sources.texts[file].name);
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_unique = texts.iter().filter(|other| other.name.rsplit('/').next() == Some(name)).count() == 1;
        format!("## {}\n", clip(if is_unique { name } else { path }, LONGEST_LINE))
    }

    /// A source line with its number first, so that no line of a source can pass for one of the briefing.
    fn line(&self, file: usize, number: usize) -> String {
        let text = self.sources.lines(file).get(number).copied().unwrap_or_default();
        let depth: usize =
            text.chars().take_while(|c| c.is_whitespace()).map(|c| 1 + usize::from(c == '\t')).sum();
        match clip(text, LONGEST_LINE) {
            text if text.trim_matches(['/', '*', '-', '=', ' ']).is_empty() && text != "*/" => String::new(),
            text => format!("{} {}{text}\n", number + 1, " ".repeat(depth.min(32) / 2)),
        }
    }
}
