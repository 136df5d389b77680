//! `cairn hunt --all-tasks`: a hunt for each task of a SymbiYosys file, and a table of their results.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use cairn_hunt::words::{count, plain};
use serde::Serialize;

use crate::arguments::Hunt;
use crate::output::{self, Folder};
use crate::{ERROR, design, hunt, machine};

const TABLE: &str = "tasks.json";
/// The exit codes from the worst news to the best.
const WORST_FIRST: [u8; 5] = [1, ERROR, 3, 4, 0];

#[derive(Serialize)]
struct Row {
    /// `None` for a file without tasks.
    task: Option<String>,
    /// The hunt's verdict, or `error`, or `not-run` after Ctrl-C.
    verdict: String,
    /// What the task adds to the exit code. It is 0 for a failure that the file expects.
    code: u8,
    summary: String,
    folder: Option<PathBuf>,
}

pub fn run(mut arguments: Hunt) -> Result<u8> {
    let mut tasks: Vec<Option<String>> = design::tasks(&arguments.design)?.into_iter().map(Some).collect();
    tasks.extend(tasks.is_empty().then_some(None));
    let out = Folder::new(arguments.out.clone(), "cairn-out")?;
    let (out, mut taken) = (out.claim()?, BTreeSet::from([TABLE.to_string()]));
    ensure!(!out.join(TABLE).exists(), "{} already holds {TABLE}; give another --out", out.display());
    let mut place = |task: &Option<String>| {
        out.join(cairn_report::folder_name(task.as_deref().unwrap_or("task"), &mut taken))
    };
    let folders =
        tasks.iter().map(|task| Folder::new(Some(place(task)), "task")).collect::<Result<Vec<_>>>()?;

    let mut rows: Vec<Row> = Vec::new();
    for (task, folder) in tasks.into_iter().zip(folders) {
        arguments.design.task = task;
        let has_hunted = rows.iter().any(|row| row.folder.is_some());
        rows.push(match has_hunted && machine::stop_signal().load(Ordering::Relaxed) {
            true => Row::without_hunt(&arguments, "not-run", 3, "The run was interrupted.".into()),
            false => hunt_one(&arguments, &folder).unwrap_or_else(|error| {
                eprintln!("error: {error:#}");
                Row::without_hunt(&arguments, "error", ERROR, format!("{error:#}"))
            }),
        });
    }
    let json = format!("{:#}\n", serde_json::json!({ "tasks": rows }));
    output::create(out, TABLE, &json)?;
    output::print(&if arguments.json { json } else { table(&rows, out) })?;
    Ok(WORST_FIRST.into_iter().find(|code| rows.iter().any(|row| row.code == *code)).unwrap_or(ERROR))
}

fn hunt_one(arguments: &Hunt, folder: &Folder) -> Result<Row> {
    arguments.design.task.iter().for_each(|task| eprintln!("task {}", plain(task)));
    let record = hunt::search(arguments, folder)?;
    let (verdict, summary) =
        (record.hunt.conclusion().verdict, output::write(&record, folder.claim()?)?.headline());
    let expected =
        record.hunt.design.recipe["script"]["expected"].as_array().cloned().unwrap_or(vec!["pass".into()]);
    let expects = |result: &str| expected.contains(&result.into());
    let (code, summary) = match hunt::exit_code(&record.hunt, true) {
        1 if expects("fail") => (0, format!("The file expects a failure. {summary}")),
        0 if !expects("pass") => (1, format!("The file does not expect a pass. {summary}")),
        code => (code, summary),
    };
    let (task, folder) = (arguments.design.task.clone(), Some(folder.claim()?.into()));
    Ok(Row { task, verdict: verdict.to_string(), code, summary, folder })
}

impl Row {
    fn without_hunt(arguments: &Hunt, verdict: &str, code: u8, summary: String) -> Row {
        Row { task: arguments.design.task.clone(), verdict: verdict.into(), code, summary, folder: None }
    }
}

fn table(rows: &[Row], out: &Path) -> String {
    let name = |row: &Row| plain(row.task.as_deref().unwrap_or("-"));
    let names = rows.iter().map(|row| name(row).chars().count()).max().unwrap_or(0);
    let verdicts = rows.iter().map(|row| row.verdict.len()).max().unwrap_or(0);
    let line =
        |row: &Row| format!("{:names$}  {:verdicts$}  {}\n", name(row), row.verdict, plain(&row.summary));
    let (good, all) = (rows.iter().filter(|row| row.code == 0).count(), count(rows.len(), "task"));
    let lines: String = rows.iter().map(line).collect();
    format!("{lines}{good} of {all} ended as expected. The reports are in {}\n", out.display())
}
