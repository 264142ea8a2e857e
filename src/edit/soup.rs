//! Random boards. Each cell depends only on the seed, the density and its own place, so the same
//! soup comes out on every machine, in any order, and in every release.

use super::space;
use crate::cells::bits::low_bits;
use crate::cells::{Bitmap, Rect, Size, split_mix};
use crate::context::{Context, Unit};
use crate::error::{Error, Result};
use crate::store::{BlockShape, Destination, Facts, Header, Store};

/// A way to choose live cells at random.
#[derive(Clone, Copy, Debug)]
pub struct Soup {
    /// A cell lives if its 32-bit random number is below this.
    threshold: u64,
    seed: u64,
}

impl Soup {
    /// The threshold at which every cell lives.
    const CERTAIN: u64 = 1 << 32;

    /// Makes a soup in which each cell lives with probability `density`.
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::usage(format_args!(
                "a density of {density} is not between 0 and 1"
            )));
        }
        Ok(Self { threshold: (density * Self::CERTAIN as f64).round() as u64, seed })
    }

    /// Returns the chance that a cell lives, which is a multiple of 2^-32.
    pub fn density(&self) -> f64 {
        self.threshold as f64 / Self::CERTAIN as f64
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
        if self.threshold > 0 {
            board.storage().require_space(space::for_soup(
                area.size(),
                self.density(),
                header.rule,
            ))?;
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

    /// Writes the soup into the part of a block that lies in `area`. `cells` must start as zeros.
    pub fn fill(&self, shape: BlockShape, area: Rect, cells: &mut [u8]) {
        let Some(part) = shape.rect.intersection(area) else { return };
        for (y, row) in (part.y..part.bottom()).zip(cells.chunks_exact_mut(shape.stride)) {
            let row_state = split_mix(split_mix(self.seed, 0), y as u64);
            for (x, word) in (part.x..part.right()).step_by(64).zip(row.as_chunks_mut().0) {
                let inside = low_bits((part.right() - x) as usize);
                *word = (self.word(split_mix(row_state, x as u64 / 64)) & inside).to_le_bytes();
            }
        }
    }

    /// Returns 64 random cells of the soup, by comparing 64 random numbers with the threshold at
    /// once. The `n`th random word that is made from `state` holds bit `n` of each number, counted
    /// from the top. About eight such words decide all the comparisons.
    fn word(&self, state: u64) -> u64 {
        if self.threshold == Self::CERTAIN {
            return u64::MAX;
        }
        let mut below = 0;
        let mut tied = u64::MAX;
        let mut rest = self.threshold as u32;
        let mut n = 0;
        while rest != 0 && tied != 0 {
            let draw = split_mix(state, n);
            let threshold_bit = (rest.cast_signed() >> 31) as u64;
            below |= tied & !draw & threshold_bit;
            tied &= !(draw ^ threshold_bit);
            rest <<= 1;
            n += 1;
        }
        below
    }
}
