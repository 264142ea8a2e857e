//! Pictures of a board, as PNG.

use std::io::{self, Write};
use std::path::Path;

use crate::cells::Rect;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::jobs::target::{Content, Target};
use crate::jobs::{Layout, OpenBoard};
use crate::render::{Frame, Subject, Transition, write_png};

/// A picture to [draw](crate::Board::picture). The default is of the whole board, at a size that
/// suits a screen.
///
/// Zoomed in, each cell is a crisp square. Zoomed out, colour is density, on one scale for every
/// picture: indigo for a trace of life, blue to green for ash, then yellow and white. Under a rule
/// with more than two states, a dying cell fades down that scale with age, and counts as that much
/// of a live one.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub(crate) rect: Option<Rect>,
    pub(crate) width: Option<u32>,
    pub(crate) two_bit: bool,
}

impl Picture {
    /// Draws only this [rectangle](crate::Board#rectangles).
    #[must_use]
    pub fn rect(self, rect: impl Into<Option<Rect>>) -> Self {
        Self { rect: rect.into(), ..self }
    }

    /// Makes the picture exactly this many pixels wide. The height keeps the proportions.
    #[must_use]
    pub fn width(self, pixels: impl Into<Option<u32>>) -> Self {
        Self { width: pixels.into(), ..self }
    }

    /// Sets whether to colour the cells by what the next generation does to them: white survives,
    /// blue is born and orange dies, and a cell that is dying already is a dimmer orange. The board
    /// is not changed.
    #[must_use]
    pub fn two_bit(self, two_bit: bool) -> Self {
        Self { two_bit, ..self }
    }

    /// Refuses a picture of `board` that cannot be drawn within the memory of `context`.
    pub(crate) fn check_memory(&self, board: &OpenBoard, context: &Context) -> Result<()> {
        if !self.two_bit || Transition::fits_in_memory(board.snapshot(), context)? {
            return Ok(());
        }
        let rule = board.info().rule;
        let reason = format_args!(
            "a picture of births and deaths under {rule} does not fit in the memory budget"
        );
        Err(board.refuse(reason).because(Cause::MemoryBudget))
    }
}

/// Returns the bytes of a PNG of the board, which must fit in the memory budget.
pub fn picture(board: &OpenBoard, picture: &Picture) -> Result<Vec<u8>> {
    let mut png = BoundedBytes { bytes: Vec::new(), board };
    draw(board, picture, &mut png, board.name(), &board.context)?;
    Ok(png.bytes)
}

/// Writes a PNG of the board to `path`.
pub fn save_picture(board: &OpenBoard, path: &Path, picture: &Picture) -> Result<Layout> {
    let mut target = Target::new(path, Content::Picture, &board.options)?;
    target.reserve(&[board])?;
    let mut output = target.open_file()?;
    let name = output.name().to_owned();
    let layout = draw(board, picture, &mut output, &name, &board.context.scratch_beside(path))?;
    output.finish()?;
    Ok(layout)
}

/// Writes the PNG to `output`, which messages call `name`.
fn draw(
    board: &OpenBoard,
    picture: &Picture,
    output: &mut dyn Write,
    name: &Path,
    context: &Context,
) -> Result<Layout> {
    picture.check_memory(board, context)?;
    let mut view = board.chosen_area(picture.rect)?;
    let board = board.snapshot();
    // The whole of an infinite board includes the births just outside its live cells.
    let may_widen = picture.rect.is_none() && board.grid().topology().is_endless();
    let transition = if !picture.two_bit {
        None
    } else if may_widen {
        let info = board.info();
        let reach = view.inflated(info.rule.range().into());
        let transition = Transition::new(board, info.topology().around(reach), context)?;
        view = view.union(transition.outer_births());
        Some(transition)
    } else {
        Some(Transition::new(board, view, context)?)
    };

    let frame =
        Frame::for_png(view, picture.width).map_err(|reason| Error::refusal(name, reason))?;
    let subject = transition.as_ref().map_or(Subject::Cells(board), Subject::TwoBit);
    write_png(subject, &frame, output, name, context)?;
    Ok(Layout::of(&frame))
}

/// A buffer that refuses to outgrow the memory budget. A PNG's length is known only as it is
/// written, so the budget cannot be checked beforehand.
struct BoundedBytes<'a> {
    bytes: Vec<u8>,
    board: &'a OpenBoard,
}

impl Write for BoundedBytes<'_> {
    /// Appends bytes of the PNG, or fails if they would take it past the memory budget.
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if (self.bytes.len() + more.len()) as u64 > self.board.context.memory() {
            let reason = "the picture does not fit in the memory budget; save it to a file";
            return Err(io::Error::other(self.board.refuse(reason).because(Cause::MemoryBudget)));
        }
        self.bytes.write(more)
    }

    /// Does nothing, because the bytes are only kept in memory.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
