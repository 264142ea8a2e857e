//! The estimates for the files that a job writes from a board.

use std::time::Instant;

use super::spread::cells_in;
use super::{CAUTION, Estimate, Estimator};
use crate::cells::{Edge, Rect, Size};
use crate::edit::{self, Soup};
use crate::error::Result;
use crate::formats::{Exporter, Format};
use crate::rule::Rule;
use crate::store::Snapshot;

/// The number of bytes to allow for a file's header, and for rounding up to whole blocks of the
/// disk.
pub(super) const FILE_OVERHEAD_BYTES: f64 = 4096.0;

/// The size and the computing time of one file, apart from reading the board.
struct Writing {
    most_bytes: f64,
    likely_bytes: f64,
    /// The time that it takes to produce `likely_bytes`.
    computing_seconds: f64,
}

/// Estimates writing a board file with the cells as they may be after `generations`.
pub fn board_file(estimator: &Estimator, generations: u64) -> Estimate {
    /// The bytes of the commit slots and the first nodes of the index.
    const FIXED_BYTES: f64 = 1e6;
    /// The most bytes that a live cell takes in a packed block. A cell far from others takes one
    /// byte itself, and one in each level of masks.
    const MOST_BYTES_PER_CELL: f64 = 6.0;
    let blocks = estimator.spread.blocks_after(generations);
    let raw = blocks * estimator.spread.header.grid.block_bytes() as f64;
    let packed = estimator.spread.population_after(generations) * MOST_BYTES_PER_CELL;
    // A block has an entry in the index, and ends with a whole page.
    let most_bytes = raw.min(packed) + blocks * FILE_OVERHEAD_BYTES + FIXED_BYTES;
    file(
        estimator,
        Writing { most_bytes, likely_bytes: estimator.spread.stored_bytes, computing_seconds: 0.0 },
    )
}

/// Estimates creating a board file that is filled with `soup`, by timing how long `first_block`
/// takes to fill.
pub fn soup(estimator: &Estimator, soup: &Soup, first_block: Rect) -> Estimate {
    let grid = &estimator.spread.header.grid;
    let shape = grid.shape(grid.block_at(first_block.corner()));
    let mut cells = vec![1; shape.bytes];
    let started = Instant::now();
    soup.fill(shape, first_block, std::hint::black_box(&mut cells));
    let blocks = estimator.spread.blocks;
    let filling = started.elapsed().as_secs_f64() * blocks / estimator.threads_for(blocks);
    board_file(estimator, 0) + Estimate::of_seconds(filling)
}

/// Estimates writing so many `files` with `exporter`, at up to `generations` from now. Each file
/// has the cells of `area`, or else of the whole board.
pub fn export(
    estimator: &Estimator,
    exporter: &Exporter,
    area: Option<Rect>,
    generations: u64,
    files: u64,
) -> Result<Estimate> {
    if exporter.format() == Format::Board {
        return Ok(board_file(estimator, generations).times(files));
    }
    let reach = area.unwrap_or(estimator.spread.view_after(generations));
    let live_cells = estimator.spread.population_after(generations).min(cells_in(reach.size()));
    let rule = estimator.spread.header.rule;
    let most_bytes =
        exporter.most_bytes(reach, live_cells, rule) + notes_bytes(estimator) + FILE_OVERHEAD_BYTES;

    // The time and the likely size are those of the cells as they are now.
    let now = area.unwrap_or(estimator.spread.view_after(0));
    let sample = sample(estimator)?;
    let started = Instant::now();
    let sample_bytes = exporter.bytes_for(&sample, &estimator.context)? as f64;
    let sample_seconds = started.elapsed().as_secs_f64();
    let by_area = cells_in(now.size()) / cells_in(sample.view().size());
    let scale =
        if exporter.lists_live_cells() { by_area.min(estimator.spread.blocks) } else { by_area };

    let each = file(
        estimator,
        Writing {
            most_bytes,
            likely_bytes: scale * sample_bytes,
            computing_seconds: scale * sample_seconds,
        },
    );
    let each = if exporter.is_stream() { each.without_disk() } else { each };
    // Each file gives its scratch space back before the next is written.
    let scratch_bytes = exporter.most_scratch_bytes(reach, live_cells, rule) as u64;
    Ok(each.times(files) + Estimate { disk_bytes: scratch_bytes, ..Estimate::default() })
}

/// Estimates writing one PNG, or one frame of an animation.
pub fn picture(estimator: &Estimator, pixels: Size) -> Estimate {
    /// The most bytes that a pixel takes in a picture file. At worst, a GIF spends a twelve-bit
    /// code on each pixel, plus a little framing.
    const MOST_BYTES_PER_PIXEL: f64 = 1.52;
    const SECONDS_PER_PIXEL: f64 = 20e-9;
    // Each row of a PNG starts with a byte of its own.
    let pixels = cells_in(pixels) + pixels.height as f64;
    file(
        estimator,
        Writing {
            most_bytes: pixels * MOST_BYTES_PER_PIXEL + FILE_OVERHEAD_BYTES,
            likely_bytes: pixels / 8.0,
            computing_seconds: pixels * SECONDS_PER_PIXEL,
        },
    )
}

/// Estimates writing `rows` of statistics, each with so many `numbers` after its generation, to a
/// file that already has `old_bytes`.
pub fn table(
    estimator: &Estimator,
    rows: u64,
    numbers: u64,
    last_generation: u64,
    old_bytes: u64,
) -> Estimate {
    const SECONDS_PER_ROW: f64 = 0.2e-6;
    let view = estimator.spread.view_after(last_generation);
    // A coordinate may have a sign, which counts as one more digit.
    let farthest = view.x.unsigned_abs().max(view.y.unsigned_abs()) as f64;
    let largest = cells_in(view.size()).max(10.0 * farthest);
    // Every number is followed by a comma or a line end.
    let length = |number: f64| number.max(1.0).log10().floor() + 2.0;
    let row = length(last_generation as f64) + numbers as f64 * length(largest);
    let bytes = rows as f64 * row;
    let seconds = rows as f64 * SECONDS_PER_ROW + estimator.disk.seconds_to_write(bytes);
    let disk_bytes = (bytes + old_bytes as f64 + FILE_OVERHEAD_BYTES) as u64;
    Estimate { disk_bytes, ..Estimate::of_seconds(seconds) }
}

/// Estimates reading the whole board and writing one file from it.
fn file(
    estimator: &Estimator,
    Writing { most_bytes, likely_bytes, computing_seconds }: Writing,
) -> Estimate {
    /// The time to unpack a block or draw it from a quadtree, and to look through its cells.
    const SECONDS_PER_BLOCK: f64 = 100e-6;
    let disk = &estimator.disk;
    let blocks = estimator.spread.blocks;
    let threads =
        if estimator.cells.is_drawn_on_demand() { 1.0 } else { estimator.threads_for(blocks) };
    let reading =
        disk.seconds_to_read(estimator.spread.stored_bytes) + blocks * SECONDS_PER_BLOCK / threads;
    let fixed = reading + disk.commit_seconds;
    let writing = computing_seconds + disk.seconds_to_write(likely_bytes);
    // A file that turns out larger takes longer in proportion.
    let growth = most_bytes / likely_bytes.max(FILE_OVERHEAD_BYTES);
    let writing_at_worst = (writing * growth.max(1.0)).max(disk.seconds_to_write(most_bytes));
    Estimate {
        disk_bytes: most_bytes as u64,
        memory_bytes: estimator.all_memory(),
        seconds_expected: fixed + writing,
        seconds_at_most: CAUTION * (fixed + writing_at_worst),
    }
}

/// Returns a scratch board with about one block of the cells, from the middle of the live ones.
fn sample(estimator: &Estimator) -> Result<Snapshot> {
    let board = estimator.cells;
    let life = board.info().bbox.unwrap_or_default();
    let middle = life.shifted(life.width as i64 / 2, life.height as i64 / 2).corner();
    let block = board.grid().shape(board.grid().block_at(middle)).rect;
    // Not every rule can be written in every format, and only its states change the cost.
    let states = board.header().rule.states().max(estimator.spread.header.rule.states());
    edit::excerpt(board, block, Rule::life_with_states(states), Edge::Dead, &estimator.context)
}

/// Returns the most bytes that the pattern's name and comments take in an output.
fn notes_bytes(estimator: &Estimator) -> f64 {
    /// The number of bytes of a line's tag and its line end.
    const BYTES_PER_LINE: usize = 4;
    let notes = estimator.cells.notes(estimator.context.monitor());
    let lines = [&notes.name].into_iter().chain(&notes.comments);
    // Long lines are wrapped, which adds tags.
    2.0 * lines.map(|line| line.len() + BYTES_PER_LINE).sum::<usize>() as f64
}
