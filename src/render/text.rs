//! A picture made of characters.

use super::Frame;
use super::ages::AgeScale;
use super::counts::{Bins, bytes_to_draw};
use super::palette::{self, Colour};
use super::text_ages::draw_states;
use crate::cells::{Rect, Size};
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::Snapshot;

/// The characters for densities, from the faintest to the densest. Only a character with no live
/// cell is blank.
const ASCII_RAMP: &[u8] = b".:-=+*#%@";
/// The densities that a legend shows.
const LEGEND: [(&str, f32); 6] =
    [("<1%", 1e-6), ("2%", 0.02), ("3%", 0.03), ("4%", 0.04), ("20%", 0.2), ("100%", 1.0)];
/// The terminal's escape code that restores its usual colours.
pub(super) const RESET: &str = "\x1b[0m";

/// What the reader's screen can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawingStyle {
    /// The screen shows nothing but ASCII.
    Ascii,
    /// The screen shows Unicode's block characters too. Each half of a character is about square.
    Blocks,
    /// The screen shows block characters in the 256 colours of xterm.
    Colour,
}

/// Some cells as lines of equal width, from [`Board::drawing`](crate::Board::drawing).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// The cells that the drawing shows.
    pub rect: Rect,
    /// The lines of text, from the top down.
    pub lines: Vec<String>,
    /// The characters that each line takes on the screen.
    pub width: usize,
    /// The cells that one character stands for, across and down.
    pub cells_per_character: [f64; 2],
    /// The scale in words, and what the characters or colours mean.
    pub caption: String,
}

impl Drawing {
    /// Draws `view`, which may not be empty, in at most `room` characters and lines: cell for cell
    /// if that fits, and otherwise shaded by density.
    pub(crate) fn new(
        board: &Snapshot,
        view: Rect,
        room: Size,
        style: DrawingStyle,
        context: &Context,
    ) -> Result<Self> {
        if let Some(ages) = AgeScale::of(board) {
            return match draw_states(board, view, room, style, &ages)? {
                Some(drawing) => Ok(drawing),
                None => Self::shaded(board, view, room, style, context),
            };
        }
        let fits = |across: u64, down: u64| across <= room.width && down <= room.height;
        let has_blocks = style != DrawingStyle::Ascii;
        if has_blocks && fits(view.width.saturating_mul(2), view.height) {
            Self::cell_for_cell(board, view, ["· ", "██"])
        } else if has_blocks && fits(view.width, view.height.div_ceil(2)) {
            Self::in_half_blocks(board, view)
        } else if fits(view.width, view.height) {
            Self::cell_for_cell(board, view, [".", "O"])
        } else {
            Self::shaded(board, view, room, style, context)
        }
    }

    /// Draws each cell as one of `glyphs`, which are for a dead and a live cell.
    fn cell_for_cell(board: &Snapshot, view: Rect, glyphs: [&str; 2]) -> Result<Self> {
        let cells = board.read_rect(view)?;
        let glyph_width = glyphs[0].chars().count();
        let line =
            |y| (0..view.width as usize).map(|x| glyphs[usize::from(cells.get(x, y))]).collect();
        Ok(Self {
            rect: view,
            lines: (0..view.height as usize).map(line).collect(),
            width: view.width as usize * glyph_width,
            cells_per_character: [1.0 / glyph_width as f64, 1.0],
            caption: format!("each {} is one live cell", glyphs[1]),
        })
    }

    /// Draws two cells in each character, one above the other.
    fn in_half_blocks(board: &Snapshot, view: Rect) -> Result<Self> {
        let cells = board.read_rect(view)?;
        let height = view.height as usize;
        let alive = |x, y| usize::from(y < height && cells.get(x, y));
        let glyph = |x, y| [' ', '▀', '▄', '█'][alive(x, y) + 2 * alive(x, y + 1)];
        let line = |y| (0..view.width as usize).map(|x| glyph(x, y)).collect();
        Ok(Self {
            rect: view,
            lines: (0..height).step_by(2).map(line).collect(),
            width: view.width as usize,
            cells_per_character: [1.0, 2.0],
            caption: "each ▀ is one live cell".into(),
        })
    }

    /// Draws the density of `view`, at the finest whole-number scale that fits in `room`.
    fn shaded(
        board: &Snapshot,
        view: Rect,
        room: Size,
        style: DrawingStyle,
        context: &Context,
    ) -> Result<Self> {
        // A character is twice as tall as it is wide. In colour, each half has its own colour.
        let scale = view.width.div_ceil(room.width).max(view.height.div_ceil(2 * room.height));
        let rows_per_line = if style == DrawingStyle::Colour { 2 } else { 1 };
        let size =
            Size::new(view.width.div_ceil(scale), view.height.div_ceil(2 * scale / rows_per_line));
        let frame = Frame::new(view, size);
        let bins = Bins::under(frame, &(0..size.width), &(0..size.height), 0);
        context.monitor().begin("reading", bytes_to_draw(board, view)?, Unit::Bytes);
        let densities: Vec<f32> = bins.densities(board, context)?.collect();

        let width = bins.across();
        // Turn the densities into characters, and add a legend in the same style.
        let terminal = TerminalPalette::new();
        let draw = |rows: &[f32], width: usize| match style {
            DrawingStyle::Colour => terminal.line(rows.split_at(width)),
            DrawingStyle::Ascii | DrawingStyle::Blocks => {
                rows.iter().copied().map(ascii_shade).collect()
            }
        };
        let swatch = |density| draw(&vec![density; rows_per_line as usize], 1);
        let legend = LEGEND.map(|(label, density)| format!("{} {label}", swatch(density)));
        let [across, down] = frame.cells_per_pixel();
        let pixel = if style == DrawingStyle::Colour { "▀" } else { "character" };
        let measure = if board.header().rule.states() > 2 { "weighted by age" } else { "alive" };
        Ok(Self {
            rect: view,
            lines: densities
                .chunks(width * rows_per_line as usize)
                .map(|rows| draw(rows, width))
                .collect(),
            width,
            cells_per_character: [across, down * rows_per_line as f64],
            caption: format!(
                "each {pixel} is {} cells; {measure}: {}",
                frame.pixel_in_cells(),
                legend.join("  ")
            ),
        })
    }
}

/// Returns the character that stands for a density.
fn ascii_shade(density: f32) -> char {
    let step = (palette::brightness(density) * (ASCII_RAMP.len() - 1) as f32).round();
    if density == 0.0 { ' ' } else { ASCII_RAMP[step as usize].into() }
}

/// For each colour of a density picture, the code of the nearest colour in xterm's 6x6x6 cube.
pub(super) struct TerminalPalette(Vec<u8>);

impl TerminalPalette {
    /// Finds the nearest terminal colour for each colour of a density picture.
    pub(super) fn new() -> Self {
        let nearest = |colour: Colour| {
            // The cube's levels are 0, and then 95 to 255 in steps of 40.
            let levels = colour.map(|value| if value < 48 { 0 } else { (value.max(75) - 35) / 40 });
            16 + 36 * levels[0] + 6 * levels[1] + levels[2]
        };
        Self(palette::density_colours().into_iter().map(nearest).collect())
    }

    /// Returns the terminal's code for the colour of `density`.
    pub(super) fn code(&self, density: f32) -> u8 {
        self.0[usize::from(palette::density_index(density))]
    }

    /// Draws two rows of densities as one line of coloured half blocks. The last line of a picture
    /// may lack its lower row.
    fn line(&self, (upper, lower): (&[f32], &[f32])) -> String {
        let code = |&density: &f32| self.code(density);
        let mut line = String::new();
        for (x, density) in upper.iter().enumerate() {
            let (upper, lower) = (code(density), code(lower.get(x).unwrap_or(&0.0)));
            line += &format!("\x1b[38;5;{upper};48;5;{lower}m▀");
        }
        line + RESET
    }
}
