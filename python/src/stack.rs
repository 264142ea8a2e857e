//! Steps a stack of boards that NumPy holds. `_stacks.py` prepares the arrays.

use lifeband::{Edge, RuleSpec, Size, Stack, StackShape};
use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::chance::ChanceArgument;
use crate::setup::Options;
use crate::{call, errors};

/// The generations, the rule, the edge and the chance with which Python steps a stack.
#[pyclass(frozen, module = "lifeband._native")]
pub struct StackStep(lifeband::StackStep);

#[pymethods]
impl StackStep {
    #[new]
    fn new(
        py: Python<'_>,
        generations: u64,
        rule: &str,
        edge: Option<&str>,
        chance: ChanceArgument,
    ) -> PyResult<Self> {
        let spec: RuleSpec = errors::parse(py, "rule", rule)?;
        let edge = edge.map(|edge| errors::parse::<Edge>(py, "edge", edge)).transpose()?;
        Ok(Self(chance.add_to_stack(lifeband::StackStep::by(generations).spec(spec).edge(edge))))
    }

    /// Steps the array of `shape` whose items, of the NumPy type `item`, lie in `bytes` in C order.
    /// Writes the state of each cell to `later`.
    fn run(
        &self,
        bytes: PyReadonlyArray1<u8>,
        item: &str,
        shape: (u64, u64, u64),
        mut later: PyReadwriteArray1<u8>,
        options: &Options,
    ) -> PyResult<()> {
        let py = bytes.py();
        let (boards, height, width) = shape;
        let shape = StackShape::new(boards, Size::new(width, height));
        // The caller's array is read without the GIL and without a copy, as NumPy's own loops do.
        let bytes = bytes.as_slice()?;
        let later = later.as_slice_mut()?;
        let options = options.shared();
        call::run(py, || {
            self.0.run_into(&Stack::of_numpy_type(shape, item, bytes)?, later, &options)
        })
    }
}
