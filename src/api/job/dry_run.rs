//! What a job would take and what it would refuse, found without copying a board or changing a file.

use super::{Job, ResultPlace};
use crate::api::Step;
use crate::api::protect::is_board;
use crate::api::step::Length;
use crate::board::{Destination, Info};
use crate::engine::Estimate;
use crate::error::Result;
use crate::files::{is_same_file, resolve_stdin};
use crate::formats::{Format, Reshape};

/// The board that `job` would start from, and the most that `step` can take on it.
pub fn estimate(job: &Job, step: &Step) -> Result<(Info, Estimate)> {
    job.check_spec()?;
    check_place(job, step)?;
    job.check_stdout_is_not_shared(step)?;
    let recording = step.check(&job.own_files(), &job.input.options)?;
    let check_outputs = |board: &Info| {
        check_output_can_hold(job, board)?;
        recording.check(board, step.length.target(&job.input.path, board.generation)?)
    };
    let input = &job.input.file;
    let context = &job.input.options.context()?;
    if input.format() != Format::Board {
        // Only reading a pattern file tells its size.
        let board = input.import(&job.reshape, Destination::Scratch, context)?;
        check_outputs(&board.info())?;
        let estimate =
            step.estimate(&board, board.header(), &board.info(), input.name(), context)?;
        return Ok((board.info(), estimate));
    }

    let board = input.load(context)?;
    let is_in_place = matches!(job.place, ResultPlace::Input);
    if is_in_place {
        job.check_keeps_shape(&board.info())?;
    }
    let (header, info) = if is_in_place || job.reshape == Reshape::default() {
        (board.header(), board.info())
    } else {
        input.describe_reshaped(&board, &job.reshape, context)?
    };
    check_outputs(&info)?;
    Ok((info, step.estimate(&board, header, &info, input.name(), context)?))
}

/// Refuses an output whose format would misstate the board's rule or grid.
fn check_output_can_hold(job: &Job, board: &Info) -> Result<()> {
    let ResultPlace::Output(path) = &job.place else { return Ok(()) };
    job.input.options.output(path, job.input.format())?.check_can_hold(board.rule, board.surface())
}

/// Refuses a result that could not go where it is meant to.
fn check_place(job: &Job, step: &Step) -> Result<()> {
    let input = &job.input;
    match &job.place {
        ResultPlace::Nameless => Ok(()),
        ResultPlace::Input => job.path_in_place().map(drop),
        ResultPlace::Output(path) => {
            let format = input.output_format(path)?;
            let may_be_resumed = format == Format::Board
                && matches!(step.length, Length::To(_))
                && is_board(path, &input.options)
                && !is_same_file(resolve_stdin(&input.path), path);
            if may_be_resumed {
                return Ok(());
            }
            input.options.check_output(path, format, &[&input.path])
        }
    }
}
