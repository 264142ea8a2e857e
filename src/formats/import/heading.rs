//! What a file says besides its cells.

use std::fmt::Display;
use std::path::Path;

use super::{Marks, Reshape, Scanner, Sink, parse, quote};
use crate::cells::{Edge, Joining, MAX_COORDINATE, Point, Rect, Size, Surface};
use crate::error::{Error, Result};
use crate::formats::Format;
use crate::formats::notes::NoteReader;
use crate::rule::{HexagonalRows, Rule, RuleSpec};

/// The facts that a reader finds, or their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heading {
    pub rule: Rule,
    pub marks: Marks,
    /// Where it is bounded, it starts at 0.
    pub grid: Surface,
    /// The box that an unbounded pattern is drawn in, with any dead margins. It may be empty, and
    /// the cells may overrun it.
    pub frame: Rect,
    pub generation: u64,
    pub notes: NoteReader,
    /// Given once the file has been read, however many passes that takes.
    pub warnings: Vec<String>,
}

impl Heading {
    /// That of a matrix or an image.
    pub fn of_matrix(size: Size, name: &Path) -> Result<Self> {
        if size.width == 0 || size.height == 0 {
            return Err(Error::data(
                name,
                format_args!(
                    "the board is empty: its size is {size}, and it needs at least one row and one column"
                ),
            ));
        }
        let too_large = |_| Error::data(name, format_args!("a board of {size} is too large"));
        Ok(Self {
            grid: Joining::from(Edge::Dead).sized(size).map_err(too_large)?,
            ..Self::default()
        })
    }

    /// Takes the rule, and any grid, from the current line. A rule that is not supported is an
    /// error, unless the user has given another.
    pub fn read_rule(&mut self, text: &[u8], scanner: &Scanner, sink: &Sink) -> Result<()> {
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
            Ok(RuleSpec { rule, grid }) => {
                (self.rule, self.grid) = (rule, grid.unwrap_or_default())
            }
            Err(_) if sink.replaces_rule() => {
                self.grid = RuleSpec::grid_of(&spelling).unwrap_or_default();
                self.warn(format_args!(
                    "the rule that was given replaces its own, {}",
                    quote(text)
                ));
            }
            Err(cause) => return Err(scanner.error(cause)),
        }
        Ok(())
    }

    /// A file may give the same cause for a warning again and again, so only the first few are kept.
    pub fn warn(&mut self, warning: impl Display) {
        const MOST_WARNINGS: usize = 10;
        let warning = warning.to_string();
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The error for the first line of a second pattern, in a format where nothing ends the first.
    /// Neither the two together nor the first alone is sure to be what the file means.
    pub fn second_pattern(scanner: &Scanner) -> Error {
        scanner.error("a second pattern starts here; give each pattern a file of its own")
    }

    /// Whether `text` is meant as a rule, supported or not, where it could also be prose.
    pub fn is_rule(text: &[u8]) -> bool {
        let text = text.trim_ascii();
        let (name, _) = Marks::split(text.split(|&byte| byte == b':').next().unwrap_or_default());
        let is_one_word = !text.iter().any(u8::is_ascii_whitespace);
        let has_digit = text.iter().any(u8::is_ascii_digit);
        // Names and MAP rules need no digit, but a bare `b` or `s` is no evidence.
        parse::<Rule>(name).is_some() && (has_digit || name.len() > "B/S".len())
            || is_one_word && (has_digit && name.contains(&b'/') || name.starts_with(b"MAP"))
    }

    /// Takes the generation from the current line.
    pub fn read_generation(&mut self, text: &[u8], scanner: &Scanner) -> Result<()> {
        self.generation = parse(text).ok_or_else(|| {
            let text = quote(text.trim_ascii());
            scanner.error(format_args!("the generation {text} is not a whole number below 2^64"))
        })?;
        Ok(())
    }

    /// The B0 rule under which Golly would step the cells of this file, if there is one. A format
    /// that has no place for a rule holds the true cells, whatever rule they are then given.
    pub fn b0_rule(&self, format: Format, reshape: &Reshape) -> Option<Rule> {
        // Life 1.06 has no such place, but a `#R` line in it is read.
        if !format.descriptor().states_rule && self.rule == Rule::LIFE {
            return None;
        }
        let rule = reshape.rule.map_or(self.rule, |spec| spec.rule);
        rule.has_b0().then_some(rule)
    }

    /// Whether the file holds the complement of the true cells, as Golly's do at times under B0.
    pub fn is_complemented(&self, format: Format, reshape: &Reshape) -> bool {
        self.b0_rule(format, reshape).is_some_and(|rule| rule.has_live_background(self.generation))
    }

    /// Where a point in Golly's coordinates lies. Golly counts from the middle of a bounded grid.
    pub fn locate(&self, Point { x, y }: Point) -> Point {
        let Size { width, height } = self.grid.size();
        Point::new(x + (width / 2) as i64, y + (height / 2) as i64)
    }

    /// Reads `x y` or `x,y`, each within the range of coordinates.
    pub fn point(text: &[u8]) -> Option<Point> {
        let fields = text.split(|byte| b" \t,;".contains(byte)).filter(|field| !field.is_empty());
        let in_range = |number: &i64| (-MAX_COORDINATE..MAX_COORDINATE).contains(number);
        let mut numbers = fields.map(|field| parse(field).filter(in_range));
        let point = Point::new(numbers.next()??, numbers.next()??);
        numbers.next().is_none().then_some(point)
    }
}
