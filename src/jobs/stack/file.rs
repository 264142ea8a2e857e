//! Steps a stack from one `.npy` file to another.

use std::path::Path;

use super::{StackSettings, StackSink, StackSource, StackTask, states};
use crate::cells::{Bitmap, Edge, StackShape, bits};
use crate::context::{Context, Silent, Unit};
use crate::error::{Cause, Error, Result};
use crate::files::OutputFile;
use crate::formats::{
    Compression, Format, ReorderedStack, StackReader, Stream, beside_compression, write_npy_header,
};
use crate::jobs::InputFile;
use crate::jobs::estimate::{self, Estimate};
use crate::jobs::target::{Content, Target};
use crate::kernel::{Kernel, accelerated};
use crate::rule::Rule;
use crate::store::Destination;

/// From this many generations on, reading the input one more time adds little to a job. So it is
/// checked first, and a fault in its last board is not found only after hours.
const GENERATIONS_WORTH_A_CHECK: u64 = 1000;
/// The number of bytes of packed cells that are unpacked at a time.
const PIECE_BYTES: usize = 1 << 13;

/// The description of a stack of boards at one generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackInfo {
    /// The number and the size of the boards.
    pub shape: StackShape,
    /// The rule of every board.
    pub rule: Rule,
    /// The edge of every board, which is dead or a torus.
    pub edge: Edge,
    /// The generation, counted from that of the input, since an array records none.
    pub generation: u64,
    /// The cells of all boards together that are in any state but 0.
    pub population: u64,
}

/// A step of the stack in a file, whose header, settings and output name have been checked.
pub struct StackFileJob<'a> {
    input: &'a InputFile,
    output: Option<Target>,
    task: StackTask,
    /// The shape of the input's array, which the output gets too.
    axes: Vec<u64>,
    is_by_column: bool,
    context: Context,
}

impl<'a> StackFileJob<'a> {
    /// Refuses what cannot work and shows without reading the cells. No file is changed.
    pub fn new(
        input: &'a InputFile,
        output: Option<&Path>,
        settings: StackSettings,
    ) -> Result<Self> {
        Kernel::chosen()?;
        let name = input.file.name();
        let reader = StackReader::open(&input.file, &Silent)?;
        let shape = reader.shape();
        let task =
            StackTask::new(settings, shape).map_err(|reason| Error::refusal(name, reason))?;
        if reader.is_by_column() && task.rule.states() > 2 {
            let reason = format_args!(
                "a stack in Fortran order needs two states, but the rule {} has {}; save the stack \
                 in C order",
                task.rule,
                task.rule.states()
            );
            return Err(Error::refusal(name, reason).because(Cause::UnsupportedRule));
        }
        let mut context = input.options.context()?;
        if let Some(path) = output {
            context = context.scratch_beside(path);
        }
        let output_compression = output.and_then(Compression::of_name);
        let context = beside_compression(input.file.compression(), output_compression, &context);
        let output = output.map(|path| target_for(path, input)).transpose()?;
        if may_be_picture(shape) {
            context.monitor().warn(&format!(
                "{}: it is read as a stack of {shape}; if it is one picture, save one channel of \
                 it, as array[:, :, 0]",
                name.display()
            ));
        }
        let axes = reader.axes().to_vec();
        Ok(Self { input, output, task, axes, is_by_column: reader.is_by_column(), context })
    }

    /// Steps the boards, writes any output, and describes the result.
    pub fn run(mut self) -> Result<StackInfo> {
        let mut sink = FileSink { stream: None, population: 0 };
        if let Some(output) = &mut self.output {
            output.reserve(&[self.input])?;
            let mut stream = output.open_stream()?;
            stream.require_space(self.task.shape.cells())?;
            // The header stays in the stream's buffer until cells follow it.
            write_npy_header("|u1", &self.axes, &mut stream)?;
            sink.stream = Some(stream);
        }
        if self.is_checked_first() {
            self.check_and_count()?;
        }
        let stepping = self.stepping_context();
        if self.is_by_column {
            let buffer_bytes = self.context.memory() - stepping.memory();
            let reader = self.begin_reading()?.for_last_time();
            let mut source = ReorderedStack::new(reader, buffer_bytes, &self.context)?;
            self.task.run(&mut source, &mut sink, Destination::Scratch, &stepping)?;
        } else {
            let mut source = StackReader::open(&self.input.file, &Silent)?.for_last_time();
            if self.task.rule.states() > 2 {
                let mut read = |states: &mut [u8]| source.read_states(self.task.rule, states);
                let mut write = |states: &[u8]| sink.write_states(states);
                states::run(&self.task, &mut read, &mut write, Destination::Scratch, &stepping)?;
            } else {
                self.task.run(&mut source, &mut sink, Destination::Scratch, &stepping)?;
            }
            source.finish()?;
        }
        if let Some(stream) = sink.stream {
            stream.finish()?;
        }
        Ok(self.info(self.task.generations, sink.population))
    }

    /// Describes the input, and estimates what [`run`](Self::run) takes. This reads every cell, and
    /// so refuses all that the job would.
    pub fn estimate(&self) -> Result<(StackInfo, Estimate)> {
        if let Some(output) = &self.output {
            output.check(&[&self.input.path])?;
        }
        let (population, reading) = Estimate::by_doing(&self.context, || self.check_and_count())?;
        let mut total = reading.times(if self.is_checked_first() { 2 } else { 1 });
        let output = self.output.as_ref().map(Target::path);
        total += estimate::stack::step(&self.task, &self.stepping_context())?;
        total += estimate::stack::files(self.task.shape, self.is_by_column, output, &self.context);
        Ok((self.info(0, population), total))
    }

    /// Returns the resources for stepping. Reordering a stack in Fortran order takes the other half
    /// of the budget.
    fn stepping_context(&self) -> Context {
        if self.is_by_column {
            self.context.within(self.context.memory() / 2)
        } else {
            self.context.clone()
        }
    }

    /// Returns whether the input is read once just to check it. What has gone down a pipe cannot be
    /// taken back. A stack in Fortran order is read whole before its first board anyway.
    fn is_checked_first(&self) -> bool {
        let is_piped =
            self.output.as_ref().is_some_and(|output| OutputFile::is_stream(output.path()));
        !self.is_by_column && (is_piped || self.task.generations >= GENERATIONS_WORTH_A_CHECK)
    }

    /// Opens the input for a reading that is reported as a task of its own.
    fn begin_reading(&self) -> Result<StackReader<'_>> {
        let monitor = self.context.monitor();
        monitor.begin("reading", self.input.file.stored_bytes(), Unit::Bytes);
        StackReader::open(&self.input.file, monitor)
    }

    /// Checks every value of the input and its length, and returns its population.
    fn check_and_count(&self) -> Result<u64> {
        if self.task.rule.states() > 2 {
            return self.begin_reading()?.count_occupied(self.task.rule, self.context.monitor());
        }
        let mut population = 0;
        self.begin_reading()?.for_each_piece(self.context.monitor(), |piece| {
            population += count_live(piece);
            Ok(())
        })?;
        Ok(population)
    }

    /// Describes the stack at a `generation` when it has this `population`.
    fn info(&self, generation: u64, population: u64) -> StackInfo {
        let StackTask { shape, rule, topology, .. } = self.task;
        StackInfo { shape, rule, edge: topology.edge(), generation, population }
    }
}

/// Returns whether an array of `shape` could well be one picture, whose last axis is its channels.
fn may_be_picture(shape: StackShape) -> bool {
    /// Stacks of tiny boards, such as 3 by 3, are more common than colour pictures below this size.
    const LEAST_COLOUR_SIDE: u64 = 16;
    matches!(shape.size.width, 3 | 4) && shape.boards.min(shape.size.height) >= LEAST_COLOUR_SIDE
}

/// Returns the target for writing the stack of `input` to `path`, which must stand for a `.npy`.
fn target_for(path: &Path, input: &InputFile) -> Result<Target> {
    let format = input.options.output_format.or_else(|| Format::of_name(path));
    if format.map_or(!OutputFile::is_stdout(path), |format| format != Format::Npy) {
        let name = input.file.name().display();
        let reason = format_args!("{name} is a stack of boards, which is written only as .npy");
        return Err(Error::refusal(path, reason));
    }
    Target::new(path, Content::Cells { like: Format::Npy }, &input.options)
}

/// Counts the live cells of `line`, with the CPU's own instruction if it has one.
fn count_live(line: &Bitmap) -> u64 {
    accelerated(
        #[inline(always)]
        || line.population(),
    )
}

impl StackSource for StackReader<'_> {
    /// Reads the next items of the file into `lines`.
    fn read(&mut self, lines: &mut [Bitmap]) -> Result<()> {
        lines.iter_mut().try_for_each(|line| self.read_line(line))
    }
}

impl StackSource for ReorderedStack {
    /// Gathers the next cells into `lines`.
    fn read(&mut self, lines: &mut [Bitmap]) -> Result<()> {
        lines.iter_mut().try_for_each(|line| self.read_line(line))
    }
}

/// Counts the stepped cells, and writes them at a byte each if there is an output.
struct FileSink {
    stream: Option<Stream>,
    population: u64,
}

impl FileSink {
    /// Counts the `states` that are not 0, and appends all of them to any output.
    fn write_states(&mut self, states: &[u8]) -> Result<()> {
        self.population += states.iter().filter(|&&state| state != 0).count() as u64;
        self.stream.as_mut().map_or(Ok(()), |stream| stream.write(states))
    }
}

impl StackSink for FileSink {
    /// Counts the cells of `lines`, and appends them to any output.
    fn write(&mut self, lines: &[Bitmap]) -> Result<()> {
        self.population += lines.iter().map(count_live).sum::<u64>();
        let Some(stream) = &mut self.stream else { return Ok(()) };
        for line in lines {
            let cells = line.size().width as usize;
            for first in (0..cells).step_by(PIECE_BYTES * 8) {
                let buffer = stream.buffer()?;
                let start = buffer.len();
                buffer.resize(start + (cells - first).min(PIECE_BYTES * 8), 0);
                bits::unpack(&line.bytes()[first / 8..], &mut buffer[start..]);
            }
        }
        Ok(())
    }
}
