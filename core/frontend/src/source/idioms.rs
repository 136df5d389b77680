//! What other tools take and Yosys's reader does not, said in other words.

use std::collections::HashSet;

use cairn_sva::is_reserved;
use cairn_sva::token::{Gap, Place, Token, closing, split};

use super::Role;
use super::rewrite::{Context, Rewriter, code};
use super::skeleton::{Kind, Node};

/// Escapes later keywords where only a name can stand: Verilog-2005 may name a signal `bit` or `do`.
pub fn escape_later_keywords(path: &str, tokens: &mut [Token]) {
    const BEFORE: [&str; 10] =
        ["input", "output", "inout", "wire", "reg", "integer", "parameter", "localparam", "]", ","];
    let is_declared = |run: &&[Token]| {
        run[0].is_any(&BEFORE) && is_reserved(&run[1].text) && run[2].is_any(&[",", ";", ")", "="])
    };
    let is_verilog = path.to_lowercase().ends_with(".v");
    let names: HashSet<_> =
        tokens.windows(3).filter(|_| is_verilog).filter(is_declared).map(|run| run[1].text.clone()).collect();
    for at in 1..tokens.len().saturating_sub(1) {
        let is_port =
            tokens[at - 1].is(".") && tokens[at + 1].is("(") && at > 1 && tokens[at - 2].is_any(&["(", ","]);
        if names.contains(&tokens[at].text) || is_port && is_reserved(&tokens[at].text) {
            tokens[at].text = format!("\\{}", tokens[at].text).into();
            tokens[at + 1].gap = tokens[at + 1].gap.max(Gap::Space);
        }
    }
}

/// Takes the delay out of each `<= #1`, as synthesis does. Gives the place of the first.
pub fn drop_assignment_delays(tokens: &mut Vec<Token>) -> Option<Place> {
    let (mut is_kept, mut first) = (vec![true; tokens.len()], None);
    for at in (1..tokens.len().saturating_sub(1)).filter(|&at| tokens[at].is("#") && tokens[at - 1].is("<="))
    {
        let last = match &tokens[at + 1..] {
            [open, ..] if open.is("(") => closing(tokens, at + 1).unwrap_or(tokens.len() - 1),
            [_, point, _, ..] if point.is(".") => at + 3,
            _ => at + 1,
        };
        is_kept[at..=last].fill(false);
        first = first.or(Some(tokens[at].place));
    }
    let mut is_kept = is_kept.into_iter();
    tokens.retain(|_| is_kept.next() == Some(true));
    first
}

/// Whether a statement only prints. It is then left out, since its arguments are often for a simulator alone.
pub fn only_prints(statement: &[Token]) -> bool {
    const TASKS: [&str; 10] = [
        "$display",
        "$write",
        "$strobe",
        "$monitor",
        "$info",
        "$warning",
        "$fdisplay",
        "$fwrite",
        "$dumpfile",
        "$dumpvars",
    ];
    let may_act = |pair: &[Token]| {
        pair[0].is_any(&["++", "--", "="]) || pair[0].is_name() && !pair[0].is("name") && pair[1].is("(")
    };
    statement[0].is_any(&TASKS)
        && statement[statement.len() - 1].is(";")
        && !statement.windows(2).any(may_act)
}

/// The digits of a based number, if the token has them.
fn digits<'a>(token: &'a Token) -> Option<&'a str> {
    let based = token.text.strip_prefix('\'')?.trim_start_matches(['s', 'S']);
    Some(based.trim_start_matches(['b', 'B', 'o', 'O', 'h', 'H', 'd', 'D']))
}

impl<'p, 't> Rewriter<'p, 't> {
    /// Rewrites an item with no statements in it.
    pub fn declaration(&mut self, node: &Node, context: Context<'p, 't>) {
        let (own, whole) = (&self.tokens[node.head..node.range.end], node.range.clone());
        let (first, place) = (&own[0], own[0].place);
        let has_digit =
            |wanted: [char; 2]| own.iter().filter_map(digits).any(|digits| digits.contains(wanted));
        match own {
            [_, second, ..] if first.is("rand") || first.is("const") && second.is("rand") => {
                let is_const = first.is("const") || second.is("const");
                let attribute = if is_const { "(* anyconst *)" } else { "(* anyseq *)" };
                let keywords = node.head..node.head + 1 + usize::from(is_const);
                self.replace(keywords, code(place, attribute, &[]), None);
            }
            _ if node.kind == Kind::Opaque || first.is("let") => {}
            _ if context.is_in_module && self.missing.contains(first.text.trim_start_matches('\\')) => {
                self.missing_module(node)
            }
            _ if first.is_any(&["assign", "wire", "tri"])
                && has_digit(['z', 'Z'])
                && !has_digit(['x', 'X']) =>
            {
                if !own.iter().any(|token| token.is_any(&["===", "!==", "==?", "!=?", "inside"])) {
                    let (hook, _) = self.hook(place, Role::Floating);
                    let open = |token: &Token<'t>| match digits(token) {
                        Some(_) => {
                            Token { text: token.text.replace(['z', 'Z'], "x").into(), ..token.clone() }
                        }
                        None => token.clone(),
                    };
                    self.replace(node.head..whole.end, own.iter().map(open).collect(), Some(hook));
                }
            }
            // Designs quieten their linters so, with values that are not constant.
            _ if first.is_any(&["logic", "reg"])
                && let [[.., name], _] = split(own, "=")[..]
                && self.mentions[&*name.text] == 1
                && split(own, ",").len() == 1
                && own.iter().all(|token| !token.text.starts_with('$')) =>
            {
                let origin = (self.file, node.head);
                let (hook, _) = self.hook(place, Role::Unused(origin));
                let bare = code(place, "%;", &[split(own, "=")[0]]);
                let kept = if self.left_out.contains_key(&origin) { bare } else { own.to_vec() };
                self.replace(node.head..whole.end, kept, Some(hook));
            }
            _ => self.expressions(node.head..whole.end, context),
        }
    }

    /// Removes an instance of a missing module. What only it drove then has no driver, and so takes any value.
    fn missing_module(&mut self, node: &Node) {
        let own = &self.tokens[node.head..node.range.end];
        let (mut at, mut connections) = (1, Vec::new());
        while at < own.len() {
            let close = if own[at].nesting() > 0 { closing(own, at).unwrap_or(at) } else { at };
            if own[at].is("(") && close > at && !own[at - 1].is("#") {
                connections.extend(split(&own[at + 1..close], ","));
            }
            at = close + 1;
        }
        if connections.iter().any(|connection| matches!(connection, [_, star] if star.is("*"))) {
            return;
        }
        for connection in connections {
            let value = match connection {
                [dot, _, _, value @ .., _] if dot.is(".") => value,
                [dot, name @ ..] if dot.is(".") => name,
                value => value,
            };
            // Nothing but a variable, or parts of some, can be an output.
            let is_operator = |token: &Token| !token.is_name() && !token.is_any(&[".", ",", "{", "}"]);
            let (mut depth, mut outside) = (0, Vec::new());
            for token in value {
                depth += i32::from(token.is("["));
                outside.extend((depth == 0).then_some(token));
                depth -= i32::from(token.is("]"));
            }
            if !value.is_empty() && !outside.into_iter().any(is_operator) {
                let (hook, wire) = self.hook(value[0].place, Role::Loose);
                let pattern = format!("var type(%) {wire}$loose, {wire}$unset; assign {wire}$loose = %;");
                self.hoisted.push((code(value[0].place, &pattern, &[value, value]), Some(hook)));
            }
        }
        self.wire(own[0].place, Role::Missing(own[0].text.trim_start_matches('\\').into()), "", None);
        self.replace(node.range.clone(), Vec::new(), None);
    }

    /// Moves the `bind`s out of a module that has nothing else and that nothing names: it is meant as a second top.
    pub fn lift_binds(&mut self, node: &Node, name: usize) -> bool {
        let tokens = self.tokens;
        let (Some(first), Some(last)) = (node.children.first(), node.children.last()) else { return false };
        let own = tokens[node.range.clone()].iter().filter(|it| it.text == tokens[name].text).count();
        let is_lifted = node.children.iter().all(|item| tokens[item.head].is("bind"))
            && tokens[name + 1..first.range.start].iter().all(|it| it.is_any(&["(", ")", ";"]))
            && self.mentions[&*tokens[name].text] as usize == own;
        if is_lifted {
            self.replace(node.range.start..first.range.start, Vec::new(), None);
            self.replace(last.range.end..node.range.end, Vec::new(), None);
        }
        is_lifted
    }
}
