//! What the page may ask, and who may ask it. Nothing here touches the board.

use std::fmt::{self, Display};
use std::num::NonZeroU64;
use std::str::FromStr;

use hyper::StatusCode;
use subtle::ConstantTimeEq;

use super::layer::Layer;
use super::plot::PlotView;
use crate::cells::Rect;
use crate::error::{Error, ErrorKind, Result};
use crate::render::{AxisScale, Frame};

/// A picture's longest side, in pixels.
const LONGEST_SIDE: u64 = 1 << 14;

/// The secret first part of every path, which keeps other users of the machine out. A cookie would
/// not do, because a browser also sends it to other users' ports.
pub struct Token(String);

impl Token {
    /// Makes a token of 128 bits from the system's source of randomness.
    pub fn random() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| {
            Error::new(ErrorKind::Io, format_args!("cannot make a random token: {error}"))
        })?;
        Ok(Self::from(u128::from_le_bytes(bytes)))
    }

    /// Returns whether `guess` is the token. The time taken does not depend on how much of it is
    /// right.
    fn is(&self, guess: &str) -> bool {
        self.0.as_bytes().ct_eq(guess.as_bytes()).into()
    }
}

impl From<u128> for Token {
    fn from(bits: u128) -> Self {
        Self(format!("{bits:032x}"))
    }
}

impl Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Names a commit that is kept for a page that has paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HoldId(pub u64);

/// A request of the page, parsed and checked. Where it has an optional [`HoldId`], it is about that
/// held commit, or else about the board's last commit.
#[derive(Debug, PartialEq)]
pub enum PageRequest {
    /// The page's address lacked its last `/`, which its relative links need. The browser is sent
    /// to this path.
    Redirect(String),
    /// Asks for one of the page's own files, by name.
    File(String),
    /// Asks for the description of a commit: its generation, population, rule and so on.
    State(Option<HoldId>),
    /// Asks for the description too, but the reply waits until it differs from the one that had
    /// this `ETag`, or a time limit has passed.
    Change(Option<HoldId>, u32),
    /// Asks the server to keep the last commit, because the page has paused.
    Hold,
    /// Lets the server drop a held commit.
    Release(HoldId),
    /// Says that a paused page is closing. Its commit is kept a little longer, in case of a reload.
    Leave(HoldId),
    /// Asks for a plot of the file of statistics, if its rows are the board's.
    Plot(Option<HoldId>, PlotView),
    /// Asks for work that reads the cells of a commit.
    Cells(Option<HoldId>, Question),
}

/// The work on cells that a request asks for.
#[derive(Debug, PartialEq)]
pub enum Question {
    /// Draws the view. With `is_quick`, a rough picture is preferred to a wait.
    Picture { frame: Frame, layer: Layer, is_quick: bool },
    /// Lists the parts of the board that a rectangle covers, across any seams.
    Parts(Rect),
    /// Counts the objects in a rectangle.
    Census(Rect),
    /// Finds the objects in a rectangle that have this apgcode.
    Find(Rect, String),
    /// Exports a rectangle as RLE.
    Rle(Rect),
    /// Draws a rectangle as a PNG file.
    Png(Rect, Layer),
}

/// An error reply, which is only a status and a sentence.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub status: StatusCode,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: impl Display) -> Self {
        Self { status, reason: reason.to_string() }
    }

    /// Refuses a request whose query is wrong.
    fn malformed(reason: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }
}

impl PageRequest {
    /// Parses a request from its `Host` header and its `target`, which is a path with a query. It
    /// refuses a foreign host or a wrong token before it looks at anything else.
    pub fn parse(host: &str, target: &str, token: &Token) -> Result<Self, Refusal> {
        if !is_loopback(host) {
            let reason = "the viewer answers only to localhost, 127.0.0.1 and [::1]";
            return Err(Refusal::new(StatusCode::FORBIDDEN, reason));
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut parts = path.splitn(3, '/');
        if parts.next() != Some("") || !parts.next().is_some_and(|guess| token.is(guess)) {
            let reason = "the token is missing or wrong; open the whole address that \
                          `lifeband view` printed, which is new each time";
            return Err(Refusal::new(StatusCode::FORBIDDEN, reason));
        }
        let query = Query(query);
        let held = query.optional("held")?.map(HoldId);
        let question = match parts.next() {
            None => return Ok(Self::Redirect(format!("/{token}/"))),
            Some("") => return Ok(Self::File("index.html".into())),
            Some("state") => return Ok(Self::State(held)),
            Some("change") => return Ok(Self::Change(held, query.required("from")?)),
            Some("hold") => return Ok(Self::Hold),
            Some("release") => return Ok(Self::Release(HoldId(query.required("held")?))),
            Some("leave") => return Ok(Self::Leave(HoldId(query.required("held")?))),
            Some("plot") => return Ok(Self::Plot(held, plot_view(&query)?)),
            Some("picture") => Question::Picture {
                frame: frame(query.rect()?, query.required("cell")?)?,
                layer: query.required("layer")?,
                is_quick: query.optional("hasty")?.unwrap_or(false),
            },
            Some("parts") => Question::Parts(query.rect()?),
            Some("census") => Question::Census(query.rect()?),
            Some("find") => Question::Find(query.rect()?, query.required("code")?),
            Some("rle") => Question::Rle(query.rect()?),
            Some("png") => Question::Png(query.rect()?, query.required("layer")?),
            Some(file) => return Ok(Self::File(file.into())),
        };
        Ok(Self::Cells(held, question))
    }
}

/// Returns whether a `Host` header names this machine's loopback address. Any other name belongs to
/// a web site that has pointed its own name at this machine. Any port will do, since a tunnel may
/// change it.
fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name))
}

/// Returns a frame with a pixel for each square of `cell` cells, unless it would be too large.
fn frame(rect: Rect, cell: NonZeroU64) -> Result<Frame, Refusal> {
    if rect.width.max(rect.height).div_ceil(cell.get()) > LONGEST_SIDE {
        return Err(Refusal::malformed(format_args!(
            "a picture's sides are at most {LONGEST_SIDE} pixels"
        )));
    }
    Frame::for_map(rect, cell.get()).map_err(Refusal::malformed)
}

/// Returns the plot that `query` describes.
fn plot_view(query: &Query) -> Result<PlotView, Refusal> {
    let axes: String = query.optional("log")?.unwrap_or_default();
    Ok(PlotView {
        column: query.optional("column")?.unwrap_or(0),
        from: query.optional("from")?,
        to: query.optional("to")?,
        x_scale: AxisScale::logarithmic_if(axes.contains('x')),
        y_scale: AxisScale::logarithmic_if(axes.contains('y')),
        width: query.optional("width")?.unwrap_or(0),
        height: query.optional("height")?.unwrap_or(0),
    })
}

/// The query of an address, with pairs such as `cell=4&layer=awake`. No value needs a percent
/// escape, so none is decoded.
struct Query<'a>(&'a str);

impl Query<'_> {
    /// Parses the value of `key`, if the query has one.
    fn optional<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, Refusal> {
        let value = self.0.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        let refuse = |reason| Refusal::malformed(format_args!("{key}: {reason}"));
        value.map(|value| value.parse().map_err(refuse)).transpose()
    }

    /// Parses the value of `rect`. `Rect`'s own parser takes no side longer than 2^60, but a view
    /// of the whole plane is twice that.
    fn rect(&self) -> Result<Rect, Refusal> {
        let text: String = self.required("rect")?;
        let numbers: Result<Vec<i64>, _> = text.split(',').map(str::parse).collect();
        if let Ok(&[x, y, width, height]) = numbers.as_deref()
            && width > 0
            && height > 0
        {
            let rect = Rect::new(x, y, width as u64, height as u64);
            if rect.is_in_range() {
                return Ok(rect);
            }
        }
        Err(Refusal::malformed("rect: expected x,y,width,height within 2^60 of the origin"))
    }

    /// Parses the value of `key`, and refuses a query that lacks it.
    fn required<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T, Refusal> {
        self.optional(key)?.ok_or_else(|| Refusal::malformed(format_args!("{key} is missing")))
    }
}
