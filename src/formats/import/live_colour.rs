//! Which colour of an image stands for a live cell.

use std::str::FromStr;

use crate::cells::Size;
use crate::error::{Error, Result};

/// The colour of the live cells in a PNG, PBM or PGM image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveColour {
    /// Black, or the darker of two colours.
    Black,
    /// White, or the brighter of two colours.
    White,
}

/// Reads `black` or `white`, in either case.
impl FromStr for LiveColour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "black" => Ok(Self::Black),
            "white" => Ok(Self::White),
            _ => Err(Error::usage("expected black or white")),
        }
    }
}

/// Whether a colour that has so many `pixels` is the background of an image of `size`.
pub fn is_background(pixels: u64, size: Size) -> bool {
    pixels > size.width.saturating_mul(size.height) / 2
}

/// Refuses an image that was read with white alive by default, if white turned out to be its
/// background. Such an image is most often black cells on white paper. The error is a cause.
pub fn check_white_is_not_background(white_pixels: u64, size: Size) -> Result<(), String> {
    if is_background(white_pixels, size) {
        return Err(format!(
            "{white_pixels} of its {size} pixels are white, or the brighter colour, so that may be \
             the background"
        ));
    }
    Ok(())
}
