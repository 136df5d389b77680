//! Keeps the values of environment variables, which may be secrets, from the ledger and from an MCP client.

use std::path::Path;

use cairn_sva::token::join;

use super::Fence;
use super::words::Word;
use crate::source::{Preprocessor, Texts};
use crate::{Recipe, Source};

/// The stand-in for a macro's value. No macro has this name, so to expand it is an error and not another design.
const WITHHELD: &str = "`VALUE_NOT_STORED";

/// Checks, where somebody else names the files, that a word with a variable is the path of something inside the fence,
/// from one of `starts`. Its text is then no secret. The error has no value in it.
pub fn check(word: &Word, starts: &[&Path], fence: &Fence) -> Result<(), String> {
    let (Some(folder), Some((name, _))) = (&fence.within, word.variables.first()) else { return Ok(()) };
    let is_inside = |name: &str| {
        starts.iter().map(|start| start.join(name)).any(|path| fence.admit(&path).is_ok() && path.exists())
    };
    let text = word.text();
    let is_path = match word.plus_parts() {
        Some(mut parts) => {
            parts.next().is_some_and(|it| ["incdir", "libdir"].contains(&it.to_lowercase().as_str()))
                && parts.all(is_inside)
        }
        None => is_inside(text.strip_prefix("-I").unwrap_or(&text)),
    };
    is_path.then_some(()).ok_or_else(|| {
        format!("here `${name}` can only be part of the path of a file or folder under {}", folder.display())
    })
}

/// Takes the value out of each of these macros that the sources do not use.
pub fn withhold_unused(recipe: &mut Recipe, macros: &[(String, Option<String>)], sources: &[Source]) {
    if macros.is_empty() {
        return;
    }
    let texts = Texts::new(sources);
    let preprocessed = |recipe: &Recipe| -> Option<Vec<String>> {
        let mut preprocessor = Preprocessor::new(&texts, recipe).ok()?;
        recipe.files.iter().map(|file| Some(join(&preprocessor.file(file).ok()?))).collect()
    };
    // Elaboration reports a mistake in the sources.
    let Some(original) = preprocessed(recipe) else { return };
    for define in macros {
        let Ok(at) = recipe.defines.binary_search(define) else { continue };
        // A simulator may take a branch that cairn does not.
        if texts.all().any(|(_, text)| calls(text, &define.0)) {
            continue;
        }
        let value = recipe.defines[at].1.replace(WITHHELD.into());
        // Another macro may put its name together.
        if preprocessed(recipe).as_ref() != Some(&original) {
            recipe.defines[at].1 = value;
        }
    }
}

fn calls(text: &str, name: &str) -> bool {
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    text.split(&format!("`{name}")).skip(1).any(|rest| !goes_on(rest))
}
