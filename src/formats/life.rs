//! Life 1.05, which is pictures under `#P x y` lines, and Life 1.06, which is one `x y` per cell.

use super::export::{BoardPart, Stream};
use super::import::{CellPacker, CellSink, Heading, LINE_LIMIT, Scanner, quote, strip_prefix};
use super::plaintext::{self, Indent};
use crate::cells::{Point, Rect};
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction, most_coordinate_bytes,
};
use crate::rule::Rule;
use crate::store::Span;

/// Describes Life 1.05 for the list of formats.
pub const LIFE_105: FormatDescriptor = FormatDescriptor {
    names: &["life105"],
    title: "Life 1.05",
    layout: CellLayout::Drawing,
    states_rule: true,
    is_binary: false,
    clues: &[FormatClue::Signature(|line| names_version(line, b"1.05"))],
    confirm: None,
    read: Some(|scanner, sink, _| read_pictures(scanner, sink)),
    read_size: None,
    writer: None,
};

/// Describes Life 1.06 for the list of formats.
pub const LIFE_106: FormatDescriptor = FormatDescriptor {
    names: &["lif", "life", "life106"],
    title: "Life 1.06",
    layout: CellLayout::LiveCells,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::Signature(|line| names_version(line, b"1.06"))],
    confirm: None,
    read: Some(|scanner, sink, _| read_coordinates(scanner, sink)),
    read_size: None,
    writer: Some(FormatWriter {
        least_bytes_per_live_cell: "0 0\n".len() as u64,
        ..FormatWriter::new(WriteFunction::HeldCells(write_coordinates), most_bytes)
    }),
};

/// Returns whether `line` is `#Life` followed by `version`.
fn names_version(line: &[u8], version: &[u8]) -> bool {
    strip_prefix(line, "#Life").is_some_and(|rest| rest.trim_ascii_start().starts_with(version))
}

/// Returns the most bytes that `live_cells` in `area` take in Life 1.06. Each cell has two
/// coordinates, and a blank or a line end follows each coordinate.
fn most_bytes(area: Rect, live_cells: f64) -> f64 {
    live_cells * 2.0 * (most_coordinate_bytes(area) + 1.0)
}

/// The number of cells of a Life 1.06 file that are sorted at a time. Sorting lets scattered cells
/// reach each block once.
const SORTED_CELLS: usize = 1 << 17;

/// Reads a Life 1.05 file, and gives its live cells to `sink`.
pub fn read_pictures(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let mut indent = Indent::default();
    let mut heading = read_comments(scanner, sink, &mut indent)?;
    let mut corner = heading.locate(Point::default());
    let mut packer = CellPacker::new(sink, corner);
    let mut next = scanner.peek()?;
    while let Some(first) = next {
        let line =
            if first == b'#' { scanner.peek_line()?.trim_ascii_end().to_vec() } else { vec![] };
        if line.is_empty() {
            let expected = "a row is . (dead) and * (alive), and a comment starts with #D";
            indent.check(scanner, &mut heading)?;
            plaintext::read_row(scanner, &mut packer, expected)?;
            if packer.position().x > corner.x {
                packer.move_to(Point::new(corner.x, packer.position().y + 1))?;
            }
        } else if let Some(place) = strip_prefix(&line, "#P") {
            let place =
                if place.is_empty() { Some(Point::default()) } else { Heading::point(place) };
            corner = heading.locate(place.ok_or_else(|| {
                scanner.error(format_args!("{} is not #P X Y, within 2^60", quote(&line)))
            })?);
            packer.move_to(corner)?;
        } else {
            read_late_comment(scanner, &mut heading)?;
        }
        scanner.skip_line()?;
        next = indent.skip(scanner)?;
    }
    Ok(heading)
}

/// Reads Life 1.06, or Life 1.05 if the file says so: the two share their extensions.
pub fn read_coordinates(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    if scanner.next_text()?.is_some_and(|line| strip_prefix(&line, "#Life 1.05").is_some()) {
        return read_pictures(scanner, sink);
    }
    let mut heading = read_comments(scanner, sink, &mut Indent::default())?;
    let mut cells = Vec::new();
    while let Some(first) = scanner.skip_while(|byte| byte.is_ascii_whitespace())? {
        if first == b'#' {
            read_late_comment(scanner, &mut heading)?;
            scanner.skip_line()?;
            continue;
        }
        let line = scanner.peek_line()?;
        let cell = if line.len() < LINE_LIMIT { Heading::point(line) } else { None };
        let Some(cell) = cell else {
            let line = quote(line);
            return Err(scanner.error(format_args!(
                "{line} is not the place of a cell: expected two whole numbers within 2^60"
            )));
        };
        let length = line.len();
        scanner.consume(length);
        cells.push(heading.locate(cell));
        if cells.len() == SORTED_CELLS {
            add_sorted(&mut cells, sink)?;
        }
    }
    add_sorted(&mut cells, sink)?;
    Ok(heading)
}

/// Gives `cells` to `sink` from the top row down, and empties the list.
fn add_sorted(cells: &mut Vec<Point>, sink: &mut CellSink) -> Result<()> {
    cells.sort_unstable_by_key(|cell| cell.y);
    for cell in cells.drain(..) {
        sink.add(Span::new(cell, &[1], 1))?;
    }
    Ok(())
}

/// Reads the `#` lines before the first `#P` line or the first cell. It also consumes the indent of
/// the line at which it stops.
fn read_comments(scanner: &mut Scanner, sink: &CellSink, indent: &mut Indent) -> Result<Heading> {
    let mut heading = Heading::default();
    while indent.skip(scanner)?.is_some() {
        let line = scanner.peek_line()?.trim_ascii_end().to_vec();
        if !line.is_empty() && (line[0] != b'#' || strip_prefix(&line, "#P").is_some()) {
            break;
        }
        match rule_of(&line) {
            Some(rule) => heading.read_rule(rule, scanner, sink)?,
            None => heading.notes.read_tagged(scanner)?,
        }
        scanner.skip_line()?;
    }
    Ok(heading)
}

/// Reads a `#` line among the cells. Such a line may state a rule but not a grid, because a grid
/// would move the cells that were already read.
fn read_late_comment(scanner: &mut Scanner, heading: &mut Heading) -> Result<()> {
    if strip_prefix(scanner.peek_line()?, "#Life 1.0").is_some() {
        return Err(Heading::second_pattern(scanner));
    } else if let Some(rule) = rule_of(scanner.peek_line()?.trim_ascii_end()) {
        let rule = String::from_utf8_lossy(rule).parse::<Rule>();
        heading.rule = rule.map_err(|reason| scanner.error(reason))?;
    } else {
        heading.notes.read_tagged(scanner)?;
    }
    Ok(())
}

/// Returns the rule that a `#` line states, if it states one. A bare `#N` means Conway's Life.
fn rule_of(line: &[u8]) -> Option<&[u8]> {
    match line {
        b"#N" | b"#n" => Some(b"B3/S23"),
        _ => strip_prefix(line, "#Rule").or_else(|| strip_prefix(line, "#R")),
    }
}

/// Writes a Life 1.06 file, with one line for each live cell.
pub fn write_coordinates(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    stream.write("#Life 1.06\n")?;
    let mut digits = itoa::Buffer::new();
    part.for_each_span(|span| {
        let ending = format!(" {}\n", span.start.y);
        for cell in span.live_cells() {
            stream.write(digits.format(cell.x))?;
            stream.write(&ending)?;
        }
        Ok(())
    })
}
