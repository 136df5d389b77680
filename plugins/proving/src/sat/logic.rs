//! A circuit as clauses, each of which belongs to the variable that it helps to define.

use std::ops::Not;

use cairn_model::blast::{Circuit, Gate, Lit as Wire};

use crate::Pace;

/// A gate is merged into those that read it only if they are at most so many, with clauses of at most this length.
const MOST_READERS: usize = 6;
const LONGEST_CLAUSE: usize = 24;
const MOST_CLAUSES: usize = 32;

/// A variable or its negation. Variable 0 is always false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(pub u32);

impl Lit {
    pub const FALSE: Lit = Lit(0);
    /// Ends a clause in a definition.
    const END: Lit = Lit(u32::MAX);

    #[inline]
    pub fn of(variable: usize) -> Lit {
        Lit(2 * variable as u32)
    }

    #[inline]
    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn code(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// This literal if `value` is true, and its negation otherwise.
    #[inline]
    pub fn is(self, value: bool) -> Lit {
        Lit(self.0 ^ u32::from(!value))
    }
}

impl Not for Lit {
    type Output = Lit;

    #[inline]
    fn not(self) -> Lit {
        self.is(false)
    }
}

/// Sorted, so the variable that the clause defines comes last.
type Clause = Vec<Lit>;

/// Each variable is free, or a function of earlier ones.
pub struct Logic {
    clauses: Vec<Lit>,
    operands: Vec<u32>,
    /// Where the clauses and the operands of each variable begin.
    starts: Vec<(u32, u32)>,
    /// The variable of each of the circuit's gates that has one.
    variables: Vec<u32>,
}

impl Logic {
    /// The logic under `roots`. Those and the free gates get variables. Other gates are eliminated where that takes no
    /// more clauses (Eén and Biere, SAT 2005).
    pub async fn new(circuit: &Circuit, roots: &[Wire], pace: &Pace) -> Logic {
        let mut is_kept = vec![false; circuit.gate_count()];
        roots.iter().for_each(|root| is_kept[root.code() / 2] = true);
        let (mut is_used, mut definitions) = (is_kept.clone(), vec![Vec::new(); is_kept.len()]);
        let mut readers = vec![Vec::new(); is_kept.len()];
        is_used[0] = true;
        for (wire, gate) in circuit.gates().rev() {
            let place = wire.code() / 2;
            if is_used[place] {
                definitions[place] = define(wire, gate);
                for operand in operands(&definitions[place]) {
                    is_used[operand as usize] = true;
                    readers[operand as usize].push(place);
                }
                pace.spend(20).await;
            }
        }
        for gate in 0..is_kept.len() {
            if !is_kept[gate] && !definitions[gate].is_empty() {
                is_used[gate] = !eliminate(gate, &mut definitions, &mut readers);
                pace.spend(100).await;
            }
        }

        let (clauses, starts, variables) = (Vec::new(), vec![(0, 0)], vec![u32::MAX; is_used.len()]);
        let mut logic = Logic { clauses, operands: Vec::new(), starts, variables };
        for gate in (0..is_used.len()).filter(|&gate| is_used[gate]) {
            logic.variables[gate] = logic.len() as u32;
            let renamed = |lit: &Lit| Lit(2 * logic.variables[lit.variable()] + (lit.0 & 1));
            for clause in &definitions[gate] {
                logic.clauses.extend(clause.iter().map(renamed).chain([Lit::END]));
            }
            logic
                .operands
                .extend(operands(&definitions[gate]).iter().map(|&it| logic.variables[it as usize]));
            logic.starts.push((logic.clauses.len() as u32, logic.operands.len() as u32));
        }
        logic
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The literal of a root, or of a free gate under one.
    pub fn lit(&self, wire: Wire) -> Option<Lit> {
        let variable = self.variables[wire.code() / 2];
        (variable != u32::MAX).then(|| Lit(2 * variable + (wire.code() as u32 & 1)))
    }

    #[inline]
    pub fn operands(&self, variable: usize) -> &[u32] {
        &self.operands[self.starts[variable].1 as usize..self.starts[variable + 1].1 as usize]
    }

    /// The clauses that define a variable: the literal that each gives it, and those that must be false for that.
    #[inline]
    pub fn definition(&self, variable: usize) -> impl Iterator<Item = (Lit, &[Lit])> {
        let clauses = &self.clauses[self.starts[variable].0 as usize..self.starts[variable + 1].0 as usize];
        clauses.split(|&lit| lit == Lit::END).filter_map(|it| it.split_last()).map(|(&own, rest)| (own, rest))
    }

    /// Appends the variables under `roots` that `enter` accepts, operands first. It must accept none twice.
    #[inline]
    pub fn visit(
        &self,
        roots: impl IntoIterator<Item = Lit>,
        found: &mut Vec<u32>,
        mut enter: impl FnMut(usize) -> bool,
    ) {
        let mut stack = Vec::new();
        for root in roots {
            if enter(root.variable()) {
                stack.push((root.variable() as u32, self.operands(root.variable()).iter()));
            }
            while let Some((variable, operands)) = stack.last_mut() {
                match operands.find(|&&operand| enter(operand as usize)) {
                    Some(&operand) => stack.push((operand, self.operands(operand as usize).iter())),
                    None => {
                        found.push(*variable);
                        stack.pop();
                    }
                }
            }
        }
    }
}

fn define(wire: Wire, gate: Gate) -> Vec<Clause> {
    let clauses: &[&[Wire]] = match gate {
        Gate::False | Gate::Free => &[],
        Gate::And(a, b) => &[&[a, !wire], &[b, !wire], &[!a, !b, wire]],
        Gate::Xor(a, b) => &[&[a, b, !wire], &[!a, !b, !wire], &[!a, b, wire], &[a, !b, wire]],
        Gate::Ite(c, t, e) => &[&[!c, t, !wire], &[c, e, !wire], &[!c, !t, wire], &[c, !e, wire]],
    };
    clauses.iter().filter_map(|it| tidy(it.iter().map(|wire| Lit(wire.code() as u32)).collect())).collect()
}

/// The clause in order, unless it is always true.
fn tidy(mut clause: Clause) -> Option<Clause> {
    clause.sort_unstable();
    clause.dedup();
    clause.windows(2).all(|pair| pair[0] != !pair[1]).then_some(clause)
}

fn operands(definition: &[Clause]) -> Vec<u32> {
    let read = definition.iter().flat_map(|clause| &clause[..clause.len() - 1]);
    let mut operands = Vec::from_iter(read.map(|lit| lit.variable() as u32));
    operands.sort_unstable();
    operands.dedup();
    operands
}

/// Merges a gate into its readers, if that pays.
fn eliminate(gate: usize, definitions: &mut [Vec<Clause>], readers: &mut [Vec<usize>]) -> bool {
    if readers[gate].len() > MOST_READERS {
        return false;
    }
    let size = |all: &[Clause]| (all.len(), all.iter().map(Vec::len).sum::<usize>());
    let (mut before, mut after, mut merged) = (size(&definitions[gate]), (0, 0), Vec::new());
    for &reader in &readers[gate] {
        let Some(definition) = resolve(&definitions[reader], &definitions[gate], gate) else { return false };
        let (old, new) = (size(&definitions[reader]), size(&definition));
        (before, after) = ((before.0 + old.0, before.1 + old.1), (after.0 + new.0, after.1 + new.1));
        merged.push(definition);
    }
    if after.0 > before.0 || after.1 > before.1 + before.1 / 4 {
        return false;
    }
    let own = std::mem::take(&mut readers[gate]);
    own.iter().zip(merged).for_each(|(&reader, definition)| definitions[reader] = definition);
    definitions[gate].clear();
    true
}

/// A reader's clauses with the gate's in place of its variable, unless they are too many or too long.
fn resolve(reader: &[Clause], definition: &[Clause], gate: usize) -> Option<Vec<Clause>> {
    let mut all = Vec::new();
    for clause in reader {
        let Some(&pivot) = clause.iter().find(|lit| lit.variable() == gate) else {
            all.push(clause.clone());
            continue;
        };
        for other in definition.iter().filter(|other| other.last() == Some(&!pivot)) {
            all.extend(tidy(
                clause.iter().chain(other).copied().filter(|it| it.variable() != gate).collect(),
            ));
        }
        if all.len() > 2 * MOST_CLAUSES {
            return None;
        }
    }
    all.sort_by_key(Vec::len);
    let mut kept: Vec<Clause> = Vec::new();
    for clause in all {
        if !kept.iter().any(|shorter| shorter.iter().all(|lit| clause.contains(lit))) {
            kept.push(clause);
        }
    }
    (kept.len() <= MOST_CLAUSES && kept.iter().all(|it| it.len() <= LONGEST_CLAUSE)).then_some(kept)
}
