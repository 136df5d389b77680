//! The default scheduler's policies, with scripted backends on a virtual clock.

mod simulation;

use cairn_exchange::Outcome;
use cairn_hunt::PluginKind::{self, Climbing, Exhaustive, Explainer, Exploring, Proving, Shortening};
use cairn_hunt::{Event, JobKind, PluginRecord, Reason, Run, Vacuity, Verdict, WaypointId};
use serde_json::json;
use simulation::{Reply, Script, Simulation, plugin, run};

const NOTHING_IS_FOUND: Script = |_, _| Reply::Working(false);

fn plugins(more: &[(&str, PluginKind)]) -> Vec<PluginRecord> {
    [("bmc", Exhaustive), ("explore", Exploring)]
        .iter()
        .chain(more)
        .map(|&(name, kind)| plugin(name, kind))
        .collect()
}

#[test]
fn a_search_that_finds_nothing_keeps_every_core_busy_until_its_budget_is_spent() {
    for jobs in [1, 2] {
        let ended = Simulation::new(run(jobs, 30), plugins(&[]), NOTHING_IS_FOUND).finish();
        assert_eq!(ended.hunt.conclusion().reason, Reason::BudgetSpent);
        assert_eq!(ended.most_turns_at_once, jobs);
        assert_eq!(ended.hunt.elapsed_ms(), 30_000);
        assert!(ended.hunt.tasks.iter().map(|it| it.spent_ms).sum::<u64>() >= 30_000 * jobs as u64);
    }
}

#[test]
fn bounded_search_from_reset_gets_a_quarter_of_the_time() {
    let share = Simulation::new(run(1, 60), plugins(&[]), NOTHING_IS_FOUND).finish().share("direct");
    assert!((0.23..0.27).contains(&share), "{share}");
}

#[test]
fn the_provers_share_rises_once_the_searches_stall_and_sooner_for_a_model_than_for_rtl() {
    let share = |seconds, yosys: Option<&str>| {
        let mut hunt = Simulation::new(run(1, seconds), plugins(&[("induction", Proving)]), NOTHING_IS_FOUND);
        hunt.hunt.design.yosys = yosys.map(String::from);
        hunt.finish().share("prove")
    };
    let shares = [share(3, Some("yosys")), share(120, Some("yosys")), share(3, None), share(120, None)];
    let due = [0.09..0.16, 0.45..0.55, 0.65..0.78, 0.47..0.57];
    assert!(due.iter().zip(&shares).all(|(due, share)| due.contains(share)), "{shares:?}");
}

#[test]
fn a_lane_that_gets_further_is_given_more_than_one_that_does_not() {
    let explorers_advance: Script = |_, task| Reply::Working(task.notes["lane"] == "explore");
    let ratio = |script| {
        let ended = Simulation::new(run(1, 60), plugins(&[]), script).finish();
        ended.share("explore") / ended.share("guided")
    };
    let (level, favoured) = (ratio(NOTHING_IS_FOUND), ratio(explorers_advance));
    assert!((0.9..1.1).contains(&level) && (2.7..3.3).contains(&favoured), "{level} {favoured}");
}

#[test]
fn an_explorer_that_advances_for_ever_leaves_a_third_of_its_lane_to_a_few_brief_ones() {
    let brief = |seconds| {
        let ended = Simulation::new(run(1, seconds), plugins(&[]), |_, _| Reply::Working(true)).finish();
        let explorers = ended.hunt.tasks.iter().filter(|task| task.notes["lane"] == "explore");
        let (brief, lasting): (Vec<_>, Vec<_>) =
            explorers.partition(|it| it.notes["limits"]["total_ms"] == 400);
        let [own, other] = [&brief, &lasting].map(|jobs| jobs.iter().map(|it| it.spent_ms).sum::<u64>());
        (brief.len(), own as f64 / (own + other) as f64)
    };
    let ((_, share), (count, _)) = (brief(60), brief(600));
    assert!((0.3..0.36).contains(&share) && count == 32, "{share} {count}");
}

#[test]
fn brief_explorers_come_again_after_a_property_is_closed() {
    let first_fails_late: Script = |hunt, task| match task.job().map(|job| job.properties()) {
        Some([0, ..]) if hunt.elapsed_ms() > 20_000 => Reply::Reaches(12),
        _ => Reply::Working(true),
    };
    let ended = Simulation::with_properties(2, run(2, 60), plugins(&[]), first_fails_late).finish();
    let brief = ended.tasks_of("explore").into_iter().filter(|task| task.notes["lane"] == "explore");
    let brief = brief.filter(|task| task.notes["limits"]["total_ms"] == 400);
    assert!(brief.filter(|task| task.job().unwrap().properties() == [1]).count() > 3);
}

#[test]
fn a_bounded_search_that_only_gets_deeper_earns_the_guided_lane_nothing() {
    let share = |script| Simulation::new(run(1, 60), plugins(&[]), script).finish().share("guided");
    let only_bmc: Script = |hunt, task| Reply::Working(hunt.plugin_of(task).kind == Exhaustive);
    let shares = [share(NOTHING_IS_FOUND), share(only_bmc)];
    assert!(shares[0] > 0.2 && (shares[0] - shares[1]).abs() < 0.01, "{shares:?}");
}

#[test]
fn an_outside_prover_waits_ten_seconds_unless_it_is_the_only_one() {
    let started_ms = |provers| {
        let ended = Simulation::new(run(1, 20), plugins(provers), NOTHING_IS_FOUND).finish();
        ended.history[ended.tasks_of("tool")[0].event as usize].0
    };
    let [beside, alone] =
        [&[("induction", Proving), ("tool", Proving)][..], &[("tool", Proving)]].map(started_ms);
    assert!((10_000..11_000).contains(&beside) && alone < 100, "{beside} {alone}");
}

#[test]
fn a_helper_is_tried_by_turns_alone_and_with_the_others() {
    let mut hunt = Simulation::new(run(1, 20), plugins(&[("induction", Proving)]), NOTHING_IS_FOUND);
    let helpers =
        ["x", "y"].map(|it| json!({ "candidate": { "id": it, "predicate": it, "unreachable": true } }));
    hunt.append_json("proposed", json!({ "offers": helpers }));
    let ended = hunt.finish();
    let jobs = ended.tasks_of("induction").into_iter().flat_map(|task| task.job());
    let company = jobs.filter(|job| job.goal() == Some(WaypointId(0))).map(|job| job.guesses.len());
    assert_eq!(Vec::from_iter(company.take(4)), [0, 1, 0, 1]);
}

#[test]
fn a_plugin_that_has_broken_three_times_gets_no_more_work() {
    let explorer_breaks: Script = |hunt, task| match hunt.plugin_of(task).kind {
        Exploring => Reply::Breaks,
        _ => Reply::Working(false),
    };
    let ended = Simulation::new(run(1, 10), plugins(&[]), explorer_breaks).finish();
    assert_eq!((ended.tasks_of("explore").len(), ended.hunt.conclusion().reason), (3, Reason::BudgetSpent));
}

#[test]
fn a_chain_of_hints_is_followed_and_its_counterexample_shortened_confirmed_and_explained() {
    let script: Script = |hunt, task| match (
        task.job().map(|job| (&job.kind, &hunt.graph[job.start])),
        hunt.plugin_of(task).kind,
    ) {
        (Some((JobKind::Waypoint { .. }, _)), Climbing) => Reply::Reaches(500),
        (Some((JobKind::Target { .. }, start)), Exhaustive) if start.last() == Some(WaypointId(1)) => {
            Reply::Reaches(10)
        }
        (Some((JobKind::Shortening { .. }, _)), Shortening) => Reply::Reaches(700),
        _ => Reply::Working(false),
    };
    let all = plugins(&[("climb", Climbing), ("shorten", Shortening), ("cause", Explainer)]);
    let mut hunt = Simulation::new(run(1, 60), all, script);
    let hints =
        [json!({ "id": "x", "predicate": "x" }), json!({ "id": "y", "predicate": "y", "after": ["x"] })];
    hunt.append_json("proposed", json!({ "offers": hints.map(|it| json!({ "candidate": it })) }));
    let ended = hunt.finish();
    assert_eq!(ended.hunt.conclusion().verdict, Verdict::FailureConfirmed);
    let traces = ended.hunt.tasks.iter().flat_map(|task| task.job_end()).flat_map(|end| &end.traces);
    assert_eq!(Vec::from_iter(traces.map(|it| it.cycles)), [500, 1000, 1010, 700]);
    assert_eq!(ended.hunt.failure().unwrap().cycles, 700);
    let last = ended.history.iter().map(|it| it.1.as_str()).skip_while(|&kind| kind != "failure-confirmed");
    let due =
        ["failure-confirmed", "task-started", "turn-granted", "failure-explained", "waypoints-observed"];
    assert_eq!(Vec::from_iter(last.take(due.len())), due);
    assert!(ended.hunt.elapsed_ms() < 500, "{}", ended.hunt.elapsed_ms());
}

#[test]
fn a_resumed_bounded_search_is_told_how_deep_it_had_come() {
    let mut hunt = Simulation::new(run(1, 10), plugins(&[]), NOTHING_IS_FOUND).finish();
    let depth = hunt.hunt.exhaustive_depth();
    hunt.append(Event::HuntResumed(run(1, 1)));
    let ended = hunt.finish();
    let direct = ended.hunt.tasks.iter().filter(|task| task.notes["lane"] == "direct");
    assert!(depth > 20, "{depth}");
    assert_eq!(Vec::from_iter(direct.map(|task| task.job().unwrap().covered)), [0, depth]);
}

/// Of each ten properties one fails and six hold, each after a time of its own. The rest are never settled.
const MIXED: Script = |hunt, task| match (task.job().map(|job| job.properties()), hunt.plugin_of(task).kind) {
    (Some(&[place]), _) if task.spent_ms < (place as u64 * 37) % 2000 => Reply::Working(false),
    (Some(&[place]), Exhaustive) if place % 10 == 0 => Reply::Reaches(12),
    (Some(&[place]), Proving) if place % 10 > 3 => Reply::Proves,
    _ => Reply::Working(false),
};

fn many(count: usize, run: Run) -> Simulation {
    Simulation::with_properties(count, run, plugins(&[("induction", Proving), ("cause", Explainer)]), MIXED)
        .finish()
}

/// The part of all workers' time in which they had a turn.
fn busy(ended: &Simulation) -> f64 {
    let spent: u64 = ended.hunt.tasks.iter().map(|it| it.spent_ms).sum();
    spent as f64 / (ended.hunt.elapsed_ms() * ended.hunt.run().jobs as u64) as f64
}

#[test]
fn sixty_four_workers_are_busy_on_a_thousand_properties_and_a_failure_cancels_no_search_for_another() {
    let ended = many(1000, run(64, 300));
    let hunt = &ended.hunt;
    assert!(busy(&ended) >= 0.9 && ended.most_turns_at_once == 64, "{}", busy(&ended));
    assert_eq!(
        (hunt.counterexamples.len(), hunt.open_properties().count(), hunt.unexplained()),
        (100, 300, 0)
    );
    let cancelled = hunt.tasks.iter().filter(|it| it.outcome() == Some(Outcome::Cancelled));
    let before_the_end =
        cancelled.filter(|it| ended.history[it.ending.as_ref().unwrap().1 as usize].0 < 300_000);
    for job in before_the_end.map(|it| it.job().unwrap()) {
        assert!(job.properties().iter().any(|&place| !hunt.is_open(place)), "{job:?}");
    }
}

#[test]
#[ignore = "slow"]
fn twelve_hours_of_sixty_four_workers_leave_under_a_gigabyte() {
    /// What the ledger stores beside an event: its hashes, its signature and its indices.
    const ENVELOPE: usize = 600;
    let ended = many(1000, run(64, 12 * 3600));
    let bytes = ended.bytes + ENVELOPE * ended.history.len();
    println!("{} events, {} MB, {:.3} busy", ended.history.len(), bytes >> 20, busy(&ended));
    assert!(busy(&ended) >= 0.9 && bytes < 1 << 30);
}

#[test]
fn a_bounded_search_that_reports_a_failure_after_its_property_is_closed_is_started_again() {
    let both_find_it: Script = |_, task| match task.job().map(|job| job.properties()) {
        Some([0, 1, 2]) if task.notes["lane"] == "direct" => Reply::Reaches(12),
        _ => Reply::Working(false),
    };
    let all = vec![plugin("bmc", Exhaustive), plugin("other", Exhaustive)];
    let mut hunt = Simulation::with_properties(3, run(64, 1), all, both_find_it);
    hunt.answers_though_cancelled = true;
    let ended = hunt.finish();
    for name in ["bmc", "other"] {
        let direct = ended.tasks_of(name).into_iter().filter(|task| task.notes["lane"] == "direct");
        assert_eq!(
            Vec::from_iter(direct.map(|it| it.job().unwrap().properties())),
            [&[0, 1, 2][..], &[1, 2]]
        );
    }
}

#[test]
fn a_confirmation_takes_one_core_and_the_search_keeps_the_others() {
    let first_fails: Script = |_, task| match task.job().map(|job| job.properties()) {
        Some([0, ..]) => Reply::Reaches(12),
        _ => Reply::Working(false),
    };
    for jobs in [1, 4] {
        let mut hunt = Simulation::with_properties(8, run(jobs, 30), plugins(&[]), first_fails);
        hunt.check_ms = 20_000;
        let ended = hunt.finish();
        let time = |kind: &str| ended.history.iter().find(|it| it.1 == kind).unwrap().0;
        assert_eq!(time("failure-confirmed") - time("check-started"), 20_000);
        let spent: u64 = ended.hunt.tasks.iter().map(|it| it.spent_ms).sum();
        assert!(spent.abs_diff(30_000 * jobs as u64 - 20_000) < 500, "{spent} ms on {jobs}");
    }
}

#[test]
fn a_proof_that_all_runs_end_may_come_beside_the_dead_end_check() {
    let script: Script =
        |hunt, task| match (task.job().map(|job| job.properties()), hunt.plugin_of(task).kind) {
            (Some([0]), Proving) => Reply::Proves,
            (Some([0, 1]), Exhaustive) if hunt.is_checking => Reply::Exhausts,
            _ => Reply::Working(false),
        };
    let mut hunt = Simulation::with_properties(2, run(4, 30), plugins(&[("induction", Proving)]), script);
    (hunt.check_ms, hunt.hunt.design.selection.vacuity) = (10_000, Vacuity::Counted);
    let ended = hunt.finish().hunt;
    let are_vacuous = ended.properties.iter().all(|it| it.proof.is_some_and(|it| it.is_vacuous()));
    assert!(ended.dead_ends.is_some() && are_vacuous, "{:?}", ended.properties);
    assert_eq!(ended.conclusion().reason, Reason::Vacuous);
}
