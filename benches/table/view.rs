//! Measures the viewer, with its page open in real Chromium on the same machine.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::bench::{Bench, Case, fastest_run, make_soup};
use crate::report::Target::AtMost;
use crate::report::{print_figure, print_memory, print_ratio, print_time_ratio};

/// The folder of `visit.js`, the script that opens the page in Chromium.
const BROWSER_TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser");

/// Measures the viewer's first picture and its memory, and then how much it slows a job.
pub fn section(bench: &Bench) {
    if !Path::new(BROWSER_TESTS).join("node_modules").exists() {
        return print_figure("The viewer", "left out: run `npm ci` in `tests/browser`");
    }
    bench.shell(&make_soup("131072 --edge torus"));
    // The argument `tour` makes the script show every zoom and layer before it reports.
    let viewer = OpenViewer::start(bench, "a.board --memory 16M", "", &["tour"]);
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

    let job = |side: u64, flags: &str| {
        Case::new(
            make_soup(format!("{side} --edge torus")),
            format!("exec $L step a.board -q {flags}"),
        )
    };
    compare_followed_job(bench, "131072², seen whole", &job(131_072, "-n 60 --depth 30"), "");
    let long_job = job(16384, "-n 30000 --commit-every 1s");
    compare_followed_job(bench, "16384², seen whole, a commit a second", &long_job, "");
    compare_followed_job(bench, "The same, seen cell for cell", &long_job, "#at=0,0&scale=4");
}

/// Compares the time of `job` while a viewer follows it with its time alone. `url_fragment` tells
/// the page what part of the board to show.
fn compare_followed_job(bench: &Bench, name: &str, job: &Case, url_fragment: &str) {
    let mut alone = Vec::new();
    let mut followed = Vec::new();
    for _ in 0..3 {
        // The run without a viewer also waits for a browser to start. A virtual machine takes back
        // idle memory during that wait and is slow to return it, which must slow both runs alike.
        bench.shell(&job.setup);
        drop(OpenViewer::start(bench, "a.board", url_fragment, &[]));
        alone.push(bench.shell(&job.line));

        bench.shell(&job.setup);
        let _viewer = OpenViewer::start(bench, "a.board", url_fragment, &[]);
        followed.push(bench.shell(&job.line));
    }
    let name = format!("A job that is followed: {name}");
    print_time_ratio(name, &fastest_run(followed), &fastest_run(alone), "alone", AtMost(1.05));
}

/// A running `lifeband view`, and a browser that shows its page. Both end when this is dropped.
struct OpenViewer {
    server: Child,
    browser: Child,
    seconds_to_first_picture: f64,
}

impl OpenViewer {
    /// Starts the server and the browser, and returns once the page has drawn the board.
    fn start(
        bench: &Bench,
        view_arguments: &str,
        url_fragment: &str,
        script_arguments: &[&str],
    ) -> Self {
        let view_line = format!("exec $L view --no-open {view_arguments}");
        let (server, url) = spawn_and_read_line(bench.command("sh").args(["-ec", &view_line]));
        let mut node = Command::new("node");
        node.arg(Path::new(BROWSER_TESTS).join("visit.js")).arg(url + url_fragment);
        let (browser, seconds) = spawn_and_read_line(node.args(script_arguments));
        Self { server, browser, seconds_to_first_picture: seconds.parse().unwrap() }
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

/// Starts `command`, and returns the process and the first line that it prints.
fn spawn_and_read_line(command: &mut Command) -> (Child, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first_line = lines.next().unwrap().unwrap();
    (child, first_line)
}
