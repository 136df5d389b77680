//! Tells which of a design's own conditions random runs never meet, and what has to go a long way before they can.

mod condition;
mod sample;
mod way;

use cairn_sdk::Analyser;
use cairn_sdk::analyser::Miss;
use cairn_sdk::exchange::{Finding, Rare};
use cairn_sdk::model::Design;
use cairn_search::shape::Shape;
use cairn_search::wording::Wording;

use condition::{Condition, Kind};
use sample::Sample;
use way::{Way, Ways};

/// How many conditions are reported for each unit of effort: with a measure, and without.
const MEASURED: usize = 4;
const UNMEASURED: usize = 2;
/// How many conditions the solver is asked about for each unit of effort.
const ASKED: usize = 48;
/// An assumption stalls the runs if they break it in so many cycles of a hundred, even after their inputs are mended.
const STALLING_PERCENT: u32 = 50;

pub struct Rarity {
    design: &'static Design,
    wording: Wording<'static>,
    shape: Shape,
    effort: usize,
    conditions: Vec<Condition>,
    sample: Sample,
    /// Once the runs are over: the solver, and the conditions that they did not meet, the next one last.
    asking: Option<(Ways, Vec<usize>)>,
    rare: Vec<(usize, Option<Way>)>,
}

cairn_sdk::analyser!(Rarity);

impl Analyser for Rarity {
    fn start(Miss { job, goal, effort, .. }: Miss) -> Rarity {
        let (wording, shape) = (Wording::new(job), Shape::new(&job.model, [goal]));
        let (model, conditions) = condition::all(job, &wording, &shape, goal);
        Rarity {
            sample: Sample::new(Box::leak(Box::new(model)), &job.symbols, &shape, &conditions, effort),
            design: job,
            effort: effort as usize,
            asking: None,
            rare: Vec::new(),
            wording,
            shape,
            conditions,
        }
    }

    fn step(&mut self, work: u32) -> bool {
        if self.sample.go_on(work) {
            return true;
        }
        let (ways, unmet) = self.asking.get_or_insert_with(|| {
            let mut unmet = Vec::from_iter(self.sample.unmet().take(ASKED * self.effort));
            unmet.reverse();
            (Ways::new(self.sample.model), unmet)
        });
        let Some(place) = unmet.pop() else { return false };
        let condition = &self.conditions[place];
        if ways.is_possible(condition) {
            let way = ways.to(condition, &self.shape, &self.sample, &self.wording);
            let is_known = |way: &Way| self.rare.iter().flat_map(|it| &it.1).any(|known| known.is_like(way));
            if way
                .as_ref()
                .map_or(matches!(condition.kind, Kind::Written | Kind::Named), |way| !is_known(way))
            {
                self.rare.push((place, way));
            }
        }
        self.rare.iter().filter(|it| it.1.is_some()).count() < MEASURED * self.effort
    }

    fn stop(&mut self) -> Vec<Finding> {
        let finding = |(place, way): &(usize, Option<Way>)| {
            let Condition { text, at, written_as, .. } = &self.conditions[*place];
            let measure = way.as_ref().map(|way| way.measure.clone());
            Finding::Rare(Rare {
                condition: text.clone(),
                measure,
                check: written_as.clone(),
                at: at.clone(),
            })
        };
        let (measured, others): (Vec<_>, Vec<_>) = self.rare.iter().partition(|it| it.1.is_some());
        let rare = measured.into_iter().chain(others.into_iter().take(UNMEASURED * self.effort)).map(finding);
        let stalls = self.design.symbols.assumptions.iter().zip(self.sample.broken_percent());
        let stalls = stalls.filter(|&(_, percent)| percent >= STALLING_PERCENT);
        rare.chain(stalls.map(|(check, percent)| Finding::Stall { assumption: check.name.clone(), percent }))
            .collect()
    }
}
