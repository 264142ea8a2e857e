//! Runs each program of a circuit on all 512 neighbourhoods, and compares the results with the rule.

use std::sync::LazyLock;

use super::program::Buffers;
use super::programs::{Programs, Runnable};
use super::truth::Truth;
use crate::kernel::STRIP_WIDTH;
use crate::kernel::strip::{GROUP_BYTES, ROW_BYTES};

const NEIGHBOURHOODS: usize = 512;

/// Whether the programs for tiles, patches and packed rows follow `rule`, in that order.
pub fn verdicts(programs: &Programs, rule: Truth, vector_bytes: usize) -> [bool; 3] {
    [
        tile_follows(&programs.tile, rule, vector_bytes),
        patch_follows(&programs.patch, rule, vector_bytes),
        packed_follows(&programs.packed, rule, vector_bytes),
    ]
}

/// The state of one of the nine cells of a neighbourhood, which is numbered as in a rule's table.
fn cell_of(neighbourhood: usize, column: usize, row: usize) -> u8 {
    (neighbourhood >> (8 - 3 * row - column) & 1) as u8
}

fn is_set(bytes: &[u8], bit: usize) -> bool {
    bytes[bit / 8] >> (bit % 8) & 1 == 1
}

/// In a tile, each bit of a vector is a neighbourhood of its own.
fn tile_follows(program: &Runnable, rule: Truth, bytes: usize) -> bool {
    static CELLS: LazyLock<[[[u8; 64]; 3]; 3]> = LazyLock::new(|| {
        [0, 1, 2].map(|row| [0, 1, 2].map(|column| Truth::of_cell(column, row).bytes()))
    });
    (0..64).step_by(bytes).all(|start| {
        let [above, own, below] = CELLS.map(|columns| {
            let vectors = columns.iter().cycle().take(STRIP_WIDTH + 2);
            vectors.map(|truth| &truth[start..start + bytes]).collect::<Vec<_>>().concat()
        });
        let mut next = vec![0; STRIP_WIDTH * bytes];
        let buffers = Buffers { written: [&mut next, &mut []], read: [&above, &own, &below] };
        program.run(buffers, STRIP_WIDTH);
        next.chunks(bytes).step_by(3).all(|next| *next == rule.bytes()[start..start + bytes])
    })
}

/// In a patch, each neighbourhood takes three rows. It stands there twice: around an even column,
/// and around an odd one.
fn patch_follows(program: &Runnable, rule: Truth, vector_bytes: usize) -> bool {
    const CENTRES: [usize; 2] = [2, 7];
    const BYTES: usize = 3 * NEIGHBOURHOODS * ROW_BYTES;
    /// The fields of the even columns, and of the odd ones.
    static CELLS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let mut fields = [vec![0; BYTES + GROUP_BYTES], vec![0; BYTES + GROUP_BYTES]];
        for neighbourhood in 0..NEIGHBOURHOODS {
            for cell in 0..9 {
                let state = cell_of(neighbourhood, cell % 3, cell / 3);
                let row = 3 * neighbourhood + cell / 3;
                for x in CENTRES.map(|centre| centre - 1 + cell % 3) {
                    fields[x % 2][row * ROW_BYTES] |= state << (x / 2);
                }
            }
        }
        fields
    });

    let mut fields = CELLS.clone();
    let [evens, odds] = &mut fields;
    program.run(Buffers { written: [evens, odds], read: [&[]; _] }, BYTES / vector_bytes);
    (0..NEIGHBOURHOODS).all(|neighbourhood| {
        // The result takes the place of the row above the centre.
        let first_bit = 3 * neighbourhood * ROW_BYTES * 8;
        let is_right =
            |x: usize| is_set(&fields[x % 2], first_bit + x / 2) == rule.at(neighbourhood);
        CENTRES.into_iter().all(is_right)
    })
}

/// In packed rows, the neighbourhoods stand side by side, and some lie across the ends of words.
fn packed_follows(program: &Runnable, rule: Truth, vector_bytes: usize) -> bool {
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
    let read = CELLS.each_ref().map(Vec::as_slice);
    program.run(Buffers { written: [&mut next, &mut []], read }, BYTES / vector_bytes);
    (0..NEIGHBOURHOODS)
        .all(|neighbourhood| is_set(&next, 3 * neighbourhood + 1) == rule.at(neighbourhood))
}
