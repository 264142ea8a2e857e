//! Settles many soups for Python. `_soups.py` documents the function for users.

use std::path::PathBuf;

use lifeband::{Size, SoupRow, Soups};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::setup::Options;
use crate::{call, errors};

/// How many numbers a row has: the lifespan, the period, the population and the escaped ships.
const ROW_LENGTH: usize = 4;
/// What a row has in place of a number that only a settled soup has.
const MISSING: i64 = -1;

/// One kind of object: its code, its name, its count and the first seeds that made it.
type KindTuple = (String, Option<&'static str>, u64, Vec<u64>);
/// The rows; the kinds of object; the number of objects; and the live cells that are in no object.
type HaulTuple<'py> = (Bound<'py, PyArray2<i64>>, Vec<KindTuple>, u64, u64);

/// Settles `count` soups, from `seed` on, and returns their rows and their census.
#[pyfunction]
#[allow(clippy::too_many_arguments, reason = "these are the arguments of the Python function")]
pub fn soups<'py>(
    py: Python<'py>,
    count: usize,
    size: (u64, u64),
    density: f64,
    rule: &str,
    edge: Option<&str>,
    seed: u64,
    max: u64,
    path: Option<PathBuf>,
    force: bool,
    options: &Options,
) -> PyResult<HaulTuple<'py>> {
    let spec = errors::parse(py, "rule", rule)?;
    let size = Size::new(size.0, size.1);
    let mut soups = Soups::new(count as u64, size).spec(spec).density(density).seed(seed).max(max);
    if let Some(edge) = edge {
        soups = soups.edge(errors::parse(py, "edge", edge)?);
    }
    if let Some(path) = path {
        soups = soups.table(path);
    }
    // All the memory is reserved now, so that rows that cannot fit are refused before the work.
    let mut numbers = Vec::new();
    numbers.try_reserve_exact(count.saturating_mul(ROW_LENGTH)).map_err(|_| {
        PyMemoryError::new_err(format!(
            "{count} rows do not fit in memory; `lifeband soups` writes any number to a file"
        ))
    })?;
    let options = options.shared().force(force);
    let haul = call::run(py, || {
        soups.run_with(&options, |&SoupRow { lifespan, period, population, escaped, .. }| {
            let row = [lifespan, period, Some(population), escaped];
            numbers.extend(row.map(|number| number.map_or(MISSING, |number| number as i64)));
            Ok(())
        })
    })?;
    let rows = numbers.into_pyarray(py).reshape([count, ROW_LENGTH])?;
    let total = haul.total();
    let unidentified_cells = haul.cells.population() - haul.cells.in_objects;
    let kinds = haul.objects.into_iter().map(|kind| (kind.code, kind.name, kind.count, kind.seeds));
    Ok((rows, kinds.collect(), total, unidentified_cells))
}
