//! The commands of a script that change checks: `chformal` and `delete`.

use super::script::{Flow, Outcome, Stop, argument, refused};
use super::select::{CHECKS, flavor, is_narrow};
use crate::{Action, Edit, Flavor, Selection};

/// The most steps of `chformal -delay`, each of which is a register.
const LONGEST_DELAY: u32 = 1024;
const MOST_EDITS: usize = 1024;

/// The options of one `chformal`.
#[derive(Default)]
struct Options<'w> {
    flavors: Vec<Flavor>,
    /// `-live` and `-fair`, as far as they are given.
    liveness: Vec<&'w str>,
    action: Option<Action>,
    /// The kinds of check that change their role.
    swapped: Vec<Flavor>,
    lowers: bool,
}

impl<'w> Options<'w> {
    /// Takes the options from `words`, and leaves the selection.
    fn take(words: &mut &[&'w str]) -> Outcome<Options<'w>> {
        let (mut options, all) = (Options::default(), words.join(" "));
        while let Some(&word) = words.first().filter(|word| word.starts_with('-')) {
            *words = &words[1..];
            let mut steps = || {
                let steps = argument(word, words)?.parse();
                steps.map_err(|_| Stop::Wrong(format!("`{word}` takes a number of steps")))
            };
            match (word, options.action) {
                _ if let Some(flavor) = flavor(&word[1..]) => options.flavors.push(flavor),
                ("-live" | "-fair", _) => options.liveness.push(word),
                ("-lower", None) => options.lowers = true,
                ("-remove", None) => options.action = Some(Action::Remove),
                ("-early", None) => options.action = Some(Action::Early),
                ("-skip", None) => options.action = Some(Action::Skip(steps()?)),
                ("-delay", None) => options.action = Some(Action::Delay(steps()?)),
                ("-assert2assume" | "-assume2assert", None | Some(Action::Swap)) => {
                    options.action = Some(Action::Swap);
                    options.swapped.extend(flavor(&word[1..7]));
                }
                _ => return refused("chformal", &all),
            }
        }
        if options.flavors.is_empty() && options.liveness.is_empty() {
            (options.flavors, options.liveness) = (CHECKS.into(), vec!["-live", "-fair"]);
        }
        options.flavors.retain(|flavor| options.swapped.is_empty() || options.swapped.contains(flavor));
        Ok(options)
    }
}

impl Flow<'_> {
    pub fn chformal(&mut self, mut words: &[&str]) -> Outcome {
        let command = format!("chformal {}", words.join(" "));
        let Options { flavors, liveness, action, lowers, .. } = Options::take(&mut words)?;
        let selection = self.selection("chformal", words)?;
        let is_whole = selection == Selection::All;
        let refuse = |why: &str| Err(Stop::Refused(format!("`{command}`{why}")));
        let has_had =
            |is_wanted: fn(Action) -> bool| self.script.edits.iter().any(|edit| is_wanted(edit.action));
        let has_delay = has_had(|it| matches!(it, Action::Delay(_)));
        let is_shifted = has_delay || has_had(|it| matches!(it, Action::Skip(_)));
        let action = match action {
            None if lowers && is_whole && flavors.len() == CHECKS.len() => {
                self.is_lowered = true;
                return Ok(());
            }
            None => return refuse(""),
            Some(Action::Remove) if self.is_deferred => {
                return Err(Stop::Refused("`chformal -remove` before `prep` or `hierarchy`".into()));
            }
            Some(Action::Remove) if is_whole && !has_had(|it| it == Action::Swap) => {
                return self.remove_kinds(flavors, &liveness);
            }
            // SymbiYosys moves every assumption back to its own cycle.
            Some(Action::Delay(_)) if flavors.contains(&Flavor::Assume) => {
                return refuse(", of assumptions; add `-assert`");
            }
            Some(Action::Delay(steps)) if steps > LONGEST_DELAY => {
                return refuse(&format!(", over {LONGEST_DELAY} steps"));
            }
            Some(Action::Swap) if is_shifted => return refuse(", after `-skip` or `-delay`"),
            Some(Action::Early) if has_delay || is_shifted && self.is_lowered => {
                return refuse(", after `-skip` or `-delay`");
            }
            Some(action) => action,
        };
        if action == Action::Early && self.script.skip > 0 {
            self.script.ignored.push("`chformal -early`, beside `skip`".into());
        }
        self.edit(&command, action, flavors, selection)
    }

    /// Removes all checks of some kinds, so that they need not even be read.
    fn remove_kinds(&mut self, mut flavors: Vec<Flavor>, liveness: &[&str]) -> Outcome {
        if self.keeps_liveness && liveness.contains(&"-live") != liveness.contains(&"-fair") {
            return Err(Stop::Refused("`chformal -remove` with only one of `-live` and `-fair`".into()));
        }
        flavors = CHECKS.into_iter().filter(|flavor| flavors.contains(flavor)).collect();
        flavors.extend((!liveness.is_empty()).then_some(Flavor::Liveness));
        flavors.retain(|flavor| !self.script.removed.contains(flavor));
        self.script.removed.extend(flavors);
        self.changed_by = Some("chformal -remove".into());
        Ok(())
    }

    pub fn delete(&mut self, words: &[&str]) -> Outcome {
        let command = format!("delete {}", words.join(" "));
        match self.selection("delete", words) {
            Ok(selection) if is_narrow(&selection) => {
                self.edit(command.trim(), Action::Delete, CHECKS.into(), selection)
            }
            _ => Err(Stop::Refused(format!(
                "`{}`, which may delete more than checks; select those with `c:LABEL` or `t:$check`",
                command.trim()
            ))),
        }
    }

    /// Follows a pass that gives each clocked check a register, and lowers all checks.
    pub fn sample(&mut self, command: &str, words: &[&str]) -> Outcome {
        self.is_lowered |= !words.contains(&"-nolower");
        self.edit(command, Action::Sample, CHECKS.into(), Selection::All)
    }

    fn edit(&mut self, command: &str, action: Action, flavors: Vec<Flavor>, selection: Selection) -> Outcome {
        let is_of_timing = matches!(action, Action::Sample | Action::Early);
        let refuse = |why: &str| Err(Stop::Refused(format!("`{command}` {why}")));
        if self.script.edits.len() >= MOST_EDITS {
            return refuse(&format!("after {MOST_EDITS} other such commands"));
        } else if self.is_deferred && !is_of_timing {
            return refuse("before `prep` or `hierarchy`");
        } else if self.has_liveness() && !is_of_timing {
            return refuse("together with a liveness bound");
        }
        if !is_of_timing {
            self.changed_by = Some(command.into());
        }
        // A module that is still deferred has no checks yet.
        if !self.is_deferred && !flavors.is_empty() {
            let command = format!("{}:{}: `{command}`", self.file_name(), self.line);
            self.script.edits.push(Edit {
                command,
                action,
                flavors,
                selection,
                is_flat: self.has_flat_names(),
            });
        }
        Ok(())
    }
}
