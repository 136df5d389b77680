//! How the searching lanes share the cores.

use super::direct::is_short_of_file_depth;
use super::*;
use crate::tuning::shares::*;

const SEARCHING: [Lane; 5] = [Lane::Guided, Lane::Direct, Lane::Explore, Lane::Alone, Lane::Prove];
const BASELINE: [Lane; 3] = [Lane::Direct, Lane::Alone, Lane::Prove];

impl Planner<'_> {
    pub fn search(&self) -> Step {
        self.fill_core().unwrap_or_else(|| {
            match self.has_no_free_core() || self.is_searching() || self.hunt.has_failing_trace() {
                false => self.ask_llm(true).unwrap_or_else(|| self.end()),
                true => Step::Wait,
            }
        })
    }

    pub fn search_within_depth(&self) -> Step {
        self.fill_core().unwrap_or_else(|| if self.is_searching() { Step::Wait } else { self.end() })
    }

    /// The next step while a check is under way. Tasks go on, and all else waits for the check.
    pub fn beside_check(&self) -> Step {
        let waiting = self.open().find(|&id| self[id].granted_ms.is_none());
        let step = match self.hunt.graph.unruled() {
            _ if let Some(step) = self.urgent_turn() => Some(step),
            _ if self.hunt.is_import_due() => None,
            Some(waypoint) => Some(Step::Gate(waypoint)),
            None if self.is_winding_up() => waiting
                .map(|task| self.grant(task))
                .or_else(|| self.explain().filter(|_| self.has_spare_core())),
            None if self.hunt.open_llm_call().is_some() => self.ask_llm(false).or_else(|| self.fill_core()),
            None => self.fill_core(),
        };
        step.unwrap_or(Step::Wait)
    }

    /// The next step of the lane that is owed most, if a core is free.
    fn fill_core(&self) -> Option<Step> {
        if self.has_no_free_core() {
            return None;
        } else if self.hunt.design.selection.depth.is_some() {
            // The other lanes would look past the depth.
            return self.serve(Lane::Direct).or_else(|| self.serve(Lane::Explain));
        } else if let Some(step) = self.inquire_early() {
            return Some(step);
        }
        let mut lanes = if self.hunt.settings.baseline { BASELINE.to_vec() } else { SEARCHING.to_vec() };
        lanes.insert(0, Lane::Explain);
        let is_first_pass = self.has_untried_property();
        lanes.sort_by_cached_key(|&lane| self.standing(lane, is_first_pass));
        let step = lanes.into_iter().find_map(|lane| self.serve(lane));
        step.or_else(|| self.prove(true)).or_else(|| self.fill_in())
    }

    fn has_no_free_core(&self) -> bool {
        self.busy_cores(|_| true) >= self.hunt.run().jobs
    }

    pub fn grant(&self, task: TaskId) -> Step {
        let age = self.hunt.elapsed_ms();
        // An explorer's first turn is short, so that its length shows how long the model takes to read.
        let millis = match self[task].lane {
            Lane::Explore if self.hunt[task].spent_ms == 0 => TURN_MS.0,
            _ => (age / TURN_SHARE).clamp(TURN_MS.0, TURN_MS.1).max(age / OLD_TURN_SHARE),
        };
        self.placement(task).map_or(Step::Grant { task, millis }, |worker| Step::Place(task, worker))
    }

    /// A turn for an open task, if it has none and could begin at once.
    pub fn turn_for(&self, id: TaskId) -> Option<Step> {
        (self[id].granted_ms.is_none() && self.can_run(id)).then(|| self.grant(id))
    }

    /// A lane's standing: the lowest goes next. The direct lane gets its share whatever happens, and the others pay
    /// more for turns in which they get no further.
    fn standing(&self, lane: Lane, is_first_pass: bool) -> u64 {
        let spent = |lane| self.lanes.time_ms.get(&lane).copied().unwrap_or_default();
        let time =
            |lane| spent(lane).0 + self.open_in(lane).filter_map(|id| self[id].granted_ms).sum::<u64>();
        let paid = 1 + time(lane) + BARREN_PRICE * spent(lane).1;
        let all: u64 = SEARCHING.into_iter().map(time).sum();
        let (opening, gains) = (
            all.saturating_sub(OPENING_MS) / PROVER_SHARE,
            if is_first_pass { 0 } else { self.provers_gains(all) },
        );
        // What the provers gain later, all other lanes give up alike.
        let all = all - time(Lane::Prove).saturating_sub(opening);
        let direct_share = DIRECT_SHARE[usize::from(self.lanes.deepest >= DEEP_WAYPOINT)];
        match lane {
            Lane::Prove if time(lane) < opening + gains || self.hunt.lacks_long_run() => 0,
            Lane::Direct
                if time(lane) <= all - all / BESIDE_FILE_SHARE && is_short_of_file_depth(self.hunt) =>
            {
                0
            }
            Lane::Alone if time(lane) <= (all / ALONE_SHARE) << u32::from(is_first_pass) => 0,
            Lane::Explain if self.is_late_with_stories() => 0,
            Lane::Direct if is_first_pass && time(lane) > all / OPENING_SHARE => u64::MAX,
            Lane::Explain
                if time(lane) <= self.hunt.elapsed_ms() * self.width() as u64 / EXPLAINING_SHARE =>
            {
                0
            }
            Lane::Direct
                if time(lane) <= (all / OPENING_SHARE).max(all.saturating_sub(OPENING_MS) / direct_share) =>
            {
                0
            }
            // A person's hints are better bets than cairn's own.
            Lane::Guided if self.hunt.graph.waypoints().any(|(_, waypoint)| waypoint.is_hint()) => paid,
            Lane::Guided | Lane::Explore => UNHINTED_PRICE * paid,
            _ => u64::MAX,
        }
    }

    /// The time that the provers get beyond their first share, out of `all` the time so far.
    fn provers_gains(&self, all: u64) -> u64 {
        all.div_ceil(2).min(for_input(self.hunt, PROVER_OPENING_MS)) + self.lanes.credit_ms
    }

    fn serve(&self, lane: Lane) -> Option<Step> {
        let lasting = || self.open_in(lane).filter(|&id| !self.is_brief(id));
        let waiting = lasting().filter(|&id| self[id].granted_ms.is_none() && self.can_run(id));
        // A second explorer gets only the time that the first cannot use, and one from a deep state is the first.
        let is_shallow = |task: &TaskRecord| {
            task.job().is_none_or(|job| self.hunt.graph[job.start].cycles <= self.explorers_reach())
        };
        let next = waiting.min_by_key(|&id| match (lane, &self.hunt[id]) {
            (Lane::Explore, task) => u64::from(is_shallow(task)) << 32 | id.0 as u64,
            (Lane::Direct, task) if task.job().is_some_and(|job| !job.is_quiet) => LOUD_PRICE * task.spent_ms,
            (_, task) => task.spent_ms,
        });
        let is_wide = lane == Lane::Explore && self.hunt.elapsed_ms() > 2 * OPENING_MS;
        let (open, most) = (lasting().count(), self.width().div_ceil(if is_wide { 1 } else { 2 }));
        match (lane, next) {
            (Lane::Prove, _) => self.prove(false),
            (Lane::Direct, _) if let Some(step) = self.direct() => Some(step),
            (Lane::Explore, _)
                if self.unexplored_depths().is_some()
                    && let Some(step) = self.explore() =>
            {
                Some(step)
            }
            (Lane::Explore, _) if let Some(step) = self.explore_briefly() => Some(step),
            (_, Some(task)) => Some(self.grant(task)),
            (Lane::Guided, _) if open < most => self.agenda(),
            (Lane::Explore, _) if open < most => self.explore(),
            (Lane::Alone, _) if open < self.width() => self.alone(),
            (Lane::Explain, _) => self.explain(),
            _ => None,
        }
    }
}
