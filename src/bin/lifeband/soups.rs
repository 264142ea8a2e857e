//! `lifeband soups`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde_json::json;

use super::census::{KindColumns, cells_to_json, counted, remarks};
use super::job_state::{self, Advice};
use super::{Exit, Invocation, json_list, signals, usage};
use lifeband::{Edge, Haul, HaulObject, Result, RuleSpec, Size, Soups, process};

/// The most seeds of unsettled soups that the summary lists.
const MOST_SEEDS_IN_SUMMARY: usize = 20;
/// The column of apgcodes is padded to at most this width, since a code can be of any length.
const MOST_CODE_WIDTH: usize = 32;

/// Settle many random soups, and count the objects that they leave
///
/// Each soup has the cells that `new` gives for its seed, and the results are those of `settle`
/// and then `census`. With -o, the same command goes on from its table after a kill or a signal.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband soups --count 100000 --size 16 --edge grow -o soups.csv
  lifeband soups --count 1000 --size 64 --edge torus --rule B36/S23 --json")]
pub struct Args {
    /// The number of soups
    #[arg(long, value_name = "N", value_parser = lifeband::parse_count)]
    count: u64,

    /// The width and height of each soup, such as 32x16; one number means a square
    #[arg(long, value_name = "WxH")]
    size: Size,

    /// The chance that each cell is alive, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = Soups::DEFAULT_DENSITY)]
    #[arg(allow_negative_numbers = true)]
    density: f64,

    /// What lies beyond the sides: dead, torus, grow, klein, cross, sphere, tube or strip
    /// [default: what the rule's suffix says, or dead]
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,

    /// A rule, such as B36/S23, B2-a/S12, B2/S34H, MAP... or HighLife
    #[arg(long, value_name = "R", default_value = "B3/S23")]
    rule: RuleSpec,

    /// The seed of the first soup; each later soup has the next
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = lifeband::parse_count)]
    seed: u64,

    /// Give up on a soup if its lifespan and period together are more generations than this
    #[arg(long, value_name = "G", default_value_t = Soups::DEFAULT_MAX)]
    #[arg(value_parser = lifeband::parse_count)]
    max: u64,

    /// Write a row of seed,lifespan,period,population,escaped for each soup; - is standard output
    ///
    /// The census so far is kept in TABLE.resume. A larger --count extends the table.
    #[arg(short, long, value_name = "TABLE")]
    output: Option<PathBuf>,
}

/// Settles the soups, and prints their census unless standard output carries the rows.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let Args { count, size, density, edge, rule, seed, max, output } = args;
    let is_piped = output.as_deref().is_some_and(process::is_stdout);
    if is_piped && invocation.flags.json {
        return Err(usage("--json and -o - both need standard output; give -o a file"));
    }
    let mut soups = Soups::new(count, size).spec(rule).density(density).seed(seed).max(max);
    if let Some(edge) = edge {
        soups = soups.edge(edge);
    }
    if let Some(path) = &output {
        // A pipe has nothing to commit, and a full one would hold a stop up for ever.
        signals::wait_for_commit(!is_piped && (path.is_file() || !path.exists()));
        soups = soups.table(path);
    }
    let haul = soups.run(&invocation.options)?;

    if is_piped {
        job_state::set_advice(Advice::Finished);
        if !invocation.flags.quiet {
            invocation.console.end_task();
            for line in summary(&haul, max) {
                invocation.console.say(&line);
            }
        }
        return Ok(Exit::Done);
    }
    invocation.print_with(|output| {
        let mut output = BufWriter::new(output);
        if invocation.flags.json {
            write_json(&haul, &mut output)?;
        } else {
            write_census(&haul, &mut output)?;
            writeln!(output, "{}", summary(&haul, max).join("\n"))?;
        }
        output.flush()
    })?;
    Ok(Exit::Done)
}

/// Writes the haul as one JSON object.
fn write_json(haul: &Haul, output: &mut impl Write) -> io::Result<()> {
    let totals = json!({
        "soups": haul.soups,
        "unsettled": haul.unsettled,
        "unsettled_seeds": haul.unsettled_seeds,
        "total": haul.total(),
        "unlisted": haul.unlisted,
        "cells": cells_to_json(&haul.cells),
    });
    let objects = haul.objects.iter().map(|HaulObject { code, name, count, seeds, .. }| {
        json!({ "code": code, "name": name, "count": count, "seeds": seeds })
    });
    json_list::write(output, &totals, "objects", objects)
}

/// Writes a line for each kind of object, and then an empty line. It writes nothing if there are no
/// objects.
fn write_census(haul: &Haul, output: &mut impl Write) -> io::Result<()> {
    if haul.objects.is_empty() {
        return Ok(());
    }
    let kinds = haul.objects.iter().map(|object| (object.count, object.name));
    let columns = KindColumns::fitting(kinds, haul.total());
    let code_lengths = haul.objects.iter().map(|object| object.code.len());
    let code_width = code_lengths.fold("apgcode".len(), usize::max).min(MOST_CODE_WIDTH);
    writeln!(output, "{}  {:code_width$}  first seeds", columns.headings(), "apgcode")?;
    for HaulObject { code, name, count, seeds, .. } in &haul.objects {
        writeln!(output, "{}  {code:code_width$}  {}", columns.row(*count, *name), listed(seeds))?;
    }
    writeln!(output)
}

/// Returns the totals of a haul in words, with a line for each reason why something is not counted.
fn summary(haul: &Haul, max: u64) -> Vec<String> {
    let mut lines = vec![format!(
        "{} of {}, from {}",
        counted(haul.total(), "object"),
        counted(haul.objects.len() as u64, "kind"),
        counted(haul.soups, "soup"),
    )];
    lines.extend(remarks(haul.unlisted, &haul.cells));
    if haul.unsettled > 0 {
        let shown = &haul.unsettled_seeds[..haul.unsettled_seeds.len().min(MOST_SEEDS_IN_SUMMARY)];
        let more = if haul.unsettled > shown.len() as u64 { " ..." } else { "" };
        lines.push(format!(
            "{} not settled within {}, and left out of the census: {} {}{more}",
            counted(haul.unsettled, "soup"),
            counted(max, "generation"),
            if haul.unsettled == 1 { "seed" } else { "seeds" },
            listed(shown),
        ));
    }
    lines
}

/// Returns `seeds` with spaces between them.
fn listed(seeds: &[u64]) -> String {
    seeds.iter().map(u64::to_string).collect::<Vec<_>>().join(" ")
}
