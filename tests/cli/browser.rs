//! A real Chromium with no network, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The protocol comes on descriptor 3 and goes on 4. Chromium has no sandbox for root.
const START: &str = r#"[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
exec chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --remote-debugging-pipe \
    "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Browser {
        let profile = tempfile::tempdir().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", START, "sh", &format!("--user-data-dir={}", profile.path().display())]);
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser =
            Browser { child, answers, session: Value::Null, calls: 0, events: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.session = attached["sessionId"].clone();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let offline =
            json!({ "offline": true, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        browser.call("Network.emulateNetworkConditions", offline);
        let screen = json!({ "width": 1440, "height": 1000, "deviceScaleFactor": 1, "mobile": false });
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "this test needs `chromium` on PATH");
        serde_json::from_slice(&bytes).unwrap()
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": parameters });
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{message}\0")
            .expect("this test needs `chromium` on PATH");
        loop {
            let mut answer = self.receive();
            if answer["id"] == self.calls {
                assert!(answer["error"].is_null(), "{method}: {answer}");
                return answer["result"].take();
            }
            self.events.push(answer);
        }
    }

    /// Gives the milliseconds until the page was drawn.
    pub fn open(&mut self, path: &Path) -> f64 {
        self.events.clear();
        let escaped: String =
            path.to_str().unwrap().bytes().map(|byte| format!("%{byte:02x}").replace("%2f", "/")).collect();
        self.call("Page.navigate", json!({ "url": format!("file://{escaped}") }));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
        let drawn =
            "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))";
        self.ask(drawn).as_f64().unwrap()
    }

    #[track_caller]
    pub fn ask(&mut self, expression: &str) -> Value {
        let question = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", question);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// A property of the first element that matches.
    #[track_caller]
    pub fn read(&mut self, selector: &str, property: &str) -> Value {
        self.ask(&format!("document.querySelector({}).{property}", json!(selector)))
    }

    /// With the mouse, so that a link under something else is not hit.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        self.read(selector, "scrollIntoView({ block: 'center', behavior: 'instant' })");
        let place = self.read(selector, "getClientRects()[0].toJSON()");
        let middle =
            |start: &str, size: &str| place[start].as_f64().unwrap() + place[size].as_f64().unwrap() / 2.0;
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (middle("x", "width"), middle("y", "height"));
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            );
        }
    }

    pub fn press(&mut self, key: &str, code: u32) {
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code }),
            );
        }
    }

    /// Saves what is in view, where a person can look at it.
    pub fn photograph(&mut self, name: &str) {
        let picture = self.call("Page.captureScreenshot", json!({}));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        std::fs::write(path, BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap()).unwrap();
    }

    /// Since the page was opened: anything on the console, any dialog, and any request but for the page itself.
    pub fn complaints(&mut self) -> Vec<Value> {
        self.ask("0");
        let is_complaint = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown"
            | "Runtime.consoleAPICalled"
            | "Log.entryAdded"
            | "Page.javascriptDialogOpening" => true,
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            _ => false,
        };
        self.events.iter().filter(is_complaint).cloned().collect()
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe does.
    fn drop(&mut self) {
        self.child.wait().ok();
    }
}
