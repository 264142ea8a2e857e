//! The causes of failure that a program can tell apart.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// Why something failed. A program can match this to recover, or to name its own setting as the
/// remedy: the library's messages name none.
///
/// Three causes are general, and stand for whatever has no cause of its own:
/// [`InvalidRequest`](Self::InvalidRequest), [`Malformed`](Self::Malformed) and
/// [`System`](Self::System). A later version may give such a failure a more exact cause.
///
/// ```
/// use lifeband::{Board, Cause, NewBoard, Options, Size};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let path = directory.path().join("a.board");
/// let empty = NewBoard::new(Size::new(8, 8));
/// drop(Board::create(&path, &empty, &Options::default())?);
/// let error = Board::create(&path, &empty, &Options::default()).unwrap_err();
/// assert_eq!(error.cause(), Cause::WouldReplace);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The work was [asked to stop](crate::Options::cancel_when).
    Cancelled,
    /// Another job has the file, or has changed it meanwhile.
    InUse,

    /// The request makes no sense, for a reason that only the message gives.
    InvalidRequest,
    /// The output would replace a file that only a [forced](crate::Options::force) job replaces.
    WouldReplace,
    /// The work does not fit in the [memory budget](crate::Options::memory).
    MemoryBudget,
    /// This kind of work, such as a census, cannot be done under the board's rule.
    UnsupportedRule,
    /// A cell is in a state that the rule lacks.
    StateBeyondRule,
    /// A job with other noise, synchrony or seed has left the board short of its target. Only a
    /// [forced](crate::Step::force) step goes on from there with new settings.
    OtherChance,
    /// The rule cannot run with the new board's edge at that size, though it can with dead edges.
    EdgeUnsuitable,
    /// The board was opened only to be read.
    ReadOnly,
    /// The board is already past the generation that was asked for.
    PastTarget,
    /// A cell or a rectangle does not lie on the board, or shows some of its cells twice.
    OffBoard,
    /// The live cells do not fit on the grid that was asked for.
    DoesNotFit,
    /// An empty pattern has no size, and the edge needs one.
    NeedsSize,
    /// The input has no header, and was given no [size](crate::Options::input_size).
    NeedsInputSize,
    /// A board that is stepped in place would have to change its size, rule or edge.
    ChangeInPlace,
    /// There are too many cells to write out or to expand. Cropping them to a smaller rectangle may
    /// succeed.
    TooLarge,
    /// A pattern file cannot state this grid, because Golly would shrink it.
    GridTooLargeForGolly,
    /// The output's name stands for no format.
    UnknownOutputFormat,
    /// The output is an image with a bit for each cell, but the rule has more than two states.
    StatesInImage,
    /// A binary format would be written to a terminal.
    BinaryToTerminal,
    /// The animation would have more frames than the limit.
    TooManyFrames,
    /// A view was set for pictures, but the step draws none.
    NothingToDraw,
    /// The ranks of a cluster need a board file that all of them can open.
    ClusterNeedsFile,
    /// The library was built without its `mpi` feature.
    NoMpi,

    /// A file is malformed, for a reason that only the message gives.
    Malformed,
    /// The input is in none of the formats that lifeband reads.
    UnknownInputFormat,
    /// The image is a picture that lifeband drew, so its pixels are not cells.
    PictureAsInput,
    /// Either colour of the image may be the live one.
    UnclearColour,
    /// The array is a stack of boards, which only a [`StackStep`](crate::StackStep) takes.
    StackAsBoard,
    /// The archive has several arrays and none was chosen, or it lacks the chosen one.
    UnclearArray,
    /// The file leaves its rule in doubt, or has one that lifeband does not run. Its cells can be
    /// read if a rule is given.
    UnclearRule,
    /// Under a B0 rule, one board holds the true cells and the other their complement, as Golly
    /// does.
    B0UnlikeGolly,
    /// The file was opened as a board, but is not one.
    NotABoard,
    /// The board has a format version or a feature that needs a later release of lifeband.
    NewerFormat,
    /// The records from which a board is opened, such as both of its commit slots, are damaged or
    /// cut off. Not even [`salvage`](crate::salvage) can read it.
    UnreadableBoard,
    /// Something else made the file shorter while it was open.
    TruncatedInUse,
    /// A block of the board failed its checksum when it was read. There may be more damage.
    DamagedBlock,
    /// The board is damaged or cut short. [`salvage`](crate::salvage) copies what is sound.
    DamagedBoard,
    /// The board file has reached a limit of its format. [`salvage`](crate::salvage) starts a new
    /// one.
    FormatLimit,

    /// The operating system refused. [`Error::io_kind`](crate::Error::io_kind) may say why.
    System,
    /// The disk or the user's quota is full.
    NoSpace,
    /// The [scratch directory](crate::Options::scratch_dir) cannot be written, or has no room.
    ScratchDirectory,
    /// The system would not give as much memory as the budget allows.
    OutOfMemory,
}
