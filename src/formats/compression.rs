//! The kinds of compression that can wrap a file of any format: how each is told from a name or
//! from a file's first bytes, and what it may cost.

use std::path::Path;

use crate::context::Context;

/// The greatest factor by which deflate can shrink data.
pub const BEST_DEFLATE_RATIO: u64 = 1032;
/// The most by which deflate or zstd enlarges data: bytes that cannot be compressed still need
/// framing.
pub const WORST_GROWTH: f64 = 1.01;

/// A kind of compression that is read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The number of bytes that [`of_content`](Self::of_content) needs.
    pub const MAGIC_BYTES: usize = 4;

    /// Returns the compression that the last extension of `path` stands for.
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Returns the compression of a file that begins with `start`.
    pub fn of_content(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // The second is a skippable frame, with which `pzstd` starts a file.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Returns the greatest factor by which this compression can shrink data.
    pub fn best_ratio(self) -> u64 {
        match self {
            Self::Gzip => BEST_DEFLATE_RATIO,
            // A block of 128 KiB of equal bytes takes four.
            Self::Zstd => 1 << 15,
        }
    }

    /// Returns the most bytes of the budget that decompressing takes. For zstd that is the largest
    /// window that is accepted, and is a power of two. Gzip needs too little to count.
    pub fn memory_to_read(self, context: &Context) -> u64 {
        /// The window of zstd's level 19, which is its highest without `--ultra`. It must be read
        /// under any budget, and fits in what the process may take beyond that.
        const LARGEST_USUAL_WINDOW: u64 = 8 << 20;
        /// The largest window that zstd has on every platform.
        const LARGEST_WINDOW: u64 = 1 << 31;
        match self {
            Self::Gzip => 0,
            // Finding the line of an error takes a second decoder, and so a second window.
            Self::Zstd => {
                let share = (context.memory() / 3).clamp(LARGEST_USUAL_WINDOW, LARGEST_WINDOW);
                1 << share.ilog2()
            }
        }
    }

    /// Returns the most bytes of the budget that compressing takes.
    pub fn memory_to_write(self, context: &Context) -> u64 {
        match self {
            Self::Gzip => 0,
            Self::Zstd => context.memory() / 4,
        }
    }
}

/// Returns `context` with the memory that is left for work that goes on while an input is read and
/// an output is written, each with any compression.
pub fn beside_compression(
    input: Option<Compression>,
    output: Option<Compression>,
    context: &Context,
) -> Context {
    let reading = input.map_or(0, |compression| compression.memory_to_read(context));
    let writing = output.map_or(0, |compression| compression.memory_to_write(context));
    // Under the least budgets, some of that must come from what the process may take beyond them.
    let least = context.memory() / 3;
    context.within(context.memory().saturating_sub(reading + writing).max(least))
}

/// Returns the part of a file's name that tells its format, which is all but any extension that
/// stands for a compression.
pub fn without_compression(path: &Path) -> &Path {
    match (Compression::of_name(path), path.file_stem()) {
        (Some(_), Some(stem)) => Path::new(stem),
        _ => path,
    }
}
