//! Jobs on workers, with a script as the launcher. `tests/slurm/run` does the like on a real queue.

use std::path::Path;
use std::process::Child;

use serde_json::Value;

use crate::bench::{Bench, Hunt, ROOT, Run};
use crate::people::FEW_PLUGINS;
use crate::resuming::{spawn, wait_until};
use crate::rogue::test_plugin;
use crate::small::{btor2, far};

/// No hunt finds the failure of `far` with this.
const ENDLESS: u32 = u32::MAX;

/// Two counters that move in step are never full and empty.
const TWINS: &str = "\
1 sort bitvec 1
2 sort bitvec 3
3 input 1 step
4 uext 2 3 2
5 zero 2
6 state 2 left
7 state 2 right
8 init 2 6 5
9 init 2 7 5
10 add 2 6 4
11 add 2 7 4
12 next 2 6 10
13 next 2 7 11
14 redand 1 6
15 redor 1 7
16 and 1 14 -15
17 bad 16 apart
";

impl Bench {
    /// A launcher that runs `prelude` and then its worker. `$number` counts its launches from 0.
    pub fn launcher(&self, prelude: &str) -> &'static str {
        std::fs::remove_dir_all(self.path("launches")).ok();
        std::fs::create_dir(self.path("launches")).unwrap();
        let count = "number=0; until mkdir launches/$number 2>/dev/null; do number=$((number + 1)); done";
        self.write(
            "my launcher",
            &format!("{count}\necho $$ >launches/$number/pid\n{prelude}\nexec \"$@\"\n"),
        );
        "sh 'my launcher'"
    }

    fn launches(&self) -> Vec<String> {
        let pid = |number: u32| std::fs::read_to_string(self.path(format!("launches/{number}/pid"))).ok();
        (0..).map_while(pid).map(|pid| pid.trim().into()).collect()
    }

    /// Whether any process is left in a launcher's group, which is named by the launcher's own id.
    fn has_workers(&self) -> bool {
        let launches = self.launches();
        assert!(!launches.is_empty());
        Path::new("/proc").read_dir().unwrap().any(|entry| {
            let stat = std::fs::read_to_string(entry.unwrap().path().join("stat")).unwrap_or_default();
            let fields: Vec<&str> = stat.rsplit(") ").next().unwrap().split(' ').collect();
            fields.len() > 2 && fields[0] != "Z" && launches.iter().any(|pid| pid == fields[2])
        })
    }

    /// A hunt in `out` that will not end by itself, once its direct search has had a turn on a worker.
    fn endless(&self, prelude: &str) -> Child {
        self.write("far.btor2", &far(ENDLESS));
        let flags = ["hunt", "far.btor2", "--out", "out", "--baseline", "--launcher", self.launcher(prelude)];
        let child = spawn(self, &flags);
        self.wait_for("turn-ended", 1);
        child
    }

    fn wait_for(&self, kind: &str, count: usize) {
        wait_until(|| self.cairn(&["log", "out", "--json", "--kind", kind]).stdout.lines().count() >= count);
    }

    fn signal(&self, name: &str, pid: impl ToString) {
        self.tool("sh", &["-c", &format!("kill -{name} {}", pid.to_string())]);
    }
}

/// The ends of the jobs that did any work, each of which must have had a worker.
fn ends_on_workers(bench: &Bench, hunt: &Hunt) -> Vec<Value> {
    let (placed, mut ends) = (bench.events(hunt, "job-placed"), bench.events(hunt, "job-ended"));
    ends.retain(|end| end["turn"]["halt"] != "cancelled");
    assert!(ends.iter().all(|end| placed.iter().any(|it| it["task"] == end["turn"]["task"])), "{ends:?}");
    ends
}

#[test]
fn a_deep_bug_is_found_on_workers_and_replays_without_them() {
    let bench = Bench::with_fixture("timer_ring");
    let launcher = bench.launcher("echo Welcome to the cluster");
    let hunt = bench.hunt(&["cairn.toml", "--launcher", launcher, "--jobs", "3"]).confirmed();
    assert!(ends_on_workers(&bench, &hunt).iter().any(|end| end["outcome"] == "reached"));
    assert!(bench.launches().len() <= 3 && !bench.has_workers());
    assert_eq!(bench.events(&hunt, "hunt-started")[0]["run"]["launcher"], "sh");
    bench.replays(&hunt);
}

#[test]
fn a_tool_runs_on_a_worker_and_its_proof_is_checked_at_home() {
    let bench = Bench::with_file("twins.btor2", TWINS);
    bench.cairn(&["tools"]).says(0, "abc");
    let hunt =
        |more: &[&str]| bench.hunt(&[&["twins.btor2", "--launcher", bench.launcher("")], more].concat());
    let proved = hunt(&["--backend", "abc"]).ended("proved", "certificate-checked");
    let ends = ends_on_workers(&bench, &proved);
    assert!(ends.iter().any(|end| end["proof"].is_object()), "{ends:?}");
    assert!(bench.events(&proved, "turn-ended").iter().any(|turn| turn["calls"].is_string()));
    assert!(!bench.has_workers());
    bench.replays(&proved);

    // With another hash, it is somebody else's plugin, and the user's word for it must reach the worker.
    bench.rebuild(&format!("{ROOT}/plugins/dist/backend-abc.wasm"), "theirs.wasm");
    let lent = ["--backend", "theirs", "--grant", "sat", "--grant", "tool"];
    hunt(&lent).ended("proved", "certificate-checked");
    for (grant, verdict) in [(&[][..], "inconclusive"), (&lent[4..], "proved")] {
        let begun = hunt(&[&lent[..], &["--budget", "0.001"]].concat());
        let resumed = bench
            .resume(begun.dir(), &[&["--launcher", bench.launcher(""), "--budget", "60"], grant].concat());
        assert_eq!(resumed.result["verdict"], verdict);
        assert_eq!(resumed.run.stderr.contains("no grant of `tool`"), grant.is_empty());
    }
}

#[test]
fn a_wait_in_the_queue_stalls_nothing_and_costs_nothing() {
    let bench = Bench::with_file("far.btor2", &far(1000));
    // The queue has room for one, so the direct search must not keep that to itself.
    let launcher = bench.launcher("[ $number = 0 ] || sleep 1000");
    let hunt = bench.hunt(&["far.btor2", "--launcher", launcher, "--jobs", "4"]).confirmed();
    assert!(
        bench.events(&hunt, "worker-joined").len() == 1 && bench.launches().len() > 1 && !bench.has_workers()
    );
    bench.replays(&hunt);

    let hunt = bench.hunt(&["far.btor2", "--launcher", bench.launcher("sleep 1000"), "--budget", "0.3"]);
    let hunt = hunt.ended("inconclusive", "budget-spent");
    let log = bench.ok(&["log", hunt.dir()]);
    let (before, after) = log.split_once("stop-requested").unwrap();
    assert!(
        before.contains("seeks") && !before.contains("turn-ended") && !before.contains("job-ended"),
        "{log}"
    );
    assert!(after.contains("0 steps") && !bench.has_workers());
    bench.replays(&hunt);
    bench.resume(hunt.dir(), &["--launcher", bench.launcher(""), "--budget", "60"]).confirmed();
    assert!(!bench.has_workers());
}

#[test]
fn a_killed_job_is_an_outcome_and_ctrl_c_cancels_the_rest() {
    let bench = Bench::new();
    let child = bench.endless("");
    bench.signal("KILL", &bench.launches()[0]);
    bench.wait_for("job-placed", 2);
    // As `scancel` and a time limit do.
    bench.signal("TERM", &bench.launches()[1]);
    bench.wait_for("job-placed", 3);
    bench.signal("INT", child.id());
    let run = Run::from(child.wait_with_output().unwrap());
    run.says(3, "worker 0 is lost: its launcher ended with signal: 9");
    assert!(bench.launches().len() == 3 && !bench.has_workers());

    let hunt = Hunt { run, out: bench.path("out"), result: bench.status("out") }
        .ended("inconclusive", "interrupted");
    let (lost, again) = (&bench.events(&hunt, "job-ended")[0], &bench.events(&hunt, "task-started")[1]);
    assert!(lost["outcome"] == "cancelled" && lost["turn"]["halt"] == "lost", "{lost}");
    assert_eq!(again["task"]["work"]["covered"], lost["turn"]["depth"]);
    bench.ok(&["verify", "out"]);
    bench.replays(&hunt);
}

#[test]
fn no_worker_outlives_a_hunt_that_is_killed() {
    let bench = Bench::new();
    let mut child = bench.endless("");
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| !bench.has_workers());
    bench.resume("out", &["--budget", "0.1"]).ended("inconclusive", "budget-spent");
}

#[test]
#[ignore = "slow"]
fn a_worker_that_falls_silent_is_replaced() {
    let bench = Bench::new();
    let child = bench.endless("");
    bench.signal("STOP", &bench.launches()[0]);
    bench.wait_for("worker-joined", 2);
    bench.signal("INT", child.id());
    Run::from(child.wait_with_output().unwrap()).says(3, "it has been silent for 20 s");
    assert!(!bench.has_workers());
}

#[test]
fn nothing_that_a_worker_sends_is_believed() {
    let bench = Bench::with_file("count.btor2", &btor2(1));
    let hunt = |prelude: &str| {
        let flags = ["count.btor2", "--baseline", "--launcher", bench.launcher(prelude)];
        let hunt = bench.hunt(&flags);
        assert!(!bench.has_workers());
        hunt
    };
    // The first worker's words are changed on the way, and the second does the job.
    for (edit, cause) in [
        ("s/.*stepped.*/rubbish/", "it sent what is no message: rubbish"),
        (r#"s/"started"/{"stopped":{"claim":"Unknown","depth":0,"furthest":[]}}/"#, "does not fit"),
        (r#"s/"calls":\[""/"calls":["junk"/"#, "does not fit"),
        ("/hello/p", "more than one worker"),
        (r#"s/"build":"/&0/"#, "and this is build"),
    ] {
        let hunt = hunt(&format!("[ $number = 0 ] && {{ \"$@\" | sed -u '{edit}'; exit; }}")).confirmed();
        hunt.run.says(1, cause);
        bench.replays(&hunt);
    }
    for (lie, cause) in [
        (r#"{"Reached":"sat\\nb0\\n@0\\n.\\n"}"#, "does not reach the goal"),
        (r#"{"Unreachable":{"Induction":1}}"#, "Induction"),
    ] {
        let edit =
            format!(r#"s/{{"Progress":{{[^}}]*}}}}/{{"Answer":{{"claim":{lie},"depth":0,"furthest":[]}}}}/"#);
        let launcher = bench.launcher(&format!("\"$@\" | sed -u '{edit}'; exit"));
        bench
            .cairn(&["hunt", "count.btor2", "--baseline", "--out", cause, "--launcher", launcher])
            .says(3, "the kernel rejects");
        assert!(bench.status(cause)["reason"] == "nothing-left-to-try" && !bench.has_workers());
        let end = bench.ok(&["log", cause, "--json", "--kind", "job-ended"]);
        let end: serde_json::Value = serde_json::from_str(end.lines().next().unwrap()).unwrap();
        assert!(end["payload"]["rejected"][0]["reason"].as_str().unwrap().contains(cause), "{end}");
        bench.ok(&["verify", cause]);
        bench.cairn(&["replay", cause]).says(1, "(job-ended, by backend-bmc) differs");
    }
}

#[test]
fn a_plugin_that_the_worker_lacks_fails_there_as_it_would_at_home() {
    let (bench, rogue) = (Bench::new(), test_plugin("backend-rogue"));
    for (vice, outcome) in [(7, "timeout"), (8, "out-of-resources"), (10, "error")] {
        bench.write("count.btor2", &crate::small::btor2_in_full(vice));
        bench.is_on_the_wall_clock.set(vice == 7);
        let flags = ["count.btor2", "--baseline", "--backend", &rogue, "--grant", "sat", "--budget", "1"];
        let hunt = bench.hunt(&[&flags[..], &["--launcher", bench.launcher("")]].concat());
        assert_eq!(bench.events(&hunt, "job-ended")[0]["outcome"], outcome);
        assert!(bench.events(&hunt, "job-placed").len() == 1 && !bench.has_workers());
        bench.replays(&hunt);
    }
}

#[test]
fn the_launcher_comes_from_a_flag_or_the_settings_and_must_work() {
    let bench = Bench::with_file("count.btor2", &btor2(1));
    let refused = |launcher: &str, words| {
        bench.cairn(&["hunt", "count.btor2", "--out", "out", "--launcher", launcher]).says(2, words);
        assert!(!bench.path("out").exists());
    };
    refused("./nowhere", "cannot run the launcher ./nowhere");
    refused(
        bench.launcher("echo invalid partition >&2; exit 7"),
        "exit status: 7, and said: invalid partition",
    );
    refused("sh 'open", "with its quotes closed");

    bench.launcher("");
    bench.own_home();
    bench.write("own home/settings.toml", "[launcher]\ncommand = ['sh', 'my launcher']\njobs = 5\n");
    let run = |more: &[&str]| {
        let hunt = bench.hunt(&[&["count.btor2"], &FEW_PLUGINS[..], more].concat()).confirmed();
        bench.events(&hunt, "hunt-started")[0]["run"].take()
    };
    assert!(run(&["--launcher", "none"])["launcher"].is_null() && bench.launches().is_empty());
    assert!(run(&[])["jobs"] == 5 && !bench.launches().is_empty());
    bench.write("own home/settings.toml", "[launcher]\ncomand = ['srun']\n");
    bench.cairn(&["hunt", "count.btor2"]).says(2, "settings.toml:2: unknown field `comand`");
}
