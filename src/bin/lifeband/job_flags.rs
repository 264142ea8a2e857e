//! The flags that `step` and `settle` share: the input, the output, the rule and the edge.

use std::path::{Path, PathBuf};

use super::{Invocation, job_state, usage};
use lifeband::{Edge, Job, Result, RuleSpec, process};

#[derive(clap::Args)]
pub struct JobFlags {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    pub input: PathBuf,

    /// Write the result here, and leave the input as it is; - is standard output
    #[arg(short, long)]
    pub output: Option<PathBuf>,

    /// Step under this rule; a board stepped in place must have it already
    #[arg(long, value_name = "R")]
    rule: Option<RuleSpec>,

    /// Step with this edge, such as dead, torus or grow; a board stepped in place must have it already
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,
}

impl JobFlags {
    /// Opens the input, and decides where the result goes. It returns the job and the file name to
    /// report it under. There is no name if standard output carries the cells, since no report may
    /// then be printed there. `target` is the generation to reach, if that is known.
    pub fn open<'a>(
        &self,
        target: Option<u64>,
        invocation: &Invocation,
    ) -> Result<(Job<'a>, Option<&Path>)> {
        job_state::set_board_and_target(None, target);
        let input = invocation.open_for(&self.input, self.output.as_deref())?;
        let can_step_in_place = input.is_board_file() && invocation.flags.output_format.is_none();
        let job = Job::new(input).spec(self.rule).edge(self.edge);
        Ok(match &self.output {
            None if can_step_in_place => {
                job_state::set_board_and_target(Some(&self.input), target);
                (job.in_place(), Some(&self.input))
            }
            // Standard output carries the JSON, so the cells are not written anywhere.
            None if invocation.flags.json => (job, Some(&self.input)),
            None => (job.output("-"), None),
            Some(path) if !process::is_stdout(path) => {
                invocation.note_if_replaced(path, &[&self.input]);
                (job.output(path), Some(path))
            }
            Some(_) if invocation.flags.json => {
                return Err(usage("--json and -o - both need standard output; give -o a file"));
            }
            Some(path) => (job.output(path), None),
        })
    }
}
