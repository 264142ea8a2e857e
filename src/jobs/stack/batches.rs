//! Steps a stack whose boards fit in cache. A *batch* is the boards of one line, which one thread
//! steps. A batch is read for each thread, all are stepped and written, and the next are read.
//!
//! A long step is cut into *legs* of about a twentieth of a second. The calling thread reports
//! progress between two legs, and asks whether to stop: Python can answer only on that thread.

use std::time::Instant;

use super::progress::StackProgress;
use super::{StackSink, StackSource, StackTask, on_threads};
use crate::cells::{Bitmap, Size};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::{CellStepper, Kernel, LineDraws, StackKernel};

/// The number of computed cells in a batch, unless the boards that are stepped together have more.
/// Such a batch stays in cache, and takes far longer than handing it to a thread.
const BATCH_CELLS: u64 = 1 << 22;
/// The time that a leg should take.
const LEG_SECONDS: f64 = 0.05;
/// A long leg is a multiple of this many generations, which the periods of most ash divide. A batch
/// that repeats is then seen to do so after a few legs.
const LEG_MULTIPLE: u64 = 120;
/// The cells that one core advances in a second by chance. The boards are then moved into the
/// kernel's layout and back in every generation, which takes most of the time.
const RATE_BY_CHANCE: f64 = 2e9;
/// The number of lines that a batch holds: its cells, their next generations and an earlier state.
const LINES_PER_BATCH: u64 = 3;

/// How a stack is cut into batches and legs.
pub struct BatchPlan {
    task: StackTask,
    kernel: StackKernel,
    /// The draws of a step by chance, which each thread copies.
    draws: Option<LineDraws>,
    batch_boards: u64,
    /// The number of batches that are stepped side by side.
    threads: u64,
    leg_generations: u64,
}

impl BatchPlan {
    /// Plans `task`. Returns `None` if its boards are too large to be stepped in batches, or if its
    /// rule is not one table of two states.
    pub fn new(task: &StackTask, context: &Context) -> Result<Option<Self>> {
        let Some(table) = task.rule.two_state_table() else { return Ok(None) };
        let stepper = CellStepper::new(Kernel::chosen()?, table);
        let boards = task.shape.boards;
        let Some(kernel) = StackKernel::choose(&stepper, task.topology, boards) else {
            return Ok(None);
        };
        let at_once = kernel.boards_at_once();
        let full_batch = BATCH_CELLS / kernel.cost(at_once) * at_once;
        let even_share = boards.div_ceil(context.threads() as u64);
        let batch_boards = full_batch.min(even_share).max(1).next_multiple_of(at_once);

        let line_bytes = (batch_boards * task.shape.board_cells()).div_ceil(8);
        let draws =
            task.chance.map(|chance| LineDraws::new(stepper.kernel(), chance, task.shape.size));
        let for_draws =
            draws.as_ref().map_or(0, |draws| LineDraws::LINES * line_bytes + draws.buffer_bytes());
        let batch_bytes = LINES_PER_BATCH * line_bytes + kernel.buffer_bytes() as u64 + for_draws;
        let threads = (context.memory() / batch_bytes).min(context.threads() as u64);
        if threads == 0 {
            return Ok(None);
        }
        let rate = if draws.is_some() { RATE_BY_CHANCE } else { stepper.nominal_rate() };
        let leg_cells = (rate * LEG_SECONDS) as u64;
        let leg = (leg_cells / kernel.cost(batch_boards)).max(1);
        let leg_generations = if leg > LEG_MULTIPLE { leg - leg % LEG_MULTIPLE } else { leg };
        Ok(Some(Self { task: *task, kernel, draws, batch_boards, threads, leg_generations }))
    }

    /// Steps every board from `source` to `sink`.
    pub(super) fn run(
        &self,
        source: &mut dyn StackSource,
        sink: &mut dyn StackSink,
        progress: &StackProgress,
        context: &Context,
    ) -> Result<()> {
        let StackTask { shape, generations, .. } = self.task;
        let mut lines = vec![Bitmap::default(); self.threads as usize];
        let mut kernels: Vec<_> = lines.iter().map(|_| self.kernel.for_another_thread()).collect();
        let mut draws = vec![self.draws.clone(); lines.len()];
        let mut done = 0;
        while done < shape.boards {
            progress.check_not_cancelled()?;
            let boards = (shape.boards - done).min(self.threads * self.batch_boards);
            lines.truncate(boards.div_ceil(self.batch_boards) as usize);
            for (index, line) in (0..).zip(&mut lines) {
                let in_line = self.batch_boards.min(boards - index * self.batch_boards);
                line.clear_to_exactly(Size::new(in_line * shape.board_cells(), 1));
            }
            source.read(&mut lines)?;

            let mut batches = Vec::new();
            let first_boards = (done..).step_by(self.batch_boards as usize);
            for ((line, kernel), (draws, first_board)) in
                lines.iter_mut().zip(&mut kernels).zip(draws.iter_mut().zip(first_boards))
            {
                let chance =
                    draws.as_mut().map(|draws| BatchChance { draws, first_board, generation: 0 });
                batches.push(BoardBatch::new(line, kernel, chance, generations));
            }
            while !batches.is_empty() {
                batches =
                    on_threads(batches, context, |batch| batch.advanced(self.leg_generations));
                batches.retain(|batch| batch.left > 0);
                if let Some(left) = batches.iter().map(|batch| batch.left).max() {
                    progress.reach(done, boards, 1.0 - left as f64 / generations as f64);
                    progress.check_not_cancelled()?;
                }
            }

            sink.write(&lines)?;
            done += boards;
            progress.reach(done, 0, 0.0);
        }
        Ok(())
    }

    /// Estimates the seconds that stepping takes if no batch repeats, by timing a batch of dead
    /// cells. The kernels take the same time for any cells.
    pub fn rehearse(&self) -> f64 {
        let StackTask { shape, generations, .. } = self.task;
        let mut kernel = self.kernel.for_another_thread();
        let mut line = Bitmap::new(Size::new(self.batch_boards * shape.board_cells(), 1));
        // The first step also allocates the buffers, and compiles the rule.
        kernel.step(&mut line, 1);
        let timed = generations.clamp(1, self.leg_generations);
        let started = Instant::now();
        let mut draws = self.draws.clone();
        let chance =
            draws.as_mut().map(|draws| BatchChance { draws, first_board: 0, generation: 0 });
        BoardBatch::new(&mut line, &mut kernel, chance, timed).advanced(timed);
        let batch_seconds = started.elapsed().as_secs_f64() * generations as f64 / timed as f64;
        batch_seconds * shape.boards.div_ceil(self.threads * self.batch_boards) as f64
    }
}

/// The boards of one line, on their way to the last generation.
struct BoardBatch<'a> {
    line: &'a mut Bitmap,
    kernel: &'a mut StackKernel,
    chance: Option<BatchChance<'a>>,
    /// The generations that are still to be stepped.
    left: u64,
    /// The number of legs that have been stepped.
    legs: u64,
    /// An earlier state of `line`, with the generations that were then left.
    earlier: Option<(Bitmap, u64)>,
}

/// What a batch needs to be stepped by chance.
struct BatchChance<'a> {
    draws: &'a mut LineDraws,
    /// The number of the batch's first board in the stack.
    first_board: u64,
    /// The generation that the batch has reached.
    generation: u64,
}

impl<'a> BoardBatch<'a> {
    /// Starts to advance `line` by `generations`.
    fn new(
        line: &'a mut Bitmap,
        kernel: &'a mut StackKernel,
        chance: Option<BatchChance<'a>>,
        generations: u64,
    ) -> Self {
        Self { line, kernel, chance, left: generations, legs: 0, earlier: None }
    }

    /// Steps one leg of at most `leg_generations`. If the whole batch is then as it was before, all
    /// further whole periods are skipped. This is Brent's method of finding a cycle: the state to
    /// compare with is replaced after 1, 2, 4, 8 ... legs.
    fn advanced(mut self, leg_generations: u64) -> Self {
        let generations = self.left.min(leg_generations);
        self.left -= generations;
        // Under chance, a batch that is as it was before need not go the same way again.
        if let Some(BatchChance { draws, first_board, generation }) = &mut self.chance {
            for _ in 0..generations {
                draws.step(self.line, self.kernel, *first_board, *generation);
                *generation += 1;
            }
            return self;
        }
        self.kernel.step(self.line, generations);
        self.legs += 1;
        if self.left <= leg_generations {
            return self;
        }
        if let Some((earlier, left_then)) = &self.earlier
            && earlier == self.line
        {
            self.left %= left_then - self.left;
        } else if self.legs.is_power_of_two() {
            let (earlier, left_then) = self.earlier.get_or_insert_default();
            earlier.copy_from(self.line);
            *left_then = self.left;
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::{Edge, Point, Topology};
    use crate::rule::RuleTable;

    #[test]
    fn a_batch_that_repeats_skips_to_the_end() {
        // A glider comes back to its place on this torus after 28 generations.
        let topology = Topology::new(Edge::Torus, Size::new(7, 7)).unwrap();
        let mut line = Bitmap::new(Size::new(49, 1));
        line.add_word(Point::default(), 0b0000111_0000100_0000010);
        let stepper = CellStepper::new(Kernel::usual(), RuleTable::LIFE);
        let mut kernel = StackKernel::choose(&stepper, topology, 512).unwrap();
        let mut expected = line.clone();
        kernel.step(&mut expected, 13);

        let mut batch = BoardBatch::new(&mut line, &mut kernel, None, 28 * 10_u64.pow(15) + 13);
        while batch.left > 0 {
            assert!(batch.legs < 50);
            batch = batch.advanced(6);
        }
        assert_eq!(line, expected);
        assert_eq!(line.population(), 5);
    }
}
