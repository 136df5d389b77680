//! Tokens to a property, by precedence climbing (IEEE 1800, table 16-3).

use super::declaration::Instance;
use super::tree::{Binary, Count, Range, Tree, Unary};
use super::{Event, Library, Purpose, Result, Spec, malformed, unsupported};
use crate::MAX_DEPTH;
use crate::token::{Token, closing, join, split};

/// The most tokens of a property, with all that it names put in.
pub(super) const MAX_TOKENS: usize = 50_000;
/// The most operators of a property. Walks over the tree recurse, and a run of operators is as deep as it is long.
const MAX_OPERATORS: usize = 500;

#[rustfmt::skip]
const PREFIXES: [&str; 20] = [
    "not", "nexttime", "s_nexttime", "always", "s_always", "eventually", "s_eventually", "if", "case", "@",
    "disable", "first_match", "strong", "weak", "accept_on", "reject_on", "sync_accept_on", "sync_reject_on",
    "else", "dist",
];
const NEGATION: u8 = 6;
const DELAY: u8 = 10;

/// An infix operator, its level of precedence, and whether it groups to the right.
fn infix(text: &str) -> Option<(Binary, u8, bool)> {
    let until = Binary::Until { is_strong: text.starts_with("s_"), overlaps: text.ends_with("with") };
    Some(match text {
        "|->" | "|=>" => (Binary::Suffix { is_next: text == "|=>" }, 1, true),
        "#-#" | "#=#" => (Binary::FollowedBy { is_next: text == "#=#" }, 1, true),
        "until" | "until_with" | "s_until" | "s_until_with" => (until, 2, true),
        "implies" => (Binary::Implies, 2, true),
        "iff" => (Binary::Iff, 3, true),
        "or" => (Binary::Or, 4, false),
        "and" => (Binary::And, 5, false),
        "intersect" => (Binary::Intersect, 7, false),
        "within" => (Binary::Within, 8, false),
        "throughout" => (Binary::Throughout, 9, true),
        "##" => (Binary::Delay(Range::from(0)), DELAY, false),
        _ => return None,
    })
}

/// Whether a token that no ordinary expression has is at the start.
pub(super) fn is_temporal(tokens: &[Token]) -> bool {
    is_repetition(tokens)
        || tokens.first().is_some_and(|it| infix(&it.text).is_some() || it.is_any(&PREFIXES))
}

pub(super) fn is_repetition(tokens: &[Token]) -> bool {
    match tokens {
        [open, mark, close, ..] if open.is("[") => {
            mark.is_any(&["*", "=", "->"]) || mark.is("+") && close.is("]")
        }
        _ => false,
    }
}

/// Whether a token follows a dot. Such a name is neither a keyword nor that of a declaration.
pub(super) fn is_member(tokens: &[Token], at: usize) -> bool {
    at > 0 && tokens[at - 1].is_any(&[".", "::"])
}

pub(super) fn too_long<T>() -> Result<T> {
    unsupported(format!("it is over the limit of {MAX_TOKENS} tokens or {MAX_OPERATORS} operators"))
}

/// Parses a property. The aliases of its local variables start with `prefix`.
pub fn parse<'t>(tokens: &[Token<'t>], library: &dyn Library<'t>, prefix: &str) -> Result<Spec<'t>> {
    let (leaves, variables, body) = (Vec::new(), Vec::new(), Tree::True);
    let spec = Spec { clock: None, inherits_clock: false, disable: None, leaves, variables, body };
    let mut parser = Parser {
        library,
        prefix,
        spec,
        clock: None,
        depth: 0,
        tokens: tokens.len(),
        operators: 0,
        is_outermost: true,
    };
    if tokens.len() > MAX_TOKENS {
        return too_long();
    }
    let body = parser.whole(tokens)?;
    Ok(Spec { body, ..parser.spec })
}

/// Parses a clocking event from what follows `@`, without its brackets.
pub fn event<'t>(tokens: &[Token<'t>]) -> Result<Event<'t>> {
    let refuse = |what| unsupported(format!("the clocking event `{}`, which is {what}", join(tokens)));
    match tokens {
        [global] if global.is("$global_clock") => Ok(Event { rising: true, signal: tokens.to_vec() }),
        [edge, signal @ ..] if edge.is_any(&["posedge", "negedge"]) && !signal.is_empty() => {
            match signal.iter().any(|token| token.is_any(&["iff", "or", ","])) {
                true => refuse("more than one edge"),
                false => Ok(Event { rising: edge.is("posedge"), signal: signal.to_vec() }),
            }
        }
        _ => refuse("no `posedge` or `negedge`"),
    }
}

pub(super) struct Parser<'p, 't> {
    pub library: &'p dyn Library<'t>,
    pub prefix: &'p str,
    pub spec: Spec<'t>,
    /// The innermost clocking event around the tokens at hand.
    clock: Option<Event<'t>>,
    pub depth: usize,
    pub tokens: usize,
    operators: usize,
    /// Whether nothing but brackets, names and clocks is around the tokens at hand.
    is_outermost: bool,
}

pub(super) type Rest<'a, 't> = &'a [Token<'t>];

pub(super) fn expected<T>(what: &str, rest: Rest) -> Result<T> {
    let found = rest.first().map_or("the end".into(), |token| format!("`{:.60}`", token.text));
    malformed(format!("expected {what}, found {found}"))
}

fn eat(rest: &mut Rest, text: &str) -> bool {
    rest.first().is_some_and(|first| first.is(text)) && rest.split_off_first().is_some()
}

/// Takes the brackets at the start of `rest`, and returns the tokens inside.
pub(super) fn bracketed<'a, 't>(rest: &mut Rest<'a, 't>, open: &str) -> Result<Rest<'a, 't>> {
    let close = rest.first().filter(|first| first.is(open)).and_then(|_| closing(rest, 0));
    let Some(close) = close.filter(|&close| rest[close].is(if open == "(" { ")" } else { "]" })) else {
        return expected(&format!("`{open}` and its closing bracket"), rest);
    };
    let inside = &rest[1..close];
    *rest = &rest[close + 1..];
    Ok(inside)
}

impl<'t> Parser<'_, 't> {
    fn whole(&mut self, mut rest: Rest<'_, 't>) -> Result<Tree> {
        let tree = self.binding(&mut rest, 0)?;
        if rest.is_empty() { Ok(tree) } else { expected("an operator of properties", rest) }
    }

    /// Counts one more level of nesting against the limit. All recursion passes here.
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return unsupported(format!(
                "it is recursive, or nested deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        Ok(())
    }

    /// Counts an operator against the limit. It is then around the tokens at hand.
    pub fn operator(&mut self) -> Result<()> {
        (self.is_outermost, self.operators) = (false, self.operators + 1);
        if self.operators > MAX_OPERATORS { too_long() } else { Ok(()) }
    }

    /// Notes that a condition or an operator counts the ticks of the clock around it, and refuses a second clock.
    fn use_clock(&mut self) -> Result<()> {
        let is_same = |one: &Event, other: &Event| {
            one.rising == other.rising
                && one.signal.iter().map(|it| &it.text).eq(other.signal.iter().map(|it| &it.text))
        };
        match (&self.clock, &self.spec.clock) {
            (None, _) => self.spec.inherits_clock = true,
            (own, None) => self.spec.clock = own.clone(),
            (Some(own), Some(first)) if is_same(own, first) => {}
            _ => return unsupported("several clocks in one property"),
        }
        Ok(())
    }

    fn binding(&mut self, rest: &mut Rest<'_, 't>, level: u8) -> Result<Tree> {
        self.descend()?;
        let had_disable = self.spec.disable.is_some();
        let mut left = self.operand(rest)?;
        while let Some((mut op, own, is_right)) =
            rest.first().and_then(|it| infix(&it.text)).filter(|it| it.1 >= level)
        {
            rest.split_off_first();
            if self.spec.disable.is_some() && !had_disable {
                return unsupported("a `disable iff` inside another property");
            } else if let Binary::Delay(range) = &mut op {
                *range = self.delay(rest)?;
            }
            let right = self.inner(rest, own + u8::from(!is_right))?;
            left = Tree::Binary(op, left.into(), right.into());
        }
        self.depth -= 1;
        Ok(left)
    }

    /// The operand of an operator.
    fn inner(&mut self, rest: &mut Rest<'_, 't>, level: u8) -> Result<Tree> {
        self.operator()?;
        self.use_clock()?;
        self.binding(rest, level)
    }

    fn operand(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let Some((first, after)) = rest.split_first().filter(|(it, _)| it.is_any(&PREFIXES) || it.is("##"))
        else {
            let (had_disable, primary) = (self.spec.disable.is_some(), self.primary(rest)?);
            if self.spec.disable.is_some() && !had_disable && is_repetition(rest) {
                return unsupported("a `disable iff` inside another property");
            }
            return self.repetition(rest, primary);
        };
        let before = std::mem::replace(rest, after);
        let (op, level) = match &*first.text {
            "@" => {
                let clock = event(bracketed(rest, "(").or_else(|_| unsupported("a named clocking event"))?)?;
                self.refuse_variables(&clock.signal, "a clocking event")?;
                let outer = self.clock.replace(clock);
                let tree = self.binding(rest, if self.is_outermost { 0 } else { DELAY + 1 });
                self.clock = outer;
                return tree;
            }
            "disable" if self.is_outermost && self.spec.disable.is_none() && eat(rest, "iff") => {
                let leaf = self.leaf(Purpose::Condition, bracketed(rest, "(")?)?;
                self.refuse_variables(&self.spec.leaves[leaf].tokens, "`disable iff`")?;
                self.spec.disable = Some(leaf);
                return self.binding(rest, 0);
            }
            "##" => {
                let (delay, right) = (Binary::Delay(self.delay(rest)?), self.inner(rest, DELAY + 1)?);
                return Ok(Tree::Binary(delay, Tree::True.into(), right.into()));
            }
            "if" => {
                let (condition, then) =
                    (self.leaf(Purpose::Condition, bracketed(rest, "(")?)?, self.inner(rest, 0)?);
                let otherwise = eat(rest, "else").then(|| self.inner(rest, 0)).transpose()?;
                return Ok(Tree::If(condition, then.into(), otherwise.map(Box::new)));
            }
            "first_match" | "strong" | "weak" => {
                self.operator()?;
                let mut parts = split(bracketed(rest, "(")?, ",").into_iter();
                let inside = self.whole(parts.next().unwrap_or_default())?;
                let op = match &*first.text {
                    "strong" => Unary::Strong,
                    "weak" => Unary::Weak,
                    _ => Unary::FirstMatch,
                };
                return self.items(Tree::Unary(op, inside.into()), parts);
            }
            "not" => (Unary::Not, NEGATION),
            "nexttime" | "s_nexttime" => {
                let count = bracketed(rest, "[").map_or(Ok(Count::Fixed(1)), |inside| self.count(inside))?;
                (Unary::Always(Range::exactly(count)), NEGATION)
            }
            "always" | "s_always" => (Unary::Always(self.window(rest)?), 0),
            "eventually" | "s_eventually" => (Unary::Eventually(self.window(rest)?), 0),
            "else" | "dist" => return expected("an expression", before),
            "disable" => return unsupported("a `disable iff` inside another property"),
            other => return unsupported(format!("the operator `{other}`")),
        };
        Ok(Tree::Unary(op, self.inner(rest, level)?.into()))
    }

    fn primary(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        if let Some((name, declaration)) = self.named(rest)?.filter(|(_, it)| !it.is_let) {
            let Instance { body, initial } = self.instance(rest, &name, &declaration)?;
            if rest.first().is_some_and(|next| next.is(".")) {
                return unsupported(format!("a method of the sequence `{name}`"));
            }
            let values = initial.iter().map(|(variable, value)| self.leaf(Purpose::Value(*variable), value));
            let (values, tree) = (values.collect::<Result<Vec<_>>>()?, self.whole(&body)?);
            let op = match tree.is_sequence() {
                _ if values.is_empty() => return Ok(tree),
                true => Binary::Declare,
                false => Binary::Suffix { is_next: false },
            };
            let assignments = Tree::Unary(Unary::Assign(values), Tree::True.into());
            return Ok(Tree::Binary(op, assignments.into(), tree.into()));
        }
        if let Ok(inside) = bracketed(&mut { *rest }, "(") {
            let is_named =
                |at| self.named(&inside[at..]).is_ok_and(|found| found.is_some_and(|(_, it)| !it.is_let));
            let is_property = |at| !is_member(inside, at) && (is_temporal(&inside[at..]) || is_named(at));
            let mut parts = split(inside, ",").into_iter();
            if parts.len() > 1 || (0..inside.len()).any(is_property) {
                *rest = &rest[inside.len() + 2..];
                let tree = self.whole(parts.next().unwrap_or_default())?;
                return self.items(tree, parts);
            }
        }
        let mut end = 0;
        while end < rest.len() && (is_member(rest, end) || !is_temporal(&rest[end..])) {
            end =
                if rest[end].nesting() > 0 { closing(rest, end).unwrap_or(rest.len() - 1) } else { end } + 1;
        }
        let tokens;
        (tokens, *rest) = rest.split_at(end);
        match rest.first() {
            _ if tokens.is_empty() => expected("an expression", rest),
            Some(next) if next.is("dist") => unsupported("the operator `dist`"),
            _ => self.use_clock().and_then(|()| self.leaf(Purpose::Condition, tokens)).map(Tree::Condition),
        }
    }
}
