//! Makes the reply to each request. Numbers go as strings, since JavaScript would round large ones.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hyper::StatusCode;
use hyper::header::{self, HeaderName, HeaderValue};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::plot::{BoardClues, LivePlot, PlotView};
use super::request::{HoldId, PageRequest, Question, Refusal};
use super::source::Source;
use super::{picture, selection};
use crate::api::Board;
use crate::error::{Cause, Error, ErrorKind};
use crate::files;
use crate::jobs::Options;

/// The longest that one request may work on cells.
const TIME_TO_WORK: Duration = Duration::from_secs(30);
/// The content type of plain text.
const TEXT: &str = "text/plain; charset=utf-8";

macro_rules! page_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("page/", $name)))),*] };
}

/// The name and the text of each of the page's files, which are built into the program.
const PAGE: &[(&str, &str)] = &page_files![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "address.js",
    "camera.js",
    "captions.js",
    "dom.js",
    "follower.js",
    "geometry.js",
    "gestures.js",
    "numbers.js",
    "pictures.js",
    "plot.js",
    "plot-drawing.js",
    "plot-range.js",
    "screen.js",
    "selection.js",
    "server.js",
    "status.js"
];

/// All that is needed to answer requests, apart from the network.
pub struct Site {
    pub source: Source,
    plot: Option<Mutex<LivePlot>>,
    options: Options,
}

/// The status, headers and body with which a request is answered.
pub struct HttpReply {
    pub status: StatusCode,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub body: Vec<u8>,
}

impl Site {
    pub fn new(source: Source, plot: Option<LivePlot>, options: Options) -> Self {
        // Warnings go to the page with the state, and not to the terminal at every request.
        Self {
            source,
            plot: plot.map(Mutex::new),
            options: options.on_progress(|_| ()).on_warning(|_| ()),
        }
    }

    /// Answers a request. Work on cells ends early once `abandoned` is true.
    pub fn answer(&self, request: PageRequest, abandoned: Arc<AtomicBool>) -> HttpReply {
        let answer = match request {
            PageRequest::Redirect(path) => Ok(HttpReply::moved_to(&path)),
            PageRequest::File(name) => page_file(&name),
            // Only a page that is visible and not paused waits for a change of the last commit.
            PageRequest::Change(None, _) => {
                self.state(None).inspect(|_| self.source.note_follower())
            }
            PageRequest::State(held) | PageRequest::Change(held, _) => self.state(held),
            PageRequest::Hold => self.hold(),
            PageRequest::Release(id) => {
                self.source.release(id);
                Ok(json!({}).into())
            }
            PageRequest::Leave(id) => {
                self.source.release_soon(id);
                Ok(json!({}).into())
            }
            PageRequest::Plot(held, view) => self.plot(held, view),
            PageRequest::Cells(held, question) => self.cells(held, question, abandoned),
        };
        answer.unwrap_or_else(HttpReply::from)
    }

    /// Holds the last commit for a page that has paused, and describes it.
    fn hold(&self) -> Result<HttpReply, Refusal> {
        let id = self.source.hold(&self.options)?;
        self.state(Some(id))
    }

    /// Describes a held commit, or else the last one, with any warnings from opening it.
    fn state(&self, held: Option<HoldId>) -> Result<HttpReply, Refusal> {
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let collected = warnings.clone();
        let options = self.options.clone().on_warning(move |warning| {
            collected.lock().push(warning.to_owned());
        });
        // A paused page hears of the job too, but keeps its commit even if the file is gone.
        let (board, board_number, latest) = match held {
            Some(id) => {
                let board = self.source.board(held, &options)?;
                (board, self.source.board_number_of(id), self.source.look(&self.options).ok())
            }
            None => {
                let latest = self.source.look(&options)?;
                let board = Board::new(latest.board.open.reopened(&options)?);
                (board, Some(latest.board_number), Some(latest))
            }
        };
        let latest = latest.as_ref();
        let info = board.info();
        let snapshot = board.snapshot();
        let notes = snapshot.notes(board.open.context.monitor());
        Ok(json!({
            "file": board.name().to_string_lossy(),
            "name": notes.name,
            "comments": excerpt(&notes.comments),
            "stamp": stamp(&board),
            "held": held.map(|HoldId(id)| id.to_string()),
            "board_number": board_number,
            "is_replaced": latest.is_some_and(|latest| Some(latest.board_number) != board_number),
            "job": latest.map(|latest| &latest.job),
            "touched": latest.map(|latest| &latest.touched),
            "can_change": self.source.can_change(),
            "has_census": info.rule.two_state_table().is_some(),
            "has_plot": self.plot.is_some(),
            "generation": info.generation.to_string(),
            "population": info.population.to_string(),
            "rule": info.rule.to_string(),
            "edge": info.edge_in_full(),
            "extent": snapshot.grid().extent().to_string(),
            "whole": snapshot.view().to_string(),
            "most_pixels": picture::most_pixels(&board.open.context),
            "warnings": *warnings.lock(),
        })
        .into())
    }

    /// Returns a plot of the file of statistics, or the reason why there is none.
    fn plot(&self, held: Option<HoldId>, view: PlotView) -> Result<HttpReply, Refusal> {
        let absent =
            || Refusal::new(StatusCode::NOT_FOUND, "the viewer was given no file of statistics");
        let plot = self.plot.as_ref().ok_or_else(absent)?;
        // The board comes first, because a job writes its rows before the commit that records them.
        let board =
            BoardClues::of(&self.source.board(held, &self.options)?, self.source.can_change());
        Ok(plot.lock().refreshed(view, board)?.into())
    }

    /// Does the work on cells that `question` asks for, within the time limit of one request.
    fn cells(
        &self,
        held: Option<HoldId>,
        question: Question,
        abandoned: Arc<AtomicBool>,
    ) -> Result<HttpReply, Refusal> {
        let deadline = Instant::now() + TIME_TO_WORK;
        let must_stop = move || abandoned.load(Relaxed) || Instant::now() > deadline;
        let options = self.options.clone().cancel_when(must_stop);
        let board = self.source.board(held, &options)?;
        // Memory that the last request freed would otherwise count against this one's budget.
        files::return_free_memory();
        Ok(match question {
            Question::Picture { frame, layer, is_quick } => {
                let gzipped = picture::draw(&board, frame, layer, is_quick)?;
                HttpReply::new("application/octet-stream", gzipped)
                    .with(header::CONTENT_ENCODING, "gzip")
            }
            Question::Parts(rect) => selection::parts(&board, rect)?.into(),
            Question::Census(rect) => selection::census(&board, rect)?.into(),
            Question::Find(rect, code) => selection::find(&board, rect, &code)?.into(),
            Question::Rle(rect) => HttpReply::new(TEXT, selection::rle(&board, rect)?),
            Question::Png(rect, layer) => {
                HttpReply::new("image/png", selection::png(&board, rect, layer)?)
            }
        })
    }
}

/// Returns a string that differs between commits, by which the page knows that it needs a new
/// picture.
pub fn stamp(board: &Board) -> String {
    format!("{:x}", board.snapshot().stamp())
}

/// Joins a board's comments and cuts them short. The state is fetched several times a second, so it
/// carries only their start.
fn excerpt(comments: &[String]) -> String {
    const MOST_BYTES: usize = 4000;
    let text = comments.join("\n");
    let kept = &text[..text.floor_char_boundary(MOST_BYTES)];
    if kept.len() < text.len() { format!("{kept}…") } else { text }
}

/// Returns one of the page's own files, with the content type that its extension stands for.
fn page_file(name: &str) -> Result<HttpReply, Refusal> {
    let missing = || Refusal::new(StatusCode::NOT_FOUND, "the viewer has no such page");
    let (_, text) = PAGE.iter().find(|(own, _)| *own == name).ok_or_else(missing)?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(HttpReply::new(kind, *text))
}

impl HttpReply {
    /// Returns a successful reply with the content type `kind`.
    fn new(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, headers: Vec::new(), body: body.into() }
            .with(header::CONTENT_TYPE, kind)
    }

    /// Returns a checksum of the body, which serves as the reply's `ETag`.
    pub fn tag(&self) -> u32 {
        crc32fast::hash(&self.body)
    }

    /// Returns a redirection to `path`.
    fn moved_to(path: &str) -> Self {
        Self { status: StatusCode::FOUND, ..Self::new(TEXT, path) }.with(header::LOCATION, path)
    }

    /// Adds a header. A value that HTTP does not allow is left out.
    fn with(mut self, name: HeaderName, value: &str) -> Self {
        self.headers.extend(HeaderValue::from_str(value).map(|value| (name, value)));
        self
    }
}

impl From<Value> for HttpReply {
    fn from(json: Value) -> Self {
        let answer = Self::new("application/json", json.to_string());
        let tag = format!("\"{}\"", answer.tag());
        answer.with(header::ETAG, &tag)
    }
}

impl From<Refusal> for HttpReply {
    fn from(Refusal { status, reason }: Refusal) -> Self {
        Self { status, ..Self::new(TEXT, reason) }
    }
}

/// Gives each kind of error its own status, by which the page chooses the heading of its message.
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if error.is_cancelled() {
            let seconds = TIME_TO_WORK.as_secs();
            let reason = format!("that takes more than {seconds} s; choose a smaller rectangle");
            return Self::new(StatusCode::BAD_REQUEST, reason);
        }
        let status = match error.kind() {
            _ if error.io_kind() == Some(io::ErrorKind::NotFound) => StatusCode::NOT_FOUND,
            ErrorKind::Usage => StatusCode::BAD_REQUEST,
            ErrorKind::Data => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::TryAgain => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Io => StatusCode::INTERNAL_SERVER_ERROR,
        };
        match error.cause() {
            Cause::TooLarge => {
                Self::new(status, error.noting("the command `lifeband convert` writes any amount"))
            }
            Cause::DamagedBlock | Cause::DamagedBoard => {
                Self::new(status, error.noting("`lifeband salvage` copies the rest"))
            }
            _ => Self::new(status, error),
        }
    }
}
