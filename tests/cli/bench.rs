//! A folder to work in, and the program.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub struct Bench {
    folder: TempDir,
    hunts: Cell<u32>,
    /// Hunts count their budgets in steps. A plugin that hangs takes none, so its test sets this.
    pub is_on_the_wall_clock: Cell<bool>,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub struct Hunt {
    pub run: Run,
    pub out: PathBuf,
    pub result: Value,
}

pub fn is_long() -> bool {
    std::env::var_os("CAIRN_LONG").is_some()
}

pub fn home() -> PathBuf {
    std::env::var_os("CAIRN_TEST_HOME").unwrap_or(concat!(env!("CARGO_TARGET_TMPDIR"), "/home").into()).into()
}

impl Run {
    #[track_caller]
    pub fn says(&self, code: i32, words: &str) {
        let all = self.stdout.clone() + &self.stderr;
        assert!(
            self.code == code && all.contains(words),
            "expected {code} and `{words}`, got {}: {all}",
            self.code
        );
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().expect("no signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Bench {
    pub fn new() -> Bench {
        let folder = tempfile::Builder::new().prefix("cairn test ").tempdir().unwrap();
        Bench { folder, hunts: 0.into(), is_on_the_wall_clock: false.into() }
    }

    /// With a copy of a design from `fixtures`.
    pub fn with_fixture(name: &str) -> Bench {
        let bench = Bench::new();
        for entry in std::fs::read_dir(Path::new(ROOT).join("fixtures").join(name)).unwrap() {
            let entry = entry.unwrap();
            std::fs::copy(entry.path(), bench.path(entry.file_name())).unwrap();
        }
        bench
    }

    pub fn with_file(name: &str, text: &str) -> Bench {
        let bench = Bench::new();
        bench.write(name, text);
        bench
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Runs another program here, which must succeed.
    pub fn tool(&self, program: &str, arguments: &[&str]) -> String {
        let output = Command::new(program).args(arguments).current_dir(self.folder.path()).output();
        let run =
            Run::from(output.unwrap_or_else(|cause| panic!("this test needs `{program}` on PATH: {cause}")));
        assert_eq!(run.code, 0, "{program}: {}{}", run.stdout, run.stderr);
        run.stdout
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cairn"));
        let home = Some(self.path("own home")).filter(|own| own.exists()).unwrap_or_else(home);
        command.args(arguments);
        self.place(command, &home)
    }

    fn place(&self, mut command: Command, home: &Path) -> Command {
        let clock = if self.is_on_the_wall_clock.get() { "wall" } else { "steps" };
        command.env("CAIRN_HOME", home).env("CAIRN_CLOCK", clock).current_dir(self.folder.path());
        command
    }

    /// From now on its commands have a home of their own, for settings and plugins. They share the caches.
    pub fn own_home(&self) -> PathBuf {
        let own = self.path("own home");
        if std::fs::create_dir(&own).is_ok() {
            for cache in ["yosys", "cache"] {
                std::fs::create_dir_all(home().join(cache)).unwrap();
                std::os::unix::fs::symlink(home().join(cache), own.join(cache)).unwrap();
            }
        }
        own
    }

    pub fn cairn(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs cairn, which must succeed, and gives what it prints.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let run = self.cairn(arguments);
        assert_eq!(run.code, 0, "{arguments:?}: {}{}", run.stdout, run.stderr);
        run.stdout
    }

    /// As somebody with other keys and one core, who shares the caches alone.
    pub fn as_stranger(&self, arguments: &[&str]) -> Command {
        let own = self.path("stranger's home");
        if std::fs::create_dir(&own).is_ok() {
            for cache in ["yosys", "cache"] {
                std::os::unix::fs::symlink(home().join(cache), own.join(cache)).unwrap();
            }
        }
        // Field 39 is the core that this thread is on, so that two tests seldom share one.
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        let core = stat.rsplit_once(") ").unwrap().1.split(' ').nth(36).unwrap();
        let mut command = Command::new("taskset");
        command.args(["-c", core, env!("CARGO_BIN_EXE_cairn")]).args(arguments);
        self.place(command, &own)
    }

    /// A stranger gets the same bytes from a copy of the ledger alone.
    #[track_caller]
    pub fn replays(&self, hunt: &Hunt) {
        self.replays_with(hunt, &[]);
    }

    #[track_caller]
    fn replays_with(&self, hunt: &Hunt, flags: &[&str]) {
        let elsewhere = tempfile::tempdir().unwrap();
        std::fs::copy(hunt.out.join("ledger.db"), elsewhere.path().join("ledger.db")).unwrap();
        let mut replay = self.as_stranger(&[&["replay", "."], flags].concat());
        let run = Run::from(replay.current_dir(&elsewhere).output().unwrap());
        run.says(0, &format!("The replay is identical. Of {} events", hunt.result["ledger"]["events"]));
    }

    pub fn status(&self, dir: &str) -> Value {
        serde_json::from_str(&self.ok(&["status", dir, "--json"])).unwrap()
    }

    /// A hunt into a new folder.
    pub fn hunt(&self, arguments: &[&str]) -> Hunt {
        let name = format!("hunt {}", self.hunts.replace(self.hunts.get() + 1));
        self.search(&name, &[&["hunt", "--json", "--out", &name], arguments].concat())
    }

    pub fn resume(&self, dir: &str, arguments: &[&str]) -> Hunt {
        self.search(dir, &[&["resume", "--json", dir], arguments].concat())
    }

    /// It must end with a verdict, that verdict's exit code, and evidence that holds.
    fn search(&self, dir: &str, arguments: &[&str]) -> Hunt {
        let run = self.cairn(arguments);
        let result: Value =
            serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{arguments:?}: {}", run.stderr));
        let is_on_the_way = result["summary"].as_str().unwrap().contains("With `cover_assert on`");
        let verdicts = if result["target_kind"] == "cover" && !is_on_the_way {
            ["covered", "uncoverable"]
        } else if !result["depth"].is_null() {
            ["bounded-pass", "failure-confirmed"]
        } else {
            ["proved", "failure-confirmed"]
        };
        let verdict = [verdicts[0], verdicts[1], "", "inconclusive"][run.code as usize];
        assert_eq!(result["verdict"], verdict, "{}", run.stderr);
        let hunt = Hunt { run, out: self.path(dir), result };
        assert_eq!(hunt.file("result.json"), hunt.run.stdout);
        self.ok(&["verify", dir]);
        if is_long() {
            let yosys = arguments.windows(2).find(|pair| pair[0] == "--yosys");
            self.replays_with(&hunt, yosys.unwrap_or_default());
        }
        hunt
    }

    pub fn events(&self, hunt: &Hunt, kind: &str) -> Vec<Value> {
        let log = self.cairn(&["log", "--json", hunt.out.to_str().unwrap()]);
        assert_eq!(log.code, 0, "{}", log.stderr);
        let events = log.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["kind"] == kind).map(|mut event| event["payload"].take()).collect()
    }
}

impl Hunt {
    pub fn dir(&self) -> &str {
        self.out.to_str().unwrap()
    }

    pub fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.out.join(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    #[track_caller]
    pub fn ended(self, verdict: &str, reason: &str) -> Hunt {
        let found = (self.result["verdict"].as_str().unwrap(), self.result["reason"].as_str().unwrap());
        assert_eq!(found, (verdict, reason), "{}", self.run.stderr);
        self
    }

    #[track_caller]
    pub fn confirmed(self) -> Hunt {
        self.ended("failure-confirmed", "trace-replayed")
    }

    /// One with a verdict of its own.
    pub fn target(&self, name: &str) -> &Value {
        let found = self.result["targets"].as_array().unwrap().iter().find(|target| target["name"] == name);
        found.unwrap_or_else(|| panic!("no target {name}"))
    }

    #[track_caller]
    pub fn tells(&self, words: &str) {
        let summary = self.result["summary"].as_str().unwrap();
        assert!(summary.contains(words), "`{words}` is not in: {summary}");
    }

    pub fn waypoints(&self) -> &[Value] {
        self.result["waypoints"].as_array().unwrap()
    }

    pub fn waypoint(&self, id: &str) -> &Value {
        self.waypoints()
            .iter()
            .find(|waypoint| waypoint["id"] == id)
            .unwrap_or_else(|| panic!("no waypoint {id}"))
    }

    /// How many waypoints have this value in this field.
    pub fn count(&self, field: &str, value: &str) -> usize {
        self.waypoints().iter().filter(|waypoint| waypoint[field] == value).count()
    }
}
