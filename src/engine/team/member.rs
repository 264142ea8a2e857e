//! What every process but the leader does: carry out orders until it is dismissed.

use std::path::Path;

use super::message::{self, Answer, Message, Reply};
use super::{Link, not_the_same_file};
use crate::board::{Lease, Member};
use crate::context::Context;
use crate::engine::chunk::Order;
use crate::engine::field::{Arena, Footprint, Setup};
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::{Kernel, Stepper};

/// Serves the leader until it is dismissed. Errors go to the leader to report.
pub fn serve(link: &dyn Link, context: &Context) {
    let mut member = None;
    loop {
        let answer = match (message::decode(&link.receive(0)), &mut member) {
            (Ok(Message::Dismiss), _) => return,
            (Ok(Message::Open { path, claim }), member) => {
                open(path.as_ref(), link.rank(), claim, context).map(|opened| {
                    *member = Some(opened);
                    Answer::Ready { memory: context.memory() }
                })
            }
            (Ok(Message::Step(order, lease)), Some(member)) => step(member, &order, lease, context),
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

fn open(path: &Path, rank: usize, claim: u64, context: &Context) -> Result<Member> {
    Kernel::chosen()?;
    Member::open(path, rank as u32, claim, context.monitor()).map_err(|error| {
        match error.io_kind() {
            None | Some(std::io::ErrorKind::NotFound) => not_the_same_file(path),
            Some(_) => error,
        }
    })
}

fn step(member: &mut Member, order: &Order, lease: Lease, context: &Context) -> Result<Answer> {
    if member.board().info().generation != order.generation {
        member.catch_up(context.monitor())?;
    }
    let board = member.board();
    if board.info().generation != order.generation {
        return Err(not_the_same_file(board.path()).noting("it shows an old commit"));
    }
    let stepper = Stepper::new(Kernel::chosen()?, board.info().rule);
    let footprint = Footprint::new(board.grid(), order.measures);
    let context = &footprint.share_of(context)?;
    let setup = Setup { stepper: &stepper, measures: order.measures, context };
    let mut arena = Arena::new(order.memory, footprint)?;
    let (report, unused) = member.write_within(lease, |writer| {
        order.carry_out(board, writer, setup, &arena.pool(), &mut |_| {})
    });
    Ok(report?.map_or(Answer::Nothing, |report| Answer::stepped(report, unused)))
}
