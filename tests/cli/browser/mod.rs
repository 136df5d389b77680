//! Real browsers, which open a page from a `file://` URL and are worked with the mouse and the keyboard.

mod chromium;
mod firefox;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

/// Makes two tests of a function that takes a browser: one in Chromium and one in Firefox.
macro_rules! in_each_browser {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            #[ignore = "needs Chromium"]
            fn chromium() {
                super::$name(&mut crate::browser::Browser::chromium());
            }

            #[test]
            #[ignore = "needs Firefox"]
            fn firefox() {
                super::$name(&mut crate::browser::Browser::firefox());
            }
        }
    )+};
}
pub(crate) use in_each_browser;

/// A key, as the DevTools protocol and WebDriver name it.
#[derive(Clone, Copy)]
pub struct Key {
    name: Option<&'static str>,
    code: u32,
    text: Option<char>,
    web_driver: char,
}

pub const ENTER: Key = Key { name: Some("Enter"), code: 13, text: Some('\r'), web_driver: '\u{e006}' };
pub const ESCAPE: Key = Key { name: Some("Escape"), code: 27, text: None, web_driver: '\u{e00c}' };
pub const RIGHT: Key = Key { name: Some("ArrowRight"), code: 39, text: None, web_driver: '\u{e014}' };
pub const DOWN: Key = Key { name: Some("ArrowDown"), code: 40, text: None, web_driver: '\u{e015}' };

trait Driver {
    fn navigate(&mut self, url: &str);
    fn evaluate(&mut self, expression: &str) -> Result<Value, Value>;
    fn click(&mut self, x: u32, y: u32);
    fn press(&mut self, key: Key);
    fn resize(&mut self, width: u32, height: u32);
    /// A PNG in base 64.
    fn screenshot(&mut self) -> Value;
    fn complaints(&mut self) -> Vec<Value>;
}

pub struct Browser {
    driver: Box<dyn Driver>,
    name: &'static str,
}

impl Browser {
    pub fn chromium() -> Browser {
        Browser::with(Box::new(chromium::Chromium::start()), "chromium")
    }

    pub fn firefox() -> Browser {
        Browser::with(Box::new(firefox::Firefox::start()), "firefox")
    }

    fn with(mut driver: Box<dyn Driver>, name: &'static str) -> Browser {
        driver.resize(1440, 1000);
        Browser { driver, name }
    }

    /// Gives the milliseconds until the page was drawn with its waveform.
    pub fn open(&mut self, path: &Path) -> f64 {
        let escaped: String =
            path.to_str().unwrap().bytes().map(|byte| format!("%{byte:02x}").replace("%2f", "/")).collect();
        self.driver.navigate(&format!("file://{escaped}"));
        self.settle()
    }

    /// Waits until no trace is being simulated and the page is drawn. Gives the milliseconds since it was opened.
    pub fn settle(&mut self) -> f64 {
        let drawn = "new Promise(done => {
            const isBusy = () => document.querySelector('[aria-busy=true]') && document.querySelector('#trouble').hidden;
            const look = () => isBusy() ? setTimeout(look, 10) : requestAnimationFrame(() => setTimeout(() => done(performance.now())));
            look();
        })";
        self.ask(drawn).as_f64().unwrap()
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.driver.resize(width, height);
        self.settle();
    }

    #[track_caller]
    pub fn ask(&mut self, expression: &str) -> Value {
        self.driver.evaluate(expression).unwrap_or_else(|error| panic!("{expression}: {error}"))
    }

    /// A property of the first element that matches.
    #[track_caller]
    pub fn read(&mut self, selector: &str, property: &str) -> Value {
        self.ask(&format!("document.querySelector({}).{property}", json!(selector)))
    }

    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        self.read(selector, "textContent").as_str().unwrap().into()
    }

    /// The text of each element that matches and is not hidden.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        serde_json::from_value(
            self.ask(&format!("{all}.filter(it => it.checkVisibility()).map(it => it.textContent)")),
        )
        .unwrap()
    }

    /// Whether the middle of the first element that matches is on the screen, with nothing over it.
    #[track_caller]
    pub fn sees(&mut self, selector: &str) -> bool {
        let middle =
            "(({ x, y, width, height }) => document.elementFromPoint(x + width / 2, y + height / 2))";
        let question = format!(
            "(it => it.contains({middle}(it.getClientRects()[0])))(document.querySelector({}))",
            json!(selector)
        );
        self.ask(&question) == true
    }

    /// With the mouse, so that a link under something else is not hit.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        if !self.sees(selector) {
            self.read(selector, "scrollIntoView({ block: 'center', behavior: 'instant' })");
        }
        let place = self.read(selector, "getClientRects()[0].toJSON()");
        let middle =
            |start: &str, size: &str| place[start].as_f64().unwrap() + place[size].as_f64().unwrap() / 2.0;
        self.driver.click(middle("x", "width") as u32, middle("y", "height") as u32);
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.driver.press(key);
        self.settle();
    }

    pub fn write(&mut self, text: &str) {
        text.chars()
            .for_each(|it| self.driver.press(Key { name: None, code: 0, text: Some(it), web_driver: it }));
        self.settle();
    }

    /// Gives a field or a list a value, as a user's edit does.
    #[track_caller]
    pub fn set(&mut self, selector: &str, value: &str) {
        self.read(selector, &format!("value = {}", json!(value)));
        for event in ["input", "change"] {
            self.read(selector, &format!("dispatchEvent(new Event('{event}'))"));
        }
        self.settle();
    }

    /// Saves what is in view, where a person can look at it.
    pub fn photograph(&mut self, name: &str) {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.png", self.name));
        std::fs::write(path, BASE64_STANDARD.decode(self.driver.screenshot().as_str().unwrap()).unwrap())
            .unwrap();
    }

    /// The page's script has not failed, and the page has asked for nothing.
    #[track_caller]
    pub fn has_no_complaint(&mut self) {
        assert_eq!(self.text("#trouble"), "");
        assert_eq!(self.driver.complaints(), [] as [Value; 0]);
    }
}
