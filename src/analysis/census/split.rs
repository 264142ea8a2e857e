//! Taking a repeating group apart into objects that do not need each other.
//!
//! It starts as islands of touching cells. Those are run side by side with the whole group, and
//! wherever their sum differs from it, the ones responsible are joined. So two blocks side by side
//! stay two, while the halves of a beacon, which change each other, become one.

use super::laws::Laws;
use super::patch::Patch;
use crate::geometry::Rect;

/// The objects in `group`, which repeats after `period` generations.
pub fn objects_in(group: &Patch, period: usize, laws: &Laws) -> Vec<Patch> {
    let mut parts = islands(group, laws);
    while let Some(entangled) = entangled(group, &parts, period, laws) {
        let joined = entangled.iter().rev().map(|&index| parts.remove(index));
        let joined = joined.fold(Patch::default(), |all, part| all.union(&part));
        parts.push(joined);
    }
    parts
}

fn islands(patch: &Patch, laws: &Laws) -> Vec<Patch> {
    let (mut rest, mut islands) = (patch.clone(), Vec::new());
    while !rest.is_empty() {
        let mut island = Patch::new(rest.first_cell(), vec![1]);
        loop {
            let grown = rest.without(&rest.without(&island.with_neighbours(laws.neighbourhood)));
            if grown == island {
                break;
            }
            island = grown;
        }
        rest = rest.without(&island);
        islands.push(island);
    }
    islands
}

/// The rising indexes of two or more `parts` of `group` that belong together, if there are any.
fn entangled(group: &Patch, parts: &[Patch], period: usize, laws: &Laws) -> Option<Vec<usize>> {
    let touching = |parts: &[Patch], cells: &Patch| -> Vec<usize> {
        (0..parts.len()).filter(|&index| parts[index].overlaps(cells)).collect()
    };
    if parts.len() == 1 {
        return None;
    }
    let (mut whole, mut apart) = (group.clone(), parts.to_vec());
    for _ in 0..period {
        let frame = whole.bounds().inflated(1);
        let next: Vec<Patch> = apart.iter().map(|part| part.next(laws)).collect();
        whole = whole.next(laws);
        let wrong = disagreement(&whole, &next, frame);
        if !wrong.is_empty() {
            return Some(touching(
                &apart,
                &Patch::new(wrong.first_cell(), vec![1]).with_neighbours(laws.neighbourhood),
            ));
        }
        apart = next;
    }
    // A spark dies without changing anything, but belongs to the part that makes it again.
    apart.into_iter().enumerate().find_map(|(index, mut part)| {
        part.corner.x -= whole.corner.x - group.corner.x;
        part.corner.y -= whole.corner.y - group.corner.y;
        let other = touching(parts, &part).into_iter().find(|&other| other != index)?;
        Some(vec![index.min(other), index.max(other)])
    })
}

/// The cells of `frame` that are not alive in exactly as many `parts` as in `whole`.
fn disagreement(whole: &Patch, parts: &[Patch], frame: Rect) -> Patch {
    Patch::from_rows(frame, |y| {
        let rows = parts.iter().map(|part| part.row_at(frame.x, y));
        let (once, twice) =
            rows.fold((0, 0), |(once, twice), row| (once | row, twice | once & row));
        twice | once ^ whole.row_at(frame.x, y)
    })
}
