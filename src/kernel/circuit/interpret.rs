//! Runs a program where it cannot be compiled. Each operation is done for several turns at once,
//! which shares out the cost of looking at it.

use std::cell::Cell;

use super::program::{Buffers, Logic, Operation, Place, Program};
use crate::kernel::lanes::{Lanes, Routine};

/// What an operation makes in a batch of turns.
type Batch = [u8; 512];

thread_local! {
    static VALUES: Cell<Vec<Batch>> = Cell::default();
}

/// The program must write one vector of each buffer in a turn.
pub struct Interpret<'a, 'b> {
    pub program: &'a Program,
    pub buffers: Buffers<'b>,
    /// What to compute of each buffer that is written: whole vectors.
    pub bytes: usize,
}

impl Routine for Interpret<'_, '_> {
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
                    Operation::Load(Place { buffer, offset }) => {
                        let buffer = if buffer < 2 { &*written[buffer] } else { read[buffer - 2] };
                        later[0][..length].copy_from_slice(&buffer[start + offset..][..length]);
                    }
                    Operation::Store(value, Place { buffer, offset }) => {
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

#[inline(always)]
fn compute<V: Lanes>(operation: Operation, values: &[Batch], result: &mut Batch) {
    /// Fills the result with an expression of the vectors in the same place of some values.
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
        Operation::Load(_) | Operation::Store(..) => {}
        Operation::Ones => result.fill(u8::MAX),
        Operation::Two(Logic::And, [a, b]) => each!(a, b => a.and(b)),
        Operation::Two(Logic::Or, [a, b]) => each!(a, b => a.or(b)),
        Operation::Two(Logic::Xor, [a, b]) => each!(a, b => a.xor(b)),
        Operation::Two(Logic::AndNot, [a, b]) => each!(a, b => a.and_not(b)),
        Operation::Three(table, [a, b, c]) => each!(a, b, c => V::look_up(table, a, b, c)),
        Operation::ShiftLeft(a, bits) => each!(a => a.shift_left(bits)),
        Operation::ShiftRight(a, bits) => each!(a => a.shift_right(bits)),
        Operation::FunnelLeft([a, b]) => each!(a, b => a.funnel_left(b)),
        Operation::FunnelRight([a, b]) => each!(a, b => a.funnel_right(b)),
    }
}
