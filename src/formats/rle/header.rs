//! What comes before the runs of an RLE file: titles, `#` lines and the `x = ...` header.

use crate::error::Result;
use crate::formats::import::{
    Heading, Scanner, Sink, TITLE_LINES, is_blank, parse, quote, strip_prefix,
};
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::{Rule, RuleSpec};

/// A longer line is a row of some other format, whose end may be gigabytes away.
const TITLE_BYTES: usize = 2000;

/// What the lines before the runs say.
pub struct Preamble {
    pub heading: Heading,
    /// Where the first run starts.
    pub origin: Point,
    /// Whether the runs are in the seven states of LifeHistory.
    pub has_history: bool,
}

/// The line `x = W, y = H, rule = R`.
struct HeaderLine<'a> {
    size: Size,
    rule: &'a [u8],
}

/// Whether a line could be the first of the runs.
pub fn is_data(line: &[u8]) -> bool {
    let runs = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    runs.iter().all(|byte| b"0123456789bo.$BOAxy \t".contains(byte))
        && line.iter().any(|byte| b"$!".contains(byte) || byte.is_ascii_digit())
        && runs.iter().any(|byte| b"boBOA$".contains(byte))
}

/// Whether a header comes before any runs. Only then can other text be taken for a title.
pub fn has_header(mut scanner: Scanner) -> Result<bool> {
    let mut titles = 0;
    while let Some(line) = scanner.next_text()?.filter(|_| titles < TITLE_LINES) {
        if value_of("x", &line).is_some() {
            return Ok(true);
        }
        if !line.starts_with(b"#") {
            let ends_row = line.contains(&b'$') || line.contains(&b'!');
            if line.len() > TITLE_BYTES || ends_row && is_data(&line) {
                break;
            }
            titles += 1;
        }
        scanner.skip_line()?;
    }
    Ok(false)
}

/// What follows `key =` at the start of `text`.
fn value_of<'a>(key: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let rest = strip_prefix(text, key)?.trim_ascii_start();
    Some(rest.strip_prefix(b"=")?.trim_ascii_start())
}

/// The rule that a line of its own states: `rule = R`, `#Rule R`, `#r R` or `#R R`.
pub fn stated_rule(line: &[u8]) -> Option<&[u8]> {
    let named = value_of("rule", line.strip_prefix(b"#").unwrap_or(line));
    let tagged = || {
        let text = strip_prefix(line, "#Rule").or_else(|| strip_prefix(line, "#R"))?;
        // `#R` may also be a position, and `#r` the start of a word.
        let is_certain = matches!(line, [b'#', b'r', next, ..] if is_blank(*next));
        (is_certain || Heading::is_rule(text)).then_some(text)
    };
    named.or_else(tagged).map(<[u8]>::trim_ascii).filter(|rule| !rule.is_empty())
}

impl<'a> HeaderLine<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let side = |key, text: &'a [u8]| {
            let value = value_of(key, text)?;
            let (digits, rest) =
                value.split_at(value.iter().take_while(|byte| byte.is_ascii_digit()).count());
            let gap = rest.iter().take_while(|byte| b",; \t".contains(byte)).count();
            // The size is only a hint, so an absurd one does no harm.
            (!digits.is_empty()).then(|| (parse(digits).unwrap_or(u64::MAX), &rest[gap..]))
        };
        let (width, rest) = side("x", line)?;
        let (height, rest) = side("y", rest)?;
        // The rule runs to the end of the line, since it can itself hold a comma.
        let rule = if rest.is_empty() { rest } else { value_of("rule", rest)? };
        let end = rule.iter().rposition(|byte| !b",; \t".contains(byte)).map_or(0, |at| at + 1);
        Some(Self { size: Size::new(width, height), rule: &rule[..end] })
    }
}

impl Preamble {
    /// Reads up to the first run.
    pub fn read(scanner: &mut Scanner, sink: &Sink) -> Result<Self> {
        let mut preamble =
            Self { heading: Heading::default(), origin: Point::default(), has_history: false };
        let (mut size, mut position, mut old_position) = Default::default();
        let mut awaits_header = has_header(scanner.restarted()?)?;
        let (mut header_rule, mut other_rule, mut unread) = (Vec::new(), None, None);
        while let Some(line) = scanner.next_text()? {
            if let Some(fields) = strip_prefix(&line, "#CXRLE") {
                position = preamble.read_extension(fields, scanner)?.or(position);
            } else if let Some(rule) = stated_rule(&line) {
                other_rule = Some(rule.to_vec());
            } else if let [b'#', tag, text @ ..] = &line[..] {
                match (tag, Heading::point(text), text) {
                    (b'P' | b'R', Some(point), _) => old_position = Some(point),
                    (b'R', None, [b' ' | b'\t', ..]) => unread = Some(quote(&line)),
                    _ => preamble.heading.notes.read_tagged(scanner)?,
                }
            } else if line == b"#" {
                preamble.heading.notes.read_tagged(scanner)?;
            } else if awaits_header && value_of("x", &line).is_some() {
                let header = HeaderLine::parse(&line).ok_or_else(|| {
                    scanner.error(format_args!(
                        "cannot read the header {}: expected x = 3, y = 3, rule = B3/S23",
                        quote(&line)
                    ))
                })?;
                (size, header_rule, awaits_header) = (header.size, header.rule.to_vec(), false);
                if !header_rule.is_empty() {
                    preamble.read_rule(header.rule, scanner, sink)?;
                }
            } else if !awaits_header {
                break;
            }
            scanner.skip_line()?;
        }
        match other_rule {
            Some(rule) if header_rule.is_empty() => preamble.read_rule(&rule, scanner, sink)?,
            Some(rule) if parse::<RuleSpec>(&rule) != parse(&header_rule) => {
                let warning = format!("the header's rule outranks {}", quote(&rule));
                preamble.heading.warnings.push(warning);
            }
            _ => {}
        }
        if let Some(line) = unread {
            let warning = format!("{line} is neither a position nor a known rule, and is ignored");
            preamble.heading.warnings.push(warning);
        }
        preamble.settle(size, position, old_position);
        Ok(preamble)
    }

    /// Reads the fields of a `#CXRLE` line, and returns its position.
    fn read_extension(&mut self, fields: &[u8], scanner: &Scanner) -> Result<Option<Point>> {
        let value = |key| {
            let value = (0..fields.len()).find_map(|at| value_of(key, &fields[at..]))?;
            let is_next_key = |pair: &[u8]| pair[0] == b' ' && pair[1].is_ascii_alphabetic();
            Some(&value[..value.windows(2).position(is_next_key).unwrap_or(value.len())])
        };
        if let Some(generation) = value("Gen") {
            self.heading.read_generation(generation, scanner)?;
        }
        let position = |text| {
            Heading::point(text).ok_or_else(|| {
                scanner.error(format_args!("the position {} is not X,Y within 2^60", quote(text)))
            })
        };
        value("Pos").map(position).transpose()
    }

    fn read_rule(&mut self, text: &[u8], scanner: &Scanner, sink: &Sink) -> Result<()> {
        const HISTORY: &[u8] = b"history";
        let (name, grid) = text.split_at(text.iter().take_while(|&&byte| byte != b':').count());
        let (base, ending) = name.split_at(name.len().saturating_sub(HISTORY.len()));
        // Base64 can end in any letters.
        self.has_history = ending.eq_ignore_ascii_case(HISTORY) && parse::<Rule>(name).is_none();
        let name = if self.has_history { base } else { name };
        self.heading.read_rule(&[name, grid].concat(), scanner, sink)
    }

    /// Finds the origin and the frame, where Golly puts them.
    fn settle(&mut self, size: Size, position: Option<Point>, old_position: Option<Point>) {
        let grid = self.heading.grid;
        let fits = |side: u64, bound: u64| side > 0 && (side <= bound || bound == 0);
        self.origin = match position {
            Some(position) => self.heading.locate(position),
            None if grid.edge() == Edge::Grow => old_position.unwrap_or_default(),
            None if fits(size.width, grid.size().width)
                && fits(size.height, grid.size().height) =>
            {
                let half = |side: u64| -((side / 2) as i64);
                self.heading.locate(Point::new(half(size.width), half(size.height)))
            }
            None => Point::default(),
        };
        let frame = Rect::at(self.origin, size);
        if !frame.is_in_range() {
            self.heading.warnings.push("the header's box reaches past 2^60, and is ignored".into());
        } else if !frame.is_empty() {
            self.heading.frame = frame;
        }
    }
}
