//! The clauses of one solver, in one block of memory, with the two literals by which each is watched.

use super::Lit;

/// A clause's place in the block.
pub type Ref = u32;

/// Before its literals a clause has its length, and its `Kind` or the time of its last use.
const HEADER: usize = 2;
const LASTING: u32 = u32::MAX;
const REMOVED: u32 = 0;
/// Marks a watch of a clause whose other literal is the blocker.
pub const BINARY: u32 = 1 << 31;
const FIRST_LIMIT: usize = 2000;

#[derive(Clone, Copy)]
pub struct Watch {
    pub clause: Ref,
    /// Another literal of the clause. While it is true, the clause needs no visit.
    pub blocker: Lit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Lasting,
    Learnt,
    /// It follows from the clause of one query, and goes with that.
    Temporary,
}

#[derive(Clone)]
pub struct Clauses {
    pub block: Vec<Lit>,
    /// For each literal, the clauses to visit when it becomes false.
    pub watches: Vec<Vec<Watch>>,
    learnt: Vec<Ref>,
    temporary: Vec<Ref>,
    /// How many learnt clauses there may be, and how much of the block is unused.
    limit: usize,
    waste: usize,
    time: u32,
}

impl Clauses {
    pub fn new(variables: usize) -> Clauses {
        let (block, learnt, temporary) = (Vec::new(), Vec::new(), Vec::new());
        let watches = vec![Vec::new(); 2 * variables];
        Clauses { block, watches, learnt, temporary, limit: FIRST_LIMIT, waste: 0, time: 1 }
    }

    #[inline]
    pub fn range(block: &[Lit], clause: Ref) -> std::ops::Range<usize> {
        let start = clause as usize + HEADER;
        start..start + block[clause as usize].code()
    }

    #[inline]
    pub fn literals(&self, clause: Ref) -> &[Lit] {
        &self.block[Clauses::range(&self.block, clause)]
    }

    /// Adds a clause of at least two literals, of which the first two are watched.
    pub fn add(&mut self, literals: &[Lit], kind: Kind) -> Ref {
        let clause = self.block.len() as Ref;
        self.time = (self.time + 1).min(LASTING - 1);
        self.block.extend(
            [literals.len() as u32, if kind == Kind::Lasting { LASTING } else { self.time }].map(Lit),
        );
        self.block.extend(literals);
        match kind {
            Kind::Lasting => {}
            Kind::Learnt => self.learnt.push(clause),
            Kind::Temporary => self.temporary.push(clause),
        }
        self.watch(clause);
        clause
    }

    #[inline]
    pub fn note_use(&mut self, clause: Ref) {
        let used = &mut self.block[clause as usize + 1].0;
        *used = self.time.max(*used);
    }

    pub fn drop_temporary(&mut self) {
        let mut watched = Vec::new();
        while let Some(clause) = self.temporary.pop() {
            let range = Clauses::range(&self.block, clause);
            watched.extend([self.block[range.start], self.block[range.start + 1]]);
            self.remove(clause);
        }
        watched.sort_unstable();
        watched.dedup();
        for lit in watched {
            let is_kept = |it: &Watch| self.block[(it.clause & !BINARY) as usize + 1].0 != REMOVED;
            self.watches[lit.code()].retain(is_kept);
        }
    }

    pub fn is_untidy(&self) -> bool {
        self.learnt.len() + self.temporary.len() > self.limit || self.waste > self.block.len() / 2
    }

    /// Forgets the learnt clauses that have been of least use, and those that `is_true` satisfies. No clause may be the
    /// reason for a value. Gives the work done.
    pub fn tidy(&mut self, is_true: impl Fn(Lit) -> bool) -> usize {
        if self.learnt.len() + self.temporary.len() > self.limit {
            // The query's own clause comes first.
            let learnt = self.learnt.iter().chain(self.temporary.iter().skip(1)).copied();
            let mut long = Vec::from_iter(learnt.filter(|&it| self.literals(it).len() > 2));
            let age = |it: Ref| u64::from(self.time - self.block[it as usize + 1].0);
            long.sort_by_key(|&it| age(it) * self.literals(it).len().min(30) as u64);
            long[long.len() / 2..].iter().for_each(|&clause| self.remove(clause));
            self.limit += FIRST_LIMIT / 8;
        }
        self.watches.iter_mut().for_each(Vec::clear);
        let (old, temporary) = (std::mem::take(&mut self.block), std::mem::take(&mut self.temporary));
        let mut clause = 0;
        (self.learnt, self.waste) = (Vec::new(), 0);
        while clause < old.len() {
            let (range, used) = (Clauses::range(&old, clause as Ref), old[clause + 1].0);
            let is_temporary = used != LASTING && temporary.binary_search(&(clause as Ref)).is_ok();
            if used != REMOVED && (is_temporary || !old[range.clone()].iter().any(|&lit| is_true(lit))) {
                let moved = self.block.len() as Ref;
                self.block.extend(&old[clause..range.end]);
                self.watch(moved);
                let list = if is_temporary { &mut self.temporary } else { &mut self.learnt };
                list.extend((used != LASTING).then_some(moved));
            }
            clause = range.end;
        }
        self.limit = self.limit.max((self.learnt.len() + self.temporary.len()) * 5 / 4);
        old.len()
    }

    fn remove(&mut self, clause: Ref) {
        self.waste += HEADER + self.literals(clause).len();
        self.block[clause as usize + 1].0 = REMOVED;
    }

    fn watch(&mut self, clause: Ref) {
        let literals = self.literals(clause);
        let (first, second) = (literals[0], literals[1]);
        let clause = if literals.len() == 2 { clause | BINARY } else { clause };
        self.watches[first.code()].push(Watch { clause, blocker: second });
        self.watches[second.code()].push(Watch { clause, blocker: first });
    }
}
