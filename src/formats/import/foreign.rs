//! Names the files that people bring but lifeband does not read, and says how to convert them.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use super::{is_line_end, strip_prefix};
use crate::formats::Compression;

const TIFF: &str = "a TIFF image; convert it to PNG";
const WEB_PAGE: &str = "a web page; download the pattern file itself";
const MATLAB: &str = "a MATLAB file; save the matrix as CSV, with writematrix or csvwrite";
const OCTAVE: &str = "an Octave file; save the matrix as CSV, with csvwrite";
const R_DATA: &str = "an R data file (.rds or .RData); save the matrix with write.csv";

/// The first bytes of such files, in either case, and what to tell their users.
const BY_MAGIC: &[(&[u8], &str)] = &[
    (b"BZh", "compressed with bzip2; unpack it, or use gzip or zstd"),
    (b"\xFD7zXZ", "compressed with xz; unpack it, or use gzip or zstd"),
    (b"\xD0\xCF\x11\xE0", "an Office document; save the sheet as CSV"),
    (b"\xFF\xD8\xFF", "a JPEG image; convert it to PNG"),
    (b"GIF8", "a GIF image; convert it to PNG"),
    (b"II*\0", TIFF),
    (b"MM\0*", TIFF),
    (b"II+\0", TIFF),
    (b"MM\0+", TIFF),
    (b"%PDF-", "a PDF document; save the board itself as CSV or PNG"),
    (b"MATLAB 5.0 MAT-file", MATLAB),
    (b"MATLAB 7.3 MAT-file", MATLAB),
    (b"Octave-1-", OCTAVE),
    (b"X\n\0\0\0", R_DATA),
    (b"RDX2\n", R_DATA),
    (b"RDX3\n", R_DATA),
    (
        b"\x89HDF\r\n",
        "an HDF5 file, as h5py, MATLAB and Octave write; save the array with numpy.save, or as CSV",
    ),
    (b"CDF\x01", "a NetCDF file; save the array with numpy.save"),
    (b"CDF\x02", "a NetCDF file; save the array with numpy.save"),
    (b"PAR1\x15", "a Parquet file; save the table as CSV"),
    (b"ARROW1\0", "an Arrow or Feather file; save the table as CSV"),
    (
        b"%%MatrixMarket",
        "a Matrix Market file, which lists coordinates or columns; load it with scipy.io.mmread, \
         and save it as a dense array with numpy.save",
    ),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"<!DOCTYPE", WEB_PAGE),
    (b"<html", WEB_PAGE),
    (b"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the file itself"),
];

/// Returns what the file that begins with `start` is and how to convert it, if it is of a known
/// kind that is not read.
pub fn describe(start: &[u8]) -> Option<&'static str> {
    if let Some(kind) = by_magic(start) {
        return Some(kind);
    }
    match start {
        [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, 12..=124, 0, 0, 0, ..] => {
            Some("a BMP image; convert it to PNG")
        }
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            Some("a WebP image; convert it to PNG")
        }
        [0x80, 2..=5, ..] => Some("a Python pickle; save the array with numpy.save"),
        _ if Compression::of_content(start).is_some() => Some("compressed twice; unpack it once"),
        _ if is_matlab_4::<LittleEndian>(start) || is_matlab_4::<BigEndian>(start) => Some(MATLAB),
        _ if is_typed_octave_text(start) => Some(OCTAVE),
        _ => None,
    }
}

/// Returns the words that [`BY_MAGIC`] has for a file that begins with `start`.
fn by_magic(start: &[u8]) -> Option<&'static str> {
    let starts_with = |magic: &[u8]| {
        start.get(..magic.len()).is_some_and(|start| start.eq_ignore_ascii_case(magic))
    };
    BY_MAGIC.iter().find(|(magic, _)| starts_with(magic)).map(|&(_, kind)| kind)
}

/// Returns whether `start` begins a file of MATLAB 4, which has no signature. It begins with a
/// type code, the numbers of rows and columns, a flag for complex numbers, the length of the
/// matrix's name, and that name.
fn is_matlab_4<Order: ByteOrder>(start: &[u8]) -> bool {
    let Some((header, rest)) = start.split_at_checked(20) else { return false };
    let number = |index: usize| Order::read_u32(&header[4 * index..]);
    let has_name = matches!(
        rest.get(..number(4) as usize),
        Some([first, .., 0]) if first.is_ascii_alphabetic()
    );
    number(0) < 5000 && number(3) <= 1 && has_name
}

/// Returns whether `start` begins Octave's text format, with a variable that is not laid out as a
/// table. A plain matrix is rows of numbers under comments, and is read like any other table.
fn is_typed_octave_text(start: &[u8]) -> bool {
    let lines = start.split(|&byte| is_line_end(byte)).map(<[u8]>::trim_ascii);
    let lines: Vec<&[u8]> = lines.filter(|line| !line.is_empty()).collect();
    let variable = lines.windows(3).find_map(|lines| {
        strip_prefix(lines[0], "# name: ")?;
        Some((strip_prefix(lines[1], "# type: ")?, lines[2]))
    });
    let Some((kind, next_line)) = variable else { return false };
    if next_line.starts_with(b"# rows:") {
        return !kind.ends_with(b"matrix") || kind.starts_with(b"diagonal");
    }
    next_line.starts_with(b"# ndims:")
        || next_line.starts_with(b"# nnz:")
        || lines.iter().any(|line| line.starts_with(b"# Created by Octave"))
}
