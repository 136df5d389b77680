//! The action blocks of immediate checks.
//!
//! They are left out like those of concurrent ones, and no check may read what they assign. That is not enough where
//! the code around an action can see its effect at once, so there it runs.

use std::collections::BTreeSet;

use cairn_sva::token::Token;

use super::print::Side;
use super::rewrite::{Context, Rewriter, code};
use super::sampling::Sampling;
use super::scope::declared;
use super::skeleton::{Kind, Node, is_declaration};

/// The variable that holds the result of a check whose action block runs.
const RESULT: &str = "check$passes";

/// A statement and all that are inside it, but for those of action blocks. An outer one comes before an inner one.
pub fn outside_actions(node: &Node) -> Vec<&Node> {
    let (mut found, mut next) = (vec![node], 0);
    while let Some(&node) = found.get(next) {
        found.extend(node.children.iter().filter(|_| !matches!(node.kind, Kind::Check { .. })));
        next += 1;
    }
    found
}

impl<'p, 't> Rewriter<'p, 't> {
    /// Whether a check's action block runs at once, in the code around the check.
    pub fn acts_at_once(&self, check: &Node) -> bool {
        matches!(check.kind, Kind::Check { open, .. } if open == check.head + 1)
            && !check.children.is_empty()
            && !self.is_concurrent(check)
    }

    /// Whether a process or a subroutine can see what one of its action blocks does, other than through a register.
    pub fn sees_actions(&self, node: &Node) -> bool {
        let (tokens, all) = (self.tokens, outside_actions(node));
        let (mut by_actions, mut must_run) = (BTreeSet::new(), false);
        for check in all.iter().filter(|it| self.acts_at_once(it)) {
            by_actions.extend(self.subroutines.assigned(tokens, &check.children));
            // A subroutine may be in a package, where no check can be listed as left out.
            let is_lost = |it: &Node| node.kind == Kind::Subroutine && matches!(it.kind, Kind::Check { .. });
            let is_jump = |it: &Node| tokens[it.head].is_any(&["return", "break", "continue", "disable"]);
            must_run |=
                check.children.iter().flat_map(Node::descendants).any(|it| is_jump(it) || is_lost(it));
        }
        let root = |path: &str| path.split('.').next().unwrap_or_default().to_string();
        let by_actions: BTreeSet<String> = by_actions.iter().map(|path| root(path)).collect();
        let touches = |statement: &&Node| {
            let own = &tokens[statement.head..statement.range.end];
            let assigned = self.subroutines.assigned(tokens, std::slice::from_ref(statement));
            let locals = declared(own).into_iter().filter(|_| is_declaration(own)).map(String::from);
            assigned.into_iter().chain(locals).any(|path| by_actions.contains(&root(&path)))
        };
        let is_shared =
            || node.kind == Kind::Subroutine || all.iter().filter(|it| it.kind == Kind::Simple).any(touches);
        must_run || !by_actions.is_empty() && is_shared()
    }

    /// Puts an `if` on the result of a check before its action block, and returns the result.
    pub fn run_action(
        &mut self,
        node: &Node,
        close: usize,
        context: Context<'p, 't>,
    ) -> Option<Vec<Token<'t>>> {
        let (tokens, place) = (self.tokens, self.tokens[node.head].place);
        let condition = self.lower(&tokens[node.head + 1..=close], &Sampling::of(context, None)).ok()?;
        let before = format!("begin automatic logic {RESULT}; {RESULT} = !(!%);");
        let decision = format!("if ({RESULT}) {}", if tokens[close + 1].is("else") { ";" } else { "" });
        self.insert(node.range.start, Side::Before, vec![(code(place, &before, &[&condition]), None)]);
        self.insert(close + 1, Side::After, vec![(code(place, &decision, &[]), None)]);
        for action in &node.children {
            let has_failed = context.has_failed || action.range.start > close + 1;
            self.statement(action, Context { has_failed, is_named: false, ..context });
        }
        self.insert(node.range.end, Side::After, vec![(code(place, "end", &[]), None)]);
        Some(code(place, RESULT, &[]))
    }
}
