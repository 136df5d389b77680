//! Conflict-driven clause learning, as in MiniSat (Eén and Sörensson, SAT 2003).

use super::clauses::{BINARY, Watch};
use super::*;

/// How far the reasons of a learnt literal are followed, to see whether the others imply it.
const DEEPEST: u32 = 24;

impl Solver {
    /// Searches from the first level, until there is an answer or `conflicts` are spent.
    pub(super) fn search(&mut self, mut conflicts: u64) -> Option<bool> {
        self.core.clear();
        self.backtrack(0);
        if self.clauses.is_untidy() && !self.is_refuted {
            let values = &self.values;
            self.pace.charge(self.clauses.tidy(|lit| values[lit.code()] == TRUE));
        }
        while !self.is_refuted {
            let conflict =
                if self.marks.is_empty() { self.propagate::<true>() } else { self.propagate::<false>() };
            match (conflict, self.assumptions.get(self.marks.len())) {
                (Some(_), _) if self.marks.is_empty() => self.is_refuted = true,
                (Some(conflict), _) => {
                    self.learn(conflict);
                    conflicts = conflicts.saturating_sub(1);
                }
                (None, _) if conflicts == 0 => return None,
                (None, Some(&assumption)) if self.values[assumption.code()] == FALSE => {
                    self.blame(assumption);
                    break;
                }
                (None, Some(&assumption)) => {
                    self.marks.push(self.trail.len());
                    if self.values[assumption.code()] != TRUE {
                        self.assign(assumption, NO_REASON);
                    }
                }
                (None, None) => {
                    let Some(variable) = self.choose() else { return Some(true) };
                    self.marks.push(self.trail.len());
                    self.assign(Lit::of(variable).is(self.phases[variable]), NO_REASON);
                }
            }
        }
        Some(false)
    }

    #[inline]
    pub(super) fn assign(&mut self, lit: Lit, reason: Ref) {
        (self.values[lit.code()], self.values[(!lit).code()]) = (TRUE, FALSE);
        (self.levels[lit.variable()], self.reasons[lit.variable()]) = (self.marks.len() as u32, reason);
        self.trail.push(lit);
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        let Some(&mark) = self.marks.get(level) else { return };
        for &lit in &self.trail[mark..] {
            self.values[2 * lit.variable()..][..2].fill(OPEN);
            self.phases[lit.variable()] = !lit.is_negated();
            if self.order.is_filled && !(self.logic.len()..=self.switch.variable()).contains(&lit.variable())
            {
                self.order.offer(lit.variable());
            }
        }
        self.trail.truncate(mark);
        self.marks.truncate(level);
        (self.propagated, self.order.cursor) = (mark, 0);
    }

    #[inline]
    fn choose(&mut self) -> Option<usize> {
        let is_open = |variable: usize| self.values[2 * variable] == OPEN;
        if !std::mem::replace(&mut self.order.is_filled, true) {
            self.scope
                .iter()
                .map(|&it| it as usize)
                .filter(|&it| is_open(it))
                .for_each(|it| self.order.offer(it));
            self.pace.charge(self.scope.len());
        }
        while let Some(variable) = self.order.hottest() {
            if is_open(variable) {
                return Some(variable);
            }
        }
        self.order.cursor += self.scope[self.order.cursor..].iter().position(|&it| is_open(it as usize))?;
        Some(self.scope[self.order.cursor] as usize)
    }

    /// Draws the consequences of the trail, and gives a clause that it makes false. Those of the first level last, so
    /// they go beyond the scope.
    pub(super) fn propagate<const EVERYWHERE: bool>(&mut self) -> Option<Ref> {
        let is_done = |value: u8| if EVERYWHERE { value == TRUE } else { value & 1 == 1 };
        let (mut conflict, mut ticks, level) = (None, 0, self.marks.len() as u32);
        let (values, block) = (&mut self.values[..], &mut self.clauses.block[..]);
        while let Some(&lit) = self.trail.get(self.propagated).filter(|_| conflict.is_none()) {
            self.propagated += 1;
            let (fallen, mut kept, mut place) = (!lit, 0, 0);
            let mut list = std::mem::take(&mut self.clauses.watches[fallen.code()]);
            let watches = &mut list[..];
            ticks += 2 + watches.len();
            while let Some(&watch) = watches.get(place) {
                (watches[kept], place, kept) = (watch, place + 1, kept + 1);
                let (mut other, clause) = (watch.blocker, watch.clause & !BINARY);
                if is_done(values[other.code()]) {
                    continue;
                }
                if watch.clause & BINARY == 0 {
                    ticks += 1;
                    let range = Clauses::range(block, clause);
                    let [first, second, rest @ ..] = &mut block[range] else { unreachable!("it has three") };
                    other = Lit(first.0 ^ second.0 ^ fallen.0);
                    watches[kept - 1].blocker = other;
                    if is_done(values[other.code()]) {
                        continue;
                    }
                    if let Some(free) = rest.iter_mut().find(|it| values[it.code()] != FALSE) {
                        (*first, *second, *free, kept) = (other, *free, fallen, kept - 1);
                        self.clauses.watches[second.code()].push(Watch { clause, blocker: other });
                        continue;
                    }
                }
                if values[other.code()] == FALSE {
                    conflict = Some(clause);
                    watches.copy_within(place.., kept);
                    kept += watches.len() - place;
                    break;
                }
                (values[other.code()], values[(!other).code()]) = (TRUE, FALSE);
                (self.levels[other.variable()], self.reasons[other.variable()]) = (level, clause);
                self.trail.push(other);
            }
            list.truncate(kept);
            self.clauses.watches[fallen.code()] = list;
        }
        self.pace.charge(ticks);
        conflict
    }

    /// Learns the clause of the first unique implication point, and goes back to where it gives a value.
    fn learn(&mut self, mut clause: Ref) {
        let (level, mut learnt) = (self.marks.len() as u32, vec![Lit::FALSE]);
        let (mut pending, mut place, mut marked) = (0, self.trail.len(), Vec::new());
        loop {
            self.clauses.note_use(clause);
            for &lit in self.clauses.literals(clause) {
                let variable = lit.variable();
                if !self.seen[variable] && self.levels[variable] > 0 {
                    self.seen[variable] = true;
                    marked.push(variable);
                    self.order.bump(variable);
                    if self.levels[variable] == level { pending += 1 } else { learnt.push(lit) }
                }
            }
            place =
                self.trail[..place].iter().rposition(|it| self.seen[it.variable()]).expect("one is pending");
            pending -= 1;
            if pending == 0 {
                break;
            }
            clause = self.reasons[self.trail[place].variable()];
        }
        learnt[0] = !self.trail[place];
        let levels = learnt.iter().fold(0u64, |all, lit| all | 1 << (self.levels[lit.variable()] % 64));
        let (asserted, mut effort) = (learnt[0], 0);
        learnt.retain(|&lit| {
            let until = effort + 200;
            lit == asserted
                || !self.is_implied(lit.variable(), levels, DEEPEST, (&mut effort, until), &mut marked)
        });
        self.pace.charge(4 * marked.len() + effort + 20);
        marked.into_iter().for_each(|variable| self.seen[variable] = false);
        self.order.decay();

        let Some(latest) = (1..learnt.len()).max_by_key(|&it| self.levels[learnt[it].variable()]) else {
            self.backtrack(0);
            return self.assign(asserted, NO_REASON);
        };
        learnt.swap(1, latest);
        self.backtrack(self.levels[learnt[1].variable()] as usize);
        let kind = if learnt.contains(&!self.switch) { Kind::Temporary } else { Kind::Learnt };
        let clause = self.clauses.add(&learnt, kind);
        self.assign(asserted, clause);
    }

    /// Whether the seen variables force this one's value. Those that are found to be forced count as seen from then on.
    fn is_implied(
        &mut self,
        variable: usize,
        levels: u64,
        depth: u32,
        (effort, until): (&mut usize, usize),
        marked: &mut Vec<usize>,
    ) -> bool {
        let reason = self.reasons[variable];
        if reason == NO_REASON
            || depth == 0
            || *effort > until
            || levels >> (self.levels[variable] % 64) & 1 == 0
        {
            return false;
        }
        for place in Clauses::range(&self.clauses.block, reason) {
            let other = self.clauses.block[place].variable();
            *effort += 1;
            if other != variable && !self.seen[other] && self.levels[other] > 0 {
                if !self.is_implied(other, levels, depth - 1, (effort, until), marked) {
                    return false;
                }
                self.seen[other] = true;
                marked.push(other);
            }
        }
        true
    }

    /// Finds the assumptions that make this one false.
    fn blame(&mut self, assumption: Lit) {
        self.core.push(assumption);
        self.seen[assumption.variable()] = self.levels[assumption.variable()] > 0;
        for &lit in self.trail[self.marks.first().map_or(self.trail.len(), |&it| it)..].iter().rev() {
            let variable = lit.variable();
            match self.reasons[variable] {
                _ if !self.seen[variable] => continue,
                NO_REASON => self.core.push(lit),
                reason => {
                    for other in self.clauses.literals(reason).iter().map(|it| it.variable()) {
                        self.seen[other] = self.levels[other] > 0;
                    }
                }
            }
            self.seen[variable] = false;
        }
        self.core.sort_unstable();
    }
}
