//! The options and descriptions with which Python makes or opens a board.

use std::path::PathBuf;

use lifeband::{RuleSpec, Size};
use pyo3::prelude::*;

use crate::own_process::OwnProcess;
use crate::{call, errors};

/// A memory budget, and the threads that all boards with these options share.
#[pyclass(frozen, module = "lifeband._native")]
pub struct Options(OwnProcess<lifeband::Options>);

impl Options {
    /// Returns a copy of the options, which uses the same threads.
    pub fn shared(&self) -> lifeband::Options {
        self.0.value.clone().unwrap_or_default()
    }
}

#[pymethods]
impl Options {
    #[new]
    fn new(memory: Option<u64>, threads: Option<usize>, scratch: Option<PathBuf>) -> Self {
        let mut options = call::options();
        if let Some(bytes) = memory {
            options = options.memory(bytes);
        }
        if let Some(threads) = threads {
            options = options.threads(threads);
        }
        if let Some(directory) = scratch {
            options = options.scratch_dir(directory);
        }
        Self(OwnProcess::new(options))
    }
}

/// The size, rule, edge and soup of a board that is yet to be made.
#[pyclass(frozen, module = "lifeband._native")]
pub struct NewBoard(pub lifeband::NewBoard);

#[pymethods]
impl NewBoard {
    #[new]
    fn new(
        py: Python<'_>,
        size: (u64, u64),
        rule: &str,
        edge: Option<&str>,
        density: f64,
        seed: u64,
    ) -> PyResult<Self> {
        let spec = errors::parse(py, "rule", rule)?;
        let new = lifeband::NewBoard::new(Size::new(size.0, size.1)).spec(spec).soup(density, seed);
        Ok(Self(match edge {
            Some(edge) => new.edge(errors::parse(py, "edge", edge)?),
            None => new,
        }))
    }
}

/// Returns the number of states of the rule that is spelled `rule`.
#[pyfunction]
pub fn count_states(py: Python<'_>, rule: &str) -> PyResult<u16> {
    let spec: RuleSpec = errors::parse(py, "rule", rule)?;
    Ok(spec.rule.states())
}

/// Reads a size such as `512M` as the command line does, in powers of 1024.
#[pyfunction]
pub fn parse_bytes(py: Python<'_>, text: &str) -> PyResult<u64> {
    parse_size::Config::new().with_binary().parse_size(text).map_err(|_| {
        let message = format_args!("memory={text:?}: expected a size such as 512M or 2G");
        errors::exception(py, &errors::usage(message))
    })
}
