//! Reads the rows of a table.

use super::head::TableHead;
use super::layout::TableLayout;
use super::separator::{Separator, sheet_error};
use crate::error::Result;
use crate::formats::import::{
    AfterRow, CellSink, EmptyLine, FieldValue, GapReader, Heading, LINE_LIMIT, Matrix, Scanner,
    end_line, is_blank, is_line_end,
};

/// Reads the first table of a file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let mut remarks = Heading::default();
    let mut layout = TableHead::read(scanner, sink.states(&remarks), &mut remarks)?;
    let mut matrix = Matrix::new(sink);
    let mut gaps = GapReader::new(layout.above, EmptyLine::Skipped);
    while scanner.peek()?.is_some() {
        read_row(scanner, &mut matrix, &layout)?;
        layout.width = matrix.column();
        matrix.end_row(scanner)?;
        layout.columns_read = matrix.size().width;
        match gaps.advance(scanner, &layout, matrix.size(), &mut remarks)? {
            AfterRow::Row { .. } => {}
            AfterRow::MoreColumns => {
                matrix.start_more_columns(scanner)?;
                end_line(scanner)?;
                scanner.next_text()?;
            }
            AfterRow::End => break,
        }
    }
    if let Some(stated) = layout.above.size {
        stated.check(matrix.size(), scanner)?;
    }
    Ok(Heading { warnings: remarks.warnings, ..matrix.finish(scanner)? })
}

/// Adds the cells on the current line to `matrix`, and stops at the line's end or at a comment.
fn read_row(scanner: &mut Scanner, matrix: &mut Matrix, layout: &TableLayout) -> Result<()> {
    let separator = layout.separator;
    let is_padding = |byte| is_blank(byte) && separator != Separator::Mark(byte);
    let ends_cells = |next: Option<u8>| next.is_none_or(|byte| is_line_end(byte) || byte == b'#');
    if separator == Separator::Bars {
        scanner.skip_while(is_blank)?;
        scanner.eat(b"|")?;
    }
    let mut labels_left = layout.label_columns;
    loop {
        if labels_left == 0 && separator != Separator::None {
            matrix.take_digits(scanner, separator.mark().unwrap_or(b' '))?;
        }
        if ends_cells(scanner.skip_while(is_padding)?) {
            break;
        }
        let text = scanner.fill(LINE_LIMIT)?;
        let length = separator.field_length(text);
        if FieldValue::of(&text[..length]) == FieldValue::Empty {
            // Spreadsheets end rows with empty fields.
            let is_filler = |byte| separator.matches(byte) || is_blank(byte) || byte == b'"';
            if ends_cells(scanner.skip_while(is_filler)?) {
                break;
            }
            if labels_left == 0 {
                return Err(matrix.bad_field(scanner, b""));
            }
            return Err(scanner.error(
                "this row has no label, though the table starts like one with labels; if all are \
                 cells, remove the separator that starts each line",
            ));
        }
        if labels_left > 0 {
            labels_left -= 1;
            scanner.consume(length);
        } else {
            matrix.take_field(scanner, length)?;
        }
        if let Some(mark) = separator.mark() {
            scanner.eat(&[mark])?;
        }
    }
    if scanner.peek()? == Some(b'#')
        && let Some(field) = sheet_error(scanner.peek_line()?).map(<[u8]>::to_vec)
    {
        return Err(matrix.bad_field(scanner, &field));
    }
    if matrix.column() == 0 { Err(matrix.bad_field(scanner, b"")) } else { Ok(()) }
}
