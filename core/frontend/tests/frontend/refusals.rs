//! What cannot be modelled is refused by name, with its file and line.

use cairn_frontend::Error;

use crate::sources::{attempt, check_cases, flags_of};

/// Each line that ends in `// refused: words` must be refused with those words.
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
        Ok(elaborated) => return Err(format!("accepted, with the warnings {:?}", elaborated.warnings)),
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

#[test]
fn each_construct_is_refused_at_its_line() {
    check_cases("refused.sv", check);
}
