//! A certificate as SMT-LIB queries, for a solver that owes nothing to cairn's bit-blaster or CaDiCaL.

use cairn_hunt::Proof;
use cairn_model::blast::Start;
use cairn_model::smt::{self, Script};
use cairn_model::{Model, NodeId};

use crate::words::plain;

/// That some bits are 1 in every cycle of every legal run.
pub struct Obligation {
    /// Its constraints include what is held, and the invariants that the proof leans on.
    pub model: Model,
    pub start: Start,
    /// That the goal is missed, and the helpers.
    pub claims: Vec<NodeId>,
    pub proof: Proof,
}

impl Obligation {
    /// The certificate holds if each query is `unsat`. `about` is lines for its head.
    pub fn smtlib(&self, about: &[String]) -> String {
        let head: String = about.iter().map(|line| format!("; {}\n", plain(line))).collect();
        let queries = match self.proof {
            Proof::Induction { k, .. } | Proof::Dormant { k, .. } => [self.base(k), self.step(k)],
            Proof::Exhaustion { cycles, .. } => [self.base(cycles), self.end(cycles)],
        };
        let key = "; A cycle is good if it misses the goal and all helpers hold. nN_C is node N in cycle C.\n\
                   ; The certificate holds if both queries are unsat.\n";
        head + key + &queries.join("(reset)\n")
    }

    /// A run that dies after a bad cycle still counts.
    fn base(&self, cycles: u32) -> String {
        let mut script = Script::new(&self.model, self.start.clone());
        let mut rest = String::new();
        for cycle in 0..cycles as usize {
            rest +=
                &format!("(and {} (or (not {})\n  ", script.legal(cycle), script.all(cycle, &self.claims));
        }
        let broken = rest + "false" + &"))".repeat(cycles as usize);
        self.query(
            &format!("A legal run from the start has a cycle below {cycles} that is not good."),
            script,
            [broken],
        )
    }

    fn step(&self, k: u32) -> String {
        let mut script = Script::new(&self.model, Start::Anywhere);
        let mut facts = Vec::new();
        for cycle in 0..=k as usize {
            let (legal, good) = (script.legal(cycle), script.all(cycle, &self.claims));
            facts.extend([legal, if cycle < k as usize { good } else { format!("(not {good})") }]);
        }
        self.query(
            &format!("In a legal run from any state, cycle {k} is the first that is not good."),
            script,
            facts,
        )
    }

    fn end(&self, cycles: u32) -> String {
        let mut script = Script::new(&self.model, self.start.clone());
        let facts: Vec<String> = (0..cycles as usize).map(|cycle| script.legal(cycle)).collect();
        self.query(&format!("A legal run from the start has the length {cycles}."), script, facts)
    }

    fn query(&self, title: &str, script: Script, facts: impl IntoIterator<Item = String>) -> String {
        let facts: String = facts.into_iter().map(|fact| format!("(assert {fact})\n")).collect();
        format!("\n; {title}\n(set-logic {})\n{}{facts}(check-sat)\n", smt::logic(&self.model), script.text)
    }
}
