//! An animation: a GIF or PNG file of pictures that are shown in turn.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use super::gif::Gif;
use super::{Frame, Subject, palette, still};
use crate::context::Context;
use crate::error::{IoContext, Result};
use crate::formats::ApngEncoder;

const LONGEST_DELAY: Duration = Duration::from_secs(60);

/// A kind of animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilmFormat {
    Gif,
    Png,
}

impl FilmFormat {
    /// Returns the format that the extension of `path` stands for.
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "png" | "apng" => Some(Self::Png),
            _ => None,
        }
    }

    /// Refuses a delay between frames that the format cannot hold, or that players would not keep
    /// to.
    pub fn check_delay(self, delay: Duration) -> Result<(), String> {
        // Browsers show a faster GIF at ten frames a second.
        let least = Duration::from_millis(if self == Self::Gif { 20 } else { 1 });
        if (least..=LONGEST_DELAY).contains(&delay) {
            return Ok(());
        }
        Err(format!("its frame delay must be from {least:?} to {LONGEST_DELAY:?}, not {delay:?}"))
    }

    /// Refuses a side, in pixels, that a still picture may have but that is too long for this
    /// format.
    pub fn check_side(self, side: u64) -> Result<(), String> {
        if self == Self::Gif && side > u16::MAX.into() {
            return Err(format!(
                "a side of {side} pixels is too long for a GIF, whose limit is 65535; use a \
                 smaller width, or a .png"
            ));
        }
        Ok(())
    }
}

/// An animation that is being written. It holds no frame in memory.
pub enum Film {
    Gif(Gif),
    Png(Box<ApngEncoder>),
}

impl Film {
    /// Starts an animation in an empty file. The size and the delay must have passed the format's
    /// checks. With `two_bit`, its pictures must show births and deaths.
    pub fn new(
        format: FilmFormat,
        file: File,
        frame: &Frame,
        two_bit: bool,
        delay: Duration,
    ) -> io::Result<Self> {
        let colours = palette::colours(two_bit);
        Ok(match format {
            FilmFormat::Gif => Self::Gif(Gif::new(file, frame, &colours, delay)?),
            FilmFormat::Png => {
                Self::Png(ApngEncoder::new(file, frame.pixels(), &colours, delay)?.into())
            }
        })
    }

    /// Adds a picture of `subject`. The frame's size and the kind of subject must be those that the
    /// animation was started with. Messages call the file `name`.
    pub fn add(
        &mut self,
        subject: Subject,
        frame: &Frame,
        name: &Path,
        context: &Context,
    ) -> Result<()> {
        match self {
            Self::Gif(gif) => gif.add(subject, frame, name, context),
            Self::Png(png) => {
                let pixels = png.start_frame(still::compression(frame)).or_cannot("write", name)?;
                still::write_pixels(subject, frame, pixels, name, context)
            }
        }
    }

    /// Ends the file, which must have at least one picture.
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Gif(gif) => gif.finish(),
            Self::Png(png) => png.finish(),
        }
    }
}
