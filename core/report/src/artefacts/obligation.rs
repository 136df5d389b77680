//! A certificate as SMT-LIB queries, for a solver that owes nothing to cairn's bit-blaster or CaDiCaL.

use cairn_hunt::words::plain;
use cairn_hunt::{Obligation, Proof};
use cairn_model::blast::Start;
use cairn_model::smt::{self, Script};

/// The queries, under the comment lines `about`. The certificate holds if each is `unsat`.
pub fn smtlib(it: &Obligation, about: &[String]) -> String {
    let head: String = about.iter().map(|line| format!("; {}\n", plain(line))).collect();
    let queries = match it.proof {
        Proof::Induction { k, .. } | Proof::NeverEnabled { k, .. } => [base(it, k), step(it, k)],
        Proof::Exhaustion { cycles, .. } => [base(it, cycles), end(it, cycles)],
    };
    let key = "; A cycle is good if it misses the goal and all helpers hold. nN_C is node N in cycle C.\n\
                   ; The certificate holds if both queries are unsat.\n";
    head + key + &queries.join("(reset)\n")
}

/// The base case. A run that breaks an assumption after a bad cycle still counts.
fn base(it: &Obligation, cycles: u32) -> String {
    let mut script = Script::new(&it.model, it.start.clone());
    let mut rest = String::new();
    for cycle in 0..cycles as usize {
        rest += &format!("(and {} (or (not {})\n  ", script.legal(cycle), script.all(cycle, &it.claims));
    }
    let broken = rest + "false" + &"))".repeat(cycles as usize);
    let title = format!("A legal run from the start has a cycle below {cycles} that is not good.");
    query(it, &title, script, [broken])
}

fn step(it: &Obligation, k: u32) -> String {
    let mut script = Script::new(&it.model, Start::Anywhere);
    let mut facts = Vec::new();
    for cycle in 0..=k as usize {
        let (legal, good) = (script.legal(cycle), script.all(cycle, &it.claims));
        facts.extend([legal, if cycle < k as usize { good } else { format!("(not {good})") }]);
    }
    let title = format!("In a legal run from any state, cycle {k} is the first that is not good.");
    query(it, &title, script, facts)
}

fn end(it: &Obligation, cycles: u32) -> String {
    let mut script = Script::new(&it.model, it.start.clone());
    let facts: Vec<String> = (0..cycles as usize).map(|cycle| script.legal(cycle)).collect();
    query(it, &format!("A legal run from the start has the length {cycles}."), script, facts)
}

fn query(it: &Obligation, title: &str, script: Script, facts: impl IntoIterator<Item = String>) -> String {
    let facts: String = facts.into_iter().map(|fact| format!("(assert {fact})\n")).collect();
    format!("\n; {title}\n(set-logic {})\n{}{facts}(check-sat)\n", smt::logic(&it.model), script.text)
}
