//! Decides which colour of an image stands for a live cell.

use strum::EnumString;

use crate::cells::Size;
use crate::error::{Error, Result};

/// The colour of the live cells in a PNG, PBM or PGM image. It parses from `black` or `white`, in
/// either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_colour)]
pub enum LiveColour {
    /// Black, or the darker of two colours.
    Black,
    /// White, or the brighter of two colours.
    White,
}

/// Returns the error for a word that names neither colour.
fn unknown_colour(_word: &str) -> Error {
    Error::usage("expected black or white")
}

/// Returns whether a colour that has this many `pixels` covers more than half of an image of
/// `size`.
pub fn is_background(pixels: u64, size: Size) -> bool {
    pixels > size.width.saturating_mul(size.height) / 2
}

/// Refuses an image that was read with white alive by default, if white turned out to be its
/// background. Such an image is most often black cells on white paper. The error gives the reason
/// in words.
pub fn check_white_is_not_background(white_pixels: u64, size: Size) -> Result<(), String> {
    if is_background(white_pixels, size) {
        return Err(format!(
            "{white_pixels} of its {size} pixels are white, or the brighter colour, so that may be \
             the background"
        ));
    }
    Ok(())
}
