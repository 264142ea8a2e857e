//! The list of formats, and what each can hold.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use crate::cells::Size;
use crate::error::{Error, Result};

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// lifeband's own board file
    Board,
    /// Run-length encoding, as in Golly and on LifeWiki
    Rle,
    /// Plaintext: a picture of . and O
    Plaintext,
    /// Life 1.05: pictures of . and * with their places (read only)
    Life105,
    /// Life 1.06: the coordinates of each live cell
    Life106,
    /// Golly's quadtree format, macrocell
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
    Delimited,
    /// An apgcode, such as xq4_153 (read only)
    Apgcode,
    /// A pattern from MCell (read only)
    MCell,
    /// NumPy arrays in a zip archive (read only)
    Npz,
    /// A PNG of two colours, with a pixel for each cell
    Png,
}

impl Format {
    const ALL: [Self; 15] = [
        Self::Board,
        Self::Rle,
        Self::Plaintext,
        Self::Life105,
        Self::Life106,
        Self::Macrocell,
        Self::Pbm,
        Self::Pgm,
        Self::Npy,
        Self::Json,
        Self::Delimited,
        Self::Apgcode,
        Self::MCell,
        Self::Npz,
        Self::Png,
    ];

    /// The words that name it, as an extension or to [`parse`](str::parse). The usual one is first.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Board => &["board"],
            Self::Rle => &["rle"],
            Self::Plaintext => &["cells", "plaintext"],
            Self::Life105 => &["life105"],
            Self::Life106 => &["lif", "life", "life106"],
            Self::Macrocell => &["mc", "macrocell"],
            Self::Pbm => &["pbm"],
            Self::Pgm => &["pgm"],
            Self::Npy => &["npy"],
            Self::Json => &["json"],
            Self::Delimited => &["csv", "delimited"],
            Self::Apgcode => &["apgcode"],
            Self::MCell => &["mcl", "mcell"],
            Self::Npz => &["npz"],
            Self::Png => &["png"],
        }
    }

    /// The format that a name's extension suggests, looking past a final `.gz`.
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        let name = if has_gzip_name(path) { Path::new(path.file_stem()?) } else { path };
        name.extension()?.to_str()?.parse().ok()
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

    /// The least that each live cell takes, in a format whose size follows from the population.
    pub(super) fn least_bytes_per_live_cell(self) -> u64 {
        match self {
            Self::Plaintext => "O".len() as u64,
            Self::Life106 => "0 0\n".len() as u64,
            _ => 0,
        }
    }

    /// Whether it is one of Golly's formats that have a place for the rule.
    pub(super) fn states_rule(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell | Self::Life105 | Self::MCell)
    }

    pub(super) fn is_read_only(self) -> bool {
        matches!(self, Self::Life105 | Self::Apgcode | Self::MCell | Self::Npz)
    }

    /// Whether it is written as something other than text.
    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Board | Self::Pbm | Self::Pgm | Self::Npy | Self::Png)
    }

    /// Whether it holds every cell of a rectangle, and so has a real size.
    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Self::Pbm | Self::Pgm | Self::Npy | Self::Json | Self::Delimited | Self::Png)
    }
}

/// Reads any of its [names](Format::names), in either case.
impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named =
            |format: &Self| format.names().iter().any(|it| it.eq_ignore_ascii_case(text));
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let names = Self::ALL.map(|format| format.names()[0]).join(", ");
            Error::usage(format_args!("expected one of the formats {names}"))
        })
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
            Self::Apgcode => "an apgcode",
            Self::MCell => "MCell",
            Self::Npz => "NumPy .npz",
            Self::Png => "PNG",
        })
    }
}

/// Whether a name ends in `.gz`.
pub(super) fn has_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
