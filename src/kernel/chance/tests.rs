//! The statistics of the draws. Each count must lie within 4.5 standard deviations of its mean.

use super::scatter::{FlipList, Parcel};
use super::{Draws, Flips};
use crate::cells::{Bitmap, Point, Rect};
use crate::kernel::{Kernel, SoupCells};
use crate::rule::Chance;

const AREA: Rect = Rect::new(0, 0, 2048, 2048);

#[track_caller]
fn assert_binomial(count: u64, trials: f64, probability: f64, about: &str) {
    let mean = trials * probability;
    let deviations = (count as f64 - mean) / (mean * (1.0 - probability)).sqrt();
    assert!(deviations.abs() < 4.5, "{about}: {count}, where {mean} was expected");
}

fn bitmap_of(soup: SoupCells) -> Bitmap {
    let mut cells = Bitmap::new(AREA.size());
    soup.draw(Kernel::usual(), AREA, &mut Vec::new()).add_to(&mut cells, Point::default());
    cells
}

fn flips_of(draws: &Draws, seed: u64, generation: u64) -> Bitmap {
    let (scatter, state) = match draws.flips(seed, generation) {
        Flips::None => unreachable!(),
        Flips::Common(soup) => return bitmap_of(soup),
        Flips::Rare(scatter, state) => (scatter, state),
    };
    let mut cells = Bitmap::new(AREA.size());
    let mut flips = FlipList::new();
    for parcel in Parcel::over(AREA) {
        scatter.draw(state, parcel, 0, &mut flips);
        for (x, y) in flips.take().iter().map(|flip| flip.place()) {
            cells.add_word(
                Point::new(parcel.rect().x + i64::from(x), parcel.rect().y + i64::from(y)),
                1,
            );
        }
    }
    cells
}

fn noisy(noise: f64) -> Draws {
    Draws::new(Chance { noise, synchrony: 0.9, seed: 0 })
}

/// Counts the cells of `first` whose partner, `dx` to the right and `dy` down, is in `second`. Also
/// returns the number of cells that have a partner.
fn pairs(first: &Bitmap, second: &Bitmap, dx: u64, dy: u64) -> (u64, f64) {
    let overlap = Rect::new(0, 0, AREA.width - dx, AREA.height - dy);
    let mut both = first.cut(overlap);
    both.combine(&second.cut(overlap.shifted(dx as i64, dy as i64)), |a, b| a & b);
    (both.population(), (overlap.width * overlap.height) as f64)
}

#[test]
fn very_rare_flips_have_their_frequency() {
    for (noise, generations) in [(1e-9, 60_000), (1e-7, 4000), (1e-5, 300), (1e-4, 100)] {
        let draws = noisy(noise);
        let mut flips = FlipList::new();
        let mut count = 0;
        for generation in 0..generations {
            let Flips::Rare(scatter, state) = draws.flips(1, generation) else { unreachable!() };
            for parcel in Parcel::over(AREA) {
                scatter.draw(state, parcel, 0, &mut flips);
                count += flips.take().len() as u64;
            }
        }
        let trials = (generations * AREA.width * AREA.height) as f64;
        assert_binomial(count, trials, noise, &format!("noise {noise}"));
    }
}

#[test]
fn flips_have_their_frequency_and_no_correlation_in_space_or_time() {
    let offsets =
        [(1, 0), (0, 1), (1, 1), (2, 0), (63, 0), (64, 0), (128, 0), (0, 128), (960, 0), (0, 1024)];
    for noise in [0.002, 1.0 / 128.0, 0.008, 0.1, 0.5] {
        let draws = noisy(noise);
        let flips = flips_of(&draws, 5, 17);
        let cells = (AREA.width * AREA.height) as f64;
        assert_binomial(flips.population(), cells, noise, &format!("noise {noise}"));
        // Pairs of one bitmap share cells, which widens their spread by up to a third.
        for (dx, dy) in offsets {
            let (count, trials) = pairs(&flips, &flips, dx, dy);
            assert_binomial(
                count / 2,
                trials / 2.0,
                noise * noise,
                &format!("noise {noise} at {dx},{dy}"),
            );
        }
        for (about, other, density) in [
            ("the next generation", flips_of(&draws, 5, 18), noise),
            ("the next seed", flips_of(&draws, 6, 17), noise),
            ("the next seed, a generation before", flips_of(&draws, 6, 16), noise),
            ("the updated cells", bitmap_of(draws.updated(5, 17).unwrap()), 0.9),
            ("the soup of the same seed", bitmap_of(SoupCells::new(0.5, 5)), 0.5),
        ] {
            let (count, trials) = pairs(&flips, &other, 0, 0);
            assert_binomial(count, trials, noise * density, &format!("noise {noise} with {about}"));
        }
    }
}

#[test]
fn rare_flips_favour_no_row_or_column_of_a_parcel() {
    let noise = 1.0 / 128.0;
    let (mut in_column, mut in_row) = ([0; 128], [0; 128]);
    for cell in flips_of(&noisy(noise), 0, 0).live_cells(Point::default()) {
        in_column[cell.x as usize % 128] += 1;
        in_row[cell.y as usize % 128] += 1;
    }
    for count in in_column.into_iter().chain(in_row) {
        assert_binomial(count, (AREA.width * AREA.height / 128) as f64, noise, "a row or a column");
    }
}
