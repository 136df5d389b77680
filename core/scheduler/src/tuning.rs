//! Every constant of the scheduler, by the file of `lanes` that uses it. A share of `n` is one part in `n`.
//! None of them can change a verdict, or how a stored ledger reads. `docs/performance.md` says how to measure a change.

pub mod shares {
    /// A turn lasts this share of the hunt's age, within these limits.
    pub const TURN_SHARE: u64 = 24;
    pub const TURN_MS: (u64, u64) = (10, 400);
    /// A turn lasts at least this share of the hunt's age, so that a ledger grows with the logarithm of that.
    pub const OLD_TURN_SHARE: u64 = 600;
    /// The direct lane's share of all time after the opening: at first, and once a waypoint so many cycles deep is reached.
    pub const DIRECT_SHARE: [u64; 2] = [4, 8];
    pub const DEEP_WAYPOINT: u32 = 2000;
    /// The opening's length, and the direct lane's share of it.
    pub const OPENING_MS: u64 = 600;
    pub const OPENING_SHARE: u64 = 10;
    /// The share of all other lanes, until the direct lane has searched the depth of a SymbiYosys file.
    pub const BESIDE_FILE_SHARE: u64 = 3;
    /// The factor on the time of a direct search that lets an inferred reset come again, beside a quiet one.
    pub const LOUD_PRICE: u64 = 8;
    /// The share of time for the searches for one property alone, which is twice that until each property has had one.
    pub const ALONE_SHARE: u64 = 3;
    /// The share of all cores' time for explaining failures, while other properties are still hunted.
    pub const EXPLAINING_SHARE: u64 = 4;
    /// A turn that gets no further costs its lane so many times its length on top.
    pub const BARREN_PRICE: u64 = 2;
    /// The provers' share of all time after the opening. They also have half of the first moments, up to a time that is
    /// enough for most easy proofs.
    pub const PROVER_SHARE: u64 = 8;
    /// Each pair is for RTL, and then for a BTOR2 or AIGER model, which is as likely to be safe as not.
    pub const PROVER_OPENING_MS: [u64; 2] = [40, 160];
    /// The searches have stalled once they reach no new waypoint for this long, or for this share of the time until the last.
    pub const STALL_MS: [u64; 2] = [3000, 300];
    pub const STALL_SHARE: u64 = 2;
    /// How many eighths of the time the provers get on top while the searches have stalled, or if a proof is expected.
    pub const STALLED_EIGHTHS: [u64; 2] = [3, 5];
    pub const EXPECTED_EIGHTHS: u64 = 5;
    /// From this age on, the searches count as stalled whatever they reach, and the provers get so many eighths for any input.
    pub const STALLED_MS: u64 = 12_000;
    pub const OLD_EIGHTHS: u64 = 3;
    /// Going on from a deep waypoint takes long, so a stall counts a millisecond later for every so many of its cycles.
    pub const ONWARD_CYCLES_PER_MS: u64 = 2;
    pub const MOST_ONWARD_MS: u64 = 30_000;
    /// The factor on the time of the guided and exploring lanes. The guided lane does not pay it if it has hints.
    pub const UNHINTED_PRICE: u64 = 2;
}

pub mod planner {
    /// A plugin that has ended this many tasks in error gets no more.
    pub const MOST_ERRORS: u32 = 3;
    /// The share of a heuristic search's tries that let an inferred reset come again.
    pub const LOUD_SHARE: usize = 4;
    /// The time of a proposer that asks no LLM.
    pub const PROPOSAL_MS: u64 = 10_000;
}

pub mod direct {
    /// The direct search from an imported trace runs for this long before the one from reset begins.
    pub const HEAD_START_MS: u64 = 200;
}

pub mod alone {
    /// The time of a backend's first search for one property alone, which each later one doubles.
    pub const ALONE_MS: u64 = 40;
}

pub mod explore {
    /// One explorer in so many starts from reset, where there is an imported trace.
    pub const EXPLORERS_PER_RESET: usize = 5;
    /// How long an explorer may find nothing new, times the next term of Luby's sequence.
    pub const PATIENCE_MS: u64 = 250;
    /// An explorer runs for no longer than this, or than all before it together.
    pub const EXPLORATION_MS: u64 = 3000;
    /// A brief explorer's time, the factor on it beside that of the lasting ones, and how many a round may have.
    pub const BRIEF_MS: u64 = 400;
    pub const BRIEF_PRICE: u64 = 2;
    pub const MOST_BRIEF: usize = 32;
    /// There are none if an explorer takes longer than `START_MS` to start, or once a waypoint lies `BRIEF_REACH` times as
    /// deep as explorers from reset get.
    pub const START_MS: u64 = 40;
    pub const BRIEF_REACH: u32 = 4;
    /// An explorer whose jobs are shorter than this on average has nothing to offer.
    pub const SHORTEST_MS: u64 = 20;
    /// A state so few cycles from reset is no help to an explorer.
    pub const NEAR_RESET: u32 = 16;
    /// A state so many cycles from reset gets an explorer at once, with a millisecond more for every so many of them.
    pub const DEEP_CYCLES: u32 = 512;
    pub const CYCLES_PER_MS: u64 = 10;
    /// How many waypoints an explorer watches.
    pub const WATCHED: usize = 8;
    /// What the guided lane adds to the cost of a state that an explorer has reached.
    pub const EXPLORED: u32 = 4;
}

pub mod guided {
    /// What each choice adds to the cost of a task.
    pub const STEP: u32 = 1;
    pub const PER_RANK: u32 = 2;
    pub const OUT_OF_ORDER: u32 = 2;
    pub const FAILED_PLAN: u32 = 2;
    pub const OTHER_START: u32 = 3;
    pub const ANALYSE_WAYPOINT: u32 = 3;
    pub const REPLAN: u32 = 3;
    pub const NEAR_MISS: u32 = 4;
    pub const UNPROMPTED: u32 = 12;
    pub const RETRY: u32 = 6;
    /// The cost of a start from reset, where there is an imported trace to go on from.
    pub const FROM_SCRATCH: u32 = 20;
    /// A pair is given up after so many rounds of all backends.
    pub const ROUNDS: usize = 10;
    /// Proposers are not asked for more candidates than this.
    pub const MOST_CANDIDATES: usize = 1000;
    /// A state may be doomed by its last cycles, so later rounds start so many cycles before it.
    pub const BACK_OFF: [u32; 4] = [0, 8, 24, 64];
    /// The first round's bound on a search for the target, and the first round's time, which each round doubles.
    pub const FIRST_BOUND: u32 = 24;
    pub const FIRST_MS: u64 = 150;
    /// The time of a search for the target from reset. It only prompts an analysis: the direct lane does it in earnest.
    pub const GLANCE_MS: u64 = 3;
    /// The first time of that search from a waypoint, where it is soon over or hopeless. Each round quadruples it.
    pub const LAST_STEP_MS: u64 = 25;
    /// A waypoint from a person or an LLM gets so many times the round's time, and more for a climb with no measure.
    pub const HINT_FACTOR: u64 = 2;
    pub const UNMEASURED_FACTOR: u64 = 8;
    /// A climb may take so many times its patience in all.
    pub const CLIMB_FACTOR: u64 = 32;
}

pub mod provers {
    /// An outside program is expensive to start. Beside cairn's own provers it waits until the round is this old, and its
    /// time counts so many times.
    pub const EXPENSIVE_MS: u64 = 10_000;
    pub const EXPENSIVE_PRICE: u64 = 3;
    /// Where a proof is expected, the target is most likely inductive or has helpers, which suits the first prover. This
    /// is the factor on the time of the others.
    pub const UNAIDED_PRICE: u64 = 2;
    /// The factor on a prover's time for smaller jobs than the whole target.
    pub const SIDE_PRICE: u64 = 12;
    /// That factor for the first prover, while a helper is undecided.
    pub const HELPER_PRICE: u64 = 3;
    /// The time of a first try at a smaller job, for a cheap plugin and an expensive one. Each later try doubles it.
    pub const FIRST_MS: [u64; 2] = [50, 1000];
    pub const ROUNDS: usize = 16;
    /// Searches miss a goal so many times before a prover is asked whether it can be reached at all.
    pub const MISSES: usize = 2;
    /// The most refuted waypoints among a job's invariants. It gets all helpers.
    pub const MOST_REFUTED: usize = 128;
}

pub mod helpers {
    /// Once the target is proved, the undecided helpers get this share of the hunt's age, or this long if that is more.
    pub const SETTLING_SHARE: u64 = 4;
    pub const SETTLING_MS: u64 = 1000;
}

pub mod questions {
    /// Antecedents get the rest of the budget where the verdict needs them. Otherwise they get this share of the hunt's
    /// age, and at least `ANTECEDENT_MS`. With no budget left they get `LEAST_ANTECEDENT_MS`.
    pub const ANTECEDENT_SHARE: u64 = 2;
    pub const ANTECEDENT_MS: u64 = 4000;
    pub const LEAST_ANTECEDENT_MS: u64 = 200;
    /// The share of time for antecedents while other assertions are still hunted.
    pub const EARLY_SHARE: u64 = 6;
    /// Somebody is waiting for the failure, so necessity gets this share of the hunt's age, within these limits.
    pub const NECESSITY_SHARE: u64 = 24;
    pub const NECESSITY_MS: (u64, u64) = (10, 2000);
    /// A first try has this share of a question's time, within these limits.
    pub const FIRST_SHARE: u64 = 4;
    pub const FIRST_MS: (u64, u64) = (5, 50);
    /// A try starts only if this share of its time is left.
    pub const LEAST_SHARE_OF_TRY: u64 = 2;
}

pub mod llm {
    /// Shallow bugs and easy proofs end a hunt before this, and so cost no call.
    pub const OPENING_MS: u64 = 500;
    /// The guided lane's time between two calls: at least `LEAST_MS` for each call so far, and at most `MOST_MS`.
    pub const LEAST_MS: u64 = 400;
    pub const MOST_MS: u64 = 20_000;
    /// The provers' time for a reply's helpers, before the next call.
    pub const PROVING_MS: u64 = 4000;
    /// A goal has had a fair try after so many misses: one by each kind of backend.
    pub const MISSES: usize = 3;
}

pub mod overconstraint {
    /// How many waypoints and dead starts of a hunt get an over-constraint check.
    pub const MOST_WAYPOINTS: usize = 16;
    pub const MOST_DEAD_STARTS: usize = 2;
}

pub mod retire {
    /// Shortening may go without a gain for this long, for this share of the round's age, or for a millisecond for
    /// every so many cycles, whichever is longest.
    pub const PATIENCE_MS: u64 = 120;
    pub const PATIENCE_SHARE: u64 = 16;
    pub const CYCLES_PER_MS: u64 = 200;
    /// Shortening may take so many times its patience in all.
    pub const SHORTENING_FACTOR: u64 = 8;
    /// A trace that an explorer found this quickly may have a much shorter rival, which no edit leads to.
    pub const QUICK_MS: u64 = 600;
    /// The rival of a trace that is no longer than this has at most so many times the time that the trace took.
    pub const FEW_CYCLES: u32 = 100;
    pub const FEW_CYCLES_FACTOR: u64 = 2;
    /// A rival has at most so many thirds of the trace's cycles.
    pub const RIVAL_THIRDS: u32 = 2;
    /// The time of each explorer that looks for a rival. Each success earns one more try, with the last of these times.
    pub const RIVAL_MS: [u64; 3] = [280, 200, 100];
    /// Among many properties, a failure within so few cycles is not shown to the proposers, and gets no rival.
    pub const SHALLOW_CYCLES: u32 = 32;
}

pub mod wind_up {
    /// Winding up may overrun the budget by this share of it, and each of its tasks has at least this long.
    pub const OVERTIME_SHARE: u64 = 12;
    pub const LEAST_MS: u64 = 1000;
    /// An explainer has this long or this share of the round's age, and a millisecond more for every so many cycles.
    pub const EXPLAINER_MS: u64 = 5000;
    pub const EXPLAINER_SHARE: u64 = 4;
    pub const EXPLAINED_CYCLES_PER_MS: u64 = 10;
}

pub mod workers {
    /// The time after a worker has come in which a job waits for the next worker rather than share one.
    pub const GATHERING_MS: u64 = 1000;
    /// A job may be what kills its worker, so a plugin's lost jobs are no longer run again once it has lost more than
    /// `MOST_LOSSES` that had run for less than `EARLY_LOSS_MS`.
    pub const MOST_LOSSES: usize = 8;
    pub const EARLY_LOSS_MS: u64 = 10_000;
}
