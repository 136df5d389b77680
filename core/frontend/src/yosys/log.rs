//! The diagnostics in Yosys's log.

use std::fmt;

use cairn_model::symbols::Location;

use super::copy::Workspace;

const LONGEST_EXCERPT: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

pub struct Diagnostic {
    pub severity: Severity,
    pub at: Option<Location>,
    pub hook: Option<usize>,
    pub message: String,
    /// The source line, and the caret under it if that is still true.
    excerpt: Vec<String>,
}

impl Diagnostic {
    pub fn heading(&self) -> String {
        self.at.iter().map(|at| format!("{at}: ")).chain([self.message.clone()]).collect()
    }

    /// The message without advice on options that cairn lacks.
    pub fn without_advice(&self) -> &str {
        let advice = [" (ignore ", " (override ", " [--", "; see "]
            .iter()
            .filter_map(|start| self.message.find(start));
        &self.message[..advice.min().unwrap_or(self.message.len())]
    }

    /// The message without advice, and with the code that it is about.
    pub fn with_culprit(&self) -> String {
        let message = self.without_advice();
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

pub fn diagnostics(log: &str, workspace: &Workspace) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut lines: &[&str] = &log.lines().collect::<Vec<_>>();
    while let [line, rest @ ..] = lines {
        lines = rest;
        let Some(mut diagnostic) = heading(line, workspace) else { continue };
        if let [source, caret, rest @ ..] = lines
            && caret.contains('^')
            && caret.chars().all(|c| " \t^~".contains(c))
        {
            let marked = caret.find('^').map(|column| column..caret.trim_end().len());
            let is_true = |own: &String| {
                marked.clone().is_some_and(|marked| own.get(marked.clone()) == source.get(marked))
            };
            let is_shown = diagnostic.excerpt.first().is_some_and(is_true);
            diagnostic.excerpt.extend(is_shown.then(|| caret.to_string()));
            lines = rest;
        }
        found.push(diagnostic);
    }
    found
}

/// Parses `file:line: ERROR: message`, or in earlier versions `file:line:column: error: message`.
fn heading(line: &str, workspace: &Workspace) -> Option<Diagnostic> {
    let lower = format!(": {}", line.to_ascii_lowercase());
    let markers =
        [(": error: ", Severity::Error), (": warning: ", Severity::Warning), (": note: ", Severity::Note)];
    let found =
        markers.iter().filter_map(|&(marker, severity)| Some((lower.find(marker)?, marker, severity)));
    let (start, marker, severity) = found.min_by_key(|(start, ..)| *start)?;
    let mut place = &line[..start.saturating_sub(2)];
    let mut number = None;
    while let Some((before, last)) = place.rsplit_once(':')
        && let Ok(last) = last.parse()
    {
        (place, number) = (before, Some(last));
    }
    let (at, hook) = number.map(|number| workspace.location(place, number)).unzip();
    let own =
        number.and_then(|number| workspace.texts.from(workspace.line(place, number)?.start).lines().next());
    Some(Diagnostic {
        severity,
        at,
        hook: hook.flatten(),
        message: line[start + marker.len() - 2..].into(),
        excerpt: Vec::from_iter(own.map(|own| format!("{own:.LONGEST_EXCERPT$}").replace('\t', " "))),
    })
}
