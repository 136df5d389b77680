//! Which modules take part, and how much of each: libraries, black boxes, `bind`s and the top's interface ports.

use std::collections::{HashMap, HashSet};

use cairn_sva::token::Token;

use super::Edits;
use crate::Recipe;
use crate::source::print::Side;
use crate::source::rewrite::code;
use crate::source::site::{Site, declared_name, outside, parts};
use crate::source::skeleton::Kind;
use crate::source::{HOOK, Program};

/// The attribute of an interface instance that stands for a port of the top module.
pub const TOP_PORT: &str = "cairn$port";

/// The names that stand where a module's does in an instantiation.
fn instantiated<'a>(tokens: &'a [Token]) -> impl Iterator<Item = &'a str> {
    let is_module = |run: &&[Token]| {
        !run[0].is_any(&["module", "macromodule"])
            && run[1].is_name()
            && (run[2].is("#") || run[2].is_name() && run[3].is_any(&["(", "["]))
    };
    tokens.windows(4).filter(is_module).map(|run| run[1].text.trim_start_matches('\\'))
}

/// Drops each module of a library that is declared elsewhere, or that the design does not instantiate.
pub fn libraries<'t>(program: &Program<'t>, recipe: &Recipe, edits: &mut Edits<'t>) {
    if recipe.libraries.is_empty() {
        return;
    }
    let is_of_library = |site: &Site| {
        site.first().is_any(&["module", "macromodule"])
            && recipe.libraries.iter().any(|path| path == program.files[site.file].path)
    };
    let (offered, own): (Vec<_>, Vec<_>) = program.outermost().partition(is_of_library);
    let mut spare: HashMap<_, _> =
        offered.iter().rev().filter_map(|it| Some((it.unit_name()?, *it))).collect();
    own.iter().filter_map(|site| site.unit_name()).for_each(|name| _ = spare.remove(name));
    let mut wanted: Vec<&str> =
        own.iter().flat_map(|it| instantiated(it.own())).chain(recipe.top.as_deref()).collect();
    let mut used = HashSet::new();
    while let Some(name) = wanted.pop() {
        if let Some(module) = spare.remove(name) {
            used.insert(module.origin());
            wanted.extend(instantiated(module.own()));
        }
    }
    for unused in offered.iter().filter(|module| !used.contains(&module.origin())) {
        edits.replace(unused.file, unused.node.range.clone(), Vec::new());
    }
}

/// Leaves of each black box only what its ports need. One stays whole if other code may name what is inside it.
pub fn black_boxes<'t>(program: &Program<'t>, recipe: &Recipe, edits: &mut Edits<'t>) {
    let is_box =
        |name: &str| recipe.blackboxes.iter().any(|it| it == name) && recipe.top.as_deref() != Some(name);
    for (name, module) in program.units().filter(|(name, _)| is_box(name) && !is_looked_into(program, name)) {
        let ports: HashSet<&str> =
            module.port_list().into_iter().flatten().map(|at| &*module.tokens[at].text).collect();
        for item in module.children().filter(|item| !shapes_ports(*item, &ports)) {
            edits.replace(item.file, item.node.range.clone(), Vec::new());
        }
        let is_bound =
            |it: &Site| matches!(it.own(), [bind, target, ..] if bind.is("bind") && target.is(name));
        for bind in program.sites(Kind::Simple).filter(is_bound) {
            edits.replace(bind.file, bind.node.range.clone(), code(bind.place(), ";", &[]));
        }
    }
}

fn shapes_ports(item: Site, ports: &HashSet<&str>) -> bool {
    const STARTS: [&str; 8] =
        ["input", "output", "inout", "ref", "parameter", "localparam", "typedef", "import"];
    let is_port =
        |part| declared_name(item.tokens, part).is_some_and(|at| ports.contains(&*item.tokens[at].text));
    item.first().is("function")
        || item.first().is_any(&STARTS)
        || item.first().is_any(&["reg", "wire", "logic", "integer"])
            && item.own().iter().all(|token| !token.is("="))
            && item.declarators().into_iter().any(is_port)
}

/// Whether a path goes through a name that an instance of the module has.
fn is_looked_into(program: &Program, module: &str) -> bool {
    let statements = program.sites(Kind::Simple).filter(|site| site.first().is(module));
    let outer = |it: Site<'_, '_>| -> Vec<String> {
        let names = outside(it.tokens, it.node.head + 1..it.node.range.end).map(|at| &it.tokens[at]);
        names.filter(|token| token.is_name()).map(|token| token.text.to_string()).collect()
    };
    let instances: HashSet<String> = statements.flat_map(outer).collect();
    let is_in_bind_path =
        |site: Site| site.first().is("bind") && site.own().iter().any(|it| instances.contains(&*it.text));
    let mut pairs = program.files.iter().flat_map(|file| file.tokens.windows(2));
    pairs.any(|pair| pair[1].is(".") && instances.contains(&*pair[0].text))
        || program.sites(Kind::Simple).any(is_in_bind_path)
}

/// Makes an instance of each interface port of the top module, so that the interface's logic and checks take part.
pub fn top_interfaces<'t>(program: &Program<'t>, recipe: &Recipe, edits: &mut Edits<'t>) {
    let interfaces: HashSet<&str> =
        program.units().filter(|it| it.1.first().is("interface")).map(|it| it.0).collect();
    if interfaces.is_empty() {
        return;
    }
    let used: HashSet<&str> = program.files.iter().flat_map(|file| instantiated(&file.tokens)).collect();
    let is_top = |name: &str| {
        !used.contains(name) && recipe.top.as_ref().is_none_or(|top| top == name)
            || recipe.top.as_deref() == Some(name)
    };
    for (_, top) in program.units().filter(|(name, site)| site.first().is("module") && is_top(name)) {
        let (tokens, Some(list)) = (top.tokens, top.port_list()) else { continue };
        let (mut kept, mut instances, mut interface) = (Vec::new(), Vec::new(), None);
        for part in parts(tokens, list.clone(), ",") {
            let Some(name) = declared_name(tokens, part.clone()) else { continue };
            if name > part.start {
                interface =
                    Some(&tokens[part.start..=part.start]).filter(|it| interfaces.contains(&*it[0].text));
            }
            let place = tokens[name].place;
            match interface {
                Some(ty) => instances.extend(code(
                    place,
                    &format!("(* {TOP_PORT} *) % % ();"),
                    &[ty, &tokens[name..part.end]],
                )),
                None => kept.extend(code(place, if kept.is_empty() { "%" } else { ", %" }, &[&tokens[part]])),
            }
        }
        if !instances.is_empty() && list.end + 2 < top.node.range.end {
            edits.insert(top.file, list.end + 2, Side::Before, instances);
            edits.replace(top.file, list, kept);
        }
    }
}

/// Hands a `bind` the parameters from outside all modules by way of its target, since slang hides them from it.
pub fn bind_parameters<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    let declarations = program.outermost().filter(|it| it.first().is_any(&["parameter", "localparam"]));
    let names = |it: Site<'_, 't>| -> Vec<(String, _)> {
        let names = it.declarators().into_iter().filter_map(|part| declared_name(it.tokens, part));
        names.map(|at| (it.tokens[at].text.to_string(), it.origin())).collect()
    };
    let parameters: HashMap<_, _> = declarations.flat_map(names).collect();
    for bind in program.outermost().filter(|it| it.first().is("bind") && !parameters.is_empty()) {
        let (tokens, head) = (bind.tokens, bind.node.head);
        let Some((_, target)) =
            program.units().find(|(name, _)| bind.own().get(1).is_some_and(|it| it.is(name)))
        else {
            continue;
        };
        let Some(end) = target.closing_word() else { continue };
        for at in (head + 2..bind.node.range.end).filter(|&at| !tokens[at - 1].is_any(&[".", "::"])) {
            if parameters.get(&*tokens[at].text).is_some_and(|declared| *declared < target.origin()) {
                let copy = code(tokens[at].place, &format!("{HOOK}outer${}${at}", bind.file), &[]);
                edits.insert(
                    target.file,
                    end,
                    Side::Before,
                    code(tokens[at].place, "localparam % = %;", &[&copy, &tokens[at..=at]]),
                );
                edits.replace(bind.file, at..at + 1, copy);
            }
        }
    }
}
