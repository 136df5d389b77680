//! The system functions of formal tools and of sampled values become hooks.

use std::ops::Range;

use cairn_sva::temporal::{self, Event, Obstacle, SAMPLED};
use cairn_sva::token::{Gap, Place, Token, closing, split};

use super::Role;
use super::rewrite::{Context, Rewriter, Runs, code};

/// The width of the wire for `$anyconst`, which must then be cut to the width of what it is assigned to.
const ANY_WIDTH: usize = 4096;
const UNSUPPORTED: [&str; 3] = ["$allconst", "$allseq", "$inferred_disable"];

/// Where an expression stands.
pub struct Sampling<'p, 't> {
    pub context: Context<'p, 't>,
    /// The hook of the check that the expression belongs to.
    pub hook: Option<usize>,
    /// The clock of the expression's property.
    pub clock: Option<Event<'t>>,
    pub is_concurrent: bool,
    /// The number of calls such as `.triggered` that the expression is inside.
    pub end_points: usize,
}

impl<'p, 't> Sampling<'p, 't> {
    pub fn of(context: Context<'p, 't>, hook: Option<usize>) -> Self {
        Sampling { context, hook, clock: None, is_concurrent: false, end_points: 0 }
    }
}

pub fn unsupported<T>(what: impl Into<String>) -> Result<T, Obstacle> {
    Err(Obstacle::Unsupported(what.into()))
}

impl<'p, 't> Rewriter<'p, 't> {
    /// Lowers the system functions in tokens outside a check. What cannot be lowered stays, and Yosys refuses it.
    pub fn expressions(&mut self, range: Range<usize>, context: Context<'p, 't>) {
        let (tokens, hoisted) = (self.tokens.get(range.clone()).unwrap_or_default(), self.hoisted.len());
        if tokens.iter().any(|token| token.text.starts_with('$')) {
            match self.lower(tokens, &Sampling::of(context, None)) {
                Ok(lowered) if lowered != tokens => self.replace(range, lowered, None),
                _ => self.hoisted.truncate(hoisted),
            }
        }
    }

    /// An expression's clock: its own, that of the block around it, or the default.
    pub fn clock(&self, sampling: &Sampling<'p, 't>) -> Result<Option<Event<'t>>, Obstacle> {
        match (&sampling.clock, sampling.context.clock) {
            (Some(own), _) => Ok(Some(own.clone())),
            (None, Some(event)) => temporal::event(&self.scopes.event(event)?).map(Some),
            (None, None) => self.scopes.default_clock()?.map(|event| temporal::event(&event)).transpose(),
        }
    }

    /// An expression that a wire is to read, outside the block that it is in.
    pub fn probed(
        &mut self,
        tokens: &[Token<'t>],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        match self.scopes.local(tokens) {
            Some(name) => unsupported(format!("a sampled value of `{name}`, which is local to its block")),
            None => self.lower(tokens, sampling),
        }
    }

    /// An expression with a hook in the place of each call that Yosys does not know.
    pub fn lower(
        &mut self,
        tokens: &[Token<'t>],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        if let Some(name) = self.clocking_in(tokens).filter(|_| sampling.hook.is_some()) {
            return unsupported(format!("this use of the clocking block `{name}`"));
        }
        let (mut result, mut rest) = (Vec::new(), tokens);
        let calls = temporal::method_calls(tokens, &self.scopes)?;
        while let Some(token) = rest.first() {
            let at = tokens.len() - rest.len();
            let (mut lowered, length) = match calls.binary_search_by_key(&at, |call| call.start) {
                Ok(call) => (self.end_point(&tokens[calls[call].clone()], sampling)?, calls[call].len()),
                Err(_) if let Some(lowered) = self.function(&tokens[..at], rest, sampling)? => lowered,
                Err(_) => (vec![token.clone()], 1),
            };
            if lowered[0] != *token {
                lowered[0].gap = Gap::Space;
            }
            result.extend(lowered);
            rest = &rest[length..];
        }
        Ok(result)
    }

    /// What stands for the system function at the start of `rest`, and the number of tokens that it replaces.
    fn function(
        &mut self,
        before: &[Token<'t>],
        rest: &[Token<'t>],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Option<(Vec<Token<'t>>, usize)>, Obstacle> {
        let (token, context) = (&rest[0], sampling.context);
        let (name, place) = (&*token.text, token.place);
        let on_global_clock = name.strip_suffix("_gclk").filter(|_| name.starts_with('$'));
        if UNSUPPORTED.contains(&name) || on_global_clock.is_some_and(|it| !SAMPLED.contains(&it)) {
            return unsupported(format!("the function `{name}`"));
        } else if !name.starts_with('$') || !context.is_in_module || context.runs == Runs::Initially {
            return Ok(None);
        }
        let close = rest.get(1).filter(|open| open.is("(")).and_then(|_| closing(rest, 1));
        let arguments = close.map(|close| split(&rest[2..close], ",")).unwrap_or_default();
        // Yosys samples by itself in a block with one event, and can then see the block's own variables.
        let is_local = |value: &[Token]| self.scopes.local(value).is_some();
        let is_native = !sampling.is_concurrent
            && context.clock.is_some()
            && !context.has_reset
            && (arguments.len() <= 1
                || name == "$past" && arguments.len() == 2 && arguments.iter().copied().any(is_local));
        let lowered = match (name, &arguments[..]) {
            ("$initstate", _) => self.wire(place, Role::Initially, "", sampling.hook),
            ("$global_clock", _) => self.global_clock(token, before, sampling)?,
            ("$anyconst" | "$anyseq", [] | [[_]]) if !context.repeats => {
                let width = arguments.first().map(|width| format!("[{}-1:0]", width[0].text));
                let ty = width.unwrap_or(format!("signed [{ANY_WIDTH}-1:0]"));
                self.wire(place, Role::Any { is_const: name == "$anyconst" }, &ty, sampling.hook)
            }
            ("$isunknown", [value]) => code(place, "(^{%} === 1'bx)", &[&self.lower(value, sampling)?]),
            ("$sampled", [value]) if sampling.is_concurrent => {
                code(place, "(%)", &[&self.lower(value, sampling)?])
            }
            (_, [_]) if let Some(name) = on_global_clock => {
                let clock = temporal::event(&self.scopes.event(&code(place, "$global_clock", &[]))?)?;
                self.sampled((name, place), &arguments, &Sampling { clock: Some(clock), ..*sampling })?
            }
            (_, [_, ..]) if SAMPLED.contains(&name) && !is_native => {
                self.sampled((name, place), &arguments, sampling)?
            }
            _ => return Ok(None),
        };
        Ok(Some((lowered, close.map_or(1, |close| close + 1))))
    }

    /// What stands for `$global_clock`: an event if it comes after `@`, and otherwise a signal that rises with that.
    fn global_clock(
        &mut self,
        token: &Token<'t>,
        before: &[Token],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        let is_event = before.iter().rev().take(2).any(|before| before.is("@"));
        if is_event && self.scopes.clocking(&token.text).is_some() {
            return self.scopes.event(std::slice::from_ref(token));
        }
        let role = if self.has_global_clocking { Role::DeclaredClock } else { Role::GlobalClock };
        let wire = self.wire(token.place, role, "", sampling.hook);
        Ok(code(token.place, if is_event { "posedge %" } else { "%" }, &[&wire]))
    }

    /// A hook that is one wire with no driver. `check` is the hook of the check that it belongs to.
    pub fn wire(&mut self, place: Place, role: Role<'t>, ty: &str, check: Option<usize>) -> Vec<Token<'t>> {
        let (_, wire) = self.hook(place, role);
        self.hoisted.push((code(place, &format!("wire {ty} {wire};"), &[]), check));
        code(place, &wire, &[])
    }

    fn sampled(
        &mut self,
        (name, place): (&str, Place),
        arguments: &[&[Token<'t>]],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        let given = |at: usize| arguments.get(at).copied().filter(|tokens| !tokens.is_empty());
        let (depth, gate, event) =
            if name == "$past" { (given(1), given(2), given(3)) } else { (None, None, given(1)) };
        let clock = match event.map(|event| self.scopes.with_events(event)).transpose()?.as_deref() {
            Some([at, open, event @ .., _]) if at.is("@") && open.is("(") => Some(temporal::event(event)?),
            Some(_) => return unsupported(format!("this clocking event of `{name}`")),
            None => self.clock(sampling)?,
        };
        let Some(clock) = clock else { return unsupported(format!("`{name}` with no clock")) };
        // It would be sampled on itself.
        let mut tokens = clock.edges.iter().flat_map(|edge| edge.signal.iter().chain(&edge.gate));
        if tokens.any(|token| SAMPLED.contains(&token.text.trim_end_matches("_gclk"))) {
            return unsupported(format!("`{name}` on a clock that is a sampled value"));
        } else if clock.edges.len() > 1 && clock.edges.iter().any(|edge| edge.gate != clock.edges[0].gate) {
            return unsupported(format!("`{name}` on several edges that differ in their `iff`"));
        }
        let inner = Sampling { clock: Some(clock.clone()), is_concurrent: true, ..*sampling };
        let one = code(place, "1", &[]);
        let parts = [arguments[0], gate.unwrap_or(&one), depth.unwrap_or(&one)];
        let [value, gate, depth] = parts.map(|part| self.probed(part, &inner));
        let (value, gate, depth) = (value?, gate?, depth?);
        let (hook, wire) = self.hook(place, Role::Floating);
        let edges = self.edges((hook, place), &[clock], 0, &inner)?;
        self.hooks[hook].role = Role::Past { edges, is_concurrent: sampling.is_concurrent };
        let pattern = format!(
            "var type(%) {wire}, {wire}$value; assign {wire}$value = %; \
             wire {wire}$gate = !(!(%)); wire [63:0] {wire}$depth = %;"
        );
        self.hoisted.push((code(place, &pattern, &[&value, &value, &gate, &depth]), sampling.hook));
        let pattern = match name {
            "$rose" => format!("(1'({{{wire}$value}}) && !(1'({{{wire}}})))"),
            "$fell" => format!("(1'({{{wire}}}) && !(1'({{{wire}$value}})))"),
            "$stable" => format!("({wire}$value == {wire})"),
            "$changed" => format!("({wire}$value != {wire})"),
            _ => wire,
        };
        Ok(code(place, &pattern, &[]))
    }
}
