//! Measures the viewer, with its page open in real Chromium on the same machine.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

use lifeband::{Board, Options};

use crate::bench::{Bench, Run, make_soup};
use crate::report::Target::AtMost;
use crate::report::{print_figure, print_memory, print_ratio};

/// The folder of `visit.js`, the script that opens the page in Chromium.
const BROWSER_TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser");
/// The generations of the followed job, which take long enough for several commits.
const GENERATIONS: u64 = 3000;
/// How many times the job runs alone, and how many times followed.
const TURNS: usize = 2;
/// The target for the time from a commit to its picture.
const MOST_DELAY_SECONDS: f64 = 2.0;

/// Measures the viewer's first picture and its memory, and then how much it slows a job.
pub fn section(bench: &Bench) {
    if !Path::new(BROWSER_TESTS).join("node_modules").exists() {
        return print_figure("The viewer", "left out: run `npm ci` in `tests/browser`");
    }
    bench.shell(&make_soup("131072 --edge torus"));
    // The argument `tour` makes the script show every zoom and layer before it reports.
    let viewer = OpenViewer::start(bench, "a.board --memory 16M", &["tour"]);
    let seconds = viewer.seconds_to_first_picture;
    print_ratio(
        "First overview of a 131072² soup",
        format!("{seconds:.2} s"),
        seconds,
        "1 s",
        AtMost(1.0),
    );
    print_memory("Every zoom and layer of it, `--memory 16M`", viewer.peak_mebibytes(), 16);
    drop(viewer);

    bench.shell(&fresh_soup());
    let mut viewer = OpenViewer::start(bench, "a.board --stats a.csv", &[]);
    viewer.leave();
    compare_followed_job(bench, &mut viewer, "A followed 16384² soup of B36/S125", "");
    compare_followed_job(bench, &mut viewer, "The same, `--memory 32M`", "--memory 32M");
}

/// Returns the shell line that makes the board of the followed job, which never settles.
fn fresh_soup() -> String {
    format!("rm -f a.csv; {}", make_soup("16384 --edge torus --rule B36/S125 --seed 1"))
}

/// Runs a job with `flags`, alone and followed by turns. Prints what following costs it, and how
/// fresh the pictures are.
fn compare_followed_job(bench: &Bench, viewer: &mut OpenViewer, name: &str, flags: &str) {
    let job = format!("exec $L step a.board -q -n {GENERATIONS} --stats a.csv {flags}");
    let mut alone_seconds = f64::INFINITY;
    let mut followed_seconds = f64::INFINITY;
    let mut longest_gap: f64 = 0.0;
    let mut longest_delay: f64 = 0.0;
    for _ in 0..TURNS {
        // The board is a new file, so the server has no lock on it from the last turn.
        bench.shell(&fresh_soup());
        alone_seconds = alone_seconds.min(bench.shell(&job).cpu_seconds);

        bench.shell(&fresh_soup());
        viewer.visit();
        let started = seconds_since_epoch();
        let (run, commits) = run_and_note_commits(bench, &job);
        followed_seconds = followed_seconds.min(run.cpu_seconds);
        // A last picture that has not come after this wait counts as coming then, which is a miss.
        std::thread::sleep(Duration::from_secs_f64(MOST_DELAY_SECONDS + 0.1));
        let end = Sighting { generation: GENERATIONS, seconds: seconds_since_epoch() };
        let mut pictures = viewer.leave();
        pictures.push(end);
        pictures.dedup_by_key(|picture| picture.generation);

        for pair in pictures.windows(2) {
            longest_gap = longest_gap.max(pair[1].seconds - pair[0].seconds.max(started));
        }
        for commit in commits {
            let shown = pictures.iter().find(|picture| picture.generation >= commit.generation);
            longest_delay = longest_delay.max(shown.unwrap().seconds - commit.seconds);
        }
    }
    let figure = format!("{followed_seconds:.2} s of CPU");
    print_ratio(name, figure, followed_seconds / alone_seconds, "alone", AtMost(1.05));
    print_figure("Its longest gap between new pictures", format!("{longest_gap:.1} s"));
    print_ratio(
        "Its longest delay from a commit to its picture",
        format!("{longest_delay:.1} s"),
        longest_delay / MOST_DELAY_SECONDS,
        &format!("{MOST_DELAY_SECONDS} s"),
        AtMost(1.0),
    );
}

/// A generation, and the time at which it was first seen in the board or on the page.
struct Sighting {
    generation: u64,
    /// The time since the Unix epoch, on which this process and the browser agree.
    seconds: f64,
}

/// Returns the present time, as a [`Sighting`] has it.
fn seconds_since_epoch() -> f64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}

/// Runs the shell line `job`, and notes each new generation that it commits to `a.board`.
fn run_and_note_commits(bench: &Bench, job: &str) -> (Run, Vec<Sighting>) {
    const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(50);
    let options = Options::default();
    std::thread::scope(|scope| {
        let running = scope.spawn(|| bench.shell(job));
        let mut commits: Vec<Sighting> = Vec::new();
        loop {
            let has_ended = running.is_finished();
            let generation = Board::watch(bench.path("a.board"), &options).unwrap().generation();
            if generation > commits.last().map_or(0, |commit| commit.generation) {
                commits.push(Sighting { generation, seconds: seconds_since_epoch() });
            }
            if has_ended {
                return (running.join().unwrap(), commits);
            }
            std::thread::sleep(TIME_BETWEEN_LOOKS);
        }
    })
}

/// A running `lifeband view`, and a browser that shows its page. Both end when this is dropped.
struct OpenViewer {
    server: Child,
    browser: Child,
    /// The lines that the browser's script prints.
    replies: Lines<BufReader<ChildStdout>>,
    seconds_to_first_picture: f64,
}

impl OpenViewer {
    /// Starts the server and the browser, and returns once the page has drawn the board.
    fn start(bench: &Bench, view_arguments: &str, script_arguments: &[&str]) -> Self {
        let view_line = format!("exec $L view --no-open {view_arguments}");
        let (server, mut printed) = spawn_with_pipes(bench.command("sh").args(["-ec", &view_line]));
        let url = printed.next().unwrap().unwrap();
        let mut node = Command::new("node");
        node.arg(Path::new(BROWSER_TESTS).join("visit.js")).arg(url);
        let (browser, mut replies) = spawn_with_pipes(node.args(script_arguments));
        let seconds_to_first_picture = replies.next().unwrap().unwrap().parse().unwrap();
        Self { server, browser, replies, seconds_to_first_picture }
    }

    /// Opens the page again, and returns once it has drawn the board.
    fn visit(&mut self) {
        self.ask("visit");
    }

    /// Closes the page, and returns the pictures that it has had since it was opened.
    fn leave(&mut self) -> Vec<Sighting> {
        let pictures: Vec<(u64, f64)> = serde_json::from_str(&self.ask("leave")).unwrap();
        pictures.into_iter().map(|(generation, seconds)| Sighting { generation, seconds }).collect()
    }

    /// Gives the browser's script a command, and returns its reply.
    fn ask(&mut self, command: &str) -> String {
        writeln!(self.browser.stdin.as_ref().unwrap(), "{command}").unwrap();
        self.replies.next().unwrap().unwrap()
    }

    /// Returns the kernel's high-water mark of the server's resident size.
    fn peak_mebibytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).unwrap();
        let (_, after_label) = status.split_once("VmHWM:").unwrap();
        let kibibytes: u64 = after_label.split_whitespace().next().unwrap().parse().unwrap();
        kibibytes >> 10
    }
}

impl Drop for OpenViewer {
    fn drop(&mut self) {
        // `wait` closes the script's standard input, and the script then quits the browser.
        self.browser.wait().unwrap();
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

/// Starts `command`, and returns the process and the lines that it prints.
fn spawn_with_pipes(command: &mut Command) -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines)
}
