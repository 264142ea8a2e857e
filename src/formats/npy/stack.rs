//! Reads a `.npy` file of three dimensions, which is a stack of boards, as a stream of cells.

use super::header::ArrayHeader;
use super::stack_items::StackItems;
use crate::cells::{Bitmap, Size, StackShape};
use crate::context::{Monitor, Silent};
use crate::error::{Error, Result};
use crate::formats::import::{Scanner, check_compressed_size};
use crate::formats::{Format, Importer};
use crate::rule::Rule;

/// The most bytes of items that are packed at a time. Items of any size then fill whole words.
const PIECE_BYTES: usize = 1 << 16;
/// The number of cells that [`StackReader::for_each_piece`] hands over at a time.
const PIECE_CELLS: u64 = 1 << 20;

/// Returns the shape of the stack that `input` holds, or `None` if it is not a stack.
pub fn stack_shape(input: &Importer) -> Result<Option<StackShape>> {
    if !matches!(input.format(), Format::Npy | Format::Npz) {
        return Ok(None);
    }
    Ok(ArrayHeader::read(&mut input.scanner(&Silent))?.stack_shape())
}

/// Reads the cells of a stack once, in the order in which they are stored.
pub struct StackReader<'a> {
    scanner: Scanner<'a>,
    items: StackItems,
    /// The length of each axis of the array, with any extra ones of length 1.
    axes: Vec<u64>,
    /// The number of items that have been read.
    position: u64,
}

impl<'a> StackReader<'a> {
    /// Reads the header of `input`, and refuses a wrong length if that shows already. Progress goes
    /// to `monitor`, in stored bytes.
    pub fn open(input: &'a Importer, monitor: &'a dyn Monitor) -> Result<Self> {
        let Some(shape) = stack_shape(input)? else {
            let reason = "it is not a stack, which is a NumPy array of shape (N, H, W)";
            return Err(Error::refusal(input.name(), reason));
        };
        let mut scanner = input.scanner(monitor);
        let header = ArrayHeader::read(&mut scanner)?;
        let items = StackItems::new(shape, header.item, header.is_by_column)
            .map_err(|reason| scanner.file_error(reason))?;
        if scanner.is_in_archive() && check_compressed_size(Size::new(shape.cells(), 1)).is_err() {
            return Err(scanner.file_error(format_args!(
                "a stack of {shape} is too large: a .npz is limited to 2^36 cells"
            )));
        }
        if let Some(found) = scanner.remaining() {
            items.check_length(found).map_err(|reason| scanner.file_error(reason))?;
        }
        Ok(Self { scanner, items, axes: header.axes, position: 0 })
    }

    /// Says that the input is not read again after this reading, so that a pipe needs no copy.
    pub fn for_last_time(self) -> Self {
        self.scanner.stop_copying();
        self
    }

    /// Returns the number and the size of the boards.
    pub fn shape(&self) -> StackShape {
        self.items.shape
    }

    /// Returns the length of each axis of the array, with any extra ones of length 1.
    pub fn axes(&self) -> &[u64] {
        &self.axes
    }

    /// Returns whether the stack is in Fortran order, so that its boards do not come one by one.
    pub fn is_by_column(&self) -> bool {
        self.items.is_by_column
    }

    /// Fills `line`, a bitmap of one row, with the next cells.
    pub fn read_line(&mut self, line: &mut Bitmap) -> Result<()> {
        let count = line.size().width as usize;
        let piece_cells = PIECE_BYTES / self.items.item_bytes();
        for done in (0..count).step_by(piece_cells) {
            self.read_items(piece_cells.min(count - done), |items, bytes, first| {
                items.pack(bytes, first, &mut line.bytes_mut()[done / 8..])
            })?;
        }
        Ok(())
    }

    /// Fills `states` with the next cells, each of which must be in a state that `rule` has.
    pub fn read_states(&mut self, rule: Rule, states: &mut [u8]) -> Result<()> {
        for piece in states.chunks_mut(PIECE_BYTES / self.items.item_bytes()) {
            self.read_items(piece.len(), |items, bytes, first| {
                items.to_states(bytes, first, rule, piece)
            })?;
        }
        Ok(())
    }

    /// Gives `convert` the bytes of the next `count` items and the number of the first, and moves
    /// past them. The bytes must be no more than [`PIECE_BYTES`].
    fn read_items(
        &mut self,
        count: usize,
        convert: impl FnOnce(&mut StackItems, &[u8], u64) -> Result<(), String>,
    ) -> Result<()> {
        let item_bytes = self.items.item_bytes();
        let length = count * item_bytes;
        let bytes = self.scanner.fill(length)?;
        let converted = match bytes.get(..length) {
            Some(bytes) => convert(&mut self.items, bytes, self.position),
            None => {
                let found = self.position * item_bytes as u64 + bytes.len() as u64;
                Err(self.items.truncated(found))
            }
        };
        converted.map_err(|reason| self.scanner.file_error(reason))?;
        self.scanner.consume(length);
        self.position += count as u64;
        Ok(())
    }

    /// Checks that nothing follows the last cell. Looking for more also verifies the checksum at
    /// the end of a compressed input.
    pub fn finish(mut self) -> Result<()> {
        match self.scanner.peek()? {
            Some(_) => Err(self.scanner.file_error(self.items.too_long())),
            None => Ok(()),
        }
    }

    /// Reads and checks the whole stack, and calls `visit` with each piece of its cells. Every
    /// piece but the last fills whole words. `monitor` is asked whether to stop.
    pub fn for_each_piece(
        mut self,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Bitmap) -> Result<()>,
    ) -> Result<()> {
        let mut line = Bitmap::default();
        while self.position < self.shape().cells() {
            line.clear_to(Size::new(self.next_piece_cells(monitor)?, 1));
            self.read_line(&mut line)?;
            visit(&line)?;
        }
        self.finish()
    }

    /// Reads and checks the whole stack as the states of `rule`, and counts the cells that are not
    /// in state 0. `monitor` is asked whether to stop.
    pub fn count_occupied(mut self, rule: Rule, monitor: &dyn Monitor) -> Result<u64> {
        let mut states = Vec::new();
        let mut occupied = 0;
        while self.position < self.shape().cells() {
            states.resize(self.next_piece_cells(monitor)? as usize, 0);
            self.read_states(rule, &mut states)?;
            occupied += states.iter().filter(|&&state| state != 0).count() as u64;
        }
        self.finish().map(|()| occupied)
    }

    /// Returns how many cells to read next on the way through the whole stack, or fails if
    /// `monitor` says to stop.
    fn next_piece_cells(&self, monitor: &dyn Monitor) -> Result<u64> {
        if monitor.stop_requested() {
            let name = self.scanner.name().display();
            return Err(Error::cancelled(format_args!("{name}: cancelled while it was read")));
        }
        Ok(PIECE_CELLS.min(self.shape().cells() - self.position))
    }
}
