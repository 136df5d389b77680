//! Where the sources have their modules and assertion statements, as sv-parser reads them.
//!
//! This gives lines and texts only. A source that sv-parser cannot read has no outline, and what
//! is modelled or refused does not depend on it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use cairn_model::symbols::Location;
use sv_parser::{Define, DefineText, Defines, Locate, NodeEvent, RefNode, SyntaxTree};

use crate::Recipe;
use crate::ast::{Form, Runs};
use crate::yosys::copy::{self, Workspace};

/// sv-parser recurses once for each of these, with large frames, and has no limit of its own.
const MAX_RECURSION: usize = 1000;
/// Its time grows much faster than the depth of brackets.
const MAX_BRACKETS: usize = 24;

#[derive(Default)]
pub struct Outline {
    pub modules: BTreeMap<String, Option<Location>>,
    statements: Vec<Statement>,
}

pub struct Statement {
    pub form: Form,
    /// From the keyword to the end of the condition, on one line and with macros expanded.
    pub text: String,
    pub at: Option<Location>,
}

impl Outline {
    pub fn read(workspace: &Workspace, recipe: &Recipe) -> Outline {
        let define = |(name, value): (&str, &str)| {
            let text = DefineText::new(value.into(), None);
            (name.to_string(), Some(Define::new(name.into(), Vec::new(), Some(text))))
        };
        let mut defines: Defines = copy::defines(recipe).into_iter().map(define).collect();
        let mut outline = Outline::default();
        for file in &recipe.files {
            let path = workspace.copy_of(file);
            let dirs = recipe.include_dirs.iter().map(|dir| workspace.copy_of(dir));
            let dirs: Vec<_> = path.parent().map(PathBuf::from).into_iter().chain(dirs).collect();
            if let Some(tree) = workspace.text(file).and_then(|text| parse(text, &path, &mut defines, &dirs))
            {
                outline.add(&tree, &|token| locate(&tree, token, workspace));
            }
        }
        outline
    }

    /// The statements that could be the one that slang saw.
    pub fn find(&self, form: &Form) -> Vec<&Statement> {
        let like =
            |form: &Form| self.statements.iter().filter(|found| found.form == *form).collect::<Vec<_>>();
        // To slang, the name of a block with one statement is a label.
        Some(like(form))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| like(&Form { label: None, ..form.clone() }))
    }

    fn add(&mut self, tree: &SyntaxTree, locate: &dyn Fn(&Locate) -> Option<Location>) {
        let mut tokens: Vec<&Locate> = Vec::new();
        let mut found: Vec<(usize, Form)> = Vec::new();
        let mut form = Form::default();
        let (mut spaces, mut actions, mut block_name) = (0, 0, None);
        for event in tree.into_iter().event() {
            let word = |token: &Locate| tree.get_str(token).unwrap_or_default().to_string();
            match event {
                NodeEvent::Enter(RefNode::WhiteSpace(_)) => spaces += 1,
                NodeEvent::Leave(RefNode::WhiteSpace(_)) => spaces -= 1,
                NodeEvent::Enter(RefNode::ActionBlock(_)) => actions += 1,
                NodeEvent::Leave(RefNode::ActionBlock(_)) => actions -= 1,
                NodeEvent::Enter(RefNode::Locate(token)) if spaces == 0 => tokens.push(token),
                NodeEvent::Enter(RefNode::InitialConstruct(_)) => form.runs = Runs::Initially,
                NodeEvent::Enter(RefNode::FinalConstruct(_)) => form.runs = Runs::Finally,
                NodeEvent::Leave(RefNode::InitialConstruct(_) | RefNode::FinalConstruct(_)) => {
                    form.runs = Runs::Always
                }
                NodeEvent::Enter(RefNode::BlockIdentifier(_)) => block_name = Some(tokens.len()),
                NodeEvent::Enter(
                    node @ (RefNode::ModuleDeclaration(_)
                    | RefNode::InterfaceDeclaration(_)
                    | RefNode::PackageDeclaration(_)),
                ) => {
                    let name = sv_parser::unwrap_node!(
                        node,
                        ModuleIdentifier,
                        InterfaceIdentifier,
                        PackageIdentifier
                    );
                    if let Some(token) = name.and_then(|name| sv_parser::unwrap_locate!(name)) {
                        form.module = word(token);
                        self.modules.insert(word(token), locate(token));
                    }
                }
                NodeEvent::Enter(
                    node @ (RefNode::ImmediateAssertionStatement(_)
                    | RefNode::DeferredImmediateAssertionStatement(_)
                    | RefNode::ConcurrentAssertionStatement(_)),
                ) if found.last().is_none_or(|(start, _)| *start != tokens.len()) => {
                    let label = block_name.filter(|at| at + 2 == tokens.len() && word(tokens[at + 1]) == ":");
                    let is_concurrent = matches!(node, RefNode::ConcurrentAssertionStatement(_));
                    found.push((
                        tokens.len(),
                        Form { label: label.map(|at| word(tokens[at])), is_concurrent, ..form.clone() },
                    ));
                }
                NodeEvent::Enter(
                    RefNode::BlockingAssignment(_)
                    | RefNode::NonblockingAssignment(_)
                    | RefNode::IncOrDecExpression(_),
                ) if actions > 0 => found.last_mut().into_iter().for_each(|(_, form)| form.acts = true),
                _ => {}
            }
        }
        for (start, form) in found {
            let keyword = tree.get_str(tokens[start]).unwrap_or_default().into();
            let text = up_to_action(tree, &tokens[start..]);
            self.statements.push(Statement {
                form: Form { keyword, ..form },
                text,
                at: locate(tokens[start]),
            });
        }
    }
}

/// The text of an assertion statement without its label, comments and action block. Where
/// sv-parser cannot tell these apart, as when a macro is used, it is all of the statement.
pub fn excerpt(statement: &str) -> String {
    let module = format!("module m; initial {statement}\nendmodule");
    let mut outline = Outline::default();
    if let Some(tree) = parse(&module, Path::new(""), &mut HashMap::new(), &[]) {
        outline.add(&tree, &|_| None);
    }
    let whole = || statement.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(';').into();
    outline.statements.into_iter().next().map_or_else(whole, |found| found.text)
}

fn parse(text: &str, path: &Path, defines: &mut Defines, include_dirs: &[PathBuf]) -> Option<SyntaxTree> {
    is_shallow(text).then_some(())?;
    let (expanded, defined) =
        sv_parser::preprocess_str(text, path, defines, include_dirs, false, false, 0, 0).ok()?;
    defines.clone_from(&defined);
    is_shallow(expanded.text()).then_some(())?;
    sv_parser::parse_sv_pp(expanded, defined, false).ok().map(|(tree, _)| tree)
}

/// Errs towards no. Each operator of a statement and each branch of a block may be one level.
fn is_shallow(text: &str) -> bool {
    let (mut brackets, mut operators, mut branches) = (0usize, 0, 0);
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        match piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_') {
            "begin" | "if" | "case" | "casez" | "casex" | "for" | "foreach" | "while" => branches += 1,
            "end" | "endcase" => branches -= usize::from(branches > 0),
            "endmodule" => branches = 0,
            _ => {}
        }
        match piece.chars().last() {
            Some('(' | '[' | '{') => brackets += 1,
            Some(')' | ']' | '}') => brackets = brackets.saturating_sub(1),
            Some(';') => operators = 0,
            Some(c) if "+-*%&|^~!<>=?".contains(c) => operators += 1,
            _ => {}
        }
        if brackets > MAX_BRACKETS || operators + branches > MAX_RECURSION {
            return false;
        }
    }
    true
}

/// The tokens up to the bracket that closes the first one, spaced as in the source.
fn up_to_action(tree: &SyntaxTree, tokens: &[&Locate]) -> String {
    let mut text = String::new();
    let (mut depth, mut end) = (0, tokens[0].offset);
    for token in tokens {
        let word = tree.get_str(*token).unwrap_or_default();
        text.extend((token.offset > end).then_some(' '));
        text += word;
        end = token.offset + token.len;
        depth += i32::from(word.ends_with('(')) - i32::from(word == ")");
        if word == ")" && depth == 0 {
            break;
        }
    }
    text
}

/// A token that comes from a macro is placed where the macro is used: just after the last text
/// before it that is not in a definition.
fn locate(tree: &SyntaxTree, token: &Locate, workspace: &Workspace) -> Option<Location> {
    (0..=token.offset).rev().find_map(|offset| {
        let (copy, position) = tree.get_origin(&Locate { offset, ..*token })?;
        let file = workspace.original(copy)?;
        let text = workspace.text(file)?.as_bytes();
        let lines: Vec<_> = text.get(..=position)?.split(|byte| *byte == b'\n').collect();
        let continued = lines.iter().rev().skip(1).take_while(|line| line.ends_with(b"\\")).count();
        let in_definition = lines[lines.len() - 1 - continued].trim_ascii_start().starts_with(b"`define");
        (!in_definition).then(|| Location { file: file.into(), line: lines.len() as u32 })
    })
}
