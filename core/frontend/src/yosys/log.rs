//! The diagnostics that slang writes as JSON.

use std::fmt;

use cairn_model::symbols::Location;
use serde::Deserialize;

use super::copy::Workspace;
use crate::source::Origin;

const LONGEST_EXCERPT: usize = 240;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[serde(alias = "fatal error")]
    Error,
    Warning,
    Note,
}

/// A diagnostic as it is written. Its location is `file:line:column`, in the copy of the sources.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    severity: Severity,
    pub message: String,
    #[serde(default)]
    code: String,
    option_name: Option<String>,
    #[serde(default)]
    location: String,
}

impl Written {
    /// Whether this is an error of slang's own, and not of Yosys's reader.
    pub fn stops_compilation(&self) -> bool {
        self.severity == Severity::Error && self.code.starts_with(char::is_alphabetic)
    }
}

pub struct Diagnostic {
    pub severity: Severity,
    /// slang's name for the diagnostic. Those of Yosys's reader have none of their own.
    pub code: String,
    /// The name of the warning, even if it counts as an error. Those of Yosys's reader have none.
    pub option: Option<String>,
    pub message: String,
    pub at: Option<Location>,
    /// A token of the statement or item that the diagnostic is about.
    pub origin: Option<Origin>,
    pub hook: Option<usize>,
    /// The source line, and the caret under it if that is still true.
    excerpt: Vec<String>,
}

impl Diagnostic {
    pub fn new(written: &Written, workspace: &Workspace) -> Diagnostic {
        let mut diagnostic = Diagnostic::at(&written.location, written.message.clone(), workspace);
        (diagnostic.severity, diagnostic.code) = (written.severity, written.code.clone());
        diagnostic.option.clone_from(&written.option_name);
        diagnostic
    }

    /// An error at `file:line:column`.
    pub fn at(location: &str, message: String, workspace: &Workspace) -> Diagnostic {
        let place = match location.rsplitn(3, ':').collect::<Vec<_>>()[..] {
            [column, line, file] => line.parse().ok().zip(column.parse::<usize>().ok()).map(|it| (file, it)),
            _ => None,
        };
        let line = place.and_then(|(file, (number, _))| workspace.line(file, number));
        let own = line.and_then(|line| workspace.texts.from(line.start).lines().next());
        let mut excerpt =
            Vec::from_iter(own.map(|own| format!("{own:.LONGEST_EXCERPT$}").replace('\t', " ")));
        if let Some((file, (number, column @ 1..))) = place {
            let copied = workspace.text(file, number).and_then(|line| line.get(column - 1..));
            let word = copied.and_then(|rest| cairn_sva::token::tokens(rest, 0).next());
            let (before, rest) = excerpt.first().and_then(|own| own.split_at_checked(column - 1)).unzip();
            let word = word.filter(|word| rest.is_some_and(|rest| rest.starts_with(&*word.text)));
            let caret = before.zip(word).map(|(before, word)| {
                format!("{}{:~<2$}", " ".repeat(before.chars().count()), "^", word.text.len())
            });
            excerpt.extend(caret);
        }
        Diagnostic {
            severity: Severity::Error,
            code: String::new(),
            option: None,
            message,
            at: line.map(|line| workspace.texts.location(line.start)),
            origin: line.map(|line| line.origin),
            hook: line.and_then(|line| line.hook),
            excerpt,
        }
    }

    pub fn heading(&self) -> String {
        self.at.iter().map(|at| format!("{at}: ")).chain([self.message.clone()]).collect()
    }

    /// The first name that the message quotes.
    pub fn subject(&self) -> &str {
        self.message.split('\'').nth(1).unwrap_or_default()
    }

    /// The message without advice on options that cairn lacks, and with the code that it is about.
    pub fn with_culprit(&self) -> String {
        let advice = [" (ignore ", " (override ", " [--", "; see ", ", set '--"]
            .iter()
            .filter_map(|start| self.message.find(start));
        let message = &self.message[..advice.min().unwrap_or(self.message.len())];
        match self.excerpt.first() {
            Some(line) => format!("{message}, in `{}`", line.trim()),
            None => message.into(),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.heading())?;
        self.excerpt.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
