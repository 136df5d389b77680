//! The commands in the manual, run as they are written.

mod installing;
mod plugins;
mod references;

use std::path::Path;
use std::process::Command;

use crate::bench::{Bench, ROOT, Run};
use crate::reproducing::COMPILERS;

/// The language and the text of each block of code.
fn blocks(page: &str) -> Vec<(String, String)> {
    let page = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(language, text)| (language.into(), text.into())).collect()
}

/// A line that fails only if it gives no verdict.
fn lenient(line: &str) -> String {
    let command = line.split("  #").next().unwrap();
    let gives_verdict =
        ["cairn hunt", "cairn resume", "cairn fix", "reproduce/run"].iter().any(|it| command.contains(it));
    format!("{command}{}\n", if gives_verdict { " || [[ $? = [134] ]]" } else { "" })
}

/// A page's `sh` blocks. A block that begins with a comment that names a file writes that file.
fn script(page: &str) -> Vec<String> {
    let command = |(language, text): (String, String)| match text
        .strip_prefix("// ")
        .and_then(|it| it.split_once('\n'))
    {
        Some((file, _)) => Some(format!("cat > {file} <<'END'\n{text}END\n")),
        None => (language == "sh").then(|| text.lines().map(lenient).collect()),
    };
    blocks(page).into_iter().filter_map(command).collect()
}

impl Bench {
    /// It has `bin` and this cairn on its `PATH`, and stops at the first error.
    fn shell(&self, script: &str) -> Command {
        let cairn = Path::new(env!("CARGO_BIN_EXE_cairn")).parent().unwrap().display();
        let mut shell = Command::new("bash");
        shell.args(["-euc", script]).current_dir(self.path("")).env("CAIRN_HOME", self.own_home());
        let path = format!("{}:{cairn}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        shell.env("PATH", path).envs([COMPILERS]);
        shell
    }
}

#[test]
fn the_tutorial_goes_from_a_stalled_property_to_a_proof() {
    let bench = Bench::new();
    std::os::unix::fs::symlink(Path::new(ROOT).join("fixtures"), bench.path("fixtures")).unwrap();
    let run = Run::from(bench.shell(&script("docs/getting-started/tutorial.md").concat()).output().unwrap());
    run.says(0, "Icarus Verilog: a_idle_releases_bus (top.sv:19) fails");
    run.says(0, "z3 confirms the certificate");
    let verdicts =
        ["stalled", "hunt-1", "hunt-2"].map(|dir| bench.status(&format!("my-dma/{dir}"))["verdict"].take());
    assert_eq!(verdicts, ["inconclusive", "failure-confirmed", "proved"]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in references::pages() {
        let path = Path::new(ROOT).join(&page);
        let text = std::fs::read_to_string(&path).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .map(|rest| rest.split_once(')').unwrap().0)
            .filter(|it| !it.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{page}: {link}");
            let name = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let has = |text: String| text.lines().any(|line| line.starts_with('#') && name(line) == anchor);
            assert!(anchor.is_empty() || has(std::fs::read_to_string(target).unwrap()), "{page}: {link}");
        }
    }
}
