//! Small designs whose right answer needs no option. Each is in `tests/defaults`, with a twin that has the opposite one.

use std::path::Path;

use serde_json::Value;

use crate::bench::{Bench, ROOT};

/// A verdict, or `vacuous` or `refused`. A hunt with `--all` must give the same.
fn answer(bench: &Bench, arguments: &[&str]) -> String {
    let flags = |more: &[&'static str]| [arguments, &["--budget", "30"], more].concat();
    let tried = bench.cairn(&[&["targets"], arguments].concat());
    if tried.code == 2 {
        assert!(tried.stderr.contains("top.sv:"), "{}", tried.stderr);
        return "refused".into();
    }
    let [one, all] = [flags(&[]), flags(&["--all"])].map(|flags| bench.hunt(&flags).result);
    assert_eq!([&one["verdict"], &one["reason"]], [&all["verdict"], &all["reason"]], "{arguments:?}");
    one[if one["verdict"] == "inconclusive" { "reason" } else { "verdict" }].as_str().unwrap().into()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().map_or(Vec::new(), |list| list.iter().map(|it| it.as_str().unwrap()).collect())
}

fn case_and_twin(name: &str) {
    let (bench, folder) = (Bench::new(), Path::new(ROOT).join("tests/defaults").join(name));
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let case: Value = toml::from_str(&read(&folder.join("case.toml"))).unwrap();
    let answers = [&case, &case["twin"]].map(|variant| {
        for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let text = match texts(&variant["replace"])[..] {
                [old, new] => read(&file).replace(old, new),
                _ => read(&file),
            };
            bench.write(file.file_name().unwrap().to_str().unwrap(), &text);
        }
        let found = answer(&bench, &texts(variant.get("args").unwrap_or(&case["args"])));
        assert!(texts(&variant["expect"]).contains(&found.as_str()), "{found}: {variant}");
        found
    });
    assert_ne!(answers[0], answers[1]);
}

macro_rules! cases {
    ($($name:ident)*) => {
        $(
            #[test]
            fn $name() {
                case_and_twin(stringify!($name));
            }
        )*

        #[test]
        fn each_folder_has_its_test() {
            let folders = Path::new(ROOT).join("tests/defaults").read_dir().unwrap();
            let mut names: Vec<_> = folders.map(|entry| entry.unwrap().file_name()).collect();
            names.sort();
            assert_eq!(names, [$(stringify!($name)),*]);
        }
    };
}

cases! {
    antecedent_with_local before_reset_acts checked_only_in_reset clock_phase command_named_reset disabled_for_good
    implies_false initial_assert_true initialiser_of_port_driven past_of_reset past_twice_in_cycle_0 reset_forgets
    runs_die_early runs_die_late sby_cover_assert sby_full_case sby_index_wrap sby_skip sby_translate_off
    sby_two_state second_reset unreachable_default_assert unused_clock wide_index x_check
}
