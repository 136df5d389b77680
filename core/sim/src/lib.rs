//! Computes many replicas of a circuit on the processor's widest vectors. This is the `sim` capability, whose rules
//! are in `wit/0.1.0/sim.wit`. It does only logic on bits, so the results are the same on every processor.

mod program;
mod slots;
mod vectors;

use program::Program;
use slots::{Slots, Store};
pub use vectors::Vectors;

/// The most literals that one call may name.
const MOST_LITERALS: usize = 1 << 22;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("its circuits are too large")]
    TooLarge,
    #[error("{0}")]
    Misuse(&'static str),
}

pub struct Circuit {
    program: Program,
    slots: Box<dyn Store>,
    /// The words of one value.
    words: usize,
}

impl Circuit {
    /// A circuit that takes at most `most_bytes`.
    pub fn new(
        stages: Vec<Vec<u32>>,
        visible: &[u32],
        replicas: u32,
        vectors: Vectors,
        most_bytes: usize,
    ) -> Result<Circuit, Refusal> {
        let (program, words) = (Program::new(stages, visible)?, replicas as usize / 64);
        let slots: Box<dyn Store> = match replicas {
            128 | 512 if program.bytes(words) > most_bytes => return Err(Refusal::TooLarge),
            128 => Box::new(Slots::<4>::new(program.slots, vectors)),
            512 => Box::new(Slots::<16>::new(program.slots, vectors)),
            _ => return Err(Refusal::Misuse("it asks for neither 128 nor 512 replicas")),
        };
        Ok(Circuit { program, slots, words })
    }

    pub fn bytes(&self) -> usize {
        self.program.bytes(self.words)
    }

    pub fn set(&mut self, literals: Vec<u32>, values: &[u64]) -> Result<(), Refusal> {
        if values.len() != literals.len() * self.words {
            return Err(Refusal::Misuse("it gives more or fewer values than literals"));
        } else if literals.iter().any(|&literal| literal < 2) {
            return Err(program::CONSTANT);
        }
        let literals = self.locate(literals)?;
        self.slots.set(&literals, values);
        Ok(())
    }

    pub fn run(&mut self, stage: u32) -> Result<(), Refusal> {
        let steps = self.program.stages.get(stage as usize);
        self.slots.run(steps.ok_or(Refusal::Misuse("it runs a stage that its circuit lacks"))?);
        Ok(())
    }

    pub fn get(&self, literals: Vec<u32>) -> Result<Vec<u64>, Refusal> {
        Ok(self.slots.get(&self.locate(literals)?))
    }

    pub fn any(&self, literals: Vec<u32>) -> Result<Vec<u64>, Refusal> {
        Ok(self.slots.any(&self.locate(literals)?))
    }

    pub fn numbers(&self, literals: Vec<u32>) -> Result<Vec<u64>, Refusal> {
        Ok(self.slots.numbers(&self.locate(literals)?))
    }

    /// Turns literals of wires into literals of slots.
    fn locate(&self, mut literals: Vec<u32>) -> Result<Vec<u32>, Refusal> {
        if literals.len() > MOST_LITERALS {
            return Err(Refusal::TooLarge);
        }
        for literal in &mut literals {
            let slot = self.program.slot_of(*literal / 2);
            *literal = 2 * slot.ok_or(Refusal::Misuse("it names a wire that is not visible"))? + *literal % 2;
        }
        Ok(literals)
    }
}
