//! What is left of a sequence after one cycle, and of the local variables in each of its threads.

use cairn_model::{NodeId, Op, UnaryOp};
use rustc_hash::FxHashSet;

use super::Obstacle;
use super::derive::{Derived, Deriver, Halt, too_large};
use super::flow::Variables;
use super::term::{Seq, Sequence, Terms, Values};

/// The deepest recursion, which must fit into the stack of a plugin.
const MAX_DEPTH: usize = 600;

impl Deriver<'_> {
    /// Whether a sequence can match some cycles in which every condition is true.
    pub fn is_possible(&mut self, seq: Seq) -> Derived<bool> {
        if let Some(&known) = self.possible.get(&seq) {
            return Ok(known);
        }
        let valuation = self.valuation.take();
        let (mut path, mut seen) =
            (vec![(seq, self.threads(seq, Terms::KEPT)?)], FxHashSet::from_iter([seq]));
        while let Some((_, threads)) = path.last_mut() {
            match threads.pop() {
                None => drop(path.pop()),
                Some((rest, _))
                    if self.terms.may_be_empty(rest) || self.possible.get(&rest) == Some(&true) =>
                {
                    break;
                }
                Some((rest, _)) if self.possible.contains_key(&rest) || !seen.insert(rest) => {}
                Some((rest, _)) => path.push((rest, self.threads(rest, Terms::KEPT)?)),
            }
        }
        self.valuation = valuation;
        match path.is_empty() {
            true => self.possible.extend(seen.into_iter().map(|seq| (seq, false))),
            false => self.possible.extend(path.into_iter().map(|(seq, _)| (seq, true))),
        }
        Ok(self.possible[&seq])
    }

    /// The ways in which a sequence may go on after this cycle. One that may be empty is a match.
    pub fn threads(&mut self, seq: Seq, values: Values) -> Derived<Vec<(Seq, Values)>> {
        if self.depth == MAX_DEPTH {
            return Err(Halt::Refuse(too_large()));
        }
        self.depth += 1;
        let threads = self.threads_by_form(seq, values);
        self.depth -= 1;
        threads
    }

    fn threads_by_form(&mut self, seq: Seq, values: Values) -> Derived<Vec<(Seq, Values)>> {
        use Sequence::*;
        let mut threads = Vec::new();
        match self.terms.sequence(seq).clone() {
            Empty => {}
            Cycle(condition) => {
                threads.extend(self.ask(condition, values)?.then_some((Terms::EMPTY, values)))
            }
            Sampled(tick, condition) => match self.ask(tick, values)? {
                true => threads.extend(self.ask(condition, values)?.then_some((Terms::EMPTY, values))),
                false => threads.push((seq, values)),
            },
            Concat(a, b) => {
                threads = self.threads_within(a, values, |rest| Concat(rest, b))?;
                if self.terms.may_be_empty(a) {
                    threads.extend(self.threads(b, values)?);
                }
            }
            Fuse(a, b) => {
                for (rest, values) in self.threads(a, values)? {
                    threads.push((self.terms.seq(Fuse(rest, b)), values));
                    if self.terms.may_be_empty(rest) {
                        threads.extend(self.threads(b, values)?);
                    }
                }
            }
            Either(choices) => {
                self.charge(choices.len())?;
                for choice in choices {
                    threads.extend(self.threads(choice, values)?);
                }
            }
            ref op @ (Intersect(a, b) | And(a, b)) => {
                let first = self.threads(a, values)?;
                if first.is_empty() && !self.terms.may_be_empty(a) {
                    return Ok(first);
                }
                let sides = [first, self.threads(b, values)?];
                if let And(..) = op {
                    let alone = sides.iter().zip([b, a]).filter(|(_, other)| self.terms.may_be_empty(*other));
                    threads.extend(alone.flat_map(|(own, _)| own));
                }
                for &left in &sides[0] {
                    for &right in &sides[1] {
                        self.charge(2 + self.terms.variables.len())?;
                        let both =
                            if let And(..) = op { And(left.0, right.0) } else { Intersect(left.0, right.0) };
                        threads.push((self.terms.seq(both), self.merge(values, left, right)?));
                    }
                }
            }
            // The best future is free to leave out an earlier match (F.5.2).
            FirstMatch(inner) if self.valuation.is_none() => threads = self.threads(inner, values)?,
            FirstMatch(inner) => {
                let all = self.threads(inner, values)?;
                let matches = all.iter().filter(|it| self.terms.may_be_empty(it.0));
                threads.extend(matches.map(|it| (Terms::EMPTY, it.1)));
                if threads.is_empty() && !all.is_empty() {
                    let values =
                        self.agree(&all.iter().map(|it| (it.1, Variables::MAX)).collect::<Vec<_>>())?;
                    let rest = self.terms.seq(Either(all.into_iter().map(|it| it.0).collect()));
                    threads.push((self.terms.seq(FirstMatch(rest)), values));
                }
            }
            Repeat(inner, min, max) => {
                let again = self.terms.seq(Repeat(inner, min.saturating_sub(1), max.map(|max| max - 1)));
                threads = self.threads_within(inner, values, |rest| Concat(rest, again))?;
            }
            Assign(inner, variable, value) => {
                for (rest, values) in self.threads(inner, values)? {
                    if self.terms.may_be_empty(rest) {
                        self.charge(self.terms.variables.len())?;
                        let mut assigned = self.terms.values(values).to_vec();
                        assigned[variable] = self.terms.evaluate(value, values);
                        let assigned =
                            if self.valuation.is_some() { self.terms.with_values(assigned) } else { values };
                        threads.push((Terms::EMPTY, assigned));
                    }
                    if rest != Terms::EMPTY {
                        threads.push((self.terms.seq(Assign(rest, variable, value)), values));
                    }
                }
            }
        }
        self.charge(1 + threads.len())?;
        threads.retain(|&(rest, _)| rest != Terms::NEVER);
        threads.sort();
        threads.dedup();
        Ok(threads)
    }

    fn threads_within(
        &mut self,
        seq: Seq,
        values: Values,
        around: impl Fn(Seq) -> Sequence,
    ) -> Derived<Vec<(Seq, Values)>> {
        let mut threads = self.threads(seq, values)?;
        for (rest, _) in &mut threads {
            *rest = self.terms.seq(around(*rest));
            self.charge(1)?;
        }
        Ok(threads)
    }

    pub fn ask(&mut self, condition: NodeId, values: Values) -> Derived<bool> {
        let Some(valuation) = &self.valuation else { return Ok(true) };
        let condition = self.terms.evaluate(condition, values);
        let (node, is_negated) = match self.terms.model.op(condition) {
            Op::Const(value) => return Ok(!value.is_zero()),
            &Op::Unary(UnaryOp::Not, node) => (node, true),
            _ => (condition, false),
        };
        valuation.get(&node).map(|&known| known != is_negated).ok_or(Halt::Ask(node))
    }

    /// Merges the values that two operands have assigned while running side by side.
    fn merge(&mut self, before: Values, left: (Seq, Values), right: (Seq, Values)) -> Derived<Values> {
        let cares = |(rest, values): (Seq, Values)| {
            let pairs = self.terms.values(values).iter().zip(self.terms.values(before));
            let changed: Variables =
                (0..).zip(pairs).filter(|(_, (new, old))| new != old).map(|(bit, _)| 1 << bit).sum();
            (values, changed | self.terms.facts(rest).flow.needs)
        };
        let (left, right) = (cares(left), cares(right));
        self.agree(&[(before, !(left.1 | right.1)), left, right])
    }

    /// The one value of each variable that all who read it have. A monitor has one register for it.
    pub fn agree(&mut self, readers: &[(Values, Variables)]) -> Derived<Values> {
        if readers.iter().all(|&(values, _)| values == Terms::KEPT) {
            return Ok(Terms::KEPT);
        }
        self.charge(readers.len() * self.terms.variables.len())?;
        let mut agreed = self.terms.variables.clone();
        for (variable, value) in agreed.iter_mut().enumerate() {
            let readers = readers.iter().filter(|(_, reads)| reads >> variable & 1 == 1);
            let mut values = readers.map(|&(values, _)| self.terms.values(values)[variable]);
            *value = values.next().unwrap_or(*value);
            if values.any(|other| other != *value) {
                let what = "a local variable that has several values at once in one attempt";
                return Err(Halt::Refuse(Obstacle::Unsupported(what.into())));
            }
        }
        Ok(self.terms.with_values(agreed))
    }
}
