//! `lifeband diff`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Exit, Invocation, info, usage};
use lifeband::{
    Board, Cause, Difference, Edge, Format, Info, Input, Point, Rect, Result, Rule, process,
};

/// Count the cells that differ between two boards or patterns; exit 1 if any do
///
/// The states of cells are compared by their coordinates, and whatever lies beyond a board's sides
/// is dead. The two files may be in different formats. A different size, rule or generation gets a
/// warning, but only cells decide the exit code.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband diff ours.board theirs.pgm
  lifeband diff plain.board damaged.board -o damage.board
  lifeband diff result.rle expected.cells --align")]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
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

/// Compares the two inputs, writes the differing cells if asked to, and reports the result.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let is_piped = |path: &Path| path == Path::new("-");
    if is_piped(&args.a) && is_piped(&args.b) {
        return Err(usage("only one of the two inputs can be standard input"));
    }
    let output_is_piped = args.output.as_deref().is_some_and(process::is_stdout);
    if output_is_piped && invocation.flags.json {
        return Err(usage("-o - and --json cannot share standard output"));
    }
    let output = args.output.as_deref();
    invocation.check_size_is_needed(&[&args.a, &args.b])?;
    let open = |path| invocation.open_one_of_several(path, output);
    let mut inputs = [open(&args.a)?, open(&args.b)?];
    if let Some(path) = output {
        let format = inputs[0].output_format(path)?;
        invocation.options.check_output(path, format, &[&args.a, &args.b])?;
        invocation.note_if_replaced(path, &[&args.a, &args.b]);
    }
    let (a, b) = load_both(&mut inputs)?;

    let comparison = a.compare(&b).rect(args.rect);
    let comparison = if args.align { comparison.aligned() } else { comparison };
    warn_of_mismatches(
        [(&a, inputs[0].format()), (&b, inputs[1].format())],
        args.align,
        invocation,
    );
    let difference = comparison.measure()?;
    if difference.cells > 0 && !args.align && args.rect.is_none() {
        point_out_a_shift(&a, &b, invocation)?;
    }

    let (json, summary) = describe(difference, comparison.offset(), &a, &b)?;
    let save_and_report = || {
        if let Some(path) = output {
            comparison.save(path)?;
        }
        if !output_is_piped {
            return invocation.report(json, summary);
        }
        invocation.console.end_task();
        if !invocation.flags.quiet {
            invocation.console.say(&summary);
        }
        Ok(())
    };
    Exit::verdict(difference.cells > 0, save_and_report())
}

/// Loads the two inputs. An array or a table states no rule, so it takes the states of the other.
fn load_both([a, b]: &mut [Input; 2]) -> Result<(Board, Board)> {
    let load_in_turn = |first: &Input, second: &mut Input| -> Result<(Board, Board)> {
        let first = first.load()?;
        second.take_states_of(first.info().rule);
        Ok((first, second.load()?))
    };
    if a.format().is_array() && !b.format().is_array() {
        load_in_turn(b, a).map(|(b, a)| (a, b))
    } else {
        load_in_turn(a, b)
    }
}

/// Warns if the two inputs state different sizes, rules or generations.
fn warn_of_mismatches([a, b]: [(&Board, Format); 2], is_aligned: bool, invocation: &Invocation) {
    // Most formats state neither a rule nor a generation, and their defaults are no evidence.
    let facts = |(board, format): (&Board, Format)| {
        let Info { size, rule, edge, generation, .. } = board.info();
        let is_board = format == Format::Board;
        let is_endless = matches!(edge, Edge::Grow | Edge::Tube | Edge::Strip);
        [
            ("size", (!is_endless && !is_aligned).then(|| size.to_string())),
            ("rule", (is_board || rule != Rule::default()).then(|| rule.to_string())),
            ("generation", (is_board || generation > 0).then(|| generation.to_string())),
        ]
    };
    for ((fact, of_a), (_, of_b)) in facts(a).into_iter().zip(facts(b)) {
        if let (Some(of_a), Some(of_b)) = (of_a, of_b)
            && of_a != of_b
        {
            let (a, b) = (a.0.name().display(), b.0.name().display());
            invocation.console.warn(&format!("{a} has {fact} {of_a}, but {b} has {of_b}"));
        }
    }
}

/// Warns if `b` is the pattern of `a` in another position. Matrices and most pattern files do not
/// say where they lie, which is the usual reason why two files of one pattern differ. But a
/// spaceship that has moved does differ, so the exit code stays as it is.
fn point_out_a_shift(a: &Board, b: &Board, invocation: &Invocation) -> Result<()> {
    let outline =
        |Info { population, bbox, .. }| (population, bbox.map(|rect| (rect.width, rect.height)));
    let aligned = a.compare(b).aligned();
    let is_alike = outline(a.info()) == outline(b.info());
    let offset = aligned.offset();
    if is_alike && offset != Point::default() && aligned.measure()?.cells == 0 {
        invocation.console.warn(&format!(
            "{} is the pattern of {} moved by {}; --align ignores position",
            b.name().display(),
            a.name().display(),
            Point::new(-offset.x, -offset.y)
        ));
    }
    Ok(())
}

/// Returns the result of a comparison as JSON and in words. `offset` is how far `b` was moved.
fn describe(
    difference: Difference,
    offset: Point,
    a: &Board,
    b: &Board,
) -> Result<(serde_json::Value, String)> {
    let Difference { cells, bbox, first, .. } = difference;
    let point_to_json = |Point { x, y }| json!([x, y]);
    let json = json!({
        "differing": cells,
        "bbox": bbox.map(info::rect_to_json),
        "first": first.map(point_to_json),
        "offset": point_to_json(offset),
    });
    let (Some(bbox), Some(first)) = (bbox, first) else {
        return Ok((json, "0 cells differ".into()));
    };
    let state_in_a = state_at(a, first)?;
    let state_in_b = state_at(b, Point::new(first.x - offset.x, first.y - offset.y))?;
    let (a, b) = (a.name().display(), b.name().display());
    let place = match (state_in_a, state_in_b) {
        (1, 0) => format!("{first}, alive only in {a}"),
        (0, 1) => format!("{first}, alive only in {b}"),
        _ => format!("{first}, with state {state_in_a} in {a} and {state_in_b} in {b}"),
    };
    let summary = match cells {
        1 => format!("1 cell differs: {place}"),
        _ => format!("{cells} cells differ, within rectangle {bbox}; the first is {place}"),
    };
    Ok((json, summary))
}

/// Returns the state of `cell`, which is dead if it lies beyond the sides of `board`.
fn state_at(board: &Board, cell: Point) -> Result<u8> {
    match board.state(cell) {
        Err(error) if error.cause() == Cause::OffBoard => Ok(0),
        state => state,
    }
}
