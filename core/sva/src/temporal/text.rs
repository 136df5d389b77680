//! A property in a text of its own, such as a waypoint or an added assumption.

use cairn_model::symbols::{Clock, Interface, Kind, Symbols};
use cairn_model::{Model, NodeId, UnaryOp, cone};
use rustc_hash::FxHashSet;

use super::parser::{is_member, is_temporal};
use super::{Antecedent, Directive, Edge, Leaf, Monitor, Obstacle, Purpose, Setting, Spec};
use crate::error::{Error, ErrorKind, Result, Span};
use crate::token::{Token, join, tokens};
use crate::{Expr, MAX_LENGTH};

const VERBS: [&str; 5] = ["assume", "assert", "restrict", "cover", "property"];

pub struct Stated {
    /// A bit that is 1 when a cover is met in this cycle, or else when the property has not failed in it.
    pub node: NodeId,
    /// The property on one line, and without its clocking event.
    pub text: String,
    /// The property's clock, or `None` if it has none or is sampled in every global step.
    pub clock: Option<Clock>,
    /// A bit that is 1 when an assertion asks for something. `None` if it need not, as with `s |-> 0`.
    pub asks: Option<NodeId>,
}

/// Compiles a property. This adds nodes and states to the model, even when it fails. Every run of the model fixes their
/// values, but for what an assumption finds before cycle 0.
pub fn state(
    text: &str,
    directive: Directive,
    bound: Option<u32>,
    model: &mut Model,
    symbols: &Symbols,
) -> Result<Stated> {
    let all: Vec<Token> = tokens(text, 0).take(MAX_LENGTH).collect();
    let is_plain = |at: usize| !is_temporal(&all[at..]) || is_member(&all, at);
    let is_verb = |&at: &usize| all[at].is_any(&VERBS) && !is_member(&all, at);
    let whole = 0..text.len();
    let refuse = |obstacle: Obstacle| match obstacle {
        Obstacle::Unsupported(what) => {
            ErrorKind::Malformed.at(&whole, format!("this is not supported: {what}"))
        }
        Obstacle::Syntax(_) | Obstacle::Liveness => ErrorKind::Malformed.at(&whole, obstacle.to_string()),
    };
    let older = model.states().len();
    let mut reader = Reader { text, symbols, is_sampled: false };
    if text.len() > MAX_LENGTH || (0..all.len()).all(is_plain) {
        let expr = crate::parse(text)?;
        let (tick, clock) = reader.clock(None, &[(&expr, Source::At(0))], model)?;
        // Between two ticks, what looks back is neither met nor broken.
        let value = expr.lower(model, symbols, Some(tick), &mut 0)?.0.node;
        open_pasts(model, directive, older);
        let (holds, rests) = (model.unary(UnaryOp::RedOr, value), model.not(tick));
        let node =
            if directive == Directive::Cover { model.and(tick, holds) } else { model.or(rests, holds) };
        let asks = model.as_const(holds).is_none().then_some(tick);
        return Ok(Stated { node, text: expr.to_string(), clock, asks });
    } else if let Some(verb) = (0..all.len()).find(is_verb).map(|at| &all[at]) {
        let error = crate::parse(&verb.text).expect_err("the lexer refuses it");
        return Err(error.after(verb.place.offset as usize));
    }
    let spec = super::parse(&all, &(), "").map_err(refuse)?;
    let exprs = spec.leaves.iter().map(|leaf| reader.expression(&leaf.tokens)).collect::<Result<Vec<_>>>()?;
    reader.is_sampled = !spec.is_instant();
    let borrowed: Vec<_> = exprs.iter().map(|(expr, start)| (expr, *start)).collect();
    let (tick, clock) = reader.clock(only_edge(&spec).map_err(refuse)?, &borrowed, model)?;
    let mut work = 0;
    let mut lower = |((expr, start), leaf): (&(Expr, Source), &Leaf)| {
        let tick = Some(tick).filter(|_| leaf.purpose == Purpose::Condition);
        let value = expr.lower(model, symbols, tick, &mut work).map_err(|error| start.place(error))?.0.node;
        Ok(if tick.is_some() { model.unary(UnaryOp::RedOr, value) } else { value })
    };
    let leaves = exprs.iter().zip(&spec.leaves).map(&mut lower).collect::<Result<_>>()?;
    open_pasts(model, directive, older);
    let (ticks, enable) = (vec![tick; spec.clocks.len()], model.boolean(true));
    let setting =
        Setting { directive, leaves, variables: Vec::new(), ticks, enable, may_guess: false, bound };
    let Monitor { hit, guard, .. } = super::monitor(model, &spec, &setting).map_err(refuse)?;
    let antecedent = (directive == Directive::Assert).then(|| super::antecedent(model, &spec, &setting));
    let asks = match antecedent.transpose().map_err(refuse)? {
        None | Some(Antecedent::Needless) => None,
        Some(Antecedent::Absent) => Some(guard),
        Some(Antecedent::Watched(monitor)) => Some(monitor.hit),
    };
    let first = if all[0].is("@") { crate::token::closing(&all, 1).map_or(0, |close| close + 1) } else { 0 };
    let node = if directive == Directive::Cover { hit } else { model.not(hit) };
    Ok(Stated { node, text: join(&all[first..]), clock, asks })
}

/// The one edge that the clocking events of a property name, if it has any.
fn only_edge<'s, 't>(spec: &'s Spec<'t>) -> super::Result<Option<&'s Edge<'t>>> {
    let mut events = spec.clocks.iter().flatten();
    match (events.next().map(|event| event.plain_edge()), events.next()) {
        (None, _) => Ok(None),
        (Some(Some(edge)), None) => Ok(Some(edge)),
        _ => {
            super::unsupported("several clocks or edges, or a clock with `iff`, outside the design's sources")
        }
    }
}

/// Where an expression is in the property's text.
#[derive(Clone, Copy)]
enum Source {
    /// It starts at this byte.
    At(usize),
    /// It is put together from parts of the text, which has this length.
    Scattered(usize),
}

impl Source {
    fn place(self, error: Error) -> Error {
        match self {
            Source::At(start) => error.after(start),
            Source::Scattered(length) => Error { span: 0..length, ..error },
        }
    }
}

/// Lets the past of an assumption start at any value, since zeros would bind the design. Its registers are the states
/// after the `older` ones. That after a memory is the memory's pointer.
fn open_pasts(model: &mut Model, directive: Directive, older: usize) {
    let mut is_pointer = false;
    for place in older..model.states().len() {
        let state = model.states()[place];
        if directive == Directive::Assume && !is_pointer {
            model.clear_init(state.node);
        }
        is_pointer = model.sort(state.node).is_array();
    }
}

struct Reader<'r> {
    text: &'r str,
    symbols: &'r Symbols,
    /// Whether the property looks at more than one cycle.
    is_sampled: bool,
}

impl Reader<'_> {
    fn span(tokens: &[Token]) -> Span {
        let (first, last) = (&tokens[0], &tokens[tokens.len() - 1]);
        first.place.offset as usize..last.place.offset as usize + last.text.len()
    }

    fn expression(&self, tokens: &[Token]) -> Result<(Expr, Source)> {
        let (text, source) = match tokens.is_sorted_by(|a, b| a.place.offset < b.place.offset) {
            true => (self.text[Reader::span(tokens)].into(), Source::At(Reader::span(tokens).start)),
            false => (join(tokens), Source::Scattered(self.text.len())),
        };
        Ok((crate::parse(&text).map_err(|error| source.place(error))?, source))
    }

    /// The tick that counts the property's cycles, and the clock of that tick.
    fn clock(
        &mut self,
        given: Option<&Edge>,
        exprs: &[(&Expr, Source)],
        model: &mut Model,
    ) -> Result<(NodeId, Option<Clock>)> {
        let (always, domains) = (model.boolean(true), self.symbols.domains());
        let whole = 0..self.text.len();
        let foreign = |message: String| {
            Err(ErrorKind::Clock.at(&given.map_or(whole.clone(), |it| Reader::span(&it.signal)), message))
        };
        let level = given.filter(|event| !event.signal[0].is("$global_clock")).map(|event| {
            let name = join(&event.signal).replace(' ', "");
            let inner = match &self.symbols.interface {
                Interface::Rtl { top, .. } if !self.symbols.signals.contains_key(&name) => {
                    name.strip_prefix(&format!("{top}.")).map(String::from)
                }
                _ => None,
            };
            let name = inner.unwrap_or(name);
            (self.symbols.signals.get(&name), Clock { name, rising: event.rising })
        });
        if self.symbols.steps.is_none() {
            let own =
                if let Interface::Rtl { clock, .. } = &self.symbols.interface { clock.clone() } else { None };
            return match (level, &own) {
                (Some((signal, clock)), Some(own))
                    if clock.rising == own.rising
                        && signal.map_or(clock.name == own.name, |it| it.kind == Kind::Clock) =>
                {
                    Ok((always, Some(own.clone())))
                }
                (Some((_, clock)), _) => foreign(format!("nothing in the design acts on `{clock}`")),
                (None, _) => Ok((always, own)),
            };
        }
        let (mut trial, mut named, mut work) = (model.clone(), Vec::new(), 0);
        for (expr, start) in exprs {
            let lowered = expr.lower(&mut trial, self.symbols, Some(always), &mut work);
            named.extend(lowered.map_err(|error| start.place(error))?.1);
            self.is_sampled |= expr.is_sampled();
        }
        let reads: FxHashSet<NodeId> = cone::combinational(model, named).into_iter().collect();
        let mut read =
            domains.iter().filter(|domain| domain.states.iter().any(|state| reads.contains(state)));
        let domain = match level {
            None if given.is_some() => return Ok((always, None)),
            None => match (read.next(), read.next()) {
                (Some(only), None) if self.is_sampled => only,
                (None, _) if self.is_sampled && domains.len() == 1 => &domains[0],
                (only, None) if !self.is_sampled => {
                    return Ok((always, only.map(|domain| domain.clock.clone())));
                }
                _ if self.is_sampled => {
                    return foreign("say whose cycles it counts, as in `@(posedge clk) ...`".into());
                }
                _ => return Ok((always, None)),
            },
            Some((signal, clock)) => {
                let is_meant = |level| signal.is_some_and(|signal| signal.node == level);
                let domain = domains.iter().find(|it| is_meant(it.level) && it.clock.rising == clock.rising);
                let Some(domain) = domain else {
                    return foreign(format!("nothing in the design acts on `{clock}`"));
                };
                if let Some(other) = read.find(|other| other.tick != domain.tick) {
                    return foreign(format!(
                        "it reads a register of `{}`, which is another domain than `{clock}`",
                        other.clock
                    ));
                }
                domain
            }
        };
        Ok((domain.tick, Some(domain.clock.clone())))
    }
}

impl Error {
    /// Moves an error in a part of a text, which starts at byte `start`, to its position in the whole.
    fn after(self, start: usize) -> Error {
        Error { span: self.span.start + start..self.span.end + start, ..self }
    }
}
