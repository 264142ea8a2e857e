//! The apgcode, Adam P. Goucher's name for an object, as Catagolue and LifeWiki use it.
//!
//! The prefix is `xs` and the population for a still life, `xp` and the period for an oscillator,
//! or `xq` and the period for a spaceship. The rest is the cells, in extended Wechsler format:
//! slices of five rows with `z` between them, and in each slice one base-32 digit for each column,
//! whose lowest bit is the top cell. Of all phases, in all orientations that the rule treats alike,
//! the shortest text counts, and of those the first in ASCII order.

use super::rule_facts::RuleFacts;
use super::symmetry::Symmetry;
use crate::cells::Rect;
use crate::objects::figure::Figure;
use crate::objects::repeat::Repeat;

/// The digits of base 36. The first 32 stand for columns, and all 36 for the lengths of gaps.
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
/// The number of rows that one digit of an apgcode stands for.
const SLICE_ROWS: usize = 5;
/// The most empty columns that `y` and one digit can stand for.
const LONGEST_GAP: usize = 39;

/// Returns the apgcode of an `object` that repeats as `repeat` says.
pub fn apgcode(object: &Figure, repeat: Repeat, rule_facts: &RuleFacts) -> String {
    let prefix = match repeat {
        Repeat { period, .. } if repeat.moves() => format!("xq{period}"),
        Repeat { period: 1, .. } => format!("xs{}", object.population()),
        Repeat { period, .. } => format!("xp{period}"),
    };
    let mut phase = object.clone();
    let mut best = None;
    for _ in 0..repeat.period {
        let texts = rule_facts.symmetries.iter().map(|&symmetry| wechsler(&phase, symmetry));
        best = texts.chain(best).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        phase.step(&rule_facts.stepper, None);
    }
    format!("{prefix}_{}", best.unwrap_or_default())
}

/// Returns one phase, turned by `symmetry`, in extended Wechsler format.
fn wechsler(phase: &Figure, symmetry: Symmetry) -> String {
    let turned_cells = || phase.cells().map(|cell| symmetry.apply(cell));
    let bounds = turned_cells().map(Rect::of_cell).fold(Rect::default(), Rect::union);
    let width = bounds.width as usize;
    let mut columns = vec![0_u8; width * (bounds.height as usize).div_ceil(SLICE_ROWS)];
    for cell in turned_cells() {
        let x = (cell.x - bounds.x) as usize;
        let y = (cell.y - bounds.y) as usize;
        columns[y / SLICE_ROWS * width + x] |= 1 << (y % SLICE_ROWS);
    }
    let mut text = String::new();
    for (index, slice) in columns.chunks(width).enumerate() {
        if index > 0 {
            text.push('z');
        }
        let mut written = 0;
        for (x, &digit) in slice.iter().enumerate().filter(|&(_, &digit)| digit != 0) {
            push_gap(&mut text, x - written);
            text.push(DIGITS[usize::from(digit)].into());
            written = x + 1;
        }
    }
    text
}

/// Appends the shortest text for a run of empty columns.
fn push_gap(text: &mut String, mut columns: usize) {
    while columns >= 4 {
        let run = columns.min(LONGEST_GAP);
        text.extend(['y', DIGITS[run - 4].into()]);
        columns -= run;
    }
    text.push_str(["", "0", "w", "x"][columns]);
}
