//! Lets several processes step one board, over a shared file system.
//!
//! One process, the *leader*, runs the engine as it would alone, and hands some of each batch's
//! assignments to the others, which are the *members*. Only assignments and reports travel between
//! them. The cells go through the file.
//!
//! | File | Holds |
//! |---|---|
//! | This one | The leader's side, and the [`Link`] that carries messages |
//! | `member` | The members' side |
//! | `message` | The messages and their encoding |
//! | `mpi` | A link over MPI |
//!
//! This folder never knows how a pass is planned.

mod member;
mod message;
#[cfg(feature = "mpi")]
mod mpi;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;

pub use member::serve;

use self::message::{Answer, Message, Reply};
use super::assignment::Assignment;
use super::steppers::Report;
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Snapshot, Store, Writer};

/// Carries bytes between processes, in order. Rank 0 is the leader.
pub trait Link {
    /// Returns the number of this process, counted from 0.
    fn rank(&self) -> usize;
    /// Returns the number of processes, with the leader.
    fn size(&self) -> usize;
    /// Sends one message to the process of rank `to`.
    fn send(&self, to: usize, bytes: &[u8]);
    /// Waits for the next message from the process of rank `from`.
    fn receive(&self, from: usize) -> Vec<u8>;
}

/// Joins the MPI job that this process was started in. Only the calling thread may use the link.
pub fn join() -> Result<Box<dyn Link>> {
    #[cfg(feature = "mpi")]
    return Ok(Box::new(mpi::MpiLink::join()?));
    #[cfg(not(feature = "mpi"))]
    Err(Error::usage("a cluster needs a build with MPI").because(crate::error::Cause::NoMpi))
}

/// The leader's view of its members. A process that works alone leads a team of none.
#[derive(Default)]
pub struct Team<'a> {
    link: Option<&'a dyn Link>,
    /// The ranks that owe a reply.
    busy: RefCell<BTreeSet<usize>>,
    /// The smallest memory budget that any member has reported, in bytes.
    least_memory: Cell<Option<u64>>,
    /// Whether any reply has said that its member was asked to stop.
    stop_requested: Cell<bool>,
}

impl<'a> Team<'a> {
    /// Returns the team of all the processes on `link`. Only rank 0 may call this.
    pub fn led_over(link: &'a dyn Link) -> Self {
        Self { link: Some(link), ..Self::default() }
    }

    /// Returns the number of processes, with the leader.
    pub fn size(&self) -> usize {
        self.link.map_or(1, Link::size)
    }

    /// Has every member open the board, and prove that it sees the same file.
    pub fn enlist(&self, board: &mut Store) -> Result<()> {
        let claim = board.renew_claim()?;
        let path = board.path().into();
        self.ask_all(&Message::Open { path, claim }, |answer| {
            if let Answer::Ready { memory } = answer {
                self.least_memory.set(Some(self.least_memory(memory)));
            }
        })
    }

    /// Ends the members' work, however the job has gone.
    pub fn dismiss(&self) {
        for rank in self.busy.take() {
            // A reply is owed only if the job has failed already, and that first error is the one
            // to report.
            let _ = self.reply_from(rank);
        }
        for rank in 1..self.size() {
            self.send(rank, &Message::Dismiss);
        }
    }

    /// Returns the smallest of `own` and the members' memory budgets.
    pub(super) fn least_memory(&self, own: u64) -> u64 {
        self.least_memory.get().map_or(own, |least| least.min(own))
    }

    /// Returns whether any member has been asked to stop.
    pub(super) fn stop_requested(&self) -> bool {
        self.stop_requested.get()
    }

    /// Gives the members their blocks to advance: the first assignment goes to rank 1, the next to
    /// rank 2, and so on. Each member is also lent enough pages of the file for all that it can
    /// write.
    pub(super) fn hand_out(&self, assignments: &[Assignment], writer: &Writer) -> Result<()> {
        for (rank, assignment) in (1..).zip(assignments) {
            let lease = writer.lend(assignment.most_changed(writer.base())?)?;
            self.ask(rank, &Message::Step(assignment.clone(), lease));
        }
        Ok(())
    }

    /// Waits for a member's report, and takes back the room that it did not use. Returns `None` if
    /// the member stopped before it had finished.
    pub(super) fn collect(&self, rank: usize, writer: &Writer) -> Result<Option<Report>> {
        let Answer::Stepped { entries, readings, unused } = self.reply_from(rank)? else {
            return Ok(None);
        };
        writer.take_back(unused);
        let entries = message::decode_entries(&entries, writer.base().grid())?;
        Ok(Some(Report { entries, readings, ..Report::default() }))
    }

    /// Returns once all that the members have written is durable, and visible here.
    pub(super) fn sync(&self, board: &Snapshot) -> Result<()> {
        self.ask_all(&Message::Sync, drop)?;
        if self.size() > 1 {
            board.storage().refresh();
        }
        Ok(())
    }

    /// Sends `message` to every member, and calls `on_answer` with each answer in order of rank.
    fn ask_all(&self, message: &Message, mut on_answer: impl FnMut(Answer)) -> Result<()> {
        for rank in 1..self.size() {
            self.ask(rank, message);
        }
        for rank in 1..self.size() {
            on_answer(self.reply_from(rank)?);
        }
        Ok(())
    }

    /// Sends a message that needs a reply, and notes that the reply is owed.
    fn ask(&self, rank: usize, message: &Message) {
        self.busy.borrow_mut().insert(rank);
        self.send(rank, message);
    }

    /// Sends a message without noting that a reply is owed.
    fn send(&self, rank: usize, message: &Message) {
        if let Some(link) = self.link {
            link.send(rank, &message::encode(message));
        }
    }

    /// Waits for a member's reply, and turns a failure into an error.
    fn reply_from(&self, rank: usize) -> Result<Answer> {
        self.busy.borrow_mut().remove(&rank);
        let Some(link) = self.link else { return Ok(Answer::Nothing) };
        let Reply { stop_requested, answer } = message::decode(&link.receive(rank))?;
        self.stop_requested.set(self.stop_requested.get() || stop_requested);
        answer.into_result(rank)
    }
}

/// Returns the error of a member that does not find the leader's board at `path`.
fn not_the_same_file(path: &Path) -> Error {
    let path = path.display();
    Error::new(
        ErrorKind::Io,
        format_args!(
            "{path}: is not the file that rank 0 sees; the board must be on a file system \
             that all ranks share"
        ),
    )
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    /// The leader's link to one member, whose every write fails for this reason.
    struct FailingMember(io::ErrorKind);

    impl Link for FailingMember {
        fn rank(&self) -> usize {
            0
        }

        fn size(&self) -> usize {
            2
        }

        fn send(&self, _to: usize, _bytes: &[u8]) {}

        fn receive(&self, _from: usize) -> Vec<u8> {
            let answer = Answer::failed(Error::io(Path::new("a.board"), "write", self.0.into()));
            message::encode(&Reply { stop_requested: false, answer })
        }
    }

    /// The command tells the user how to continue only if it can see that space ran out.
    #[test]
    fn a_members_full_disk_reaches_the_leader_as_a_full_disk() {
        for reason in [io::ErrorKind::StorageFull, io::ErrorKind::QuotaExceeded] {
            let link = FailingMember(reason);
            let error = Team::led_over(&link).ask_all(&Message::Sync, drop).unwrap_err();
            assert_eq!((error.kind(), error.io_kind()), (ErrorKind::Io, Some(reason)));
            let text = error.to_string();
            assert!(text.starts_with("rank 1: a.board: cannot write"), "{text}");
            assert!(text.ends_with("free some space"), "{text}");
        }
    }
}
