//! The list of formats, and what each can hold.

use std::fmt::{self, Display};
use std::path::Path;

use clap::ValueEnum;

use crate::geometry::Size;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// lifeband's own board file
    Board,
    /// Run-length encoding, as in Golly and on LifeWiki
    Rle,
    /// Plaintext: a picture of . and O
    #[value(name = "cells", alias = "plaintext")]
    Plaintext,
    /// Life 1.05: pictures of . and * with their places (read only)
    Life105,
    /// Life 1.06: the coordinates of each live cell
    #[value(name = "lif", aliases = ["life", "life106"])]
    Life106,
    /// Golly's quadtree format, macrocell (read only)
    #[value(name = "mc", alias = "macrocell")]
    Macrocell,
    /// A Netpbm bitmap, in which black is alive
    Pbm,
    /// A Netpbm greymap, in which white is alive
    Pgm,
    /// A NumPy array
    Npy,
    /// An array of rows of 0 and 1
    Json,
    /// Rows of 0 and 1, between commas or other separators
    #[value(name = "csv", alias = "delimited")]
    Delimited,
}

impl Format {
    /// The format that a name's extension suggests, looking past a final `.gz`.
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        let name = if has_gzip_name(path) { Path::new(path.file_stem()?) } else { path };
        Self::from_str(name.extension()?.to_str()?, true).ok()
    }

    /// The least that a rectangle of `size` takes. Only for a matrix does that follow from the size.
    pub(super) fn least_bytes(self, Size { width, height }: Size) -> u64 {
        let row = match self {
            Self::Pbm => width.div_ceil(8),
            Self::Pgm | Self::Npy => width,
            Self::Json | Self::Delimited => width.saturating_mul(2),
            _ => 0,
        };
        row.saturating_mul(height)
    }

    pub(super) fn is_read_only(self) -> bool {
        matches!(self, Self::Life105 | Self::Macrocell)
    }

    /// Whether it is written as something other than text.
    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Board | Self::Pbm | Self::Pgm | Self::Npy)
    }

    /// Whether it holds every cell of a rectangle, and so has a real size.
    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Self::Pbm | Self::Pgm | Self::Npy | Self::Json | Self::Delimited)
    }
}

impl Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Board => "a board",
            Self::Rle => "RLE",
            Self::Plaintext => "plaintext",
            Self::Life105 => "Life 1.05",
            Self::Life106 => "Life 1.06",
            Self::Macrocell => "macrocell",
            Self::Pbm => "PBM",
            Self::Pgm => "PGM",
            Self::Npy => "NumPy .npy",
            Self::Json => "JSON",
            Self::Delimited => "CSV",
        })
    }
}

/// Whether a name ends in `.gz`.
pub(super) fn has_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
