//! `cairn tools`, and the `abc` command through which a hunt runs the ABC that needs no install.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cairn_frontend::Abc;
use cairn_hunt::words::plain;
use cairn_runner::Description;
use serde_json::json;

use crate::{machine, print};

/// The stack of the thread that runs ABC, which is more than Yosys may use.
const STACK: usize = 128 << 20;

/// Lists the tools. The exit code is 1 if one cannot be used.
pub fn list(json: bool) -> Result<u8> {
    let home = machine::home()?;
    let toolbox = cairn_runner::toolbox(&home)?;
    let ready = |tool: Description| match tool.program {
        Some(_) => Ok(tool),
        None => {
            Abc::prepare(&home, &mut |news| eprintln!("{news}")).map(|_| tool).map_err(|it| it.to_string())
        }
    };
    let tools: Vec<_> =
        toolbox.names().into_iter().map(|name| (name, toolbox.describe(name).and_then(ready))).collect();
    let entry = |(name, tool): &(&str, Result<Description, String>)| json!({ "name": name, "tool": tool.as_ref().ok(), "fault": tool.as_ref().err() });
    print(&match json {
        true => format!("{:#}\n", json!(tools.iter().map(entry).collect::<Vec<_>>())),
        false => {
            tools.iter().flat_map(|(name, tool)| lines(name, tool)).map(|line| plain(&line) + "\n").collect()
        }
    })?;
    Ok(tools.iter().any(|(_, tool)| tool.is_err()).into())
}

fn lines(name: &str, tool: &Result<Description, String>) -> Vec<String> {
    let tool = match tool {
        Ok(tool) => tool,
        Err(fault) => return vec![format!("{name}: cannot be used: {fault}")],
    };
    let command = tool
        .program
        .as_ref()
        .map(|program| [std::slice::from_ref(program), &tool.arguments].concat().join(" "));
    vec![
        format!("{name}: {}", command.as_deref().unwrap_or("built in")),
        format!("  {}", tool.version.as_deref().unwrap_or("it gives no version")),
        format!("  {}", if tool.confined { "confined to its folder" } else { "not confined" }),
    ]
}

/// Runs `script.abc` in the current folder, or else only makes sure that it could.
pub fn abc(prepare_after: Option<u64>) -> Result<u8> {
    let home = machine::home()?;
    let abc = Abc::cached(&home).map(Ok).unwrap_or_else(|| {
        std::thread::sleep(Duration::from_millis(prepare_after.unwrap_or(0)));
        Abc::prepare(&home, &mut |news| println!("{news}"))
    })?;
    if prepare_after.is_some() {
        return Ok(0);
    }
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || abc.run(Path::new(".")))?;
    Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}
