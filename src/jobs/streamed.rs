//! A short step or a conversion from one matrix file to another, with no board between them.
//!
//! The input's rows go through a streamed pass as they are read, and on to the output. So the job
//! needs no scratch space, and takes little longer than a copy of the file.

use super::estimate::{self, Estimate};
use super::target::Target;
use crate::context::Context;
use crate::engine::streaming::{RowReceiver, StreamPlan, StreamedPass};
use crate::error::Result;
use crate::formats::{Compression, Importer, Reshape, beside_compression};
use crate::store::Info;

/// The most bytes of packed cells that a dry run writes, to learn how long the whole output takes.
const SAMPLE_BYTES: usize = 1 << 17;

/// A job whose input, output, rule and grid all allow a streamed pass.
pub struct StreamedJob<'a> {
    input: &'a Importer,
    /// The description of the result, as if it had no live cell.
    empty_result: Info,
    plan: StreamPlan,
    context: &'a Context,
}

impl<'a> StreamedJob<'a> {
    /// Returns the job that takes `input` through so many `generations` to any `output`, under the
    /// rule and edge of `reshape`. It returns `None` if that work needs a board. Only the input's
    /// header is read.
    pub fn plan(
        input: &'a Importer,
        reshape: &Reshape,
        generations: u64,
        output: Option<&Target>,
        context: &'a Context,
    ) -> Result<Option<Self>> {
        // What has gone down a pipe cannot be taken back if the input turns out to be faulty.
        let takes_rows =
            |output: &Target| output.exporter().can_write_rows() && !output.exporter().is_stream();
        if !output.is_none_or(takes_rows) {
            return Ok(None);
        }
        let Some(header) = input.header_for_rows(reshape)? else { return Ok(None) };
        let topology = *header.grid.topology();
        let output_compression = output.and_then(|output| Compression::of_name(output.path()));
        let stepping = beside_compression(input.compression(), output_compression, context);
        let Some(plan) = StreamPlan::new(topology, header.rule, generations, &stepping)? else {
            return Ok(None);
        };
        // To get the last rows first, the input is read twice. A scratch board takes less space
        // than the copy of a pipe that this would need.
        if plan.last_rows().is_some() && input.is_pipe() {
            return Ok(None);
        }
        let empty_result = Info {
            size: topology.size(),
            rule: header.rule,
            edge: topology.edge(),
            joining: topology.joining(),
            generation: generations,
            population: 0,
            bbox: None,
        };
        Ok(Some(Self { input, empty_result, plan, context }))
    }

    /// Does the job, and describes its result. Any `output` must be the one that the job was
    /// planned for, and must have been reserved.
    pub fn run(&self, output: Option<&Target>) -> Result<Info> {
        let Some(output) = output else { return self.stream(&self.plan, &mut |_, _| Ok(())) };
        let exporter = output.exporter();
        let mut stream = output.open_stream()?;
        let mut rows = exporter.start_rows(self.empty_result.size, &mut stream)?;
        let result = self.stream(&self.plan, &mut |stretch, cells| rows.write(stretch, cells))?;
        exporter.warn_of_losses(&result, self.context);
        stream.finish()?;
        Ok(result)
    }

    /// Describes the input, and estimates what [`run`](Self::run) takes. This reads every cell, and
    /// so refuses all that the job would.
    pub fn estimate(&self, output: Option<&Target>) -> Result<(Info, Estimate)> {
        let mut sample = Vec::new();
        let mut keep_sample = |_, cells: &[u8]| {
            if sample.len() < SAMPLE_BYTES {
                sample.extend_from_slice(cells);
            }
            Ok(())
        };
        let (input, reading) = Estimate::by_doing(self.context, || {
            self.stream(&self.plan.without_stepping(), &mut keep_sample)
        })?;
        let readings = if self.plan.last_rows().is_some() { 2 } else { 1 };
        let mut total =
            reading.times(readings) + estimate::streamed::pass(&self.plan, self.context);
        if let Some(output) = output {
            total += estimate::streamed::output(output, &input, &sample, self.context)?;
        }
        Ok((Info { generation: 0, ..input }, total))
    }

    /// Reads the input through a pass that follows `plan`, gives the resulting rows to `receiver`,
    /// and describes them.
    fn stream(&self, plan: &StreamPlan, receiver: RowReceiver) -> Result<Info> {
        let mut pass = StreamedPass::new(plan, self.input.name(), receiver, self.context);
        if let Some(last_rows) = plan.last_rows() {
            self.input.read_rows(Some(last_rows), self.context, &mut |span| {
                pass.add_last_rows(span);
                Ok(())
            })?;
        }
        self.input.read_rows(None, self.context, &mut |span| pass.add(span))?;
        let live = pass.finish()?;
        let bbox = (live.population > 0).then_some(live.bounds);
        Ok(Info { population: live.population, bbox, ..self.empty_result })
    }
}
