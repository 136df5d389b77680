//! Runs a program that the user has configured. A plugin that uses this needs the `tool` capability.

use crate::bindings::backend::cairn::plugin::tool as wire;

pub use wire::arguments;

/// One run of a tool, in a folder of its own. Dropping it ends the tool.
pub struct Run {
    run: wire::Run,
    /// The tool's standard output so far, less what the plugin has taken away.
    pub output: String,
    /// The tool's exit code, once it has ended.
    pub exit: Option<u32>,
}

impl Run {
    /// Starts a tool in a folder that holds `files`. The task ends in an error if the tool cannot be used.
    pub fn start(tool: &str, files: Vec<(&str, Vec<u8>)>) -> Run {
        let files: Vec<_> =
            files.into_iter().map(|(name, contents)| wire::File { name: name.into(), contents }).collect();
        Run { run: wire::Run::new(tool, &files), output: String::new(), exit: None }
    }

    /// Writes to the tool's standard input.
    pub fn write(&self, text: &str) {
        self.run.write(text);
    }

    /// Closes the tool's standard input.
    pub fn close(&self) {
        self.run.close();
    }

    /// Lets the tool run for a step's worth of time, and says whether it has ended.
    pub fn step(&mut self) -> bool {
        if let Some(news) = self.run.wait() {
            self.output += &news.output;
            self.exit = news.exit;
        }
        self.exit.is_some()
    }

    /// Takes the next line of the tool's output, if that line is complete.
    pub fn line(&mut self) -> Option<String> {
        let end = self.output.find('\n')?;
        Some(self.output.drain(..=end).as_str().trim().into())
    }

    /// Reads a file from the tool's folder.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.run.read(name)
    }

    /// Ends the task in an error, which says that the tool did this: "gives no answer", for example.
    pub fn abandon(&self, reason: &str) -> ! {
        self.run.abandon(reason);
        unreachable!("the host has trapped")
    }
}
