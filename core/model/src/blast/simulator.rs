//! What a simulator of gates can do.

/// Many replicas of a circuit. The literals are [codes](super::Lit::code), and the rules are those of `sim.wit`.
pub trait Simulator {
    /// Gives each literal its value, which has a word for every 64 replicas.
    fn set(&mut self, literals: &[u32], values: &[u64]);
    /// Computes the gates of a stage.
    fn run(&mut self, stage: u32);
    fn get(&self, literals: &[u32]) -> Vec<u64>;
    /// The replicas in which any of the literals is 1.
    fn any(&self, literals: &[u32]) -> Vec<u64>;
    /// For each 64 literals, the least significant first, the number that they are in each replica.
    fn numbers(&self, literals: &[u32]) -> Vec<u64>;
}
