//! One circuit, checked and ready to run in each layout.

use super::anneal::Annealer;
use super::check;
#[cfg(target_arch = "x86_64")]
use super::executable::Executable;
use super::interpret::Interpret;
use super::netlist::Netlist;
use super::program::{Buffers, Layout, Program};
use super::truth::Truth;
use crate::kernel::rows::ROW_STEP;
use crate::kernel::{Kernel, STRIP_WIDTH};
use crate::orientation::Orientation;
use crate::rule::Rule;

pub struct Programs {
    /// The gates for each vector of cells.
    pub cost: usize,
    /// See [`Layout`] for their buffers.
    pub rows: Runnable,
    /// Only for a kernel that [folds](Kernel::folds).
    pub folded: Option<Runnable>,
    pub patch: Runnable,
    pub small: Runnable,
}

pub enum Runnable {
    #[cfg(target_arch = "x86_64")]
    Compiled(Executable),
    Interpreted(Program, Kernel),
}

impl Programs {
    /// Whether there is a compiler for a kernel, and the system lets its code run.
    pub fn can_compile(kernel: Kernel) -> bool {
        Runnable::compiled(&Program::empty(), kernel).is_some()
    }

    pub(super) fn new(found: &Annealer, rule: Rule, kernel: Kernel, may_compile: bool) -> Self {
        const TRANSPOSITION: Orientation =
            Orientation { swaps_axes: true, reverses_x: false, reverses_y: false };
        let ready = |layout| Runnable::new(&found.netlist, layout, kernel, may_compile);
        // Neighbouring vectors share their sums, but long code outgrows the cache for it.
        let is_short = found.cost < 48;
        let rows = if is_short { ROW_STEP } else { 2 };
        let vectors = if is_short { STRIP_WIDTH } else { 4 };
        let programs = Self {
            cost: found.cost,
            rows: ready(Layout::Rows { rows, is_transposed: rule.has_symmetry(TRANSPOSITION) }),
            folded: kernel.folds().then(|| ready(Layout::Folded { vectors })),
            patch: ready(Layout::Patch),
            small: ready(Layout::Small),
        };
        // Wrong cells would be worse than a crash.
        let verdicts = check::verdicts(&programs, Truth::of_rule(rule), kernel);
        assert!(
            !verdicts.contains(&false),
            "a circuit fails the check against its rule: {verdicts:?}"
        );
        programs
    }
}

impl Runnable {
    fn new(netlist: &Netlist, layout: Layout, kernel: Kernel, may_compile: bool) -> Self {
        if may_compile
            && let Some(compiled) = Self::compiled(&Program::new(netlist, layout, kernel), kernel)
        {
            return compiled;
        }
        let one_vector = match layout {
            Layout::Rows { .. } => Layout::Rows { rows: 1, is_transposed: false },
            Layout::Folded { .. } => Layout::Folded { vectors: 1 },
            other => other,
        };
        Self::Interpreted(Program::new(netlist, one_vector, kernel), kernel)
    }

    #[cfg(target_arch = "x86_64")]
    fn compiled(program: &Program, kernel: Kernel) -> Option<Self> {
        Executable::new(program, kernel).map(Self::Compiled)
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn compiled(_: &Program, _: Kernel) -> Option<Self> {
        None
    }

    /// Computes `bytes` of each buffer that is written. That is whole vectors: for rows, a multiple
    /// of [`ROW_STEP`] lines, and for a folded tile, of [`STRIP_WIDTH`] vectors.
    pub fn run(&self, buffers: Buffers, bytes: usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Compiled(executable) => executable.run(buffers, bytes),
            Self::Interpreted(program, kernel) => kernel.run(Interpret { program, buffers, bytes }),
        }
    }
}
