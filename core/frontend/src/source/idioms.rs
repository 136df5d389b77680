//! Items that need a hook or a new place: free variables, tristate drivers, missing modules and `bind`s.

use cairn_sva::token::{Token, closing, split};

use super::Role;
use super::rewrite::{Context, Rewriter, code};
use super::skeleton::{Kind, Node};

/// Whether a statement only prints. It is then left out, since its arguments are often for a simulator alone.
pub fn only_prints(statement: &[Token]) -> bool {
    const TASKS: [&str; 16] = [
        "$display",
        "$write",
        "$strobe",
        "$monitor",
        "$fdisplay",
        "$fwrite",
        "$fstrobe",
        "$fmonitor",
        "$info",
        "$warning",
        "$fflush",
        "$fclose",
        "$dump",
        "$timeformat",
        "$printtimescale",
        "$stacktrace",
    ];
    let may_act = |pair: &[Token]| {
        pair[0].is_any(&["++", "--", "="]) || pair[0].is_name() && !pair[0].is("name") && pair[1].is("(")
    };
    statement[0].text.starts_with('$')
        && TASKS.iter().any(|start| statement[0].text.starts_with(start))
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
                    let (hook, wire) = self.hook(place, Role::Floating);
                    let open = |token: &Token<'t>| match digits(token) {
                        Some(_) => {
                            Token { text: token.text.replace(['z', 'Z'], "x").into(), ..token.clone() }
                        }
                        None => token.clone(),
                    };
                    let mut opened: Vec<_> = own.iter().map(open).collect();
                    // Only a choice keeps its line in the netlist, and with it the mark. A spare bit keeps the choice.
                    if let [[keyword, target @ ..], [value @ .., _]] = split(&opened, "=")[..]
                        && keyword.is("assign")
                        && value.iter().all(|token| !token.is("?"))
                    {
                        self.hoisted.push((code(place, &format!("wire {wire};"), &[]), None));
                        let value = code(place, "$bits(%)'(%)", &[target, value]);
                        let pattern = format!("assign % = $bits(%)'({wire} ? {{1'b0, %}} : {{1'b1, %}});");
                        opened = code(place, &pattern, &[target, target, &value, &value]);
                    }
                    self.replace(node.head..whole.end, opened, Some(hook));
                }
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
