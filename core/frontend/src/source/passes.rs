//! A concurrent property in a procedural loop, whose attempts each keep the counters of their pass (IEEE 1800, 16.14.6.1).
//!
//! The property's wires go into generate loops of the same ranges, so that each pass has a monitor. In the procedural
//! loop, an immediate assertion compares the counters with a wire. Yosys unrolls it, which tells when each pass runs.

use cairn_sva::temporal::Obstacle;
use cairn_sva::token::{Place, Token, closing, join, split};

use super::Role;
use super::actions::bracketed;
use super::print::Piece;
use super::rewrite::{Rewriter, code};
use super::sampling::unsupported;
use super::scope::{Repetition, free};

/// What follows a counter's name in the name of its generate block, and comes before the number of a hook.
pub const PASS: &str = "$pass";
/// The width of a counter in the comparison.
pub const COUNTER_BITS: usize = 32;

/// A counter, and the three parts of a `for` that give its values.
pub struct Counter<'t> {
    name: Token<'t>,
    ty: Vec<Token<'t>>,
    header: [Vec<Token<'t>>; 3],
}

impl<'t> Counter<'t> {
    /// The counter of a `for`, from what is between its brackets.
    fn of_for(inside: &[Token<'t>]) -> Option<Counter<'t>> {
        let [start, condition @ [_, ..], step @ [_, ..]] = split(inside, ";")[..] else { return None };
        let [[ty @ .., name], first] = split(start, "=")[..] else { return None };
        let ty = Vec::from_iter(ty.iter().filter(|word| !word.is_any(&["automatic", "var"])).cloned());
        let is_stepped = step.iter().take(2).any(|token| token.text == name.text);
        let is_plain =
            !ty.is_empty() && is_stepped && [start, step].iter().all(|it| split(it, ",").len() == 1);
        is_plain.then(|| Counter {
            name: name.clone(),
            ty,
            header: [first, condition, step].map(<[_]>::to_vec),
        })
    }

    /// The counters of a `foreach`, from what is between its brackets.
    fn of_foreach(inside: &[Token<'t>]) -> Option<Vec<Counter<'t>>> {
        let (array, indices) = inside.split_at(inside.iter().rposition(|token| token.is("["))?);
        let named =
            (1..).zip(split(indices.get(1..indices.len() - 1)?, ",")).filter(|(_, it)| !it.is_empty());
        let counter = |(dimension, name): (u32, &[Token<'t>])| {
            let part = |pattern: String, parts: &[&[Token<'t>]]| code(name[0].place, &pattern, parts);
            let header = [
                part(format!("$low(%, {dimension})"), &[array]),
                part(format!("% <= $high(%, {dimension})"), &[name, array]),
                part("% ++".into(), &[name]),
            ];
            Counter { name: name[0].clone(), ty: part("int".into(), &[]), header }
        };
        Some(named.map(counter).collect())
    }

    /// The start of the generate loop, in whose body the counter is a parameter.
    fn opening(&self, hook: usize) -> Vec<Token<'t>> {
        let (name, place) = (&self.name.text, self.name.place);
        let genvar = format!("{name}$index{hook}");
        let [first, condition, step] = self.header.clone().map(|mut part| {
            let own = Vec::from_iter(free(&part).filter(|&at| part[at].is(name)));
            own.into_iter().for_each(|at| part[at].text = genvar.clone().into());
            part
        });
        // A genvar has 32 bits and a sign, and the counter may not. Beside `==`, slang takes a bare cast for a type.
        let typed = |value: &[Token<'t>]| code(place, "(0 ? 1'sb0 : type(%)'(%))", &[&self.ty, value]);
        let of_type = |token: &Token<'t>| {
            if token.is(&genvar) { typed(std::slice::from_ref(token)) } else { vec![token.clone()] }
        };
        let (first, condition) = (typed(&first), Vec::from_iter(condition.iter().flat_map(of_type)));
        let pattern = format!(
            "for (genvar {genvar} = %; %; %) begin : {name}{PASS}{hook} localparam % {name} = {genvar};"
        );
        code(place, &pattern, &[&first, &condition, &step, &self.ty])
    }
}

impl<'t> Rewriter<'_, 't> {
    /// The counters of the loops around the statement at hand, the outermost first.
    pub fn counters(&self) -> Result<Vec<Counter<'t>>, Obstacle> {
        let mut counters = Vec::new();
        for Repetition { header, changes_counter } in self.scopes.repetitions() {
            let own = match (&*header[0].text, bracketed(&header[1..])) {
                ("function" | "task", _) => return unsupported("a property in a task or a function"),
                ("for", Some(inside)) => Counter::of_for(inside).map(|counter| vec![counter]),
                ("foreach", Some(inside)) => Counter::of_foreach(inside),
                _ => None,
            };
            let is_fixed = |it: &Counter| {
                !it.name.text.starts_with('\\') && it.header.iter().all(|part| self.scopes.is_constant(part))
            };
            let Some(own) = own.filter(|own| !changes_counter && !own.is_empty() && own.iter().all(is_fixed))
            else {
                let text = join(header);
                return unsupported(format!(
                    "a property in the loop `{text:.60}`, which must declare its one counter and count between constants"
                ));
            };
            counters.extend(own);
        }
        Ok(counters)
    }

    /// Puts the items that are hoisted from `first` on into generate loops. Returns the hook of the wire that the
    /// counters are compared with, and the comparison.
    pub fn for_each_pass(
        &mut self,
        (hook, place): (usize, Place),
        counters: &[Counter<'t>],
        first: usize,
    ) -> (usize, Vec<Token<'t>>) {
        let (pass, wire) = self.hook(place, Role::Pass);
        let declaration =
            code(place, &format!("wire [{}:0] {wire};", COUNTER_BITS * counters.len() - 1), &[]);
        let openings = counters.iter().map(|counter| counter.opening(hook));
        let before: Vec<Piece> =
            [declaration].into_iter().chain(openings).map(|it| (it, Some(hook))).collect();
        self.hoisted.splice(first..first, before);
        self.hoisted.push((code(place, &"end ".repeat(counters.len()), &[]), Some(hook)));
        let values = Vec::from_iter(counters.iter().map(|it| format!("{COUNTER_BITS}'({})", it.name.text)));
        (pass, code(place, &format!("{{{}}} == {wire}", values.join(", ")), &[]))
    }

    /// A property without its `const'` casts, each of which must be of counters and constants.
    pub fn without_const_casts(&self, mut tokens: Vec<Token<'t>>) -> Result<Vec<Token<'t>>, Obstacle> {
        while let Some(at) = tokens.windows(2).position(|pair| pair[0].is("const") && pair[1].is("'")) {
            if !closing(&tokens, at + 2).is_some_and(|close| self.scopes.is_constant(&tokens[at + 2..=close]))
            {
                return unsupported("a `const'` cast of what is no loop counter");
            }
            tokens.drain(at..at + 2);
        }
        Ok(tokens)
    }
}
