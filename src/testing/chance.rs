//! A plain reference for steps by chance, written from the description in `docs/chance.md`. It
//! shares nothing with the kernel but `split_mix`.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::Matrix;
use crate::cells::{Point, split_mix as mix};
use crate::rule::Chance;

/// Returns settings with rare noise, common noise or none, and with or without partial synchrony.
pub fn random_chance(may_have_noise: bool, random: &mut Rng) -> Chance {
    loop {
        let noises = [0.0, 1e-4, 1e-3, 1.0 / 128.0, 0.0079, 0.3, 1.0];
        let noise = if may_have_noise { random.choice(noises).unwrap() } else { 0.0 };
        let synchrony = random.choice([1.0, 1.0, 1.0, 0.0, 0.5, 0.9, 1.0 - 1e-12]).unwrap();
        if let Some(chance) = (Chance { noise, synchrony, seed: random.u64(..) }).checked().unwrap()
        {
            return chance;
        }
    }
}

/// Turns `new`, which the rule has made of `old` in the step from `generation`, into the result of
/// that step by `chance`. The matrices' first cell is at `corner` on the board.
pub fn apply(chance: Chance, generation: u64, corner: Point, old: &Matrix, new: &mut Matrix) {
    let update_seed = mix(mix(chance.seed, 1), generation);
    let flip_seed = mix(mix(chance.seed, 2), generation);
    let is_rare = chance.noise <= 1.0 / 128.0;
    let area = new.area().shifted(corner.x, corner.y);
    let mut rare_flips = BTreeSet::new();
    if is_rare && chance.noise > 0.0 {
        for row in 0..(area.bottom() as u64).div_ceil(128) {
            for column in 0..(area.right() as u64).div_ceil(128) {
                let cells = flips_in_parcel(chance.noise, mix(mix(flip_seed, row), column));
                rare_flips.extend(
                    cells.iter().map(|cell| (column * 128 + cell % 128, row * 128 + cell / 128)),
                );
            }
        }
    }
    for (y, (new, old)) in (corner.y..).zip(new.0.iter_mut().zip(&old.0)) {
        for (x, (new, &old)) in (corner.x..).zip(new.iter_mut().zip(old)) {
            if *new != old && !is_in_soup(chance.synchrony, update_seed, x, y) {
                *new = old;
            }
            let flips = if is_rare {
                rare_flips.contains(&(x as u64, y as u64))
            } else {
                is_in_soup(chance.noise, flip_seed, x, y)
            };
            *new ^= u8::from(flips);
        }
    }
}

/// Returns whether the cell at `x`, `y` is alive in the soup of this `density` and `seed`.
fn is_in_soup(density: f64, seed: u64, x: i64, y: i64) -> bool {
    let state = mix(mix(mix(seed, 0), y as u64), x.div_euclid(64) as u64);
    let number = (0..32).fold(0, |number, n| number << 1 | mix(state, n) >> x.rem_euclid(64) & 1);
    number < (density * 2_f64.powi(32) + 0.5).floor() as u64
}

/// Returns the numbers of the cells that flip in the parcel with this random `state`.
fn flips_in_parcel(noise: f64, state: u64) -> BTreeSet<u64> {
    let chosen = (mix(state, 0) >> 11) as f64 / 2_f64.powi(53);
    let stays = 1.0 - noise;
    let mut exactly = (0..14).fold(stays, |power, _| power * power);
    let (mut count, mut at_most) = (0, exactly);
    while chosen >= at_most && count < 256 {
        exactly = exactly * (16384 - count) as f64 / (count + 1) as f64 * (1.0 - stays) / stays;
        if at_most + exactly == at_most {
            break;
        }
        at_most += exactly;
        count += 1;
    }
    let mut cells = BTreeSet::new();
    let mut n = 4;
    while cells.len() < count {
        cells.insert((mix(state, n / 4) >> (16 * (n % 4))) % 16384);
        n += 1;
    }
    cells
}
