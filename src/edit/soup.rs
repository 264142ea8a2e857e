//! Random boards, which are the same on every machine and in every release.

use super::space;
use crate::cells::{Bitmap, Rect, Size, bits};
use crate::context::{Context, Unit};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, SoupCells};
use crate::store::{BlockShape, Destination, Facts, Header, Store};

/// A way to choose live cells at random.
#[derive(Clone, Copy, Debug)]
pub struct Soup(SoupCells);

impl Soup {
    /// Makes a soup in which each cell lives with probability `density`.
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::usage(format_args!(
                "a density of {density} is not between 0 and 1"
            )));
        }
        Ok(Self(SoupCells::new(density, seed)))
    }

    /// Returns the chance that a cell lives, which is a multiple of 2^-32.
    pub fn density(&self) -> f64 {
        self.0.density()
    }

    /// Makes an unpublished board with this soup in `area`, which must start at 0,0. The live cells
    /// are in state 1, and are the same under every rule.
    pub fn create_board(
        &self,
        destination: Destination,
        header: Header,
        area: Rect,
        context: &Context,
    ) -> Result<Store> {
        let mut board = Store::create(destination, header, context)?;
        if self.density() > 0.0 {
            let least_bytes = space::for_soup(area.size(), self.density(), header.rule);
            board.storage().require_space(least_bytes)?;
            let bytes = space::unpacked_bytes(area.size(), header.rule);
            context.monitor().begin("filling", bytes, Unit::Bytes);
            let mut transaction = board.begin()?;
            let blocks = header.grid.blocks_over(area).iter().map(Ok);
            transaction.rewrite(blocks, context, |_, id, cells| {
                self.fill(header.grid.shape(id), area, cells);
                Ok(())
            })?;
            transaction.commit(Facts::default())?;
        }
        Ok(board)
    }

    /// Returns the cells of the soup in a rectangle of `size` that starts at 0,0.
    pub fn to_bitmap(self, size: Size) -> Bitmap {
        let mut cells = Bitmap::new(size);
        let area = cells.area();
        let shape = BlockShape::of_bitmap(area, &cells);
        self.fill(shape, area, cells.bytes_mut());
        cells
    }

    /// Writes the soup into the part of a block that lies in `area`, which starts at 0,0. `cells`
    /// must start as zeros.
    pub fn fill(&self, shape: BlockShape, area: Rect, cells: &mut [u8]) {
        let Some(part) = shape.rect.intersection(area) else { return };
        let mut words = Vec::new();
        let drawn = self.0.draw(Kernel::usual(), part, &mut words);
        for (row, drawn) in cells.chunks_exact_mut(shape.stride).zip(drawn.rows()) {
            row[..drawn.len()].copy_from_slice(drawn);
            bits::set_cells(row, part.width as usize, drawn.len() * 8 - part.width as usize, false);
        }
    }
}
