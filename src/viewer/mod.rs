//! Serves a web page that shows a board. `docs/viewer.md` says what the page does. This folder
//! never changes a board.
//!
//! ```text
//! page/ --HTTP--> server --> request --> site --> source      which commit
//!                 limits     checks      answers  picture     the cells in view
//!                                                 selection   a census, RLE or PNG
//!                                                 plot/       a --stats file, as a plot
//! ```
//!
//! The page asks for one picture of exactly what is on its screen, so there are no tiles to cache,
//! and each picture is of one commit. Between requests no commit is pinned, unless a page has
//! paused.
//!
//! | Other file | Does |
//! |---|---|
//! | `layer`, `legend` | Colour a picture, and say what the colours mean |
//! | `overview` | Draws from the index, when there are too many cells to read |
//! | `tracker`, `job` | Notice when the board is replaced or touched, and what its job is doing |
//! | `watch`, `pace` | Tell the job that a page follows it, and keep pictures from slowing it |
//! | `fuzzing` | Lets the fuzzers ask without a network |

#[cfg(fuzzing)]
pub mod fuzzing;
mod job;
mod layer;
mod legend;
mod overview;
mod pace;
mod picture;
mod plot;
mod request;
mod selection;
mod server;
mod site;
mod source;
#[cfg(test)]
mod tests;
mod tracker;
mod watch;

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use self::plot::LivePlot;
use self::request::Token;
use self::site::Site;
use self::source::Source;
use crate::api::Input;
use crate::error::{IoContext, Result};
use crate::jobs::Options;

/// A web page that shows a board, and follows the job that is stepping it. It needs the feature
/// `viewer`.
///
/// It only reads. It listens on 127.0.0.1, and answers only at its [address](Self::url), which
/// holds a random token.
///
/// ```no_run
/// use lifeband::{Input, Options, Viewer};
///
/// let viewer = Viewer::new(&Input::open("soup.board", &Options::default())?, 0)?;
/// println!("{}", viewer.url());
/// viewer.serve()?;
/// # Ok::<(), lifeband::Error>(())
/// ```
pub struct Viewer {
    listener: TcpListener,
    address: SocketAddr,
    token: Token,
    source: Source,
    stats: Option<PathBuf>,
    options: Options,
}

impl Viewer {
    /// Listens on `port`, or on any free one for 0. The input's options hold for every request.
    pub fn new(input: &Input, port: u16) -> Result<Self> {
        crate::files::unmap_freed_buffers();
        let wanted = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let (address, listener) = TcpListener::bind(wanted)
            .and_then(|listener| Ok((listener.local_addr()?, listener)))
            .or_cannot("listen", Path::new(&wanted.to_string()))?;
        let token = Token::random()?;
        let source = Source::new(input)?;
        Ok(Self {
            listener,
            address,
            token,
            source,
            stats: None,
            options: input.source.options.clone(),
        })
    }

    /// Plots this [file of statistics](crate::StatsFile) too. It need not exist yet.
    #[must_use]
    pub fn stats(self, path: Option<PathBuf>) -> Self {
        Self { stats: path, ..self }
    }

    /// Returns the address to open. Anyone on this machine who has it can read the board.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// Answers requests until it is [asked to stop](Options::cancel_when), which is no error.
    pub fn serve(self) -> Result<()> {
        let context = self.options.context()?;
        let site = Site::new(self.source, self.stats.as_deref().map(LivePlot::new), self.options);
        server::serve(self.listener, self.token, site, || context.monitor().stop_requested())
            .or_cannot("serve", Path::new(&self.address.to_string()))
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").field("address", &self.address).finish_non_exhaustive()
    }
}
