//! The `[tasks]` section, and the lines of the other sections that one task has.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Line, advice, header, without_comment};
use crate::error::list;
use crate::gather::{fault, refuse};
use crate::{Error, Refusal};

/// The characters that make a name a regular expression to SymbiYosys.
const PATTERN: [char; 8] = ['(', '?', '*', '.', '[', ']', '|', ')'];

/// A line of `[tasks]`: the tasks on the left have the tags on the right.
type Row<'t> = (Vec<&'t str>, Vec<&'t str>);

/// The lines that apply to the chosen task, without their tags and without `[tasks]` itself.
pub fn lines_of<'t>(path: &Path, text: &'t str, asked: Option<&str>) -> Result<Vec<Line<'t>>, Error> {
    let (mut rows, mut rest, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
    let (mut in_tasks, mut in_python) = (false, false);
    for (number, line) in (1..).zip(text.lines()) {
        if line.trim() == "--pycode-begin--" {
            refuse(&mut refusals, path, number, "a pycode block, which is a program".into());
            in_python = true;
        } else if in_python {
            in_python = line.trim() != "--pycode-end--";
        } else if let Some(section) = header(without_comment(line)) {
            in_tasks = section.eq_ignore_ascii_case("tasks");
            rest.extend((!in_tasks).then_some((number, line)));
        } else if in_tasks {
            rows.extend(row(path, (number, line), &mut refusals)?);
        } else {
            rest.push((number, line));
        }
    }
    if !refusals.is_empty() {
        return Err(Error::refused(refusals));
    }
    let task = choose(&rows, asked).map_err(|why| Error::Input(format!("{} {why}", path.display())))?;
    let own_rows = rows.iter().filter(|(tasks, _)| task.is_some_and(|task| tasks.contains(&task)));
    let tags = |(_, tags): &Row<'t>| tags.clone().into_iter().filter(|tag| *tag != "default");
    let active = own_rows.flat_map(tags).chain(task).collect();
    let known = rows.iter().flat_map(|row| tags(row).chain(row.0.iter().copied())).collect();
    select(path, rest, &known, &active)
}

fn row<'t>(
    path: &Path,
    (number, line): Line<'t>,
    refusals: &mut Vec<Refusal>,
) -> Result<Option<Row<'t>>, Error> {
    let words = |text: &'t str| text.split_whitespace().collect::<Vec<_>>();
    let (tasks, tags) = match without_comment(line).split(':').collect::<Vec<_>>()[..] {
        [""] => return Ok(None),
        [all] => (words(all)[..1].to_vec(), words(all)[1..].to_vec()),
        [tasks, tags] => (words(tasks), words(tags)),
        _ => return Err(fault(path, number, "a line of [tasks] has one `:` at most")),
    };
    for name in tasks.iter().chain(&tags).filter(|name| name.contains(PATTERN)) {
        refuse(refusals, path, number, format!("the pattern `{name}` in [tasks]; list the names"));
    }
    Ok(Some((tasks, tags)))
}

/// Chooses the task, or returns `None` for a file without tasks.
fn choose<'t>(rows: &[Row<'t>], asked: Option<&str>) -> Result<Option<&'t str>, String> {
    let tasks_of = |is_wanted: fn(&&Row) -> bool| {
        let mut seen = BTreeSet::new();
        let tasks = rows.iter().filter(is_wanted).flat_map(|(tasks, _)| tasks.iter().copied());
        tasks.filter(|task| seen.insert(*task)).collect::<Vec<_>>()
    };
    let (all, defaults) = (tasks_of(|_| true), tasks_of(|(_, tags)| tags.contains(&"default")));
    match (asked, &all[..], &defaults[..]) {
        (Some(asked), ..) => match all.iter().find(|task| **task == asked) {
            Some(task) => Ok(Some(task)),
            None => Err(format!("has no task `{asked}`; {}", advice(asked, &all))),
        },
        (None, [], _) => Ok(None),
        (None, [task], _) | (None, _, [task]) => Ok(Some(task)),
        _ => Err(format!("has several tasks; choose one with --task: {}", list(&all))),
    }
}

/// Keeps the lines whose tags are active. A tag alone on its line starts a block, up to the next block or `--`.
fn select<'t>(
    path: &Path,
    lines: Vec<Line<'t>>,
    known: &BTreeSet<&str>,
    active: &BTreeSet<&str>,
) -> Result<Vec<Line<'t>>, Error> {
    let (mut kept, mut block) = (Vec::new(), None);
    for (number, line) in lines {
        let (is_negated, plain) = line.strip_prefix('~').map_or((false, line), |plain| (true, plain));
        let first = plain.split(char::is_whitespace).next().unwrap_or_default();
        let (holds, line) = match (plain.split_once(':'), first.strip_suffix(':')) {
            _ if line.trim() == "--" && block.take().is_some() => continue,
            (Some((tag, rest)), _) if known.contains(tag) => {
                let holds = active.contains(tag) != is_negated;
                if rest.trim().is_empty() {
                    block = Some(holds);
                    continue;
                }
                (holds, rest.trim_start())
            }
            (_, Some(tag)) if !known.is_empty() && !line.starts_with('#') => {
                let known: Vec<_> = known.iter().copied().collect();
                return Err(fault(path, number, format!("[tasks] has no `{tag}`; {}", advice(tag, &known))));
            }
            _ => (true, line),
        };
        kept.extend((holds && block != Some(false)).then_some((number, line)));
    }
    Ok(kept)
}
