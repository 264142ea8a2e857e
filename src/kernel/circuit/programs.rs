//! The programs of one netlist, one for each kernel's layout of cells.

use std::sync::OnceLock;

use super::anneal::Annealer;
use super::check;
#[cfg(target_arch = "x86_64")]
use super::executable::Executable;
use super::interpret::Interpret;
use super::netlist::Netlist;
use super::program::{Buffers, Program, ProgramLayout};
use super::truth::Truth;
use crate::cells::Orientation;
use crate::kernel::rows::ROW_STEP;
use crate::kernel::{Kernel, STRIP_WIDTH};
use crate::rule::RuleTable;

/// A netlist with its programs. Each program is made and checked when it is first wanted, since a
/// job seldom needs them all.
pub struct Programs {
    /// The gates that the netlist runs for each vector of cells.
    pub cost: usize,
    netlist: Netlist,
    rule: RuleTable,
    kernel: Kernel,
    may_compile: bool,
    rows: OnceLock<Runnable>,
    folded: OnceLock<Runnable>,
    patch: OnceLock<Runnable>,
    small: OnceLock<Runnable>,
}

/// A program in the form in which it runs on this machine.
pub enum Runnable {
    #[cfg(target_arch = "x86_64")]
    Compiled(Executable),
    Interpreted(Program, Kernel),
}

impl Programs {
    /// Returns whether there is a compiler for `kernel`, and the system lets generated code run.
    pub fn can_compile(kernel: Kernel) -> bool {
        Runnable::compiled(&Program::empty(), kernel).is_some()
    }

    /// Keeps the circuit that a search has `found` for `rule`. The code for each kernel is
    /// generated from it later, when first wanted.
    pub(super) fn new(
        found: &Annealer,
        rule: RuleTable,
        kernel: Kernel,
        may_compile: bool,
    ) -> Self {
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

    /// Returns the program for the row kernel. [`ProgramLayout`] describes its buffers.
    #[inline]
    pub fn rows(&self) -> &Runnable {
        const TRANSPOSITION: Orientation =
            Orientation { swaps_axes: true, reverses_x: false, reverses_y: false };
        self.rows.get_or_init(|| {
            let rows = if self.is_short() { ROW_STEP } else { 2 };
            let is_transposed = self.rule.has_symmetry(TRANSPOSITION);
            self.checked(ProgramLayout::Rows { rows, is_transposed }, check::rows_follow)
        })
    }

    /// Returns the program for the folded kernel.
    #[inline]
    pub fn folded(&self) -> &Runnable {
        self.folded.get_or_init(|| {
            let vectors = if self.is_short() { STRIP_WIDTH } else { 4 };
            let follows =
                |program: &Runnable, rule| check::folded_follows(program, rule, self.kernel);
            self.checked(ProgramLayout::Folded { vectors }, follows)
        })
    }

    /// Returns the program for patches.
    #[inline]
    pub fn patch(&self) -> &Runnable {
        self.patch.get_or_init(|| self.checked(ProgramLayout::Patch, check::patch_follows))
    }

    /// Returns the program for small objects.
    #[inline]
    pub fn small(&self) -> &Runnable {
        self.small.get_or_init(|| self.checked(ProgramLayout::Small, check::small_follows))
    }

    /// Returns whether the rule's circuit is small enough for its generated code to compute many
    /// vectors at once. Vectors that are computed together share their sums, but long code outgrows
    /// the instruction cache.
    fn is_short(&self) -> bool {
        const FEWEST_GATES_OF_A_LONG_CIRCUIT: usize = 48;
        self.cost < FEWEST_GATES_OF_A_LONG_CIRCUIT
    }

    /// Generates the code that steps cells in one kernel's `layout`, and tests it with `follows` on
    /// all 512 neighbourhoods. Panics if the code does not follow the rule.
    fn checked(
        &self,
        layout: ProgramLayout,
        follows: impl Fn(&Runnable, Truth) -> bool,
    ) -> Runnable {
        let program = Runnable::new(&self.netlist, layout, self.kernel, self.may_compile);
        // A failed check panics, because writing wrong cells would be worse than a crash.
        let is_right = follows(&program, Truth::of_rule(self.rule));
        assert!(is_right, "the program for {layout:?} fails its check against {}", self.rule);
        program
    }
}

impl Runnable {
    /// Compiles a program if that is allowed and possible, and otherwise prepares it for the
    /// interpreter.
    fn new(netlist: &Netlist, layout: ProgramLayout, kernel: Kernel, may_compile: bool) -> Self {
        if may_compile
            && let Some(compiled) = Self::compiled(&Program::new(netlist, layout, kernel), kernel)
        {
            return compiled;
        }
        let one_vector = match layout {
            ProgramLayout::Rows { .. } => ProgramLayout::Rows { rows: 1, is_transposed: false },
            ProgramLayout::Folded { .. } => ProgramLayout::Folded { vectors: 1 },
            other => other,
        };
        Self::Interpreted(Program::new(netlist, one_vector, kernel), kernel)
    }

    /// Compiles `program` to machine code. Returns `None` if `kernel` or the system does not allow
    /// that.
    #[cfg(target_arch = "x86_64")]
    fn compiled(program: &Program, kernel: Kernel) -> Option<Self> {
        Executable::new(program, kernel).map(Self::Compiled)
    }

    /// Returns `None`, because programs are compiled to machine code only on x86-64.
    #[cfg(not(target_arch = "x86_64"))]
    fn compiled(_: &Program, _: Kernel) -> Option<Self> {
        None
    }

    /// Advances the cells in `buffers` by one generation, with compiled code or the interpreter.
    ///
    /// Computes the first `bytes` of each written buffer. That must be whole vectors: a multiple of
    /// [`ROW_STEP`] lines for the row kernel, and of [`STRIP_WIDTH`] vectors for the folded one.
    pub fn run(&self, buffers: Buffers, bytes: usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Compiled(executable) => executable.run(buffers, bytes),
            Self::Interpreted(program, kernel) => kernel.run(Interpret { program, buffers, bytes }),
        }
    }
}
