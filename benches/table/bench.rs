//! Runs commands in a scratch directory, times them and prints rows.

use std::fmt::Display;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The program that an environment variable names, as a path that holds in any directory.
pub fn program(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable).filter(|path| !path.is_empty())?);
    Some(
        path.canonicalize()
            .unwrap_or_else(|cause| panic!("{variable}={}: {cause}", path.display())),
    )
}

/// An untimed shell line, and the one to time after it.
pub type Entry = (String, String);

/// What one process did.
pub struct Run {
    pub seconds: f64,
    pub peak_mebibytes: i64,
    pub bytes_read: f64,
    pub bytes_written: f64,
    pub output: String,
}

impl Run {
    /// A field of a `--json` result.
    pub fn field(&self, key: &str) -> serde_json::Value {
        serde_json::from_str::<serde_json::Value>(&self.output).unwrap()[key].take()
    }

    pub fn number(&self, key: &str) -> u64 {
        self.field(key).as_u64().unwrap()
    }

    /// The cells advanced per second by a `step --json` from generation 0.
    pub fn rate(&self) -> f64 {
        self.rate_since(0)
    }

    pub fn rate_since(&self, generation: u64) -> f64 {
        let cells = self.number("width") as f64 * self.number("height") as f64;
        cells * (self.number("generation") - generation) as f64 / self.seconds
    }
}

pub struct Bench(tempfile::TempDir);

impl Bench {
    /// On tmpfs, where compute can be timed.
    pub fn in_memory() -> Self {
        Self(tempfile::tempdir_in("/dev/shm").expect("the benchmark needs a tmpfs at /dev/shm"))
    }

    /// On the disk that holds the build, or in `LIFEBAND_BENCH_DISK`.
    pub fn on_disk() -> Self {
        let directory =
            std::env::var_os("LIFEBAND_BENCH_DISK").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
        Self(tempfile::tempdir_in(directory).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file_bytes(&self, name: &str) -> f64 {
        self.path(name).metadata().unwrap().len() as f64
    }

    /// The disk space that a file takes, which leaves out its holes.
    pub fn allocated_bytes(&self, name: &str) -> f64 {
        self.path(name).metadata().unwrap().blocks() as f64 * 512.0
    }

    /// A shell line, in which `$L` is lifeband, `$DATA` the sample patterns and `$PEERS` the peers'
    /// drivers.
    pub fn command(&self, line: &str) -> Command {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let lifeband =
            program("LIFEBAND_BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_lifeband").into());
        let mut command = Command::new("sh");
        command
            .args(["-ec", line])
            .env("L", lifeband)
            .env("DATA", project.join("data"))
            .env("PEERS", project.join("benches/peers"))
            .env("TMPDIR", self.0.path())
            .current_dir(self.0.path());
        command
    }

    /// Runs a [command](Self::command). `None` means that it failed.
    #[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
    pub fn try_shell(&self, line: &str) -> Option<Run> {
        let (mut command, started) = (self.command(line), Instant::now());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = String::new();
        child.stdout.take().unwrap().read_to_string(&mut output).unwrap();

        let (mut status, mut usage) = (0, std::mem::MaybeUninit::<libc::rusage>::zeroed());
        // SAFETY: both pointers are to live values of the right types, and zeros are a valid `rusage`.
        let usage = unsafe {
            libc::wait4(child.id() as libc::pid_t, &raw mut status, 0, usage.as_mut_ptr());
            usage.assume_init()
        };
        (status == 0).then(|| Run {
            seconds: started.elapsed().as_secs_f64(),
            peak_mebibytes: usage.ru_maxrss >> 10,
            bytes_read: usage.ru_inblock as f64 * 512.0,
            bytes_written: usage.ru_oublock as f64 * 512.0,
            output,
        })
    }

    pub fn shell(&self, line: &str) -> Run {
        self.try_shell(line).unwrap_or_else(|| panic!("this failed: {line}"))
    }

    /// The fastest of several runs of `line`, each after an untimed `setup`. Other tenants of a
    /// machine only ever add time.
    pub fn best(&self, runs: usize, setup: &str, line: &str) -> Run {
        self.race(runs, &[(setup.to_owned(), line.to_owned())]).remove(0)
    }

    /// The same for lines that will be compared. They take turns, so that a slow minute of the
    /// machine or its disk falls on all of them.
    pub fn race(&self, runs: usize, entries: &[Entry]) -> Vec<Run> {
        let mut best: Vec<Option<Run>> = entries.iter().map(|_| None).collect();
        for _ in 0..runs {
            for ((setup, line), best) in entries.iter().zip(&mut best) {
                self.shell(setup);
                let run = self.shell(line);
                *best = best.take().filter(|best| best.seconds < run.seconds).or(Some(run));
            }
        }
        best.into_iter().flatten().collect()
    }
}

/// The line that makes `a.board` afresh, as a soup at density 0.5.
pub fn soup(flags: impl Display) -> String {
    format!("rm -f a.board; $L new a.board --density 0.5 -q --size {flags}")
}

/// Steps a fresh soup.
pub fn step(board: &str, flags: &str) -> Entry {
    (soup(board), format!("exec $L step a.board --json {flags}"))
}

/// A path as one word of a shell line.
pub fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    AtLeast(f64),
    AtMost(f64),
    /// This factor above or below 1.
    Within(f64),
}

/// Prints a figure, and its `ratio` to `other`.
pub fn compare(name: impl Display, figure: impl Display, ratio: f64, other: &str, target: Target) {
    let verdict = |is_met| if is_met { "met" } else { "**missed**" };
    let target = match target {
        Target::None => String::new(),
        Target::AtLeast(least) => format!("≥ {least}: {}", verdict(ratio >= least)),
        Target::AtMost(most) => format!("≤ {most}: {}", verdict(ratio <= most)),
        Target::Within(factor) => {
            format!("1/{factor} to {factor}: {}", verdict(ratio.max(1.0 / ratio) <= factor))
        }
    };
    println!("| {name} | {figure} | {ratio:.2} × {other} | {target} |");
}

/// Prints a run's peak memory, which may be 16 MiB over its `--memory`.
pub fn check_memory(name: impl Display, run: &Run, budget_mebibytes: i64) {
    let ratio = run.peak_mebibytes as f64 / (budget_mebibytes + 16) as f64;
    let figure = format!("peak {} MiB", run.peak_mebibytes);
    compare(name, figure, ratio, "the budget plus 16 MiB", Target::AtMost(1.0));
}

/// Prints a figure by itself.
pub fn state(name: impl Display, figure: impl Display) {
    println!("| {name} | {figure} | | |");
}

pub fn gcells(rate: f64) -> String {
    format!("{:.*} Gcell/s", usize::from(rate < 100e9), rate / 1e9)
}

pub fn seconds(run: &Run) -> String {
    format!("{:.*} s", if run.seconds < 1.0 { 3 } else { 2 }, run.seconds)
}
