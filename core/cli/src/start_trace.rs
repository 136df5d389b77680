//! Finds the trace that `--from` or `--like` names: a file, or that of an earlier hunt or of one of its properties.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cairn_hunt::Usage;
use cairn_observed::MAX_BYTES;
use cairn_report::{INITIAL, TRACES};
use cairn_runner::{LEDGER, Record, StartTrace};

use crate::output;

pub fn open(path: &Path, usage: Usage) -> Result<StartTrace> {
    let files =
        files(path, usage.is_replayed()).with_context(|| format!("cannot start from {}", path.display()))?;
    let inside = [LEDGER, INITIAL].into_iter().chain(TRACES).map(|name| path.join(name));
    Ok(StartTrace { files, paths: inside.chain([path.into()]).collect(), at: None, scope: None, usage })
}

/// The trace, and then any first values that go with it.
fn files(path: &Path, is_run: bool) -> Result<Vec<(String, Vec<u8>)>> {
    // A long trace has no VCD, and its stimulus stands in for that.
    let [vcd, _fst, of_inputs @ ..] = TRACES;
    let names = [vcd].into_iter().filter(|_| !is_run).chain(of_inputs);
    if path.join(LEDGER).exists() || path.ends_with(LEDGER) {
        let record = Record::open(path)?;
        ensure!(
            !is_run || !record.hunt.is_from_snapshot(),
            "that hunt began in a snapshot, so its trace does not start at reset; add --snapshot"
        );
        return output::report(&record).start_files(!is_run).context("that hunt has no trace");
    }
    let file = match path.is_dir() {
        true => names
            .map(|name| path.join(name))
            .find(|it| it.exists())
            .context("it holds no hunt and no trace")?,
        false => path.into(),
    };
    let is_stimulus = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
    let initial = Some(file.with_file_name(INITIAL)).filter(|it| is_stimulus && *it != file && it.is_file());
    [file].into_iter().chain(initial).map(|path| read_file(&path)).collect()
}

fn read_file(path: &Path) -> Result<(String, Vec<u8>)> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    let fits = file.metadata()?.len() <= MAX_BYTES
        && file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES;
    ensure!(fits, "it is over the limit of {} MiB", MAX_BYTES >> 20);
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), bytes))
}
