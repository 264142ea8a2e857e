//! `lifeband diff`.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Exit, Job, info};
use crate::analysis::{Comparison, Difference};
use crate::board::{Destination, Info, Snapshot, Store};
use crate::error::{Error, Result};
use crate::files::OutputFile;
use crate::formats::{Format, Output};
use crate::geometry::{Point, Rect};
use crate::rule::Rule;

/// Count the cells that differ between two boards or patterns; exit 1 if any do
///
/// Cells are compared by their coordinates, and whatever lies beyond a board's sides is dead. The
/// two files may be in different formats. A different size, rule or generation gets a warning, but
/// only cells decide the exit code.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband diff ours.board theirs.pgm
  lifeband diff plain.board damaged.board -o damage.board
  lifeband diff result.rle expected.cells --align")]
pub struct Args {
    /// A board, a file in any supported format, or - for standard input
    a: PathBuf,

    /// What to compare it with
    b: PathBuf,

    /// Also write the differing cells, as a board or in any supported format
    #[arg(long, short)]
    output: Option<PathBuf>,

    /// Compare only this rectangle, in the coordinates of A
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Ignore position: first move B so that the top-left corners of both bounding boxes meet
    #[arg(long)]
    align: bool,
}

/// One of the two inputs.
struct Operand<'a> {
    name: &'a Path,
    format: Format,
    board: Snapshot,
}

pub fn run(args: Args, job: &Job) -> Result<Exit> {
    let is_piped = |path: &Path| path == Path::new("-");
    if is_piped(&args.a) && is_piped(&args.b) {
        return Err(Error::usage("only one of the two inputs can be standard input"));
    }
    let output_is_piped = args.output.as_deref().is_some_and(OutputFile::is_stdout);
    if output_is_piped && job.flags.json {
        return Err(Error::usage("-o - and --json cannot share standard output"));
    }
    let inputs = [job.input(&args.a)?, job.input(&args.b)?];
    let output = args.output.as_deref().map(|path| {
        job.protect_from(path, &[&args.a, &args.b])?;
        Output::new(path, job.flags.output_format, inputs[0].format())
    });
    let output = output.transpose()?;
    let [a, b] = &inputs;
    let a = Operand { name: a.name(), format: a.format(), board: a.load(&job.context)? };
    let b = Operand { name: b.name(), format: b.format(), board: b.load(&job.context)? };

    let mut comparison = Comparison { rect: args.rect, ..Comparison::new(&a.board, &b.board) };
    if args.align {
        comparison.offset = alignment(&a, &b).unwrap_or_default();
    }
    if let Some(rect) = args.rect {
        check_rect(rect, &a, &b)?;
    }
    warn_of_mismatches(&a, &b, args.align, job);
    let difference = comparison.measure(&job.context)?;
    if difference.is_some() && !args.align && args.rect.is_none() {
        point_out_a_shift(&a, &b, job)?;
    }

    let (json, summary) = describe(difference, comparison, &a, &b)?;
    let pending = output.map(|output| {
        let goes_straight = output.format() == Format::Board;
        let place = if goes_straight { job.new_board(output.path()) } else { Destination::Scratch };
        comparison.to_board(place, &job.context).map(|board| (board, output))
    });
    let pending = pending.transpose()?;

    let told =
        pending.map_or(Ok(()), |(board, output)| deliver(board, &output, job)).and_then(|()| {
            if !output_is_piped {
                return job.report(json, summary);
            }
            job.console.end_task();
            if !job.flags.quiet {
                job.console.say(&summary);
            }
            Ok(())
        });
    match told {
        // The verdict matters more than a closed pipe.
        Err(error) if error.io_kind() != Some(io::ErrorKind::BrokenPipe) => Err(error),
        _ => Ok(if difference.is_some() { Exit::Different } else { Exit::Done }),
    }
}

/// What moves the bounding box of `b` onto that of `a`, if both have one.
fn alignment(a: &Operand, b: &Operand) -> Option<Point> {
    let (a, b) = (a.board.info().bbox?, b.board.info().bbox?);
    Some(Point::new(a.x - b.x, a.y - b.y))
}

/// A rectangle that misses both boards would always compare equal, and so hide a mistake.
fn check_rect(rect: Rect, a: &Operand, b: &Operand) -> Result<()> {
    let misses = |side: &Operand| side.board.info().surface().clip(rect).is_none();
    if misses(a) && misses(b) {
        let (a, b) = (a.name.display(), b.name.display());
        return Err(Error::usage(format_args!("--rect {rect} lies outside both {a} and {b}")));
    }
    Ok(())
}

fn warn_of_mismatches(a: &Operand, b: &Operand, is_aligned: bool, job: &Job) {
    // Most formats state neither a rule nor a generation, and their defaults are no evidence.
    let facts = |side: &Operand| {
        let Info { size, rule, joining, generation, .. } = side.board.info();
        let is_board = side.format == Format::Board;
        [
            ("size", (!joining.is_endless() && !is_aligned).then(|| size.to_string())),
            ("rule", (is_board || rule != Rule::default()).then(|| rule.to_string())),
            ("generation", (is_board || generation > 0).then(|| generation.to_string())),
        ]
    };
    for ((fact, of_a), (_, of_b)) in facts(a).into_iter().zip(facts(b)) {
        if let Some((of_a, of_b)) = of_a.zip(of_b).filter(|(of_a, of_b)| of_a != of_b) {
            let (a, b) = (a.name.display(), b.name.display());
            job.context.monitor().warn(&format!("{a} has {fact} {of_a}, but {b} has {of_b}"));
        }
    }
}

/// Matrices and most pattern files do not say where they lie, which is the usual reason why two
/// files of one pattern differ. But a spaceship that has moved does differ, so this only tells.
fn point_out_a_shift(a: &Operand, b: &Operand, job: &Job) -> Result<()> {
    let outline = |Info { population, bbox, .. }| (population, bbox.map(Rect::size));
    let is_alike = outline(a.board.info()) == outline(b.board.info());
    let Some(offset) = alignment(a, b).filter(|&by| is_alike && by != Point::default()) else {
        return Ok(());
    };
    if (Comparison { offset, ..Comparison::new(&a.board, &b.board) })
        .measure(&job.context)?
        .is_none()
    {
        job.context.monitor().warn(&format!(
            "{} is the pattern of {} moved by {}; --align ignores position",
            b.name.display(),
            a.name.display(),
            Point::new(-offset.x, -offset.y)
        ));
    }
    Ok(())
}

/// Makes `output` of a board that is either staged under that name or a scratch one.
fn deliver(mut board: Store, output: &Output, job: &Job) -> Result<()> {
    if output.format() != Format::Board {
        return output.export(&board, None, &job.context);
    }
    board.publish()
}

/// The result as JSON and in words.
fn describe(
    difference: Option<Difference>,
    comparison: Comparison,
    a: &Operand,
    b: &Operand,
) -> Result<(serde_json::Value, String)> {
    let point_to_json = |Point { x, y }| json!([x, y]);
    let json = json!({
        "differing": difference.map_or(0, |found| found.cells),
        "bbox": difference.map(|found| info::rect_to_json(found.bbox)),
        "first": difference.map(|found| point_to_json(found.first)),
        "offset": point_to_json(comparison.offset),
    });
    let Some(Difference { cells, bbox, first }) = difference else {
        return Ok((json, "0 cells differ".into()));
    };
    let cell = Rect::new(first.x, first.y, 1, 1);
    let is_in_a = a.board.grid().extent().contains(cell) && a.board.read_rect(cell)?.get(0, 0);
    let place =
        format!("{first}, alive only in {}", if is_in_a { a.name } else { b.name }.display());
    let summary = match cells {
        1 => format!("1 cell differs: {place}"),
        _ => format!("{cells} cells differ, within rectangle {bbox}; the first is {place}"),
    };
    Ok((json, summary))
}
