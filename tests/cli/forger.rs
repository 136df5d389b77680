//! Writes ledgers that are properly signed, and say whatever a test likes.

use std::path::Path;

use cairn_ledger::{Entry, Hash, Key, Reader, SignedRequest, Writer};
use serde_json::Value;

use crate::bench::{Bench, Hunt, home};

#[derive(Clone)]
pub struct Line {
    pub entry: Entry,
    pub payload: Value,
}

#[derive(Clone)]
pub struct Forger {
    pub lines: Vec<Line>,
    pub blobs: Vec<Vec<u8>>,
}

pub fn runner() -> Key {
    Key::load_or_create(&home().join("keys/runner")).unwrap()
}

impl Forger {
    pub fn of(hunt: &Hunt) -> Forger {
        Forger::of_folder(&hunt.out)
    }

    pub fn of_folder(folder: &Path) -> Forger {
        let reader = Reader::open(&folder.join("ledger.db")).unwrap();
        let lines =
            reader.entries().unwrap().into_iter().map(|entry| Line { payload: entry.payload(), entry });
        let blobs = reader.blobs().unwrap().iter().map(|hash| reader.get(hash).unwrap()).collect();
        Forger { lines: lines.collect(), blobs }
    }

    /// The last event of a kind whose payload is as wanted.
    pub fn last(&mut self, kind: &str, is_wanted: impl Fn(&Value) -> bool) -> &mut Line {
        let found = self.lines.iter_mut().rfind(|line| line.entry.kind == kind && is_wanted(&line.payload));
        found.unwrap_or_else(|| panic!("there is no such {kind}"))
    }

    /// Stores a changed copy of a blob, and gives its name.
    pub fn edit(&mut self, name: &Value, change: impl FnOnce(&str) -> String) -> Value {
        let old = self.blobs.iter().find(|bytes| *name == Hash::of(bytes).to_string()).unwrap();
        let new = change(std::str::from_utf8(old).unwrap()).into_bytes();
        assert_ne!(new, *old);
        let name = Hash::of(&new).to_string().into();
        self.blobs.push(new);
        name
    }

    /// Signs the letter of the last decision again, as its payload now is.
    pub fn sign_decision(&mut self, key: &Key) {
        let (hunt, line) = (self.lines[0].entry.hash, self.last("change-decided", |_| true));
        line.entry.letter =
            Some(SignedRequest::write(key, true, hunt, "change-decided", line.payload.clone()).unwrap());
    }

    /// With a checkpoint.
    pub fn write(&self, folder: &Path, key: Key) {
        std::fs::remove_dir_all(folder).ok();
        std::fs::create_dir(folder).unwrap();
        let mut writer = Writer::draft(&folder.join("ledger.db"), key).unwrap();
        for bytes in &self.blobs {
            writer.put_uncompressed(bytes).unwrap();
        }
        for Line { entry, payload } in &self.lines {
            let entry =
                writer.compose(entry.time_ms, &entry.kind, payload.clone(), entry.letter.clone()).unwrap();
            writer.commit(&entry).unwrap();
        }
        writer.publish().unwrap();
        writer.close(&folder.join("checkpoint")).unwrap();
    }

    /// Writes it with a change into `forged`, under the runner's key. The command must then find this fault.
    #[track_caller]
    pub fn is_caught(
        &self,
        bench: &Bench,
        command: &str,
        fault: &str,
        change: impl FnOnce(&mut Forger),
    ) -> Value {
        let mut forged = self.clone();
        change(&mut forged);
        forged.write(&bench.path("forged"), runner());
        let run = bench.cairn(&[command, "forged", "--json"]);
        assert_eq!(run.code, 1, "{}{}", run.stdout, run.stderr);
        let result: Value = serde_json::from_str(&run.stdout).unwrap();
        assert!(result["fault"].as_str().unwrap().contains(fault), "{}", result["fault"]);
        result
    }
}
