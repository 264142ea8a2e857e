//! `lifeband render`.

use std::io::{self, IsTerminal};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Exit, Invocation, info, usage};
use lifeband::{Format, Layout, Picture, Rect, Result, process};

/// Draw a board, or a rectangle of it, as a PNG or as a map of its density
///
/// Zoomed in, each cell is a crisp square. Zoomed out, colour is density: indigo for a trace of
/// life, blue to green for ash (about 3%), then yellow and white. A colour means the same density
/// in every picture. Under a rule with more states, dying cells fade down that scale with age.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband render soup.board soup.png
  lifeband render soup.board detail.png --rect 5000,5000,320,180 --width 1920
  lifeband render data/gosper-gun.rle gun.png --two-bit
  lifeband render soup.board map.npy --cell 64")]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    input: PathBuf,

    /// The PNG file to write, with --cell a .npy or .csv file, or - for standard output
    #[arg(value_name = "OUTPUT")]
    output: PathBuf,

    /// Draw only this rectangle; it may cross the seam of a torus
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// The picture's width; its height keeps the proportions
    /// [default: about 1024 on the longer side]
    #[arg(long, value_name = "PIXELS", value_parser = crate::count::pixels)]
    width: Option<u32>,

    /// Colour each cell by what the next generation does: white survives, blue is born, orange dies
    #[arg(long)]
    two_bit: bool,

    /// Write numbers in place of a picture: the live cells in each square of N by N
    #[arg(long, value_name = "N", conflicts_with_all = ["width", "two_bit"])]
    #[arg(value_parser = crate::count::positive)]
    cell: Option<NonZeroU64>,
}

/// Writes a picture or, with `--cell`, a density map, and reports its size and scale.
pub fn run(
    Args { input, output: path, rect, width, two_bit, cell }: Args,
    invocation: &Invocation,
) -> Result<Exit> {
    check_output(&path, cell.is_some(), invocation)
        .map_err(|reason| usage(format_args!("{}: {reason}", path.display())))?;
    if cell.is_none() {
        invocation.options.check_output(&path, Format::Png, &[&input])?;
    }
    invocation.note_if_replaced(&path, &[&input]);

    let board = invocation.open_for(&input, Some(&path))?.load()?;
    let (json, summary) = match cell.map(NonZeroU64::get) {
        Some(cell) => describe_map(board.save_density(&path, rect, cell)?, cell),
        None => {
            let picture = Picture::default().rect(rect).width(width).two_bit(two_bit);
            describe_picture(board.save_picture(&path, &picture)?)
        }
    };
    if !process::is_stdout(&path) {
        invocation.report(json, format_args!("{}: {summary}", path.display()))?;
    }
    Ok(Exit::Done)
}

/// Refuses an output that does not suit a picture or, if `is_map`, a density map. The error is the
/// reason.
fn check_output(path: &Path, is_map: bool, invocation: &Invocation) -> Result<(), &'static str> {
    let is_piped = process::is_stdout(path);
    let format = invocation.flags.output_format;
    let is_shown = is_piped && io::stdout().is_terminal();
    let is_misnamed =
        path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png"));
    if !is_map && (is_misnamed || format.is_some()) {
        Err(
            "render writes only PNG, so end the name with .png; --cell N writes a density map, and \
             `lifeband convert` the cells",
        )
    } else if is_shown && !is_map {
        Err("a PNG is not sent to a terminal; name a file, or use `lifeband show`")
    } else if is_shown && format == Some(Format::Npy) {
        Err("a .npy file is not sent to a terminal; name a file, or use --output-format csv")
    } else if is_piped && invocation.flags.json {
        Err("the output and --json cannot share standard output")
    } else {
        Ok(())
    }
}

/// Returns a picture's size, rectangle and scale, as JSON and in words.
fn describe_picture(layout @ Layout { rect, size, .. }: Layout) -> (Value, String) {
    let cells_per_pixel =
        [rect.width as f64 / size.width as f64, rect.height as f64 / size.height as f64];
    let in_tenths = |sides: [f64; 2]| {
        let [across, down] = sides.map(|side| (side * 10.0).round() / 10.0);
        format!("{across}x{down}")
    };
    let scale = if size.width >= rect.width && size.height >= rect.height {
        format!("each cell is {} pixels", in_tenths(cells_per_pixel.map(f64::recip)))
    } else {
        format!("each pixel is {} cells", in_tenths(cells_per_pixel))
    };
    let mut json = layout_to_json(layout);
    json["cells_per_pixel"] = cells_per_pixel.into();
    (json, format!("{size} pixels of rectangle {rect}; {scale}"))
}

/// Returns the size and rectangle of a density map whose squares are `cell` cells across, as JSON
/// and in words.
fn describe_map(layout @ Layout { rect, size, .. }: Layout, cell: u64) -> (Value, String) {
    let mut json = layout_to_json(layout);
    json["cell"] = cell.into();
    (json, format!("{size} squares of rectangle {rect}; each square is {cell}x{cell} cells"))
}

/// Returns the size of a picture or a map, and the rectangle of cells that it shows, as JSON.
pub fn layout_to_json(Layout { rect, size, .. }: Layout) -> Value {
    json!({ "width": size.width, "height": size.height, "rect": info::rect_to_json(rect) })
}
