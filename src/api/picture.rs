//! Pictures of a board, as PNG.

use std::io::{self, Write};
use std::path::Path;

use super::{Board, Layout};
use crate::cells::Rect;
use crate::context::Context;
use crate::engine;
use crate::error::{Cause, Error, Result};
use crate::files::OutputFile;
use crate::formats::{self, Format};
use crate::render::{Frame, Subject, Transition, write_png};
use crate::store::Snapshot;

/// A picture to [draw](Board::picture). The default is of the whole board, at a size that suits a
/// screen.
///
/// Zoomed in, each cell is a crisp square. Zoomed out, colour is density, on one scale for every
/// picture: indigo for a trace of life, blue to green for ash, then yellow and white.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub(super) rect: Option<Rect>,
    pub(super) width: Option<u32>,
    pub(super) two_bit: bool,
}

impl Picture {
    /// Of this [rectangle](Board#rectangles) only.
    #[must_use]
    pub fn rect(self, rect: impl Into<Option<Rect>>) -> Self {
        Self { rect: rect.into(), ..self }
    }

    /// Exactly so many pixels wide. The height keeps the proportions.
    #[must_use]
    pub fn width(self, pixels: impl Into<Option<u32>>) -> Self {
        Self { width: pixels.into(), ..self }
    }

    /// Coloured by what the next generation does: white survives, blue is born and orange dies.
    /// That generation goes to the scratch directory, and the board is not changed.
    #[must_use]
    pub fn two_bit(self, two_bit: bool) -> Self {
        Self { two_bit, ..self }
    }
}

impl Board {
    /// The bytes of a PNG. They must fit in the memory budget, where
    /// [`save_picture`](Self::save_picture) needs no such room.
    ///
    /// ```
    /// use lifeband::{Board, Options, Picture};
    ///
    /// let gun = Board::load("data/gosper-gun.rle", &Options::default())?;
    /// let png = gun.picture(&Picture::default().width(360).two_bit(true))?;
    /// assert!(png.starts_with(b"\x89PNG"));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn picture(&self, picture: &Picture) -> Result<Vec<u8>> {
        let mut png = BoundedBytes { bytes: Vec::new(), board: self };
        self.draw(picture, &mut png, self.name(), &self.context)?;
        Ok(png.bytes)
    }

    /// Writes a PNG within the memory budget for up to 2^36 pixels.
    ///
    /// `-` is standard output. The file appears whole or not at all, and replaces only a PNG
    /// unless it is [forced](super::Options::force).
    ///
    /// ```
    /// use lifeband::{Board, Options, Picture, Rect, Size};
    ///
    /// # let directory = tempfile::tempdir().unwrap();
    /// # let path = directory.path().join("glider.png");
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let picture = Picture::default().rect(Rect::new(-2, -1, 10, 5)).width(200);
    /// assert_eq!(glider.save_picture(&path, &picture)?.size, Size::new(200, 100));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn save_picture(&self, path: impl AsRef<Path>, picture: &Picture) -> Result<Layout> {
        let path = path.as_ref();
        formats::check_uncompressed_name(path, Format::Png)?;
        let reservation = self.reserve_output(path, Format::Png, &self.options)?;
        let mut output = OutputFile::replacing(path, reservation.replace())?;
        let name = output.name().to_owned();
        let layout = self.draw(picture, &mut output, &name, &self.context.scratch_beside(path))?;
        output.finish()?;
        Ok(layout)
    }

    fn draw(
        &self,
        picture: &Picture,
        output: &mut dyn Write,
        name: &Path,
        context: &Context,
    ) -> Result<Layout> {
        let board = self.snapshot();
        let mut view = self.chosen_area(picture.rect)?;
        // The whole of an infinite board includes the births just outside its live cells.
        let may_widen = picture.rect.is_none() && board.grid().topology().is_endless();
        let widened =
            if may_widen { board.info().surface().around(view.inflated(1)) } else { view };
        let transition =
            picture.two_bit.then(|| transition_of(board, widened, context)).transpose()?;
        if let Some(transition) = transition.as_ref().filter(|_| may_widen) {
            view = view.union(transition.changed_area());
        }

        let frame =
            Frame::for_png(view, picture.width).map_err(|cause| Error::refusal(name, cause))?;
        let subject = transition.as_ref().map_or(Subject::Cells(board), Subject::TwoBit);
        write_png(subject, &frame, output, name, context)?;
        Ok(Layout::of(&frame))
    }
}

/// What the next generation does to `view`. Analysis does not know the engine, so they meet here.
pub fn transition_of<'a>(
    board: &'a Snapshot,
    view: Rect,
    context: &Context,
) -> Result<Transition<'a>> {
    Transition::new(board, view, context, |next| engine::advance(next, 1, context))
}

/// A PNG's length is known only as it is written, so that is when the budget is checked.
struct BoundedBytes<'a> {
    bytes: Vec<u8>,
    board: &'a Board,
}

impl Write for BoundedBytes<'_> {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if (self.bytes.len() + more.len()) as u64 > self.board.context.memory() {
            let cause = "the picture does not fit in the memory budget; save it to a file";
            return Err(io::Error::other(self.board.refuse(cause).because(Cause::MemoryBudget)));
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
