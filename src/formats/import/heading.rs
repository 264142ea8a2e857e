//! What a file says besides its cells.

use std::fmt::Display;
use std::path::Path;

use super::{CellSink, LINE_LIMIT, Marks, Scanner, parse, quote};
use crate::cells::{Edge, Joining, MAX_COORDINATE, Point, Rect, Size, Topology};
use crate::error::{Cause, Error, Result};
use crate::formats::Format;
use crate::formats::b0::CellMeaning;
use crate::formats::notes::NoteReader;
use crate::rule::{HexagonalRows, Rule, RuleSpec};

/// What a file states besides its cells. A fact that the file does not state keeps its default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heading {
    pub rule: Rule,
    /// The extra cell states that the file's rule allows, as in `LifeHistory`.
    pub marks: Marks,
    /// The grid that the pattern lies on. Along a bounded axis, its coordinates start at 0.
    pub grid: Topology,
    /// The rectangle in which the file lays out an unbounded pattern, with any dead border, such as
    /// the size in an RLE header. The rectangle may be empty, and the cells may overrun it.
    pub frame: Rect,
    pub generation: u64,
    /// The pattern's name and comments.
    pub notes: NoteReader,
    /// Warnings for the user. They are held until the end, so that a file that is read twice gives
    /// each only once.
    pub warnings: Vec<String>,
}

impl Heading {
    /// Returns the facts, besides the cells, of a matrix or an image, which is a board of `size`
    /// with dead edges. Error messages call the file `name`.
    pub fn of_matrix(size: Size, name: &Path) -> Result<Self> {
        if size.width == 0 || size.height == 0 {
            return Err(Error::data(
                name,
                format_args!(
                    "the board is empty: its size is {size}, and it needs at least one row and \
                     one column"
                ),
            ));
        }
        let too_large = |_| Error::data(name, format_args!("a board of {size} is too large"));
        Ok(Self {
            grid: Joining::from(Edge::Dead).sized(size).map_err(too_large)?,
            ..Self::default()
        })
    }

    /// Sets the rule, and any grid, from `text`, which comes from the line of the file that
    /// `scanner` is reading. A rule that is not supported is an error, unless the user has given
    /// another.
    pub fn read_rule(&mut self, text: &[u8], scanner: &Scanner, sink: &CellSink) -> Result<()> {
        /// A longer rule may have been cut off with its line, and what is left could be a rule too.
        const LONGEST_RULE: usize = LINE_LIMIT - 96;
        if text.len() > LONGEST_RULE && !sink.replaces_rule() {
            let reason = format!("the rule {} is longer than {LONGEST_RULE} bytes", quote(text));
            return Err(scanner.error(reason).because(Cause::UnclearRule));
        }
        let (name, grid) = text.split_at(text.iter().take_while(|&&byte| byte != b':').count());
        let (base, marks) = Marks::split(name);
        if base.is_empty() && marks != Marks::None && !sink.replaces_rule() {
            return Err(scanner.error(format_args!(
                "the rule {} does not say which rule it marks, as Life{marks} does",
                quote(text)
            )));
        }
        self.marks = marks;
        let spelling = String::from_utf8_lossy(&[base, grid].concat()).into_owned();
        let rows = match marks {
            Marks::None => HexagonalRows::BottomUp,
            _ => HexagonalRows::TopDown,
        };
        match RuleSpec::parse(&spelling, rows) {
            Ok(spec) if spec.rule.states() > 2 && marks != Marks::None => {
                return Err(scanner.error(format_args!(
                    "the rule {} adds marks to a multi-state rule, so its states are unclear",
                    quote(text)
                )));
            }
            Ok(RuleSpec { rule, grid }) => {
                self.rule = rule;
                self.grid = grid.unwrap_or_default();
            }
            Err(_) if sink.replaces_rule() => {
                self.grid = RuleSpec::grid_of(&spelling).unwrap_or_default();
                self.warn(format_args!(
                    "the rule that was given replaces its own, {}",
                    quote(text)
                ));
            }
            Err(reason) => return Err(scanner.error(reason)),
        }
        Ok(())
    }

    /// Adds a warning. A file may give cause for warnings on every line, so only the first few
    /// different ones are kept.
    pub fn warn(&mut self, warning: impl Display) {
        const MOST_WARNINGS: usize = 10;
        let warning = warning.to_string();
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Returns the error for the first line of a second pattern, in a format where nothing ends the
    /// first. Such a file is refused because it could mean both patterns together or the first
    /// alone.
    pub fn second_pattern(scanner: &Scanner) -> Error {
        scanner.error("a second pattern starts here; give each pattern a file of its own")
    }

    /// Returns whether `text` is meant as a rule, supported or not, in a place where it could also
    /// be prose.
    pub fn is_rule(text: &[u8]) -> bool {
        let text = text.trim_ascii();
        let (name, _) = Marks::split(text.split(|&byte| byte == b':').next().unwrap_or_default());
        let is_one_word = !text.iter().any(u8::is_ascii_whitespace);
        let has_digit = text.iter().any(u8::is_ascii_digit);
        // Names and MAP rules need no digit, but a bare `b` or `s` is no evidence.
        parse::<Rule>(name).is_some() && (has_digit || name.len() > "B/S".len())
            || is_one_word && (has_digit && name.contains(&b'/') || name.starts_with(b"MAP"))
    }

    /// Sets the generation from `text`, which comes from the line of the file that `scanner` is
    /// reading.
    pub fn read_generation(&mut self, text: &[u8], scanner: &Scanner) -> Result<()> {
        self.generation = parse(text).ok_or_else(|| {
            let text = quote(text.trim_ascii());
            scanner.error(format_args!("the generation {text} is not a whole number below 2^64"))
        })?;
        Ok(())
    }

    /// Returns what the cells of a file in `format` mean under a B0 rule, whether that is the
    /// file's rule or the user's.
    pub fn meaning(&self, format: Format) -> CellMeaning {
        // Life 1.06 has no official place for a rule, but a `#R` line in such a file is obeyed.
        let is_for_golly = format.descriptor().states_rule || self.rule != Rule::LIFE;
        if is_for_golly { CellMeaning::Relative } else { CellMeaning::Unstated }
    }

    /// Converts a point from Golly's coordinates to the board's. Golly counts from the middle of a
    /// bounded grid.
    pub fn locate(&self, Point { x, y }: Point) -> Point {
        let Size { width, height } = self.grid.size();
        Point::new(x + (width / 2) as i64, y + (height / 2) as i64)
    }

    /// Parses `x y` or `x,y`. Returns `None` for any other text, or for a coordinate that is out of
    /// range.
    pub fn point(text: &[u8]) -> Option<Point> {
        let fields = text.split(|byte| b" \t,;".contains(byte)).filter(|field| !field.is_empty());
        let in_range = |number: &i64| (-MAX_COORDINATE..MAX_COORDINATE).contains(number);
        let mut numbers = fields.map(|field| parse(field).filter(in_range));
        let point = Point::new(numbers.next()??, numbers.next()??);
        numbers.next().is_none().then_some(point)
    }
}
