//! `lifeband convert`.

use std::path::PathBuf;

use super::{Exit, Invocation, dry_run, info, signals, usage};
use lifeband::{Conversion, Edge, Point, Rect, Result, RuleSpec, Size, process};

/// Convert between boards and other formats; crop, resize, or change the rule or edge
///
/// The input's format is told by its content, such as a board, RLE or PNG, and it may be compressed
/// with gzip or zstd. The output's follows its extension, such as .board, .rle or .png. Any but
/// .board may have .gz or .zst after it. The values of --input-format and --output-format list all
/// the formats.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband convert data/gosper-gun.rle gun.board --size 4096 --edge torus
  lifeband convert soup.board corner.npy --rect 0,0,512,512
  lifeband convert soup.board highlife.board --rule B36/S23
  lifeband convert data/glider.json - --two-bit")]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    input: PathBuf,

    /// The file to write, or - for standard output
    output: PathBuf,

    /// Keep only the cells in this rectangle; it may cross the seam of a torus
    ///
    /// In a pattern format they lie on the infinite plane, unless --edge or --size is given.
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Centre the input on a board of this size; live cells that do not fit are an error
    ///
    /// For an input that has no header, whose format is bits or bytes, this is its own size
    /// instead.
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// Put the input's top-left here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Option<Point>,

    /// A rule, such as B36/S23, B2-a/S12, B2/S34H, MAP..., 345/2/4, R5,C2,S33-57,B34-45 or HighLife
    /// [default: the input's, or B3/S23]
    #[arg(long, value_name = "R")]
    rule: Option<RuleSpec>,

    /// What lies beyond the sides: dead, torus, grow, klein, cross, sphere, tube or strip
    ///
    /// The default is the input's own. Matrices and images are dead; patterns are grow, or dead
    /// when --size is given.
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,

    /// Swap dead and alive; dying cells keep their states
    #[arg(long)]
    invert: bool,

    /// Give the output this generation [default: the input's]
    #[arg(long, value_name = "N", value_parser = lifeband::parse_count)]
    generation: Option<u64>,

    /// Write each cell's two-bit code: 0 stays dead, 1 dies, 2 is born, 3 survives
    ///
    /// The low bit is this generation and the high bit the next. The output must be .json, .csv,
    /// .npy, .bytes or .pgm.
    #[arg(long)]
    two_bit: bool,

    /// Only say how much time, disk and memory the job takes
    #[arg(long)]
    dry_run: bool,
}

/// Converts the input to the output, or under `--dry-run` estimates the cost.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let Args { input: from, output: to, rect, size, at, rule, edge, invert, generation, .. } = args;
    let is_piped = process::is_stdout(&to);
    if is_piped && invocation.flags.json {
        return Err(usage(
            "--json describes the result on standard output, where the cells are going; for cells \
             as JSON, use --output-format json",
        ));
    }
    signals::report_bus_errors_for(&from);
    // For an input with no header, the options have taken the same flag as the input's own size.
    let size = if invocation.options.needs_input_size(&from) { None } else { size };
    let conversion = Conversion::default().rect(rect).size(size).at(at).spec(rule).edge(edge);
    let conversion = conversion.invert(invert).generation(generation).two_bit(args.two_bit);
    if args.dry_run {
        let estimate = conversion.estimate(&from, &to, &invocation.options)?;
        return dry_run::report(None, estimate, invocation);
    }
    invocation.note_if_replaced(&to, &[&from]);
    let result = conversion.run(&from, &to, &invocation.options)?;
    if !is_piped {
        let summary = format_args!("{}: {}", to.display(), info::summary(&result));
        invocation.report(info::to_json(&result), summary)?;
    }
    Ok(Exit::Done)
}
