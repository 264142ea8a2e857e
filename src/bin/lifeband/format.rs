//! The values of `--input-format` and `--output-format`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use lifeband::Format;

/// Every format, with the line that describes it in `--help`.
const FORMATS: [(Format, &str); 15] = [
    (Format::Board, "lifeband's own board file"),
    (Format::Rle, "Run-length encoding, as in Golly and on LifeWiki"),
    (Format::Plaintext, "Plaintext: a picture of . and O; dbLife's counts are read too"),
    (Format::Life105, "Life 1.05: pictures of . and * with their places (read only)"),
    (Format::Life106, "Life 1.06: the coordinates of each live cell"),
    (Format::Macrocell, "Golly's quadtree format, macrocell"),
    (Format::Pbm, "A Netpbm bitmap, in which black is alive"),
    (Format::Pgm, "A Netpbm greymap, in which white is alive"),
    (Format::Npy, "A NumPy array"),
    (Format::Json, "An array of rows of 0 and 1"),
    (Format::Delimited, "Rows of 0 and 1, between commas or other separators"),
    (Format::Apgcode, "An apgcode, such as xq4_153 (read only)"),
    (Format::MCell, "A pattern from MCell (read only)"),
    (Format::Npz, "NumPy arrays in a zip archive (read only)"),
    (Format::Png, "A PNG of two colours, with a pixel for each cell"),
];

/// Returns the parser of a format's name. Unlike `FromStr` alone, it lists the names for help and
/// completion.
pub fn parser() -> impl TypedValueParser<Value = Format> {
    let values = FORMATS.map(|(format, help)| {
        let names = format.names();
        PossibleValue::new(names[0]).aliases(&names[1..]).help(help)
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Format>())
}
