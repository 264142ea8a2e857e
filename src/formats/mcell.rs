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
//!
//! `A` to `X` are the states 1 to 24, and a prefix from `a` to `j` adds 24 for each step.

use super::import::{
    CellSink, ExpectedCells, Heading, Scanner, is_blank, is_line_end, parse, quote, strip_prefix,
};
use crate::cells::{Edge, Joining, MAX_COORDINATE, Point, Rect, Size};
use crate::error::{Cause, Error, Result};
use crate::formats::descriptor::{CellLayout, FormatClue, FormatDescriptor};
use crate::rule::RuleSpec;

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
    read_size: None,
    writer: None,
};

/// The word that starts an MCell file.
pub const SIGNATURE: &str = "#MCell";

/// The games whose rules lifeband runs, other than Life.
const GAMES_WITH_STATES: [&str; 2] = ["Generations", "Larger than Life"];
/// The number of states that have a capital letter to themselves.
const CAPITALS: u32 = 24;

/// Reads an MCell file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    // The pattern is centred on its board, so it must be measured first.
    let mut live = Rect::default();
    let mut population = 0_u64;
    let heading = MCellReader::read(&mut scanner.restarted(), sink, |run, _, _| {
        live = live.union(run);
        population = population.saturating_add(run.width);
        Ok(())
    })?;
    let Size { width, height } = heading.grid.size();
    let dx = centring_shift(width, live.x, live.width);
    let dy = centring_shift(height, live.y, live.height);
    sink.expect(&heading, ExpectedCells { area: live.shifted(dx, dy), bytes: population / 8 })?;
    MCellReader::read(scanner, sink, |run, state, sink| {
        sink.add_run(run.shifted(dx, dy).corner(), run.width, state)
    })
}

/// Returns the shift that centres `length` cells, which begin at `start`, on a board's `side`. As
/// in Golly, dead cells before them move them further, but here never off the board.
fn centring_shift(side: u64, start: i64, length: u64) -> i64 {
    if side == 0 {
        return 0;
    }
    let margin = (side + 1).saturating_sub(length) / 2;
    let room = side.saturating_sub(start as u64 + length);
    margin.min(room) as i64
}

/// The state of one reading of an MCell file.
#[derive(Default)]
struct MCellReader {
    heading: Heading,
    /// The game that `#GAME` names, in quotes, unless it is Life.
    other_game: Option<String>,
    /// Whether that game is one whose `#RULE` lifeband cannot read.
    is_game_unknown: bool,
    /// The number of states of the rule that `#RULE` names, if that rule could be read.
    own_states: Option<u16>,
    /// Whether there has been a `#RULE` line.
    has_rule: bool,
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
    /// The number of states that a prefix adds to the next letter, or 0 if there is none.
    prefix: u32,
    /// Whether a letter after `A` has been read, whose meaning depends on the game and the rule.
    has_later_letters: bool,
}

impl MCellReader {
    /// Reads the whole file, and calls `take` with each run of cells that are not dead, as a
    /// rectangle one row high, and with its state.
    fn read(
        scanner: &mut Scanner,
        sink: &mut CellSink,
        mut take: impl FnMut(Rect, u8, &mut CellSink) -> Result<()>,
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
                    reader.read_runs(scanner, sink, &mut take)?;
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
            b"#GAME" | b"#GOLLY" | b"#RULE" if self.has_later_letters => {
                return Err(scanner
                    .error(format_args!("{} comes too late; move it above the runs", quote(value)))
                    .because(Cause::UnclearRule));
            }
            b"#GAME" if !value.eq_ignore_ascii_case(b"Life") => {
                let is_named = |game: &&str| value.eq_ignore_ascii_case(game.as_bytes());
                self.is_game_unknown = !GAMES_WITH_STATES.iter().any(is_named);
                self.other_game = Some(quote(value));
            }
            b"#GOLLY" => {
                self.heading.read_rule(value, scanner, sink)?;
                self.has_golly_rule = true;
            }
            b"#RULE" if !self.is_game_unknown && !self.has_golly_rule => {
                self.heading.read_rule(value, scanner, sink)?;
                self.own_states = parse::<RuleSpec>(value).map(|spec| spec.rule.states());
                self.has_rule = true;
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

    /// Reads the runs on the rest of a `#L` line, and calls `take` with each run of cells that are
    /// not dead, and with its state.
    fn read_runs(
        &mut self,
        scanner: &mut Scanner,
        sink: &mut CellSink,
        take: &mut impl FnMut(Rect, u8, &mut CellSink) -> Result<()>,
    ) -> Result<()> {
        while let Some(byte) = scanner.skip_while(is_blank)?.filter(|&byte| !is_line_end(byte)) {
            let Point { x, y } = self.next;
            let length = self.count.max(1);
            if self.prefix > 0 && !matches!(byte, b'A'..=b'X') {
                return Err(scanner.unexpected("a letter from A to X follows one from a to j"));
            }
            match byte {
                b'0'..=b'9' => self.count = self.count * 10 + u64::from(byte - b'0'),
                b'$' => {
                    self.next = Point::new(0, y + length as i64);
                    self.count = 0;
                }
                b'.' | b'A'..=b'X' => {
                    if byte != b'.' {
                        let number = std::mem::take(&mut self.prefix) + u32::from(byte - b'A') + 1;
                        self.has_later_letters |= number > 1;
                        let state = self.state_of(number, scanner, sink)?;
                        if state != 0 {
                            take(Rect::new(x, y, length, 1), state, sink)?;
                        }
                    }
                    self.next = Point::new(x + length as i64, y);
                    self.count = 0;
                }
                b'a'..=b'j' => self.prefix = CAPITALS * (u32::from(byte - b'a') + 1),
                _ => {
                    return Err(scanner.unexpected(
                        "runs are counts, . (dead), A to X (the states from 1) and $ (next row)",
                    ));
                }
            }
            if self.count.max(self.next.x.max(self.next.y) as u64) > MAX_COORDINATE as u64 {
                return Err(scanner.error("the runs reach more than 2^60 from the origin"));
            }
            scanner.consume(1);
        }
        Ok(())
    }

    /// Returns the state on the board of a cell whose letters spell `number`, which is not 0.
    fn state_of(&self, number: u32, scanner: &mut Scanner, sink: &CellSink) -> Result<u8> {
        // Under a two-state rule of MCell's own, a later letter is only the colour of an older
        // cell.
        let is_two_state = self.own_states.map_or(self.other_game.is_none(), |states| states == 2);
        if number == 1 || is_two_state && !self.has_golly_rule {
            return Ok(1);
        }
        match &self.other_game {
            Some(game) if !self.has_rule && !self.has_golly_rule && !sink.replaces_rule() => {
                Err(self.refuse_game(game, scanner))
            }
            _ => sink.states(&self.heading).read(number, |reason| scanner.unexpected(reason)),
        }
    }

    /// Returns the error for a file whose `game` has given it no rule.
    fn refuse_game(&self, game: &str, scanner: &Scanner) -> Error {
        let fault = if self.is_game_unknown {
            "is not supported, only Life, Generations and Larger than Life"
        } else {
            "needs a #RULE line above the runs"
        };
        scanner
            .file_error(format_args!("the MCell game {game} {fault}"))
            .because(Cause::UnclearRule)
    }

    /// Refuses a file that is cut off or is for another game, and returns what the file states
    /// besides its cells, with the board's grid.
    fn finish(mut self, scanner: &Scanner, sink: &CellSink) -> Result<Heading> {
        if self.count > 0 || self.prefix > 0 {
            return Err(scanner.file_error(
                "truncated: the file ends in a count or a prefix, with no letter after it",
            ));
        }
        if let Some(game) = &self.other_game
            && !self.has_golly_rule
            && (self.is_game_unknown || !self.has_rule)
        {
            if !sink.replaces_rule() {
                return Err(self.refuse_game(game, scanner));
            }
            self.heading
                .warnings
                .push(format!("the rule that was given replaces its game, {game}"));
        }
        if let Some(Size { width, height }) = self.size {
            let least_side = self.heading.rule.least_side();
            let size = Size::new(width.max(least_side), height.max(least_side));
            let joining = Joining::from(if self.wraps { Edge::Torus } else { Edge::Dead });
            self.heading.grid = joining.sized(size).map_err(|reason| scanner.file_error(reason))?;
        }
        Ok(self.heading)
    }
}
