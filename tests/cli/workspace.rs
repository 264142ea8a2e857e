//! A temporary directory in which to run `lifeband`.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Returns a workspace beside the build, since the system's temporary folder may be in memory.
    #[cfg(target_os = "linux")]
    pub fn on_disk() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in the directory, hidden ones too, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `lifeband` with the words of `line` as its arguments, not yet started.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lifeband"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// Runs a line with `input` on a pipe to its standard input.
    pub fn pipe(&self, line: &str, input: impl Into<Vec<u8>>) -> Output {
        assert_cmd::Command::from_std(self.command(line)).write_stdin(input).output().unwrap()
    }

    /// Runs a line that must succeed, and returns its standard output.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}: {}", output.status, stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a line that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Returns the generation of the last commit of `board`.
    pub fn generation(&self, board: &str) -> u64 {
        self.json(&format!("info {board}"))["generation"].as_u64().unwrap()
    }

    /// Runs a line that must exit with `code` and a message that holds `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, words: &str) {
        let output = self.run(line);
        let message = stderr(&output);
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        assert!(message.contains(words), "{line}: expected {words:?} in {message:?}");
    }

    /// Runs a line that must succeed, with a warning that holds `words`.
    #[track_caller]
    pub fn warns(&self, line: &str, words: &str) {
        self.fails(line, 0, words);
    }

    /// Runs a line that must succeed, and returns its peak resident size in MiB.
    #[track_caller]
    pub fn peak_mebibytes(&self, line: &str) -> i64 {
        let mut command = self.command(line);
        command.stdout(std::process::Stdio::null());
        let (output, kibibytes) = crate::peak_memory::run_and_measure(command);
        assert!(output.status.success(), "{line}: {}: {}", output.status, stderr(&output));
        (kibibytes.unwrap() >> 10) as i64
    }
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Sends the signal of that name, such as `TERM`.
pub fn signal(process: u32, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Polls for something that must happen. The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
