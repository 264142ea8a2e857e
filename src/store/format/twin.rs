//! Records that are stored twice, one copy after the other, so that a damaged page loses nothing.
//!
//! The records that are stored this way are the index's nodes, the pattern's name and comments, and
//! the counts of an unfinished pass. An [`Extent`] gives the place of the first copy.

use std::ops::Range;

use super::checksum;
use super::entry::Extent;
use super::pages::{self, PAGE};
use crate::error::Result;
use crate::files::Storage;

/// Returns all the pages that a record takes. A record is stored twice in a row to survive damage,
/// and `extent` covers only the first copy.
pub fn pages_of(extent: &Extent) -> Range<u64> {
    extent.page..extent.page + 2 * pages::needed_for(extent.length as usize)
}

/// Returns the bytes to write for a record. The file stores each record twice, so that one damaged
/// page loses nothing. So the result is `bytes`, padded to whole pages, and then the same again.
pub fn doubled(bytes: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    copy.resize(bytes.len().next_multiple_of(PAGE), 0);
    copy.repeat(2)
}

/// Reads a record that the file stores twice. Returns the first copy that passes its checksum, or
/// `None` if both are damaged.
pub fn read(storage: &Storage, extent: &Extent) -> Option<Vec<u8>> {
    copies(extent).into_iter().find_map(|page| read_copy(storage, extent, page))
}

/// Looks for repairable damage in a record that the file stores twice. If exactly one copy is
/// damaged, returns that copy's page and the bytes that belong there.
pub fn find_damage(storage: &Storage, extent: &Extent) -> Option<(u64, Vec<u8>)> {
    let [first, second] = copies(extent);
    match (read_copy(storage, extent, first), read_copy(storage, extent, second)) {
        (None, Some(bytes)) => Some((first, bytes)),
        (Some(bytes), None) => Some((second, bytes)),
        _ => None,
    }
}

/// Repairs a record that the file stores twice, by writing the sound copy over the damaged one.
/// Returns whether a repair was made.
pub fn mend(storage: &Storage, extent: &Extent) -> Result<bool> {
    let Some((page, bytes)) = find_damage(storage, extent) else { return Ok(false) };
    storage.write_at(pages::offset(page), &bytes)?;
    Ok(true)
}

/// Returns the pages at which the two stored copies of a record start.
fn copies(extent: &Extent) -> [u64; 2] {
    [extent.page, extent.pages().end]
}

/// Reads one of the two stored copies of a record, which starts at `page`. Returns `None` if that
/// copy cannot be read or fails its checksum.
fn read_copy(storage: &Storage, extent: &Extent, page: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; extent.length as usize];
    storage.read_at(pages::offset(page), &mut bytes).ok()?;
    checksum::matches(&bytes, extent.checksum).then_some(bytes)
}
