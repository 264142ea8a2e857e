//! Finds and unpacks one array of a NumPy `.npz`, which is a zip archive.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::Path;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ZipLocator};

use super::quote;
use crate::error::{Cause, Error, IoContext, Result};
use crate::formats::compression::BEST_DEFLATE_RATIO;

/// The arrays in which a sparse array is saved: its values, its shape, and their places, whose name
/// depends on its format.
const SPARSE_PARTS: [&[&str]; 3] = [&["data"], &["shape"], &["indptr", "row", "coords", "offsets"]];

/// One file in a zip archive.
pub struct ZipMember {
    /// Where the file's stored bytes lie in the archive.
    pub stored: Range<u64>,
    /// The file's length in bytes once it is unpacked.
    pub length: u64,
    is_deflated: bool,
    /// The CRC-32 of the unpacked bytes, as the archive states it.
    checksum: u32,
}

impl ZipMember {
    /// Finds the array called `wanted` in a `.npz` of `length` bytes. If no array is named, the
    /// archive must hold exactly one. Error messages call the archive `name`.
    pub fn of_npz(file: &File, length: u64, name: &Path, wanted: Option<&str>) -> Result<Self> {
        const MOST_LISTED: usize = 20;
        let refuse = |reason: String| Error::data(name, reason);
        let damaged = |reason| refuse(format!("damaged or cut-off zip archive (.npz): {reason}"));
        // Find the archive's directory.
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let reader = FileReader::from(file.try_clone().or_cannot("open", name)?);
        let archive = ZipLocator::new().locate_in_reader(reader, &mut buffer, length);
        let archive = archive.map_err(|(_, reason)| damaged(reason))?;

        // Look for the wanted array, and keep some names for an error message.
        let mut arrays = 0;
        let mut names = Vec::new();
        let mut chosen = None;
        let mut sparse_parts = [false; SPARSE_PARTS.len()];
        let mut entries = archive.entries(&mut buffer);
        while let Some(entry) = entries.next_entry().map_err(damaged)? {
            let path = entry.file_path();
            let Some(array_name) = path.as_ref().strip_suffix(b".npy") else { continue };
            arrays += 1;
            for (is_found, names) in sparse_parts.iter_mut().zip(SPARSE_PARTS) {
                *is_found |= names.iter().any(|name| name.as_bytes() == array_name);
            }
            if names.len() < MOST_LISTED {
                names.push(quote(array_name));
            }
            if wanted.is_none_or(|wanted| {
                wanted.strip_suffix(".npy").unwrap_or(wanted).as_bytes() == array_name
            }) {
                let method = entry.compression_method();
                let is_encrypted = entry.flags().is_encrypted();
                chosen = Some((entry.wayfinder(), method, is_encrypted, entry.crc32()));
            }
        }
        // Refuse an archive in which no single array is the one to read.
        if arrays == 0 {
            return Err(refuse(
                "not a supported format: it is a zip archive (.zip or .xlsx) with no NumPy array \
                 in it; unpack it, or save the sheet as CSV"
                    .into(),
            ));
        }
        if !sparse_parts.contains(&false) {
            return Err(refuse(
                "not a supported format: it is a SciPy sparse array; load it with \
                 scipy.sparse.load_npz, and save its toarray() with numpy.save"
                    .into(),
            ));
        }
        if wanted.is_none() && arrays > 1 {
            chosen = None;
        }
        let Some((place, method, is_encrypted, checksum)) = chosen else {
            let fault = wanted.map_or(format!("it holds {arrays} arrays"), |wanted| {
                format!("it has no array {}", quote(wanted.as_bytes()))
            });
            let names = names.join(", ");
            let more = if arrays > MOST_LISTED { ", ..." } else { "" };
            return Err(refuse(format!("{fault}; its arrays are {names}{more}"))
                .because(Cause::UnclearArray));
        };
        // Refuse an array that cannot be unpacked, or whose stated sizes are impossible.
        let is_deflated = method == CompressionMethod::DEFLATE;
        if is_encrypted || !is_deflated && method != CompressionMethod::STORE {
            let reason = "its array is encrypted, or compressed as NumPy does not; unpack it";
            return Err(refuse(reason.into()));
        }
        let (start, end) = archive.get_entry(place).map_err(damaged)?.compressed_data_range();
        let unpacked = place.uncompressed_size_hint();
        let most = end.saturating_sub(start).saturating_mul(if is_deflated {
            BEST_DEFLATE_RATIO
        } else {
            1
        });
        if start > end || end > length || unpacked > most {
            let reason =
                format!("its array claims {unpacked} bytes, more than the archive can hold");
            return Err(refuse(reason));
        }
        Ok(Self { stored: start..end, length: unpacked, is_deflated, checksum })
    }

    /// Returns a reader of the file's contents, given a reader of its `stored` bytes.
    pub fn unpack<'a>(&'a self, stored: impl BufRead + 'a) -> impl Read + 'a {
        let contents: Box<dyn Read> =
            if self.is_deflated { Box::new(DeflateDecoder::new(stored)) } else { Box::new(stored) };
        VerifyingReader {
            contents: CrcReader::new(contents),
            left: self.length,
            checksum: self.checksum,
        }
    }
}

/// Checks an unpacked file against the length and checksum that its archive states. It fails at the
/// first byte too many, so a small archive cannot unpack to more than it admits.
struct VerifyingReader<R> {
    contents: CrcReader<R>,
    /// The number of bytes that are still to come.
    left: u64,
    checksum: u32,
}

impl<R: Read> Read for VerifyingReader<R> {
    /// Reads the next unpacked bytes. Fails if they pass the stated length or, at the end, if the
    /// length or the checksum is wrong.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.read(buffer)?;
        let too_long = || io::Error::other("it is longer than the archive says");
        self.left = self.left.checked_sub(count as u64).ok_or_else(too_long)?;
        let is_at_end = count == 0 && !buffer.is_empty();
        if is_at_end && self.left > 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if is_at_end && self.contents.crc().sum() != self.checksum {
            return Err(io::Error::other("its checksum is wrong"));
        }
        Ok(count)
    }
}
