//! Runs compiled code. Its memory is first writable and then executable, and never both.

use std::mem::MaybeUninit;

use memmap2::{Mmap, MmapMut};

use super::compile::compile;
use super::program::{Buffers, Operation, Program};
use crate::kernel::Kernel;
use crate::kernel::rows::LINE_BYTES;

type Turn = unsafe extern "sysv64" fn(
    *mut u8,
    *mut u8,
    *const u8,
    *const u8,
    *const u8,
    *const u8,
    *mut Scratch,
);

/// Enough for the largest circuits.
#[repr(align(64))]
struct Scratch(#[expect(dead_code, reason = "compiled code uses it")] [u8; 8 << 10]);

pub struct Executable {
    code: Mmap,
    /// The lines that a turn writes to, and how many bytes of each.
    rows: usize,
    turn_bytes: usize,
    /// The bytes of each buffer that a turn touches.
    reach: [usize; 6],
}

impl Executable {
    /// `None` if there is no compiler for this kernel, or the system forbids new code.
    pub fn new(program: &Program, kernel: Kernel) -> Option<Self> {
        if !kernel.is_x86_vector() {
            return None;
        }
        let vector_bytes = kernel.bytes();
        let compiled = compile(program, vector_bytes)
            .ok()
            .filter(|it| it.scratch_bytes <= size_of::<Scratch>())?;
        let mut reach = [0; _];
        for operation in &program.operations {
            if let Operation::Load(place) | Operation::Store(_, place) = operation {
                assert!(matches!(operation, Operation::Load(_)) || place.buffer < 2);
                reach[place.buffer] = (place.offset + vector_bytes).max(reach[place.buffer]);
            }
        }
        let mut memory = MmapMut::map_anon(compiled.bytes.len()).ok()?;
        memory.copy_from_slice(&compiled.bytes);
        let turn_bytes = program.vectors * vector_bytes;
        Some(Self { code: memory.make_exec().ok()?, rows: program.rows, turn_bytes, reach })
    }

    /// Computes `bytes` of each buffer that is written, which must be whole turns.
    pub fn run(&self, Buffers { written, read }: Buffers, bytes: usize) {
        // A turn that writes several lines takes one vector of each, and the next turn the vectors
        // beside those, until the lines are done.
        let width = if self.rows > 1 { LINE_BYTES } else { self.turn_bytes };
        let span = self.rows * width;
        assert!(bytes.is_multiple_of(span));
        let last_turn = bytes.saturating_sub(span) + width - self.turn_bytes;
        let lengths = written.iter().map(|buffer| buffer.len()).chain(read.map(<[u8]>::len));
        for (length, reach) in lengths.zip(self.reach) {
            assert!(reach == 0 || last_turn.saturating_add(reach) <= length);
        }

        let written = written.map(<[u8]>::as_mut_ptr);
        let read = read.map(<[u8]>::as_ptr);
        let mut scratch = MaybeUninit::uninit();
        let mut at = 0;
        while at < bytes {
            let [a, b] = written.map(|buffer| buffer.wrapping_add(at));
            let [c, d, e, f] = read.map(|buffer| buffer.wrapping_add(at));
            // SAFETY: the code is a function of this type, in instructions that the kernel has found
            // on this CPU. It changes only RAX and vector registers, which the convention allows, and
            // touches only the scratch memory and `reach` bytes of each buffer, which were checked
            // above for the last turn. It stores only to the buffers that are borrowed mutably.
            unsafe {
                let turn = std::mem::transmute::<*const u8, Turn>(self.code.as_ptr());
                turn(a, b, c, d, e, f, scratch.as_mut_ptr());
            }
            at += self.turn_bytes;
            if at.is_multiple_of(LINE_BYTES) {
                at += span - width;
            }
        }
    }
}
