//! Vectors of cells, and the choice among instruction sets.
//!
//! The inlining rule: everything generic over [`Lanes`] is `#[inline(always)]`, and the target
//! feature goes on the one outer function that each instruction set has.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod scalar;
mod spaced;

use std::sync::LazyLock;

pub use spaced::{spaced, spaced_mut};

use crate::error::{Error, Result};

/// The widest unit within which every instruction set moves bytes cheaply.
pub const PART_BYTES: usize = 16;

/// A vector of 64-bit lanes, each bit of which is a cell. A lane is four 16-bit *fields*.
pub trait Lanes: Copy {
    const BYTES: usize;
    /// Whether [`ternary`](Self::ternary) is one instruction.
    const HAS_TERNARY: bool = false;

    fn splat(word: u64) -> Self;
    /// From the start of `bytes`, which need no alignment.
    fn load(bytes: &[u8]) -> Self;
    fn store(self, bytes: &mut [u8]);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Adds and shifts work on each lane by itself.
    fn add(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;

    /// In each part, takes bytes from the two in turn: from their first halves, then their second.
    fn zip_bytes(self, other: Self) -> [Self; 2];

    /// The same, a field at a time.
    fn zip_fields(self, other: Self) -> [Self; 2];

    /// The reverse of [`zip_bytes`](Self::zip_bytes).
    #[inline(always)]
    fn unzip_bytes(self, other: Self) -> [Self; 2] {
        // The fifth zip of 32 bytes would put them back as they were.
        let mut pair = [self, other];
        for _ in 0..4 {
            pair = pair[0].zip_bytes(pair[1]);
        }
        pair
    }

    /// From its parts. Those that it has no room for are left out.
    #[inline(always)]
    fn from_parts(parts: [[u8; PART_BYTES]; 4]) -> Self {
        Self::load(parts.as_flattened())
    }

    /// Its parts, and then zeros.
    #[inline(always)]
    fn parts(self) -> [[u8; PART_BYTES]; 4] {
        let mut parts = [[0; _]; _];
        self.store(parts.as_flattened_mut());
        parts
    }

    /// Shifts each lane up by a bit, and fills the gap with the top bit of the same lane of `before`.
    #[inline(always)]
    fn funnel_left(self, before: Self) -> Self {
        // More units can add than can shift.
        self.add(self).or(before.shift_right(63))
    }

    /// Shifts each lane down by a bit, and fills the gap with the lowest bit of `after`.
    #[inline(always)]
    fn funnel_right(self, after: Self) -> Self {
        self.shift_right(1).or(after.shift_left(63))
    }

    /// Any function of three inputs: its value is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self::look_up(TABLE as u8, a, b, c)
    }

    /// The same for a table that is known only at run time, which is slow.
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

    /// `one` where its bits are set, and `zero` elsewhere.
    #[inline(always)]
    fn choose(self, one: Self, zero: Self) -> Self {
        one.and(self).or(zero.and_not(self))
    }

    /// For each mask, a bit for each of 32 fields: set if either of its bytes has a bit of the mask.
    #[inline(always)]
    fn rows_with_any(fields: &[u8; 64], masks: [u8; 3]) -> [u32; 3] {
        const LOW: u64 = 0x00FF_00FF_00FF_00FF;
        let mut rows = [0; 3];
        for (lane, &word) in fields.as_chunks().0.iter().enumerate() {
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

    /// The bytes of `word` that those of `places` number. A place of 255 gives a zero.
    #[inline(always)]
    fn pick_bytes(word: u64, places: u64) -> u64 {
        let pick = |place: u8| word.to_le_bytes().get(usize::from(place)).copied().unwrap_or(0);
        u64::from_le_bytes(places.to_le_bytes().map(pick))
    }

    /// The number of bits that are set in each lane.
    #[inline(always)]
    fn count_lanes(self) -> Self {
        Self::load(
            self.words().map(|word| u64::from(word.count_ones()).to_le_bytes()).as_flattened(),
        )
    }

    #[inline(always)]
    fn sum_lanes(self) -> u64 {
        self.words().into_iter().sum()
    }

    /// Its lanes, and then zeros.
    #[inline(always)]
    fn words(self) -> [u64; 8] {
        let mut words = [[0; 8]; 8];
        self.store(words.as_flattened_mut());
        words.map(u64::from_le_bytes)
    }
}

/// Work that can be done with any vector.
pub trait Routine {
    fn run<V: Lanes>(self);
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "each architecture has only some")]
enum InstructionSet {
    Scalar,
    Avx2,
    Avx512,
    /// With the funnel shifts and population counts that came with Ice Lake and Zen 4.
    RecentAvx512,
    Neon,
    /// AVX-512's width and circuit in plain words, so that any CPU can test them.
    #[cfg(test)]
    Avx512Model,
}

impl Kernel {
    /// What this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        let mut sets = vec![InstructionSet::Scalar];
        #[cfg(test)]
        sets.push(InstructionSet::Avx512Model);
        #[cfg(target_arch = "x86_64")]
        {
            sets.extend(avx2::is_available().then_some(InstructionSet::Avx2));
            sets.extend(avx512::is_available().then_some(InstructionSet::Avx512));
            sets.extend(avx512::is_recent().then_some(InstructionSet::RecentAvx512));
        }
        if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
            sets.push(InstructionSet::Neon);
        }
        sets.into_iter().map(Self).collect()
    }

    /// The one that `LIFEBAND_KERNEL` names, or else the fastest.
    pub fn chosen() -> Result<Self> {
        let mut available = Self::available();
        let wanted = std::env::var_os("LIFEBAND_KERNEL").unwrap_or_default();
        let mut names: Vec<_> = available.iter().map(|kernel| kernel.name()).collect();
        names.dedup();
        available.retain(|kernel| wanted.is_empty() || wanted.eq_ignore_ascii_case(kernel.name()));
        available.pop().ok_or_else(|| {
            let (wanted, names) = (wanted.display(), names.join(", "));
            Error::usage(format_args!(
                "LIFEBAND_KERNEL is {wanted}, but this CPU has only: {names}"
            ))
        })
    }

    /// For work other than stepping, which does not stop for a wrong `LIFEBAND_KERNEL`.
    pub fn usual() -> Self {
        static USUAL: LazyLock<Kernel> =
            LazyLock::new(|| Kernel::chosen().unwrap_or(Kernel(InstructionSet::Scalar)));
        *USUAL
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Scalar => "scalar",
            InstructionSet::Avx2 => "avx2",
            InstructionSet::Avx512 | InstructionSet::RecentAvx512 => "avx512",
            InstructionSet::Neon => "neon",
            #[cfg(test)]
            InstructionSet::Avx512Model => "avx512 model",
        }
    }

    /// The size of a vector.
    pub fn bytes(self) -> usize {
        match self.0 {
            InstructionSet::Scalar | InstructionSet::Neon => 16,
            InstructionSet::Avx2 => 32,
            _ => 64,
        }
    }

    /// Whether it has three-input gates.
    pub(super) fn has_ternary(self) -> bool {
        self.bytes() == 64
    }

    /// Whether deep passes fold their tiles. With three-input gates, plain rows are faster.
    pub fn folds(self) -> bool {
        !self.has_ternary()
    }

    /// Whether a funnel shift is one instruction.
    pub(super) fn has_funnel_shifts(self) -> bool {
        self.0 == InstructionSet::RecentAvx512
    }

    /// Whether counting the bits of each lane is one instruction.
    pub(super) fn has_population_count(self) -> bool {
        self.0 == InstructionSet::RecentAvx512
    }

    /// Whether it is AVX2 or AVX-512.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn is_x86_vector(self) -> bool {
        matches!(
            self.0,
            InstructionSet::Avx2 | InstructionSet::Avx512 | InstructionSet::RecentAvx512
        )
    }

    pub(super) fn run(self, routine: impl Routine) {
        match self.0 {
            // SAFETY: only `available` makes a `Kernel`, and only of what it has detected.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { avx2::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { avx512::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::RecentAvx512 => unsafe { avx512::run_recent(routine) },
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            InstructionSet::Neon => neon::run(routine),
            #[cfg(test)]
            InstructionSet::Avx512Model => routine.run::<scalar::Words<8>>(),
            _ => routine.run::<scalar::Words<2>>(),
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
        // SAFETY: either was detected together with AVX2.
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
