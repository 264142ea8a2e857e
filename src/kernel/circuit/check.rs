//! Tests a program by running it on all 512 neighbourhoods and comparing the results with the rule.

use std::ops::Range;
use std::sync::LazyLock;

use super::program::Buffers;
use super::programs::Runnable;
use super::truth::Truth;
use crate::kernel::rows::{LINE_BYTES, ROW_STEP};
use crate::kernel::sparse::strip::{GROUP_BYTES, ROW_BYTES};
use crate::kernel::{Kernel, STRIP_WIDTH};

const NEIGHBOURHOODS: usize = 512;

/// Returns the state, 0 or 1, of one of the nine cells of a neighbourhood, which is numbered as in
/// a rule's table.
fn cell_of(neighbourhood: usize, column: usize, row: usize) -> u8 {
    (neighbourhood >> (8 - 3 * row - column) & 1) as u8
}

/// Returns whether a bit of `bytes` is set, counting from the lowest bit of the first byte.
fn is_set(bytes: &[u8], bit: usize) -> bool {
    bytes[bit / 8] >> (bit % 8) & 1 == 1
}

/// Returns whether a program for the row kernel follows `rule`.
///
/// Such a program has separate instructions for each row, so every row must be tested. The test
/// input repeats every three rows. It has the neighbourhoods side by side, each centred once on an
/// even column and once on an odd one.
pub fn rows_follow(program: &Runnable, rule: Truth) -> bool {
    /// The number of neighbourhoods across one tile. All 512 appear twice, which takes four tiles.
    const PER_TILE: usize = 256;
    /// The number of computed rows, one row above and one below, and one more that the last load
    /// reaches into.
    const ROWS: usize = ROW_STEP + 3;
    /// The even and the odd half of each of the four tiles, with a word of padding at both ends.
    static CELLS: LazyLock<[[Vec<u8>; 2]; 4]> = LazyLock::new(|| {
        std::array::from_fn(|tile| {
            let mut halves = [vec![0; ROWS * LINE_BYTES + 16], vec![0; ROWS * LINE_BYTES + 16]];
            for row in 0..ROWS {
                for x in 0..3 * PER_TILE {
                    let neighbourhood = (tile * PER_TILE + x / 3) / 2;
                    let state = cell_of(neighbourhood, x % 3, row % 3);
                    halves[x % 2][8 + row * LINE_BYTES + x / 16] |= state << (x / 2 % 8);
                }
            }
            halves
        })
    });

    CELLS.iter().enumerate().all(|(tile, [evens, odds])| {
        let mut next = [[0; ROW_STEP * LINE_BYTES]; 2];
        let written = next.each_mut().map(|half| &mut half[..]);
        let read = [&evens[8..], &odds[8..], &odds[..], &evens[16..]];
        program.run(Buffers { written, read }, ROW_STEP * LINE_BYTES);

        let repeats = |half: &[u8]| half[3 * LINE_BYTES..] == half[..(ROW_STEP - 3) * LINE_BYTES];
        let is_right = |row: usize, place: usize| {
            // Each row further down sees the three rows moved round by one.
            let cells = (tile * PER_TILE + place) / 2;
            let neighbourhood = (cells << (3 * row) | cells >> (9 - 3 * row)) % NEIGHBOURHOODS;
            let x = 3 * place + 1;
            is_set(&next[x % 2], row * LINE_BYTES * 8 + x / 2) == rule.at(neighbourhood)
        };
        next.iter().all(|half| repeats(half))
            && (0..3).all(|row| (0..PER_TILE).all(|place| is_right(row, place)))
    })
}

/// Returns whether a program for the folded kernel follows `rule`. Each bit of a vector is given a
/// neighbourhood of its own, and the test input repeats every three vectors.
pub fn folded_follows(program: &Runnable, rule: Truth, kernel: Kernel) -> bool {
    static CELLS: LazyLock<[[[u8; 64]; 3]; 3]> = LazyLock::new(|| {
        [0, 1, 2].map(|row| [0, 1, 2].map(|column| Truth::of_cell(column, row).bytes()))
    });
    let vector_bytes = kernel.bytes();
    let follows = |part: Range<usize>| {
        let [above, own, below] = CELLS.map(|columns| {
            let vectors = columns.iter().cycle().take(STRIP_WIDTH + 2);
            vectors.map(|truth| &truth[part.clone()]).collect::<Vec<_>>().concat()
        });
        let mut next = vec![0; STRIP_WIDTH * vector_bytes];
        let buffers = Buffers { written: [&mut next, &mut []], read: [&above, &own, &below, &[]] };
        program.run(buffers, STRIP_WIDTH * vector_bytes);
        next.chunks(vector_bytes).step_by(3).all(|next| *next == rule.bytes()[part.clone()])
    };
    (0..NEIGHBOURHOODS / 8).step_by(vector_bytes).all(|start| follows(start..start + vector_bytes))
}

/// Returns whether a program for patches follows `rule`. Each neighbourhood takes three rows of the
/// test input, and is centred once on an even column and once on an odd one.
pub fn patch_follows(program: &Runnable, rule: Truth) -> bool {
    const CENTRES: [usize; 2] = [2, 7];
    const BYTES: usize = 3 * NEIGHBOURHOODS * ROW_BYTES;
    /// The cells of the even columns, and those of the odd columns, each with 16 bits for a row of
    /// a patch.
    static CELLS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let mut halfwords = [vec![0; BYTES + GROUP_BYTES], vec![0; BYTES + GROUP_BYTES]];
        for neighbourhood in 0..NEIGHBOURHOODS {
            for cell in 0..9 {
                let state = cell_of(neighbourhood, cell % 3, cell / 3);
                let row = 3 * neighbourhood + cell / 3;
                for x in CENTRES.map(|centre| centre - 1 + cell % 3) {
                    halfwords[x % 2][row * ROW_BYTES] |= state << (x / 2);
                }
            }
        }
        halfwords
    });

    let mut halfwords = CELLS.clone();
    let [evens, odds] = &mut halfwords;
    program.run(Buffers { written: [evens, odds], read: [&[]; _] }, BYTES);
    (0..NEIGHBOURHOODS).all(|neighbourhood| {
        // The result takes the place of the row above the centre.
        let first_bit = 3 * neighbourhood * ROW_BYTES * 8;
        let is_right =
            |x: usize| is_set(&halfwords[x % 2], first_bit + x / 2) == rule.at(neighbourhood);
        CENTRES.into_iter().all(is_right)
    })
}

/// Returns whether a program for small objects follows `rule`. The neighbourhoods lie side by side
/// in three packed rows, so some of them cross the boundaries of words.
pub fn small_follows(program: &Runnable, rule: Truth) -> bool {
    const BYTES: usize = 3 * NEIGHBOURHOODS / 8;
    /// Each row has a word before its cells, and one after them.
    static CELLS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
        [0, 1, 2].map(|row| {
            let mut bytes = vec![0; 8 + BYTES + 8];
            for x in 0..3 * NEIGHBOURHOODS {
                bytes[8 + x / 8] |= cell_of(x / 3, x % 3, row) << (x % 8);
            }
            bytes
        })
    });

    let mut next = [0; BYTES];
    let [above, own, below] = &*CELLS;
    let read = [&above[..], &own[..], &below[..], &[]];
    program.run(Buffers { written: [&mut next, &mut []], read }, BYTES);
    (0..NEIGHBOURHOODS)
        .all(|neighbourhood| is_set(&next, 3 * neighbourhood + 1) == rule.at(neighbourhood))
}
