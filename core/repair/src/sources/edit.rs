//! Edits to the text of the sources, and how they change the bytes of the files.

use cairn_frontend::{Source, decode};

/// New text for some bytes of a source's decoded text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub file: usize,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// New text for some whole lines, as an LLM gives it. With `last` just before `first`, it is inserted.
pub struct LineEdit {
    /// The file's path, or the end of that.
    pub file: String,
    pub first: usize,
    pub last: usize,
    pub text: String,
}

impl LineEdit {
    /// The edit, with the indentation of the first line that it replaces.
    pub(crate) fn resolve(&self, sources: &[Source], texts: &[String]) -> Result<Edit, String> {
        let LineEdit { file: name, first, last, text: new } = self;
        let ends_alike = |at: &usize| sources[*at].path.ends_with(&format!("/{name}"));
        let exact = sources.iter().position(|it| it.path == *name);
        let file = match (exact, &Vec::from_iter((0..sources.len()).filter(ends_alike))[..]) {
            (Some(file), _) | (None, &[file]) => file,
            _ => return Err(format!("`{name}` names no one source")),
        };
        let lines: Vec<&str> = texts[file].split_inclusive('\n').collect();
        let old = first.checked_sub(1).filter(|&from| from < lines.len()).and_then(|it| lines.get(it..*last));
        let old = old.ok_or_else(|| format!("{name} has no lines {first} to {last}"))?;
        let start = lines[..first - 1].concat().len();
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let least = new.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
        let margin = &lines[first - 1][..indent(lines[first - 1])];
        let line = |line: &str| match old.iter().find(|it| it.split_whitespace().eq(line.split_whitespace()))
        {
            Some(same) => format!("{}\n", same.trim_end_matches('\n')),
            None if line.trim().is_empty() => "\n".into(),
            None => format!("{margin}{}\n", line[least..].replace('\r', " ")),
        };
        Ok(Edit { file, start, end: start + old.concat().len(), text: new.lines().map(line).collect() })
    }
}

/// The sources after some edits. All other bytes stay, and new lines end as the file's first does. `None` if edits
/// overlap, or are to a file in UTF-16.
pub fn apply(sources: &[Source], edits: &[Edit]) -> Option<Vec<Source>> {
    let (mut sources, mut edits) = (sources.to_vec(), Vec::from_iter(edits));
    edits.sort_by_key(|edit| (edit.file, edit.start));
    for edits in edits.chunk_by(|a, b| a.file == b.file) {
        let old = &mut sources[edits[0].file].bytes;
        let offsets = Some(offsets(old)).filter(|it| it.len() == decode(old).len() + 1)?;
        let first_line = old.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let line_end = if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let (mut new, mut done) = (Vec::new(), 0);
        for edit in edits {
            new.extend(old.get(done..offsets[edit.start])?);
            new.extend(edit.text.replace('\n', line_end).bytes());
            done = offsets[edit.end];
        }
        new.extend(&old[done..]);
        *old = new;
    }
    Some(sources)
}

/// The offset in a file of each byte of its decoded text, and of its end.
fn offsets(bytes: &[u8]) -> Vec<usize> {
    let (mut offsets, mut at) = (Vec::new(), if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
    for chunk in bytes[at..].utf8_chunks() {
        let valid = at..at + chunk.valid().len();
        at = valid.end;
        offsets.extend(valid.filter(|&at| at == 0 || &bytes[at - 1..=at] != b"\r\n"));
        offsets.extend(chunk.invalid().first().map(|_| [at; '\u{fffd}'.len_utf8()]).into_iter().flatten());
        at += chunk.invalid().len();
    }
    offsets.push(at);
    offsets
}

#[test]
fn an_edit_keeps_the_mark_the_line_ends_and_the_bytes_that_are_no_utf_8() {
    let source = Source { path: "a.sv".into(), bytes: b"\xef\xbb\xbfa; // \xe9\r\nb; // \xe9\r\nc;".into() };
    let start = decode(&source.bytes).find('b').unwrap();
    let edit = Edit { file: 0, start, end: start + 1, text: "x;\ny".into() };
    let patched = apply(&[source], &[edit]).unwrap();
    assert_eq!(patched[0].bytes, b"\xef\xbb\xbfa; // \xe9\r\nx;\r\ny; // \xe9\r\nc;");
}
