//! A step whose caller wants only the description of its result. If the step is short, and goes
//! from one matrix file to another, it then needs no board.

use super::{FileJob, ResultPlace, Stage, dry_run};
use crate::context::Context;
use crate::engine::Engine;
use crate::error::Result;
use crate::jobs::estimate::Estimate;
use crate::jobs::step::{StepSettings, Stepped};
use crate::jobs::streamed::StreamedJob;
use crate::jobs::target::Target;
use crate::kernel::Kernel;
use crate::store::Info;

/// Steps the cells, writes any output, and describes the result.
pub fn run(mut job: FileJob, step: StepSettings) -> Result<(Info, Stepped)> {
    job.input.file.read_once();
    let context = job.input.options.context()?;
    let Some((streamed, mut output)) = plan(&job, &step, &context)? else {
        let (board, stepped) = job.step(step)?;
        return Ok((board.info(), stepped));
    };
    if let Some(output) = &mut output {
        output.reserve(&[&job.input])?;
    }
    let target = step.length.target(&job.input.path, 0)?;
    (job.on_stage)(Stage::Ready { board: None, target });
    let info = streamed.run(output.as_ref())?;
    let stepped = Stepped {
        passes: u64::from(target > 0),
        period: None,
        kernel: Kernel::chosen()?.name(),
        engine: Engine::Bands,
        animation: None,
    };
    Ok((info, stepped))
}

/// Describes the input and estimates what [`run`] takes. No file changes or appears.
pub fn estimate(job: &FileJob, step: &StepSettings) -> Result<(Info, Estimate)> {
    let context = job.input.options.context()?;
    let Some((streamed, output)) = plan(job, step, &context)? else {
        return dry_run::estimate_step(job, step);
    };
    if let Some(output) = &output {
        output.check(&[&job.input.path])?;
    }
    streamed.estimate(output.as_ref())
}

/// Returns the job as a streamed one, with its unreserved output, unless it needs a board.
fn plan<'a>(
    job: &'a FileJob,
    step: &StepSettings,
    context: &'a Context,
) -> Result<Option<(StreamedJob<'a>, Option<Target>)>> {
    let input = &job.input;
    if !step.is_plain()? || !input.format().is_read_in_one_go() {
        return Ok(None);
    }
    job.check_spec()?;
    let output = match &job.place {
        ResultPlace::Input => return Ok(None),
        ResultPlace::Nameless => None,
        ResultPlace::Output(path) => Some(input.target_under(path, job.reshape.rule)?),
    };
    // A matrix records no generation, so it is at generation 0.
    let generations = step.length.target(&input.path, 0)?;
    let streamed =
        StreamedJob::plan(&input.file, &job.reshape, generations, output.as_ref(), context)?;
    Ok(streamed.map(|streamed| (streamed, output)))
}
