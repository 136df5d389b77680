//! Scripts for ABC, which ends with 0 whatever happens. So only its files count.

use cairn_sdk::model::Trace;
use cairn_sdk::tool::Run;

use crate::Netlist;

/// Starts ABC with an engine. `dc2` rewrites the logic alone, so every latch and input keeps its index and meaning.
pub fn start(engine: &str, aiger: Vec<u8>) -> Run {
    let script = format!("read_aiger model.aig\ndc2\n{engine}\nwrite_cex -a witness.txt\n");
    let run = Run::start("abc", vec![("model.aig", aiger), ("script.abc", script.into())]);
    run.close();
    run
}

pub fn trace(run: &Run, netlist: &Netlist) -> Option<Trace> {
    let witness = run.read("witness.txt")?;
    let trace = netlist.trace(String::from_utf8_lossy(&witness).split(['\n', '#']));
    Some(trace.unwrap_or_else(|| run.abandon("gives a trace that does not fit the model")))
}
