//! What every process but the leader does: carry out orders until it is dismissed.

use std::path::Path;

use super::message::{Answer, Message, Reply};
use super::{Link, not_the_same_file};
use crate::board::BoardFile;
use crate::context::Context;
use crate::engine::chunk::Order;
use crate::engine::field::{Setup, arena_for};
use crate::error::{Error, ErrorKind, Result};
use crate::files::Access;
use crate::kernel::{Kernel, Stepper};

/// Serves the leader until it is dismissed. Errors go to the leader to report.
pub fn serve(link: &dyn Link, context: &Context) {
    let mut board = None;
    loop {
        let answer = match (Message::decode(&link.receive(0)), &mut board) {
            (Message::Dismiss, _) => return,
            (Message::Open { path, roll_call }, board) => {
                open(&path, Access::Member { rank: link.rank() as u32 }, roll_call, context).map(
                    |opened| {
                        *board = Some(opened);
                        Answer::Ready { memory: context.memory() }
                    },
                )
            }
            (Message::Step(order), Some(board)) => step(board, &order, context),
            (Message::Sync, Some(board)) => board.storage().sync().map(|()| Answer::Nothing),
            (_, None) => Err(Error::new(ErrorKind::Io, "an order came before the board was open")),
        };
        link.send(
            0,
            &Reply { stop_requested: context.monitor().stop_requested(), answer }.encode(),
        );
    }
}

fn open(path: &Path, access: Access, roll_call: u64, context: &Context) -> Result<BoardFile> {
    Kernel::chosen()?;
    match BoardFile::open(path, access, context.monitor()) {
        Ok(board) if board.last_claim() == roll_call => Ok(board),
        Err(error) if error.io_kind().is_some_and(|kind| kind != std::io::ErrorKind::NotFound) => {
            Err(error)
        }
        _ => Err(not_the_same_file(path)),
    }
}

fn step(board: &mut BoardFile, order: &Order, context: &Context) -> Result<Answer> {
    if board.info().generation != order.generation {
        board.catch_up()?;
    }
    if board.info().generation != order.generation {
        return Err(not_the_same_file(board.path()).noting("it shows an old commit"));
    }
    let stepper = Stepper::new(Kernel::chosen()?, board.info().rule);
    let setup = Setup { stepper, count_every: order.count_every, context };
    let mut arena = arena_for(board.grid(), order.buffered, context)?;
    let report = order.carry_out(board, setup, &arena.pool(), &mut |_| {})?;
    Ok(report.map_or(Answer::Nothing, Answer::Stepped))
}
