//! Vectors of cells, and the choice among instruction sets.
//!
//! The kernels are written once, generic over [`Lanes`]. `avx512`, `avx2`, `neon` and `scalar` each
//! implement that trait, and `spaced` takes evenly spaced pieces of a slice. A vector is divided
//! into these units:
//!
//! ```text
//! part       128 bits   the unit within which bytes can be shuffled
//! lane        64 bits   the unit of additions and shifts
//! halfword    16 bits   one row of a strip
//! bit                   one cell
//! ```
//!
//! Everything that is generic over [`Lanes`] must be `#[inline(always)]`. Only one outer function
//! for each instruction set enables its target features, and code gets them only if it is inlined
//! there.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod scalar;
mod spaced;

use std::sync::LazyLock;

pub use spaced::{SpacedPieces, spaced, spaced_mut};

use crate::error::{Error, Result};

/// The number of bytes in a *part*, the widest unit within which every instruction set moves bytes
/// cheaply.
pub const PART_BYTES: usize = 16;

/// A vector of 64-bit lanes, each bit of which is a cell.
pub trait Lanes: Copy {
    /// The size of the vector in bytes.
    const BYTES: usize;
    /// Whether [`ternary`](Self::ternary) is one instruction.
    const HAS_TERNARY: bool = false;

    /// Returns a vector with `word` in every lane.
    fn splat(word: u64) -> Self;
    /// Loads a vector from the start of `bytes`, which need no alignment.
    fn load(bytes: &[u8]) -> Self;
    /// Stores the vector at the start of `bytes`, which need no alignment.
    fn store(self, bytes: &mut [u8]);

    /// Returns the bitwise AND of two vectors.
    fn and(self, other: Self) -> Self;

    /// Returns the bitwise OR of two vectors.
    fn or(self, other: Self) -> Self;

    /// Returns the bitwise XOR of two vectors.
    fn xor(self, other: Self) -> Self;
    /// Returns `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Adds lane by lane. Like the shifts, it carries no bit from one lane to another.
    fn add(self, other: Self) -> Self;

    /// Shifts each 64-bit lane up by `bits`, and fills the gap with zeros.
    fn shift_left(self, bits: u32) -> Self;

    /// Shifts each 64-bit lane down by `bits`, and fills the gap with zeros.
    fn shift_right(self, bits: u32) -> Self;

    /// Interleaves the bytes of two vectors within each part. The first result comes from the first
    /// halves of the parts, and the second result from the second halves.
    fn zip_bytes(self, other: Self) -> [Self; 2];

    /// Interleaves two vectors as [`zip_bytes`](Self::zip_bytes) does, but 16 bits at a time.
    fn zip_halfwords(self, other: Self) -> [Self; 2];

    /// Reverses [`zip_bytes`](Self::zip_bytes).
    #[inline(always)]
    fn unzip_bytes(self, other: Self) -> [Self; 2] {
        // Five zips of 32 bytes restore their order, so four zips undo one.
        let mut pair = [self, other];
        for _ in 0..4 {
            pair = pair[0].zip_bytes(pair[1]);
        }
        pair
    }

    /// Builds a vector from pieces of 16 bytes, laid end to end. A narrow vector takes only the
    /// first pieces.
    #[inline(always)]
    fn from_parts(parts: [[u8; PART_BYTES]; 4]) -> Self {
        Self::load(parts.as_flattened())
    }

    /// Returns the vector's parts, padded with zeros to four parts.
    #[inline(always)]
    fn parts(self) -> [[u8; PART_BYTES]; 4] {
        let mut parts = [[0; _]; _];
        self.store(parts.as_flattened_mut());
        parts
    }

    /// Shifts each lane up by one bit, and fills the gap with the top bit of that lane of `before`.
    #[inline(always)]
    fn funnel_left(self, before: Self) -> Self {
        // Adding a value to itself shifts it, and CPUs have more units that add than units that
        // shift.
        self.add(self).or(before.shift_right(63))
    }

    /// Shifts each lane down by a bit, and fills the gap with the lowest bit of `after`.
    #[inline(always)]
    fn funnel_right(self, after: Self) -> Self {
        self.shift_right(1).or(after.shift_left(63))
    }

    /// Shifts each lane down by `bits`, which is below 64, and fills the gap with the lowest bits
    /// of that lane of `after`.
    #[inline(always)]
    fn funnel_right_by(self, after: Self, bits: u32) -> Self {
        // The shift up is made in two steps, because an integer cannot be shifted by all 64 bits.
        self.shift_right(bits).or(after.add(after).shift_left(63 - bits))
    }

    /// Computes any function of three inputs. Each result bit is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self::look_up(TABLE as u8, a, b, c)
    }

    /// Does what [`ternary`](Self::ternary) does, for a table that is known only at run time. It is
    /// slow.
    #[inline(always)]
    fn look_up(table: u8, a: Self, b: Self, c: Self) -> Self {
        let mut by_c = [c; 4];
        for (case, by_c) in by_c.iter_mut().enumerate() {
            let [low, high] =
                [0, 1].map(|bit| u64::from(table >> (2 * case + bit) & 1).wrapping_neg());
            *by_c = c.choose(Self::splat(high), Self::splat(low));
        }
        a.choose(b.choose(by_c[3], by_c[2]), b.choose(by_c[1], by_c[0]))
    }

    /// Returns the bits of `one` where this vector's bits are set, and the bits of `zero`
    /// elsewhere.
    #[inline(always)]
    fn choose(self, one: Self, zero: Self) -> Self {
        one.and(self).or(zero.and_not(self))
    }

    /// Tests 32 strip rows against three masks, and returns one number for each mask. Bit `n` of
    /// the number is set if either byte of row `n` has a bit in common with the mask.
    #[inline(always)]
    fn rows_with_any(halfwords: &[u8; 64], masks: [u8; 3]) -> [u32; 3] {
        const LOW: u64 = 0x00FF_00FF_00FF_00FF;
        let mut rows = [0; 3];
        for (lane, &word) in halfwords.as_chunks().0.iter().enumerate() {
            let either = u64::from_le_bytes(word) | u64::from_le_bytes(word) >> 8;
            for (rows, mask) in rows.iter_mut().zip(masks) {
                // Any bit carries into the upper byte, and the product gathers those four carries.
                let carries = ((either & (LOW / 0xFF * u64::from(mask))) + LOW) >> 8 & LOW;
                *rows |=
                    ((carries.wrapping_mul(0x0001_0002_0004_0008) >> 48 & 15) as u32) << (4 * lane);
            }
        }
        rows
    }

    /// Shuffles the bytes of `word`: byte `n` of `places` says which of them becomes byte `n` of
    /// the result. A place of 255 gives a zero.
    #[inline(always)]
    fn pick_bytes(word: u64, places: u64) -> u64 {
        let pick = |place: u8| word.to_le_bytes().get(usize::from(place)).copied().unwrap_or(0);
        u64::from_le_bytes(places.to_le_bytes().map(pick))
    }

    /// Replaces each lane with the number of its bits that are set.
    #[inline(always)]
    fn count_lanes(self) -> Self {
        Self::load(
            self.words().map(|word| u64::from(word.count_ones()).to_le_bytes()).as_flattened(),
        )
    }

    /// Returns the sum of the vector's 64-bit lanes.
    #[inline(always)]
    fn sum_lanes(self) -> u64 {
        self.words().into_iter().sum()
    }

    /// Returns the vector's lanes, padded with zeros to eight lanes.
    #[inline(always)]
    fn words(self) -> [u64; 8] {
        let mut words = [[0; 8]; 8];
        self.store(words.as_flattened_mut());
        words.map(u64::from_le_bytes)
    }
}

/// Work that can be done with any type of vector. It stands in for a generic closure: the struct
/// holds the arguments, and [`Kernel::run`] chooses the type.
pub trait Routine {
    /// Does the work with vectors of type `V`.
    fn run<V: Lanes>(self);
}

/// An instruction set that this CPU has. It is called a kernel after `LIFEBAND_KERNEL`, with which
/// a user chooses one, and every loop in this folder can run with each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[allow(dead_code, reason = "each architecture has only some")]
#[strum(serialize_all = "lowercase")]
enum InstructionSet {
    Scalar,
    Avx2,
    Avx512,
    /// AVX-512 with the funnel shifts and population counts that came with Ice Lake and Zen 4.
    #[strum(serialize = "avx512")]
    RecentAvx512,
    Neon,
    /// A model of AVX-512's width and circuits in ordinary integers, so that any CPU can test them.
    #[cfg(test)]
    #[strum(serialize = "avx512 model")]
    Avx512Model,
}

impl Kernel {
    /// Returns the instruction sets that this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        let mut sets = vec![InstructionSet::Scalar];
        #[cfg(test)]
        sets.push(InstructionSet::Avx512Model);
        #[cfg(target_arch = "x86_64")]
        {
            if avx2::is_available() {
                sets.push(InstructionSet::Avx2);
            }
            if avx512::is_available() {
                sets.push(InstructionSet::Avx512);
            }
            if avx512::is_recent() {
                sets.push(InstructionSet::RecentAvx512);
            }
        }
        if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
            sets.push(InstructionSet::Neon);
        }
        sets.into_iter().map(Self).collect()
    }

    /// Returns the instruction set that `LIFEBAND_KERNEL` names, or the fastest if that is not set.
    /// Fails if this CPU lacks the named set.
    pub fn chosen() -> Result<Self> {
        let mut available = Self::available();
        let wanted = std::env::var_os("LIFEBAND_KERNEL").unwrap_or_default();
        let mut names: Vec<_> = available.iter().map(|kernel| kernel.name()).collect();
        names.dedup();
        available.retain(|kernel| wanted.is_empty() || wanted.eq_ignore_ascii_case(kernel.name()));
        available.pop().ok_or_else(|| {
            let wanted = wanted.display();
            let names = names.join(", ");
            Error::usage(format_args!(
                "LIFEBAND_KERNEL is {wanted}, but this CPU has only: {names}"
            ))
        })
    }

    /// Returns the instruction set for work other than stepping. It is the [chosen](Self::chosen)
    /// one, except that a wrong `LIFEBAND_KERNEL` gives the scalar set instead of an error.
    pub fn usual() -> Self {
        static USUAL: LazyLock<Kernel> =
            LazyLock::new(|| Kernel::chosen().unwrap_or(Kernel(InstructionSet::Scalar)));
        *USUAL
    }

    /// Returns the name by which `LIFEBAND_KERNEL` selects this instruction set.
    pub fn name(self) -> &'static str {
        self.0.into()
    }

    /// Returns the size of a vector in bytes.
    pub fn bytes(self) -> usize {
        match self.0 {
            InstructionSet::Scalar | InstructionSet::Neon => 16,
            InstructionSet::Avx2 => 32,
            _ => 64,
        }
    }

    /// Returns whether the instruction set has three-input logic.
    pub(super) fn has_ternary(self) -> bool {
        self.bytes() == 64
    }

    /// Returns whether deep passes should use the folded kernel. With three-input logic, the row
    /// kernel is faster.
    pub fn uses_folded_tiles(self) -> bool {
        !self.has_ternary()
    }

    /// Returns whether a funnel shift is one instruction.
    pub(super) fn has_funnel_shifts(self) -> bool {
        self.0 == InstructionSet::RecentAvx512
    }

    /// Returns whether counting the bits of each lane is one instruction.
    pub(super) fn has_population_count(self) -> bool {
        self.0 == InstructionSet::RecentAvx512
    }

    /// Returns whether the instruction set is AVX2 or AVX-512.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn is_x86_vector(self) -> bool {
        matches!(
            self.0,
            InstructionSet::Avx2 | InstructionSet::Avx512 | InstructionSet::RecentAvx512
        )
    }

    /// Runs `routine` with this instruction set's vectors.
    pub(super) fn run(self, routine: impl Routine) {
        match self.0 {
            // SAFETY: only `available` makes a `Kernel`, and only of what it has detected.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { avx2::run(routine) },
            // SAFETY: `available` makes this `Kernel` only after detecting AVX-512.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { avx512::run(routine) },
            // SAFETY: `available` makes this `Kernel` only after detecting these extensions of
            // AVX-512.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::RecentAvx512 => unsafe { avx512::run_recent(routine) },
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            InstructionSet::Neon => neon::run(routine),
            #[cfg(test)]
            InstructionSet::Avx512Model => routine.run::<scalar::ScalarLanes<8>>(),
            _ => routine.run::<scalar::ScalarLanes<2>>(),
        }
    }
}

/// Runs `work` with the CPU's newer instructions switched on, which makes `count_ones` one
/// instruction and lets loops vectorize. Only code that is inlined into `work` benefits, so mark
/// the closure and what it calls `#[inline(always)]`.
#[inline]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if Kernel::usual().is_x86_vector() {
        // SAFETY: the kernel is AVX2 or AVX-512, and detecting either includes detecting AVX2.
        return unsafe { avx2::call(work) };
    }
    work()
}

/// Asks for the cache line at an address, without waiting for it.
#[inline(always)]
pub fn prefetch(_address: usize) {
    // SAFETY: every x86-64 CPU has the instruction. It takes any address, and changes nothing that
    // a program can see.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(_address));
    }
}
