//! `cairn demo`: an ordinary hunt on a design that the program carries, and then the baseline.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use cairn_hunt::words::seconds;

use crate::arguments::{Design, Hunt, Launcher, Llm};
use crate::hunt;
use crate::output::{self, Folder, print};

const PROJECT: &str = "cairn.toml";
const FILES: [(&str, &str); 3] = [
    (PROJECT, include_str!("../../../fixtures/fifo_lap/cairn.toml")),
    ("fifo.sv", include_str!("../../../fixtures/fifo_lap/fifo.sv")),
    ("top.sv", include_str!("../../../fixtures/fifo_lap/top.sv")),
];
const BUDGET: Duration = Duration::from_secs(300);

pub fn run(out: Option<PathBuf>) -> Result<u8> {
    let folder = Folder::new(out, "cairn-demo")?;
    let out = folder.claim()?;
    let (design, rival) = (out.join("design"), Folder::new(Some(out.join("baseline")), "")?);
    for (name, text) in FILES {
        if !std::fs::read(design.join(name)).is_ok_and(|bytes| bytes == text.as_bytes()) {
            output::create(&design, name, text)?;
        }
    }
    let design = Design { inputs: vec![design.join(PROJECT)], ..Design::default() };
    let mut arguments =
        Hunt { design, budget: BUDGET, launcher: Launcher::none(), model: Llm::none(), ..Hunt::default() };
    print(&format!("Hunting with no hints: cairn hunt {}\n", arguments.design.inputs[0].display()))?;
    let record = hunt::search(&arguments, &folder)?;
    print(&format!("\n{}\n", output::write(&record, out)?.summary()))?;
    let Some(failure) = record.hunt.failure() else { bail!("the demo ended before it found the bug") };

    let millis = record.hunt.elapsed_ms().max(1);
    (arguments.baseline, arguments.budget) = (true, Duration::from_millis(millis));
    let baseline = hunt::search(&arguments, &rival)?;
    output::write(&baseline, rival.claim()?)?;
    let found = match baseline.hunt.failure() {
        Some(_) => "found the failure too".into(),
        None => format!("covered {} cycles and found nothing", baseline.hunt.exhaustive_depth()),
    };
    print(&format!(
        "In the same {}, plain bounded search (--baseline) {found}. The trace has {} cycles.\nThe report is {}\n",
        seconds(millis),
        failure.cycles,
        out.join("report.html").display(),
    ))?;
    Ok(0)
}
