//! Filling a new board with cells that arrive in any order, in bounded memory. This is called
//! *painting* the board.
//!
//! Each block collects *strokes*: pieces of its rows. When painting moves on to a lower row of
//! blocks, the strokes become blocks. If a row is too wide for that, they wait in free pages of the
//! board's own file. So cells that come in reading order make each block exactly once.

use std::collections::HashMap;
use std::ops::Range;

use byteorder::{ByteOrder, LittleEndian};

use crate::context::Context;
use crate::error::Result;
use crate::store::{
    Activity, BlockId, Facts, FieldReader, FieldWriter, Notes, PAGE, Snapshot, Span, Transaction,
    row_buffer_bytes,
};

/// The size of the heading of a stroke, which is a buffered piece of one row of a block. Four bytes
/// give the piece's offset in the block's bytes, and two give its length.
const STROKE_HEADING: usize = 6;
/// The size of the link that starts a block's spilled strokes. It holds the start and the end of
/// the strokes that were spilled before them.
const LINK_BYTES: usize = 2 * size_of::<u64>();
/// The memory that each block with buffered cells takes, besides those cells.
const PENDING_BLOCK_BYTES: usize = 160;

/// Collects the cells of a new board, and writes them as its first commit.
pub struct BoardPainter<'s> {
    transaction: Transaction<'s>,
    context: &'s Context,
    pending: Vec<PendingBlock>,
    /// The position of each block in `pending`.
    positions: HashMap<BlockId, usize>,
    /// The position in `pending` after the block that last received cells. The next cells most
    /// likely belong to the block at this position.
    next: usize,
    /// The lowest row of blocks that has received cells so far.
    lowest_row: i64,
    /// The bytes of buffered pieces of rows (strokes) that are in memory.
    stroke_bytes: usize,
    /// The most bytes that the buffered cells and the list of their blocks may take together.
    budget: usize,
    /// The pages of the file that hold buffered cells for which memory had no room.
    spilled: Vec<Range<u64>>,
}

/// A block of the new board that has received cells, and has not been written yet.
struct PendingBlock {
    id: BlockId,
    stride: usize,
    /// The bytes in one plane of the block.
    plane_bytes: usize,
    /// The pieces of rows that the block has received, each after a heading of [`STROKE_HEADING`]
    /// bytes.
    strokes: Vec<u8>,
    /// The bytes of the file to which this block's buffered cells were last moved to free memory.
    /// Those bytes start with the range of the move before, so the moves form a chain.
    earlier: Range<u64>,
}

impl<'s> BoardPainter<'s> {
    /// Starts collecting the cells of a new board. Fails at once if `bytes` of cells will not fit
    /// on the disk.
    pub fn new(transaction: Transaction<'s>, bytes: u64, context: &'s Context) -> Result<Self> {
        transaction.require_space(bytes)?;
        Ok(Self {
            transaction,
            context,
            pending: Vec::new(),
            positions: HashMap::new(),
            next: 0,
            lowest_row: i64::MIN,
            stroke_bytes: 0,
            budget: row_buffer_bytes(u64::MAX, context.memory()).min(64 << 20),
            spilled: Vec::new(),
        })
    }

    /// Adds the set cells of `span`, which must lie on the board, to one `plane` of the board.
    #[inline]
    pub fn paint(&mut self, plane: usize, span: Span) -> Result<()> {
        let grid = *self.transaction.base().grid();
        debug_assert!(grid.extent().contains(span.rect()));
        let size = grid.block_size();
        let mut id = grid.block_at(span.start);
        let mut x = (span.start.x - id.column * size.width as i64) as usize;
        let y = (span.start.y - id.row * size.height as i64) as usize;
        self.make_room(id.row)?;

        // Cut this stretch of a row at the sides of blocks, and buffer each piece that has live
        // cells with its block.
        let mut done = 0;
        while done < span.length {
            let piece = span.slice(done..span.length.min(done + size.width as usize - x));
            if !piece.is_dead() {
                let position = self.position_of(id);
                let length = (x % 8 + piece.length).div_ceil(8);
                let PendingBlock { strokes, stride, plane_bytes, .. } = &mut self.pending[position];
                strokes.extend(((plane * *plane_bytes + y * *stride + x / 8) as u32).to_le_bytes());
                strokes.extend((length as u16).to_le_bytes());
                let start = strokes.len();
                strokes.resize(start + length, 0);
                piece.or_into(&mut strokes[start..], x % 8);
                self.stroke_bytes += STROKE_HEADING + length;
            }
            done += piece.length;
            x = 0;
            id.column += 1;
        }
        Ok(())
    }

    /// Writes the cells that are still buffered, and commits the board at `generation` with
    /// `notes`.
    pub fn finish(mut self, generation: u64, notes: &Notes) -> Result<()> {
        self.write_blocks()?;
        self.transaction.set_notes(notes)?;
        self.transaction.commit(Facts { generation, ..Facts::default() })
    }

    /// Returns where a block is in the list of blocks that wait to be written. A block that is not
    /// in the list yet is added.
    #[inline]
    fn position_of(&mut self, id: BlockId) -> usize {
        if self.pending.get(self.next).is_none_or(|block| block.id != id) {
            self.next = *self.positions.entry(id).or_insert_with(|| {
                let shape = self.transaction.base().grid().shape(id);
                self.pending.push(PendingBlock {
                    id,
                    stride: shape.stride,
                    plane_bytes: shape.bytes,
                    strokes: Vec::new(),
                    earlier: 0..0,
                });
                self.pending.len() - 1
            });
        }
        self.next += 1;
        self.next - 1
    }

    /// Keeps the buffered cells within the memory budget, before more are added in this `row` of
    /// blocks. They are written as blocks when the input moves on to a lower row, or when too many
    /// blocks are waiting. If only the cells are too many, they are spilled to free pages of the
    /// file.
    #[inline]
    fn make_room(&mut self, row: i64) -> Result<()> {
        /// Fewer bytes of buffered pieces of rows than this are not worth waking the threads for.
        const WORTH_WRITING: usize = 1 << 20;
        let has_moved_on = row > self.lowest_row;
        self.lowest_row = self.lowest_row.max(row);
        if has_moved_on && (self.stroke_bytes >= WORTH_WRITING || !self.spilled.is_empty())
            || self.pending.len() * PENDING_BLOCK_BYTES > self.budget / 2
        {
            self.write_blocks()
        } else if self.stroke_bytes > self.budget / 2 {
            self.spill()
        } else {
            Ok(())
        }
    }

    /// Frees memory by moving all the buffered pieces of rows to free pages of the file. They are
    /// read back when their blocks are written.
    fn spill(&mut self) -> Result<()> {
        let mut log = FieldWriter::default();
        let mut places = Vec::new();
        for (position, block) in
            self.pending.iter_mut().enumerate().filter(|(_, block)| !block.strokes.is_empty())
        {
            let start = log.0.len() as u64;
            log.u64(block.earlier.start)
                .u64(block.earlier.end)
                .bytes(&std::mem::take(&mut block.strokes));
            places.push((position, start..log.0.len() as u64));
        }
        log.0.resize(log.0.len().next_multiple_of(PAGE), 0);
        let page = self.transaction.writer().write_pages(&log.0)?;
        self.spilled.push(page..page + (log.0.len() / PAGE) as u64);
        let offset = page * PAGE as u64;
        for (position, Range { start, end }) in places {
            self.pending[position].earlier = offset + start..offset + end;
        }
        self.stroke_bytes = 0;
        Ok(())
    }

    /// Writes every block that has buffered cells, and frees the pages to which such cells were
    /// spilled.
    fn write_blocks(&mut self) -> Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.sort_unstable_by_key(|block| block.id);
        self.positions.clear();
        self.stroke_bytes = 0;
        for batch in pending.chunks(256) {
            // Cells that do not come in reading order can return to a block that was written
            // already, so its earlier cells are read first.
            let with_past = |block: &'_ PendingBlock| self.transaction.recorded(block.id);
            let past: Vec<_> = batch.iter().map(with_past).collect::<Result<_>>()?;
            self.transaction.write_each(
                batch.iter().zip(&past).map(Ok),
                self.context,
                |writer, (block, past), cells| {
                    cells.clear();
                    if let Some(past) = past {
                        cells.extend(writer.base().read_block(past)?.all_planes());
                    }
                    cells.resize(writer.base().grid().shape(block.id).all_bytes(), 0);
                    block.draw(writer.base(), cells)?;
                    writer.write(block.id, cells, Activity::default())
                },
            )?;
            let replaced = past.into_iter().filter_map(|past| past?.stored.extent());
            for extent in replaced {
                self.transaction.writer().release(extent.pages());
            }
        }
        for pages in self.spilled.drain(..) {
            self.transaction.writer().release(pages);
        }
        Ok(())
    }
}

impl PendingBlock {
    /// Sets in `cells` every live cell that this block has received, both those that are buffered
    /// in memory and those that were spilled to the file of `board`.
    fn draw(&self, board: &Snapshot, cells: &mut [u8]) -> Result<()> {
        draw_strokes(&self.strokes, cells);
        let mut earlier = self.earlier.clone();
        let mut bytes = Vec::new();
        while !earlier.is_empty() {
            bytes.resize((earlier.end - earlier.start) as usize, 0);
            board.storage().read_at(earlier.start, &mut bytes)?;
            let mut fields = FieldReader::new(&bytes);
            earlier = fields.u64()..fields.u64();
            draw_strokes(&bytes[LINK_BYTES..], cells);
        }
        Ok(())
    }
}

/// Sets the live cells of buffered pieces of rows in the `cells` of their block. Each piece in
/// `strokes` is an offset in the block, a length, and that many bytes of cells.
fn draw_strokes(mut strokes: &[u8], cells: &mut [u8]) {
    while let Some((heading, rest)) = strokes.split_first_chunk::<STROKE_HEADING>() {
        let start = LittleEndian::read_u32(heading) as usize;
        let (stroke, later) = rest.split_at(LittleEndian::read_u16(&heading[4..]).into());
        for (byte, new) in cells[start..].iter_mut().zip(stroke) {
            *byte |= new;
        }
        strokes = later;
    }
}
