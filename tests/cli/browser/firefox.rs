//! A real Firefox with no network, driven through its own Marionette protocol on a loopback port that it chooses.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Driver, Key};

/// With no name server and no services of its own, Firefox calls nobody.
const PREFERENCES: &str = r#"user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("focusmanager.testmode", true);
"#;

pub struct Firefox {
    child: Child,
    answers: BufReader<TcpStream>,
    calls: u64,
    _profile: TempDir,
}

impl Firefox {
    pub fn start() -> Firefox {
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let mut firefox = Command::new(std::env::var_os("CAIRN_FIREFOX").unwrap_or("firefox".into()));
        firefox.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile.path());
        firefox.env("HOME", profile.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = firefox.spawn().expect("this test needs Firefox, which `tests/run --long` installs");
        let mut log = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = log.find_map(|line| line.split_once("Listening on port ")?.1.parse::<u16>().ok());
        std::thread::spawn(move || log.count());
        let stream =
            TcpStream::connect((Ipv4Addr::LOCALHOST, port.expect("Firefox has not started"))).unwrap();
        let mut browser = Firefox { child, answers: BufReader::new(stream), calls: 0, _profile: profile };
        browser.receive();
        browser.call("WebDriver:NewSession", json!({ "timeouts": { "script": 3_600_000 } })).unwrap();
        // Firefox's own start page takes no script.
        browser.navigate("about:blank");
        browser
    }

    /// A message is its length, a colon, and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.answers.read_until(b':', &mut length).unwrap();
        let mut bytes = vec![0; String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap()];
        self.answers.read_exact(&mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }

    fn call(&mut self, command: &str, parameters: Value) -> Result<Value, Value> {
        self.calls += 1;
        let message = json!([0, self.calls, command, parameters]).to_string();
        self.answers.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        if answer[2].is_null() {
            Ok(answer[3].get_mut("value").map(Value::take).unwrap_or_default())
        } else {
            Err(answer)
        }
    }

    fn act(&mut self, device: &str, actions: Value) {
        let source = json!({ "type": device, "id": device, "actions": actions });
        self.call("WebDriver:PerformActions", json!({ "actions": [source] })).unwrap();
    }
}

impl Driver for Firefox {
    fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({ "url": url })).unwrap();
    }

    fn evaluate(&mut self, expression: &str) -> Result<Value, Value> {
        self.call("WebDriver:ExecuteScript", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    fn click(&mut self, x: u32, y: u32) {
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        self.act("pointer", json!([{ "type": "pointerMove", "x": x, "y": y, "duration": 0 }, down, up]));
    }

    fn press(&mut self, key: Key) {
        self.act(
            "key",
            json!(["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key.web_driver }))),
        );
    }

    fn resize(&mut self, width: u32, height: u32) {
        self.call("WebDriver:SetWindowRect", json!({ "width": width, "height": height })).unwrap();
    }

    fn screenshot(&mut self) -> Value {
        self.call("WebDriver:TakeScreenshot", json!({ "full": false })).unwrap()
    }

    /// Any request but for the page itself.
    fn complaints(&mut self) -> Vec<Value> {
        let requests = self.evaluate("performance.getEntriesByType('resource').map(it => it.name)").unwrap();
        requests.as_array().unwrap().clone()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
