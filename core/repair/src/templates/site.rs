//! A statement that gets candidates, and how an edit in it is switched on without changing the types around it.

use std::ops::Range;
use std::rc::Rc;

use cairn_model::symbols::Type;
use cairn_model::syntax::{Item, Kind};

use super::{Change, Host, Reads, Scope, Switch, Wrap};
use crate::sources::{Edit, Flow, assigned, flat, is_clocked, is_test, mentions};

/// What a place costs more if the model may not have it.
const LEFT_OUT: f64 = 3.0;

pub struct Site<'s> {
    pub scope: &'s Scope<'s>,
    pub statement: Item<'s>,
    pub cost: f64,
    pub targets: Rc<[usize]>,
    /// Whether the statement must be constant, so that no switch can stand in it.
    pub is_constant: bool,
}

/// Whether an edit leaves its expression the type that it had.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    Same,
    Any,
}

/// The `if` that tests the asynchronous reset of a statement's process.
pub fn asynchronous_reset(item: Item) -> Option<Item> {
    let process = item.within(Kind::Process)?;
    let edges = process.children().filter(|it| it.kind == Kind::Event && !it.text.is_empty());
    process.descendants().find(|it| it.kind == Kind::If).filter(|_| edges.count() > 1)
}

impl<'s> Site<'s> {
    /// `None` for a node that gets no candidates, or is outside the cone.
    pub fn new(scope: &'s Scope<'s>, statement: Item<'s>) -> Option<Site<'s>> {
        let (module, parent) = (scope.module, statement.parent()?);
        let is_in_header =
            matches!(parent.kind, Kind::Loop | Kind::Generate) && parent.children().last() != Some(statement);
        let (place, names) = match statement.kind {
            Kind::Assignment if is_in_header => return None,
            Kind::Declarator if statement.value().is_none() => return None,
            Kind::Assignment | Kind::Declarator | Kind::If | Kind::Case | Kind::Loop => {
                (scope.place, assigned(statement))
            }
            Kind::Branch if parent.kind == Kind::Case => (scope.place, assigned(parent)),
            Kind::Process if statement.text != "assign" => (scope.place, assigned(statement)),
            Kind::Statement if statement.text == "return" => (scope.place, assigned(statement)),
            Kind::Override => (scope.place, mentions(parent)),
            Kind::Connection if module.source(statement).ends_with(')') || statement.text.is_empty() => {
                let (inner, ports) = Flow::ports(scope.modules, statement)?;
                (inner, vec![ports.first().filter(|port| !port.is_output)?.name])
            }
            _ => return None,
        };
        let mut targets = scope.flow.numbers(place, &names);
        targets.extend(
            scope.flow.choice(place, if statement.kind == Kind::Branch { parent } else { statement }),
        );
        let head = statement.children().filter(|it| it.kind.is_expression()).map(|it| it.last_line).max();
        let lines = statement.first_line..=head.unwrap_or(0).max(statement.first_line);
        let left_out = if scope.relevance.may_be_left_out(module.path, statement) { LEFT_OUT } else { 0.0 };
        let cost = scope.relevance.cost(module.path, lines, &targets)? + left_out;
        Some(Site {
            scope,
            statement,
            cost,
            targets: targets.into(),
            is_constant: is_constant(scope, statement),
        })
    }

    /// The statement's own expressions, unless they decide when a check runs or a reset acts.
    pub fn roots(&self) -> Vec<Item<'s>> {
        let Site { scope, statement, .. } = *self;
        let whole =
            if statement.kind == Kind::Branch { statement.parent().unwrap_or(statement) } else { statement };
        let is_closed = whole.descendants().any(|it| scope.fence.protects(scope.module, it))
            || asynchronous_reset(statement) == Some(statement)
            || statement.kind == Kind::Connection && statement.descendants().any(|it| scope.is_ambient(it));
        statement.children().filter(|it| it.kind.is_expression() && !is_closed).collect()
    }

    /// What the statement assigns, if it is an assignment or a declarator.
    pub fn target(&self) -> Option<Item<'s>> {
        match self.statement.kind {
            Kind::Assignment => self.statement.child(0),
            Kind::Declarator => Some(self.statement),
            _ => None,
        }
    }

    pub fn is_procedural(&self) -> bool {
        self.statement.parent().is_some_and(|it| it.kind != Kind::Process || it.text != "assign")
            && self.statement.ancestors().any(|it| matches!(it.kind, Kind::Process | Kind::Subroutine))
    }

    /// Whether only the truth of an expression matters where it stands.
    pub fn is_condition(&self, item: Item) -> bool {
        let (Some(parent), is_bit) = (item.parent(), |it| self.scope.module.width(it) == Some(1)) else {
            return false;
        };
        match (parent.kind, &*parent.text) {
            (Kind::If | Kind::Conditional, _) if parent.child(0) == Some(item) => true,
            (Kind::Unary, "!") | (Kind::Binary, "&&" | "||") => true,
            (Kind::Parentheses, _) => self.is_condition(parent),
            (Kind::Conditional, _) | (Kind::Unary, "~") | (Kind::Binary, "&" | "|" | "^") => {
                is_bit(parent) && self.is_condition(parent)
            }
            (Kind::Assignment | Kind::Declarator, _) => {
                parent.value() == Some(item) && is_bit(item) && self.target().is_some_and(is_bit)
            }
            (Kind::Connection, _) => is_bit(item),
            _ => false,
        }
    }

    pub fn replace(&self, item: Item<'s>, text: String, fit: Fit, reads: &Reads) -> Change {
        self.change(item, item.span(), text, fit, reads)
    }

    /// New text for some bytes of an expression or a statement.
    pub fn change(
        &self,
        item: Item<'s>,
        span: Range<usize>,
        text: String,
        fit: Fit,
        reads: &Reads,
    ) -> Change {
        let source = self.scope.module.text;
        let switch = self.host(item, fit).filter(|it| !it.0.is_from_macro).map(|(host, before, after)| {
            let whole =
                [&source[host.start as usize..span.start], &text, &source[span.end..host.end as usize]];
            let wrap = if host.kind.is_expression() { Wrap::Expression } else { Wrap::Statement };
            self.switch(host, wrap, format!("{before}{}{after}", flat(&whole.concat())))
        });
        let mut change = self.with_switch(span, text, switch.filter(|_| !self.may_empty_range(item)), reads);
        // Another bit of a vector may be one that depends on the statement.
        if let Some(vector) = self.fixed_around(item).and_then(Item::root) {
            let more = self.scope.reads_at_once(&[&vector.node().text], self.statement, vector.start);
            change.switch = change.switch.filter(|_| more.is_some() && !self.may_add_driver(vector));
            change.reads.settled.extend(more.into_iter().flat_map(|it| it.settled));
        }
        change
    }

    /// Whether an edit is to a bound or a count, and may leave the select or the replication with no bits.
    pub fn may_empty_range(&self, item: Item) -> bool {
        let (module, is_operator) = (self.scope.module, matches!(item.kind, Kind::Binary | Kind::Unary));
        std::iter::once(item).chain(item.ancestors()).zip(item.ancestors()).any(|(inner, outer)| {
            let bits = match (outer.kind, &*outer.text) {
                (Kind::Select, ":") if outer.child(0) != Some(inner) => module.width(outer),
                (Kind::Select, "+:" | "-:") if outer.child(2) == Some(inner) => module.width(outer),
                (Kind::Replication, _) if outer.child(0) == Some(inner) => {
                    module.number(inner).map(i64::unsigned_abs)
                }
                _ => return false,
            };
            is_operator || bits.is_none_or(|bits| bits < 2)
        })
    }

    /// Whether a vector is the statement's target, and another process may drive others of its bits.
    fn may_add_driver(&self, vector: Item) -> bool {
        let all = self.scope.assignments.get(&*vector.text).map_or(0, Vec::len);
        let is_shared = self.statement.within(Kind::Generate).is_some()
            || self.scope.assignments_beside(&vector.text, self.statement).count() < all;
        is_shared && self.target().is_some_and(|it| it.contains(vector))
    }

    pub fn with_switch(
        &self,
        span: Range<usize>,
        text: String,
        switch: Option<Switch>,
        reads: &Reads,
    ) -> Change {
        let edit = Edit { file: self.scope.module.file, start: span.start, end: span.end, text };
        Change { edit, switch, targets: self.targets.clone(), reads: reads.clone() }
    }

    pub fn switch(&self, host: Item, wrap: Wrap, text: String) -> Switch {
        let (module, Range { start, end }) = (self.scope.module, host.span());
        let last = if wrap == Wrap::Before { host.first_line } else { host.last_line };
        let lines = (if wrap == Wrap::After { last } else { host.first_line }, last);
        let host = Host { file: module.file, start, end, wrap, body: module.body, lines };
        Switch { host, text, is_or: false, is_negated: false }
    }

    /// The innermost expression around an edited node that must be constant in part, and so cannot hold a switch.
    pub fn fixed_around<'i>(&self, item: Item<'i>) -> Option<Item<'i>> {
        let pairs = std::iter::once(item).chain(item.ancestors()).zip(item.ancestors());
        let is_fixed = |&(inner, outer): &(Item, Item)| match (outer.kind, &*outer.text) {
            (Kind::Select, _) if outer.child(0) == Some(inner) => false,
            (Kind::Select, form) => {
                form == ":" || outer.child(2) == Some(inner) || !self.scope.reads_signals(inner)
            }
            (Kind::Replication, _) => true,
            (Kind::Call, name) => name.starts_with('$') && !name.ends_with("signed"),
            (Kind::Expression, form) => form != "inside",
            _ => false,
        };
        pairs.take_while(|it| it.1.kind.is_expression()).filter(is_fixed).last().map(|it| it.1)
    }

    /// The node whose two versions a switch chooses between, with the text that goes around the new version.
    fn host<'i>(&self, item: Item<'i>, fit: Fit) -> Option<(Item<'i>, String, &'static str)> {
        if self.is_constant {
            return None;
        }
        let fixed = self.fixed_around(item);
        let from = fixed.unwrap_or(item);
        let outwards =
            || std::iter::once(from).chain(from.ancestors()).take_while(|it| it.kind.is_expression());
        let is_base = |it: &Item| {
            it.parent()
                .is_some_and(|of| matches!(of.kind, Kind::Select | Kind::Field) && of.child(0) == Some(*it))
        };
        if fit == Fit::Same && fixed.is_none() && item.kind.is_expression() {
            return Some((outwards().find(|it| !is_base(it))?, "(".into(), ")"));
        } else if let Some(test) = outwards().find(|&it| self.is_condition(it) || it != item && is_test(it)) {
            return Some((test, "(|(".into(), "))"));
        }
        let (module, root) = (self.scope.module, outwards().last().unwrap_or(from));
        let target = self.target()?;
        let is_vector = match module.type_of(target) {
            Some(ty) => matches!(ty, Type::Vector { .. }),
            None => matches!(target.kind, Kind::Concatenation | Kind::Select) && !target.text.is_empty(),
        };
        if is_vector
            && self.statement.value() == Some(root)
            && root.descendants().all(|it| it.kind != Kind::Expression)
        {
            let name = if target.kind == Kind::Declarator {
                target.text.clone()
            } else {
                flat(module.source(target))
            };
            // A signed arm leaves the other arm the sign that it has.
            return Some((root, format!("$signed($bits({name})'("), "))"));
        }
        let statement =
            std::iter::once(root).chain(root.ancestors()).find(|it| it.kind == Kind::Assignment)?;
        self.is_procedural().then_some((statement, String::new(), ""))
    }
}

fn is_constant(scope: &Scope, statement: Item) -> bool {
    let is_in_reset =
        asynchronous_reset(statement).and_then(|it| it.child(1)).is_some_and(|it| it.contains(statement));
    let is_called_for_constant = statement.within(Kind::Subroutine).is_some_and(|function| {
        let mut calls = scope.module.items(Kind::Call).filter(|it| it.text == function.text);
        calls.any(|it| !scope.reads_signals(it))
    });
    let head = statement.child(0);
    is_in_reset
        || is_called_for_constant
        || match statement.kind {
            Kind::Declarator => {
                let declaration = statement.parent().map_or("", |it| scope.module.source(it));
                !["wire", "tri"].iter().any(|it| declaration.starts_with(it))
            }
            Kind::Loop | Kind::Override => true,
            // A choice that had one outcome, or that left out no value, would now need a latch.
            Kind::If | Kind::Case => head.is_none_or(|it| !scope.reads_signals(it)),
            Kind::Branch => {
                let has_default =
                    statement.parent().is_some_and(|it| it.children().any(|it| it.text == "default"));
                !has_default && !is_clocked(statement)
            }
            _ => false,
        }
}
