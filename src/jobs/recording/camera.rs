//! Drawing the same view of a board at one generation after another.

use std::path::Path;

use crate::cells::Rect;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::jobs::Picture;
use crate::render::{Frame, Subject, Transition};
use crate::store::Snapshot;

/// The smallest memory budget, in bytes, with which a picture is drawn.
const LEAST_MEMORY: u64 = 8 << 20;

/// The fixed view, size and colours of a series of pictures.
#[derive(Clone, Copy)]
pub struct Camera {
    pub frame: Frame,
    pub two_bit: bool,
    /// Whether the view was chosen automatically. The user has then not asked to leave any live
    /// cell out.
    pub must_show_all_life: bool,
}

impl Camera {
    /// Sets up a series of pictures of `view`, with the size and colours of `picture`. Errors call
    /// the file `name`.
    pub fn new(view: Rect, picture: &Picture, name: &Path) -> Result<Self> {
        let frame =
            Frame::for_png(view, picture.width).map_err(|reason| Error::refusal(name, reason))?;
        Ok(Self { frame, two_bit: picture.two_bit, must_show_all_life: false })
    }

    /// Returns whether a picture of `board` would leave out live cells that it must show.
    pub fn would_crop(&self, board: &Snapshot) -> bool {
        let is_outside = |life: Rect| !self.frame.view().contains(life);
        self.must_show_all_life && board.info().bbox.is_some_and(is_outside)
    }

    /// Calls `draw` with the cells or the two-bit changes of `board`, the frame, and the resources
    /// to draw with.
    pub fn capture(
        &self,
        board: &Snapshot,
        context: &Context,
        draw: impl FnOnce(Subject, &Frame, &Context) -> Result<()>,
    ) -> Result<()> {
        let context = &share_for_drawing(context);
        if !self.two_bit {
            return draw(Subject::Cells(board), &self.frame, context);
        }
        let transition = Transition::new(board, self.frame.view(), context)?;
        draw(Subject::TwoBit(&transition), &self.frame, context)
    }
}

/// Returns the part of a job's resources with which a picture is drawn. HashLife keeps its table,
/// which is most of the budget, while a picture is taken.
pub fn share_for_drawing(context: &Context) -> Context {
    context.within((context.memory() / 4).max(LEAST_MEMORY))
}
