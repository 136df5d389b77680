//! The story, the waveform, the source and the focus follow each other.

use super::wave;
use crate::bench::Bench;
use crate::browser::{Browser, ENTER, ESCAPE, RIGHT, in_each_browser};
use crate::small::{COUNTER, rtl};

in_each_browser!(
    a_waypoint_leads_to_its_cycle_and_its_line,
    a_step_brings_the_viewers_and_the_focus,
    advice_runs_as_pasted
);

fn a_waypoint_leads_to_its_cycle_and_its_line(browser: &mut Browser) {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&rtl(&["--via", "count == 60"])).confirmed();
    browser.open_report(&hunt);
    assert_eq!(browser.cursor(), hunt.result["cycles"].as_u64().unwrap() - 1);

    let cycle = hunt.waypoint("via-1")["cycle"].as_u64().unwrap();
    let row = browser.ask("[...document.querySelectorAll('.row.waypoint')].find(it => it.querySelector('code').textContent == 'count == 60').id");
    let row = format!("#{}", row.as_str().unwrap());
    browser.click(&format!("{row} a.cycle"));
    assert_eq!((browser.cursor(), browser.value("count")), (cycle, "60".into()));
    assert!(browser.sees(&format!("{}.chosen", wave("count"))));
    browser.press(RIGHT);
    assert_eq!(browser.cursor(), cycle + 1);

    browser.click(".suspect a.line");
    browser.click(&format!("{row} a.line"));
    assert_eq!(browser.line(), "logic [15:0] count;");
    browser.click(&format!(".code.chosen a.back[href='{row}']"));
    assert_eq!(browser.ask("'#' + document.activeElement.id"), row);

    browser.ask("location.hash = 'cycle=31&signal=slow'");
    browser.settle();
    assert_eq!((browser.cursor(), browser.text("#why-value")), (31, "30".into()));
    assert!(browser.sees(&wave("slow")));

    let light = browser.ask("getComputedStyle(document.body).color");
    browser.click("#theme");
    assert_ne!(browser.ask("getComputedStyle(document.body).color"), light);
    browser.photograph("dark");
    browser.has_no_complaint();
}

fn a_step_brings_the_viewers_and_the_focus(browser: &mut Browser) {
    let (_bench, hunt) = super::hunt_in_kinds();
    let story = hunt.result["explanations"][0]["story"].as_array().unwrap();
    for (width, height) in [(1440, 700), (800, 700)] {
        browser.resize(width, height);
        browser.open_report(&hunt);
        for (number, step) in (1..).zip(story) {
            let row = format!("#step-0-{number}");
            browser.read(&row, "focus()");
            browser.press(ENTER);
            assert_eq!(browser.cursor(), step["last"]);
            assert_eq!(browser.text(".code.chosen > :first-child"), step["at"]["line"].to_string());
            assert!(browser.sees("#waves :focus, #waves:focus"), "{row} at {width}");
            assert!(width < 1200 || browser.sees(".code.chosen"), "{row}");
            browser.press(ESCAPE);
            assert!(browser.sees(&format!("{row}:focus")), "{row} at {width}");
        }
        browser.click(".step a.cycle");
        assert!(browser.sees(".ruler") && browser.cursor() == story[0]["last"]);
        browser.has_no_complaint();
    }
}

fn advice_runs_as_pasted(browser: &mut Browser) {
    let bench = Bench::with_file("top.sv", &COUNTER.replace("count != LIMIT", "slow != 32'h7000_0000"));
    let hunt = bench.hunt(&rtl(&["--budget", "1"])).ended("inconclusive", "budget-spent");
    // The hunt has moved since its report was written, but is still beside its sources.
    let moved = bench.path("it's $(moved) 100%");
    std::fs::rename(&hunt.out, &moved).unwrap();
    browser.open(&moved.join("report.html"));
    browser.photograph("inconclusive");
    let commands = browser.texts(".command");
    assert!(
        ["propose", "resume", "hunt", "verify"]
            .iter()
            .all(|verb| commands.concat().contains(&format!("cairn {verb} ")))
    );
    for command in commands {
        let run = bench.paste(&command);
        assert_ne!(run.code, 2, "{command}: {}", run.stderr);
    }
    browser.find("stuck");
    assert_eq!(browser.line(), "logic stuck;");
    browser.has_no_complaint();
}
