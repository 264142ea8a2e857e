//! `lifeband view`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Exit, Invocation, browser, signals};
use lifeband::{Error, Result, Viewer};

/// Look at a board in a browser, while a job steps it
///
/// Prints an address, and serves it until a signal. It only reads the board. It listens on
/// 127.0.0.1 only, and the address holds a random token that keeps other users out. From another
/// machine, forward the port with `ssh -L PORT:127.0.0.1:PORT HOST`, then open the same address.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband view soup.board --stats soup.csv
  lifeband view soup.board --port 8765 --no-open
  lifeband view data/gosper-gun.rle")]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    input: PathBuf,

    /// Plot this file of `step --stats`, as it grows
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    /// Listen on this port [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Do not start a browser
    #[arg(long)]
    no_open: bool,
}

/// Prints the viewer's address, starts a browser, and serves the page until a signal comes.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let viewer =
        Viewer::new(&invocation.open(&args.input)?, args.port.unwrap_or(0))?.stats(args.stats);
    invocation.console.end_task();
    // A signal is the normal way to end the viewer, so it must let `serve` return, and not end the
    // process at once.
    signals::wait_for_commit(true);

    let url = viewer.url();
    let line = if invocation.flags.json { json!({ "url": url }).to_string() } else { url.clone() };
    writeln!(io::stdout(), "{line}")
        .map_err(|error| Error::io(Path::new("standard output"), "write", error))?;
    let _redirect = if args.no_open { None } else { browser::open(&url, &invocation.console) };
    viewer.serve()?;
    Ok(Exit::Done)
}
