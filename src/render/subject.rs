//! What a picture is of, and the colour of each of its pixels.

use super::counts::{Bins, bytes_to_draw};
use super::painter::Painter;
use super::{Frame, Transition, palette};
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::Snapshot;

/// What a picture is of.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The density of a board's live cells, in which dying cells weigh less.
    Cells(&'a Snapshot),
    /// The survivals, births and deaths in the step to the next generation.
    TwoBit(&'a Transition<'a>),
}

impl<'a> Subject<'a> {
    /// Returns the board that the picture shows.
    fn board(self) -> &'a Snapshot {
        match self {
            Self::Cells(board) => board,
            Self::TwoBit(transition) => transition.board(),
        }
    }

    /// Returns the picture's palette.
    pub fn colours(self) -> Vec<palette::Colour> {
        palette::colours(matches!(self, Self::TwoBit(_)))
    }

    /// Colours one piece of the picture. Returns a palette index for each of `bins`, which are the
    /// groups of cells that share a colour, in reading order.
    pub fn shade(self, bins: &Bins, context: &Context) -> Result<Vec<u8>> {
        match self {
            Self::Cells(board) => {
                Ok(bins.densities(board, context)?.map(palette::density_index).collect())
            }
            Self::TwoBit(transition) => transition.shade(bins, context),
        }
    }

    /// Paints the picture, and reports progress. `take` receives the palette indexes of the pixels
    /// in reading order, a row or part of one at a time, with the column of its first pixel. The
    /// picture's size does not affect the memory that this takes.
    pub fn paint(
        self,
        frame: &Frame,
        context: &Context,
        mut take: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let counts_per_bin = match self {
            Self::Cells(_) => 1,
            Self::TwoBit(transition) => transition.counts_per_bin(),
        };
        let painter = Painter::new(*frame, counts_per_bin, context);
        let mut to_read = 0;
        for (bins, ..) in painter.pieces() {
            to_read += bytes_to_draw(self.board(), bins.cells())?;
        }
        let pixels = frame.pixels().width * frame.pixels().height;
        context.monitor().begin("rendering", to_read + pixels, Unit::Bytes);
        painter.paint(
            |bins| self.shade(bins, context),
            |column, shades| {
                context.monitor().advance(shades.len() as u64);
                take(column, shades)
            },
        )
    }
}
