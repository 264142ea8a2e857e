//! Density maps: the live cells in each square of a board.

use std::path::Path;

use super::{Board, Layout};
use crate::cells::{Rect, Size};
use crate::error::{Cause, Error, Result};
use crate::files::OutputFile;
use crate::formats::{self, Format, Stream};
use crate::render::{Frame, MapFormat, count_squares, write_map};

/// The number of live cells in each square of a rectangle, from [`Board::density`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DensityMap {
    layout: Layout,
    counts: Vec<u64>,
}

impl DensityMap {
    /// The cells that it covers.
    pub fn rect(&self) -> Rect {
        self.layout.rect
    }

    /// The number of squares across and down. Neither is 0.
    pub fn size(&self) -> Size {
        self.layout.size
    }

    /// The counts in reading order: that of square `x`, `y` is at `y * size().width + x`.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// The same, to keep.
    pub fn into_counts(self) -> Vec<u64> {
        self.counts
    }
}

impl Board {
    /// Counts the live cells in each square of `cell` by `cell`, in a [rectangle](Self#rectangles)
    /// or on the whole board.
    ///
    /// The squares start at the top-left, so those on the right and at the bottom may be cut short.
    /// An empty plane is one dead cell. The map must fit in half of the memory budget, at 8 bytes
    /// for a square; [`save_density`](Self::save_density) needs no such room.
    ///
    /// ```
    /// use lifeband::{Board, NewBoard, Options, Size};
    ///
    /// let full = NewBoard::new(Size::new(25, 20)).soup(1.0, 0);
    /// let map = Board::in_memory(&full, &Options::default())?.density(None, 10)?;
    /// assert_eq!(map.size(), Size::new(3, 2));
    /// assert_eq!(map.counts(), [100, 100, 50, 100, 100, 50]);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn density(&self, rect: Option<Rect>, cell: u64) -> Result<DensityMap> {
        let frame = Frame::for_map(self.chosen_area(rect)?, cell).map_err(|it| self.refuse(it))?;
        let layout = Layout::of(&frame);
        let squares = layout.size.width * layout.size.height;
        if squares * size_of::<u64>() as u64 > self.context.memory() / 2 {
            return Err(self
                .refuse(format_args!(
                    "a density map of {} squares does not fit in the memory budget; use larger \
                 squares, or save it to a file",
                    layout.size
                ))
                .because(Cause::MemoryBudget));
        }
        let mut counts = Vec::with_capacity(squares as usize);
        count_squares(self.snapshot(), &frame, &self.context, |piece| {
            counts.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(DensityMap { layout, counts })
    }

    /// Writes the map of [`density`](Self::density) to a file, within the memory budget for up to
    /// 2^36 squares.
    ///
    /// The name, or [`Options::output_format`](super::Options::output_format), chooses `.npy` of
    /// `uint64` or `.csv`; `.gz` after either compresses it. `-` is standard output, by default as
    /// CSV. The file appears whole or not at all, and replaces only one of the same format unless
    /// it is [forced](super::Options::force).
    ///
    /// ```
    /// use lifeband::{Board, Options};
    ///
    /// # let directory = tempfile::tempdir().unwrap();
    /// # let path = directory.path().join("map.csv");
    /// Board::load("data/glider.rle", &Options::default())?.save_density(&path, None, 2)?;
    /// assert_eq!(std::fs::read_to_string(&path).unwrap(), "1,1\n2,1\n");
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn save_density(
        &self,
        path: impl AsRef<Path>,
        rect: Option<Rect>,
        cell: u64,
    ) -> Result<Layout> {
        let path = path.as_ref();
        let refuse = |cause: &str| Error::refusal(path, cause);
        let named = self.options.output_format.or_else(|| Format::of_name(path));
        let (format, map_format) = match named {
            Some(Format::Npy) => (Format::Npy, MapFormat::Npy),
            Some(Format::Delimited) => (Format::Delimited, MapFormat::Csv),
            None if OutputFile::is_stdout(path) => (Format::Delimited, MapFormat::Csv),
            _ => return Err(refuse("a density map is written only as .npy or .csv")),
        };
        formats::check_name(path, format)?;
        let reservation = self.reserve_output(path, format, &self.options)?;
        let frame = Frame::for_map(self.chosen_area(rect)?, cell).map_err(|it| refuse(&it))?;
        let stream = Stream::create(path, reservation.replace())?;
        write_map(self.snapshot(), &frame, map_format, stream, &self.context)?;
        Ok(Layout::of(&frame))
    }
}
