//! Reads what comes before the runs of an RLE file: titles, `#` lines and the `x = ...` header.

use super::header_line::{HeaderLine, value_of};
use crate::cells::{Edge, Point, Rect, Size};
use crate::error::{Cause, Result};
use crate::formats::import::{
    CellSink, Heading, Scanner, TITLE_LINES, is_blank, parse, quote, strip_prefix,
};
use crate::rule::RuleSpec;

/// The longest title line. A longer line is a row of some other format, whose end may be gigabytes
/// away.
const TITLE_BYTES: usize = 2000;
/// The number of title lines that are searched for a header. This is well past the limit on titles,
/// so that the error for too many titles can name that limit.
const SEARCHED_LINES: usize = 1000;

/// What the lines before the runs say.
pub struct Preamble {
    pub heading: Heading,
    /// Where the first run starts.
    pub origin: Point,
}

/// Returns whether `line` could be the first line of runs.
pub fn is_data(line: &[u8]) -> bool {
    let runs = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    let is_two_state = runs.iter().all(|byte| b"0123456789bo.$BOAxyz \t".contains(byte))
        && line.iter().any(|byte| b"$!".contains(byte) || byte.is_ascii_digit())
        && runs.iter().any(|byte| b"boBOA$".contains(byte));
    // A title may be in capitals too, so the letters of states count only beside the end of a row.
    let is_multi_state = runs.contains(&b'$')
        && runs
            .iter()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'p'..=b'y' | b'.' | b'$'));
    is_two_state || is_multi_state
}

/// Where a file's header is.
#[derive(Clone, Copy)]
enum HeaderPlace {
    /// The header starts a line.
    OwnLine,
    /// The header starts at this offset in the file, after comments whose line ends were lost in
    /// pasting.
    Pasted(u64),
}

/// Returns whether a header comes before any runs. Only then can other text be taken for a title.
pub fn has_header(scanner: Scanner) -> Result<bool> {
    Ok(find_header(scanner)?.is_some())
}

/// Looks for the header above the runs. A header on its own line wins over one inside a comment.
fn find_header(mut scanner: Scanner) -> Result<Option<HeaderPlace>> {
    let mut titles = 0;
    let mut pasted = None;
    // This says whether the pattern after a pasted header has its closing `!` on the same line.
    let mut is_closed = false;
    while let Some(line) = scanner.next_text()?
        && titles < SEARCHED_LINES
    {
        if titles > TITLE_LINES && HeaderLine::parse(&line).is_some() {
            return Err(scanner.error(format_args!(
                "the header comes after {titles} title lines, and the limit is {TITLE_LINES}; \
                 start each of them with #C"
            )));
        }
        if titles <= TITLE_LINES && value_of("x", &line).is_some_and(|value| !is_array(value)) {
            return Ok(Some(HeaderPlace::OwnLine));
        }
        if !line.starts_with(b"#") {
            // If a comment holds a whole pattern and more text follows, that pattern is only a
            // quotation.
            if is_closed {
                pasted = None;
            }
            let ends_row = line.contains(&b'$') || line.contains(&b'!');
            let is_too_long = line.len() > TITLE_BYTES && stated_rule(&line).is_none();
            if is_too_long || ends_row && is_data(&line) {
                break;
            }
            titles += 1;
        } else if let Some(start) = HeaderLine::find_pasted(&line)
            && pasted.is_none()
            && titles <= TITLE_LINES
        {
            pasted = Some(HeaderPlace::Pasted(scanner.offset() + start as u64));
            is_closed = line[start..].contains(&b'!');
        }
        scanner.skip_line()?;
    }
    Ok(pasted)
}

/// Returns whether `value`, which follows `x =`, is an array and not the width of a header.
fn is_array(value: &[u8]) -> bool {
    let first_item = value.split(|&byte| byte == b',').next().unwrap_or_default();
    first_item.iter().any(|byte| b"[({".contains(byte))
}

/// Consumes the `!` that ends the runs, and returns whether another pattern follows it.
pub fn has_second_pattern(scanner: &mut Scanner) -> Result<bool> {
    scanner.eat(b"!")?;
    while let Some(line) = scanner.next_text()? {
        let ends_runs = line.contains(&b'$') && line.ends_with(b"!") && is_data(&line);
        if ends_runs || HeaderLine::parse(&line).is_some() {
            return Ok(true);
        }
        scanner.skip_line()?;
    }
    Ok(false)
}

/// Returns the rule that `line` states, if it has the form `rule = R`, `#Rule R`, `#r R` or `#R R`.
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

impl Preamble {
    /// Reads the lines above the encoded cells, and leaves the input at the first of those cells.
    pub fn read(scanner: &mut Scanner, sink: &CellSink) -> Result<Self> {
        let mut statements = Statements::default();
        let mut header_ahead = find_header(scanner.restarted())?;
        while let Some(line) = scanner.next_text()? {
            let before_header = match header_ahead {
                Some(HeaderPlace::Pasted(offset)) => offset
                    .checked_sub(scanner.offset())
                    .and_then(|length| line.get(..length as usize)),
                _ => None,
            };
            if let Some(comments) = before_header {
                // Nothing shows for sure where each of these comments ends, so their tags are
                // obeyed but their text is not kept.
                for comment in comments.chunk_by(|before, next| !is_blank(*before) || *next != b'#')
                {
                    statements.read_tag(comment.trim_ascii_end(), scanner)?;
                }
                scanner.consume(comments.len());
                header_ahead = Some(HeaderPlace::OwnLine);
                continue;
            }
            if statements.read_tag(&line, scanner)? {
                // The line gave a rule, a position or a generation, and needs nothing more.
            } else if line.starts_with(b"#") {
                statements.heading.notes.read_tagged(scanner)?;
            } else if header_ahead.is_none() {
                break;
            } else if value_of("x", &line).is_some() {
                header_ahead = None;
                if let Some(start_of_runs) = statements.read_header(&line, scanner, sink)? {
                    scanner.consume(start_of_runs);
                    break;
                }
            }
            scanner.skip_line()?;
        }
        statements.into_preamble(scanner, sink)
    }
}

/// What the lines above the runs have stated so far. A later line may override some of it.
#[derive(Default)]
struct Statements {
    heading: Heading,
    /// The size that the header states.
    size: Size,
    /// The rule that the header states, which is empty if it states none.
    header_rule: Vec<u8>,
    /// A rule that is stated on a line of its own.
    other_rule: Option<Vec<u8>>,
    /// The position that `#CXRLE` states.
    position: Option<Point>,
    /// The position that the older tags `#P` and `#R` state.
    old_position: Option<Point>,
    /// A `#R` line that is neither a position nor a known rule, in quotes.
    unknown_tag: Option<String>,
    /// Whether there has been any line but `#CXRLE`.
    is_past_the_top: bool,
}

impl Statements {
    /// Records `line` if it gives a rule, a position or a generation, and returns whether it does.
    fn read_tag(&mut self, line: &[u8], scanner: &Scanner) -> Result<bool> {
        let extension = strip_prefix(line, "#CXRLE");
        self.is_past_the_top |= extension.is_none();
        let point = line.get(2..).and_then(Heading::point);
        match (extension, stated_rule(line), line) {
            (Some(_), ..) if self.is_past_the_top => {
                self.heading
                    .warn("a #CXRLE line counts only at the very top, as in Golly, and is ignored");
            }
            (Some(fields), ..) => self.read_extension(fields, scanner)?,
            (_, Some(rule), _) => self.other_rule = Some(rule.to_vec()),
            (.., [b'#', b'P' | b'R', ..]) if point.is_some() => self.old_position = point,
            (.., [b'#', b'R', b' ' | b'\t', ..]) => self.unknown_tag = Some(quote(line)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Records the generation and the position among the `fields` of a `#CXRLE` line.
    fn read_extension(&mut self, fields: &[u8], scanner: &Scanner) -> Result<()> {
        let value = |key| {
            let value = (0..fields.len()).find_map(|at| value_of(key, &fields[at..]))?;
            let is_next_key = |pair: &[u8]| pair[0] == b' ' && pair[1].is_ascii_alphabetic();
            Some(&value[..value.windows(2).position(is_next_key).unwrap_or(value.len())])
        };
        if let Some(generation) = value("Gen") {
            self.heading.read_generation(generation, scanner)?;
        }
        if let Some(text) = value("Pos") {
            self.position = Some(Heading::point(text).ok_or_else(|| {
                scanner.error(format_args!("the position {} is not X,Y within 2^60", quote(text)))
            })?);
        }
        Ok(())
    }

    /// Records the size and the rule of the header. If runs follow on the same line, it returns the
    /// offset in `line` at which they start.
    fn read_header(
        &mut self,
        line: &[u8],
        scanner: &Scanner,
        sink: &CellSink,
    ) -> Result<Option<usize>> {
        let header = HeaderLine::parse(line).ok_or_else(|| {
            scanner.error(format_args!(
                "cannot read the header {}: expected x = 3, y = 3, rule = B3/S23, and a blank \
                 before any runs",
                quote(line)
            ))
        })?;
        self.size = header.size;
        self.header_rule = header.rule.to_vec();
        if !header.rule.is_empty() {
            self.heading.read_rule(header.rule, scanner, sink)?;
        }
        if !header.other_keys.is_empty() {
            self.heading
                .warn(format_args!("ignoring the header's {}", header.other_keys.join(", ")));
        }
        Ok(header.runs)
    }

    /// Finishes reading the lines above the runs. Chooses among the rules that were stated, and
    /// places the first run and the header's rectangle where Golly would put them.
    fn into_preamble(self, scanner: &Scanner, sink: &CellSink) -> Result<Preamble> {
        let Self { mut heading, size, header_rule, .. } = self;
        if let Some(line) = &self.unknown_tag {
            let reason = format!("{line} is neither a position nor a known rule");
            let has_rule = !header_rule.is_empty() || self.other_rule.is_some();
            if !has_rule && !sink.replaces_rule() {
                // The line may be all that says that the pattern is not one of Life.
                return Err(scanner.file_error(reason).because(Cause::UnclearRule));
            }
            heading.warn(format_args!("{reason}, and is ignored"));
        }
        // The header's rule wins over one that is stated on a line of its own.
        match self.other_rule {
            Some(rule) if header_rule.is_empty() => heading.read_rule(&rule, scanner, sink)?,
            Some(rule) if parse::<RuleSpec>(&rule) != parse(&header_rule) => {
                heading.warn(format_args!("the header's rule outranks {}", quote(&rule)));
            }
            _ => {}
        }
        // Work out where the first run starts.
        let grid = heading.grid;
        let centred_start = |side: u64| -((side / 2) as i64);
        let fits = |side: u64, bound: u64| side > 0 && (side <= bound || bound == 0);
        let origin = match self.position {
            Some(position) => heading.locate(position),
            None if grid.edge() == Edge::Grow => self.old_position.unwrap_or_default(),
            None if fits(size.width, grid.size().width)
                && fits(size.height, grid.size().height) =>
            {
                heading.locate(Point::new(centred_start(size.width), centred_start(size.height)))
            }
            None => Point::default(),
        };
        let frame = Rect::at(origin, size);
        if !frame.is_in_range() {
            heading.warn("the header's box reaches past 2^60, and is ignored");
        } else if !frame.is_empty() {
            heading.frame = frame;
        }
        Ok(Preamble { heading, origin })
    }
}

/// Returns whether the first line below the `#` comments is a header or a line of runs.
pub fn starts_like_rle(scanner: &mut Scanner) -> Result<bool> {
    let Some(line) = scanner.next_text_after_comments(b'#')? else { return Ok(false) };
    let unspaced: Vec<u8> = line.iter().copied().filter(|byte| *byte != b' ').collect();
    let is_header = unspaced.starts_with(b"x=") && unspaced.windows(3).any(|text| text == b",y=");
    Ok(is_header || is_data(&line))
}
