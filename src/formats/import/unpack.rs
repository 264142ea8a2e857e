//! Undoing compression: a gzip file, and one array of a NumPy `.npz`, which is a zip archive.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::Path;

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, GzDecoder};
use rawzip::{CompressionMethod, FileReader, ZipLocator};

use super::quote;
use crate::error::{Cause, Error, IoContext, Result};

/// Deflate can do no better.
pub const BEST_RATIO: u64 = 1032;

/// Every member of a gzip file, one after another.
pub struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gzip<R> {
    pub fn new(stored: R) -> Self {
        Self(Some(GzDecoder::new(stored)))
    }
}

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|it| GzDecoder::new(it.into_inner()));
        }
        Ok(0)
    }
}

/// Tape and `dd` pad a file with zeros. Says whether anything else follows.
fn skip_zeros(stored: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = stored.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => stored.consume(zeros),
        }
    }
}

/// One file in a zip archive.
pub struct Member {
    /// Its bytes in the archive.
    pub stored: Range<u64>,
    /// Once it is unpacked.
    pub length: u64,
    is_deflated: bool,
    checksum: u32,
}

impl Member {
    /// The array called `wanted`, or else the only one, of the archive that messages call `name`.
    pub fn of_npz(file: &File, length: u64, name: &Path, wanted: Option<&str>) -> Result<Self> {
        const MOST_LISTED: usize = 20;
        let refuse = |cause: String| Error::data(name, cause);
        let damaged = |cause| refuse(format!("damaged or cut-off zip archive (.npz): {cause}"));
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let reader = FileReader::from(file.try_clone().or_cannot("open", name)?);
        let archive = ZipLocator::new().locate_in_reader(reader, &mut buffer, length);
        let archive = archive.map_err(|(_, cause)| damaged(cause))?;

        let (mut arrays, mut names, mut chosen) = (0, Vec::new(), None);
        let mut entries = archive.entries(&mut buffer);
        while let Some(entry) = entries.next_entry().map_err(damaged)? {
            let path = entry.file_path();
            let Some(own) = path.as_ref().strip_suffix(b".npy") else { continue };
            arrays += 1;
            names.extend((names.len() < MOST_LISTED).then(|| quote(own)));
            if wanted.is_none_or(|it| it.strip_suffix(".npy").unwrap_or(it).as_bytes() == own) {
                let (method, is_locked) =
                    (entry.compression_method(), entry.flags().is_encrypted());
                chosen = Some((entry.wayfinder(), method, is_locked, entry.crc32()));
            }
        }
        if arrays == 0 {
            return Err(refuse(
                "not a supported format: it is a zip archive (.zip or .xlsx) with no NumPy array \
                 in it; unpack it, or save the sheet as CSV"
                    .into(),
            ));
        }
        let Some((place, method, is_locked, checksum)) =
            chosen.filter(|_| wanted.is_some() || arrays == 1)
        else {
            let fault = wanted.map_or(format!("it holds {arrays} arrays"), |wanted| {
                format!("it has no array {}", quote(wanted.as_bytes()))
            });
            let (names, more) = (names.join(", "), if arrays > MOST_LISTED { ", ..." } else { "" });
            return Err(refuse(format!("{fault}; its arrays are {names}{more}"))
                .because(Cause::UnclearArray));
        };
        let is_deflated = method == CompressionMethod::DEFLATE;
        if is_locked || !is_deflated && method != CompressionMethod::STORE {
            let cause = "its array is encrypted, or compressed as NumPy does not; unpack it";
            return Err(refuse(cause.into()));
        }
        let (start, end) = archive.get_entry(place).map_err(damaged)?.compressed_data_range();
        let unpacked = place.uncompressed_size_hint();
        let most =
            end.saturating_sub(start).saturating_mul(if is_deflated { BEST_RATIO } else { 1 });
        if start > end || end > length || unpacked > most {
            let cause =
                format!("its array claims {unpacked} bytes, more than the archive can hold");
            return Err(refuse(cause));
        }
        Ok(Self { stored: start..end, length: unpacked, is_deflated, checksum })
    }

    /// Its contents, from its `stored` bytes.
    pub fn unpack<'a>(&'a self, stored: impl BufRead + 'a) -> impl Read + 'a {
        let contents: Box<dyn Read> =
            if self.is_deflated { Box::new(DeflateDecoder::new(stored)) } else { Box::new(stored) };
        Checked { contents: CrcReader::new(contents), left: self.length, checksum: self.checksum }
    }
}

/// Fails at the first byte too many, so a member cannot be a larger bomb than it says it is.
struct Checked<R> {
    contents: CrcReader<R>,
    left: u64,
    checksum: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.read(buffer)?;
        let too_long = || io::Error::other("it is longer than the archive says");
        self.left = self.left.checked_sub(count as u64).ok_or_else(too_long)?;
        match count > 0 || buffer.is_empty() {
            false if self.left > 0 => Err(io::ErrorKind::UnexpectedEof.into()),
            false if self.contents.crc().sum() != self.checksum => {
                Err(io::Error::other("its checksum is wrong"))
            }
            _ => Ok(count),
        }
    }
}

/// Blames a decoder's errors on the data, and not on the disk.
pub struct Blaming<'a, R> {
    pub decoder: R,
    /// Such as `gzip stream`.
    pub kind: &'static str,
    pub name: &'a Path,
}

impl<R: Read> Read for Blaming<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|cause| {
            let cause = match cause.downcast::<Error>() {
                Ok(error) => return io::Error::other(error),
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    format!("truncated {}: the file is cut off", self.kind)
                }
                Err(cause) => format!("damaged {}: {cause}", self.kind),
            };
            io::Error::other(Error::data(self.name, format!("{cause}; fetch or copy it again")))
        })
    }
}
