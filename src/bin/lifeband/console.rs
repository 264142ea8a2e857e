//! Standard error: warnings, errors and progress.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{BinaryBytes, HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use parking_lot::{Mutex, MutexGuard};

use super::text;
use lifeband::{Progress, Unit};

const TICK: Duration = Duration::from_millis(100);
/// Short work shows no bar at all.
const BAR_DELAY: Duration = Duration::from_millis(500);
const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Workers only note how far they are; a thread of its own does the drawing.
#[derive(Default)]
pub struct Console {
    task: Mutex<Option<Task>>,
    muted: AtomicBool,
}

struct Task {
    progress: Progress,
    logged: Instant,
    bar: Option<ProgressBar>,
}

impl Console {
    pub fn start(quiet: bool) -> Arc<Self> {
        let console = Arc::new(Self::default());
        if !quiet {
            let (console, on_terminal) = (console.clone(), io::stderr().is_terminal());
            // Without this thread there is no progress to see, and nothing worse.
            let _ = std::thread::Builder::new().spawn(move || {
                loop {
                    std::thread::sleep(TICK);
                    console.draw(on_terminal);
                }
            });
        }
        console
    }

    /// From now on this process prints nothing, because another speaks for it.
    pub fn mute(&self) {
        self.muted.store(true, Relaxed);
    }

    pub fn is_muted(&self) -> bool {
        self.muted.load(Relaxed)
    }

    /// Takes the bar away.
    pub fn end_task(&self) {
        if let Some(Task { bar: Some(bar), .. }) = self.task().take() {
            bar.finish_and_clear();
        }
    }

    /// Notes how far the work has come, for the next drawing.
    pub fn follow(&self, progress: Progress) {
        match &mut *self.task() {
            Some(task) if task.progress.started == progress.started => task.progress = progress,
            task => {
                let next = Task { progress, logged: progress.started, bar: None };
                if let Some(Task { bar: Some(bar), .. }) = task.replace(next) {
                    bar.finish_and_clear();
                }
            }
        }
    }

    pub fn warn(&self, message: &str) {
        let say = || self.say(&format!("warning: {message}"));
        match &*self.task() {
            Some(Task { bar: Some(bar), .. }) => bar.suspend(say),
            _ => say(),
        }
    }

    pub fn error(&self, message: &str) {
        self.end_task();
        self.say(message);
    }

    /// Prints one line. It may quote a file, so control codes are spelled out.
    pub fn say(&self, message: &str) {
        let line = format!("lifeband: {}\n", text::printable(message));
        if !self.is_muted() {
            // A closed or full standard error is no reason to stop working.
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }

    fn task(&self) -> MutexGuard<'_, Option<Task>> {
        self.task.lock()
    }

    fn draw(&self, on_terminal: bool) {
        let mut task = self.task();
        let Some(task) = task.as_mut().filter(|_| !self.is_muted()) else { return };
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

fn new_bar(name: &str, total: u64) -> ProgressBar {
    let template = if total == 0 { "{prefix} {msg}" } else { "{prefix} [{bar:20}] {wide_msg}" };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total).with_style(style.progress_chars("=> ")).with_prefix(name.to_owned())
}

impl Task {
    /// How far, how fast and how much longer.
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
            _ => (HumanCount(done).to_string(), String::new()),
        };
        if rate > 0.0 {
            status += &speed;
        }
        let left = Duration::try_from_secs_f64((total as f64 - done as f64) / rate);
        if let Some(left) = left.ok().filter(|left| total > 0 && left.as_secs() < 1 << 40) {
            status += &format!(", {:#} left", HumanDuration(left));
        }
        status
    }
}
