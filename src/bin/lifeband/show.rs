//! `lifeband show`.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::{Exit, Invocation, info, text};
use lifeband::{Drawing, DrawingStyle, Point, Rect, Result, Size};

/// The screen that is assumed when the output is not a terminal.
const PAGE: Size = Size::new(102, 106);
/// A larger terminal is treated as if it had this size.
const LARGEST_SCREEN: Size = Size::new(1000, 500);
/// The characters and lines that the border, the heading, the caption and the next prompt take.
const SURROUND: Size = Size::new(2, 6);

/// Draw a board in the terminal: cell for cell if it fits, or else shaded by density
///
/// The picture fills the terminal; COLUMNS and LINES override its size, and NO_COLOR turns colour
/// off. In a pipe it is plain ASCII, up to 100 cells square before it is shaded.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband show soup.board
  lifeband show soup.board --rect 5000,5000,78,36
  lifeband step data/gosper-gun.rle -n 120 | lifeband show -")]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    input: PathBuf,

    /// Show only this rectangle; it may cross the seam of a torus
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,
}

/// Prints a drawing of the input that fits the terminal.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let board = invocation.open(&args.input)?.load()?;
    let style = if invocation.flags.json { DrawingStyle::Ascii } else { style() };
    let drawing = board.drawing(args.rect, room(), style)?;

    if invocation.flags.json {
        let mut json = info::to_json(&board.info());
        json["rect"] = drawing.as_ref().map(|drawing| info::rect_to_json(drawing.rect)).into();
        json["cells_per_character"] =
            drawing.as_ref().map(|drawing| drawing.cells_per_character).into();
        json["lines"] = drawing.map(|drawing| drawing.lines).unwrap_or_default().into();
        invocation.print(json)?;
    } else {
        let picture = drawing.map_or("no live cells".into(), |drawing| bordered(&drawing, style));
        let heading = info::summary(&board.info());
        let name = text::printable(board.name().display());
        invocation.print(format_args!("{name}: {heading}\n{picture}"))?;
    }
    Ok(Exit::Done)
}

/// Puts the drawing in a border that carries the coordinates of its first and last cells.
fn bordered(drawing: &Drawing, style: DrawingStyle) -> String {
    let [top_left, top_right, bottom_left, bottom_right, side, dash] = match style {
        DrawingStyle::Ascii => ["+", "+", "+", "+", "|", "-"],
        _ => ["┌", "┐", "└", "┘", "│", "─"],
    };
    let Rect { x, y, width, height } = drawing.rect;
    let corners = [Point::new(x, y), Point::new(x + width as i64 - 1, y + height as i64 - 1)];
    let [first, last] = corners.map(|corner| format!(" {corner} "));
    let filler = |taken: usize| dash.repeat(drawing.width - taken);
    let (top, bottom) = if first.len().max(last.len()) <= drawing.width {
        (
            format!("{first}{}{top_right}", filler(first.len())),
            format!("{}{last}{bottom_right}", filler(last.len())),
        )
    } else {
        (
            format!("{}{top_right} from {}", filler(0), corners[0]),
            format!("{}{bottom_right} to {}", filler(0), corners[1]),
        )
    };
    let lines: String = drawing.lines.iter().map(|line| format!("{side}{line}{side}\n")).collect();
    format!("{top_left}{top}\n{lines}{bottom_left}{bottom}\n{}", drawing.caption)
}

/// Returns the characters and lines that the drawing itself may take.
fn room() -> Size {
    let terminal = rustix::termios::tcgetwinsize(io::stdout()).ok();
    let screen = terminal
        .map(|window| Size::new(window.ws_col.into(), window.ws_row.into()))
        .filter(|size| size.width > 0 && size.height > 0)
        .unwrap_or(PAGE);
    let chosen = |name| variable(name)?.parse::<u64>().ok().filter(|&length| length > 0);
    let width = chosen("COLUMNS").unwrap_or(screen.width).min(LARGEST_SCREEN.width);
    let height = chosen("LINES").unwrap_or(screen.height).min(LARGEST_SCREEN.height);
    Size::new(
        width.saturating_sub(SURROUND.width).max(1),
        height.saturating_sub(SURROUND.height).max(1),
    )
}

/// Chooses the richest style that the terminal, the locale and `NO_COLOR` allow.
fn style() -> DrawingStyle {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
    let has_unicode = locale.is_none_or(|name| name.to_lowercase().contains("utf"));
    let is_dumb = variable("TERM").is_none_or(|name| name == "dumb");
    if !io::stdout().is_terminal() || is_dumb || !has_unicode {
        DrawingStyle::Ascii
    } else if variable("NO_COLOR").is_some() {
        DrawingStyle::Blocks
    } else {
        DrawingStyle::Colour
    }
}

/// Returns the value of an environment variable, if it is set and not empty.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
