//! The ways in for `fuzz/`, which no other build has.

use std::path::Path;

use super::plot::Plot;
use super::request::{Request, Token};
use super::site::{Answer, Site};
use super::source::Source;
use crate::api::Input;

/// A viewer without a network.
pub struct FuzzedViewer(Site);

impl FuzzedViewer {
    /// Panics unless the input can be read.
    pub fn new(input: &Input) -> Self {
        Self(Site::new(Source::new(input).unwrap(), None, input.source.options.clone()))
    }

    /// The status of the answer to `path` after the right token. Without that it must be refused.
    pub fn status(&self, host: &str, path: &str) -> u16 {
        let token = Token::from(7);
        assert!(path.contains(&token.to_string()) || Request::parse(host, path, &token).is_err());
        let request = Request::parse(host, &format!("/{token}/{path}"), &token);
        let answer = request.map_or_else(Answer::from, |it| self.0.answer(it, Default::default()));
        answer.status.as_u16()
    }
}

/// Reads a file of statistics.
pub fn plot(path: &Path) {
    Plot::new(path.into()).refreshed().unwrap();
}
