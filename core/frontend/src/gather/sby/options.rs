//! The sections `[options]` and `[engines]`, as far as they can change an answer.

use std::collections::BTreeMap;
use std::path::Path;

use super::advice;
use super::sections::Sections;
use crate::gather::{fault, refuse};
use crate::{Error, Refusal, Request, Script};

const OPTIONS: [&str; 24] = [
    "mode",
    "multiclock",
    "smtc",
    "depth",
    "skip",
    "timeout",
    "expect",
    "wait",
    "append",
    "append_assume",
    "assume_early",
    "cover_assert",
    "vcd",
    "vcd_sim",
    "fst",
    "cycle_width",
    "tbtop",
    "witrename",
    "make_model",
    "skip_prep",
    "aigsmt",
    "aigfolds",
    "aigvmap",
    "aigsyms",
];
/// The ignored options that can change an answer, each with the value at which it does not.
const SIGNIFICANT: [(&str, &str); 4] =
    [("expect", "pass"), ("append", "0"), ("assume_early", "on"), ("skip_prep", "off")];
const DEFAULT_DEPTH: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Safety,
    Cover,
    Live,
}

/// Reads the options and the engines. The last line of an option counts.
pub fn read(
    path: &Path,
    sections: &Sections,
    request: &Request,
    refusals: &mut Vec<Refusal>,
) -> Result<(Mode, Script), Error> {
    let mut options = BTreeMap::new();
    for &(number, line) in &sections.options {
        let line = line.to_lowercase();
        let (name, value) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let wrong = |why: String| Err(fault(path, number, why));
        match (name, value.trim()) {
            _ if !OPTIONS.contains(&name) => {
                return wrong(format!("[options] has no key `{name}`; {}", advice(name, &OPTIONS)));
            }
            (_, "") => return wrong(format!("the option `{name}` needs a value")),
            ("smtc", _) => refuse(refusals, path, number, "the option `smtc`, whose file adds checks".into()),
            (_, value) => drop(options.insert(name.to_string(), (number, value.to_string()))),
        }
    }
    let is_on = |name: &str| match options.get(name) {
        Some((number, value)) if value != "on" && value != "off" => {
            Err(fault(path, *number, format!("`{name}` is `on` or `off`, not `{value}`")))
        }
        given => Ok(given.is_some_and(|(_, value)| value == "on")),
    };
    let steps = |name: &str| {
        let parse = |(number, value): &(u32, String)| {
            let why = format!("`{name}` is a number of steps, not `{value}`");
            value.parse().map_err(|_| fault(path, *number, why))
        };
        options.get(name).map(parse).transpose()
    };
    let (is_multiclock, has_cover_assert) = (is_on("multiclock")?, is_on("cover_assert")?);
    let (number, mode) = options
        .get("mode")
        .ok_or_else(|| Error::Input(format!("{}: [options] needs a `mode`", path.display())))?;
    let mode = match mode.as_str() {
        "bmc" | "prove" => Mode::Safety,
        "cover" => Mode::Cover,
        "live" => Mode::Live,
        _ => {
            let why = format!("the mode is `bmc`, `prove`, `cover` or `live`, not `{mode}`");
            return Err(fault(path, *number, why));
        }
    };
    if mode == Mode::Live && request.liveness_bound.is_none() {
        let what =
            "`mode live`, which checks liveness; give --liveness-bound CYCLES to hunt for a hang that long";
        refuse(refusals, path, *number, what.into());
    }

    let telling = SIGNIFICANT.iter().filter_map(|(name, usual)| {
        options.get(*name).filter(|(_, value)| value != usual).map(|(_, value)| format!("`{name} {value}`"))
    });
    // What follows `--` goes to the engine as it stands, and may change what that assumes.
    let passed_on =
        sections.engines.iter().filter(|(_, line)| line.split_whitespace().any(|word| word == "--"));
    let live = (mode == Mode::Live).then(|| "that `mode live` assumes the other assertions".into());
    let is_on_words = |engine: &str| ["smtbmc", "btor"].iter().any(|name| engine.starts_with(name));
    let expected = options.get("expect").into_iter().flat_map(|(_, results)| results.split(','));
    let script = Script {
        is_multiclock,
        skip: steps("skip")?.unwrap_or(0),
        depth: Some(steps("depth")?.unwrap_or(DEFAULT_DEPTH)).filter(|_| mode != Mode::Live),
        is_for_proof: options["mode"].1 == "prove",
        has_cover_assert: has_cover_assert && mode == Mode::Cover,
        has_word_engines: sections.engines.iter().all(|(_, line)| is_on_words(line)),
        ignored: telling.chain(passed_on.map(|(_, line)| format!("`{line}`"))).chain(live).collect(),
        expected: expected.map(|result| result.trim().into()).collect(),
        ..Script::default()
    };
    Ok((mode, script))
}
