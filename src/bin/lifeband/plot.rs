//! `lifeband plot`.

use std::path::PathBuf;

use serde_json::json;

use super::{Exit, Invocation, usage};
use lifeband::{Plot, Plotted, Result, process};

/// Draw a file of `step --stats` as an SVG
///
/// The file may have any length, and a job may still be writing it. No peak is lost.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband plot soup.csv soup.svg
  lifeband plot soup.csv decay.svg --columns births,deaths --log xy")]
pub struct Args {
    /// The statistics, which may be compressed; - is standard input
    #[arg(value_name = "STATS.csv")]
    stats: PathBuf,

    /// The picture; - is standard output
    #[arg(value_name = "OUT.svg")]
    output: PathBuf,

    /// The columns to draw, such as births,deaths [default: all that `step` wrote]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,

    /// Make these axes logarithmic; 0 then has a tick of its own
    #[arg(long, value_name = "AXES", ignore_case = true)]
    log: Option<LogAxes>,
}

/// The axes that are logarithmic.
#[derive(Clone, Copy, clap::ValueEnum)]
enum LogAxes {
    X,
    Y,
    #[value(alias = "yx")]
    Xy,
}

/// Draws the plot, and reports what it shows.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    invocation.check_size_is_needed(&[])?;
    let is_piped = process::is_stdout(&args.output);
    if is_piped && invocation.flags.json {
        return Err(usage("the plot and the JSON both need standard output; give the plot a file"));
    }
    invocation.note_if_replaced(&args.output, &[&args.stats]);
    let plot = Plot::new()
        .columns(args.columns)
        .log_x(matches!(args.log, Some(LogAxes::X | LogAxes::Xy)))
        .log_y(matches!(args.log, Some(LogAxes::Y | LogAxes::Xy)));
    let Plotted { columns, rows, first_generation, last_generation, .. } =
        plot.save(&args.stats, &args.output, &invocation.options)?;
    if is_piped {
        return Ok(Exit::Done);
    }
    let extent = match rows {
        1 => format!("1 row, of generation {first_generation}"),
        _ => format!("{rows} rows, from generation {first_generation} to {last_generation}"),
    };
    let summary = format!("{}: {} in {extent}", args.output.display(), columns.join(", "));
    let json = json!({
        "columns": columns,
        "rows": rows,
        "first_generation": first_generation,
        "last_generation": last_generation,
    });
    invocation.report(json, summary)?;
    Ok(Exit::Done)
}
