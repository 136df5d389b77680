//! The plugin folder, grants, and the commands that show them.

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt, ROOT};
use crate::rogue::test_plugin;
use crate::small::btor2_in_full;

impl Bench {
    /// Copies a file into the plugin folder.
    pub fn install(&self, from: &str, name: &str) {
        let folder = self.own_home().join("plugins");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::copy(self.path(from), folder.join(name)).unwrap();
    }

    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// The same plugin with another hash: it has an empty custom section more.
    pub fn rebuild(&self, from: &str, name: &str) {
        self.install(from, name);
        let bytes = [std::fs::read(self.path(from)).unwrap(), vec![0, 2, 1, b'x']].concat();
        std::fs::write(self.own_home().join("plugins").join(name), bytes).unwrap();
    }
}

fn rogue_in(hunt: &Hunt) -> Option<&Value> {
    hunt.result["plugins"].as_array().unwrap().iter().find(|it| it["name"] == "backend-rogue")
}

#[test]
fn a_grant_is_for_one_component_and_can_be_taken_back() {
    let (bench, rogue) = (Bench::with_file("count.btor2", &btor2_in_full(6)), test_plugin("backend-rogue"));
    bench.install(&rogue, "Mine.WASM");
    let hunt = bench.hunt(&["count.btor2"]).confirmed();
    hunt.run.says(1, "Mine.WASM is left out: it needs the `sat` capability, which is not granted");
    let hash = bench.json(&["plugin", "inspect", "backend-rogue"])["hash"].clone();
    assert!(rogue_in(&hunt).is_none() && hunt.file("report.md").contains("Mine.WASM was left out"));
    assert_eq!(bench.events(&hunt, "hunt-started")[0]["left_out"][0]["hash"], hash);
    assert_eq!(bench.tool("sha256sum", &[&rogue])[..64], *hash.as_str().unwrap());

    let own = "\u{feff}# Mine.\r\n[launcher] # Not today.\r\njobs = 3\r\n";
    bench.write("own home/settings.toml", own);
    bench.cairn(&["plugin", "grant", "Mine.WASM", "sat"]).says(0, "may use sat");
    let settings = std::fs::read_to_string(bench.path("own home/settings.toml")).unwrap();
    assert!(settings.contains("# Mine.") && settings.contains("[launcher] # Not today."), "{settings}");
    let hunt = bench.hunt(&["count.btor2", "--set", "rogue.vice=6"]).confirmed();
    let record = json!({
        "name": "backend-rogue", "version": "0.1.0", "calling": "exhaustive",
        "component": hash, "settings": { "vice": "6" }, "grants": ["sat"],
    });
    assert_eq!((rogue_in(&hunt), &hunt.result["plugins_left_out"]), (Some(&record), &json!([])));
    bench.replays(&hunt);
    assert!(rogue_in(&bench.hunt(&["count.btor2", "--backend", "bmc"])).is_none());
    assert!(rogue_in(&bench.hunt(&["count.btor2", "--backend", &rogue, "--budget", "0.1"])).is_some());

    bench.rebuild(&rogue, "Mine.WASM");
    assert!(rogue_in(&bench.hunt(&["count.btor2"])).is_none());
    bench.cairn(&["hunt", "count.btor2", "--backend", "backend-rogue"]).says(2, "add --grant sat");
    bench.cairn(&["plugin", "revoke", "backend-rogue"]).says(2, "has no grant");
    bench.cairn(&["plugin", "revoke", hash.as_str().unwrap()]).says(0, "may use no capability");
    assert_eq!(bench.json(&["plugin", "inspect", &rogue])["ungranted"], json!(["sat"]));
    bench.cairn(&["plugin", "grant", "bmc", "sat"]).says(2, "needs no grant");
    bench.cairn(&["plugin", "grant", &test_plugin("propose-rogue"), "sat"]).says(2, "does not use `sat`");
}

#[test]
fn what_is_broken_in_the_folder_is_told_and_stops_no_hunt() {
    let (bench, rogue) = (Bench::with_file("count.btor2", &btor2_in_full(6)), test_plugin("backend-rogue"));
    bench.install(&rogue, "a.wasm");
    bench.install(&rogue, "copy.wasm");
    bench.rebuild(&rogue, "namesake.wasm");
    // `--grant` gives no tool to a plugin that is not named, even one that is all but built in.
    bench.rebuild(&format!("{ROOT}/plugins/dist/backend-bmc3.wasm"), "tooled.wasm");
    let folder = bench.own_home().join("plugins");
    std::fs::write(folder.join("cut.wasm"), &std::fs::read(&rogue).unwrap()[..5000]).unwrap();
    std::fs::write(folder.join("module.wasm"), b"\0asm\x01\0\0\0").unwrap();
    std::fs::write(folder.join("other.wasm"), b"\0asm\x0d\0\x01\0").unwrap();
    std::fs::write(folder.join("notes.txt"), "no plugin").unwrap();
    std::fs::File::create(folder.join("huge.wasm")).unwrap().set_len(1 << 30).unwrap();
    bench.tool("mkfifo", &["own home/plugins/pipe.wasm"]);

    let hunt = bench.hunt(&["count.btor2", "--grant", "sat", "--grant", "tool"]).confirmed();
    let left_out = hunt.result["plugins_left_out"].as_array().unwrap();
    let due = [
        ("cut.wasm", "not a WebAssembly component"),
        ("huge.wasm", "over the limit of 64 MiB"),
        ("module.wasm", "cairn plugin pack"),
        ("other.wasm", "no backend, analyser or proposer"),
        ("pipe.wasm", "no regular file"),
        ("namesake.wasm", "another plugin is named backend-rogue"),
        ("tooled.wasm", "the `tool` capability, which is not granted"),
    ];
    assert_eq!(left_out.len(), due.len(), "{left_out:?}");
    for (found, (file, reason)) in left_out.iter().zip(due) {
        assert!(found["file"] == file && found["reason"].as_str().unwrap().contains(reason), "{found}");
        hunt.run.says(1, &format!("warning: the plugin {file} is left out"));
    }
    assert!(rogue_in(&hunt).is_some());

    let list = bench.json(&["plugin", "list"]);
    assert_eq!(list["broken"].as_array().unwrap()[..], left_out[..5]);
    assert_eq!(
        (&list["plugins"][0]["name"], &list["plugins"][0]["file"]),
        (&"backend-bmc".into(), &Value::Null)
    );
    bench.cairn(&["plugin", "list"]).says(0, "sat (not granted)");
    bench.cairn(&["plugin", "inspect", "explore"]).says(0, "pump: on, off");
    bench.cairn(&["plugin", "inspect", "cut"]).says(2, "not a WebAssembly component");
    bench.cairn(&["hunt", "count.btor2", "--proposer", "a"]).says(2, "it is no proposer");
    bench.cairn(&["hunt", "count.btor2", "--backend", "nope"]).says(2, "backend-rogue");
}

#[test]
fn new_and_pack_overwrite_nothing() {
    let bench = Bench::with_file("junk.wasm", "junk");
    bench.cairn(&["plugin", "new", "proposer", "deep/my-idea"]).says(0, "release/my_idea.wasm");
    assert!(bench.path("deep/my-idea/sdk/wit/0.1.0/plugin.wit").is_file());
    bench.write("deep/my-idea/src/lib.rs", "mine");
    bench.cairn(&["plugin", "new", "proposer", "deep/my-idea"]).says(2, "already exists");
    assert_eq!(std::fs::read_to_string(bench.path("deep/my-idea/src/lib.rs")).unwrap(), "mine");
    bench.cairn(&["plugin", "new", "backend", "my \"idea"]).says(2, "must be a letter and then");

    bench.cairn(&["plugin", "pack", "junk.wasm", "--out", "out.wasm"]).says(2, "cannot pack junk.wasm");
    bench.cairn(&["plugin", "pack", &test_plugin("backend-rogue")]).says(2, "it is a component already");
    std::fs::write(bench.path("empty.wasm"), b"\0asm\x01\0\0\0").unwrap();
    bench.cairn(&["plugin", "pack", "empty.wasm", "--out", "out.wasm"]).says(2, "no backend, analyser or");
    assert!(!bench.path("out.wasm").exists());
}
