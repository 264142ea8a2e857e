//! Rescuing what is left of a damaged board.

use std::path::Path;

use super::Options;
use super::target::{Content, Target};
use crate::cells::Rect;
use crate::edit;
use crate::error::{Error, Result};
use crate::store::{Info, Snapshot};

/// Copies every block that can be trusted, from a board that may be damaged or cut short to a new
/// one, and describes the copy. The damaged board is only read.
///
/// The lost parts are empty in the copy. Each loss is a [warning](Options::on_warning), and `lost`
/// is called with a rectangle around it, in reading order. An error from `lost` leaves no copy.
pub fn salvage(
    board: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
    mut lost: impl FnMut(Rect) -> Result<()>,
) -> Result<Info> {
    let from = board.as_ref();
    let context = options.context()?;
    if from.as_os_str() == "-" {
        return Err(Error::usage("salvage reads a board by its file name, not from -"));
    }
    let mut target = Target::new(output.as_ref(), Content::Salvage, options)?;
    target.reserve(&[&from])?;
    let damaged = Snapshot::open_even_if_truncated(from, context.monitor())?;
    let mut copy = edit::salvage(&damaged, target.destination(), &context, |rect| {
        context.monitor().warn(&format!("{}: rectangle {rect} is lost", from.display()));
        lost(rect)
    })?;
    copy.publish()?;
    Ok(copy.info())
}
