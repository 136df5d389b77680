//! The `cairn` program.

mod arguments;
mod audit;
mod context;
mod demo;
mod design;
mod fix;
mod hints;
mod hunt;
mod inbox;
mod inspect;
mod key;
mod log;
mod machine;
mod mcp;
mod output;
mod plugin;
mod report_files;
mod screen;
mod signals;
mod start_trace;
mod tasks;
mod tools;
mod why;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};
use output::print;

/// The exit code of every error, and of clap's.
const ERROR: u8 = 2;

fn main() -> ExitCode {
    // Any other message about this argument would repeat it.
    let is_key =
        |text: &str| text.contains("PRIVATE KEY-----") || cairn_frontend::is_private_key(text.as_bytes());
    if std::env::args_os().any(|argument| is_key(&argument.to_string_lossy())) {
        eprintln!("error: an argument holds a private key; give the path of its file");
        return ExitCode::from(ERROR);
    }
    let command = Arguments::parse().command;
    let model = match &command {
        Command::Hunt(arguments) => Some(&arguments.model),
        Command::Resume(arguments) => Some(&arguments.model),
        Command::Fix(arguments) => Some(&arguments.model),
        _ => None,
    };
    let keys =
        cairn_runner::claim_keys(model.and_then(|it| it.key_env.as_deref()), machine::home().ok().as_deref());
    // CaDiCaL takes options from these variables, which would change what a recorded step does.
    let options =
        std::env::vars_os().map(|it| it.0).filter(|name| name.as_encoded_bytes().starts_with(b"CADICAL_"));
    for name in options.chain(keys.map(Into::into)) {
        // SAFETY: there is no other thread yet.
        #[allow(unsafe_code)]
        unsafe {
            std::env::remove_var(name);
        }
    }
    if let Err(cause) = signals::watch() {
        eprintln!("error: cannot watch for Ctrl-C: {cause}");
        return ExitCode::from(ERROR);
    }
    // A panic must not pass for a verdict, and has printed its own message.
    let result = std::panic::catch_unwind(|| match command {
        Command::Demo { out } => demo::run(out),
        Command::Hunt(arguments) if arguments.all_tasks => tasks::run(*arguments),
        Command::Hunt(arguments) => hunt::run(*arguments),
        Command::Targets(arguments) => design::targets(&arguments),
        Command::Status { dir, json } => inspect::status(&dir, json),
        Command::Log(arguments) => log::run(&arguments),
        Command::Resume(arguments) => hunt::resume(*arguments),
        Command::Verify(arguments) => audit::verify(arguments),
        Command::Replay { dir, yosys, json } => audit::replay(&dir, &yosys, json),
        Command::Context(arguments) => context::run(&arguments),
        Command::Mcp(arguments) => mcp::run(arguments),
        Command::Propose(arguments) => inbox::propose(&arguments),
        Command::Approve(arguments) => inbox::decide(&arguments, true),
        Command::Reject(arguments) => inbox::decide(&arguments, false),
        Command::Tools { json } => tools::list(json),
        Command::Abc { prepare_after } => tools::abc(prepare_after),
        Command::Completions { shell } => print(&arguments::completions(shell)).map(|()| 0),
        Command::Key(command) => key::run(command),
        Command::Plugin(command) => plugin::run(command),
        Command::Worker => cairn_runner::serve(&machine::home()?, machine::stop_signal()).map(|()| 0),
        Command::Report { dir, json } => inspect::report(&dir, json),
        Command::Why(arguments) => why::run(arguments),
        Command::Fix(arguments) => fix::run(&arguments),
    });
    ExitCode::from(match result {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            eprintln!("error: {error:#}");
            ERROR
        }
        Err(_) => ERROR,
    })
}
