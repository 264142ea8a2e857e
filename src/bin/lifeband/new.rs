//! `lifeband new`.

use std::path::PathBuf;

use super::{Exit, Invocation, dry_run, info, usage};
use lifeband::{Edge, NewBoard, Result, RuleSpec, Size, process};

/// Create a board, empty or filled with a random soup
///
/// The same size, density and seed give the same cells on every machine and in every release.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband new soup.board --size 65536 --density 0.5 --seed 7 --edge torus
  lifeband new empty.board --size 1920x1080 --rule B36/S23
  lifeband new soup.npy --size 512 --density 0.5")]
pub struct Args {
    /// The file to create: a board, unless its extension or --output-format names another format
    board: PathBuf,

    /// The width and height, such as 1920x1080; one number means a square
    #[arg(long, value_name = "WxH")]
    size: Size,

    /// The chance that each cell is alive, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = 0.0, allow_negative_numbers = true)]
    density: f64,

    /// Chooses the soup
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = lifeband::parse_count)]
    seed: u64,

    /// A rule, such as B36/S23, B2-a/S12, B2/S34H, MAP..., 345/2/4, R5,C2,S33-57,B34-45 or HighLife
    #[arg(long, value_name = "R", default_value = "B3/S23")]
    rule: RuleSpec,

    /// What lies beyond the sides: dead, torus, grow, klein, cross, sphere, tube or strip
    /// [default: what the rule's suffix says, or dead]
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,

    /// Only say how much time, disk and memory the job takes
    #[arg(long)]
    dry_run: bool,
}

/// Creates the board, or under `--dry-run` estimates the cost.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let Args { board: path, size, density, seed, rule, edge, dry_run } = args;
    let is_piped = process::is_stdout(&path);
    if is_piped && invocation.flags.json && invocation.flags.output_format.is_some() {
        let path = path.display();
        return Err(usage(format!("{path}: the cells and --json cannot share standard output")));
    }
    let mut new = NewBoard::new(size).spec(rule).soup(density, seed);
    if let Some(edge) = edge {
        new = new.edge(edge);
    }
    if dry_run {
        return dry_run::report(None, new.estimate(&path, &invocation.options)?, invocation);
    }
    let info = new.save(&path, &invocation.options)?;
    if !is_piped {
        let summary = format_args!("{}: {}", path.display(), info::summary(&info));
        invocation.report(info::to_json(&info), summary)?;
    }
    Ok(Exit::Done)
}
