//! Reading and writing a board's cells.

use super::{Board, Cells};
use crate::cells::{Point, Rect, Size, bits};
use crate::error::{Cause, Result};
use crate::store;

impl Board {
    /// Whether a cell is alive. It must be on the board.
    pub fn get(&self, cell: Point) -> Result<bool> {
        self.check_cell(cell)?;
        Ok(self.snapshot().read_rect(Rect::of_cell(cell))?.get(0, 0))
    }

    /// Makes a cell alive or dead, in a commit that rewrites one block. What has settled elsewhere
    /// stays known, so the next step is cheap too. For many cells, use [`write`](Self::write).
    pub fn set(&mut self, cell: Point, alive: bool) -> Result<()> {
        self.check_cell(cell)?;
        self.write(cell, &Cells::from_packed(Size::new(1, 1), [alive.into()])?)
    }

    /// The cells of a rectangle as `rows[y][x]`, each 0 or 1. It must lie on the board, and fit in
    /// the memory budget at a byte per cell.
    pub fn read(&self, rect: Rect) -> Result<Vec<Vec<u8>>> {
        self.check_is_on_board(rect)?;
        self.check_budget(rect, rect.width + rect.width / 8 + 64)?;
        let cells = self.snapshot().read_rect(rect)?;
        let row = |y| (0..rect.width as usize).map(|x| u8::from(cells.get(x, y))).collect();
        Ok((0..rect.height as usize).map(row).collect())
    }

    /// The cells of a rectangle, packed. It must lie on the board, and fit in the memory budget at
    /// a bit per cell.
    pub fn read_packed(&self, rect: Rect) -> Result<Cells> {
        self.check_is_on_board(rect)?;
        self.check_budget(rect, rect.width.div_ceil(64) * 8)?;
        Ok(Cells::from_bitmap(rect.size(), self.snapshot().read_rect(rect)?))
    }

    /// Replaces the rectangle whose top-left is `at` with `cells`, dead ones too, in one commit.
    /// It must lie on the board.
    ///
    /// ```
    /// use lifeband::{Board, Cells, NewBoard, Options, Point, Rect, Size};
    ///
    /// let mut board = Board::in_memory(&NewBoard::new(Size::new(5, 5)), &Options::default())?;
    /// board.write(Point::new(1, 2), &Cells::from_rows(&[[1, 1, 1]])?)?;
    /// board.step(1)?;
    /// assert_eq!(board.read(Rect::new(2, 1, 1, 3))?, [[1], [1], [1]]);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn write(&mut self, at: Point, cells: &Cells) -> Result<()> {
        let rect = Rect::at(at, cells.size());
        self.check_is_on_board(rect)?;
        let (store, context) = self.store()?;
        if rect.is_empty() {
            return Ok(());
        }
        let (facts, grid, mut transaction) = (store.facts(), *store.grid(), store.begin()?);
        let blocks = grid.blocks_over(rect).iter().map(Ok);
        transaction.rewrite(blocks, &context.silenced(), |board, id, block| {
            let shape = grid.shape(id);
            let part = rect.intersection(shape.rect).unwrap_or_default();
            if let Some(old) = board.live_block(id)?.filter(|old| !part.contains(old.bounds())) {
                block.copy_from_slice(&board.read_block(&old)?);
            }
            let (to, from) = ((part.x - shape.rect.x) as usize, (part.x - at.x) as usize);
            for y in part.y..part.bottom() {
                let row = &mut block[(y - shape.rect.y) as usize * shape.stride..];
                bits::set_cells(row, to, part.width as usize, false);
                bits::or_cells(row, to, cells.row((y - at.y) as u64), from, part.width as usize);
            }
            Ok(())
        })?;
        transaction.commit(facts.after_edit())?;
        store::tidy_after_edit(store);
        Ok(())
    }

    fn holds(&self, rect: Rect) -> bool {
        rect.is_in_range() && self.snapshot().grid().extent().contains(rect)
    }

    fn check_cell(&self, cell: Point) -> Result<()> {
        let is_held = self.holds(Rect::of_cell(cell));
        is_held.then_some(()).ok_or_else(|| {
            self.refuse(format!("cell {cell} is not on the board")).because(Cause::OffBoard)
        })
    }

    fn check_is_on_board(&self, rect: Rect) -> Result<()> {
        let refusal = || {
            self.refuse(format_args!("rectangle {rect} is not on the board"))
                .because(Cause::OffBoard)
        };
        self.holds(rect).then_some(()).ok_or_else(refusal)
    }

    fn check_budget(&self, rect: Rect, row_bytes: u64) -> Result<()> {
        let fits = row_bytes.saturating_mul(rect.height) <= self.context.memory();
        fits.then_some(()).ok_or_else(|| {
            self.refuse(format_args!("rectangle {rect} does not fit in the memory budget"))
                .because(Cause::MemoryBudget)
        })
    }
}
