//! A file of pictures that are shown in turn, in either format.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use super::apng::Apng;
use super::gif::Gif;
use super::{Frame, Subject, palette};
use crate::context::Context;
use crate::error::Result;

const LONGEST_DELAY: Duration = Duration::from_secs(60);

/// A kind of animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilmFormat {
    Gif,
    Png,
}

impl FilmFormat {
    /// The one that a name's extension stands for.
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "png" | "apng" => Some(Self::Png),
            _ => None,
        }
    }

    /// Refuses a delay that it cannot hold, or that players would not keep to.
    pub fn check_delay(self, delay: Duration) -> Result<(), String> {
        // Browsers show a faster GIF at ten frames a second.
        let least = Duration::from_millis(if self == Self::Gif { 20 } else { 1 });
        if (least..=LONGEST_DELAY).contains(&delay) {
            return Ok(());
        }
        Err(format!("its frame delay must be from {least:?} to {LONGEST_DELAY:?}, not {delay:?}"))
    }

    /// Refuses a side, in pixels, that a still picture may have but it may not.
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
    Png(Box<Apng>),
}

impl Film {
    /// Starts one in an empty file. The size and the delay must have passed the format's checks.
    pub fn new(
        format: FilmFormat,
        file: File,
        frame: &Frame,
        two_bit: bool,
        delay: Duration,
    ) -> io::Result<Self> {
        let colours = if two_bit { palette::two_bit_colours() } else { palette::density_colours() };
        Ok(match format {
            FilmFormat::Gif => Self::Gif(Gif::new(file, frame, &colours, delay)?),
            FilmFormat::Png => Self::Png(Apng::new(file, frame, &colours, delay)?.into()),
        })
    }

    /// Adds a picture with the frame and the colours that it was started with.
    pub fn add(
        &mut self,
        subject: Subject,
        frame: &Frame,
        name: &Path,
        context: &Context,
    ) -> Result<()> {
        match self {
            Self::Gif(gif) => gif.add(subject, frame, name, context),
            Self::Png(png) => png.add(subject, frame, name, context),
        }
    }

    /// Ends it, after at least one picture.
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Gif(gif) => gif.finish(),
            Self::Png(png) => png.finish(),
        }
    }
}
