use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const LAB: &str = env!("CARGO_BIN_EXE_idaten-lab");

pub fn scripted() -> PathBuf {
    let path =
        Path::new(LAB).with_file_name("examples").join("scripted").with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "build it first: cargo build -p idaten-lab --example scripted");
    path
}

/// The engine, which the workspace's tests build too.
pub fn idaten() -> PathBuf {
    Path::new(LAB).with_file_name("idaten").with_extension(std::env::consts::EXE_EXTENSION)
}

/// A scratch folder to run commands in.
pub struct Lab(TempDir);

impl Lab {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `line` is split as a shell would. `@` stands for `-engine cmd=` and the scripted engine.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(LAB);
        for word in shlex::split(line).unwrap() {
            match &*word {
                "@" => command.arg("-engine").arg(format!("cmd={}", scripted().display())),
                _ => command.arg(word),
            };
        }
        command.current_dir(self.0.path());
        command
    }

    /// Standard output and standard error, given that the exit status is `status`.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{stdout}\n{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), 0).0).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, status: i32, cause: &str) {
        let (_, stderr) = self.run(line, status);
        assert!(stderr.contains(cause), "{line}\n{stderr}");
    }

    pub fn spawn(&self, line: &str) -> Running {
        Running(self.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn games(&self, dir: &str) -> Vec<Value> {
        self.read(&format!("{dir}/games.jsonl")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn wait_for_lines(&self, name: &str, count: usize) {
        wait_until(|| self.read(name).matches('\n').count() >= count);
    }
}

/// Dropping it is `kill -9`.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The result and the reason of a game.
pub fn ending(game: &Value) -> String {
    format!("{} {}", game["result"].as_str().unwrap(), game["reason"].as_str().unwrap())
}
