//! Reads a picture, with the comments, titles and size line above it.

use super::rows::{Indent, is_move, read_row, read_styled_row};
use super::style::PictureStyle;
use crate::cells::{Point, Rect};
use crate::error::Result;
use crate::formats::import::{
    AboveRows, AfterRow, CellPacker, CellSink, EmptyLine, GapReader, Heading, LineKind, RowSyntax,
    Scanner, SizeLine, TITLE_LINES, end_line, is_blank, quote,
};

/// Reads the first picture of a file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let style = PictureStyle::of_file(scanner)?;
    let mut heading = Heading::default();
    let above = read_head(scanner, &style, &mut heading)?;
    let has_notes = heading.notes != Default::default();
    let empty_line = match style.dead {
        ' ' => EmptyLine::DeadRow,
        _ if !style.is_standard() => EmptyLine::DeadRowOrParting,
        _ if style.is_rectangular && !has_notes => EmptyLine::DoubtfulDeadRow,
        _ => EmptyLine::DeadRow,
    };
    let mut gaps = GapReader::new(above, empty_line);
    let mut packer = CellPacker::new(sink, Point::default());
    let mut indent = Indent::default();
    while scanner.peek()?.is_some() {
        if style.dead != ' ' {
            indent.skip(scanner)?;
            indent.check(scanner, &mut heading)?;
        }
        if style.is_standard() {
            let expected = "a row is . (dead) and O (alive), and a comment starts with !";
            read_row(scanner, &mut packer, expected)?;
        } else {
            read_styled_row(scanner, &mut packer, &style)?;
        }
        let Point { x: width, y } = packer.position();
        heading.frame = heading.frame.union(Rect::new(0, y, width as u64, 1));
        match gaps.advance(scanner, &style, heading.frame.size(), &mut heading)? {
            AfterRow::Row { empty_lines } => {
                packer.move_to(Point::new(0, y + 1 + empty_lines as i64))?;
            }
            AfterRow::MoreColumns | AfterRow::End => break,
        }
    }
    packer.flush()?;
    // Blanks at the edges of a picture are often trimmed, so they do not show its size.
    if let Some(stated) = above.size.filter(|_| style.dead != ' ') {
        stated.check(heading.frame.size(), scanner)?;
    }
    if style.may_be_doubled {
        heading.warn("each character is read as a cell, though they all come in pairs");
    }
    Ok(heading)
}

/// Moves to the start of the first row. Notes and warnings go to `heading`.
fn read_head(
    scanner: &mut Scanner,
    style: &PictureStyle,
    heading: &mut Heading,
) -> Result<AboveRows> {
    let mut above = AboveRows::default();
    let mut titles = Vec::new();
    while scanner.peek()?.is_some() && titles.len() <= TITLE_LINES {
        let line = scanner.peek_line()?.to_vec();
        let text = line.trim_ascii();
        match (style.kind_of(&line, true), SizeLine::parse(text)) {
            (LineKind::Row, _) if !is_move(text) => break,
            (LineKind::Row | LineKind::Blank, _) => {}
            _ if text.starts_with(b"!") => {
                scanner.skip_while(is_blank)?;
                heading.notes.read_plaintext(scanner)?;
            }
            (LineKind::Comment, _) => {
                above.has_comment = true;
                scanner.skip_while(is_blank)?;
                heading.notes.read_tagged(scanner)?;
            }
            (_, Some(size)) => {
                above.size = above.size.and_then(|first| first.followed_by(size)).or(Some(size));
            }
            _ => titles.push(quote(text)),
        }
        end_line(scanner)?;
    }
    if let Some(first) = titles.first() {
        if scanner.peek()?.is_none() {
            let reason = format_args!("it has no rows of cells, only text: {first}");
            return Err(scanner.file_error(reason));
        }
        above.has_title = true;
        heading.warn(format_args!("taken for titles, not cells: {}", titles.join(", ")));
    }
    Ok(above)
}
