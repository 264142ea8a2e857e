//! Runs shell lines in a scratch folder, and measures their time, memory and disk traffic.

use std::fmt::Display;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The unit in which the kernel counts a file's disk space and a process's disk traffic.
const SECTOR_BYTES: f64 = 512.0;

/// A job to measure.
#[derive(Clone)]
pub struct Case {
    /// A shell line that prepares for each run, and is not timed.
    pub setup: String,
    /// The shell line that is timed.
    pub line: String,
}

impl Case {
    pub fn new(setup: impl Into<String>, line: impl Into<String>) -> Self {
        Self { setup: setup.into(), line: line.into() }
    }

    /// Returns a case that makes a fresh soup and steps it. `soup` is as for [`make_soup`], and
    /// `flags` are for `lifeband step`.
    pub fn step_soup(soup: &str, flags: &str) -> Self {
        Self::new(make_soup(soup), format!("exec $L step a.board --json {flags}"))
    }

    /// Returns this case with the shell line `prefix` run before the setup and the timed line.
    pub fn prefixed(&self, prefix: &str) -> Self {
        Self::new(format!("{prefix}; {}", self.setup), format!("{prefix}; {}", self.line))
    }

    /// Returns this case with lifeband forced to use the named kernel.
    pub fn on_kernel(&self, kernel: &str) -> Self {
        self.prefixed(&format!("export LIFEBAND_KERNEL={kernel}"))
    }
}

/// The measurements of one run of a shell line.
pub struct Run {
    /// The wall-clock time.
    pub seconds: f64,
    /// The processor time of all threads, in user and in system mode together.
    pub cpu_seconds: f64,
    /// The peak resident size of the line's largest process.
    pub peak_mebibytes: u64,
    /// The bytes that came from a disk. Reads from the page cache or from tmpfs do not count.
    pub bytes_read: f64,
    /// The bytes that were written for a disk. Writes to tmpfs do not count.
    pub bytes_written: f64,
    /// The text of standard output.
    pub output: String,
}

impl Run {
    /// Returns a field of the JSON object that the line printed.
    pub fn field(&self, key: &str) -> serde_json::Value {
        serde_json::from_str::<serde_json::Value>(&self.output).unwrap()[key].take()
    }

    /// Returns a field of the printed JSON object that must be a whole number.
    pub fn number(&self, key: &str) -> u64 {
        self.field(key).as_u64().unwrap()
    }

    /// Returns the area of the board that a `step --json` reported.
    pub fn cells(&self) -> f64 {
        self.number("width") as f64 * self.number("height") as f64
    }

    /// Returns the cells advanced per second by a `step --json` that began at generation 0.
    pub fn rate(&self) -> f64 {
        self.rate_since(0)
    }

    /// Returns the cells advanced per second by a `step --json` that began at `first_generation`.
    pub fn rate_since(&self, first_generation: u64) -> f64 {
        self.cells() * (self.number("generation") - first_generation) as f64 / self.seconds
    }
}

/// Returns the run that took the least time. Other users of a machine only ever add time, so the
/// fastest run is the truest.
pub fn fastest_run(runs: impl IntoIterator<Item = Run>) -> Run {
    runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

/// Panics unless all the runs ended with the same population, as runs of one job must.
#[track_caller]
pub fn assert_same_population(runs: &[Run]) {
    for run in runs {
        assert_eq!(run.number("population"), runs[0].number("population"));
    }
}

/// A scratch folder in which shell lines are run and measured. It is removed when dropped.
pub struct Bench(tempfile::TempDir);

impl Bench {
    /// Makes the folder on tmpfs, so that no time goes to a disk.
    pub fn in_memory() -> Self {
        Self(tempfile::tempdir_in("/dev/shm").expect("the benchmark needs a tmpfs at /dev/shm"))
    }

    /// Makes the folder in `LIFEBAND_BENCH_DISK`, or else on the disk that holds the build.
    pub fn on_disk() -> Self {
        let directory =
            std::env::var_os("LIFEBAND_BENCH_DISK").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
        Self(tempfile::tempdir_in(directory).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns the length of a file, holes included.
    pub fn file_bytes(&self, name: &str) -> f64 {
        self.path(name).metadata().unwrap().len() as f64
    }

    /// Returns the disk space that a file takes, which leaves out its holes.
    pub fn allocated_bytes(&self, name: &str) -> f64 {
        self.path(name).metadata().unwrap().blocks() as f64 * SECTOR_BYTES
    }

    /// Returns a command that will run `program` in the folder. In its environment, `$L` is
    /// lifeband, `$DATA` the folder of sample patterns and `$PEERS` that of the peers' drivers.
    pub fn command(&self, program: &str) -> Command {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let lifeband = program_named_by("LIFEBAND_BENCH_BINARY")
            .unwrap_or(env!("CARGO_BIN_EXE_lifeband").into());
        let mut command = Command::new(program);
        command
            .env("L", lifeband)
            .env("DATA", project.join("data"))
            .env("PEERS", project.join("benches/peers"))
            .env("TMPDIR", self.0.path())
            .current_dir(self.0.path());
        command
    }

    /// Returns whether a shell line succeeds. This is how a section looks for an optional tool.
    pub fn succeeds(&self, line: &str) -> bool {
        self.command("sh").args(["-ec", line]).stdout(Stdio::null()).status().unwrap().success()
    }

    /// Runs and measures a shell line, which must succeed.
    ///
    /// The kernel's high-water mark of a child's memory starts from its parent's, and this process
    /// can be larger than the job. So the line is run by GNU `time`, which takes about 1 MiB.
    pub fn shell(&self, line: &str) -> Run {
        let usage_file = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
        let mut command = self.command("time");
        command.args(["--format", "%M %I %O %U %S", "--output"]).arg(usage_file.path());
        command.args(["sh", "-ec", line]).stderr(Stdio::inherit());

        let started = Instant::now();
        let output =
            command.output().expect("the benchmark needs GNU time, Debian's package `time`");
        let seconds = started.elapsed().as_secs_f64();
        assert!(output.status.success(), "this failed: {line}");

        let usage = std::fs::read_to_string(usage_file.path()).unwrap();
        let figures: Vec<f64> =
            usage.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let [peak_kibibytes, sectors_read, sectors_written, user_seconds, system_seconds] =
            figures.try_into().unwrap();
        Run {
            seconds,
            cpu_seconds: user_seconds + system_seconds,
            peak_mebibytes: peak_kibibytes as u64 >> 10,
            bytes_read: sectors_read * SECTOR_BYTES,
            bytes_written: sectors_written * SECTOR_BYTES,
            output: String::from_utf8(output.stdout).unwrap(),
        }
    }

    /// Runs a case `repeats` times, and returns its fastest run.
    pub fn fastest(&self, repeats: usize, case: Case) -> Run {
        let [run] = self.fastest_of_each(repeats, [case]);
        run
    }

    /// Runs every case `repeats` times, and returns the fastest run of each. The cases take turns,
    /// so that a slow minute of the machine or its disk falls on all of them.
    pub fn fastest_of_each<const N: usize>(&self, repeats: usize, cases: [Case; N]) -> [Run; N] {
        let mut runs_by_case: [Vec<Run>; N] = std::array::from_fn(|_| Vec::new());
        for _ in 0..repeats {
            for (case, runs) in cases.iter().zip(&mut runs_by_case) {
                self.shell(&case.setup);
                runs.push(self.shell(&case.line));
            }
        }
        runs_by_case.map(fastest_run)
    }
}

/// Returns the shell line that makes `a.board` afresh, as a soup at density 0.5. The argument is
/// a size, which may be followed by more flags for `lifeband new`.
pub fn make_soup(size_and_flags: impl Display) -> String {
    format!("rm -f a.board; $L new a.board --density 0.5 -q --size {size_and_flags}")
}

/// Returns the absolute path of the program that an environment variable names, if it is set.
pub fn program_named_by(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable)?);
    if path.as_os_str().is_empty() {
        return None;
    }
    match path.canonicalize() {
        Ok(absolute) => Some(absolute),
        Err(error) => panic!("{variable}={}: {error}", path.display()),
    }
}

/// Quotes a path, so that it is one word of a shell line.
pub fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}
