//! The viewer's entry points for the fuzzers in `fuzz/`. No other build has them.

use std::path::Path;

use super::plot::{BoardClues, LivePlot, PlotView};
use super::request::{PageRequest, Token};
use super::site::{HttpReply, Site};
use super::source::Source;
use crate::api::Input;

/// A viewer without a network.
pub struct FuzzedViewer(Site);

impl FuzzedViewer {
    /// Prepares to answer requests about `input`. It panics unless the input can be read.
    pub fn new(input: &Input) -> Self {
        Self(Site::new(Source::new(input).unwrap(), None, input.source.options.clone()))
    }

    /// Returns the status of the reply to `path` when it follows the right token. It also asserts
    /// that `path` is refused without the token.
    pub fn status(&self, host: &str, path: &str) -> u16 {
        let token = Token::from(7);
        assert!(
            path.contains(&token.to_string()) || PageRequest::parse(host, path, &token).is_err()
        );
        let request = PageRequest::parse(host, &format!("/{token}/{path}"), &token);
        let answer = request
            .map_or_else(HttpReply::from, |request| self.0.answer(request, Default::default()));
        answer.status.as_u16()
    }
}

/// Reads a file of statistics.
pub fn plot(path: &Path) {
    let own = Default::default();
    let board = BoardClues { own, generation: u64::MAX, population: 0, is_board_file: false };
    LivePlot::new(path).refreshed(PlotView::default(), board).unwrap();
}
