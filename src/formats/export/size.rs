//! The most that a file of each format can take.

use crate::cells::Rect;
use crate::formats::Format;
use crate::hashlife::quadtree::{LEAF_LEVEL, MAX_LEVEL, NODE_BYTES};

/// For `live_cells` anywhere in `area`, without the file's heading.
pub fn most_bytes(format: Format, area: Rect, live_cells: f64) -> f64 {
    let width = area.width as f64;
    let height = area.height as f64;
    let corners = [area.x, area.y, area.right(), area.bottom()];
    let farthest = corners.map(i64::unsigned_abs).into_iter().max().unwrap_or(0);
    // A sign and the digits of a coordinate, or the digits of a distance between two.
    let number = f64::from(farthest.checked_ilog10().unwrap_or(0) + 2);
    match format {
        Format::Pbm => (width / 8.0).ceil() * height,
        Format::Png => ((width / 8.0).ceil() + 1.0) * height * DEFLATE_FACTOR,
        Format::Pgm | Format::Npy => width * height,
        Format::Plaintext => (width + 1.0) * height,
        Format::Delimited => 2.0 * width * height,
        Format::Json => (2.0 * width + 4.0) * height,
        Format::Life106 => live_cells * 2.0 * (number + 1.0),
        Format::Rle => {
            /// A line is ended early rather than split a run.
            const LINE_END_FACTOR: f64 = 1.03;
            // A lone cell follows a run of rows and a run of dead cells.
            let as_lone_cells = live_cells * (2.0 * (number + 1.0) + 1.0);
            as_lone_cells.min((width + 1.0) * height) * LINE_END_FACTOR
        }
        Format::Macrocell => most_macrocell_bytes(area, live_cells),
        // These are never exported.
        Format::Board | Format::Life105 | Format::Apgcode | Format::MCell | Format::Npz => 0.0,
    }
}

/// Bytes that cannot be compressed grow by their framing.
pub const DEFLATE_FACTOR: f64 = 1.01;

/// The scratch space that writing such a file may take.
pub fn most_scratch_bytes(format: Format, area: Rect, live_cells: f64) -> f64 {
    if format != Format::Macrocell {
        return 0.0;
    }
    let squares = (LEAF_LEVEL..=MAX_LEVEL).map(|level| most_squares(level, area, live_cells));
    NODE_BYTES as f64 * squares.sum::<f64>()
}

fn most_macrocell_bytes(area: Rect, live_cells: f64) -> f64 {
    /// Eight rows of eight cells and a `$`, and a line end.
    const LEAF_LINE_BYTES: f64 = 73.0;
    /// A level and the numbers of four squares.
    const NODE_LINE_BYTES: f64 = 48.0;
    let squares = |level| most_squares(level, area, live_cells);
    let nodes: f64 = (LEAF_LEVEL + 1..=MAX_LEVEL).map(squares).sum();
    LEAF_LINE_BYTES * squares(LEAF_LEVEL) + NODE_LINE_BYTES * nodes
}

/// Those of a quadtree's `level`, if no two are alike.
fn most_squares(level: u32, area: Rect, live_cells: f64) -> f64 {
    let along = |cells: u64| (cells.div_ceil(1 << level) + 1) as f64;
    (along(area.width) * along(area.height)).min(live_cells)
}
