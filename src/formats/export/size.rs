//! The most that a file of each format can take.

use crate::formats::Format;
use crate::geometry::Rect;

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
        Format::Macrocell => most_macrocell_bytes(width, height, live_cells),
        // These are never exported.
        Format::Board | Format::Life105 | Format::Apgcode | Format::MCell | Format::Npz => 0.0,
    }
}

/// Bytes that cannot be compressed grow by their framing.
pub const DEFLATE_FACTOR: f64 = 1.01;

/// Supposes that no two squares are alike.
fn most_macrocell_bytes(width: f64, height: f64, live_cells: f64) -> f64 {
    /// Eight rows of eight cells and a `$`, and a line end.
    const LEAF_BYTES: f64 = 73.0;
    /// A level and the numbers of four squares.
    const NODE_BYTES: f64 = 48.0;
    let squares = |level: i32| {
        let along = |cells: f64| (cells / 2f64.powi(level)).ceil() + 1.0;
        (along(width) * along(height)).min(live_cells)
    };
    LEAF_BYTES * squares(3) + NODE_BYTES * (4..=62).map(squares).sum::<f64>()
}
