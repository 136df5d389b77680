//! Gathers sources without elaborating them.

use cairn_frontend::{Elaborated, Error, Gathered, Request, Source, gather, is_copy_of};

use crate::sources::{Folder, built, elaborate};

/// Also checks what holds of all that is gathered.
#[track_caller]
pub fn gathered(request: &Request) -> Gathered {
    match gather(request) {
        Ok(gathered) => checked(gathered),
        Err(error) => panic!("{error}"),
    }
}

/// The same with the files of memories, for which it must elaborate.
#[track_caller]
pub fn loaded(request: &Request) -> Gathered {
    let Elaborated { root, sources, copies, recipe, selection, .. } = built(elaborate(request));
    checked(Gathered { root, sources, copies, recipe, selection })
}

#[track_caller]
pub fn checked(gathered: Gathered) -> Gathered {
    let is_copy = |source: &&Source| gathered.copies.contains(&source.path);
    let (copies, originals): (Vec<_>, Vec<_>) = gathered.sources.iter().partition(is_copy);
    for source in &originals {
        assert_eq!(std::fs::read(gathered.root.join(&source.path)).unwrap(), source.bytes, "{}", source.path);
    }
    for copy in copies {
        assert!(originals.iter().any(|original| is_copy_of(copy, original)), "{}", copy.path);
    }
    for path in paths(&gathered) {
        assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)), "{path}");
    }
    assert!(gathered.recipe.files.iter().all(|file| paths(&gathered).contains(&file.as_str())));
    gathered
}

pub fn paths(gathered: &Gathered) -> Vec<&str> {
    gathered.sources.iter().map(|source| source.path.as_str()).collect()
}

pub fn text<'g>(gathered: &'g Gathered, path: &str) -> &'g str {
    let source = gathered.sources.iter().find(|source| source.path == path);
    str::from_utf8(&source.unwrap_or_else(|| panic!("no {path} in {:?}", paths(gathered))).bytes).unwrap()
}

/// The message, with the folder's path taken out.
#[track_caller]
pub fn failure(folder: &Folder, request: &Request) -> String {
    let error: Error = gather(request).map(|gathered| gathered.recipe).expect_err("it was accepted");
    error.to_string().replace(folder.path("").to_str().unwrap(), "")
}

#[track_caller]
pub fn assert_says(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

/// As `NAME=VALUE`, or `NAME` for one without a value.
pub fn shown<V: std::fmt::Display>(pairs: &[(String, Option<V>)]) -> Vec<String> {
    let show = |(name, value): &(String, Option<V>)| match value {
        Some(value) => format!("{name}={value}"),
        None => name.clone(),
    };
    pairs.iter().map(show).collect()
}

pub fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// The text as other editors and habits would save it.
pub fn untidy(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace(' ', "\t"),
        text.replace('\n', "\n\n \t\n"),
        text.replace('\n', " \t\n"),
        text.trim_end().into(),
    ]
}
