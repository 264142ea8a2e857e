//! The memory in which patches lie end to end.

use std::ops::{Deref, DerefMut};

use crate::kernel::sparse::strip::GROUP_BYTES;

/// Bytes that start on a cache line, so that a vector at a multiple of its own size never straddles
/// two lines.
#[derive(Default)]
pub struct PatchBuffer {
    memory: Vec<u8>,
    /// The bytes that are skipped at the start of `memory`.
    padding: usize,
}

impl PatchBuffer {
    /// Makes room for patches of `length` bytes, and returns their memory, whose contents are left
    /// over from earlier use. It has spare room at the end, because loops take 32 rows at a time.
    #[inline(always)]
    pub fn fit(&mut self, length: usize) -> &mut [u8] {
        let room = length + 4 * GROUP_BYTES;
        if self.len() < room {
            self.grow(room);
        }
        &mut self[..room]
    }

    /// Lengthens the buffer to at least `room` bytes.
    #[cold]
    fn grow(&mut self, room: usize) {
        self.memory.resize(room + GROUP_BYTES, 0);
        self.padding = self.memory.as_ptr().align_offset(GROUP_BYTES).min(GROUP_BYTES);
    }
}

impl Deref for PatchBuffer {
    type Target = [u8];

    /// Returns all of the buffer's bytes.
    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.memory[self.padding..]
    }
}

impl DerefMut for PatchBuffer {
    /// Returns all of the buffer's bytes for writing.
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.padding..]
    }
}
