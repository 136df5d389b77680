//! One run of a solver over ever more legal cycles, in the commands of SMT-LIB 2.6.

use cairn_sdk::model::blast::Start;
use cairn_sdk::model::smt::{self, Script};
use cairn_sdk::model::{Model, NodeId};
use cairn_sdk::tool::Run;

pub struct Dialogue {
    pub script: Script<'static>,
    pub run: Run,
    pub cycles: usize,
    pub is_waiting: bool,
}

pub enum Reply {
    Sat,
    Unsat,
    Unknown,
    /// The text of each value that was asked for.
    Values(Vec<String>),
}

impl Dialogue {
    pub fn new(tool: &str, model: &'static Model, start: Start) -> Dialogue {
        let mut script = Script::new(model, start);
        script.equates = true;
        script.text = format!("(set-option :produce-models true)\n(set-logic {})\n", smt::logic(model));
        Dialogue { script, run: Run::start(tool, Vec::new()), cycles: 0, is_waiting: false }
    }

    /// Adds a legal cycle, and returns its number.
    pub fn add_cycle(&mut self) -> usize {
        let legal = self.script.legal(self.cycles);
        self.script.text += &format!("(assert {legal})\n");
        self.cycles += 1;
        self.cycles - 1
    }

    /// Asserts that this node is 0 in what is now the last cycle.
    pub fn exclude(&mut self, node: NodeId) {
        let holds = self.script.all(self.cycles - 1, &[node]);
        self.script.text += &format!("(assert (not {holds}))\n");
    }

    /// Asks for a run, with this node 1 in its last cycle.
    pub fn check(&mut self, wanted: Option<NodeId>) {
        let Some(wanted) = wanted else { return self.ask("(check-sat)") };
        // The standard lets only a declared Boolean be assumed.
        let (holds, name) = (self.script.all(self.cycles - 1, &[wanted]), format!("goal_{}", self.cycles));
        self.ask(&format!(
            "(declare-fun {name} () Bool)\n(assert (= {name} {holds}))\n(check-sat-assuming ({name}))"
        ));
    }

    pub fn ask(&mut self, command: &str) {
        self.run.write(&format!("{}{command}\n", std::mem::take(&mut self.script.text)));
        self.is_waiting = true;
    }

    /// Lets the solver work for a step.
    pub fn reply(&mut self) -> Option<Reply> {
        let has_ended = self.run.step();
        // Some solvers acknowledge every command.
        while self.run.output.contains('\n') && !self.run.output.trim_start().starts_with('(') {
            let reply = match self.run.line()?.as_str() {
                "sat" => Reply::Sat,
                "unsat" => Reply::Unsat,
                "unknown" | "timeout" => Reply::Unknown,
                line if ["", "success"].contains(&line) || line.starts_with(';') => continue,
                _ => self.run.abandon("does not answer in SMT-LIB"),
            };
            self.is_waiting = false;
            return Some(reply);
        }
        let text = self.run.output.trim_start();
        if text.starts_with("(error") && text.contains('\n') {
            self.run.abandon(&format!("refuses a command with {}", text.lines().next()?));
        }
        let Some(values) = values(text) else {
            return has_ended.then(|| self.run.abandon("gives no answer"));
        };
        (self.run.output, self.is_waiting) = (String::new(), false);
        Some(Reply::Values(values))
    }
}

/// The last item of each pair in `((term value) ...)`, once that is complete.
fn values(text: &str) -> Option<Vec<String>> {
    let (mut depth, mut values, mut last) = (0, Vec::new(), 0..0);
    for (at, byte) in text.bytes().enumerate() {
        match (byte, depth) {
            (b')', 1) => return Some(values),
            (b')', 2) => values.push(text.get(last.clone())?.into()),
            (_, 2) if !byte.is_ascii_whitespace() && last.end != at => last = at..at + 1,
            (_, 2) if byte.is_ascii_whitespace() => {}
            (_, 2..) => last.end = at + 1,
            _ => {}
        }
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
    }
    None
}
