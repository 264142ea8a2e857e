//! One circuit, checked and ready to run in each layout.

use std::sync::OnceLock;

use super::anneal::Annealer;
use super::check;
#[cfg(target_arch = "x86_64")]
use super::executable::Executable;
use super::interpret::Interpret;
use super::netlist::Netlist;
use super::program::{Buffers, Layout, Program};
use super::truth::Truth;
use crate::cells::Orientation;
use crate::kernel::rows::ROW_STEP;
use crate::kernel::{Kernel, STRIP_WIDTH};
use crate::rule::Rule;

/// Each program is made and checked when it is first wanted, since a job seldom needs them all.
pub struct Programs {
    /// The gates for each vector of cells.
    pub cost: usize,
    netlist: Netlist,
    rule: Rule,
    kernel: Kernel,
    may_compile: bool,
    rows: OnceLock<Runnable>,
    folded: OnceLock<Runnable>,
    patch: OnceLock<Runnable>,
    small: OnceLock<Runnable>,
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
        Self {
            cost: found.cost,
            netlist: found.netlist.clone(),
            rule,
            kernel,
            may_compile,
            rows: OnceLock::new(),
            folded: OnceLock::new(),
            patch: OnceLock::new(),
            small: OnceLock::new(),
        }
    }

    /// See [`Layout`] for the buffers of each program.
    #[inline]
    pub fn rows(&self) -> &Runnable {
        const TRANSPOSITION: Orientation =
            Orientation { swaps_axes: true, reverses_x: false, reverses_y: false };
        self.rows.get_or_init(|| {
            let rows = if self.is_short() { ROW_STEP } else { 2 };
            let is_transposed = self.rule.has_symmetry(TRANSPOSITION);
            self.checked(Layout::Rows { rows, is_transposed }, check::rows_follow)
        })
    }

    #[inline]
    pub fn folded(&self) -> &Runnable {
        self.folded.get_or_init(|| {
            let vectors = if self.is_short() { STRIP_WIDTH } else { 4 };
            let follows =
                |program: &Runnable, rule| check::folded_follows(program, rule, self.kernel);
            self.checked(Layout::Folded { vectors }, follows)
        })
    }

    #[inline]
    pub fn patch(&self) -> &Runnable {
        self.patch.get_or_init(|| self.checked(Layout::Patch, check::patch_follows))
    }

    #[inline]
    pub fn small(&self) -> &Runnable {
        self.small.get_or_init(|| self.checked(Layout::Small, check::small_follows))
    }

    /// Vectors that are computed together share their sums, but long code outgrows the cache for it.
    fn is_short(&self) -> bool {
        self.cost < 48
    }

    fn checked(&self, layout: Layout, follows: impl Fn(&Runnable, Truth) -> bool) -> Runnable {
        let program = Runnable::new(&self.netlist, layout, self.kernel, self.may_compile);
        // Wrong cells would be worse than a crash.
        let is_right = follows(&program, Truth::of_rule(self.rule));
        assert!(is_right, "the program for {layout:?} fails its check against {}", self.rule);
        program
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
