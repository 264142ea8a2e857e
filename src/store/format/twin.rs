//! Records that are stored twice, one copy after the other, so that a damaged page loses nothing.

use std::ops::Range;

use super::checksum;
use super::entry::Extent;
use super::pages::{self, PAGE};
use crate::error::Result;
use crate::files::Storage;

/// Returns the pages of both copies of a record.
pub fn pages_of(extent: &Extent) -> Range<u64> {
    extent.page..extent.page + 2 * pages::needed_for(extent.length as usize)
}

/// Returns both copies of `bytes` as they are written, each padded to whole pages.
pub fn doubled(bytes: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    copy.resize(bytes.len().next_multiple_of(PAGE), 0);
    copy.repeat(2)
}

/// Returns the first copy of a record that is sound, if either is.
pub fn read(storage: &Storage, extent: &Extent) -> Option<Vec<u8>> {
    copies(extent).into_iter().find_map(|page| read_copy(storage, extent, page))
}

/// If exactly one copy of a record is damaged, returns its page and the bytes that belong there.
pub fn find_damage(storage: &Storage, extent: &Extent) -> Option<(u64, Vec<u8>)> {
    let [first, second] = copies(extent);
    match (read_copy(storage, extent, first), read_copy(storage, extent, second)) {
        (None, Some(bytes)) => Some((first, bytes)),
        (Some(bytes), None) => Some((second, bytes)),
        _ => None,
    }
}

/// Writes a sound copy over a damaged one, and says whether there was one.
pub fn mend(storage: &Storage, extent: &Extent) -> Result<bool> {
    let Some((page, bytes)) = find_damage(storage, extent) else { return Ok(false) };
    storage.write_at(pages::offset(page), &bytes).map(|()| true)
}

/// Returns the first page of each copy.
fn copies(extent: &Extent) -> [u64; 2] {
    [extent.page, extent.pages().end]
}

/// Returns the copy that starts at `page`, or `None` if it cannot be read or fails its checksum.
fn read_copy(storage: &Storage, extent: &Extent, page: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; extent.length as usize];
    storage.read_at(pages::offset(page), &mut bytes).ok()?;
    checksum::matches(&bytes, extent.checksum).then_some(bytes)
}
