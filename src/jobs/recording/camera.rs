//! Pictures of one view, generation after generation.

use std::path::Path;

use crate::cells::Rect;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::jobs::Picture;
use crate::render::Transition;
use crate::render::{Frame, Subject};
use crate::store::Snapshot;

const LEAST_MEMORY: u64 = 8 << 20;

/// A frame that does not move, and its colours.
#[derive(Clone, Copy)]
pub struct Camera {
    pub frame: Frame,
    pub two_bit: bool,
    /// Whether the view was chosen for the user, who has then not asked to leave anything out.
    pub must_show_all_life: bool,
}

impl Camera {
    /// On `view`, with the size and colours of `picture`, for the file that messages call `name`.
    pub fn new(view: Rect, picture: &Picture, name: &Path) -> Result<Self> {
        let frame =
            Frame::for_png(view, picture.width).map_err(|cause| Error::refusal(name, cause))?;
        Ok(Self { frame, two_bit: picture.two_bit, must_show_all_life: false })
    }

    /// Whether a picture of `board` would leave out life that it must show.
    pub fn would_crop(&self, board: &Snapshot) -> bool {
        let is_outside = |life: Rect| !self.frame.view().contains(life);
        self.must_show_all_life && board.info().bbox.is_some_and(is_outside)
    }

    /// Hands `draw` what there is to see of `board`, and the resources to draw it with.
    pub fn shoot(
        &self,
        board: &Snapshot,
        context: &Context,
        draw: impl FnOnce(Subject, &Frame, &Context) -> Result<()>,
    ) -> Result<()> {
        // HashLife keeps its table, which is most of the budget, while a picture is taken.
        let context = &context.within((context.memory() / 4).max(LEAST_MEMORY));
        if !self.two_bit {
            return draw(Subject::Cells(board), &self.frame, context);
        }
        let transition = Transition::new(board, self.frame.view(), context)?;
        draw(Subject::TwoBit(&transition), &self.frame, context)
    }
}
