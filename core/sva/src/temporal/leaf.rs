//! The ordinary expressions of a property, its assignments, and the names in them that stand for more.

use super::declaration::Instance;
use super::parser::{MAX_TOKENS, Parser, Rest, bracketed, expected, is_member, too_long};
use super::tree::{Tree, Unary};
use super::{Declaration, Leaf, Purpose, Result, unsupported};
use crate::token::{ASSIGNMENTS, Token, closing, join};

/// The functions that read an earlier cycle.
pub const SAMPLED: [&str; 5] = ["$past", "$rose", "$fell", "$stable", "$changed"];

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
            values.push(self.leaf(Purpose::Value(variable), &value)?);
        }
        Ok(if values.is_empty() { tree } else { Tree::Unary(Unary::Assign(values), tree.into()) })
    }

    /// Adds an expression as a leaf, and returns its index. Equal expressions are one leaf.
    pub fn leaf(&mut self, purpose: Purpose, given: Rest<'_, 't>) -> Result<usize> {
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
        let is_equal = |leaf: &Leaf| {
            leaf.purpose == purpose
                && leaf.tokens.iter().map(|it| &it.text).eq(tokens.iter().map(|it| &it.text))
        };
        Ok(self.spec.leaves.iter().position(is_equal).unwrap_or_else(|| {
            self.spec.leaves.push(Leaf { purpose, tokens });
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

    /// Puts in the body of each `let`.
    fn expand(&mut self, tokens: Rest<'_, 't>, result: &mut Vec<Token<'t>>) -> Result<()> {
        self.descend()?;
        let mut rest = tokens;
        while let Some(first) = rest.first() {
            match self.named(if is_member(tokens, tokens.len() - rest.len()) { &[] } else { rest })? {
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
