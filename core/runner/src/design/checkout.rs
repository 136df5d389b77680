//! Compares the sources in a ledger with those on disk.

use std::path::{Component, Path};

use anyhow::Result;
use cairn_frontend::{Source, decode, is_copy_of};
use cairn_hunt::{Elaboration, SourceRecord};

use crate::storage::Store;

/// Lists the sources that are missing or changed in `folder`. Line ends and a BOM make no difference to a design.
pub(crate) fn differences(store: &dyn Store, design: &Elaboration, folder: &Path) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for source in &design.sources {
        let is_inside = Path::new(&source.path).components().all(|part| matches!(part, Component::Normal(_)));
        let path = folder.join(&source.path);
        if source.is_copy && !path.exists() && has_original(store, design, source)? {
            continue;
        } else if !is_inside || !path.is_file() {
            found.push(format!("{} is missing", source.path));
        } else if !is_same(&std::fs::read(&path)?, &store.bytes(&source.bytes)?) {
            found.push(format!("{} has changed", source.path));
        }
    }
    Ok(found)
}

/// Whether two sources are the same text. Binary AIGER is no text, so each of its bytes counts.
fn is_same(found: &[u8], stored: &[u8]) -> bool {
    if stored.starts_with(b"aig ") { found == stored } else { decode(found) == decode(stored) }
}

/// Whether a source that is compared with the disk says all that `copy` does.
fn has_original(store: &dyn Store, design: &Elaboration, copy: &SourceRecord) -> Result<bool> {
    let load =
        |it: &SourceRecord| store.bytes(&it.bytes).map(|bytes| Source { path: it.path.clone(), bytes });
    let mut originals = design.sources.iter().filter(|it| !it.is_copy);
    if originals.clone().any(|it| it.bytes == copy.bytes) {
        return Ok(true);
    }
    let copy = without_generated(load(copy)?, design);
    originals.try_fold(false, |found, it| Ok(found || is_copy_of(&copy, &load(it)?)))
}

/// A copy without the lines that a Python block gave, which no file has.
fn without_generated(copy: Source, design: &Elaboration) -> Source {
    let recorded = design.recipe["script"]["generated"].as_array().into_iter().flatten();
    let generated: Vec<&str> = recorded.filter_map(|line| line[1].as_str()).collect();
    if generated.is_empty() {
        return copy;
    }
    let text = decode(&copy.bytes);
    let own: Vec<&str> = text.lines().filter(|line| !generated.iter().any(|it| it.ends_with(line))).collect();
    Source { bytes: own.join("\n").into(), ..copy }
}

#[test]
fn bytes_that_text_would_lose_count_in_binary_aiger() {
    assert!(is_same(b"aag 0\r\n", b"aag 0\n"));
    assert!(!is_same(b"aig 9\n\x0d\x02", b"aig 9\n\x0a\x02"));
    assert!(!is_same(b"aig 9\n\x81\x01", b"aig 9\n\x82\x01"));
}
