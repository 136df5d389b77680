//! Names that the reader would take for something else.

use std::collections::HashSet;

use cairn_sva::is_reserved;
use cairn_sva::token::{Gap, Token, closing};

/// Attributes that only steer synthesis, and that the reader insists on obeying.
const MEMORY_STYLES: [&str; 8] = [
    "ram_block",
    "rom_block",
    "ram_style",
    "rom_style",
    "ramstyle",
    "romstyle",
    "syn_ramstyle",
    "syn_romstyle",
];

pub fn escape(path: &str, tokens: &mut [Token]) {
    later_keywords(path, tokens);
    let mut is_attribute = false;
    for at in 1..tokens.len() {
        let is_pair = |first, second| tokens[at - 1].is(first) && tokens[at].is(second);
        is_attribute = (is_attribute || is_pair("(", "*")) && !is_pair("*", ")");
        // Yosys keeps the names that start with `$` for itself, and its own Verilog writer uses them.
        if let Some(name) = tokens[at].text.strip_prefix("\\$") {
            tokens[at].text = format!("\\_${name}").into();
        } else if is_attribute && tokens[at].is_any(&MEMORY_STYLES) {
            tokens[at].text = format!("_{}", tokens[at].text).into();
        }
    }
}

/// Escapes later keywords where only a name can stand: Verilog-2005 may name a signal `bit`, or an instance `ref`.
fn later_keywords(path: &str, tokens: &mut [Token]) {
    const BEFORE: [&str; 10] =
        ["input", "output", "inout", "wire", "reg", "integer", "parameter", "localparam", "]", ","];
    let declared = |at: usize| match &tokens[at..] {
        [before, _, after, ..] if before.is_any(&BEFORE) && after.is_any(&[",", ";", ")", "="]) => {
            Some(at + 1)
        }
        [module, name, open, dot, ..] if module.is_name() && !name.is("#") && open.is("(") && dot.is(".") => {
            Some(at + 1)
        }
        [module, hash, open, ..] if module.is_name() && hash.is("#") && open.is("(") => {
            let name = closing(tokens, at + 2)? + 1;
            let is_labelled = at > 0 && tokens[at - 1].is(":");
            (tokens.get(name + 1)?.is("(") && !is_labelled).then_some(name)
        }
        _ => None,
    };
    let is_verilog = path.to_lowercase().ends_with(".v");
    let names = (0..tokens.len()).filter(|_| is_verilog).filter_map(declared).map(|at| &tokens[at].text);
    let names: HashSet<_> = names.filter(|name| is_reserved(name)).cloned().collect();
    for at in 1..tokens.len().saturating_sub(1) {
        let is_port =
            tokens[at - 1].is(".") && tokens[at + 1].is("(") && at > 1 && tokens[at - 2].is_any(&["(", ","]);
        if names.contains(&tokens[at].text) || is_port && is_reserved(&tokens[at].text) {
            tokens[at].text = format!("\\{}", tokens[at].text).into();
            tokens[at + 1].gap = tokens[at + 1].gap.max(Gap::Space);
        }
    }
}
