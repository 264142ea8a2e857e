//! Steps a stack that is in memory. Its items are checked and packed on all threads, and the result
//! is unpacked on all threads too, since a short step spends most of its time on those.

use super::{StackSettings, StackSink, StackSource, StackTask, on_threads, states};
use crate::cells::{Bitmap, bits};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::formats::StackItems;
use crate::store::Destination;

/// Steps the stack in `bytes`, which `items` describes and whose length has been checked. Writes
/// the state of each cell to `later`.
pub fn step(
    items: StackItems,
    bytes: &[u8],
    settings: StackSettings,
    later: &mut [u8],
    context: &Context,
) -> Result<()> {
    let shape = items.shape;
    let task = StackTask::new(settings, shape).map_err(Error::usage)?;
    if later.len() as u64 != shape.cells() {
        return Err(Error::usage(format_args!(
            "a stack of {shape} has {} cells, but the buffer for the result has {}",
            shape.cells(),
            later.len()
        )));
    }
    if task.rule.states() > 2 {
        return step_states(&task, items, bytes, later, context);
    }
    let mut source = ArraySource { items, bytes, position: 0, context };
    let mut sink = ArraySink { unwritten: later, context };
    task.run(&mut source, &mut sink, Destination::Memory, context)
}

/// Does the work of [`step`] under a rule with more than two states.
fn step_states(
    task: &StackTask,
    items: StackItems,
    bytes: &[u8],
    mut later: &mut [u8],
    context: &Context,
) -> Result<()> {
    let mut position = 0;
    let mut source = |states: &mut [u8]| {
        let bytes = &bytes[position * items.item_bytes()..][..states.len() * items.item_bytes()];
        items.to_states(bytes, position as u64, task.rule, states).map_err(Error::usage)?;
        position += states.len();
        Ok(())
    };
    let mut sink = |states: &[u8]| {
        let unwritten = later.split_off_mut(..states.len());
        unwritten.expect("the buffer has a byte for each cell").copy_from_slice(states);
        Ok(())
    };
    states::run(task, &mut source, &mut sink, Destination::Memory, context)
}

/// The items of a stack in memory.
struct ArraySource<'a> {
    items: StackItems,
    bytes: &'a [u8],
    /// The number of items that have been read.
    position: usize,
    context: &'a Context,
}

impl StackSource for ArraySource<'_> {
    /// Packs the next items into `lines`. The error is that of the first wrong item.
    fn read(&mut self, lines: &mut [Bitmap]) -> Result<()> {
        let item_bytes = self.items.item_bytes();
        let mut waiting = Vec::new();
        for line in lines {
            let first = self.position as u64;
            let count = line.size().width as usize;
            let bytes = &self.bytes[self.position * item_bytes..][..count * item_bytes];
            self.position += count;
            // The stack's first live cell decides the value of all others, so the threads can
            // start only after it.
            if self.items.knows_live_value() {
                waiting.push((self.items, bytes, first, line));
            } else {
                self.items.pack(bytes, first, line.bytes_mut()).map_err(Error::usage)?;
            }
        }
        let results = on_threads(waiting, self.context, |(mut items, bytes, first, line)| {
            items.pack(bytes, first, line.bytes_mut())
        });
        results.into_iter().try_for_each(|result| result.map_err(Error::usage))
    }
}

/// The caller's buffer for the result, at a byte for each cell.
struct ArraySink<'a> {
    unwritten: &'a mut [u8],
    context: &'a Context,
}

impl StackSink for ArraySink<'_> {
    /// Unpacks `lines` into the next bytes of the buffer.
    fn write(&mut self, lines: &[Bitmap]) -> Result<()> {
        let mut waiting = Vec::new();
        for line in lines {
            let bytes = self.unwritten.split_off_mut(..line.size().width as usize);
            waiting.push((line, bytes.expect("the buffer has a byte for each cell")));
        }
        on_threads(waiting, self.context, |(line, bytes)| bits::unpack(line.bytes(), bytes));
        Ok(())
    }
}
