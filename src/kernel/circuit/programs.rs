//! One circuit, checked and ready to run in each layout.

use super::anneal::Annealer;
use super::check;
#[cfg(target_arch = "x86_64")]
use super::executable::Executable;
use super::interpret::Interpret;
use super::netlist::Netlist;
use super::program::{Buffers, Layout, Program};
use super::truth::Truth;
use crate::kernel::Kernel;
use crate::kernel::tile::ROW_STEP;
use crate::orientation::Orientation;
use crate::rule::Rule;

pub struct Programs {
    /// The gates for each vector of cells.
    pub cost: usize,
    /// See [`Layout`] for their buffers.
    pub tile: Runnable,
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
        Runnable::compiled(&Program { operations: Vec::new(), rows: 1 }, kernel).is_some()
    }

    pub(super) fn new(found: &Annealer, rule: Rule, kernel: Kernel, may_compile: bool) -> Self {
        const TRANSPOSITION: Orientation =
            Orientation { swaps_axes: true, reverses_x: false, reverses_y: false };
        let ready = |layout| Runnable::new(&found.netlist, layout, kernel, may_compile);
        // Neighbouring rows share their sums, but long code outgrows the cache for it.
        let rows = if found.cost < 48 { ROW_STEP } else { 2 };
        let programs = Self {
            cost: found.cost,
            tile: ready(Layout::Tile { rows, is_transposed: rule.has_symmetry(TRANSPOSITION) }),
            patch: ready(Layout::Patch),
            small: ready(Layout::Small),
        };
        // Wrong cells would be worse than a crash.
        let verdicts = check::verdicts(&programs, Truth::of_rule(rule));
        assert!(verdicts == [true; _], "a circuit fails the check against its rule: {verdicts:?}");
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
        let one_row = match layout {
            Layout::Tile { .. } => Layout::Tile { rows: 1, is_transposed: false },
            other => other,
        };
        Self::Interpreted(Program::new(netlist, one_row, kernel), kernel)
    }

    #[cfg(target_arch = "x86_64")]
    fn compiled(program: &Program, kernel: Kernel) -> Option<Self> {
        Executable::new(program, kernel).map(Self::Compiled)
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn compiled(_: &Program, _: Kernel) -> Option<Self> {
        None
    }

    /// Computes `bytes` of each buffer that is written. That is whole vectors and, for a tile, a
    /// multiple of [`ROW_STEP`] lines.
    pub fn run(&self, buffers: Buffers, bytes: usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Compiled(executable) => executable.run(buffers, bytes),
            Self::Interpreted(program, kernel) => kernel.run(Interpret { program, buffers, bytes }),
        }
    }
}
