//! Prints the rows of the benchmark's Markdown table.

use std::fmt::Display;

use crate::bench::Run;

/// The range in which a ratio should lie. A miss is printed in bold, and fails nothing.
#[derive(Clone, Copy)]
pub enum Target {
    /// The ratio is only for information.
    None,
    AtLeast(f64),
    AtMost(f64),
    /// The ratio should be no more than this factor above or below 1.
    Within(f64),
}

/// Prints a row with a figure, its `ratio` to the thing that `other` describes, and whether that
/// ratio meets its target.
pub fn print_ratio(
    name: impl Display,
    figure: impl Display,
    ratio: f64,
    other: &str,
    target: Target,
) {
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

/// Prints a row with the time of `run`, as a multiple of the time of `other_run`.
pub fn print_time_ratio(
    name: impl Display,
    run: &Run,
    other_run: &Run,
    other: &str,
    target: Target,
) {
    print_ratio(name, format_time(run), run.seconds / other_run.seconds, other, target);
}

/// Prints a row with the cells per second of `run`, as a multiple of those of `other_run`.
pub fn print_rate_ratio(
    name: impl Display,
    run: &Run,
    other_run: &Run,
    other: &str,
    target: Target,
) {
    print_ratio(name, format_rate(run.rate()), run.rate() / other_run.rate(), other, target);
}

/// Prints a row with a peak resident size, which the manual allows to be 16 MiB over `--memory`.
pub fn print_memory(name: impl Display, peak_mebibytes: u64, budget_mebibytes: u64) {
    let ratio = peak_mebibytes as f64 / (budget_mebibytes + 16) as f64;
    let figure = format!("peak {peak_mebibytes} MiB");
    print_ratio(name, figure, ratio, "the budget plus 16 MiB", Target::AtMost(1.0));
}

/// Prints a row with a figure that is compared with nothing.
pub fn print_figure(name: impl Display, figure: impl Display) {
    println!("| {name} | {figure} | | |");
}

pub fn format_rate(cells_per_second: f64) -> String {
    let billions = cells_per_second / 1e9;
    let decimals = if billions < 100.0 { 1 } else { 0 };
    format!("{billions:.decimals$} Gcell/s")
}

pub fn format_time(run: &Run) -> String {
    let decimals = if run.seconds < 1.0 { 3 } else { 2 };
    format!("{:.decimals$} s", run.seconds)
}
