//! A backend for tests. It gives a tool whatever its settings say, and the ledger shows what came of that.

use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::tool::Run;
use cairn_sdk::{Backend, Setting, setting};

pub struct Puppet(Run);

cairn_sdk::backend!(Puppet);

impl Backend for Puppet {
    const STRATEGY: Strategy = Strategy::Exhaustive;
    /// `text` is both a file and the tool's input. Once the tool has said `until`, it gets no more time.
    const SETTINGS: &[Setting] =
        &[("tool", &[]), ("file", &[]), ("text", &[]), ("read", &[]), ("until", &[])];

    fn start(_: Job) -> Puppet {
        let [tool, text] = ["tool", "text"].map(|key| setting(key).unwrap_or_default());
        let file = setting("file").unwrap_or("script.abc".into());
        let run = Run::start(&tool, vec![(&file, text.clone().into())]);
        run.write(&text);
        run.close();
        Puppet(run)
    }

    fn step(&mut self, _: u32) -> Turn {
        if setting("until").is_some_and(|word| self.0.output.contains(&word)) || !self.0.step() {
            return Turn::Progress(Progress { depth: 0, reach: 0, advanced: false });
        }
        setting("read").map(|name| self.0.read(&name));
        Turn::Answer(self.stop())
    }

    fn stop(&mut self) -> Answer {
        Claim::Unknown.into()
    }
}
