//! IEEE 1800, annex F, read as a program. It looks at a whole word, and knows nothing of automata.
//!
//! A word is some real letters and then, for ever, either the letter that satisfies every condition or the
//! one that satisfies none. On such words a weak and a strong sequence mean the same.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap as HashMap;

use super::property::{Bool, Logic, Pairing, Prop, Range, Seq, Value};

#[derive(Clone, Copy, Debug, Default)]
pub struct Letter {
    pub signals: [bool; 3],
    pub data: u8,
}

/// Each local variable, if it has a value.
type Context = [Option<u8>; 2];
/// The letter after a match, and the variables then.
type Ends = BTreeSet<(usize, Context)>;

/// The primitive sequences of F.3.2.
enum Core {
    Empty,
    Bool(Bool),
    /// One cycle, in which a variable is assigned.
    Assign(usize, Value),
    Concat(Node, Node),
    Fuse(Node, Node),
    Or(Node, Node),
    /// With the variables that each side assigns.
    Intersect([(Node, [bool; 2]); 2]),
    FirstMatch(Node),
    Plus(Node),
}

type Node = Rc<Core>;

fn or_empty(node: Node) -> Node {
    Core::Or(Core::Empty.into(), node).into()
}

fn concat(first: Node, second: Node) -> Node {
    Core::Concat(first, second).into()
}

fn repeat(node: Node, Range(min, max): Range) -> Node {
    let optional = match max {
        None => or_empty(Core::Plus(node.clone()).into()),
        Some(max) => (min..max).fold(Core::Empty.into(), |rest, _| or_empty(concat(node.clone(), rest))),
    };
    (0..min).fold(optional, |rest, _| concat(node.clone(), rest))
}

/// A condition on the clock that ticks when a signal is 1 (F.5.1).
fn sampled(condition: Bool, clock: Option<usize>) -> Node {
    let Some(clock) = clock else { return Core::Bool(condition).into() };
    let [waits, ticks] = [false, true].map(|value| sampled(Bool::Is(clock, value), None));
    concat(repeat(waits, Range(0, None)), Core::Fuse(ticks, sampled(condition, None)).into())
}

/// The derived forms of F.3.4.2.
fn clocked(seq: &Seq, clock: Option<usize>) -> Node {
    let (core, sampled) = (|seq| clocked(seq, clock), |condition| sampled(condition, clock));
    let gap = |range| repeat(sampled(Bool::Constant(true)), range);
    let (any, run) = (|| gap(Range(0, None)), |it| repeat(sampled(it), Range(0, None)));
    let negated = |condition| match condition {
        Bool::Constant(value) => Bool::Constant(!value),
        Bool::Is(signal, value) => Bool::Is(signal, !value),
        Bool::Saved(name, equal) => Bool::Saved(name, !equal),
        Bool::Either(..) | Bool::Both(..) => unreachable!("nothing waits for one"),
    };
    let goto = |it, range| repeat(concat(run(negated(it)), sampled(it)), range);
    match *seq {
        Seq::Bool(condition) => sampled(condition),
        Seq::Clocked(clock, ref inner) => clocked(inner, Some(clock)),
        Seq::Delay(None, range, ref second) => concat(gap(range), core(second)),
        Seq::Delay(Some(ref first), Range(min, max), ref second) => {
            let (first, second) = (core(first), core(second));
            let fused = Core::Fuse(first.clone(), second.clone()).into();
            let later = |min: usize| concat(first, concat(gap(Range(min - 1, max.map(|it| it - 1))), second));
            match (min, max) {
                (0, Some(0)) => fused,
                (0, _) => Core::Or(fused, later(1)).into(),
                _ => later(min),
            }
        }
        Seq::Repeat(ref inner, range) => repeat(core(inner), range),
        Seq::Goto(condition, range) => goto(condition, range),
        Seq::Scatter(condition, range) => concat(goto(condition, range), run(negated(condition))),
        Seq::Throughout(condition, ref inner) => {
            Core::Intersect([(run(condition), [false; 2]), (core(inner), assigned(inner))]).into()
        }
        Seq::Pair(ref left, pairing, ref right) => {
            let both = |l, r| Core::Intersect([(l, assigned(left)), (r, assigned(right))]).into();
            let (l, r) = (core(left), core(right));
            match pairing {
                Pairing::Or => Core::Or(l, r).into(),
                Pairing::Intersect => both(l, r),
                Pairing::Within => both(concat(any(), concat(l, any())), r),
                Pairing::And => {
                    Core::Or(both(concat(l.clone(), any()), r.clone()), both(l, concat(r, any()))).into()
                }
            }
        }
        Seq::FirstMatch(ref inner) => Core::FirstMatch(core(inner)).into(),
        Seq::Assign(ref inner, name, value) => {
            Core::Fuse(core(inner), Core::Assign(name, value).into()).into()
        }
    }
}

fn assigned(seq: &Seq) -> [bool; 2] {
    let either = |left: [bool; 2], right: [bool; 2]| [left[0] || right[0], left[1] || right[1]];
    match seq {
        Seq::Bool(_) | Seq::Goto(..) | Seq::Scatter(..) => [false; 2],
        Seq::Delay(Some(left), _, right) | Seq::Pair(left, _, right) => {
            either(assigned(left), assigned(right))
        }
        Seq::Delay(None, _, inner) | Seq::Repeat(inner, _) => assigned(inner),
        Seq::Throughout(_, inner) | Seq::FirstMatch(inner) | Seq::Clocked(_, inner) => assigned(inner),
        Seq::Assign(inner, name, _) => either(assigned(inner), [*name == 0, *name == 1]),
    }
}

/// Letters enough for any thread of the sequence that can match to do so.
fn reach(seq: &Seq) -> usize {
    let most = |Range(min, max): Range| max.unwrap_or(min + 2);
    match seq {
        Seq::Bool(_) => 1,
        Seq::Delay(first, range, second) => first.as_deref().map_or(1, reach) + most(*range) + reach(second),
        Seq::Repeat(inner, range) => most(*range).max(1) * reach(inner),
        Seq::Goto(_, range) | Seq::Scatter(_, range) => most(*range) + 1,
        Seq::Pair(left, _, right) => reach(left) + reach(right),
        Seq::Clocked(_, inner) => reach(inner),
        Seq::Throughout(_, inner) | Seq::FirstMatch(inner) | Seq::Assign(inner, ..) => reach(inner),
    }
}

pub struct Word<'w> {
    letters: &'w [Letter],
    /// By the address of the sequence, with the last letter that a match may need.
    cores: HashMap<*const Seq, (Node, usize)>,
    ends: HashMap<(*const Core, usize, Context), Rc<Ends>>,
    verdicts: HashMap<(*const Prop, usize, Context, bool), bool>,
}

impl<'w> Word<'w> {
    pub fn new(letters: &'w [Letter]) -> Word<'w> {
        Word { letters, cores: HashMap::default(), ends: HashMap::default(), verdicts: HashMap::default() }
    }

    /// The attempt from this letter is false even in the best future (F.5.3.2).
    pub fn fails(&mut self, prop: &Prop, at: usize) -> bool {
        !self.holds(prop, at, [None; 2], true)
    }

    /// It is true even in the worst future, and not vacuously so.
    pub fn covers(&mut self, prop: &Prop, at: usize) -> bool {
        self.holds(prop, at, [None; 2], false) && self.is_nonvacuous(prop, at, [None; 2])
    }

    /// Whether it admits an empty match, and whether it admits another.
    pub fn admits(seq: &Seq) -> (bool, bool) {
        let ends = Word::new(&[]).matches(seq, 0, [Some(0); 2], true);
        (ends.iter().any(|it| it.0 == 0), ends.iter().any(|it| it.0 > 0))
    }

    /// Whether a match from some letter ends with the last.
    pub fn ends_a_match(&mut self, seq: &Seq) -> bool {
        let real = self.letters.len();
        (0..real).any(|at| self.matches(seq, at, [None; 2], false).iter().any(|it| it.0 == real))
    }

    /// The word up to the first letter from `at` on that satisfies the condition of an abort, if one does.
    fn aborted(&self, at: usize, condition: Bool) -> Option<Word<'w>> {
        let end =
            (at..self.letters.len()).find(|&at| self.satisfies(at, condition, [None; 2]) == Some(true))?;
        Some(Word::new(&self.letters[..end]))
    }

    /// The branch of a `case` that a real letter selects.
    fn branch<'p>(
        &self,
        at: usize,
        arms: &'p [(Vec<u8>, Prop)],
        default: &'p Option<Box<Prop>>,
    ) -> Option<&'p Prop> {
        arms.iter()
            .find(|(labels, _)| labels.contains(&self.letters[at].data))
            .map(|it| &it.1)
            .or(default.as_deref())
    }

    fn satisfies(&self, at: usize, condition: Bool, context: Context) -> Option<bool> {
        let letter = self.letters.get(at)?;
        Some(match condition {
            Bool::Constant(value) => value,
            Bool::Is(signal, value) => letter.signals[signal] == value,
            Bool::Either(one, other) => letter.signals[one] || letter.signals[other],
            Bool::Both(one, other) => letter.signals[one] && letter.signals[other],
            Bool::Saved(name, equal) => (context[name].expect("it flows in") == letter.data) == equal,
        })
    }

    /// Tight satisfaction (F.5.5) in the best future, as far as `limit`.
    fn tight(&mut self, node: &Node, at: usize, context: Context, limit: usize) -> Rc<Ends> {
        let key = (Rc::as_ptr(node), at, context);
        if let Some(known) = self.ends.get(&key) {
            return known.clone();
        }
        let mut ends = Ends::new();
        match &**node {
            Core::Empty => ends.extend([(at, context)]),
            Core::Bool(_) | Core::Assign(..) if at >= limit => {}
            Core::Bool(condition) => {
                ends.extend(
                    self.satisfies(at, *condition, context).unwrap_or(true).then_some((at + 1, context)),
                );
            }
            Core::Assign(name, value) => {
                let mut after = context;
                after[*name] = Some(match (self.letters.get(at), value) {
                    (None, _) => 0,
                    (Some(letter), Value::Data) => letter.data,
                    (_, Value::Next(other)) => (context[*other].expect("it flows in") + 1) % 4,
                });
                ends.insert((at + 1, after));
            }
            Core::Concat(first, second) => {
                for &(middle, context) in &*self.tight(first, at, context, limit) {
                    ends.extend(&*self.tight(second, middle, context, limit));
                }
            }
            Core::Fuse(first, second) => {
                for &(middle, context) in self.tight(first, at, context, limit).iter().filter(|it| it.0 > at)
                {
                    ends.extend(
                        self.tight(second, middle - 1, context, limit).iter().filter(|it| it.0 >= middle),
                    );
                }
            }
            Core::Or(left, right) => {
                ends = &*self.tight(left, at, context, limit) | &*self.tight(right, at, context, limit);
            }
            Core::Intersect([(left, by_left), (right, by_right)]) => {
                let others = self.tight(right, at, context, limit);
                for &(end, own) in &*self.tight(left, at, context, limit) {
                    for (_, other) in others.range((end, [None; 2])..(end + 1, [None; 2])) {
                        let value = |name: usize| match (by_left[name], by_right[name]) {
                            (true, true) => None,
                            (true, false) => own[name],
                            (false, _) => other[name],
                        };
                        ends.insert((end, [value(0), value(1)]));
                    }
                }
            }
            // An earlier match counts only if the worst future has it too.
            Core::FirstMatch(inner) => {
                let all = self.tight(inner, at, context, limit);
                let first = all.first().map(|it| it.0).filter(|&end| end <= self.letters.len().max(at));
                ends.extend(all.iter().filter(|it| first.is_none_or(|first| it.0 == first)));
            }
            Core::Plus(inner) => {
                let mut open = vec![(at, context)];
                while let Some((at, context)) = open.pop() {
                    open.extend(
                        self.tight(inner, at, context, limit).iter().filter(|&&end| ends.insert(end)),
                    );
                }
            }
        }
        self.ends.entry(key).or_insert(ends.into()).clone()
    }

    fn matches(&mut self, seq: &Seq, at: usize, context: Context, is_best: bool) -> Ends {
        let real = self.letters.len();
        let (node, limit) =
            self.cores.entry(seq).or_insert_with(|| (clocked(seq, None), real + reach(seq) + 2)).clone();
        self.tight(&node, at, context, limit).iter().filter(|it| is_best || it.0 <= real).copied().collect()
    }

    /// Where what follows `|->` or `|=>` starts. The letters of the future are all alike, so one stands for all.
    fn starts(&mut self, seq: &Seq, is_next: bool, at: usize, context: Context, is_best: bool) -> Ends {
        let real = self.letters.len();
        let ends = self.matches(seq, at, context, is_best).into_iter();
        let ends = ends.map(|(end, context)| (end + usize::from(is_next), context));
        ends.filter(|it| it.0 > at && (is_best || it.0 <= real))
            .map(|it| (real.min(it.0 - 1), it.1))
            .collect()
    }

    fn window(&self, at: usize, Range(min, max): Range) -> std::ops::RangeInclusive<usize> {
        let real = self.letters.len();
        real.min(at + min)..=max.map_or(real, |max| real.min(at + max))
    }

    /// Neutral satisfaction (F.5.6).
    fn holds(&mut self, prop: &Prop, at: usize, context: Context, is_best: bool) -> bool {
        let key = (prop as *const Prop, at, context, is_best);
        if let Some(&known) = self.verdicts.get(&key) {
            return known;
        }
        let real = self.letters.len();
        let holds = |this: &mut Self, prop: &Prop, at| this.holds(prop, at, context, is_best);
        let broken = |this: &mut Self, prop: &Prop| !this.holds(prop, at, context, !is_best);
        let verdict = match prop {
            Prop::Seq(_, seq) => self.matches(seq, at, context, is_best).iter().any(|it| it.0 > at),
            Prop::Not(inner) => broken(self, inner),
            Prop::Logic(p, Logic::And, q) => holds(self, p, at) && holds(self, q, at),
            Prop::Logic(p, Logic::Or, q) => holds(self, p, at) || holds(self, q, at),
            Prop::Logic(p, Logic::Implies, q) => broken(self, p) || holds(self, q, at),
            Prop::Logic(p, Logic::Iff, q) => {
                (broken(self, p) || holds(self, q, at)) && (broken(self, q) || holds(self, p, at))
            }
            Prop::If(condition, then, other) => match self.satisfies(at, *condition, context) {
                Some(true) => holds(self, then, at),
                Some(false) => other.as_ref().is_none_or(|other| holds(self, other, at)),
                None => {
                    is_best || holds(self, then, at) && other.as_ref().is_none_or(|it| holds(self, it, at))
                }
            },
            Prop::Case(arms, default) if at < real => {
                self.branch(at, arms, default).is_none_or(|it| holds(self, it, at))
            }
            Prop::Case(arms, default) => {
                is_best || arms.iter().map(|it| &it.1).chain(default.as_deref()).all(|it| holds(self, it, at))
            }
            Prop::Abort { accepts, condition, inner } => match self.aborted(at, *condition) {
                Some(mut before) => before.holds(inner, at, context, *accepts),
                None => holds(self, inner, at),
            },
            Prop::Suffix { first, for_all, is_next, then } => {
                let mut starts = self.starts(first, *is_next, at, context, is_best != *for_all).into_iter();
                let follows = |(at, context)| self.holds(then, at, context, is_best);
                if *for_all { starts.all(follows) } else { starts.any(follows) }
            }
            Prop::Next(count, inner) => holds(self, inner, real.min(at + count)),
            Prop::Always(range, inner) => self.window(at, *range).all(|at| holds(self, inner, at)),
            Prop::Eventually(range, inner) => self.window(at, *range).any(|at| holds(self, inner, at)),
            Prop::Until { holds: p, is_strong, overlaps, end } => {
                let decided = (at..=real).find_map(|at| match (holds(self, p, at), holds(self, end, at)) {
                    (true, ends) => ends.then_some(true),
                    (false, ends) => Some(ends && !overlaps),
                });
                decided.unwrap_or(!is_strong)
            }
        };
        *self.verdicts.entry(key).or_insert(verdict)
    }

    /// 16.14.8, as far as the real letters show it.
    fn is_nonvacuous(&mut self, prop: &Prop, at: usize, context: Context) -> bool {
        let counts = |this: &mut Self, prop: &Prop, at| this.is_nonvacuous(prop, at, context);
        let holds = |this: &mut Self, prop: &Prop, at| this.holds(prop, at, context, false);
        let broken = |this: &mut Self, prop: &Prop, at| !this.holds(prop, at, context, true);
        let stop = |counts: bool, goes_on: bool| (counts || !goes_on).then_some(counts);
        match prop {
            _ if at >= self.letters.len() => false,
            Prop::Seq(..) => true,
            Prop::Not(inner) => counts(self, inner, at),
            Prop::Logic(p, Logic::Implies, q) => {
                holds(self, p, at) && counts(self, p, at) && counts(self, q, at)
            }
            Prop::Logic(p, _, q) => counts(self, p, at) || counts(self, q, at),
            Prop::If(condition, then, _) if self.satisfies(at, *condition, context) == Some(true) => {
                counts(self, then, at)
            }
            Prop::If(_, _, other) => other.as_ref().is_some_and(|other| counts(self, other, at)),
            Prop::Case(arms, default) => {
                self.branch(at, arms, default).is_some_and(|it| counts(self, it, at))
            }
            Prop::Abort { condition, inner, .. } => {
                let word = &mut self.aborted(at, *condition).unwrap_or_else(|| Word::new(self.letters));
                counts(word, inner, at) && (holds(word, inner, at) || broken(word, inner, at))
            }
            Prop::Suffix { first, is_next, then, .. } => {
                let starts = self.starts(first, *is_next, at, context, false);
                starts.into_iter().any(|(at, context)| self.is_nonvacuous(then, at, context))
            }
            Prop::Next(count, inner) => counts(self, inner, at + count),
            Prop::Always(range, p) => {
                self.window(at, *range).find_map(|at| stop(counts(self, p, at), holds(self, p, at)))
                    == Some(true)
            }
            Prop::Eventually(range, p) => {
                self.window(at, *range).find_map(|at| stop(counts(self, p, at), broken(self, p, at)))
                    == Some(true)
            }
            Prop::Until { holds: p, overlaps, end, .. } => {
                let found = (at..self.letters.len()).find_map(|at| {
                    let counts = counts(self, p, at) || !overlaps && counts(self, end, at);
                    stop(counts, holds(self, p, at) && broken(self, end, at))
                });
                found == Some(true)
            }
        }
    }
}
