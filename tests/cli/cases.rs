//! Folders with a `case.toml`: a small design, its right answer, and a twin that has the opposite one.

use std::path::Path;

use serde_json::Value;

use crate::bench::{Bench, ROOT};

/// The flags that only a hunt takes, each with a value.
const OF_TARGET: [&str; 7] =
    ["--assertion", "--assert", "--cover", "--assume", "--waive", "--skip-assumption", "--depth"];

/// The arguments that say what the design is.
fn of_design<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let is_kept = |&at: &usize| !arguments[at.saturating_sub(1)..=at].iter().any(|it| OF_TARGET.contains(it));
    (0..arguments.len()).filter(is_kept).map(|at| arguments[at]).filter(|it| *it != "--covers").collect()
}

/// A verdict, or `vacuous` or `refused`. A hunt with `--all` must give the same.
fn answer(bench: &Bench, arguments: &[&str]) -> String {
    let flags = |more: &[&'static str]| [arguments, &["--budget", "30"], more].concat();
    let tried = bench.cairn(&[vec!["targets"], of_design(arguments)].concat());
    if tried.code == 2 {
        assert!([".sv:", ".v:"].iter().any(|place| tried.stderr.contains(place)), "{}", tried.stderr);
        return "refused".into();
    }
    let [one, all] = [flags(&[]), flags(&["--all"])].map(|flags| bench.hunt(&flags).result);
    assert_eq!([&one["verdict"], &one["reason"]], [&all["verdict"], &all["reason"]], "{arguments:?}");
    one[if one["verdict"] == "inconclusive" { "reason" } else { "verdict" }].as_str().unwrap().into()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().map_or(Vec::new(), |list| list.iter().map(|it| it.as_str().unwrap()).collect())
}

pub fn case_and_twin(parent: &str, name: &str) {
    let (bench, folder) = (Bench::new(), Path::new(ROOT).join(parent).join(name));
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

pub fn names(parent: &str) -> Vec<String> {
    let folders = Path::new(ROOT).join(parent).read_dir().unwrap();
    let mut names: Vec<_> = folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A test for each case in a folder.
macro_rules! cases {
    ($parent:literal: $($name:ident)*) => {
        $(
            #[test]
            fn $name() {
                crate::cases::case_and_twin($parent, stringify!($name));
            }
        )*

        #[test]
        fn each_folder_has_its_test() {
            assert_eq!(crate::cases::names($parent), [$(stringify!($name)),*]);
        }
    };
}

pub(crate) use cases;
