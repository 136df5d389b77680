//! The unified diff between two versions of the sources, byte for byte.

use std::ops::Range;

use cairn_exchange::SourceLine;
use cairn_frontend::Source;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

const CONTEXT_LINES: usize = 3;

#[derive(Default)]
pub struct Diff {
    pub bytes: Vec<u8>,
    /// The old lines that change, and the line before each insertion.
    pub lines: Vec<SourceLine>,
}

impl Diff {
    /// `paths` has the name of each source on disk.
    pub fn new(old: &[Source], new: &[Source], paths: &[String]) -> Diff {
        let mut diff = Diff::default();
        for ((old, new), path) in old.iter().zip(new).zip(paths).filter(|((old, new), _)| old != new) {
            // `patch` takes a name to end at a space, unless a tab follows.
            let end = if path.contains(' ') { "\t" } else { "" };
            diff.bytes.extend(format!("--- a/{path}{end}\n+++ b/{path}{end}\n").bytes());
            let [before, after] =
                [old, new].map(|it| Vec::from_iter(it.bytes.split_inclusive(|&b| b == b'\n')));
            for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &before, &after), CONTEXT_LINES)
            {
                diff.add_hunk(&old.path, &hunk, [&before, &after]);
            }
        }
        diff
    }

    fn add_hunk(&mut self, file: &str, hunk: &[DiffOp], [before, after]: [&[&[u8]]; 2]) {
        let extent = |of: fn(&DiffOp) -> Range<usize>| {
            let count: usize = hunk.iter().map(|it| of(it).len()).sum();
            format!("{},{count}", of(&hunk[0]).start + usize::from(count > 0))
        };
        self.bytes
            .extend(format!("@@ -{} +{} @@\n", extent(DiffOp::old_range), extent(DiffOp::new_range)).bytes());
        for (tag, old, new) in hunk.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                self.add_lines(b' ', &before[old]);
                continue;
            }
            let changed =
                if old.is_empty() { old.start.max(1)..=old.start.max(1) } else { old.start + 1..=old.end };
            self.lines.extend(changed.map(|line| SourceLine { file: file.into(), line: line as u32 }));
            self.add_lines(b'-', &before[old]);
            self.add_lines(b'+', &after[new]);
        }
    }

    fn add_lines(&mut self, sign: u8, lines: &[&[u8]]) {
        for line in lines {
            let end: &[u8] = if line.ends_with(b"\n") { b"" } else { b"\n\\ No newline at end of file\n" };
            self.bytes.extend([&[sign][..], line, end].concat());
        }
    }
}
