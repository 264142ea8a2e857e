//! `lifeband._native` gives Python the library's public API with as little translation as possible.
//! The Python package around it has the indexing, the checks of arguments and the documentation.

mod board;
mod call;
mod chance;
mod errors;
mod info;
mod own_process;
mod setup;
mod soups;
mod stack;
mod table;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        board::Board,
        info::Info,
        setup::{NewBoard, Options, count_states, parse_bytes},
        soups::soups,
        stack::StackStep,
        table::stats_columns,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
