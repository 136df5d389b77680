//! A plugin gets from `tool` the program that the user chose, in one folder, for as long as the hunt lasts.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use crate::bench::{Hunt, ROOT, Run};
use crate::small::btor2_in_full;
use crate::workshop::Workshop;

const SECRET: &str = "the_canary_sings";
const SHELL: &str = "[tools.t]\nprogram = 'bash'\n";
/// With this a test shows that its script does harm unless it is confined.
const LOOSE: &str = "confine = false\ntrust_plugins = true\n";

fn flags(settings: &[(&str, &str)]) -> Vec<String> {
    let puppet = format!("{ROOT}/tests/plugins/dist/backend-puppet.wasm");
    let sets = settings.iter().flat_map(|(key, value)| ["--set".into(), format!("puppet.{key}={value}")]);
    ["count.btor2", "--baseline", "--backend", &puppet, "--grant", "tool"]
        .map(String::from)
        .into_iter()
        .chain(sets)
        .collect()
}

fn workshop(settings: &str) -> Workshop {
    let shop = Workshop::new(settings);
    shop.0.write("count.btor2", &btor2_in_full(1));
    shop.0.write("canary", &format!("{SECRET}\n"));
    shop
}

/// With all that the plugin heard.
fn pull(shop: &Workshop, settings: &[(&str, &str)]) -> (Hunt, String) {
    let flags = flags(settings);
    let hunt =
        shop.hunt_with(&flags.iter().map(String::as_str).collect::<Vec<_>>(), |it| it.env("KEY", SECRET));
    let heard = shop.calls(&hunt).iter().map(|call| call["result"].to_string()).collect();
    (hunt, heard)
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let mut tries = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(20)));
    assert!(tries.any(|_| holds()), "{what}");
}

#[test]
fn a_script_for_an_engine_reaches_no_file_and_no_program() {
    let shop = workshop("");
    let native = "[tools.abc]\nprogram = 'yosys-abc'\n";
    // A tool's folder is two below the bench's.
    let scripts = [
        "source ../../canary",
        "read_truth 8; strash; write_aiger ../../written",
        "!cat ../../canary",
        "!touch ../../written",
    ];
    for (settings, is_loose) in [("", false), (native, false), (&format!("{native}{LOOSE}"), true)] {
        shop.configure(settings);
        for script in scripts {
            let (_, heard) = pull(&shop, &[("tool", "abc"), ("text", &format!("echo begun\n{script}\n"))]);
            let is_harmed = std::fs::remove_file(shop.0.path("written")).is_ok() || heard.contains(SECRET);
            assert!(heard.contains("begun") && is_harmed == is_loose, "{settings}{script}: {heard}");
        }
    }
}

#[test]
fn even_a_shell_has_only_its_folder_and_what_the_settings_add() {
    let (shop, server) = (workshop(SHELL), TcpListener::bind("127.0.0.1:0").unwrap());
    let script = format!(
        "echo kept >own; echo $KEY; read line <../../canary; echo $line; cat own\n\
         : <>/dev/tcp/127.0.0.1/{} && echo connected\n",
        server.local_addr().unwrap().port()
    );
    let settings = [("tool", "t"), ("text", &script), ("read", "own")];
    let (hunt, heard) = pull(&shop, &settings);
    assert!(!heard.contains(SECRET) && !heard.contains("connected"), "{heard}");
    assert!(heard.matches("kept").count() == 1 && heard.contains("GNU bash"), "{heard}");
    shop.0.replays(&hunt);

    shop.configure(&format!("{SHELL}reads = ['../canary']\nruns = ['cat']\nnetwork = true\n"));
    let (_, heard) = pull(&shop, &settings);
    let counts = [SECRET, "kept", "connected"].map(|word| heard.matches(word).count());
    assert_eq!(counts, [1, 2, 1], "{heard}");
}

#[test]
fn no_name_or_link_leads_out_of_the_folder() {
    let shop = workshop(&format!("{SHELL}{LOOSE}"));
    let canary = shop.0.path("canary");
    for setting in [
        ("file", "../../written"),
        ("file", ".abc.rc"),
        ("read", canary.to_str().unwrap()),
        ("tool", "/bin/sh"),
    ] {
        let tool = (setting.0 != "tool").then_some(("tool", "t"));
        let (hunt, heard) = pull(&shop, &[&[setting], tool.as_slice()].concat());
        hunt.run.says(3, "as the name of a tool or a file");
        assert!(!heard.contains(SECRET) && !shop.0.path("written").exists());
    }
    for script in ["ln -s ../../canary link", "ln ../../canary link", "mkfifo link"] {
        let (_, heard) = pull(&shop, &[("tool", "t"), ("text", script), ("read", "link")]);
        assert!(heard.contains(r#""exit":0"#) && heard.ends_with(r#"{"Ok":null}"#), "{heard}");
    }
    pull(&shop, &[("tool", "bash")]).0.run.says(3, "there is no [tools.bash] in");
    shop.configure(&format!("{SHELL}confine = false\n"));
    pull(&shop, &[("tool", "t")]).0.run.says(3, "only built-in plugins may use it");
}

#[test]
fn a_tool_has_limits() {
    let shop = workshop(&format!("{SHELL}runs = ['yes', 'truncate', 'sleep']\nmemory_mb = 16\n"));
    for (script, fault) in
        [("yes", "over 32 MiB of output"), ("truncate -s 900M a b; sleep 60", "over 1 GiB of files")]
    {
        let (hunt, _) = pull(&shop, &[("tool", "t"), ("text", script)]);
        let end = shop.0.events(&hunt, "job-ended").remove(0);
        assert!(end["outcome"] == "out-of-resources" && end["fault"].to_string().contains(fault), "{end}");
    }
    let (_, heard) = pull(&shop, &[("tool", "t"), ("text", "printf -v a %30000000s; echo fits")]);
    assert!(heard.contains("cannot allocate") && !heard.contains("fits"), "{heard}");
}

#[test]
fn a_tool_is_paused_outside_its_steps_and_its_children_end_with_cairn() {
    let shop = workshop(&format!("{SHELL}runs = ['setsid', 'sleep']\n"));
    let script = "trap '' HUP TERM INT\n(setsid bash -c 'sleep 600 & echo ready; wait' &)\nexec sleep 600";
    for signal in ["INT", "KILL"] {
        let mut command = shop.command(&["hunt", "--out", signal]);
        command.args(flags(&[("tool", "t"), ("text", script), ("until", "ready")]));
        let mut cairn = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("all three are paused", || shop.processes() == ['T'; 3]);
        shop.0.tool("sh", &["-c", &format!("kill -{signal} {}", cairn.id())]);
        cairn.wait().unwrap();
        eventually("they have ended", || shop.processes().is_empty());
        eventually("their folder is gone", || shop.0.path("tmp").read_dir().unwrap().count() == 0);
    }
    // The ledger has the plugin with its grant, and that grants nothing.
    Run::from(shop.command(&["resume", "KILL"]).output().unwrap()).says(3, "has no grant of `tool`");
}

#[test]
fn a_tool_s_folder_is_private_and_goes_with_a_second_signal() {
    let shop = workshop(&format!("{SHELL}runs = ['sleep']\n"));
    let mut command = shop.command(&["hunt", "--out", "out"]);
    command.args(flags(&[
        ("tool", "t"),
        ("file", "job"),
        ("text", "echo ready; exec sleep 600"),
        ("until", "ready"),
    ]));
    let mut cairn = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it is paused", || shop.processes() == ['T']);
    let modes = shop.0.tool("find", &["tmp", "-mindepth", "1", "-printf", "%m %y\n"]);
    // Both signals arrive at once, when it is continued.
    shop.0
        .tool("sh", &["-c", &format!("for name in STOP INT TERM CONT; do kill -$name {}; done", cairn.id())]);
    cairn.wait().unwrap();
    assert_eq!(shop.0.path("tmp").read_dir().unwrap().count(), 0);
    assert_eq!(modes, "700 d\n600 f\n");
}

#[test]
fn waiting_for_a_silent_tool_adds_nothing_to_the_ledger() {
    let shop = workshop(&format!("{SHELL}runs = ['sleep']\n"));
    let (hunt, _) = pull(&shop, &[("tool", "t"), ("text", "sleep 0.5")]);
    assert_eq!(shop.calls(&hunt).len(), 2);
    shop.0.replays(&hunt);
}

#[test]
fn the_settings_are_checked_and_listed() {
    let shop = workshop("\u{feff}[tools.t]\r\nprogram = 'bash'\r\n\r\n[tools.u]\r\nprogram = 'bin/none'\r\n");
    let run = |arguments: &[&str]| Run::from(shop.command(arguments).output().unwrap());
    for words in
        ["abc: built in", "GNU bash", "confined to its folder", "u: cannot be used: there is no program"]
    {
        run(&["tools"]).says(1, words);
    }
    for (settings, fault) in [
        ("[tools.t]\nprogram = 'bash'\nargs = []", "settings.toml:3: unknown field `args`"),
        ("\n[tool.t]", "settings.toml:2: `tool` is none of the tables"),
    ] {
        shop.configure(settings);
        run(&["hunt", "count.btor2"]).says(2, fault);
    }
}
