//! What cannot be modelled is named with its file and line, and no check that depends on it stays in the design.

use cairn_frontend::Error;
use cairn_model::symbols::Symbols;

use crate::sources::{attempt, check_cases, flags_of};

/// Each line that ends in `// refused: words` must be named with those words: as what a check is left out
/// for, or else as what the whole design is refused for.
pub fn check(case: &str) -> Result<(), String> {
    let lines = (1..).zip(case.lines());
    let marks: Vec<_> =
        lines.filter_map(|(number, line)| Some((number, line.split_once(" // refused: ")?))).collect();
    assert!(!marks.is_empty(), "{case}");
    // A refusal may quote its line, so the marks must not be in it.
    let code = case.lines().map(|line| line.split(" // refused: ").next().unwrap().to_string() + "\n");
    let refusals = match attempt(&code.collect::<String>(), flags_of(case)) {
        Err(Error::Refused(refusals)) => refusals,
        Err(other) => return Err(format!("not a refusal: {other}")),
        Ok(elaborated) => return left_out(&elaborated.design.symbols, &marks),
    };
    let told: Vec<_> = refusals.iter().map(ToString::to_string).collect();
    for (number, (_, words)) in marks {
        if !told.iter().any(|line| line.starts_with(&format!("top.sv:{number}: ")) && line.contains(words)) {
            return Err(format!("line {number} is not refused with `{words}`: {told:?}"));
        }
    }
    if refusals.iter().all(|refusal| refusal.at.is_some()) {
        Ok(())
    } else {
        Err(format!("no place: {told:?}"))
    }
}

fn left_out(symbols: &Symbols, marks: &[(usize, (&str, &str))]) -> Result<(), String> {
    let told: Vec<_> = symbols.omissions.iter().map(|omission| &omission.why).collect();
    let is_named = |(number, (_, words)): &(usize, (&str, &str))| {
        told.iter().any(|why| why.contains(&format!("top.sv:{number}: ")) && why.contains(words))
    };
    match symbols.assertions.first() {
        Some(kept) => Err(format!("`{}` is kept, beside {told:?}", kept.name)),
        None if marks.iter().all(is_named) => Ok(()),
        None => Err(format!("not all of {marks:?} are named: {told:?}")),
    }
}

#[test]
fn each_construct_is_refused_at_its_line() {
    check_cases("refused.sv", check);
}
