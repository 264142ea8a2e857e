//! MCell (`.mcl`), from Mirek Wojtowicz's program. Every line starts with a keyword, and the runs
//! are on the `#L` lines.
//!
//! ```text
//! #MCell 4.20
//! #GAME Life
//! #RULE 23/3
//! #BOARD 60x40
//! #WRAP 1
//! #L .A$2.A$3A
//! ```

use super::import::{
    CellSink, ExpectedCells, Heading, Scanner, is_blank, is_line_end, parse, quote, strip_prefix,
};
use crate::cells::{Edge, Joining, MAX_COORDINATE, Point, Rect, Size};
use crate::error::{Cause, Result};
use crate::formats::descriptor::{CellLayout, FormatClue, FormatDescriptor};

/// Describes MCell for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["mcl", "mcell"],
    title: "MCell",
    layout: CellLayout::Drawing,
    states_rule: true,
    is_binary: false,
    clues: &[FormatClue::Signature(|line| strip_prefix(line, SIGNATURE).is_some())],
    confirm: None,
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: None,
};

/// The word that starts an MCell file.
pub const SIGNATURE: &str = "#MCell";

/// Reads an MCell file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    // The pattern is centred on its board, so it must be measured first.
    let mut live = Rect::default();
    let mut population = 0_u64;
    let heading = Reader::read(&mut scanner.restarted(), sink, |run, _| {
        live = live.union(run);
        population = population.saturating_add(run.width);
        Ok(())
    })?;
    // This is the shift that centres the live cells along one axis. As in Golly, dead cells before
    // them move them further, but here never off the board.
    let centring =
        |side: u64, start: i64, length: u64| match side {
            0 => 0,
            _ => ((side + 1).saturating_sub(length) / 2)
                .min(side.saturating_sub(start as u64 + length)) as i64,
        };
    let Size { width, height } = heading.grid.size();
    let (dx, dy) = (centring(width, live.x, live.width), centring(height, live.y, live.height));
    sink.expect(&heading, ExpectedCells { area: live.shifted(dx, dy), bytes: population / 8 })?;
    Reader::read(scanner, sink, |run, sink| sink.add_run(run.shifted(dx, dy).corner(), run.width))
}

/// The state of one reading of an MCell file.
#[derive(Default)]
struct Reader {
    heading: Heading,
    /// The game that `#GAME` names, in quotes, unless it is Life.
    other_game: Option<String>,
    /// Whether `#GOLLY` has named the rule, which outranks `#GAME` and `#RULE`.
    has_golly_rule: bool,
    /// The size that `#BOARD` states.
    size: Option<Size>,
    /// Whether `#WRAP` makes the board a torus.
    wraps: bool,
    /// The position at which the next run starts.
    next: Point,
    /// The number that the digits since the last letter spell, or 0 if there are none.
    count: u64,
}

impl Reader {
    /// Reads the whole file, and calls `take` with each run of live cells as a rectangle one row
    /// high.
    fn read(
        scanner: &mut Scanner,
        sink: &mut CellSink,
        mut take: impl FnMut(Rect, &mut CellSink) -> Result<()>,
    ) -> Result<Heading> {
        if scanner.next_text()?.is_none_or(|line| strip_prefix(&line, SIGNATURE).is_none()) {
            return Err(scanner.unexpected("an MCell file starts with #MCell"));
        }
        scanner.skip_line()?;
        let mut reader = Self::default();
        while let Some(line) = scanner.next_text()? {
            let (keyword, value) =
                line.split_at(line.iter().take_while(|&&byte| !is_blank(byte)).count());
            match (&keyword.to_ascii_uppercase()[..], value.trim_ascii()) {
                (b"#MCELL", _) => return Err(Heading::second_pattern(scanner)),
                // DOS ends a text with Ctrl-Z.
                ([0x1A, ..], _) => break,
                (b"#L", _) => {
                    scanner.consume(keyword.len());
                    reader.read_runs(scanner, |run| take(run, sink))?;
                }
                (b"#D", _) => reader.heading.notes.read_tagged(scanner)?,
                (keyword @ [b'#', ..], value) => {
                    reader.read_setting(keyword, value, scanner, sink)?
                }
                _ => return Err(scanner.unexpected("each line of an MCell file starts with #")),
            }
            scanner.skip_line()?;
        }
        reader.finish(scanner, sink)
    }

    /// Records a line that bears on the rule or the board. Any other keyword is about colours or
    /// speed, and is ignored.
    fn read_setting(
        &mut self,
        keyword: &[u8],
        value: &[u8],
        scanner: &Scanner,
        sink: &CellSink,
    ) -> Result<()> {
        let unreadable =
            |expected| scanner.error(format_args!("{} is not {expected}", quote(value)));
        match keyword {
            b"#GAME" if !value.eq_ignore_ascii_case(b"Life") => {
                self.other_game = Some(quote(value))
            }
            b"#GOLLY" => {
                self.heading.read_rule(value, scanner, sink)?;
                self.has_golly_rule = true;
            }
            b"#RULE" if self.other_game.is_none() && !self.has_golly_rule => {
                self.heading.read_rule(value, scanner, sink)?;
            }
            // A diversity, such as noise, changes the evolution as another rule would.
            b"#DIV" if value.windows(5).any(|text| text == b"act=1") && !sink.replaces_rule() => {
                return Err(scanner
                    .error(format_args!("the diversity {} is not supported", quote(value)))
                    .because(Cause::UnclearRule));
            }
            b"#BOARD" if value == b"0x0" => self.size = None,
            b"#BOARD" => {
                self.size = Some(parse(value).ok_or_else(|| unreadable("a size such as 60x40"))?)
            }
            b"#WRAP" => self.wraps = parse::<u8>(value).ok_or_else(|| unreadable("0 or 1"))? != 0,
            _ => {}
        }
        Ok(())
    }

    /// Reads the runs on the rest of a `#L` line, and calls `take` with each run of live cells.
    fn read_runs(
        &mut self,
        scanner: &mut Scanner,
        mut take: impl FnMut(Rect) -> Result<()>,
    ) -> Result<()> {
        while let Some(byte) = scanner.skip_while(is_blank)?.filter(|&byte| !is_line_end(byte)) {
            let Point { x, y } = self.next;
            let length = self.count.max(1);
            match byte {
                b'0'..=b'9' => self.count = self.count * 10 + u64::from(byte - b'0'),
                b'$' => {
                    self.next = Point::new(0, y + length as i64);
                    self.count = 0;
                }
                b'.' | b'A'..=b'X' => {
                    if self.is_alive(byte).map_err(|reason| scanner.unexpected(reason))? {
                        take(Rect::new(x, y, length, 1))?;
                    }
                    self.next = Point::new(x + length as i64, y);
                    self.count = 0;
                }
                b'a'..=b'j' => return Err(scanner.unexpected("states past 24 are not supported")),
                _ => {
                    return Err(
                        scanner.unexpected("runs are counts, . (dead), A (alive) and $ (next row)")
                    );
                }
            }
            if self.count.max(self.next.x.max(self.next.y) as u64) > MAX_COORDINATE as u64 {
                return Err(scanner.error("the runs reach more than 2^60 from the origin"));
            }
            scanner.consume(1);
        }
        Ok(())
    }

    /// Returns whether `letter` stands for live cells. The error says why its state has no
    /// two-state meaning.
    fn is_alive(&self, letter: u8) -> Result<bool, String> {
        match (letter, &self.other_game) {
            (b'.', _) => Ok(false),
            (b'A', _) => Ok(true),
            _ if self.has_golly_rule => self.heading.marks.is_alive((letter - b'A' + 1).into()),
            (_, Some(game)) => Err(format!("the multi-state MCell game {game} is not supported")),
            // In the game Life, a later letter is only the colour of an older cell.
            (_, None) => Ok(true),
        }
    }

    /// Refuses a file that is cut off or is for another game, and returns what the file states
    /// besides its cells, with the board's grid.
    fn finish(mut self, scanner: &Scanner, sink: &CellSink) -> Result<Heading> {
        if self.count > 0 {
            return Err(
                scanner.file_error("truncated: the file ends in a count, with no letter after it")
            );
        }
        if let Some(game) = self.other_game
            && !self.has_golly_rule
        {
            if !sink.replaces_rule() {
                return Err(scanner
                    .file_error(format_args!("the MCell game {game} is not supported, only Life"))
                    .because(Cause::UnclearRule));
            }
            self.heading
                .warnings
                .push(format!("the rule that was given replaces its game, {game}"));
        }
        if let Some(size) = self.size {
            let joining = Joining::from(if self.wraps { Edge::Torus } else { Edge::Dead });
            self.heading.grid = joining.sized(size).map_err(|reason| scanner.file_error(reason))?;
        }
        Ok(self.heading)
    }
}
