//! The files of memories: those that Yosys must not open, and those that it would
//! load otherwise than a simulator does.

use std::path::{Component, Path};

use crate::ast::{Ast, Load, Obstacle};
use crate::source::{Program, Texts};
use crate::yosys::copy::Workspace;
use crate::{Error, Refusal};

/// Refuses the calls that would lead a native Yosys to a file outside its copy of the sources.
pub fn check_confined(ast: &Ast, program: &Program, workspace: &Workspace) -> Result<(), Error> {
    let refusal = |Load { module, task, file, is_computed, .. }: &Load| {
        let what = if *is_computed {
            format!("with --yosys, a `{task}` whose file's name is computed from a variable")
        } else if workspace.leads_outside(file) {
            format!("a `{task}` of `{file}`, which lies outside the sources")
        } else {
            return None;
        };
        Some(Refusal { at: program.find(module, task), what })
    };
    let refusals: Vec<_> = ast.loads.iter().filter_map(refusal).collect();
    if refusals.is_empty() { Ok(()) } else { Err(Error::refused(refusals)) }
}

pub fn obstacle(load: &Load, texts: &Texts) -> Option<Obstacle> {
    let Load { module, item, task, file, .. } = load;
    let tail: std::path::PathBuf =
        Path::new(file).components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let mut texts = texts.all().filter(|(path, _)| !file.is_empty() && Path::new(path).ends_with(&tail));
    let flaw = match load.is_nested {
        true => "into an array with several unpacked dimensions".into(),
        false => texts.find_map(|(path, text)| flaw(load, path, text))?,
    };
    Some(Obstacle {
        module: module.clone(),
        item: *item,
        token: task.clone(),
        what: format!("a `{task}` {flaw}"),
    })
}

/// What Yosys would get wrong in a memory's file. It reads any odd digit as 0, and loads past the last address.
fn flaw(load: &Load, path: &str, text: &str) -> Option<String> {
    let radix = if load.task == "$readmemb" { 2 } else { 16 };
    let mut address = load.range.map_or(0, |(first, _)| first);
    for (line, word) in words(text) {
        let (digits, radix) = word.strip_prefix('@').map_or((word, radix), |digits| (digits, 16));
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix) || digit == '_') {
            return Some(format!("of `{word:.20}`, which is no number, from {path}:{line}"));
        } else if word.starts_with('@') {
            address = i64::from_str_radix(&digits.replace('_', ""), 16).unwrap_or(i64::MAX);
        } else if let Some((first, last)) = load.range {
            if !(first.min(last)..=first.max(last)).contains(&address) {
                return Some(format!("of a word outside its range, from {path}:{line}"));
            }
            address += if first <= last { 1 } else { -1 };
        }
    }
    None
}

/// The words of a memory's file, each with its line, and without the comments.
fn words(text: &str) -> Vec<(usize, &str)> {
    let (mut words, mut in_comment) = (Vec::new(), false);
    for (number, mut rest) in (1..).zip(text.lines()) {
        loop {
            if in_comment {
                let Some((_, after)) = rest.split_once("*/") else { break };
                rest = after;
            }
            let code = rest.split("//").next().unwrap_or_default();
            let opening = code.find("/*");
            words.extend(code[..opening.unwrap_or(code.len())].split_whitespace().map(|word| (number, word)));
            in_comment = opening.is_some();
            let Some(opening) = opening else { break };
            rest = &rest[opening + 2..];
        }
    }
    words
}
