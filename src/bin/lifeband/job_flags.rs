//! The flags that `step` and `settle` share: the input, the output, the rule and the edge.

use std::path::{Path, PathBuf};

use super::{Invocation, job_state, usage};
use lifeband::{Edge, Input, Job, Result, RuleSpec, process};

#[derive(clap::Args)]
pub struct JobFlags {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    pub input: PathBuf,

    /// Write the result here, and leave the input as it is; - is standard output
    #[arg(short, long)]
    pub output: Option<PathBuf>,

    /// Step under this rule; a board stepped in place must have it already
    #[arg(long, value_name = "R")]
    pub rule: Option<RuleSpec>,

    /// Step with this edge, such as dead, torus or grow; a board stepped in place must have it
    /// already
    #[arg(long, value_name = "E")]
    pub edge: Option<Edge>,
}

impl JobFlags {
    /// Opens the input. `target` is the generation to reach, if that is known.
    pub fn open_input(&self, target: Option<u64>, invocation: &Invocation) -> Result<Input> {
        job_state::set_board_and_target(None, target);
        invocation.open_for(&self.input, self.output.as_deref())
    }

    /// Opens the input, and returns what [`job_on`](Self::job_on) does.
    pub fn open<'a>(
        &self,
        target: Option<u64>,
        invocation: &Invocation,
    ) -> Result<(Job<'a>, Option<&Path>)> {
        self.job_on(self.open_input(target, invocation)?, target, invocation)
    }

    /// Decides where the result of a job on `input` goes. It returns the job, and the file name to
    /// report it under if there is one. `target` is the generation to reach, if that is known.
    pub fn job_on<'a>(
        &self,
        input: Input,
        target: Option<u64>,
        invocation: &Invocation,
    ) -> Result<(Job<'a>, Option<&Path>)> {
        let can_step_in_place = input.is_board_file() && invocation.flags.output_format.is_none();
        let job = Job::new(input).spec(self.rule).edge(self.edge);
        if self.output.is_none() && can_step_in_place {
            job_state::set_board_and_target(Some(&self.input), target);
            return Ok((job.in_place(), Some(&self.input)));
        }
        Ok(match self.output_and_name(invocation)? {
            (Some(output), name) => (job.output(output), name),
            (None, name) => (job, name),
        })
    }

    /// Returns where the cells of a job that is not in place go, if anywhere, and the file name to
    /// report it under. There is no name if standard output carries the cells, since no report may
    /// then be printed there.
    pub fn output_and_name(
        &self,
        invocation: &Invocation,
    ) -> Result<(Option<&Path>, Option<&Path>)> {
        Ok(match &self.output {
            // Standard output carries the JSON, so the cells are not written anywhere.
            None if invocation.flags.json => (None, Some(&self.input)),
            None => (Some(Path::new("-")), None),
            Some(path) if !process::is_stdout(path) => {
                invocation.note_if_replaced(path, &[&self.input]);
                (Some(path), Some(path))
            }
            Some(_) if invocation.flags.json => {
                return Err(usage("--json and -o - both need standard output; give -o a file"));
            }
            Some(path) => (Some(path), None),
        })
    }
}
