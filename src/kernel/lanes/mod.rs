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

use crate::error::{Error, Result};

/// A vector of 64-bit lanes, each bit of which is a cell.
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

    /// Any function of three inputs: its value is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let choose = |bit: Self, one: Self, zero: Self| one.and(bit).or(zero.and_not(bit));
        let entry = |index: i32| Self::splat(if TABLE >> index & 1 == 1 { u64::MAX } else { 0 });
        let by_c = |index: i32| choose(c, entry(index + 1), entry(index));
        choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
    }

    #[inline(always)]
    fn count_ones(self) -> u64 {
        let mut bytes = [0; 64];
        self.store(&mut bytes);
        let words = bytes[..Self::BYTES].as_chunks().0;
        words.iter().map(|&word| u64::from(u64::from_le_bytes(word).count_ones())).sum()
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
        let names: Vec<_> = available.iter().map(|kernel| kernel.name()).collect();
        available.retain(|kernel| wanted.is_empty() || wanted.eq_ignore_ascii_case(kernel.name()));
        available.pop().ok_or_else(|| {
            let (wanted, names) = (wanted.display(), names.join(", "));
            Error::usage(format_args!(
                "LIFEBAND_KERNEL is {wanted}, but this CPU has only: {names}"
            ))
        })
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Scalar => "scalar",
            InstructionSet::Avx2 => "avx2",
            InstructionSet::Avx512 => "avx512",
            InstructionSet::Neon => "neon",
            #[cfg(test)]
            InstructionSet::Avx512Model => "avx512 model",
        }
    }

    /// The cells in one vector.
    pub fn width(self) -> u64 {
        match self.0 {
            InstructionSet::Scalar => 64,
            InstructionSet::Neon => 128,
            InstructionSet::Avx2 => 256,
            _ => 512,
        }
    }

    pub(super) fn run(self, routine: impl Routine) {
        match self.0 {
            // SAFETY: only `available` makes a `Kernel`, and only of what it has detected.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { avx2::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { avx512::run(routine) },
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            InstructionSet::Neon => neon::run(routine),
            #[cfg(test)]
            InstructionSet::Avx512Model => routine.run::<scalar::Words<8>>(),
            _ => routine.run::<scalar::Words<1>>(),
        }
    }
}

/// Runs `work` with the CPU's newer instructions switched on, which makes `count_ones` one
/// instruction and lets loops vectorize. Only code that is inlined into `work` benefits, so mark
/// the closure and what it calls `#[inline(always)]`.
#[inline]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: just detected.
        return unsafe { avx2::call(work) };
    }
    work()
}

/// Asks for a byte's cache line, without waiting for it.
#[inline(always)]
pub fn prefetch(_byte: &u8) {
    // SAFETY: every x86-64 CPU has the instruction, and it changes nothing that a program can see.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_byte).cast());
    }
}
