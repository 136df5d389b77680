//! The values of a system's features in the sampled states.

use super::Samples;
use crate::Pace;
use crate::system::{Cube, Fact, System};
use cairn_model::Model;

/// For each fact, a bit for each sample in which it is true.
pub struct Table {
    rows: Vec<Vec<u64>>,
    all: Vec<u64>,
}

impl Table {
    pub async fn new(model: &Model, system: &System, samples: &mut Samples, pace: &Pace) -> Table {
        let (all, mut rows) = (super::bits(samples.len(), |_| true), Vec::new());
        for feature in &system.features {
            let ones = samples.column(model, feature.node, pace).bit(feature.bit);
            let zeros = ones.iter().zip(&all).map(|(ones, all)| all & !ones).collect();
            rows.extend([ones, zeros]);
            pace.spend(samples.len() / 4).await;
        }
        Table { rows, all }
    }

    pub fn empty(system: &System) -> Table {
        Table { rows: vec![Vec::new(); 2 * system.features.len()], all: Vec::new() }
    }

    fn row(&self, fact: Fact) -> &[u64] {
        &self.rows[fact.code()]
    }

    /// Whether a sampled state lies in the cube.
    pub fn meets(&self, cube: &[Fact], pace: &Pace) -> bool {
        self.inside(cube, pace).iter().any(|&block| block != 0)
    }

    /// Adds facts to a cube, the first ones for choice, so that no sampled state lies in it. Adds none if all would not do.
    pub fn exclude(&self, cube: &mut Cube, facts: &[Fact], pace: &Pace) {
        let (mut inside, before) = (self.inside(cube, pace), cube.len());
        for &fact in facts {
            if inside.iter().all(|&block| block == 0) {
                return;
            } else if inside.iter().zip(self.row(fact)).any(|(inside, row)| inside & !row != 0) {
                inside.iter_mut().zip(self.row(fact)).for_each(|(inside, row)| *inside &= row);
                cube.push(fact);
            }
            pace.charge(inside.len() / 4);
        }
        if inside.iter().any(|&block| block != 0) {
            cube.truncate(before);
        }
    }

    fn inside(&self, cube: &[Fact], pace: &Pace) -> Vec<u64> {
        let mut inside = self.all.clone();
        for &fact in cube {
            inside.iter_mut().zip(self.row(fact)).for_each(|(inside, row)| *inside &= row);
        }
        pace.charge(cube.len() * inside.len() / 8);
        inside
    }
}
