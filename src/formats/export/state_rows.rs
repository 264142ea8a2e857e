//! Reads the cells of a board of more than two states row by row, at a byte for each cell.

use super::BoardPart;
use crate::cells::{Point, Rect, planes};
use crate::context::Unit;
use crate::error::Result;
use crate::store::RowReader;

/// The most cells that are handed over at a time. They are few enough to stay in the cache once
/// they are turned into text.
const PIECE_CELLS: usize = 1 << 14;

/// The states of some cells of one row.
pub struct StatePiece<'a> {
    pub states: &'a [u8],
    /// Whether this is the last piece of its row.
    pub ends_row: bool,
    /// Whether this is the last piece of the last row.
    pub ends_part: bool,
}

/// Calls `visit` with stretches of rows that together hold every cell of `part` that is not in
/// state 0, in reading order. Each comes with the place of its first cell. Empty space costs next
/// to nothing.
pub fn for_each_state_span(
    part: &BoardPart,
    visit: impl FnMut(Point, &[u8]) -> Result<()>,
) -> Result<()> {
    let monitor = part.context.monitor();
    monitor.begin("writing", part.board.live_bytes().unwrap_or(0), Unit::Bytes);
    read_spans(part, |bytes| monitor.advance(bytes), visit)
}

/// Calls `visit` with pieces that together hold every cell of `part`, in reading order.
pub fn for_each_state_piece(
    part: &BoardPart,
    visit: impl FnMut(StatePiece) -> Result<()>,
) -> Result<()> {
    part.context.monitor().begin("writing", part.cell_count(), Unit::Bytes);
    let area = part.area;
    let mut filler = GapFiller { part, next: area.corner(), visit };
    read_spans(
        part,
        |_| {},
        |start, states| {
            filler.fill_to(start)?;
            filler.hand_over(states)
        },
    )?;
    filler.fill_to(Point::new(area.x, area.bottom()))
}

/// Does the work of [`for_each_state_span`], and tells `advance` how many bytes of blocks were
/// read.
fn read_spans(
    part: &BoardPart,
    advance: impl Fn(u64),
    mut visit: impl FnMut(Point, &[u8]) -> Result<()>,
) -> Result<()> {
    let plane_count = part.board.grid().planes();
    let mut rows = RowReader::of_all_planes(part.board, part.area, part.context);
    let mut packed = [0; PIECE_CELLS / 8];
    let mut states = vec![0; PIECE_CELLS];
    while let Some(occupied) = rows.peek()? {
        let live = occupied.bounds().unwrap_or_default();
        advance((occupied.length.div_ceil(8) * plane_count) as u64);
        for x in (live.x..live.right()).step_by(PIECE_CELLS) {
            let length = PIECE_CELLS.min((live.right() - x) as usize);
            let stretch = Rect::new(x, live.y, length as u64, 1);
            let states = &mut states[..length];
            states.fill(0);
            for plane in 0..plane_count {
                let Some(span) = rows.current(plane).within(stretch) else { continue };
                let packed = &mut packed[..length.div_ceil(8)];
                packed.fill(0);
                span.or_into(packed, 0);
                planes::add_plane(packed, plane, states);
            }
            visit(stretch.corner(), states)?;
        }
        rows.advance();
    }
    Ok(())
}

/// Hands over every cell of a part of a board, by filling in the dead cells between the stretches
/// that have others.
struct GapFiller<'a, F> {
    part: &'a BoardPart<'a>,
    /// The first cell that has not been handed over.
    next: Point,
    visit: F,
}

impl<F: FnMut(StatePiece) -> Result<()>> GapFiller<'_, F> {
    /// Hands over dead cells until `place` is the next.
    fn fill_to(&mut self, place: Point) -> Result<()> {
        static DEAD: [u8; PIECE_CELLS] = [0; PIECE_CELLS];
        while self.next != place {
            let end = if self.next.y == place.y { place.x } else { self.part.area.right() };
            self.hand_over(&DEAD[..PIECE_CELLS.min((end - self.next.x) as usize)])?;
        }
        Ok(())
    }

    /// Hands over the next cells, which must lie in one row.
    fn hand_over(&mut self, states: &[u8]) -> Result<()> {
        let area = self.part.area;
        self.next.x += states.len() as i64;
        let ends_row = self.next.x == area.right();
        if ends_row {
            self.next = Point::new(area.x, self.next.y + 1);
        }
        self.part.context.monitor().advance(states.len() as u64);
        (self.visit)(StatePiece { states, ends_row, ends_part: self.next.y == area.bottom() })
    }
}

/// A table of the digits of each state, for the formats that list states between commas.
pub struct StateDigits {
    /// Each state's digits and its comma, padded to one length, and their true length.
    fields: [([u8; 4], u8); 256],
}

impl StateDigits {
    /// Builds the table.
    pub fn new() -> Self {
        let field = |state: usize| {
            let text = format!("{state},");
            let mut padded = [0; 4];
            padded[..text.len()].copy_from_slice(text.as_bytes());
            (padded, text.len() as u8)
        };
        Self { fields: std::array::from_fn(field) }
    }

    /// Returns the most bytes that a cell and its comma take under a rule with so many `states`.
    pub fn most_bytes(states: u16) -> f64 {
        f64::from((states - 1).ilog10() + 2)
    }

    /// Appends each of `states` to `bytes`, with a comma after it.
    pub fn spell(&self, states: &[u8], bytes: &mut Vec<u8>) {
        let mut end = bytes.len();
        bytes.resize(end + 4 * states.len(), 0);
        for &state in states {
            // The padding is copied too, because a copy whose length the compiler knows is faster.
            let (padded, length) = self.fields[usize::from(state)];
            bytes[end..][..4].copy_from_slice(&padded);
            end += usize::from(length);
        }
        bytes.truncate(end);
    }
}
