//! Tokens to a property, by precedence climbing (IEEE 1800, table 16-3).

use super::case::list;
use super::declaration::Instance;
use super::tree::{Binary, Count, Range, Tree, Unary};
use super::{Event, Library, Purpose, Result, Spec, event, malformed, method_calls, unsupported};
use crate::MAX_DEPTH;
use crate::token::{Token, closing};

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
    let until =
        Binary::Until { is_strong: text.starts_with("s_"), overlaps: text.ends_with("with"), clock: 0 };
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
    let spec = Spec { clocks: Vec::new(), disable: None, leaves, variables, body };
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

pub(super) struct Parser<'p, 't> {
    pub library: &'p dyn Library<'t>,
    pub prefix: &'p str,
    pub spec: Spec<'t>,
    /// The clocking event that has flowed to the tokens at hand (IEEE 1800, 16.13.3).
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

pub(super) fn eat(rest: &mut Rest, text: &str) -> bool {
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
        let (outer, tree) = (self.clock.clone(), self.binding(&mut rest, 0)?);
        self.clock = outer;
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

    /// The index of the clock at hand, whose ticks a condition or an operator counts.
    fn use_clock(&mut self) -> usize {
        self.spec.clocks.iter().position(|known| *known == self.clock).unwrap_or_else(|| {
            self.spec.clocks.push(self.clock.clone());
            self.spec.clocks.len() - 1
        })
    }

    /// Adds a condition on the clock at hand, and returns the index of its leaf.
    pub fn condition(&mut self, tokens: Rest<'_, 't>) -> Result<usize> {
        let clock = self.use_clock();
        self.leaf(Purpose::Condition, Some(clock), tokens)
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
            } else if let Binary::Until { clock, .. } = &mut op {
                *clock = self.use_clock();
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
        self.binding(rest, level)
    }

    /// A branch of an `if` or a `case`, out of which no clock flows.
    pub fn branch(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let (outer, tree) = (self.clock.clone(), self.inner(rest, 0)?);
        self.clock = outer;
        Ok(tree)
    }

    /// Parses a clocking event after its `@`, and the operand that follows it.
    fn clocked(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let tokens = bracketed(rest, "(").or_else(|_| unsupported("a named clocking event"))?;
        self.refuse_variables(tokens, "a clocking event")?;
        self.clock = Some(event(tokens)?);
        self.descend()?;
        let tree = self.operand(rest)?;
        self.depth -= 1;
        Ok(tree)
    }

    /// Parses the condition of an abort, whose keyword is `word`.
    fn abort(&mut self, word: &str, rest: &mut Rest<'_, 't>) -> Result<Unary> {
        let is_synchronous = word.starts_with("sync_");
        let clock = is_synchronous.then(|| self.use_clock());
        let leaf = self.leaf(Purpose::Condition, clock, bracketed(rest, "(")?)?;
        self.refuse_variables(&self.spec.leaves[leaf].tokens, &format!("`{word}`"))?;
        Ok(Unary::Abort { leaf, accepts: word.ends_with("accept_on"), is_synchronous })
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
            "@" => return self.clocked(rest),
            "case" => return self.case(rest),
            "disable" if self.is_outermost && self.spec.disable.is_none() && eat(rest, "iff") => {
                let leaf = self.leaf(Purpose::Condition, None, bracketed(rest, "(")?)?;
                self.refuse_variables(&self.spec.leaves[leaf].tokens, "`disable iff`")?;
                self.spec.disable = Some(leaf);
                return self.binding(rest, 0);
            }
            "##" => {
                let (tick, delay) = (Tree::Tick(self.use_clock()), Binary::Delay(self.delay(rest)?));
                return Ok(Tree::Binary(delay, tick.into(), self.inner(rest, DELAY + 1)?.into()));
            }
            "if" => {
                let (condition, then) = (self.condition(bracketed(rest, "(")?)?, self.branch(rest)?);
                let otherwise = eat(rest, "else").then(|| self.branch(rest)).transpose()?;
                return Ok(Tree::If(condition, then.into(), otherwise.map(Box::new)));
            }
            "first_match" | "strong" | "weak" => {
                self.operator()?;
                let mut parts = list(bracketed(rest, "(")?).into_iter();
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
                (Unary::Always(Range::exactly(count), self.use_clock()), NEGATION)
            }
            "always" | "s_always" => (Unary::Always(self.window(rest)?, self.use_clock()), 0),
            "eventually" | "s_eventually" => (Unary::Eventually(self.window(rest)?, self.use_clock()), 0),
            "else" | "dist" => return expected("an expression", before),
            "disable" => return unsupported("a `disable iff` inside another property"),
            abort => (self.abort(abort, rest)?, 0),
        };
        Ok(Tree::Unary(op, self.inner(rest, level)?.into()))
    }

    fn primary(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let calls = method_calls(rest, self.library)?;
        let is_called =
            |at: usize| calls.get(calls.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at);
        if is_called(0) {
            return self.expression(rest);
        } else if let Some((name, declaration)) = self.named(rest)?.filter(|(_, it)| !it.is_let) {
            let instance = self.instance(rest, &name, &declaration)?;
            if rest.first().is_some_and(|next| next.is(".")) {
                return unsupported(format!("this method of the sequence `{name}`"));
            }
            return self.expanded(instance);
        }
        if let Ok(inside) = bracketed(&mut { *rest }, "(") {
            let is_named =
                |at| self.named(&inside[at..]).is_ok_and(|found| found.is_some_and(|(_, it)| !it.is_let));
            let is_property = |at: usize| {
                !is_member(inside, at) && !is_called(at + 1) && (is_temporal(&inside[at..]) || is_named(at))
            };
            let mut parts = list(inside).into_iter();
            if parts.len() > 1 || (0..inside.len()).any(is_property) {
                *rest = &rest[inside.len() + 2..];
                let tree = self.whole(parts.next().unwrap_or_default())?;
                return self.items(tree, parts);
            }
        }
        self.expression(rest)
    }

    /// The body of a named sequence or property, after the first values of its local variables.
    fn expanded(&mut self, Instance { body, initial }: Instance<'t>) -> Result<Tree> {
        let tree = self.whole(&body)?;
        let clock = match Vec::from_iter(self.spec.first_clocks(&tree))[..] {
            _ if initial.is_empty() => return Ok(tree),
            [clock] => clock,
            _ => return unsupported("the first value of a local variable, in what starts on several clocks"),
        };
        let value =
            |(variable, value): &(_, Vec<_>)| self.leaf(Purpose::Value(*variable), Some(clock), value);
        let values = initial.iter().map(value).collect::<Result<_>>()?;
        let op = if tree.is_sequence() { Binary::Declare } else { Binary::Suffix { is_next: false } };
        let assignments = Tree::Unary(Unary::Assign(values), Tree::Tick(clock).into());
        Ok(Tree::Binary(op, assignments.into(), tree.into()))
    }

    /// An ordinary expression, which ends at an operator of properties or at the `;` of a `case`.
    fn expression(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let mut end = 0;
        while end < rest.len() && (is_member(rest, end) || !is_temporal(&rest[end..]) && !rest[end].is(";")) {
            end =
                if rest[end].nesting() > 0 { closing(rest, end).unwrap_or(rest.len() - 1) } else { end } + 1;
        }
        let tokens;
        (tokens, *rest) = rest.split_at(end);
        match rest.first() {
            _ if tokens.is_empty() => expected("an expression", rest),
            Some(next) if next.is("dist") => unsupported("the operator `dist`"),
            _ => self.condition(tokens).map(Tree::Condition),
        }
    }
}
