//! `cairn propose`, `approve` and `reject`.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, ensure};
use cairn_hunt::Change;
use cairn_hunt::words::count;
use cairn_ledger::Key;
use cairn_runner::{Delivery, InboxClient, ledger_of};

use crate::arguments::{Decide, Propose};
use crate::screen::Screen;
use crate::{hints, machine, output, print, report_files};

pub fn propose(arguments: &Propose) -> Result<u8> {
    let (ledger, home, changes) = (ledger_of(&arguments.dir)?, machine::home()?, changes(arguments));
    let inbox = open(&ledger, &home)?;
    if changes.is_empty() {
        let Propose { waypoints, via, helpers, .. } = arguments;
        let hints = hints::gather(waypoints.as_deref(), via, helpers, &inbox.record.hunt)?;
        ensure!(!hints.is_empty(), "there is nothing to propose; give a hint with --via, or see --help");
        let delivery = inbox.hint(&hints, &mut Screen::new())?;
        return conclude(&arguments.dir, &count(hints.len(), "hint"), delivery);
    }
    let (reason, tool) =
        (arguments.reason.as_deref().unwrap_or_default(), machine::front_end(&arguments.yosys)?);
    let (request, delivery) = inbox.request(&changes, reason, &tool, &mut Screen::new())?;
    print(&cairn_report::request(&request))?;
    conclude(&arguments.dir, "the request", delivery)
}

pub fn decide(arguments: &Decide, approved: bool) -> Result<u8> {
    let (ledger, home, number) = (ledger_of(&arguments.dir)?, machine::home()?, arguments.request);
    let inbox = open(&ledger, &home)?;
    print(&format!("Request {number}:\n{}", cairn_report::request(&inbox.pending(number)?.request)))?;
    if approved {
        inbox.check(number, &machine::front_end(&arguments.yosys)?)?;
    }
    let key = Key::load(&arguments.key, passphrase)?;
    let delivery = inbox.decide(number, approved, &arguments.reason, &key, &mut Screen::new())?;
    conclude(&arguments.dir, if approved { "your approval" } else { "your rejection" }, delivery)
}

/// Opens a hunt's inbox. An appended request replaces the report, so the report's files must be the hunt's own.
pub fn open<'p>(ledger: &'p Path, home: &'p Path) -> Result<InboxClient<'p>> {
    report_files::check_own(ledger)?;
    InboxClient::open(ledger, home)
}

fn changes(Propose { assume, drop, weaken, assert, cut, blackbox, .. }: &Propose) -> Vec<Change> {
    let mut changes = Vec::new();
    changes.extend(cut.iter().cloned().map(|signal| Change::Cut { signal }));
    changes.extend(blackbox.iter().cloned().map(|module| Change::Blackbox { module }));
    changes.extend(drop.iter().cloned().map(|assumption| Change::Drop { assumption }));
    changes.extend(weaken.iter().cloned().map(|(assumption, unless)| Change::Weaken { assumption, unless }));
    changes.extend(assume.iter().cloned().map(|predicate| Change::Assume { predicate }));
    changes
        .extend(assert.iter().cloned().map(|(assertion, predicate)| Change::Assert { assertion, predicate }));
    changes
}

fn passphrase() -> io::Result<String> {
    match io::stdin().is_terminal() {
        true => rpassword::prompt_password("Passphrase: "),
        false => io::stdin().lines().next().unwrap_or(Err(io::Error::other("it needs a passphrase"))),
    }
}

fn conclude(dir: &Path, what: &str, delivery: Delivery) -> Result<u8> {
    print(&match delivery {
        Delivery::Taken => format!("The running hunt has taken {what}.\n"),
        Delivery::Appended(record) => {
            output::write(&record, output::folder_of(dir))?;
            format!("The ledger has {what}. `cairn resume` goes on with the hunt.\n")
        }
        Delivery::Waiting => {
            format!("No running hunt has answered. Its next `cairn resume` takes {what} from its inbox.\n")
        }
    })?;
    Ok(0)
}
