//! Putting the cells of one board onto another.

use super::block_set::BlockSet;
use super::{BlockId, BoardFile, Destination, Header};
use crate::bits;
use crate::context::{Context, Unit};
use crate::error::{Error, Result};
use crate::geometry::{Edge, Point, Rect};
use crate::rule::Rule;

/// How a pattern combines with the cells under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PlaceMode {
    /// Add the pattern's live cells
    #[default]
    Or,
    /// Flip the cells under the pattern's live cells
    Xor,
    /// Replace the pattern's whole rectangle, dead cells too
    Copy,
}

/// A rectangle of this board, and how far the pattern is moved to fill it.
#[derive(Clone, Copy)]
struct Patch {
    target: Rect,
    shift: Point,
}

impl Patch {
    /// The part of the pattern that lands on `target`.
    fn source_of(&self, target: Rect) -> Rect {
        target.shifted(-self.shift.x, -self.shift.y)
    }
}

impl BoardFile {
    /// Puts the top-left of `pattern`'s [view](Self::view) at `at`, in one commit that rewrites only
    /// the blocks under it. The pattern wraps round a torus and enlarges a growing board.
    pub fn place(
        &mut self,
        pattern: &BoardFile,
        at: Point,
        mode: PlaceMode,
        context: &Context,
    ) -> Result<()> {
        let refuse = |cause: String| Error::usage(format!("{}: {cause}", self.path().display()));
        let (view, extent) = (pattern.view(), self.grid().extent());
        if !Rect::at(at, view.size()).is_in_range() {
            return Err(refuse(format!("a pattern at {at} lies more than 2^60 from the origin")));
        }
        let shift = Point::new(at.x - view.x, at.y - view.y);
        let live = pattern.slot.bbox.shifted(shift.x, shift.y);
        let target = if mode == PlaceMode::Copy { Rect::at(at, view.size()) } else { live };
        let size = extent.size();
        match self.grid().edge() {
            Edge::Grow => self.make_room(live, context)?,
            Edge::Dead if extent.contains(live) => {}
            Edge::Dead => {
                return Err(refuse(format!(
                    "the pattern does not fit: its live cells would cover {live}, past the dead \
                     edge of this {size} board; choose another --at"
                )));
            }
            Edge::Torus if target.width > size.width || target.height > size.height => {
                return Err(refuse(format!(
                    "the pattern does not fit: at {} it would overlap itself on this {size} torus",
                    target.size()
                )));
            }
            Edge::Torus => {}
        }
        let patch = |lap: Point| {
            let target = target.shifted(-lap.x, -lap.y).intersection(self.grid().extent())?;
            Some(Patch { target, shift: Point::new(shift.x - lap.x, shift.y - lap.y) })
        };
        let patches: Vec<Patch> = self.repeats(target).filter_map(patch).collect();
        self.apply(pattern, &patches, mode, context)?;
        self.set_lineage(0);
        self.commit(self.slot.generation)
    }

    /// Fills this new board with the cells of `area` on `source`, moved by `shift`, and commits it
    /// at the source's generation. The area must land on the board.
    pub fn fill_from(
        &mut self,
        source: &BoardFile,
        area: Rect,
        shift: Point,
        context: &Context,
    ) -> Result<()> {
        let patch = Patch { target: area.shifted(shift.x, shift.y), shift };
        self.apply(source, &[patch], PlaceMode::Or, context)?;
        self.commit(source.slot.generation)
    }

    /// A scratch board under `rule` with the cells of `window`, which may reach a little beyond this
    /// board: there it shows the other side of a torus, and otherwise dead cells.
    pub fn excerpt(&self, window: Rect, rule: Rule, context: &Context) -> Result<Self> {
        let area = Rect::at(Point::default(), window.size());
        let header = Header::covering(area, rule, Edge::Dead)
            .map_err(|cause| Error::data(self.path(), cause))?;
        let extent = self.grid().extent();
        let patch = |lap: Point| {
            let shift = Point::new(lap.x - window.x, lap.y - window.y);
            Some(Patch { target: extent.shifted(shift.x, shift.y).intersection(area)?, shift })
        };
        let patches: Vec<Patch> = self.repeats(window).filter_map(patch).collect();
        let mut excerpt = Self::create(Destination::Scratch, header, context)?;
        excerpt.apply(self, &patches, PlaceMode::Or, context)?;
        excerpt.commit(self.slot.generation)?;
        Ok(excerpt)
    }

    /// How far the board is shifted each time that it appears in `area`. Only a torus repeats.
    pub fn repeats(&self, area: Rect) -> impl Iterator<Item = Point> + use<> {
        let (extent, wraps) = (self.grid().extent(), self.grid().edge() == Edge::Torus);
        let shifts = move |start: i64, end: i64, side: u64| {
            let side = side as i64;
            let laps =
                if wraps { start.div_euclid(side)..=(end - 1).div_euclid(side) } else { 0..=0 };
            laps.map(move |lap| lap * side)
        };
        shifts(area.y, area.bottom(), extent.height).flat_map(move |y| {
            shifts(area.x, area.right(), extent.width).map(move |x| Point::new(x, y))
        })
    }

    /// Rewrites the blocks that `patches` can change.
    fn apply(
        &mut self,
        pattern: &BoardFile,
        patches: &[Patch],
        mode: PlaceMode,
        context: &Context,
    ) -> Result<()> {
        let mut blocks = BlockSet::new(*self.grid());
        for patch in patches {
            for block in pattern.blocks_alive_in(patch.source_of(patch.target)) {
                let landing = block?.bounds().shifted(patch.shift.x, patch.shift.y);
                let landing = landing.intersection(patch.target).unwrap_or_default();
                self.grid().blocks_over(landing).iter().for_each(|id| _ = blocks.insert(id));
            }
            if mode == PlaceMode::Copy {
                for block in self.blocks_alive_in(patch.target) {
                    blocks.insert(block?.id);
                }
            }
        }
        let bytes = blocks.iter().map(|id| self.grid().shape(id).bytes as u64).sum();
        // A board with live blocks may already own the space of their spare planes.
        if self.slot.live_blocks == 0 {
            self.storage.require_space(bytes)?;
        }
        context.monitor().begin("copying", bytes, Unit::Bytes);
        self.rewrite_blocks(blocks.iter().map(Ok), context, |board, id, cells| {
            if let Some(old) = board.live_block(id)? {
                cells.copy_from_slice(&board.read_block(&old)?);
            }
            patches.iter().try_for_each(|patch| board.patch_block(id, cells, pattern, patch, mode))
        })
    }

    fn patch_block(
        &self,
        id: BlockId,
        cells: &mut [u8],
        pattern: &BoardFile,
        patch: &Patch,
        mode: PlaceMode,
    ) -> Result<()> {
        let shape = self.grid().shape(id);
        let Some(part) = patch.target.intersection(shape.rect) else { return Ok(()) };
        let source = pattern.read_rect(patch.source_of(part))?;
        let (left, width) = ((part.x - shape.rect.x) as usize, part.width as usize);
        let rows = cells.chunks_exact_mut(shape.stride).skip((part.y - shape.rect.y) as usize);
        let mut flips = vec![0; shape.stride];
        for (y, row) in rows.take(part.height as usize).enumerate() {
            match mode {
                PlaceMode::Or => bits::or_cells(row, left, source.row(y), 0, width),
                PlaceMode::Copy => {
                    bits::set_cells(row, left, width, false);
                    bits::or_cells(row, left, source.row(y), 0, width);
                }
                PlaceMode::Xor => {
                    flips.fill(0);
                    bits::or_cells(&mut flips, left, source.row(y), 0, width);
                    row.iter_mut().zip(&flips).for_each(|(byte, flip)| *byte ^= flip);
                }
            }
        }
        Ok(())
    }
}
