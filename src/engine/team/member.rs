//! The work of every process but the leader: it carries out assignments until it is dismissed.

use std::path::Path;

use super::message::{self, Answer, Message, Reply};
use super::{Link, not_the_same_file};
use crate::context::Context;
use crate::engine::Clock;
use crate::engine::assignment::Assignment;
use crate::engine::steppers::PassStepper;
use crate::engine::{RuleStepper, Setup};
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::Kernel;
use crate::store::{Lease, MemberBoard, Snapshot};

/// Answers the leader's messages until it dismisses this process. Errors are sent to the leader,
/// which reports them.
pub fn serve(link: &dyn Link, context: &Context) {
    let mut member = None;
    let mut resources = None;
    loop {
        let answer = match (message::decode(&link.receive(0)), &mut member) {
            (Ok(Message::Dismiss), _) => return,
            (Ok(Message::Open { path, claim }), member) => {
                open(path.as_ref(), link.rank(), claim, context).map(|opened| {
                    *member = Some(opened);
                    Answer::Ready { memory: context.memory() }
                })
            }
            (Ok(Message::Step(assignment, lease)), Some(member)) => {
                step(member, &assignment, lease, &mut resources, context)
            }
            (Ok(Message::Sync), Some(member)) => {
                member.board().storage().sync().map(|()| Answer::Nothing)
            }
            (Ok(_), None) => {
                Err(Error::new(ErrorKind::Io, "an assignment came before the board was open"))
            }
            (Err(error), _) => Err(error),
        };
        let stop_requested = context.monitor().stop_requested();
        link.send(
            0,
            &message::encode(&Reply {
                stop_requested,
                answer: answer.unwrap_or_else(Answer::failed),
            }),
        );
    }
}

/// Opens the board for a member of a team, and checks that it is the leader's file by the random
/// number `claim` that the leader stored in it. A choice of kernel that this machine cannot run is
/// refused here, before any work.
fn open(path: &Path, rank: usize, claim: u64, context: &Context) -> Result<MemberBoard> {
    Kernel::chosen()?;
    MemberBoard::open(path, rank as u32, claim, context.monitor()).map_err(|error| {
        match error.io_kind() {
            None | Some(std::io::ErrorKind::NotFound) => not_the_same_file(path),
            Some(_) => error,
        }
    })
}

/// The stepper and the threads that serve all the assignments of one pass. Getting fresh memory for
/// each assignment would take as long as loading its blocks.
struct PassResources {
    /// The generation that the pass starts from.
    generation: u64,
    context: Context,
    stepper: RuleStepper,
    chunk_stepper: PassStepper,
}

impl PassResources {
    /// Prepares for the pass that `assignment` belongs to.
    fn new(board: &Snapshot, assignment: &Assignment, context: &Context) -> Result<Self> {
        let stepper = RuleStepper::new(Kernel::chosen()?, board.info().rule, assignment.chance);
        let footprint = stepper.footprint(board.grid(), assignment.measures.as_ref());
        Ok(Self {
            generation: assignment.generation,
            context: footprint.share_of(context)?,
            stepper,
            chunk_stepper: assignment.method.stepper(assignment.memory, footprint)?,
        })
    }
}

/// Advances the blocks that the leader has assigned to this member, and writes them to the pages
/// that the leader has lent it (`lease`). The board is first brought up to the leader's last
/// commit.
fn step(
    member: &mut MemberBoard,
    assignment: &Assignment,
    lease: Lease,
    resources: &mut Option<PassResources>,
    context: &Context,
) -> Result<Answer> {
    if member.board().info().generation != assignment.generation {
        member.catch_up(context.monitor())?;
    }
    let board = member.board();
    if board.info().generation != assignment.generation {
        return Err(not_the_same_file(board.path()).noting("it shows an old commit"));
    }
    // The last pass's resources are freed before the next pass takes any memory.
    resources.take_if(|old| old.generation != assignment.generation);
    let PassResources { context, stepper, chunk_stepper, .. } = match resources {
        Some(resources) => resources,
        none => none.insert(PassResources::new(board, assignment, context)?),
    };
    let setup = Setup {
        stepper: &*stepper,
        measures: assignment.measures.as_ref(),
        context,
        clock: &Clock::system(),
    };
    let (report, unused) = member.write_within(lease, |writer| {
        assignment.carry_out(chunk_stepper, board, writer, setup, &mut |_| {})
    });
    Ok(report?.map_or(Answer::Nothing, |report| Answer::stepped(report, unused)))
}
