//! The apgcode, Adam P. Goucher's name for an object, as Catagolue and LifeWiki use it.
//!
//! The prefix is `xs` and the population for a still life, `xp` and the period for an oscillator,
//! or `xq` and the period for a spaceship. The rest is the cells, in extended Wechsler format:
//! strips of five rows with `z` between them, and in each strip one base-32 digit for each column,
//! whose lowest bit is the top cell. Of all phases and orientations the shortest text counts, and
//! of those the first in ASCII order.

use super::fate::Cycle;
use super::patch::Patch;
use crate::rule::Rule;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: usize = 5;
/// The most empty columns that `y` and one digit can stand for.
const LONGEST_GAP: usize = 39;

/// The code of an object that goes through `cycle`.
pub fn apgcode(object: &Patch, cycle: Cycle, rule: Rule) -> String {
    let prefix = match cycle {
        Cycle { moves: true, period, .. } => format!("xq{period}"),
        Cycle { period: 1, .. } => format!("xs{}", object.population()),
        Cycle { period, .. } => format!("xp{period}"),
    };
    let phases = std::iter::successors(Some(object.clone()), |phase| Some(phase.next(rule)));
    let texts = phases.take(cycle.period).flat_map(|phase| orientations(&phase).map(wechsler));
    let best = texts.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    format!("{prefix}_{}", best.unwrap_or_default())
}

/// The rows of a patch in each of the ways that it can be turned and flipped.
pub fn orientations(patch: &Patch) -> impl Iterator<Item = Vec<u64>> + use<> {
    let column = |x| patch.rows.iter().rev().fold(0, |column, row| column << 1 | row >> x & 1);
    let transposed: Vec<u64> = (0..patch.bounds().width).map(column).collect();
    let (width, height) = (transposed.len(), patch.rows.len());
    [(patch.rows.clone(), width), (transposed, height)]
        .into_iter()
        .flat_map(|(rows, width)| {
            [rows.iter().map(|row| row.reverse_bits() >> (64 - width)).collect(), rows]
        })
        .flat_map(|rows: Vec<u64>| [rows.iter().rev().copied().collect(), rows])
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
