//! The page's simulator gives the values that the kernel's interpreter gives.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::bench::{Bench, Hunt};
use crate::browser::{Browser, in_each_browser};
use crate::real::TWO_CLOCKS;
use crate::small::{COUNTER, rtl};

in_each_browser!(every_operator_at_every_width, two_clocks);

/// The changes of each signal but the clocks and memories, as cycles and values in binary.
type Changes = BTreeMap<String, Vec<(u64, String)>>;

const CHANGES: &str = "Object.fromEntries([...window.page.design.byName.values()].filter(it => it.kind != 'clock' && !it.isMemory).map(it => {
    const wave = it.wave(window.page.run);
    return [it.name, wave.starts.map((cycle, place) => [cycle, wave.value(place).toString(2)])];
}))";

fn changes_in_vcd(hunt: &Hunt) -> Changes {
    let (vcd, cycles) = (hunt.file("trace.vcd"), hunt.result["cycles"].as_u64().unwrap());
    let (mut path, mut names, mut changes, mut cycle) = (Vec::new(), Vec::new(), Changes::new(), 0);
    for line in vcd.lines() {
        let change = move |changes: &mut Changes, value: &str, code: &str| {
            let value = Some(value.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
            changes.entry(code.into()).or_default().extend((cycle < cycles).then(|| (cycle, value.into())));
        };
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["$scope", _, name, ..] => path.push(name),
            ["$upscope", ..] => drop(path.pop()),
            // The first code is the clock's.
            ["$var", _, _, code, name, ..] if code != "!" => {
                names.push(([&path[1..], &[name]].concat().join("."), code))
            }
            [time] if time.starts_with('#') => cycle = time[1..].parse::<u64>().unwrap() / 10,
            [value, code] if value.starts_with('b') => change(&mut changes, &value[1..], code),
            [bit] => change(&mut changes, &bit[..1], &bit[1..]),
            _ => {}
        }
    }
    names.into_iter().map(|(name, code)| (name, changes[code].clone())).collect()
}

#[track_caller]
pub fn assert_waves_are_those_of_the_vcd(browser: &mut Browser, hunt: &Hunt) -> Changes {
    let (found, due): (Changes, _) =
        (serde_json::from_value(browser.ask(CHANGES)).unwrap(), changes_in_vcd(hunt));
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(due.keys()));
    due.iter().for_each(|(name, changes)| assert_eq!(&found[name], changes, "{name}"));
    due
}

/// A BTOR2 file, whose lines are numbered as they are added.
#[derive(Default)]
struct Btor2(String, usize);

impl Btor2 {
    fn add(&mut self, line: String) -> usize {
        self.1 += 1;
        writeln!(self.0, "{} {line}", self.1).unwrap();
        self.1
    }

    fn sort(&mut self, width: usize) -> usize {
        self.add(format!("sort bitvec {width}"))
    }

    /// A register that is multiplied and increased in each cycle.
    fn series(&mut self, sort: usize, name: &str, factor: &str) -> usize {
        let [zero, one, factor] =
            ["0", "1", factor].map(|digits| self.add(format!("consth {sort} {digits}")));
        let state = self.add(format!("state {sort} {name}"));
        let product = self.add(format!("mul {sort} {state} {factor}"));
        let next = self.add(format!("add {sort} {product} {one}"));
        self.add(format!("init {sort} {state} {zero}"));
        self.add(format!("next {sort} {state} {next}"));
        state
    }

    fn show(&mut self, name: String, line: String) -> usize {
        let node = self.add(line);
        self.add(format!("output {node} {name}"));
        node
    }
}

/// Each operator on operands that are in turn unrelated, equal, zero, all ones and small. It fails in cycle 120.
fn every_operator() -> String {
    let mut file = Btor2::default();
    let [bit, two, byte, wide] = [1, 2, 8, 256].map(|width| file.sort(width));
    let count = file.series(byte, "count", "1");
    let noise = file.series(wide, "noise", &"9e3779b97f4a7c15".repeat(4));
    let [zero, one, other] = [0, 1, 2].map(|low| file.add(format!("slice {bit} {count} {low} {low}")));
    for width in [1, 5, 32, 53, 54, 64, 65, 100] {
        let (sort, double) = (file.sort(width), file.sort(2 * width));
        let [a, b] =
            [255, 140].map(|high| file.add(format!("slice {sort} {noise} {high} {}", high + 1 - width)));
        let [none, all] = ["zero", "ones"].map(|it| file.add(format!("{it} {sort}")));
        let small = file.add(format!("constd {sort} {}", width.min(4) - 1));
        let choices = [(zero, none, all), (zero, a, small)]
            .map(|(c, t, e)| file.add(format!("ite {sort} {c} {t} {e}")));
        let special = file.add(format!("ite {sort} {one} {} {}", choices[0], choices[1]));
        let b = file.add(format!("ite {sort} {other} {special} {b}"));
        let words = "and or xor add sub mul udiv urem sdiv srem smod sll srl sra rol ror"
            .split(' ')
            .map(|op| (op, sort));
        for (op, result) in
            words.chain("eq ult slt sgte".split(' ').map(|op| (op, bit))).chain([("concat", double)])
        {
            file.show(format!("{op}{width}"), format!("{op} {result} {a} {b}"));
        }
        for (op, result) in [("not", sort), ("redand", bit), ("redor", bit), ("redxor", bit)] {
            file.show(format!("{op}{width}"), format!("{op} {result} {b}"));
        }
        for op in ["uext", "sext"] {
            file.show(format!("{op}{width}"), format!("{op} {double} {a} {width}"));
        }
        let array = file.add(format!("sort array {two} {sort}"));
        let [at, from] = [255, 200].map(|high| file.add(format!("slice {two} {noise} {high} {}", high - 1)));
        let memory = file.add(format!("state {array} memory{width}"));
        let written = file.add(format!("write {array} {memory} {at} {b}"));
        let next = file.add(format!("ite {array} {one} {written} {memory}"));
        file.add(format!("init {array} {memory} {all}"));
        file.add(format!("next {array} {memory} {next}"));
        file.show(format!("read{width}"), format!("read {sort} {next} {from}"));
        file.show(format!("same{width}"), format!("eq {bit} {written} {memory}"));
    }
    let last = file.add(format!("constd {byte} 120"));
    let bad = file.add(format!("eq {bit} {count} {last}"));
    file.add(format!("bad {bad} over"));
    file.0
}

fn every_operator_at_every_width(browser: &mut Browser) {
    let bench = Bench::with_file("every.btor2", &every_operator());
    let hunt = bench.hunt(&["every.btor2", "--baseline"]).confirmed();
    browser.open_report(&hunt);
    let changes = assert_waves_are_those_of_the_vcd(browser, &hunt);
    assert!(
        changes.len() > 8 * 29 && ["sra100", "same5", "redand65"].iter().all(|name| changes[*name].len() > 2)
    );
    browser.click(".wave-row.check .value");
    assert_eq!(browser.texts("#operands .chip"), ["count = 120"]);
    browser.has_no_complaint();
}

/// In global steps, with asynchronous resets and a memory that has no initial value.
fn two_clocks(browser: &mut Browser) {
    let bench = Bench::with_file("top.sv", TWO_CLOCKS);
    let hunt = bench.hunt(&["top.sv", "-P", "BITS=2"]).confirmed();
    browser.open_report(&hunt);
    assert!(assert_waves_are_those_of_the_vcd(browser, &hunt)["rclk"].len() > 2);
    browser.find("wbin");
    browser.press(crate::browser::ENTER);
    assert!(browser.line().starts_with("else {wbin, wgray"), "{}", browser.line());
    let operands = browser.texts("#operands .chip");
    assert!(operands.contains(&format!("wnext = {}", browser.text("#why-value"))), "{operands:?}");
    browser.tells_the_story_of(&hunt);
    browser.photograph("two clocks");
    browser.has_no_complaint();
}

/// With `--nocapture` it prints the size, and how long the page takes to open.
#[test]
#[ignore = "needs Chromium"]
fn a_hundred_thousand_cycles_fit_in_one_megabyte() {
    // Wide signals that change in every cycle are the worst for the page.
    let noise: String = (1..=40).map(|n| format!("  logic [31:0] noise{n};\n  always_ff @(posedge clk) noise{n} <= rst ? {n} : noise{n} * 69069 + count;\n")).collect();
    let watched: String = (1..=40).map(|n| format!(" ^ noise{n}")).collect();
    let source = COUNTER
        .replace("[15:0] count", "[19:0] count")
        .replace("  logic stuck;\n", &format!("  logic stuck;\n{noise}"));
    let source = source.replace("count != LIMIT", &format!("count != LIMIT || (0{watched}) == 5"));
    let (bench, mut browser) = (Bench::with_file("top.sv", &source), Browser::chromium());
    bench.write("long.csv", &format!("rst,up,clear\n1,0,0\n{}", "0,1,0\n".repeat(100_001)));
    let hunt = bench
        .hunt(&rtl(&["-P", "LIMIT=100000", "--from", "long.csv", "--baseline", "--budget", "240"]))
        .confirmed();
    let (millis, bytes) = (browser.open_report(&hunt), hunt.file("report.html").len());
    println!("{bytes} bytes open in {millis:.0} ms");
    assert!(bytes < 1_000_000, "{bytes}");
    assert_eq!(browser.cursor(), 100_001);
    browser.find("noise40");
    browser.set("#cursor", "2");
    assert_eq!(browser.value("noise40"), "'h2a2808");
    browser.has_no_complaint();
}
