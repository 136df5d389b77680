//! The Python blocks of a SymbiYosys file, and hunts for all its tasks.

use serde_json::Value;

use crate::bench::Bench;

const TASKS: &str = "[tasks]
--pycode-begin--
for limit in (3, 7):
    output('upto%d' % limit)
--pycode-end--
known
upto[37] : sized
known : upto3
[options]
mode prove
known: expect fail
[engines]
smtbmc z3
[script]
read -formal t.v
--pycode-begin--
output('chparam -set LIMIT %d t' % (3 if 'upto3' in tags else int(task[4:])))
--pycode-end--
prep -top t
[file t.v]
module t #(parameter LIMIT = 0) (input [2:0] a);
--pycode-begin--
output('always @* assert (a <= LIMIT); // ' + open('note.txt').read())
--pycode-end--
endmodule
";

fn project() -> Bench {
    let bench = Bench::with_file("t.sby", TASKS);
    bench.write("note.txt", "read by Python");
    bench
}

#[test]
fn python_runs_only_with_its_flag_and_never_for_an_audit() {
    let bench = project();
    bench
        .cairn(&["hunt", "t.sby", "--task", "upto7"])
        .says(2, "t.sby:2: a pycode block is a program; if you trust this file, give --run-pycode");
    let hunt =
        bench.hunt(&["t.sby", "--task", "upto7", "--run-pycode"]).ended("proved", "certificate-checked");
    assert!(hunt.file("junit.xml").contains("classname=\"t.upto7\""));
    let generated = bench.events(&hunt, "design-elaborated")[0]["recipe"]["script"]["generated"].to_string();
    let script = bench.tool("sby", &["--dumpcfg", "t.sby", "upto7"]);
    for line in ["chparam -set LIMIT 7 t", "// read by Python"] {
        assert!(generated.contains(line) && script.contains(line), "{generated}\n{script}");
    }
    std::fs::remove_file(bench.path("note.txt")).unwrap();
    bench.replays(&hunt);
    bench.ok(&["verify", hunt.dir(), "--sources", "."]);
    bench
        .cairn(&["targets", "t.sby", "--task", "upto7", "--run-pycode"])
        .says(2, "t.sby:23: the Python block failed: FileNotFoundError");
}

#[test]
fn python_is_confined_to_reading_its_project() {
    let (bench, outside) = (project(), Bench::with_file("secret", "not for the project"));
    let settings = bench.own_home().join("settings.toml");
    std::fs::write(&settings, "").unwrap();
    let attempts = [
        "open('made', 'w')".to_string(),
        format!("open({:?})", outside.path("secret")),
        format!("open({settings:?})"),
        "__import__('socket').socket()".into(),
        "__import__('subprocess').run('/bin/true')".into(),
    ];
    for attempt in attempts {
        bench.write("t.sby", &format!("[script]\n--pycode-begin--\n{attempt}\n--pycode-end--\n"));
        bench
            .cairn(&["targets", "t.sby", "--run-pycode"])
            .says(2, "t.sby:3: the Python block failed: PermissionError");
    }
    assert!(!bench.path("made").exists());
}

#[test]
fn one_command_runs_all_tasks() {
    let (bench, all) = (project(), ["hunt", "t.sby", "--all-tasks", "--run-pycode"]);
    bench.cairn(&[&all[..], &["--out", "all"]].concat()).says(1, "2 of 3 tasks ended as expected");
    let table: Value =
        serde_json::from_str(&std::fs::read_to_string(bench.path("all/tasks.json")).unwrap()).unwrap();
    let row = |it: &Value| format!("{} {} {}", it["task"], it["verdict"], it["code"]).replace('"', "");
    let rows: Vec<String> = table["tasks"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows, ["upto3 failure-confirmed 1", "upto7 proved 0", "known failure-confirmed 0"]);
    bench.ok(&["verify", "all/upto7"]);
    bench.cairn(&[&all[..], &["--task", ".*7"]].concat()).says(0, "1 of 1 task ended");
    bench.cairn(&[&all[..], &["--task", "upto7", "--top", "gone"]].concat()).says(2, "upto7  error");
    bench.cairn(&[&all[..], &["--out", "all"]].concat()).says(2, "already holds");
}
