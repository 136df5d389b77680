//! Every signal can be found, opened and read.

use super::{LANES, hunt_in_kinds, wave};
use crate::bench::Bench;
use crate::browser::{Browser, DOWN, ENTER, in_each_browser};

in_each_browser!(
    any_signal_is_found_under_any_name,
    nothing_is_cut_off,
    structs_and_memories_open_in_any_radix
);

/// Has the page laid out as for paper: with the rules for print, and without those for a screen.
const AS_IN_PRINT: &str = "(rules => {
    rules.filter(it => it.media).forEach(it => it.media.mediaText = it.media.mediaText == 'print' ? 'all' : 'not all');
    dispatchEvent(new Event('beforeprint'));
})([...document.styleSheets[0].cssRules])";
/// The texts in the waveform that have an ellipsis, or do not fit in their cells.
const CUT_OFF: &str = "[...document.querySelectorAll('.wave-row > :not(svg), .wave-row button, .wave-row text')]
    .filter(it => it.textContent.includes('…') || it.tagName != 'text' && it.scrollWidth > it.clientWidth + 1).map(it => it.textContent)";

fn any_signal_is_found_under_any_name(browser: &mut Browser) {
    let bench = Bench::with_fixture("store_forward");
    let hunt = bench.hunt(&["cairn.toml", "-P", "SEQ_BITS=3"]).confirmed();
    browser.open_report(&hunt);
    super::values::assert_waves_are_those_of_the_vcd(browser, &hunt);
    browser.find("hit_seq");
    assert!(browser.sees(&format!("{}.chosen", wave("dut.hit_seq"))));
    assert_eq!(browser.line(), "logic [SEQ_BITS-1:0] next_seq, hit_seq;");
    for name in ["hit_data", "dut.hit_data"] {
        browser.find(name);
    }
    assert_eq!(browser.value("hit_data"), browser.value("dut.hit_data"));

    browser.click("#browse");
    browser.press(DOWN);
    assert!(browser.text("#found :focus").starts_with("dut "));
    browser.press(ENTER);
    browser.photograph("hierarchy");
    browser.click("#found [data-name='dut.tail']");
    assert!(browser.sees(&wave("dut.tail")));

    browser.set("#search", "nowhere");
    assert_eq!(browser.text("#found"), "No signal of the model has such a name.");
    browser.has_no_complaint();
}

fn nothing_is_cut_off(browser: &mut Browser) {
    let (_bench, hunt) = hunt_in_kinds();
    browser.open_report(&hunt);
    browser.find("entry.state");
    assert_eq!(browser.text("#waves :focus"), "WAIT_FOR_THE_ACKNOWLEDGE_OF_THE_LAST_BURST");
    let lanes: Vec<String> =
        (0..18).map(|lane| format!("{LANES}[{lane}].the_lane_that_counts.word")).collect();
    for (lane, name) in lanes.iter().enumerate() {
        browser.set("#search", &format!("[{lane}].*.word"));
        browser.click("#found .signal");
        assert_eq!(browser.text(&format!("{} .name", wave(name))), *name);
        assert_eq!(browser.value(name), format!("'h{:x}", 0x8000_0003 + lane));
    }
    browser.photograph("long names");
    assert_eq!(browser.ask(CUT_OFF), serde_json::json!([]));
    browser.resize(700, 1000);
    browser.ask(AS_IN_PRINT);
    assert_eq!(browser.ask(CUT_OFF), serde_json::json!([]));
    assert_eq!(browser.ask("(it => it.scrollHeight - it.clientHeight + it.scrollWidth - it.clientWidth)(document.querySelector('#waves'))"), 0);
    assert!(lanes.iter().all(|name| browser.texts(".wave-row .name").contains(name)));
    browser.has_no_complaint();
}

fn structs_and_memories_open_in_any_radix(browser: &mut Browser) {
    let (_bench, hunt) = hunt_in_kinds();
    browser.open_report(&hunt);
    browser.find("entry");
    browser.write(" ");
    assert_eq!([browser.value("entry.valid"), browser.value("entry.tag")], ["0", "9"]);
    browser.find("words");
    browser.press(ENTER);
    assert_eq!([browser.value("words"), browser.value("words[9]")], ["16 words", "200"]);
    browser.find("debt");
    assert_eq!(browser.value("debt"), "-18");
    for (radix, debt, word) in [
        ("hex", "'hee", "'hc8"),
        ("decimal", "238", "200"),
        ("signed", "-18", "-56"),
        ("binary", "'b11101110", "'b11001000"),
    ] {
        browser.set("#radix", radix);
        assert_eq!([browser.value("debt"), browser.value("words[9]")], [debt, word]);
        assert!(browser.value("entry.state").starts_with("WAIT_FOR"));
    }
    browser.find("entry.state");
    browser.write("r");
    assert_eq!(browser.value("entry.state"), "'h1");
    browser.write(",");
    assert_eq!(browser.cursor(), 5);
    browser.has_no_complaint();
}
