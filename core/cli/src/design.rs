//! Elaborates the design that the arguments name, and runs `cairn targets`.

use std::mem::take;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cairn_frontend::{Elaborated, Fence, Python, Request, TargetRequest};
use cairn_report::Listing;

use crate::arguments::{Design, Targets, Yosys};
use crate::screen::Screen;
use crate::{machine, print};

pub fn targets(arguments: &Targets) -> Result<u8> {
    let request = request(&arguments.design, TargetRequest::default());
    let Elaborated { design, recipe, warnings, selection, .. } =
        elaborate(&request, &arguments.design.yosys)?;
    let listing = Listing {
        design: &design,
        recipe: &serde_json::to_value(recipe)?,
        warnings: &warnings,
        project: [&selection.assumed, &selection.waived, &selection.skipped],
    };
    print(&if arguments.json { listing.json() } else { listing.text() }).map(|()| 0)
}

pub fn request(arguments: &Design, selection: TargetRequest) -> Request {
    let define = |text: &String| match text.split_once('=') {
        Some((name, value)) => (name.trim().into(), Some(value.into())),
        None => (text.trim().into(), None),
    };
    Request {
        inputs: arguments.inputs.clone(),
        top: arguments.top.clone(),
        file_lists: arguments.file_lists.clone(),
        libraries: Vec::new(),
        task: arguments.task.clone(),
        python: arguments.run_pycode.then(python),
        auto_checks: arguments.auto_checks.iter().flat_map(|kinds| kinds.0.clone()).collect(),
        resets: arguments.resets.clone(),
        clocks: arguments.clocks.clone(),
        ties: arguments.ties.clone(),
        liveness_bound: arguments.liveness_bound,
        selection,
        parameters: arguments.parameters.clone(),
        defines: arguments.defines.iter().map(define).collect(),
        include_dirs: arguments.include_dirs.clone(),
        cuts: arguments.cut.clone(),
        blackboxes: arguments.blackbox.clone(),
        fence: Fence { within: arguments.served.clone(), ..Fence::default() },
    }
}

/// The request of an earlier hunt, with the flags that may come beside `--like` and no input.
pub fn amended(mut earlier: Request, mut given: Request) -> Result<Request> {
    let (old, new) = (&mut earlier.selection, &mut given.selection);
    if new.assertion.is_some() || new.cover.is_some() {
        (old.assertion, old.cover, old.asserted) = (new.assertion.take(), new.cover.take(), Vec::new());
        (old.is_for_all, old.is_for_covers) = (false, false);
    }
    old.is_for_all |= take(&mut new.is_for_all);
    old.depth = new.depth.take().or(old.depth);
    old.waived.append(&mut new.waived);
    old.skipped.append(&mut new.skipped);
    earlier.cuts.append(&mut given.cuts);
    earlier.parameters.retain(|(name, _)| given.parameters.iter().all(|it| it.0 != *name));
    earlier.parameters.append(&mut given.parameters);
    ensure!(
        given == Request::default(),
        "with no INPUT, --like takes the design and target as they were, but for -P, --cut, --assertion, --cover, \
         --all, --depth, --waive and --skip-assumption; to change more, give the inputs too"
    );
    Ok(earlier)
}

fn python() -> Python {
    Python(Arc::new(|program, input, folder| {
        let home = machine::home().map_err(|error| error.to_string())?;
        cairn_runner::run_python(&home, program, input, folder)
    }))
}

/// The tasks of the SymbiYosys file that the arguments name.
pub fn tasks(arguments: &Design) -> Result<Vec<String>> {
    cairn_runner::keys_are_claimed()?;
    let fence = machine::fence(arguments.served.clone())?;
    Ok(cairn_frontend::tasks(&Request { fence, ..request(arguments, TargetRequest::default()) })?)
}

pub fn elaborate(request: &Request, yosys: &Yosys) -> Result<Elaborated> {
    cairn_runner::keys_are_claimed()?;
    let tool = machine::front_end(yosys)?;
    let mut request = request.clone();
    request.fence.home = Some(machine::home()?);
    let design = Screen::elaborating(|tell| cairn_frontend::elaborate(&request, &tool.yosys, tell))?;
    machine::release_free_memory();
    Ok(design)
}
