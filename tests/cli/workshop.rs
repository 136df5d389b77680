//! A user with tools of their own.

use std::process::Command;

use serde_json::Value;

use crate::bench::{Bench, Hunt, Run, home};

/// A bench with its own settings and temporary folder, which shares the caches alone.
pub struct Workshop(pub Bench);

impl Workshop {
    pub fn new(settings: &str) -> Workshop {
        let this = Workshop(Bench::new());
        for folder in ["home", "tmp"] {
            std::fs::create_dir(this.0.path(folder)).unwrap();
        }
        for cache in ["yosys", "cache"] {
            std::fs::create_dir_all(home().join(cache)).unwrap();
            std::os::unix::fs::symlink(home().join(cache), this.0.path("home").join(cache)).unwrap();
        }
        this.command(&["tools"]).output().unwrap();
        this.configure(settings);
        this
    }

    pub fn configure(&self, settings: &str) {
        self.0.write("home/settings.toml", settings);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.0.command(arguments);
        command.env("CAIRN_HOME", self.0.path("home")).env("TMPDIR", self.0.path("tmp"));
        command
    }

    /// With backends alone. Its evidence holds, and it leaves nothing behind.
    #[track_caller]
    pub fn hunt(&self, arguments: &[&str]) -> Hunt {
        self.hunt_with(arguments, |command| command)
    }

    #[track_caller]
    pub fn hunt_with(&self, arguments: &[&str], adjust: impl Fn(&mut Command) -> &mut Command) -> Hunt {
        let out = self.0.path("out");
        std::fs::remove_dir_all(&out).ok();
        let flags = ["hunt", "--json", "--out", "out", "--proposer", "none", "--analyser", "none"];
        let flags = &flags[..if arguments.contains(&"--baseline") { 4 } else { flags.len() }];
        let run = Run::from(adjust(&mut self.command(&[flags, arguments].concat())).output().unwrap());
        let result = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
        self.0.ok(&["verify", "out"]);
        assert_eq!(self.0.path("tmp").read_dir().unwrap().count(), 0);
        Hunt { run, out, result }
    }

    /// The record of all the calls that its plugins made.
    pub fn calls(&self, hunt: &Hunt) -> Vec<Value> {
        let ledger = cairn_ledger::Reader::open(&hunt.out.join("ledger.db")).unwrap();
        let ends = self.0.events(hunt, "job-ended").into_iter().map(|mut end| end["turn"].take());
        let turns: Vec<Value> = self.0.events(hunt, "turn-ended").into_iter().chain(ends).collect();
        let blobs = turns.iter().filter_map(|turn| turn["calls"].as_str());
        let bytes: Vec<u8> = blobs.flat_map(|blob| ledger.get(&blob.parse().unwrap()).unwrap()).collect();
        serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect()
    }

    /// The state letter of each process that works in the temporary folder.
    pub fn processes(&self) -> Vec<char> {
        let tmp = self.0.path("tmp").canonicalize().unwrap();
        let all = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        all.filter(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&tmp)))
            .filter_map(|it| {
                std::fs::read_to_string(it.join("stat")).ok()?.rsplit_once(") ")?.1.chars().next()
            })
            .collect()
    }
}
