//! Cells with more than two states as characters, cell for cell.

use super::ages::AgeScale;
use super::text::{Drawing, DrawingStyle, RESET, TerminalPalette};
use crate::cells::{Rect, Size};
use crate::error::Result;
use crate::store::Snapshot;

/// The characters for dying cells in ASCII, from the youngest to the oldest.
const ASCII_AGES: [char; 5] = ['o', '*', '+', '-', ':'];
/// The block characters for dying cells where there is no colour, from the youngest to the oldest.
const BLOCK_AGES: [char; 3] = ['▓', '▒', '░'];

/// Draws each cell of `view` by its state, or returns `None` if that does not fit in `room`.
pub fn draw_states(
    board: &Snapshot,
    view: Rect,
    room: Size,
    style: DrawingStyle,
    ages: &AgeScale,
) -> Result<Option<Drawing>> {
    let fits = |across: u64, down: u64| across <= room.width && down <= room.height;
    let is_wide = style != DrawingStyle::Ascii && fits(view.width.saturating_mul(2), view.height);
    // Half of a character can show an age only by its colour.
    let is_halved = style == DrawingStyle::Colour && !is_wide;
    let cells_down = if is_halved { 2 } else { 1 };
    if !fits(view.width, view.height.div_ceil(cells_down)) {
        return Ok(None);
    }

    let cells = board.read_planes(view)?;
    let (width, height) = (view.width as usize, view.height as usize);
    let state = |x, y| if y < height { cells.state(x, y).min(ages.last_state()) } else { 0 };
    let glyph_width = if is_wide { 2 } else { 1 };
    let glyphs = StateGlyphs::new(ages, style, glyph_width);
    let draw = |x, y| {
        if is_halved {
            glyphs.half_blocks(state(x, y), state(x, y + 1))
        } else {
            glyphs.whole(state(x, y))
        }
    };
    let line = |y| (0..width).map(|x| draw(x, y)).collect();
    let live = if is_halved { "▀".into() } else { glyphs.whole(1) };
    Ok(Some(Drawing {
        rect: view,
        lines: (0..height).step_by(cells_down as usize).map(line).collect(),
        width: width * glyph_width,
        cells_per_character: [1.0 / glyph_width as f64, cells_down as f64],
        caption: format!("each {live} is one live cell; dying states: {}", glyphs.legend()),
    }))
}

/// The characters that stand for each state. Live and dead cells keep the terminal's own colours,
/// as they do under a rule of two states.
struct StateGlyphs<'a> {
    ages: &'a AgeScale,
    style: DrawingStyle,
    /// The characters that a cell takes, unless it shares one with another cell.
    width: usize,
    terminal: TerminalPalette,
}

impl<'a> StateGlyphs<'a> {
    /// Prepares to draw the states of `ages` in `style`, each `width` characters wide.
    fn new(ages: &'a AgeScale, style: DrawingStyle, width: usize) -> Self {
        Self { ages, style, width, terminal: TerminalPalette::new() }
    }

    /// Returns the characters for a cell in `state`.
    fn whole(&self, state: u8) -> String {
        let filled = |glyph: char| glyph.to_string().repeat(self.width);
        match (self.style, state) {
            (DrawingStyle::Ascii, 0) => filled('.'),
            (DrawingStyle::Ascii, 1) => filled('O'),
            (DrawingStyle::Ascii, _) => filled(self.of_age(&ASCII_AGES, state)),
            (_, 0) => format!("{:1$}", '·', self.width),
            (_, 1) => filled('█'),
            (DrawingStyle::Blocks, _) => filled(self.of_age(&BLOCK_AGES, state)),
            (DrawingStyle::Colour, _) => {
                format!("\x1b[38;5;{}m{}{RESET}", self.colour(state), filled('█'))
            }
        }
    }

    /// Returns one character for two cells, one above the other. Only a character's foreground can
    /// have the colour of live cells, and only its background that of dead ones.
    fn half_blocks(&self, upper: u8, lower: u8) -> String {
        let colour = |state| self.colour(state);
        match (upper, lower) {
            (0, 0) => " ".into(),
            (1, 0) => "▀".into(),
            (0, 1) => "▄".into(),
            (1, 1) => "█".into(),
            (_, 0) => format!("\x1b[38;5;{}m▀{RESET}", colour(upper)),
            (0, _) => format!("\x1b[38;5;{}m▄{RESET}", colour(lower)),
            (1, _) => format!("\x1b[48;5;{}m▀{RESET}", colour(lower)),
            (_, 1) => format!("\x1b[48;5;{}m▄{RESET}", colour(upper)),
            _ => format!("\x1b[38;5;{};48;5;{}m▀{RESET}", colour(upper), colour(lower)),
        }
    }

    /// Returns the terminal's code for the colour of a dying `state`.
    fn colour(&self, state: u8) -> u8 {
        self.terminal.code(self.ages.density(state))
    }

    /// Picks the character for a dying `state` from a `ramp`, over which those states are spread
    /// evenly.
    fn of_age(&self, ramp: &[char], state: u8) -> char {
        let dying_states = usize::from(self.ages.last_state() - 1);
        let younger_states = usize::from(state - 2);
        ramp[(2 * younger_states + 1) * ramp.len() / (2 * dying_states)]
    }

    /// Lists some colours with a state that has each, or else every character with all its states.
    fn legend(&self) -> String {
        let entries: Vec<String> = if self.style == DrawingStyle::Colour {
            let entry = |state| format!("{} {state}", self.whole(state));
            self.ages.legend_states().into_iter().map(entry).collect()
        } else {
            let entry = |states: &[u8]| match states {
                [first, .., last] => format!("{} {first}-{last}", self.whole(*first)),
                _ => format!("{} {}", self.whole(states[0]), states[0]),
            };
            let dying = Vec::from_iter(2..=self.ages.last_state());
            dying.chunk_by(|&a, &b| self.whole(a) == self.whole(b)).map(entry).collect()
        };
        entries.join("  ")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::context::Context;
    use crate::render::samples::StateBoard;

    #[test]
    fn each_style_shows_ages_in_as_little_room_as_it_can() {
        let sample = StateBoard::of_rows("345/2/4", &[&[0, 1, 2, 3], &[2, 3, 1, 2], &[1, 0, 3, 0]]);
        let draw = |style, width, height| {
            let room = Size::new(width, height);
            let view = sample.board.view();
            let drawing = Drawing::new(&sample.board, view, room, style, &Context::for_tests());
            drawing.unwrap()
        };
        let ascii = draw(DrawingStyle::Ascii, 9, 9);
        assert_eq!(ascii.lines, [".O*-", "*-O*", "O.-."]);
        assert_eq!(ascii.caption, "each O is one live cell; dying states: * 2  - 3");
        assert_eq!(draw(DrawingStyle::Blocks, 8, 3).lines[0], "· ██▓▓░░");
        assert_eq!(draw(DrawingStyle::Blocks, 7, 3).lines[0], "·█▓░");
        assert!(draw(DrawingStyle::Blocks, 7, 2).caption.contains("weighted by age"));

        let coloured = |width, height| {
            let lines = draw(DrawingStyle::Colour, width, height).lines.join("\n");
            lines.replace(RESET, ">").replace("\x1b[", "<").replace(";5;", ":")
        };
        assert!(coloured(8, 3).starts_with("· ██<38:79m██><38:32m██>\n"), "{}", coloured(8, 3));
        assert_eq!(coloured(4, 2), "<38:79m▄><48:32m▀><48:79m▄><38:32;48:79m▀>\n▀ <38:32m▀> ");
    }

    #[test]
    fn few_states_all_look_different() {
        for (style, most_states) in
            [(DrawingStyle::Ascii, 7), (DrawingStyle::Blocks, 5), (DrawingStyle::Colour, 7)]
        {
            for states in 3..=most_states {
                let ages = AgeScale::new(states).unwrap();
                let glyphs = StateGlyphs::new(&ages, style, 1);
                let looks: HashSet<_> =
                    (0..states as u8).map(|state| glyphs.whole(state)).collect();
                assert_eq!(looks.len(), usize::from(states), "{style:?}");
            }
        }
    }

    #[test]
    fn a_legend_of_many_states_gives_the_range_of_each_character() {
        let ages = AgeScale::new(256).unwrap();
        let legend = StateGlyphs::new(&ages, DrawingStyle::Blocks, 1).legend();
        assert_eq!(legend, "▓ 2-86  ▒ 87-170  ░ 171-255");
    }
}
