//! `lifeband convert`.

use std::path::PathBuf;

use super::{Exit, Job, info};
use crate::board::{Destination, Info, Topology};
use crate::context::Context;
use crate::engine;
use crate::error::{Error, Result};
use crate::files::Replace;
use crate::formats::{self, Input, Output, Reshape};
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::RuleSpec;
use crate::space;

/// Convert between boards and other formats; crop, resize, or change the rule or edge
///
/// The input's format is told by its content: a board, RLE, plaintext, Life 1.05 or 1.06,
/// macrocell, PBM, PGM, .npy, JSON or a table of 0 and 1, each perhaps gzipped. The output's
/// follows its extension: .board .rle .cells .lif .pbm .pgm .npy .json .csv, all but the first with
/// an optional .gz.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband convert data/gosper-gun.rle gun.board --size 4096 --edge torus
  lifeband convert soup.board corner.npy --rect 0,0,512,512
  lifeband convert soup.board highlife.board --rule B36/S23
  lifeband convert data/glider.json - --two-bit")]
pub struct Args {
    /// A board, a file in any supported format, or - for standard input
    input: PathBuf,

    /// The file to write, or - for standard output
    output: PathBuf,

    /// Keep only the cells in this rectangle
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Centre the input on a board of this size; live cells that do not fit are an error
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// Put the input's top-left here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Option<Point>,

    /// A rule, such as B36/S23, B2-a/S12, B2/S34H, MAP... or HighLife [default: the input's, or B3/S23]
    #[arg(long, value_name = "R")]
    rule: Option<RuleSpec>,

    /// What lies beyond the sides: dead, torus, grow, klein, cross, sphere, tube or strip
    ///
    /// The default is the input's own. Matrices and images are dead; patterns are grow, or dead
    /// when --size is given.
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,

    /// Write each cell's two-bit code: 0 stays dead, 1 dies, 2 is born, 3 survives
    ///
    /// The low bit is this generation and the high bit the next. The output must be .json, .csv,
    /// .npy or .pgm.
    #[arg(long)]
    two_bit: bool,
}

pub fn run(args: Args, job: &Job) -> Result<Exit> {
    let Args { input: from, output: to, rect, size, at, rule, edge, two_bit } = args;
    let reshape = Reshape { rect, size, at, rule, edge };
    let input = job.input(&from)?;
    let output = Output::new(&to, job.flags.output_format, input.format())?;
    if output.is_stdout() && job.flags.json {
        return Err(Error::usage(
            "--json describes the result on standard output, where the cells are going; for cells \
             as JSON, use --output-format json",
        ));
    }
    job.protect_from(&to, &[&from])?;

    let replace = if job.flags.force { Replace::IfIdle } else { Replace::Never };
    let result = match two_bit {
        true => write_two_bit(&input, &output, &reshape, &job.context)?,
        false => formats::convert(&input, &output, &reshape, replace, &job.context)?,
    };
    if !output.is_stdout() {
        let summary = format_args!("{}: {}", to.display(), info::summary(&result));
        job.report(info::to_json(&result), summary)?;
    }
    Ok(Exit::Done)
}

fn write_two_bit(
    input: &Input,
    output: &Output,
    reshape: &Reshape,
    context: &Context,
) -> Result<Info> {
    output.check_two_bit()?;
    reshape.check()?;
    // Alone, a rectangle is a window and not a new board: the cells around it decide its rim's fate.
    let keeps_the_board = matches!(reshape, Reshape { size: None, at: None, edge: None, .. })
        && reshape.rule.is_none_or(|spec| spec.edge().is_none());
    let window = reshape.rect.filter(|_| keeps_the_board);
    if let Some(rect) = window {
        let size = rect.inflated(1).size();
        Topology::new(Edge::Dead, size).map_err(|cause| {
            Error::usage(format_args!("--rect {rect} is too large for --two-bit: {cause}"))
        })?;
    }
    if input.board_path().is_some() {
        require_space_for_board(input, output, reshape, keeps_the_board, context)?;
    }

    let (mut board, mut area) = input.cut_out(reshape, context)?;
    let result = board.info();
    if let Some(rect) = window {
        board = input.load(context)?.excerpt(rect.inflated(1), result.rule, context)?;
        area = Some(Rect::at(Point::new(1, 1), rect.size()));
    }
    let copied = space::to_copy(&board, board.view())?;
    let scratch_bytes =
        copied.saturating_add(space::to_step(copied, board.view().size(), result.rule));
    output.require_space(area.unwrap_or(board.view()).size(), scratch_bytes, context)?;
    let mut next = board.copy_to(Destination::Scratch, 0, context)?;
    engine::advance(&mut next, 1, context)?;
    output.export_two_bit(&board, &next, area, context)?;
    let size = area.unwrap_or(board.view().union(next.view())).size();
    Ok(Info { size, ..result })
}

/// A board tells what `--two-bit` will take before any cell is read. Other inputs are imported first.
fn require_space_for_board(
    input: &Input,
    output: &Output,
    reshape: &Reshape,
    keeps_the_board: bool,
    context: &Context,
) -> Result<()> {
    let board = input.load(context)?;
    let kept = reshape.rect.map_or(Some(board.view()), |rect| rect.intersection(board.view()));
    let kept = kept.unwrap_or_default();
    let size = if keeps_the_board { kept.size() } else { reshape.size.unwrap_or_default() };
    let rule = reshape.rule.map_or(board.info().rule, |spec| spec.rule);
    let copied = space::to_copy(&board, kept)?;
    output.require_space(
        size,
        space::to_step(copied, size, rule).saturating_add(2 * copied),
        context,
    )
}
