//! The commands of a script that read RTL, or set how it is read.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use cairn_sva::is_identifier;

use super::macros::Defines;
use super::script::{Flow, Outcome, Stop, argument, refused};
use crate::Reading;
use crate::gather::included::Seen;
use crate::gather::limits::{MAX_DEFINES, MAX_FILES, MAX_INCLUDE_DIRS, MAX_NESTING};
use crate::gather::{Input, classify, definition};

/// The options that choose a dialect. cairn reads them all as SystemVerilog.
const DIALECTS: [&str; 9] =
    ["-vlog95", "-vlog2k", "-sv2005", "-sv2009", "-sv2012", "-sv2017", "-sv2023", "-sv", "-formal"];
/// The most bytes of options that `verilog_defaults` holds.
const LONGEST_DEFAULTS: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Yosys,
    Verific,
    Slang,
}

/// What one command says of its files.
#[derive(Default)]
pub struct Read {
    reading: Reading,
    pub lacks_synthesis: bool,
    pub reads_translate_off: bool,
    defines: Defines,
    pub include_dirs: Vec<PathBuf>,
    pub files: Vec<String>,
}

impl Flow<'_> {
    pub fn read(&mut self, words: &[&str]) -> Outcome {
        match words {
            [which @ ("-verific" | "-noverific")] => self.uses_verific = *which == "-verific",
            ["-define", rest @ ..] => return self.verific("read", &[&["-vlog-define"], rest].concat()),
            ["-undef", rest @ ..] => return self.verific("read", &[&["-vlog-undef"], rest].concat()),
            ["-incdir", rest @ ..] => return self.verific("read", &[&["-vlog-incdir"], rest].concat()),
            [mode, ..] if !DIALECTS.contains(mode) => return refused("read", mode),
            [_, ..] if self.uses_verific => return self.verific("read", words),
            [mode, rest @ ..] => {
                let mode = if *mode == "-formal" { mode } else { "-sv" };
                return self.read_verilog("read", &[&["-defer", mode], rest].concat());
            }
            [] => return Err(Stop::Wrong("`read` needs a mode, such as -formal".into())),
        }
        Ok(())
    }

    pub fn read_verilog(&mut self, command: &str, words: &[&str]) -> Outcome {
        let defaults = self.defaults.clone();
        let words: Vec<_> = defaults.iter().map(String::as_str).chain(words.iter().copied()).collect();
        let (mut words, mut read) = (&words[..], Read::default());
        while let Some(&word) = words.split_off_first() {
            match word {
                "-formal" => read.reading.is_formal = true,
                "-nosynthesis" => read.lacks_synthesis = true,
                "-norestrict" => read.reading.ignores_restrict = true,
                "-assume-asserts" => read.reading.assumes_asserts = true,
                "-assert-assumes" => read.reading.asserts_assumes = true,
                "-defer" => self.is_deferred = true,
                "-sv" | "-noautowire" | "-mem2reg" | "-nomem2reg" | "-noopt" | "-pwires" | "-nodisplay"
                | "-debug" | "-ppdump" | "-dump_ast1" | "-dump_ast2" | "-specify" | "-nodpi" => {}
                _ => read.take(command, word, &mut words)?,
            }
        }
        self.add(read, Reader::Yosys)
    }

    pub fn verific(&mut self, command: &str, words: &[&str]) -> Outcome {
        let Some((&mode, mut words)) = words.split_first() else { return refused(command, "") };
        match mode {
            "-vlog-define" => words.iter().try_for_each(|word| self.verilog_defines(&["-D", word])),
            "-vlog-undef" => words.iter().try_for_each(|word| self.verilog_defines(&["-U", word])),
            "-vlog-incdir" => self.verilog_defaults(
                &["-add"].into_iter().chain(words.iter().flat_map(|dir| ["-I", dir])).collect::<Vec<_>>(),
            ),
            "-set-error" | "-set-warning" | "-set-info" | "-set-ignore" => Ok(()),
            _ if DIALECTS.contains(&mode) => {
                let mut read = Read::default();
                read.reading.is_formal = mode == "-formal";
                let dirs = self.defaults.windows(2).filter(|pair| pair[0] == "-I");
                read.include_dirs = dirs.map(|pair| unquoted(&pair[1]).into()).collect();
                while let Some(&word) = words.split_off_first() {
                    read.take(command, word, &mut words)?;
                }
                self.is_deferred = true;
                self.add(read, Reader::Verific)
            }
            _ => refused(command, mode),
        }
    }

    pub fn verilog_defines(&mut self, mut words: &[&str]) -> Outcome {
        while let Some(&word) = words.split_off_first() {
            match word.get(..2) {
                Some(option @ ("-D" | "-U")) => {
                    let (name, text) = macro_of(value(word, &mut words)?, "")?;
                    self.macros.set(name, (option == "-D").then_some(text));
                }
                _ if word == "-list" => {}
                _ => return refused("verilog_defines", word),
            }
        }
        Ok(())
    }

    pub fn verilog_defaults(&mut self, words: &[&str]) -> Outcome {
        match words {
            ["-add", rest @ ..] => self.defaults.extend(rest.iter().map(|word| word.to_string())),
            ["-clear"] => self.defaults.clear(),
            ["-push"] if self.pushed.len() >= MAX_NESTING => return over("pushes", MAX_NESTING),
            ["-push"] => self.pushed.push(self.defaults.clone()),
            ["-pop"] => self.defaults = self.pushed.pop().unwrap_or_default(),
            _ => return refused("verilog_defaults", &words.join(" ")),
        }
        if self.defaults.iter().map(|word| 1 + word.len()).sum::<usize>() > LONGEST_DEFAULTS {
            self.defaults.clear();
            return over("bytes of default options", LONGEST_DEFAULTS);
        }
        Ok(())
    }

    pub fn add(&mut self, mut read: Read, reader: Reader) -> Outcome {
        if let Some(command) = &self.changed_by {
            return Err(Stop::Refused(format!("a file that is read after `{command}`")));
        } else if read.files.is_empty() {
            return Err(Stop::Wrong("this command names no file".into()));
        } else if read.include_dirs.len() > MAX_INCLUDE_DIRS {
            return over("include folders", MAX_INCLUDE_DIRS);
        }
        self.is_lowered |= reader == Reader::Verific;
        read.reading.is_by_yosys = reader == Reader::Yosys;
        read.reading.obeys_translate_off = !read.reads_translate_off;
        let is_formal = read.reading.is_formal;
        let unasked = [
            ("FORMAL", is_formal),
            ("SYNTHESIS", !is_formal && !read.lacks_synthesis),
            ("YOSYS", reader != Reader::Slang),
            ("VERIFIC", reader == Reader::Verific),
        ];
        read.defines.extend(unasked.iter().filter(|it| it.1).map(|(name, _)| (name.to_string(), "1".into())));
        let mut include_dirs: Rc<[_]> = self.flags_dirs.iter().cloned().chain(read.include_dirs).collect();
        if let Some((last, _)) = self.files.last().filter(|(last, _)| last.include_dirs == include_dirs) {
            include_dirs = last.include_dirs.clone();
        } else {
            self.macros.count += include_dirs.len();
        }
        for name in &read.files {
            for path in self.find(name)? {
                if self.files.len() >= MAX_FILES {
                    return over("files", MAX_FILES);
                } else if self.macros.count > MAX_DEFINES {
                    return over("macros, counted for each file,", MAX_DEFINES);
                }
                let defines = self.macros.before_file(&read.defines, reader != Reader::Slang, is_formal);
                let seen = Seen { path, include_dirs: include_dirs.clone() };
                self.files.push((seen, Some(Reading { defines, ..read.reading.clone() })));
            }
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Outcome<Vec<PathBuf>> {
        let path = Path::new(name);
        let paths = match self.stage.has_file(path) {
            true => vec![path.into()],
            false if name.contains(['*', '?']) => self.stage.matching(path),
            false => Vec::new(),
        };
        let foreign = paths.iter().find_map(|path| match classify(path) {
            Input::Foreign(language) | Input::ForSimulator(language) => {
                Some(format!("{}, which is {language}", path.display()))
            }
            _ => None,
        });
        match foreign {
            Some(what) => Err(Stop::Refused(what)),
            None if !paths.is_empty() => Ok(paths),
            None => {
                Err(Stop::Wrong(format!("`{name}` is no regular file in [files], and has no [file] section")))
            }
        }
    }
}

impl Read {
    /// Defines a macro. `bare` is its value if it is given none.
    pub fn define(&mut self, text: &str, bare: &str) -> Outcome {
        self.defines.extend([macro_of(text, bare)?]);
        Ok(())
    }

    /// Takes a word that Yosys's reader and Verific both know.
    fn take<'w>(&mut self, command: &str, word: &'w str, rest: &mut &[&'w str]) -> Outcome {
        match word.get(..2) {
            Some("-D") => self.define(value(word, rest)?, "")?,
            Some("-I") => self.include_dirs.push(unquoted(value(word, rest)?).into()),
            _ if word.starts_with(['-', '+', '<']) => return refused(command, word),
            _ => self.files.push(unquoted(word).into()),
        }
        Ok(())
    }
}

/// The value of an option such as `-D`, which is in the same word or the next.
pub fn value<'w>(word: &'w str, rest: &mut &[&'w str]) -> Outcome<&'w str> {
    if word.len() > 2 { Ok(&word[2..]) } else { argument(word, rest) }
}

fn macro_of(text: &str, bare: &str) -> Outcome<(String, String)> {
    match definition(text) {
        (name, value) if is_identifier(&name) => Ok((name, value.unwrap_or(bare.into()))),
        (name, _) => Err(Stop::Wrong(format!("`{name}` is not the name of a macro"))),
    }
}

pub fn unquoted(word: &str) -> &str {
    word.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or(word)
}

fn over(what: &str, limit: usize) -> Outcome {
    Err(Stop::Wrong(format!("the script's {what} are over the limit of {limit}")))
}
