//! What every process but the leader does: carry out orders until it is dismissed.

use std::path::Path;

use super::message::{self, Answer, Message, Reply};
use super::{Link, not_the_same_file};
use crate::context::Context;
use crate::engine::Clock;
use crate::engine::field::{Footprint, Setup};
use crate::engine::order::Order;
use crate::engine::steppers::ChunkStepper;
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::{Kernel, Stepper};
use crate::store::{Lease, MemberBoard, Snapshot};

/// Serves the leader until it is dismissed. Errors go to the leader to report.
pub fn serve(link: &dyn Link, context: &Context) {
    let mut member = None;
    let mut equipment = None;
    loop {
        let answer = match (message::decode(&link.receive(0)), &mut member) {
            (Ok(Message::Dismiss), _) => return,
            (Ok(Message::Open { path, claim }), member) => {
                open(path.as_ref(), link.rank(), claim, context).map(|opened| {
                    *member = Some(opened);
                    Answer::Ready { memory: context.memory() }
                })
            }
            (Ok(Message::Step(order, lease)), Some(member)) => {
                step(member, &order, lease, &mut equipment, context)
            }
            (Ok(Message::Sync), Some(member)) => {
                member.board().storage().sync().map(|()| Answer::Nothing)
            }
            (Ok(_), None) => {
                Err(Error::new(ErrorKind::Io, "an order came before the board was open"))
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

fn open(path: &Path, rank: usize, claim: u64, context: &Context) -> Result<MemberBoard> {
    Kernel::chosen()?;
    MemberBoard::open(path, rank as u32, claim, context.monitor()).map_err(|error| {
        match error.io_kind() {
            None | Some(std::io::ErrorKind::NotFound) => not_the_same_file(path),
            Some(_) => error,
        }
    })
}

/// What serves all the orders of a pass. Fresh memory for each would take as long as loading it.
struct Equipment {
    /// The generation that the pass starts from.
    generation: u64,
    context: Context,
    chunk_stepper: Box<dyn ChunkStepper>,
}

impl Equipment {
    fn new(board: &Snapshot, order: &Order, context: &Context) -> Result<Self> {
        let footprint = Footprint::new(board.grid(), order.measures);
        Ok(Self {
            generation: order.generation,
            context: footprint.share_of(context)?,
            chunk_stepper: order.method.stepper(order.memory, footprint)?,
        })
    }
}

fn step(
    member: &mut MemberBoard,
    order: &Order,
    lease: Lease,
    equipment: &mut Option<Equipment>,
    context: &Context,
) -> Result<Answer> {
    if member.board().info().generation != order.generation {
        member.catch_up(context.monitor())?;
    }
    let board = member.board();
    if board.info().generation != order.generation {
        return Err(not_the_same_file(board.path()).noting("it shows an old commit"));
    }
    let stepper = Stepper::new(Kernel::chosen()?, board.info().rule);
    // That of the last pass gives back its memory before the next takes any.
    equipment.take_if(|old| old.generation != order.generation);
    let Equipment { context, chunk_stepper, .. } = match equipment {
        Some(equipment) => equipment,
        none => none.insert(Equipment::new(board, order, context)?),
    };
    let setup =
        Setup { stepper: &stepper, measures: order.measures, context, clock: &Clock::system() };
    let (report, unused) = member.write_within(lease, |writer| {
        order.carry_out(&mut **chunk_stepper, board, writer, setup, &mut |_| {})
    });
    Ok(report?.map_or(Answer::Nothing, |report| Answer::stepped(report, unused)))
}
