//! `report.html` in a real browser. The screenshots go to the `tmp` folder of cargo's target.

use serde_json::Value;

use crate::bench::{Bench, Hunt};
use crate::browser::Browser;
use crate::small::{COUNTER, rtl};

const NONE: [Value; 0] = [];

fn open(browser: &mut Browser, hunt: &Hunt) -> f64 {
    browser.open(&hunt.out.join("report.html"))
}

#[test]
#[ignore = "needs Chromium"]
fn a_waypoint_leads_to_its_cycle_and_its_line() {
    let (bench, mut browser) = (Bench::with_fixture("dma_retry"), Browser::start());
    let hunt = bench.hunt(&["cairn.toml", "--via", "dut.retries == 3"]).confirmed();
    open(&mut browser, &hunt);
    browser.photograph("confirmed");
    assert_eq!(browser.read("#cursor", "valueAsNumber"), hunt.result["cycles"].as_u64().unwrap() - 1);

    let waypoint = hunt.waypoints().iter().find(|it| it["predicate"] == "dut.retries == 3").unwrap();
    let row = browser.ask("[...document.querySelectorAll('.row.waypoint')].find(it => it.querySelector('code').textContent == 'dut.retries == 3').id");
    let row = format!("#{}", row.as_str().unwrap());
    browser.click(&format!("{row} a.cycle"));
    assert_eq!(browser.read("#cursor", "valueAsNumber"), waypoint["cycle"]);
    let wave = browser.read(".wave-row.chosen", "innerText");
    assert_eq!(Vec::from_iter(wave.as_str().unwrap().split_whitespace().take(2)), ["dut.retries", "3"]);

    browser.click(".suspect a.line");
    browser.click(&format!("{row} a.line"));
    assert_eq!(browser.read("#file", "value"), "dma.sv");
    let line =
        browser.read(".code.chosen", "firstChild.textContent").as_str().unwrap().parse::<usize>().unwrap();
    let source = std::fs::read_to_string(bench.path("dma.sv")).unwrap();
    assert!(source.lines().nth(line - 1).unwrap().contains("retries"), "line {line}");
    browser.photograph("waypoint");

    browser.click(&format!(".code.chosen a.back[href='{row}']"));
    assert_eq!(browser.ask("'#' + document.activeElement.id"), row);
    browser.read("#waves", "focus()");
    browser.press("ArrowRight", 39);
    assert_eq!(browser.read("#cursor", "valueAsNumber"), waypoint["cycle"].as_u64().unwrap() + 1);

    let light = browser.ask("getComputedStyle(document.body).color");
    browser.click("#theme");
    assert_ne!(browser.ask("getComputedStyle(document.body).color"), light);
    browser.photograph("dark");
    assert_eq!(browser.complaints(), NONE);
}

#[test]
#[ignore = "needs Chromium"]
fn a_hunt_with_no_trace_has_a_page_too() {
    let (bench, mut browser) = (Bench::with_fixture("dma_retry"), Browser::start());
    let stalled = bench.hunt(&["cairn.toml", "-P", "TIMEOUT=900000", "--budget", "3"]);
    open(&mut browser, &stalled.ended("inconclusive", "budget-spent"));
    browser.photograph("inconclusive");
    assert!(browser.read("nav", "textContent").as_str().unwrap().contains("What to try next"));
    assert_eq!(browser.complaints(), NONE);

    bench.tool("git", &["apply", "fix.patch"]);
    open(&mut browser, &bench.hunt(&["cairn.toml"]).ended("proved", "certificate-checked"));
    browser.photograph("proved");
    assert!(browser.read("main", "textContent").as_str().unwrap().contains("m_ack_follows_req"));
    assert_eq!(browser.complaints(), NONE);
}

/// With `--nocapture` it prints the size, and how long the page takes to open.
#[test]
#[ignore = "needs Chromium"]
fn a_hundred_thousand_cycles_fit_in_ten_megabytes() {
    // Wide signals that change in every cycle are the worst for the page.
    let noise: String = (1..=40).map(|n| format!("  logic [31:0] noise{n};\n  always_ff @(posedge clk) noise{n} <= rst ? {n} : noise{n} * 69069 + count;\n")).collect();
    let watched: String = (1..=40).map(|n| format!(" ^ noise{n}")).collect();
    let source = COUNTER
        .replace("[15:0] count", "[19:0] count")
        .replace("  logic stuck;\n", &format!("  logic stuck;\n{noise}"));
    let source = source.replace("count != LIMIT", &format!("count != LIMIT || (0{watched}) == 5"));
    let (bench, mut browser) = (Bench::with_file("top.sv", &source), Browser::start());
    bench.write("long.csv", &format!("rst,up,clear\n1,0,0\n{}", "0,1,0\n".repeat(100_001)));
    let hunt = bench
        .hunt(&rtl(&["-P", "LIMIT=100000", "--from", "long.csv", "--baseline", "--budget", "240"]))
        .confirmed();
    let (millis, bytes) = (open(&mut browser, &hunt), hunt.file("report.html").len());
    println!("{bytes} bytes open in {millis:.0} ms");
    assert!(bytes < 10_000_000, "{bytes}");
    assert_eq!(browser.read("#cursor", "valueAsNumber"), 100_001);
    assert_eq!(browser.complaints(), NONE);
}
