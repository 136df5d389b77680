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
}

impl<'p, 't> Sampling<'p, 't> {
    pub fn of(context: Context<'p, 't>, hook: Option<usize>) -> Self {
        Sampling { context, hook, clock: None, is_concurrent: false }
    }
}

fn unsupported<T>(what: String) -> Result<T, Obstacle> {
    Err(Obstacle::Unsupported(what))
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
            (None, Some(event)) => temporal::event(event).map(Some),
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

    pub fn lower(
        &mut self,
        mut rest: &[Token<'t>],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        let (mut result, context) = (Vec::<Token>::new(), sampling.context);
        while let Some(token) = rest.split_off_first() {
            let (name, place) = (&*token.text, token.place);
            if UNSUPPORTED.contains(&name) || name.starts_with('$') && name.ends_with("_gclk") {
                return unsupported(format!("the function `{name}`"));
            } else if !name.starts_with('$') || !context.is_in_module || context.runs == Runs::Initially {
                result.push(token.clone());
                continue;
            }
            let close = rest.first().filter(|open| open.is("(")).and_then(|_| closing(rest, 0));
            let arguments = close.map(|close| split(&rest[1..close], ",")).unwrap_or_default();
            // Yosys samples by itself in a block with one event, and can then see the block's own variables.
            let is_local = |value: &[Token]| self.scopes.local(value).is_some();
            let is_native = !sampling.is_concurrent
                && context.clock.is_some()
                && !context.has_reset
                && (arguments.len() <= 1
                    || name == "$past" && arguments.len() == 2 && arguments.iter().copied().any(is_local));
            let mut lowered = match (name, &arguments[..]) {
                ("$initstate", _) => self.wire(place, Role::Initially, "", sampling.hook),
                ("$global_clock", _) if !self.has_global_clocking => {
                    let is_event = result.iter().rev().take(2).any(|before| before.is("@"));
                    let wire = self.wire(place, Role::GlobalClock, "", sampling.hook);
                    code(place, if is_event { "posedge %" } else { "%" }, &[&wire])
                }
                ("$anyconst" | "$anyseq", [] | [[_]]) if !context.repeats => {
                    let width = arguments.first().map(|width| format!("[{}-1:0]", width[0].text));
                    let ty = width.unwrap_or(format!("signed [{ANY_WIDTH}-1:0]"));
                    self.wire(place, Role::Any { is_const: name == "$anyconst" }, &ty, sampling.hook)
                }
                ("$isunknown", [value]) => code(place, "(^{%} === 1'bx)", &[&self.lower(value, sampling)?]),
                ("$sampled", [value]) if sampling.is_concurrent => {
                    code(place, "(%)", &[&self.lower(value, sampling)?])
                }
                (_, [_, ..]) if SAMPLED.contains(&name) && !is_native => {
                    self.sampled(token, &arguments, sampling)?
                }
                _ => {
                    result.push(token.clone());
                    continue;
                }
            };
            rest = &rest[close.map_or(0, |close| close + 1)..];
            lowered[0].gap = Gap::Space;
            result.extend(lowered);
        }
        Ok(result)
    }

    /// A hook that is one wire with no driver. `check` is the hook of the check that it belongs to.
    pub fn wire(&mut self, place: Place, role: Role<'t>, ty: &str, check: Option<usize>) -> Vec<Token<'t>> {
        let (_, wire) = self.hook(place, role);
        self.hoisted.push((code(place, &format!("wire {ty} {wire};"), &[]), check));
        code(place, &wire, &[])
    }

    fn sampled(
        &mut self,
        function: &Token,
        arguments: &[&[Token<'t>]],
        sampling: &Sampling<'p, 't>,
    ) -> Result<Vec<Token<'t>>, Obstacle> {
        let (name, place) = (&*function.text, function.place);
        let given = |at: usize| arguments.get(at).copied().filter(|tokens| !tokens.is_empty());
        let (depth, gate, event) =
            if name == "$past" { (given(1), given(2), given(3)) } else { (None, None, given(1)) };
        let clock = match event {
            Some([at, open, event @ .., _]) if at.is("@") && open.is("(") => {
                Some(temporal::event(&self.scopes.event(event)?)?)
            }
            Some(_) => return unsupported(format!("this clocking event of `{name}`")),
            None => self.clock(sampling)?,
        };
        let Some(clock) = clock else { return unsupported(format!("`{name}` with no clock")) };
        // It would be sampled on itself.
        if clock.signal.iter().any(|token| token.is_any(&SAMPLED)) {
            return unsupported(format!("`{name}` on a clock that is a sampled value"));
        }
        let inner = Sampling { clock: Some(clock.clone()), is_concurrent: true, ..*sampling };
        let one = code(place, "1", &[]);
        let parts = [arguments[0], &clock.signal, gate.unwrap_or(&one), depth.unwrap_or(&one)];
        let [value, signal, gate, depth] = parts.map(|part| self.probed(part, &inner));
        let (value, signal, gate, depth) = (value?, signal?, gate?, depth?);
        let (_, wire) =
            self.hook(place, Role::Past { rising: clock.rising, is_concurrent: sampling.is_concurrent });
        let pattern = format!(
            "var type(%) {wire}, {wire}$value; assign {wire}$value = %; wire {wire}$clock = %; \
             wire {wire}$gate = !(!(%)); wire [63:0] {wire}$depth = %;"
        );
        self.hoisted.push((code(place, &pattern, &[&value, &value, &signal, &gate, &depth]), sampling.hook));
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
