//! Runs compiled code. Its memory is first writable and then executable, and never both.

use std::mem::MaybeUninit;

use memmap2::{Mmap, MmapMut};

use super::compile::compile;
use super::program::{Buffers, Program, VectorOp, WRITTEN_BUFFERS};
use crate::kernel::Kernel;
use crate::kernel::rows::LINE_BYTES;

/// A compiled program. It takes the two written buffers, the four read buffers and the spill
/// memory.
type CompiledFn = unsafe extern "sysv64" fn(
    *mut u8,
    *mut u8,
    *const u8,
    *const u8,
    *const u8,
    *const u8,
    *mut SpillMemory,
);

/// Memory for the values that do not fit in registers. It is enough for the largest circuits.
#[repr(align(64))]
struct SpillMemory(#[expect(dead_code, reason = "compiled code uses it")] [u8; 8 << 10]);

/// The machine code that steps cells under one rule, mapped as executable memory. One call of the
/// code, an *iteration*, computes a few vectors of cells.
pub struct Executable {
    code: Mmap,
    /// The number of rows of cells that one call of the code writes to.
    rows: usize,
    /// The bytes that one call of the code writes in each row.
    iteration_bytes: usize,
    /// For each buffer, how many bytes from its start one call of the code may touch.
    reach: [usize; 6],
}

impl Executable {
    /// Compiles `program`. Returns `None` if there is no compiler for `kernel`, the code needs too
    /// much spill memory, or the system forbids generated code.
    pub fn new(program: &Program, kernel: Kernel) -> Option<Self> {
        if !kernel.is_x86_vector() {
            return None;
        }
        let vector_bytes = kernel.bytes();
        let compiled = compile(program, vector_bytes).ok()?;
        if compiled.spill_bytes > size_of::<SpillMemory>() {
            return None;
        }
        let mut reach = [0; _];
        for operation in &program.operations {
            if let VectorOp::Load(place) | VectorOp::Store(_, place) = operation {
                // The unsafe call in `run` relies on this check, and on `reach`.
                assert!(matches!(operation, VectorOp::Load(_)) || place.buffer < WRITTEN_BUFFERS);
                reach[place.buffer] = (place.offset + vector_bytes).max(reach[place.buffer]);
            }
        }
        let mut memory = MmapMut::map_anon(compiled.bytes.len()).ok()?;
        memory.copy_from_slice(&compiled.bytes);
        let iteration_bytes = program.vectors * vector_bytes;
        Some(Self { code: memory.make_exec().ok()?, rows: program.rows, iteration_bytes, reach })
    }

    /// Advances cells by one generation with the machine code that was compiled for their rule. The
    /// next states go to the first `bytes` of each written buffer. One call of the code, an
    /// *iteration*, computes only a few vectors, so the code is called repeatedly along the
    /// buffers. Panics if `bytes` is not a whole number of iterations, or if a buffer is too short.
    pub fn run(&self, Buffers { written, read }: Buffers, bytes: usize) {
        // An iteration that writes several lines computes one vector of each. The next iteration
        // computes the vectors beside those, until the lines are complete.
        let width = if self.rows > 1 { LINE_BYTES } else { self.iteration_bytes };
        let span = self.rows * width;
        assert!(bytes.is_multiple_of(span));
        // Check that even the last iteration stays within every buffer.
        let last_iteration = bytes.saturating_sub(span) + width - self.iteration_bytes;
        let lengths = written.iter().map(|buffer| buffer.len()).chain(read.map(<[u8]>::len));
        for (length, reach) in lengths.zip(self.reach) {
            assert!(reach == 0 || last_iteration.saturating_add(reach) <= length);
        }

        // Call the code once for each position along the buffers.
        let written = written.map(<[u8]>::as_mut_ptr);
        let read = read.map(<[u8]>::as_ptr);
        let mut spill = MaybeUninit::uninit();
        let mut at = 0;
        while at < bytes {
            let [a, b] = written.map(|buffer| buffer.wrapping_add(at));
            let [c, d, e, f] = read.map(|buffer| buffer.wrapping_add(at));
            // SAFETY: the code is a function of this type, in instructions that the kernel has
            // found on this CPU. It changes only RAX and vector registers, which the convention
            // allows, and touches only the spill memory and `reach` bytes of each buffer, which
            // were checked above for the last iteration. It stores only to the buffers that are
            // borrowed mutably.
            unsafe {
                let iteration = std::mem::transmute::<*const u8, CompiledFn>(self.code.as_ptr());
                iteration(a, b, c, d, e, f, spill.as_mut_ptr());
            }
            at += self.iteration_bytes;
            if at.is_multiple_of(LINE_BYTES) {
                at += span - width;
            }
        }
    }
}
