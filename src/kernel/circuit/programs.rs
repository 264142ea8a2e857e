//! One circuit, checked and ready to run in each layout.

use super::anneal::Annealer;
use super::check;
#[cfg(target_arch = "x86_64")]
use super::executable::Executable;
use super::interpret::Interpret;
use super::netlist::Netlist;
use super::program::{Buffers, Layout, Program};
use super::truth::Truth;
use crate::kernel::{Kernel, STRIP_WIDTH};

pub struct Programs {
    /// The gates for each vector of cells.
    pub cost: usize,
    /// See [`Layout`] for their buffers.
    pub tile: Runnable,
    pub patch: Runnable,
    pub packed: Runnable,
}

pub enum Runnable {
    #[cfg(target_arch = "x86_64")]
    Compiled(Executable),
    Interpreted(Program, Kernel),
}

impl Programs {
    /// Whether there is a compiler for a kernel, and the system lets its code run.
    pub fn can_compile(kernel: Kernel) -> bool {
        Runnable::compiled(&Program::default(), 1, kernel).is_some()
    }

    pub(super) fn new(found: &Annealer, rule: Truth, kernel: Kernel, may_compile: bool) -> Self {
        let (netlist, cost) = (&found.netlist, found.cost);
        let ready = |layout| Runnable::new(netlist, layout, kernel, may_compile);
        // Neighbouring vectors share their columns, but long code outgrows the cache for it.
        let tile = ready(Layout::Tile(if cost < 48 { STRIP_WIDTH } else { 4 }));
        let programs =
            Self { cost, tile, patch: ready(Layout::Patch), packed: ready(Layout::Packed) };
        // Wrong cells would be worse than a crash.
        let verdicts = check::verdicts(&programs, rule, kernel.bytes());
        assert!(verdicts == [true; _], "a circuit fails the check against its rule: {verdicts:?}");
        programs
    }
}

impl Runnable {
    fn new(netlist: &Netlist, layout: Layout, kernel: Kernel, may_compile: bool) -> Self {
        let program = |layout| Program::new(netlist, layout, kernel.bytes());
        let (vectors_per_turn, one_vector) = match layout {
            Layout::Tile(vectors) => (vectors, Layout::Tile(1)),
            _ => (1, layout),
        };
        may_compile
            .then(|| Self::compiled(&program(layout), vectors_per_turn, kernel))
            .flatten()
            .unwrap_or_else(|| Self::Interpreted(program(one_vector), kernel))
    }

    #[cfg(target_arch = "x86_64")]
    fn compiled(program: &Program, vectors_per_turn: usize, kernel: Kernel) -> Option<Self> {
        Executable::new(program, vectors_per_turn, kernel).map(Self::Compiled)
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn compiled(_: &Program, _: usize, _: Kernel) -> Option<Self> {
        None
    }

    /// Computes this many vectors in each buffer that is written. For a tile, that is whole strips.
    pub fn run(&self, buffers: Buffers, vectors: usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Compiled(executable) => executable.run(buffers, vectors),
            Self::Interpreted(program, kernel) => {
                kernel.run(Interpret { program, buffers, turns: vectors })
            }
        }
    }
}
