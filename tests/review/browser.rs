//! Headless Chromium, driven through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// What it has reported without being asked.
    pub events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    /// The program is the one that `IDATEN_TEST_CHROMIUM` names.
    pub fn open(page: &Path, [width, height]: [u32; 2]) -> Self {
        let (program, profile) = (crate::common::setting("IDATEN_TEST_CHROMIUM"), TempDir::new().unwrap());
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            .args(["-c", "exec \"$0\" \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1"])
            .arg(program)
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, calls: 0, events: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let session = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.session = Some(session["sessionId"].clone());
        for domain in ["Page", "Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600 });
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        // A click would miss an element that is still scrolling.
        let motion = json!({ "name": "prefers-reduced-motion", "value": "reduce" });
        browser.call("Emulation.setEmulatedMedia", json!({ "features": [motion] }));
        browser.call("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        while browser.value("location.protocol + document.readyState") != "file:complete" {}
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut reply: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium has gone")).unwrap();
            if reply["id"] == self.calls {
                return reply["result"].take();
            }
            self.events.push(reply);
        }
    }

    pub fn value(&mut self, expression: &str) -> Value {
        let mut reply = self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }));
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.value(&format!("document.querySelector('{selector}').textContent")).as_str().unwrap().to_owned()
    }

    pub fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key }));
    }

    /// `across` is how far from the element's left edge, from 0 to 1.
    pub fn click(&mut self, selector: &str, across: f64) {
        let place = self.value(&format!(
            "{{ const it = document.querySelector('{selector}'); it.scrollIntoView({{ block: 'center' }});
                const box = it.getBoundingClientRect(); [box.x + {across} * box.width, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It leaves when its pipe closes, which waiting does first.
        let _ = self.process.wait();
    }
}
