//! Writes warnings, errors and progress to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{BinaryBytes, HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::text;
use lifeband::{Progress, Unit};

/// How often progress is redrawn.
const TICK: Duration = Duration::from_millis(100);
/// How long a task runs before it gets a progress bar, so that short work shows none.
const BAR_DELAY: Duration = Duration::from_millis(500);
/// How often progress is logged as a line, when standard error is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
/// An estimate of the time left is shown only if it is below this, which is some 35,000 years.
const LONGEST_TIME_LEFT: Duration = Duration::from_secs(1 << 40);

/// The process's standard error. Workers only record how far they are, and a background thread
/// draws that.
#[derive(Default)]
pub struct Console {
    task: Mutex<Option<Task>>,
    muted: AtomicBool,
}

/// The piece of work whose progress is being shown.
struct Task {
    progress: Progress,
    /// When the task's progress was last logged as a line, or else when it started.
    logged: Instant,
    bar: Option<ProgressBar>,
}

impl Console {
    /// Creates the console and, unless `quiet`, starts the thread that draws progress.
    pub fn start(quiet: bool) -> Arc<Self> {
        let console = Arc::new(Self::default());
        if !quiet {
            let console = console.clone();
            let on_terminal = io::stderr().is_terminal();
            // If the thread cannot start, the job only goes without a display of progress.
            let _ = std::thread::Builder::new().spawn(move || {
                loop {
                    std::thread::sleep(TICK);
                    console.draw(on_terminal);
                }
            });
        }
        console
    }

    /// Stops all printing from now on. In an MPI job, only rank 0 prints.
    pub fn mute(&self) {
        self.muted.store(true, Relaxed);
    }

    /// Returns whether printing has been [stopped](Self::mute).
    pub fn is_muted(&self) -> bool {
        self.muted.load(Relaxed)
    }

    /// Forgets the current task, and removes its progress bar.
    pub fn end_task(&self) {
        if let Some(Task { bar: Some(bar), .. }) = self.task.lock().take() {
            bar.finish_and_clear();
        }
    }

    /// Records how far the work has come, for the next redraw. A different start time means a
    /// different task, which replaces the current one.
    pub fn set_progress(&self, progress: Progress) {
        match &mut *self.task.lock() {
            Some(task) if task.progress.started == progress.started => task.progress = progress,
            task => {
                let next = Task { progress, logged: progress.started, bar: None };
                if let Some(Task { bar: Some(bar), .. }) = task.replace(next) {
                    bar.finish_and_clear();
                }
            }
        }
    }

    /// Prints a warning, above the progress bar if there is one.
    pub fn warn(&self, message: &str) {
        let say = || self.say(&format!("warning: {message}"));
        match &*self.task.lock() {
            Some(Task { bar: Some(bar), .. }) => bar.suspend(say),
            _ => say(),
        }
    }

    /// Removes any progress bar, and prints an error's message.
    pub fn error(&self, message: &str) {
        self.end_task();
        self.say(message);
    }

    /// Prints one line. The message may quote a file, so control codes in it are spelled out.
    pub fn say(&self, message: &str) {
        let line = format!("lifeband: {}\n", text::printable(message));
        if !self.is_muted() {
            // A closed or full standard error is no reason to stop working.
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }

    /// Updates the progress bar on a terminal. Elsewhere it logs a line now and then.
    fn draw(&self, on_terminal: bool) {
        if self.is_muted() {
            return;
        }
        let mut task = self.task.lock();
        let Some(task) = task.as_mut() else { return };
        let Progress { task: name, started, done, total, .. } = task.progress;
        if on_terminal && started.elapsed() >= BAR_DELAY {
            let status = task.status();
            let bar = task.bar.get_or_insert_with(|| new_bar(name, total.unwrap_or(0)));
            bar.set_position(done);
            bar.set_message(status);
        } else if !on_terminal && task.logged.elapsed() >= LOG_INTERVAL {
            task.logged = Instant::now();
            self.say(&format!("{name}: {}", task.status()));
        }
    }
}

/// Creates the display of the task called `name`. A `total` of 0 is unknown, and gives text without
/// a bar.
fn new_bar(name: &str, total: u64) -> ProgressBar {
    let template = if total == 0 { "{prefix} {msg}" } else { "{prefix} [{bar:20}] {wide_msg}" };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total).with_style(style.progress_chars("=> ")).with_prefix(name.to_owned())
}

impl Task {
    /// Returns, in words, how far the task has come, how fast it goes and how much longer it will
    /// take.
    fn status(&self) -> String {
        let Progress { started, unit, done, inherited, total, .. } = self.progress;
        let total = total.unwrap_or(0);
        let done = if total > 0 { done.min(total) } else { done };
        let rate = done.saturating_sub(inherited) as f64 / started.elapsed().as_secs_f64();
        let (mut status, speed) = match unit {
            Unit::Bytes => {
                (BinaryBytes(done).to_string(), format!(", {}/s", BinaryBytes(rate as u64)))
            }
            Unit::MilliGenerations => {
                let (done, total) = (HumanCount(done / 1000), HumanCount(total / 1000));
                let decimals = if rate < 100_000.0 { 2 } else { 0 };
                (format!("{done}/{total} gen"), format!(", {:.decimals$} gen/s", rate / 1000.0))
            }
            Unit::Soups => {
                let decimals = if rate < 100.0 { 2 } else { 0 };
                let status = format!("{}/{}", HumanCount(done), HumanCount(total));
                (status, format!(", {rate:.decimals$} soups/s"))
            }
            _ => (HumanCount(done).to_string(), String::new()),
        };
        if rate > 0.0 {
            status += &speed;
        }
        let left = Duration::try_from_secs_f64((total as f64 - done as f64) / rate);
        if let Ok(left) = left
            && total > 0
            && left < LONGEST_TIME_LEFT
        {
            status += &format!(", {:#} left", HumanDuration(left));
        }
        status
    }
}
