//! Interprets a program where it cannot be compiled. Each operation is done for a batch of
//! iterations at once, which spreads the cost of decoding it.

use std::cell::Cell;

use super::program::{BufferOffset, Buffers, Logic, Program, VectorOp, WRITTEN_BUFFERS};
use crate::kernel::lanes::{Lanes, Routine};

/// The values that one operation of a rule's program gives for 512 consecutive bytes of cells.
type Batch = [u8; 512];

thread_local! {
    /// The results of all operations. The buffer is kept between calls to save allocations.
    static VALUES: Cell<Vec<Batch>> = Cell::default();
}

/// A routine that interprets a program. Each iteration of the program must write only one vector of
/// each buffer.
pub struct Interpret<'a, 'b> {
    pub program: &'a Program,
    pub buffers: Buffers<'b>,
    /// How many bytes of each written buffer to compute. It must be a whole number of vectors.
    pub bytes: usize,
}

impl Routine for Interpret<'_, '_> {
    /// Advances cells by one generation under a rule whose program could not be compiled. It takes
    /// 512 bytes of cells at a time, and carries out each operation of the program on all of them.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { program, buffers: Buffers { written, read }, bytes } = self;
        let mut values = VALUES.take();
        values.resize(program.operations.len(), [0; _]);
        for start in (0..bytes).step_by(size_of::<Batch>()) {
            let length = size_of::<Batch>().min(bytes - start);
            for (index, &operation) in program.operations.iter().enumerate() {
                let (earlier, later) = values.split_at_mut(index);
                match operation {
                    VectorOp::Load(BufferOffset { buffer, offset }) => {
                        let buffer = if buffer < WRITTEN_BUFFERS {
                            &*written[buffer]
                        } else {
                            read[buffer - WRITTEN_BUFFERS]
                        };
                        later[0][..length].copy_from_slice(&buffer[start + offset..][..length]);
                    }
                    VectorOp::Store(value, BufferOffset { buffer, offset }) => {
                        written[buffer][start + offset..][..length]
                            .copy_from_slice(&earlier[value][..length]);
                    }
                    _ => compute::<V>(operation, earlier, &mut later[0]),
                }
            }
        }
        VALUES.set(values);
    }
}

/// Carries out an operation other than a load or a store. `values` are the earlier results.
#[inline(always)]
fn compute<V: Lanes>(operation: VectorOp, values: &[Batch], result: &mut Batch) {
    /// Fills `result` by applying an expression to the inputs, one vector at a time.
    macro_rules! each {
        ($($input:ident),* => $expression:expr) => {{
            $(let $input = &values[$input];)*
            for at in (0..size_of::<Batch>()).step_by(V::BYTES) {
                $(let $input = V::load(&$input[at..]);)*
                $expression.store(&mut result[at..]);
            }
        }};
    }

    match operation {
        VectorOp::Load(_) | VectorOp::Store(..) => {}
        VectorOp::Ones => result.fill(u8::MAX),
        VectorOp::Two(Logic::And, [a, b]) => each!(a, b => a.and(b)),
        VectorOp::Two(Logic::Or, [a, b]) => each!(a, b => a.or(b)),
        VectorOp::Two(Logic::Xor, [a, b]) => each!(a, b => a.xor(b)),
        VectorOp::Two(Logic::AndNot, [a, b]) => each!(a, b => a.and_not(b)),
        VectorOp::Three(table, [a, b, c]) => each!(a, b, c => V::look_up(table, a, b, c)),
        VectorOp::ShiftLeft(a, bits) => each!(a => a.shift_left(bits)),
        VectorOp::ShiftRight(a, bits) => each!(a => a.shift_right(bits)),
        VectorOp::FunnelLeft([a, b]) => each!(a, b => a.funnel_left(b)),
        VectorOp::FunnelRight([a, b]) => each!(a, b => a.funnel_right(b)),
    }
}
