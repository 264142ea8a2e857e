//! Computes one batch of every table of sums.

use std::mem;

use super::bundle::Bundle;
use super::outline::OutlinePlace;
use super::plan::{Addition, CountPlan, LIVE_RING, Term};
use super::ring::{SumRing, TermRows};
use crate::kernel::lanes::{Lanes, Routine};

/// A routine that takes a batch of cells into the ring of live cells, and does a plan's additions.
pub struct AddBatch<'a> {
    /// The cells of the first plane, from the start of the batch on. The other planes follow.
    pub cells: &'a [u8],
    pub planes: usize,
    /// The bytes from one plane to the next.
    pub plane_pitch: usize,
    pub batch_bytes: usize,
    pub plan: &'a CountPlan,
    pub rings: &'a mut [SumRing],
}

impl Routine for AddBatch<'_> {
    /// Fills the present batch of every ring.
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        self.find_live_cells::<V>();
        // Each ring is taken out so that it can be written while the others are read.
        for &(ring, line) in &self.plan.short_lines {
            let mut target = mem::take(&mut self.rings[usize::from(ring)]);
            let live = TermRows::new(self.rings, Term::cell(OutlinePlace::default()));
            line.sum::<V>(live, target.batch_mut(line.digits()), self.batch_bytes);
            target.finish_writing();
            self.rings[usize::from(ring)] = target;
        }
        for addition in &self.plan.additions {
            let mut target = mem::take(&mut self.rings[usize::from(addition.ring)]);
            add::<V>(addition, self.rings, &mut target, self.batch_bytes);
            self.rings[usize::from(addition.ring)] = target;
        }
    }
}

impl AddBatch<'_> {
    /// Fills the batch of the live ring with the cells that are occupied and have no age.
    #[inline(always)]
    fn find_live_cells<V: Lanes>(&mut self) {
        let ring = &mut self.rings[LIVE_RING];
        let mut digits = ring.batch_mut(1);
        let batch = digits.get_mut(0);
        for at in bundle_starts::<V>(self.batch_bytes) {
            let mut live = Bundle::<V>::load(&self.cells[at..], V::BYTES);
            for plane in 1..self.planes {
                let age_digit =
                    Bundle::load(&self.cells[plane * self.plane_pitch + at..], V::BYTES);
                live = live.and_not(age_digit);
            }
            live.store(&mut batch[at..], V::BYTES);
        }
        ring.finish_writing();
    }
}

/// Does one `addition` of terms from `rings`, for the present batch of `target`.
#[inline(always)]
fn add<V: Lanes>(addition: &Addition, rings: &[SumRing], target: &mut SumRing, batch_bytes: usize) {
    let first = TermRows::new(rings, addition.unshifted);
    let second = TermRows::new(rings, addition.shifted);
    let third = TermRows::new(rings, addition.carry);
    let shared_digits = first.digits().min(second.digits());
    let longer = if first.digits() > second.digits() { first } else { second };
    let has_last_carry = addition.digits() > longer.digits();
    let mut sums = target.batch_mut(addition.digits());
    for at in bundle_starts::<V>(batch_bytes) {
        let mut carry: Bundle<V> =
            if third.digits() == 0 { Bundle::zero() } else { third.shifted(0, at) };
        for digit in 0..shared_digits {
            let addend = first.unshifted(digit, at, V::BYTES);
            let sum = addend.add_carrying(second.shifted(digit, at), &mut carry);
            sum.store(&mut sums.get_mut(digit)[at..], V::BYTES);
        }
        for digit in shared_digits..longer.digits() {
            let addend = longer.shifted(digit, at);
            addend.xor(carry).store(&mut sums.get_mut(digit)[at..], V::BYTES);
            carry = carry.and(addend);
        }
        if has_last_carry {
            carry.store(&mut sums.get_mut(longer.digits())[at..], V::BYTES);
        }
    }
    target.finish_writing();
}

/// Lists where the bundles start that cover a batch. The last may overlap the one before it.
#[inline(always)]
fn bundle_starts<V: Lanes>(batch_bytes: usize) -> impl Iterator<Item = usize> {
    let last = batch_bytes - Bundle::<V>::BYTES;
    (0..batch_bytes.div_ceil(Bundle::<V>::BYTES))
        .map(move |index| last.min(index * Bundle::<V>::BYTES))
}
