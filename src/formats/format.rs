//! The list of the formats that lifeband reads and writes.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use strum::{EnumMessage, VariantArray};

use super::descriptor::FormatDescriptor;
use super::{
    apgcode, board, delimited, headerless, json, life, macrocell, mcell, netpbm, npy, plaintext,
    png, rle, without_compression,
};
use crate::error::{Error, Result};

/// A format in which cells can be stored in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, VariantArray)]
#[non_exhaustive]
pub enum Format {
    /// lifeband's own board file
    Board,
    /// Run-length encoding, as in Golly and on LifeWiki
    Rle,
    /// Plaintext: a picture of . and O; dbLife's counts are read too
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
    /// An array of rows of 0 and 1, or of states
    Json,
    /// Rows of 0 and 1, or of states, between commas or other separators
    Delimited,
    /// An apgcode, such as xq4_153 (read only)
    Apgcode,
    /// A pattern from MCell (read only)
    MCell,
    /// NumPy arrays in a zip archive (read only)
    Npz,
    /// A PNG of two colours, with a pixel for each cell
    Png,
    /// Rows with no header, packed as by numpy.packbits; reading them needs their size
    Bits,
    /// Rows with no header, at a byte for each cell; reading them needs their size
    Bytes,
}

impl Format {
    /// Returns the description that the format's own file gives of it.
    pub(super) fn descriptor(self) -> &'static FormatDescriptor {
        match self {
            Self::Board => &board::DESCRIPTOR,
            Self::Rle => &rle::DESCRIPTOR,
            Self::Plaintext => &plaintext::DESCRIPTOR,
            Self::Life105 => &life::LIFE_105,
            Self::Life106 => &life::LIFE_106,
            Self::Macrocell => &macrocell::DESCRIPTOR,
            Self::Pbm => &netpbm::PBM,
            Self::Pgm => &netpbm::PGM,
            Self::Npy => &npy::NPY,
            Self::Json => &json::DESCRIPTOR,
            Self::Delimited => &delimited::DESCRIPTOR,
            Self::Apgcode => &apgcode::DESCRIPTOR,
            Self::MCell => &mcell::DESCRIPTOR,
            Self::Npz => &npy::NPZ,
            Self::Png => &png::DESCRIPTOR,
            Self::Bits => &headerless::BITS,
            Self::Bytes => &headerless::BYTES,
        }
    }

    /// Returns every format, in the order of declaration, which is also the order of detection.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// Returns one line that describes this format to a user. It is the variant's doc comment.
    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// Lists the usual extension of each format that can be written, for messages.
    pub(crate) fn writable_extensions() -> String {
        list_extensions(Self::all().filter(|format| !format.is_read_only()))
    }

    /// Lists the usual extension of each format that can be written with more than two states, for
    /// messages.
    pub(crate) fn extensions_for_states() -> String {
        list_extensions(Self::all().filter(|format| format.holds_states()))
    }

    /// Returns whether a board of more than two states can be written in this format.
    pub(crate) fn holds_states(self) -> bool {
        let writer = self.descriptor().writer.as_ref();
        self == Self::Board || writer.is_some_and(|writer| writer.state_writer.is_some())
    }

    /// Returns the words that name this format, as an extension or to [`parse`](str::parse). The
    /// usual one is first.
    pub fn names(self) -> &'static [&'static str] {
        self.descriptor().names
    }

    /// Returns the format that a name's extension suggests, looking past any compression.
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        without_compression(path).extension()?.to_str()?.parse().ok()
    }

    /// Returns whether files of this format are arrays or tables of numbers. These can hold any
    /// states, but do not say which rule has them.
    pub fn is_array(self) -> bool {
        matches!(self, Self::Npy | Self::Npz | Self::Json | Self::Delimited | Self::Bytes)
    }

    /// Returns whether files of this format hold nothing but cells. Their content tells neither
    /// their format nor their [size](crate::Options::input_size).
    pub fn is_headerless(self) -> bool {
        matches!(self, Self::Bits | Self::Bytes)
    }

    /// Returns whether this format has files that are read from first byte to last, with no looking
    /// back. Only those can come from a pipe with no copy, or go through a streamed pass.
    pub(crate) fn is_read_in_one_go(self) -> bool {
        self.descriptor().read_size.is_some()
    }

    /// Returns whether files of this format are not text.
    pub(crate) fn is_binary(self) -> bool {
        self.descriptor().is_binary
    }

    /// Returns whether lifeband reads this format but cannot write it.
    pub fn is_read_only(self) -> bool {
        self != Self::Board && self.descriptor().writer.is_none()
    }
}

/// Lists the usual extension of each of `formats`, between commas.
fn list_extensions(formats: impl Iterator<Item = Format>) -> String {
    let extensions: Vec<_> = formats.map(|format| format!(".{}", format.names()[0])).collect();
    extensions.join(", ")
}

/// Parses any of a format's [names](Format::names), in either case.
impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named =
            |format: &Self| format.names().iter().any(|name| name.eq_ignore_ascii_case(text));
        Self::all().find(is_named).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|format| format.names()[0]).collect();
            let names = names.join(", ");
            Error::usage(format_args!("expected one of the formats {names}"))
        })
    }
}

impl Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.descriptor().title)
    }
}
