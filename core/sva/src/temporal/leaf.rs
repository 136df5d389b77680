//! The ordinary expressions of a property, its assignments, and the names in them that stand for more.

use std::ops::Range;

use super::declaration::Instance;
use super::event::is_same;
use super::parser::{MAX_TOKENS, Parser, Rest, bracketed, expected, is_member, too_long};
use super::tree::{Tree, Unary};
use super::{Declaration, Leaf, Library, Purpose, Result, unsupported};
use crate::token::{ASSIGNMENTS, Token, closing, join};

/// The functions that read an earlier cycle.
pub const SAMPLED: [&str; 5] = ["$past", "$rose", "$fell", "$stable", "$changed"];
/// The methods of a sequence. `ended` is the older name of `triggered`.
pub const METHODS: [&str; 3] = ["triggered", "matched", "ended"];

/// The outermost calls of a sequence's method, such as `pair(a, b).triggered`, in order.
pub fn method_calls<'t>(tokens: &[Token], library: &dyn Library<'t>) -> Result<Vec<Range<usize>>> {
    let (mut opens, mut last_open, mut calls) = (Vec::new(), None, Vec::<Range<usize>>::new());
    for (at, token) in tokens.iter().enumerate() {
        if token.is("(") {
            opens.push(at);
        } else if token.is(")") {
            last_open = opens.pop();
        } else if at >= 2 && token.is_any(&METHODS) && tokens[at - 1].is(".") {
            let open = last_open.filter(|_| tokens[at - 2].is(")"));
            let start = match &tokens[..open.unwrap_or(at - 1)] {
                [.., delay, _] if delay.is("##") => open,
                [.., dot, name] if dot.is(".") && name.is_name() => None,
                [before @ .., package, colons, name] if colons.is("::") => library
                    .find(Some(&package.text), &name.text)?
                    .filter(|it| !it.is_let)
                    .map(|_| before.len()),
                [before @ .., name] if name.is_name() => {
                    library.find(None, &name.text)?.filter(|it| !it.is_let).map(|_| before.len())
                }
                _ => open,
            };
            let Some(start) = start else { continue };
            calls.truncate(calls.partition_point(|call| call.end <= start));
            calls.push(start..at + 1);
        }
    }
    Ok(calls)
}

impl<'t> Parser<'_, 't> {
    /// The declaration whose name is at the start.
    pub fn named(&self, rest: Rest) -> Result<Option<(String, Declaration<'t>)>> {
        let (package, name) = match rest {
            [package, colons, name, ..] if colons.is("::") => (Some(&*package.text), name),
            [name, ..] if name.is_name() => (None, name),
            _ => return Ok(None),
        };
        Ok(self.library.find(package, &name.text)?.map(|found| (name.text.to_string(), found)))
    }

    pub fn instance(
        &mut self,
        rest: &mut Rest<'_, 't>,
        name: &str,
        of: &Declaration<'t>,
    ) -> Result<Instance<'t>> {
        *rest = &rest[if rest.len() > 2 && rest[1].is("::") { 3 } else { 1 }..];
        let has_arguments = rest.first().is_some_and(|next| next.is("("));
        let arguments = if has_arguments { bracketed(rest, "(")? } else { &[] };
        let instance = of.instance(name, arguments, self.prefix, &mut self.spec.variables)?;
        let initial: usize = instance.initial.iter().map(|(_, value)| value.len()).sum();
        self.tokens += 1 + of.formals.len() + of.body.len().max(instance.body.len()) + initial;
        if self.tokens > MAX_TOKENS { too_long() } else { Ok(instance) }
    }

    /// The assignments after a sequence.
    pub fn items<'a>(&mut self, tree: Tree, items: impl Iterator<Item = Rest<'a, 't>>) -> Result<Tree>
    where
        't: 'a,
    {
        let mut values = Vec::new();
        for item in items.filter(|item| item.first().is_none_or(|first| !first.text.starts_with('$'))) {
            let find =
                |name: &Token| self.spec.variables.iter().position(|variable| name.is(&variable.alias));
            let word = |text: String| Token::new(text, item[0].place);
            let (variable, value) = match item {
                [name, op, value @ ..] if op.is("=") => (find(name), value.to_vec()),
                [name, op] | [op, name] if op.is_any(&["++", "--"]) => {
                    (find(name), vec![name.clone(), word(op.text[1..].into()), word("1".into())])
                }
                [name, op, value @ ..] if op.is_any(&ASSIGNMENTS) && !op.is("<=") => {
                    let head = [name.clone(), word(op.text.replace('=', "")), word("(".into())];
                    (find(name), [&head, value, &[word(")".into())]].concat())
                }
                _ => (None, Vec::new()),
            };
            let Some(variable) = variable else {
                let text = join(item);
                return unsupported(format!("`{text:.60}`, which does not assign all of a local variable"));
            };
            self.operator()?;
            values.push(self.leaf(Purpose::Value(variable), Some(self.spec.last_clock(&tree)), &value)?);
        }
        Ok(if values.is_empty() { tree } else { Tree::Unary(Unary::Assign(values), tree.into()) })
    }

    /// Adds an expression as a leaf, and returns its index. Equal expressions on one clock are one leaf.
    pub fn leaf(&mut self, purpose: Purpose, clock: Option<usize>, given: Rest<'_, 't>) -> Result<usize> {
        let mut tokens = Vec::new();
        self.expand(given, &mut tokens)?;
        if tokens.is_empty() {
            return expected("an expression", &[]);
        }
        let mut at = 0;
        while let Some(call) = (at..tokens.len()).find(|&at| tokens[at].is_any(&SAMPLED)) {
            at = closing(&tokens, call + 1).unwrap_or(tokens.len());
            self.refuse_variables(&tokens[call..at], &format!("`{}`", tokens[call].text))?;
        }
        let is_equal =
            |leaf: &Leaf| (leaf.purpose, leaf.clock) == (purpose, clock) && is_same(&leaf.tokens, &tokens);
        Ok(self.spec.leaves.iter().position(is_equal).unwrap_or_else(|| {
            self.spec.leaves.push(Leaf { purpose, clock, tokens });
            self.spec.leaves.len() - 1
        }))
    }

    /// Refuses local variables in `tokens`. Only an attempt has them, so what lives outside attempts cannot read one.
    pub fn refuse_variables(&self, tokens: Rest, place: &str) -> Result<()> {
        match self.spec.variables.iter().find(|variable| tokens.iter().any(|it| it.is(&variable.alias))) {
            Some(variable) => unsupported(format!("the local variable `{}` in {place}", variable.name)),
            None => Ok(()),
        }
    }

    /// Puts in the body of each `let`. A call of a sequence's method stays, for the caller to give it a value.
    fn expand(&mut self, tokens: Rest<'_, 't>, result: &mut Vec<Token<'t>>) -> Result<()> {
        self.descend()?;
        let (mut rest, calls) = (tokens, method_calls(tokens, self.library)?);
        while let Some(first) = rest.first() {
            let at = tokens.len() - rest.len();
            if let Ok(length) = calls.binary_search_by_key(&at, |call| call.start).map(|it| calls[it].len()) {
                let call;
                (call, rest) = rest.split_at(length);
                self.refuse_variables(call, "a sequence whose end point is read")?;
                result.extend_from_slice(call);
                continue;
            }
            match self.named(if is_member(tokens, at) { &[] } else { rest })? {
                None => result.extend(rest.split_off_first().cloned()),
                Some((name, declaration)) if declaration.is_let => {
                    let body = self.instance(&mut rest, &name, &declaration)?.body;
                    result.push(Token::new("(", first.place));
                    self.expand(&body, result)?;
                    result.push(Token::new(")", first.place));
                }
                Some((name, _)) => return unsupported(format!("the sequence `{name}` inside an expression")),
            }
        }
        self.depth -= 1;
        Ok(())
    }
}
