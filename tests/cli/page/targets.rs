//! A hunt with many properties opens on a table, and each row leads to its own findings.

use crate::bench::Bench;
use crate::browser::{Browser, in_each_browser};
use crate::small::rtl;

in_each_browser!(each_row_leads_to_its_own_findings);

/// Twenty lanes that fail on one line, a proof that needs helpers, an open assertion, one to waive, and a cover.
const ALL: &str = include_str!("all.sv");
const NAMES: &str = "#targets tbody td:first-child";

impl Browser {
    #[track_caller]
    fn open_target(&mut self, name: &str) -> String {
        self.set("#filter", name);
        assert_eq!(self.texts(NAMES), [name]);
        self.click("#targets tbody tr:not([hidden]) a");
        assert_eq!(self.texts(".target h2"), [name]);
        assert!(self.sees(".target:focus h2"));
        self.text(".target.shown")
    }
}

fn each_row_leads_to_its_own_findings(browser: &mut Browser) {
    let bench = Bench::with_file("top.sv", ALL);
    let hunt = bench
        .hunt(&rtl(&["--all", "--waive", "a_known", "--via", "l[19].u.count == 10", "--budget", "8"]))
        .confirmed();
    browser.open_report(&hunt);
    browser.photograph("targets");
    assert!(browser.sees("#targets tbody tr"));
    assert_eq!(browser.ask("document.querySelectorAll('.target .story').length"), 20);
    let stories = hunt.file("report.md").matches("| Cycle | What happens |").count();
    assert_eq!(stories, 20);

    browser.set("#verdict", "not hunted");
    assert_eq!(browser.texts(NAMES).len(), 2);
    assert!(browser.text("#not-hunted").contains("a_known (top.sv:21)waived"));
    assert!(browser.text("#not-hunted").contains("c_ring (top.sv:22)a cover"));
    browser.set("#verdict", "");
    for first in ["3", "13"] {
        browser.click("#targets th:nth-child(3) button");
        assert_eq!(browser.texts("#targets tbody td:nth-child(3)")[0], first);
    }

    // The hint lies on this trace alone, which is not the first.
    browser.open_target("l[19].u.a");
    assert_eq!((browser.read("#trace", "value"), browser.cursor()), ("l[19].u.a".into(), 13));
    let hint = browser.texts(".target .waypoint").into_iter().find(|it| it.contains("via-1")).unwrap();
    assert!(hint.contains("cycle 11") && hint.contains("confirmed-under-assumptions"), "{hint}");
    let dead_ends = "[...document.querySelectorAll('.waypoint.confirmed-under-assumptions > .note')].filter(it => it.textContent.includes('dead end')).length";
    assert_eq!(browser.ask(dead_ends), 0);
    browser.click(".target.shown .step:last-child a.line");
    browser.photograph("one of many");
    assert!(browser.read(".code.chosen > :nth-child(2)", "clientHeight").as_u64().unwrap() <= 40);
    assert!(browser.texts(".values .chip").contains(&"l[19].u.count = 12".into()));

    browser.set("#trace", "l[6].u.a");
    assert_eq!((browser.texts(".target h2"), browser.cursor()), (vec!["l[6].u.a".into()], 5));
    assert!(browser.sees(".target.shown h2") && browser.sees(".code.chosen"));
    assert_eq!(
        browser.text(".code.chosen > :first-child"),
        browser.read(".target.shown .suspect", "dataset.line")
    );
    assert_eq!(browser.text(".wave-row.check .name"), "l[6].u.a fails");
    let why = browser.text(".target.shown .command");
    bench.paste(&why).says(0, "count = 4");

    let proof = browser.open_target("a_twins");
    assert!(
        proof.contains("proved")
            && browser.line().starts_with("a_twins")
            && browser.texts("#waves").is_empty()
    );
    let helpers = browser.texts("#helpers li code");
    assert!(helpers.iter().any(|it| it.contains("ring") && it.contains("twin")), "{helpers:?}");
    browser.photograph("proof");
    // The helpers are true as they are written.
    let flags = helpers.iter().flat_map(|helper| ["--assert", helper.as_str()]);
    bench.hunt(&rtl(&flags.collect::<Vec<_>>())).ended("proved", "certificate-checked");

    assert!(browser.open_target("a_slow").contains("budget-spent"));
    let alone = browser.text(".target.shown .command");
    bench.paste(&alone.replace("--budget 32", "--budget 0.2")).says(3, "Inconclusive: the budget");
    browser.has_no_complaint();
}
