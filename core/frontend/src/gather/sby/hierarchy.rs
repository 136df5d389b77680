//! The commands of a script that choose the top and its parameters, or cut a part out of the design.

use cairn_sva::is_identifier;

use super::script::{Flow, Outcome, Stop, argument, plain, refused};

impl Flow<'_> {
    pub fn hierarchy(&mut self, command: &str, mut words: &[&str]) -> Outcome {
        let mut parameters = Vec::new();
        while let Some(&word) = words.split_off_first() {
            match word {
                "-top" => self.set_top(argument(word, &mut words)?),
                "-chparam" => parameters.push((argument(word, &mut words)?, argument(word, &mut words)?)),
                "-flatten" => self.is_flat = true,
                "-ifx" | "-memx" | "-autocover" => self.script.ignored.push(format!("`{command} {word}`")),
                "-check" | "-simcheck" | "-smtcheck" | "-purge_lib" | "-auto-top" | "-nordff" | "-rdff"
                | "-nomem" | "-nokeepdc" | "-keep_positionals" | "-keep_portwidths" | "-nokeep_prints"
                | "-extnets" | "-v" | "-vv" | "-all" | "-nokeep_asserts" => {}
                _ if command == "verific -import" && !word.starts_with('-') && words.is_empty() => {
                    self.set_top(word)
                }
                _ => return refused(command, word),
            }
        }
        self.is_deferred = false;
        let top = self.settings.top.clone().unwrap_or_default();
        parameters.into_iter().for_each(|(name, value)| self.set_parameter(&top, name, value));
        Ok(())
    }

    pub fn set_top(&mut self, module: &str) {
        self.settings.top = Some(plain(module).into());
    }

    pub fn set_parameter(&mut self, module: &str, name: &str, value: &str) {
        let what = format!("the parameter `{name}` of a module that is not named as the top");
        self.as_top.push((plain(module).into(), self.line, what));
        self.settings.parameters.push((plain(name).into(), value.into()));
    }

    pub fn chparam(&mut self, mut words: &[&str]) -> Outcome {
        let mut parameters = Vec::new();
        while let ["-set", name, value, rest @ ..] = words {
            parameters.push((name, value));
            words = rest;
        }
        match words {
            ["-list", ..] => {}
            [module] if parameters.is_empty() && !module.starts_with('-') => {}
            [] => return Err(Stop::Refused("`chparam` of every module; name the top".into())),
            ["-set", ..] => return Err(Stop::Wrong("`-set` needs a name and a value".into())),
            [module] if is_identifier(plain(module)) => {
                parameters.into_iter().for_each(|(name, value)| self.set_parameter(module, name, value));
            }
            _ => return refused("chparam", &words.join(" ")),
        }
        Ok(())
    }

    /// Follows `expose`. A new output changes nothing, and a signal that becomes an input is cut.
    pub fn expose(&mut self, words: &[&str]) -> Outcome {
        match words {
            ["-input", signals @ ..] if signals.iter().all(|it| it.contains('/')) => {
                self.cut("expose -input", signals)
            }
            _ if words.iter().all(|word| !word.starts_with('-') || *word == "-dff") => Ok(()),
            _ => refused("expose", &words.join(" ")),
        }
    }

    /// Follows a command that cuts modules, or but for `blackbox` also signals of the top, as in `top/count`.
    pub fn cut(&mut self, command: &str, words: &[&str]) -> Outcome {
        if words.is_empty() {
            return Err(Stop::Refused(format!("`{command}` of the whole design")));
        }
        for &word in words {
            let (module, inside) =
                word.split_once('/').map_or((word, None), |(module, it)| (module, Some(it)));
            let signal = inside.map(|inside| plain(inside.strip_prefix("w:").unwrap_or(inside)));
            let is_path = |signal: &str| !signal.is_empty() && !signal.contains(['*', '?', ':', '%', '/']);
            match (plain(module), signal) {
                // The outputs of a black box are cut already.
                ("-blackbox" | "-undef" | "-noscopeinfo", None) if command == "cutpoint" => {}
                (module, None) if is_identifier(module) && self.is_flat => {
                    return Err(Stop::Refused(format!("`{command} {word}` after the design is flattened")));
                }
                (module, None) if is_identifier(module) => self.settings.blackboxes.push(module.into()),
                (module, Some(signal)) if command != "blackbox" && is_path(signal) => {
                    let what =
                        format!("`{command} {word}`, in a module that is not named as the top; use --cut");
                    self.as_top.push((module.into(), self.line, what));
                    self.settings.cuts.push(signal.into());
                }
                _ => return refused(command, &words.join(" ")),
            }
        }
        Ok(())
    }
}
