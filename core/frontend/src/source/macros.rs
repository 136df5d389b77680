//! Text macros. All that one expands to is placed where it is used.

use std::collections::HashMap;
use std::rc::Rc;

use cairn_sva::token::{Gap, Place, Token, closing, join, split, tokens};

use super::preprocess::Input;
use super::rewrite::tokens_at;
use super::{MAX_NESTING, MAX_TOKENS, Texts};
use crate::Error;

/// The longest token that pasting or quoting makes.
const MAX_PASTED: usize = 1 << 16;

struct Macro<'t> {
    /// The formal arguments, each with its default, or `None` if the macro takes no brackets.
    formals: Option<Vec<(String, Option<Vec<Token<'t>>>)>>,
    body: Vec<Token<'t>>,
}

pub struct Macros<'t> {
    texts: &'t Texts,
    known: HashMap<String, Rc<Macro<'t>>>,
    /// The tokens that have been read or made, where a long one counts as several.
    spent: usize,
}

impl<'t> Macros<'t> {
    pub fn new(texts: &'t Texts) -> Macros<'t> {
        Macros { texts, known: HashMap::new(), spent: 0 }
    }

    pub fn has(&self, name: &str) -> bool {
        self.known.contains_key(name.trim_start_matches('\\')) || ["__FILE__", "__LINE__"].contains(&name)
    }

    pub fn set(&mut self, name: &str, value: Option<&'t str>) {
        let definition = |text| Macro { formals: None, body: tokens(text, 0).collect() };
        match value {
            Some(text) => self.known.insert(name.into(), definition(text).into()),
            None => self.known.remove(name.trim_start_matches('\\')),
        };
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }

    pub fn spend(&mut self, count: usize, place: Place) -> Result<(), Error> {
        self.spent += count;
        if self.spent <= MAX_TOKENS {
            return Ok(());
        }
        Err(self.texts.fault(place, format!("the sources are over the limit of {MAX_TOKENS} tokens")))
    }

    /// Defines a macro. `line` is all that follows the name.
    pub fn define(&mut self, name: &Token, line: Vec<Token<'t>>) -> Result<(), Error> {
        self.spend(line.len(), name.place)?;
        let malformed = || {
            self.texts.fault(name.place, format!("the arguments of the macro `{}` are malformed", name.text))
        };
        let mut definition = Macro { formals: None, body: line };
        if definition.body.first().is_some_and(|open| open.is("(") && open.gap == Gap::None) {
            let close = closing(&definition.body, 0).ok_or_else(malformed)?;
            let formal = |tokens: &[Token<'t>]| match tokens {
                [name] => Ok((name.text.to_string(), None)),
                [name, equals, default @ ..] if equals.is("=") => {
                    Ok((name.text.to_string(), Some(default.to_vec())))
                }
                _ => Err(malformed()),
            };
            let formals = split(&definition.body[1..close], ",").into_iter().map(formal);
            definition.formals = Some(formals.collect::<Result<_, _>>()?);
            definition.body.drain(..=close);
        }
        self.known.insert(name.text.trim_start_matches('\\').into(), definition.into());
        Ok(())
    }

    /// Expands the macros that are known, and leaves other directives as they are. It also leaves a macro whose
    /// arguments are yet to come, and all that follows a change to the macros.
    pub fn expand_all(&mut self, tokens: Vec<Token<'t>>, depth: usize) -> Result<Vec<Token<'t>>, Error> {
        let (mut input, mut output) = (Input::default(), Vec::new());
        input.push(tokens.into_iter());
        while let Some(token) = input.take() {
            let (name, first) = (token.text.strip_prefix('`').filter(|name| self.has(name)), output.len());
            let has_formals =
                name.and_then(|name| self.known.get(name)).is_some_and(|it| it.formals.is_some());
            if name.is_some() && !(has_formals && input.peek().is_none()) {
                output.extend(self.expand(&token, &mut input, depth + 1)?);
                input.peek().into_iter().for_each(|next| next.gap = next.gap.max(Gap::Seam));
            } else {
                output.push(token);
            }
            if output[first..].iter().any(|it| it.is_any(&["`define", "`undef", "`undefineall"])) {
                break;
            }
        }
        output.extend(std::iter::from_fn(|| input.take()));
        Ok(output)
    }

    /// Expands one macro, whose arguments it takes from `input`.
    pub fn expand(
        &mut self,
        call: &Token,
        input: &mut Input<'t>,
        depth: usize,
    ) -> Result<Vec<Token<'t>>, Error> {
        let (name, place) = (&call.text[1..], call.place);
        let Some(definition) = self.known.get(name).cloned() else {
            let at = self.texts.location(place);
            let text = if name == "__LINE__" { at.line.to_string() } else { format!("{:?}", at.file) };
            return Ok(vec![Token::new(text, place)]);
        };
        if depth > MAX_NESTING {
            let what = format!(
                "the macro `{name}` uses itself, or is nested deeper than the limit of {MAX_NESTING} levels"
            );
            return Err(self.texts.fault(place, what));
        }
        let actuals = match &definition.formals {
            Some(formals) => self.actuals(call, formals, input, depth)?,
            None => HashMap::new(),
        };
        let mut body: Vec<Token> = Vec::new();
        let mut seam = Gap::None;
        for token in &definition.body {
            let gap = if token.gap == Gap::Continuation { Gap::Line } else { token.gap.max(seam) };
            let (first, formal) = (body.len(), token.text.strip_prefix('`').unwrap_or(&token.text));
            let actual = actuals.get(formal).filter(|_| formal == token.text || !self.has(formal));
            let made = actual.map_or(std::slice::from_ref(token), Vec::as_slice);
            self.spend(made.iter().map(|token| 1 + token.text.len() / 32).sum(), place)?;
            body.extend(made.iter().map(|token| Token { place, ..token.clone() }));
            seam = if actual.is_some() { Gap::Seam } else { Gap::None };
            match body.get_mut(first) {
                Some(first) if actual.is_some() && formal != token.text => {
                    *first = Token::new(format!("`{}", first.text), place)
                }
                Some(first) => first.gap = gap.max(seam),
                None => seam = gap.max(seam),
            }
        }
        let mut body = self.expand_all(body, depth)?;
        if body.iter().any(|token| token.text.ends_with("`\"") || token.is("``")) {
            body = self.expand_all(self.paste(body)?, depth)?;
        }
        body.iter_mut().take(1).for_each(|first| first.gap = call.gap.max(Gap::Seam));
        Ok(body)
    }

    fn actuals<'f>(
        &mut self,
        call: &Token,
        formals: &'f [(String, Option<Vec<Token<'t>>>)],
        input: &mut Input<'t>,
        depth: usize,
    ) -> Result<HashMap<&'f str, Vec<Token<'t>>>, Error> {
        let texts = self.texts;
        let fault = |what: &str| texts.fault(call.place, format!("the macro `{}` {what}", &call.text[1..]));
        input.take().filter(|open| open.is("(")).ok_or_else(|| fault("needs its arguments in brackets"))?;
        let (mut inside, mut nesting) = (Vec::new(), 1);
        loop {
            let token = input.take().ok_or_else(|| fault("has no closing bracket"))?;
            self.spend(1, call.place)?;
            nesting += token.nesting();
            if nesting == 0 {
                break;
            }
            inside.push(Token { gap: token.gap.min(Gap::Space), ..token });
        }
        let given = split(&inside, ",");
        if given.len() > formals.len() {
            return Err(fault("is given too many arguments"));
        }
        let actual = |(place, (name, default)): (usize, &'f (String, Option<Vec<Token<'t>>>))| {
            let tokens = match (given.get(place), default) {
                (Some([]) | None, Some(default)) => default.clone(),
                (None, None) if place > 0 => return Err(fault(&format!("needs its argument `{name}`"))),
                (given, _) => given.map_or(Vec::new(), |tokens| tokens.to_vec()),
            };
            Ok((name.as_str(), self.expand_all(tokens, depth)?))
        };
        formals.iter().enumerate().map(actual).collect()
    }

    /// Joins the tokens around each ``` `` ```, and makes a string of those between two `` `" ``.
    fn paste(&self, body: Vec<Token<'t>>) -> Result<Vec<Token<'t>>, Error> {
        let (mut output, mut quote, mut joins) = (Vec::<Token>::new(), None, false);
        for mut token in body {
            let (place, is_tight) = (token.place, token.gap <= Gap::Seam);
            if token.is("``") {
                joins = is_tight;
                continue;
            } else if let Some(before) = token.text.strip_suffix("`\"").filter(|_| !token.is("`\\`\"")) {
                match quote.take() {
                    None => quote = Some((output.len(), token.gap)),
                    Some((start, gap)) => {
                        let mut inside = output.split_off(start.min(output.len()));
                        inside.iter_mut().filter(|it| it.gap == Gap::Seam).for_each(|it| it.gap = Gap::None);
                        let text = format!("\"{}{before}\"", join(&inside).replace("`\\`\"", "\\\""));
                        output.push(Token { text: text.into(), gap, place });
                    }
                }
            } else if let Some(left) = output.pop_if(|_| joins && is_tight && quote.is_none()) {
                let text = format!("{}{}", left.text, token.text);
                if text.starts_with("//") {
                    break;
                }
                let first = output.len();
                output.extend(tokens_at(&text, place));
                output[first..].iter_mut().take(1).for_each(|first| first.gap = left.gap);
            } else {
                token.gap = token.gap.max(if joins { Gap::Seam } else { Gap::None });
                output.push(token);
            }
            joins = false;
            if output.last().is_some_and(|last| last.text.len() > MAX_PASTED) {
                let what = format!("a macro makes a token of over {MAX_PASTED} bytes");
                return Err(self.texts.fault(place, what));
            }
        }
        // A comment that pasting has opened.
        while let Some(open) = output.iter().position(|token| token.text.starts_with("/*"))
            && let Some(length) =
                output[open..].windows(2).position(|pair| pair[0].text.ends_with('*') && pair[1].is("/"))
        {
            output.drain(open..open + length + 2);
        }
        Ok(output)
    }
}
