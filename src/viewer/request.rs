//! What the page may ask, and who may ask it. Nothing here touches the board.

use std::fmt::{self, Display};
use std::num::NonZeroU64;
use std::str::FromStr;

use hyper::StatusCode;

use subtle::ConstantTimeEq;

use super::layer::Layer;
use crate::cells::Rect;
use crate::error::{Error, ErrorKind, Result};
use crate::render::Frame;

/// A picture's longest side, in pixels.
const LONGEST_SIDE: u64 = 1 << 14;

/// The secret first part of every path. A cookie would also go to other users' ports.
pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| {
            Error::new(ErrorKind::Io, format_args!("cannot make a random token: {cause}"))
        })?;
        Ok(Self::from(u128::from_le_bytes(bytes)))
    }

    /// Takes the same time however much of `guess` is right.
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

#[derive(Debug, PartialEq)]
pub enum Request {
    /// The page's address lacked its last `/`, and so its links would lead astray.
    Redirect(String),
    /// A file of the page.
    File(String),
    /// What a held commit is, or else the last one.
    State(Option<HoldId>),
    /// The same, but not until it differs from the answer that had this `ETag`, or a while has passed.
    Change(Option<HoldId>, u32),
    Hold,
    Release(HoldId),
    Plot,
    /// Work on the cells of a held commit, or else of the last one.
    Cells(Option<HoldId>, Question),
}

#[derive(Debug, PartialEq)]
pub enum Question {
    /// `is_hasty` prefers a rough picture to a wait.
    Picture {
        frame: Frame,
        layer: Layer,
        is_hasty: bool,
    },
    Census(Rect),
    Find(Rect, String),
    Rle(Rect),
    Png(Rect, Layer),
}

/// An answer that is only a status and a sentence.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub status: StatusCode,
    pub reason: String,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: impl Display) -> Self {
        Self { status, reason: reason.to_string() }
    }

    fn malformed(reason: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }
}

impl Request {
    /// Reads a `Host` header, and a path with its query.
    pub fn parse(host: &str, target: &str, token: &Token) -> Result<Self, Refusal> {
        if !is_loopback(host) {
            let reason = "the viewer answers only to localhost, 127.0.0.1 and [::1]";
            return Err(Refusal::new(StatusCode::FORBIDDEN, reason));
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut parts = path.splitn(3, '/');
        if parts.next() != Some("") || !parts.next().is_some_and(|guess| token.is(guess)) {
            let reason = "the token is missing or wrong; open the whole address that `lifeband view` \
                          printed, which is new each time";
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
            Some("plot") => return Ok(Self::Plot),
            Some("picture") => Question::Picture {
                frame: frame(query.required("rect")?, query.required("cell")?)?,
                layer: query.required("layer")?,
                is_hasty: query.optional("hasty")?.unwrap_or(false),
            },
            Some("census") => Question::Census(query.required("rect")?),
            Some("find") => Question::Find(query.required("rect")?, query.required("code")?),
            Some("rle") => Question::Rle(query.required("rect")?),
            Some("png") => Question::Png(query.required("rect")?, query.required("layer")?),
            Some(file) => return Ok(Self::File(file.into())),
        };
        Ok(Self::Cells(held, question))
    }
}

/// Another name is a web site that has pointed its own at this machine. Any port will do, since a
/// tunnel may change it.
fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name))
}

/// A pixel for each square of `cell` cells.
fn frame(rect: Rect, cell: NonZeroU64) -> Result<Frame, Refusal> {
    if rect.width.max(rect.height).div_ceil(cell.get()) > LONGEST_SIDE {
        return Err(Refusal::malformed(format_args!(
            "a picture's sides are at most {LONGEST_SIDE} pixels"
        )));
    }
    Frame::for_map(rect, cell.get()).map_err(Refusal::malformed)
}

/// Pairs such as `cell=4&layer=awake`. No value needs an escape, so none is read.
struct Query<'a>(&'a str);

impl Query<'_> {
    fn optional<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, Refusal> {
        let value = self.0.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        let refuse = |cause| Refusal::malformed(format_args!("{key}: {cause}"));
        value.map(|value| value.parse().map_err(refuse)).transpose()
    }

    fn required<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T, Refusal> {
        self.optional(key)?.ok_or_else(|| Refusal::malformed(format_args!("{key} is missing")))
    }
}
