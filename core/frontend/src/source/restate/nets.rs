//! Nets that the reader does not take: those that procedural code assigns, and those with a pull or a supply.

use std::collections::HashSet;
use std::ops::Range;

use cairn_sva::token::Token;

use super::Edits;
use crate::Recipe;
use crate::source::Program;
use crate::source::actions::targets;
use crate::source::print::Side;
use crate::source::rewrite::code;
use crate::source::site::{Site, declared_name, inside, outside, parts};
use crate::source::skeleton::{Kind, is_declaration};

/// The attribute of a wire that drives a net only while nothing else does.
pub const WEAK: &str = "cairn$weak";
pub const GATES: [&str; 12] =
    ["and", "nand", "or", "nor", "xor", "xnor", "buf", "not", "bufif0", "bufif1", "notif0", "notif1"];

/// Makes a variable of each net that a process assigns, as Yosys's own reader does.
pub fn assigned_nets<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for (_, unit) in program.units() {
        let (tokens, items) = (unit.tokens, unit.items());
        let processes = items.iter().filter(|item| item.node.kind == Kind::Process);
        let statements = processes.flat_map(|it| it.descendants()).filter(|it| it.node.kind == Kind::Simple);
        let is_assignment = |it: &Site| !is_declaration(it.own()) && !it.first().is("force");
        let assigned: HashSet<String> =
            statements.filter(is_assignment).flat_map(|it| targets(it.own())).collect();
        let name = |part: &Range<usize>| {
            Some(tokens[declared_name(tokens, part.clone())?].text.trim_start_matches('\\'))
        };
        let is_assigned = |part: &Range<usize>| name(part).is_some_and(|name| assigned.contains(name));

        let ports = unit.port_list().map_or(Vec::new(), |list| parts(tokens, list, ","));
        for group in ports.chunk_by(|_, next| tokens[next.start].is_name()) {
            let start = outside(tokens, group[0].clone()).find(|&at| tokens[at].is("output"));
            if let Some(start) =
                start.filter(|&start| is_net(tokens, start..group[0].end) && group.iter().any(is_assigned))
            {
                let keywords = start..start + 1 + usize::from(tokens[start + 1].is("wire"));
                edits.replace(unit.file, keywords, code(tokens[start].place, "output logic", &[]));
            }
        }

        let simple = || items.iter().filter(|item| item.node.kind == Kind::Simple);
        let typed = simple().filter(|item| item.first().is("wire") || is_declaration(item.own()));
        let typed: HashSet<&str> =
            typed.flat_map(|item| item.declarators()).filter_map(|part| name(&part)).collect();
        for item in simple().filter(|item| item.first().is_any(&["wire", "output"])) {
            let changes = |part: &Range<usize>| {
                is_assigned(part)
                    && (item.first().is("wire") || name(part).is_some_and(|name| !typed.contains(name)))
            };
            let declarators = item.declarators();
            if is_net(tokens, declarators[0].clone()) && declarators.iter().any(changes) {
                edits.replace(item.file, item.node.range.clone(), redeclared(*item, changes));
            }
        }
    }
}

/// Whether a declaration's first part names no data type.
fn is_net(tokens: &[Token], part: Range<usize>) -> bool {
    let Some(name) = declared_name(tokens, part.clone()) else { return false };
    outside(tokens, part.start..name)
        .all(|at| tokens[at].is_any(&["output", "wire", "signed", "unsigned", "[", "]"]))
}

/// One declaration for each name of a net's declaration, in which those that `changes` picks are variables.
fn redeclared<'t>(item: Site<'_, 't>, changes: impl Fn(&Range<usize>) -> bool) -> Vec<Token<'t>> {
    let (tokens, declarators) = (item.tokens, item.declarators());
    let first = declared_name(tokens, declarators[0].clone()).expect("it is a net");
    let (attributes, ty) = (&tokens[item.node.range.start..item.node.head], &tokens[item.node.head..first]);
    let shape = &ty[ty.iter().take_while(|token| token.is_any(&["output", "wire"])).count()..];
    let variable =
        code(item.place(), if ty[0].is("output") { "output logic %" } else { "logic %" }, &[shape]);
    let one = |part: &Range<usize>| {
        let own = part.start.max(first)..part.end;
        match parts(tokens, own.clone(), "=")[..] {
            [ref name, _] if changes(part) => code(
                item.place(),
                "% % %; assign %;",
                &[attributes, &variable, &tokens[name.clone()], &tokens[own]],
            ),
            _ => code(
                item.place(),
                "% % %;",
                &[attributes, if changes(part) { &variable } else { ty }, &tokens[own]],
            ),
        }
    };
    declarators.iter().flat_map(one).collect()
}

/// Says `tri0`, `tri1`, `supply0`, `supply1`, `pullup` and `pulldown` as a net with a constant driver.
pub fn pulls<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for (_, unit) in program.units() {
        let (tokens, file) = (unit.tokens, unit.file);
        let ports = unit.port_list().map_or(Vec::new(), |list| parts(tokens, list, ","));
        for group in ports.chunk_by(|_, next| tokens[next.start].is_name()) {
            let drivers = pulled_nets(unit, group, edits);
            if let Some(end) = unit.closing_word().filter(|_| !drivers.is_empty()) {
                edits.insert(file, end, Side::Before, drivers);
            }
        }
        for item in unit.items().into_iter().filter(|item| item.node.kind == Kind::Simple) {
            let declarators = item.declarators();
            let has_strength = item
                .own()
                .iter()
                .any(|it| it.is_any(&["strong0", "strong1", "supply0", "supply1", "weak0", "weak1"]));
            let drivers = if !item.first().is_any(&["pullup", "pulldown"]) {
                pulled_nets(unit, &declarators, edits)
            } else if has_strength {
                continue;
            } else {
                edits.replace(file, item.node.range.clone(), Vec::new());
                let terminal = |part| outside(tokens, part).filter_map(|at| inside(tokens, at)).last();
                drivers(tokens, item.node.head, declarators.into_iter().filter_map(terminal))
            };
            if !drivers.is_empty() {
                edits.add_items(item, Vec::new());
                edits.insert(file, item.node.range.end, Side::First, drivers);
            }
        }
    }
}

/// The drivers of the nets that a declaration pulls or supplies. It becomes a declaration of plain wires.
fn pulled_nets<'t>(unit: Site<'_, 't>, parts: &[Range<usize>], edits: &mut Edits<'t>) -> Vec<Token<'t>> {
    let tokens = unit.tokens;
    let keyword = outside(tokens, parts[0].clone())
        .find(|&at| tokens[at].is_any(&["tri0", "tri1", "supply0", "supply1"]));
    let Some(keyword) = keyword else { return Vec::new() };
    edits.replace(unit.file, keyword..keyword + 1, code(tokens[keyword].place, "wire", &[]));
    drivers(
        tokens,
        keyword,
        parts.iter().filter_map(|part| declared_name(tokens, part.clone())).map(|at| at..at + 1),
    )
}

/// A wire at the level that a keyword names, and an assignment of it to each net.
fn drivers<'t>(
    tokens: &[Token<'t>],
    keyword: usize,
    nets: impl Iterator<Item = Range<usize>>,
) -> Vec<Token<'t>> {
    let (word, place, source) = (&*tokens[keyword].text, tokens[keyword].place, format!("{WEAK}${keyword}"));
    let level = u8::from(word.ends_with('1') || word == "pullup");
    let attribute = if word.starts_with("supply") { String::new() } else { format!("(* {WEAK} *)") };
    let pattern = format!("assign % = {{$bits(%){{{source}}}}};");
    let assignments = nets.flat_map(|net| code(place, &pattern, &[&tokens[net]; 2]));
    code(place, &format!("{attribute} wire {source} = 1'b{level};"), &[])
        .into_iter()
        .chain(assignments)
        .collect()
}
