//! Named sequences, properties and `let`s, and their bodies with the actual arguments put in.

use super::case::list;
use super::flow::Variables;
use super::parser::{MAX_TOKENS, is_member, too_long};
use super::{Result, Variable, malformed, unsupported};
use crate::token::{Gap, Token, closing, join, split};

#[derive(Clone, Debug, Default)]
pub struct Declaration<'t> {
    pub is_let: bool,
    /// The tokens between the brackets after the declaration's name.
    pub formals: Vec<Token<'t>>,
    /// The body, with its local variables and without the last `;`.
    pub body: Vec<Token<'t>>,
}

/// The declarations that a property can see.
pub trait Library<'t> {
    fn find(&self, package: Option<&str>, name: &str) -> Result<Option<Declaration<'t>>>;
}

impl<'t> Library<'t> for () {
    fn find(&self, _: Option<&str>, _: &str) -> Result<Option<Declaration<'t>>> {
        Ok(None)
    }
}

/// One use of a declaration.
pub(super) struct Instance<'t> {
    pub body: Vec<Token<'t>>,
    /// The local variables that start with a value.
    pub initial: Vec<(usize, Vec<Token<'t>>)>,
}

/// A formal argument or a local variable.
struct Item<'a, 't> {
    ty: &'a [Token<'t>],
    name: &'a Token<'t>,
    value: Option<&'a [Token<'t>]>,
}

/// What stands for a name, and the type that it is cast to.
type Binding<'a, 't> = (&'a str, Vec<Token<'t>>, &'a [Token<'t>]);

const MAX_FORMALS: usize = 256;
const EDGES: [&str; 3] = ["posedge", "negedge", "edge"];
const UNTYPED: [&str; 4] = ["untyped", "sequence", "property", "event"];

impl<'t> Declaration<'t> {
    /// The statements that declare local variables, and the rest of the body.
    pub fn parts(&self) -> (Vec<&[Token<'t>]>, &[Token<'t>]) {
        // A `case` has semicolons of its own.
        let end = self.body.iter().position(|token| token.is("case")).unwrap_or(self.body.len());
        let mut statements = split(&self.body[..end], ";");
        let start = end - statements.pop().map_or(0, <[Token]>::len);
        (statements, &self.body[start..])
    }

    /// Expands one use. Its local variables are added to `variables`, with aliases that start with `prefix`.
    pub(super) fn instance(
        &self,
        name: &str,
        arguments: &[Token<'t>],
        prefix: &str,
        variables: &mut Vec<Variable<'t>>,
    ) -> Result<Instance<'t>> {
        let (formals, actuals) = (items(&self.formals)?, list(arguments));
        if formals.len() > MAX_FORMALS {
            return unsupported(format!("`{name}`, which has over {MAX_FORMALS} arguments"));
        }
        let is_named = |actual: &[Token]| {
            actual.len() > 3
                && actual[0].is(".")
                && actual[2].is("(")
                && closing(actual, 2) == Some(actual.len() - 1)
        };
        let is_known =
            |actual: &&[Token]| !is_named(actual) || formals.iter().any(|it| actual[1].text == it.name.text);
        if actuals.len() > formals.len() || !actuals.iter().all(is_known) {
            return malformed(format!("`{name}` is given an argument that it does not have"));
        }
        let named = Vec::from_iter(actuals.iter().filter(|actual| is_named(actual)));
        let (mut bindings, mut initial) = (Vec::new(), Vec::new());
        let mut declare = |item: &Item<'_, 't>, ty, value: Option<Vec<Token<'t>>>| {
            if variables.len() == Variables::BITS as usize {
                return unsupported(format!("it has over {} local variables", Variables::BITS));
            }
            let alias = format!("\\{prefix}v{}", variables.len());
            initial.extend(value.map(|value| (variables.len(), value)));
            variables.push(Variable { name: item.name.text.to_string(), alias: alias.clone(), ty });
            Ok(vec![Token::new(alias, item.name.place)])
        };
        for (place, formal) in formals.iter().enumerate() {
            let by_name = named.iter().filter(|actual| actual[1].text == formal.name.text);
            let by_place = actuals.get(place).copied().filter(|actual| !is_named(actual));
            let mut given = by_name.map(|actual| &actual[3..actual.len() - 1]).chain(by_place);
            let (given, None) = (given.next(), given.next()) else {
                return malformed(format!("`{name}` is given `{}` twice", formal.name.text));
            };
            let Some(actual) = given.into_iter().chain(formal.value).find(|it| !it.is_empty()) else {
                return malformed(format!("`{name}` needs its argument `{}`", formal.name.text));
            };
            bindings.push(match formal.ty {
                [_, direction, ..] if direction.is_any(&["output", "inout"]) => {
                    return unsupported(format!("the `local {}` argument of `{name}`", direction.text));
                }
                [local, ty @ ..] if local.is("local") => {
                    let ty = ty.iter().filter(|token| !token.is("input")).cloned().collect();
                    (&*formal.name.text, declare(formal, ty, Some(actual.to_vec()))?, &[][..])
                }
                [kind] if kind.is_any(&UNTYPED) => (&*formal.name.text, actual.to_vec(), &[][..]),
                ty => (&*formal.name.text, actual.to_vec(), ty),
            });
        }
        let (statements, body) = self.parts();
        for statement in statements {
            for item in items(statement)? {
                let ty: Vec<_> = item.ty.iter().filter(|token| !token.is("var")).cloned().collect();
                let value = item.value.map(|value| substitute(value, &bindings)).transpose()?;
                let alias = declare(&item, substitute(&ty, &bindings)?, value)?;
                bindings.push((&*item.name.text, alias, &[]));
            }
        }
        Ok(Instance { body: substitute(body, &bindings)?, initial })
    }
}

/// Parses formal arguments or local variables. A name with no type has that of the one before it.
fn items<'a, 't>(tokens: &'a [Token<'t>]) -> Result<Vec<Item<'a, 't>>> {
    let mut last: &[Token] = &[];
    let item = |part: &'a [Token<'t>]| {
        let head = split(part, "=").first().copied().unwrap_or_default();
        let Some((name, ty)) = head.split_last().filter(|(name, _)| name.is_name()) else {
            return unsupported(format!("the declaration `{}` in a named property", join(part)));
        };
        last = if ty.is_empty() { last } else { ty };
        Ok(Item { ty: last, name, value: part.get(head.len() + 1..) })
    };
    split(tokens, ",").into_iter().map(item).collect()
}

fn substitute<'t>(tokens: &[Token<'t>], bindings: &[Binding<'_, 't>]) -> Result<Vec<Token<'t>>> {
    let mut result = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let binding = bindings.iter().rfind(|(name, ..)| token.is(name));
        let Some((_, actual, ty)) = binding.filter(|_| !is_member(tokens, at)) else {
            result.push(token.clone());
            continue;
        };
        let next = tokens.get(at + 1).map_or("", |next| &next.text);
        let text = |text: &'static str| {
            text.split(' ').map(|word| Token::new(word, token.place)).collect::<Vec<_>>()
        };
        let before = at.checked_sub(1).map_or("", |before| &tokens[before].text);
        let is_event = actual[0].is_any(&EDGES) || EDGES.contains(&before) && is_path(actual);
        // Only one token after `##` is its count.
        let is_bare = is_path(actual) && (before != "##" || actual.len() == 1);
        let first = result.len();
        match ty {
            _ if is_event || (ty.is_empty() || next == ".") && is_bare => result.extend_from_slice(actual),
            [] => result.extend([text("("), actual.clone(), text(")")].concat()),
            _ => {
                let implicit =
                    if ty[0].is_any(&["[", "signed", "unsigned"]) { text("logic") } else { Vec::new() };
                let cast = [text("type ("), implicit, ty.to_vec(), text(") ' ("), actual.clone(), text(")")]
                    .concat();
                let is_plain = join(ty).ends_with(":0]") && ty.iter().filter(|it| it.is("[")).count() == 1;
                // slang takes a bare cast beside `==` for a comparison of types.
                let value = [text("( 1 ?"), cast.clone(), text(":"), cast.clone(), text(")")].concat();
                match next {
                    "[" if tokens.get(at + 2).is_some_and(|it| it.is_any(&["*", "=", "->", "+"])) => {
                        result.extend(value)
                    }
                    "[" if is_plain => result.extend([text("{"), cast, text("}")].concat()),
                    "[" | "." => {
                        return unsupported(format!("a select from the typed argument `{}`", token.text));
                    }
                    _ => result.extend(value),
                }
            }
        }
        result[first..].iter_mut().take(1).for_each(|first| first.gap = token.gap.max(Gap::Seam));
        if result.len() > MAX_TOKENS {
            return too_long();
        }
    }
    Ok(result)
}

/// Whether the tokens are a single one, or a name with selects. That needs no brackets, and can be selected from.
fn is_path(tokens: &[Token]) -> bool {
    let mut at = 1;
    while at < tokens.len() {
        at = match &*tokens[at].text {
            "." | "::" => at + 2,
            "[" if tokens.get(at + 1).is_some_and(|it| !it.is_any(&["*", "=", "->", "+"])) => {
                closing(tokens, at).unwrap_or(tokens.len()) + 1
            }
            _ => return false,
        };
    }
    true
}
