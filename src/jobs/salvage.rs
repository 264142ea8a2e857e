//! Rescuing what is left of a damaged board.

use std::path::Path;

use super::Options;
use super::protect::{FileKind, Reservation};
use crate::cells::Rect;
use crate::edit;
use crate::error::{Error, Result};
use crate::formats::{Format, Output};
use crate::store::{Info, Snapshot};

/// Copies every block that can be trusted, from a board that may be damaged or cut short to a new
/// one, and describes the copy. The damaged board is only read.
///
/// What is lost is empty in the copy. Each loss is a [warning](Options::on_warning), and `lost`
/// hears a rectangle around it, in reading order. An error from `lost` leaves no copy.
pub fn salvage(
    board: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
    mut lost: impl FnMut(Rect) -> Result<()>,
) -> Result<Info> {
    let (from, to, context) = (board.as_ref(), output.as_ref(), options.context()?);
    if from.as_os_str() == "-" {
        return Err(Error::usage("salvage reads a board by its file name, not from -"));
    }
    let format = options.output_format.or(Format::of_name(to)).unwrap_or(Format::Board);
    if Output::new(to, Some(format), Format::Board)?.format() != Format::Board {
        return Err(Error::usage(format_args!(
            "{}: salvage writes a board, which can then be converted to {format}",
            to.display()
        )));
    }
    let reservation = Reservation::new(to, FileKind::Format(Format::Board), &[from], options)?;
    let damaged = Snapshot::open_even_if_truncated(from, context.monitor())?;
    let mut copy = edit::salvage(&damaged, reservation.destination(), &context, |rect| {
        context.monitor().warn(&format!("{}: rectangle {rect} is lost", from.display()));
        lost(rect)
    })?;
    copy.publish().map(|()| copy.info())
}
