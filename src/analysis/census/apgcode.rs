//! The apgcode, Adam P. Goucher's name for an object, as Catagolue and LifeWiki use it.
//!
//! The prefix is `xs` and the population for a still life, `xp` and the period for an oscillator,
//! or `xq` and the period for a spaceship. The rest is the cells, in extended Wechsler format:
//! strips of five rows with `z` between them, and in each strip one base-32 digit for each column,
//! whose lowest bit is the top cell. Of all phases, in all orientations that the rule treats alike,
//! the shortest text counts, and of those the first in ASCII order.

use super::fate::Cycle;
use super::laws::Laws;
use super::patch::Patch;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: usize = 5;
/// The most empty columns that `y` and one digit can stand for.
const LONGEST_GAP: usize = 39;

/// The code of an object that goes through `cycle`.
pub fn apgcode(object: &Patch, cycle: Cycle, laws: &Laws) -> String {
    let prefix = match cycle {
        Cycle { moves: true, period, .. } => format!("xq{period}"),
        Cycle { period: 1, .. } => format!("xs{}", object.population()),
        Cycle { period, .. } => format!("xp{period}"),
    };
    let phases = std::iter::successors(Some(object.clone()), |phase| Some(phase.next(laws)));
    let texts =
        phases.take(cycle.period).flat_map(|phase| orientations(&phase, laws).map(wechsler));
    let best = texts.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    format!("{prefix}_{}", best.unwrap_or_default())
}

/// The rows of a patch in each of the ways that it can be turned and flipped without changing its fate.
fn orientations<'a>(patch: &Patch, laws: &'a Laws) -> impl Iterator<Item = Vec<u64>> + use<'a> {
    let column = |x| patch.rows.iter().rev().fold(0, |column, row| column << 1 | row >> x & 1);
    let transposed: Vec<u64> = (0..patch.bounds().width).map(column).collect();
    let upright = patch.rows.clone();
    laws.symmetries.iter().map(move |way| {
        let (mut rows, width) = match way.swaps_axes {
            true => (transposed.clone(), upright.len()),
            false => (upright.clone(), transposed.len()),
        };
        if way.reverses_x {
            rows.iter_mut().for_each(|row| *row = row.reverse_bits() >> (64 - width));
        }
        if way.reverses_y {
            rows.reverse();
        }
        rows
    })
}

fn wechsler(rows: Vec<u64>) -> String {
    let mut text = String::new();
    for (index, strip) in rows.chunks(STRIP_ROWS).enumerate() {
        if index > 0 {
            text.push('z');
        }
        let mut columns = strip.iter().fold(0, |columns, row| columns | row);
        let mut written = 0;
        while columns != 0 {
            let x = columns.trailing_zeros() as usize;
            push_gap(&mut text, x - written);
            let digit = strip.iter().rev().fold(0, |digit, row| digit << 1 | row >> x & 1);
            text.push(DIGITS[digit as usize].into());
            (columns, written) = (columns & (columns - 1), x + 1);
        }
    }
    text
}

fn push_gap(text: &mut String, mut columns: usize) {
    while columns >= 4 {
        let run = columns.min(LONGEST_GAP);
        text.extend(['y', DIGITS[run - 4].into()]);
        columns -= run;
    }
    text.push_str(["", "0", "w", "x"][columns]);
}
