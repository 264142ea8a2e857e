//! The memory for strips. One mapping is cut into equal buffers, which are reused. The mapping is
//! touched only as far as it is needed, and all of it goes back to the system at the end.

use std::slice::ChunksExactMut;

use parking_lot::Mutex;

/// Lends out equal buffers from one piece of memory. Threads can share a pool.
pub struct Pool<'m> {
    buffer_bytes: usize,
    state: Mutex<PoolState<'m>>,
}

/// The buffers that are free, and the number that are in use.
struct PoolState<'m> {
    /// The buffers that have never been lent, and so take no physical memory yet.
    untouched: ChunksExactMut<'m, u8>,
    /// The buffers that were given back. The last is reused first, as it is the likeliest to be in
    /// cache.
    returned: Vec<&'m mut [u8]>,
    lent: usize,
}

impl<'m> Pool<'m> {
    /// Makes a pool that lends out `memory` in buffers of `buffer_bytes` each.
    pub fn new(memory: &'m mut [u8], buffer_bytes: usize) -> Self {
        let untouched = memory.chunks_exact_mut(buffer_bytes);
        Self {
            buffer_bytes,
            state: Mutex::new(PoolState { untouched, returned: Vec::new(), lent: 0 }),
        }
    }

    /// Returns the size of each buffer that the pool lends.
    pub fn buffer_bytes(&self) -> usize {
        self.buffer_bytes
    }

    /// Returns the bytes that are in use, and the bytes that have ever been in use. The second
    /// number is what the pool adds to the process's resident memory.
    pub fn bytes_lent_and_touched(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.lent * self.buffer_bytes, (state.lent + state.returned.len()) * self.buffer_bytes)
    }

    /// Lends a buffer of zeros. Callers plan to stay within the pool's size. If the pool runs out
    /// anyway, a buffer is allocated from the heap, so that a wrong plan loses no work.
    #[cold]
    pub fn take(&self) -> &'m mut [u8] {
        let mut state = self.state.lock();
        state.lent += 1;
        let buffer = state.returned.pop().or_else(|| state.untouched.next());
        drop(state);
        let buffer = buffer.unwrap_or_else(|| vec![0; self.buffer_bytes].leak());
        buffer.fill(0);
        buffer
    }

    /// Takes back buffers that [`take`](Self::take) has lent.
    pub fn give_back(&self, buffers: impl Iterator<Item = &'m mut [u8]>) {
        let mut state = self.state.lock();
        for buffer in buffers {
            state.lent -= 1;
            state.returned.push(buffer);
        }
    }
}
