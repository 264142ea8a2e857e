//! Density maps: the number of live cells under each pixel, a piece at a time.

use super::Frame;
use super::counts::Bins;
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::formats::{Stream, write_npy_header};
use crate::store::{Snapshot, live_bytes};

/// The number of bytes of the memory budget for each square of the map that is counted at a time.
/// The counts take a quarter of the budget, which leaves room for the blocks and the result.
const BUDGET_PER_BIN: u64 = 4 * size_of::<u64>() as u64;

/// How the counts are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapFormat {
    /// A NumPy array. It is always of `uint64`, because NumPy's arithmetic on a narrower type would
    /// overflow silently.
    Npy,
    /// Decimal numbers between commas, with a line for each row.
    Csv,
}

/// Counts the live cells in each square of a density map, which is one pixel of `frame`. The counts
/// go to `take` in reading order, a piece at a time.
pub fn count_squares(
    board: &Snapshot,
    frame: &Frame,
    context: &Context,
    mut take: impl FnMut(&[u64]) -> Result<()>,
) -> Result<()> {
    let pieces = || {
        let pieces = frame.pieces(context.memory() / BUDGET_PER_BIN, 0);
        pieces.map(|(columns, rows)| Bins::under(*frame, &columns, &rows, 0))
    };
    let to_read: u64 = pieces().map(|bins| live_bytes(board, bins.cells())).sum::<Result<_>>()?;
    let squares = frame.pixels().width * frame.pixels().height;
    context.monitor().begin("counting", to_read + squares, Unit::Bytes);
    for bins in pieces() {
        let counts = bins.count(board, context)?;
        take(&counts)?;
        context.monitor().advance(counts.len() as u64);
    }
    Ok(())
}

/// Writes a density map to `stream`, and finishes the stream. The map has the number of live cells
/// under each pixel of `frame`.
pub fn write_map(
    board: &Snapshot,
    frame: &Frame,
    format: MapFormat,
    mut stream: Stream,
    context: &Context,
) -> Result<()> {
    let size = frame.pixels();
    match format {
        MapFormat::Npy => {
            stream.require_space(size.width * size.height * size_of::<u64>() as u64)?;
            write_npy_header("<u8", &[size.height, size.width], &mut stream)?;
            count_squares(board, frame, context, |counts| {
                counts.iter().try_for_each(|count| stream.write(count.to_le_bytes()))
            })?;
        }
        MapFormat::Csv => {
            stream.require_space(size.width * size.height * "0,".len() as u64)?;
            let mut column = 0;
            let mut digits = itoa::Buffer::new();
            count_squares(board, frame, context, |counts| {
                for &count in counts {
                    column = (column + 1) % size.width;
                    let buffer = stream.buffer()?;
                    buffer.extend_from_slice(digits.format(count).as_bytes());
                    buffer.push(if column == 0 { b'\n' } else { b',' });
                }
                Ok(())
            })?;
        }
    }
    stream.finish()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::context::Silent;
    use crate::rule::Rule;
    use crate::testing::samples;

    #[test]
    fn each_square_counts_exactly_its_own_cells_in_any_memory() {
        let mut random = fastrand::Rng::with_seed(11);
        let roomy = Context::for_tests();
        let contexts = [(2, 1), (7, 3), (300, 2), (1 << 20, 2)].map(|(bins, threads)| {
            Context::with_exactly(bins * BUDGET_PER_BIN, threads, Arc::new(Silent))
        });
        for round in 0..200 {
            let (grid, cells) = samples::random_board(&mut random);
            let board = samples::board(grid, Rule::LIFE, &cells, &roomy);
            let view = samples::random_rect(board.view().inflated(20), &mut random);
            let side = random.choice([1, 2, 3, 7, 16, 63, 64, 65, 200, u64::MAX]).unwrap();

            let across = view.width.div_ceil(side);
            let mut expected = vec![0; (across * view.height.div_ceil(side)) as usize];
            for cell in samples::every_cell(view) {
                let [x, y] = [cell.x - view.x, cell.y - view.y].map(|along| along as u64 / side);
                let is_alive = cells.contains(&samples::wrapped(&grid, cell));
                expected[(y * across + x) as usize] += u64::from(is_alive);
            }

            let frame = Frame::for_map(view, side).unwrap();
            let mut counts = Vec::new();
            let take = |piece: &[u64]| {
                counts.extend_from_slice(piece);
                Ok(())
            };
            count_squares(&board, &frame, &contexts[round % contexts.len()], take).unwrap();
            assert_eq!(counts, expected, "round {round}");
        }
    }
}
