//! Builds a logic circuit at run time for any rule other than Life, and compiles it.
//!
//! A rule goes through these stages:
//!
//! ```text
//! rule -> truth table -> netlist -> one program per layout -> machine code
//! ```
//!
//! - `truth` represents what a wire carries, as one bit for each of the 512 neighbourhoods.
//! - `netlist` is a circuit: a list of gates that computes a cell's next state from nine cells.
//! - `sketch` makes a first netlist quickly, and `anneal` shrinks it. Annealing gets about a
//!   twentieth of the time for which the circuit is in use, so the effort follows the size of the
//!   job.
//! - `program` turns a netlist into loads, shifts, gates and stores for one kernel's layout of
//!   cells. `programs` holds the programs for all four layouts.
//! - `compile` and `executable` run a program as x86-64 code. `interpret` runs it elsewhere.
//! - `check` tests every program on all 512 neighbourhoods before it is used.

mod anneal;
mod check;
#[cfg(target_arch = "x86_64")]
mod compile;
#[cfg(target_arch = "x86_64")]
mod executable;
mod interpret;
mod netlist;
mod program;
mod programs;
mod sketch;
#[cfg(test)]
mod tests;
mod truth;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use parking_lot::{Mutex, RwLock};
pub use program::Buffers;
pub use programs::Programs;

use self::anneal::Annealer;
use self::netlist::Arity;
use self::sketch::{STYLES, sketch};
use self::truth::Truth;
use super::{Kernel, accelerated};
use crate::rule::RuleTable;

/// The number of annealing moves in one search for a smaller circuit, which takes a millisecond or
/// two.
const MOVES_PER_SEARCH: usize = 128;
/// The number of gates that are run between two searches. They take about twenty times as long as a
/// search.
const GATES_PER_SEARCH: u64 = 150_000_000;
/// The most searches for one circuit. Little is gained by more.
const MOST_SEARCHES: u64 = 3000;

/// A rule's circuit, which becomes smaller as it is used. Threads share it.
pub struct Circuit {
    rule: RuleTable,
    kernel: Kernel,
    /// Whether programs are compiled to machine code rather than interpreted.
    may_compile: bool,
    /// The programs for the smallest netlist found so far.
    best: RwLock<Arc<Programs>>,
    /// How many gates have been run so far, counting one for each vector.
    work: AtomicU64,
    annealing: Mutex<Annealing>,
}

/// The state that one search for a smaller circuit hands to the next.
struct Annealing {
    annealer: Annealer,
    random: Rng,
}

impl Circuit {
    /// Returns the process's circuit for a rule and a kernel. The last few circuits are cached, so
    /// that many short jobs improve a circuit as much as one long job would.
    pub fn shared(rule: RuleTable, kernel: Kernel) -> Arc<Self> {
        const KEPT: usize = 4;
        static RECENT: Mutex<Vec<Arc<Circuit>>> = Mutex::new(Vec::new());
        let mut recent = RECENT.lock();
        let found =
            recent.iter().position(|circuit| circuit.rule == rule && circuit.kernel == kernel);
        let circuit = match found {
            Some(index) => recent.remove(index),
            None => Arc::new(Self::new(rule, kernel, true)),
        };
        recent.insert(0, Arc::clone(&circuit));
        recent.truncate(KEPT);
        circuit
    }

    /// Builds a first circuit for `rule`. It makes one quickly from each of several kinds of
    /// decision diagram, and keeps the smallest. Unless `may_compile` is set, the circuit will be
    /// interpreted.
    pub fn new(rule: RuleTable, kernel: Kernel, may_compile: bool) -> Self {
        let may_compile = may_compile && Programs::can_compile(kernel);
        let arity = if may_compile && kernel.has_ternary() { Arity::Three } else { Arity::Two };
        let truth = Truth::of_rule(rule);
        let mut random = Rng::with_seed(0);
        let sketches =
            (0..STYLES).map(|style| Annealer::new(sketch(truth, arity, style, &mut random)));
        let annealer = sketches.min_by_key(|annealer| annealer.cost).expect("there are styles");
        let best = RwLock::new(Arc::new(Programs::new(&annealer, rule, kernel, may_compile)));
        let annealing = Mutex::new(Annealing { annealer, random });
        Self { rule, kernel, may_compile, best, work: AtomicU64::new(0), annealing }
    }

    /// Returns the best programs so far. `vectors` is how many vectors the caller is about to step.
    /// If that work makes a search due, the search runs on the caller's thread.
    pub fn programs(&self, vectors: usize) -> Arc<Programs> {
        let best = Arc::clone(&self.best.read());
        let gates = (vectors * best.cost) as u64;
        let before = self.work.fetch_add(gates, Ordering::Relaxed);
        let searches = before / GATES_PER_SEARCH;
        if searches < MOST_SEARCHES && (before + gates) / GATES_PER_SEARCH > searches {
            self.improve();
        }
        best
    }

    /// Runs one search for a smaller circuit, unless another thread is already searching.
    fn improve(&self) {
        let Some(mut annealing) = self.annealing.try_lock() else { return };
        let Annealing { annealer, random } = &mut *annealing;
        let truth = Truth::of_rule(self.rule);
        let fresh =
            Annealer::new(sketch(truth, annealer.netlist.arity, random.usize(..STYLES), random));
        if fresh.cost < annealer.cost {
            *annealer = fresh;
        }
        let mut least = self.best.read().cost;
        let mut found = None;
        accelerated(
            #[inline(always)]
            || {
                for _ in 0..MOVES_PER_SEARCH {
                    annealer.make_a_move(random);
                    if annealer.cost < least {
                        least = annealer.cost;
                        found = Some(annealer.netlist.clone());
                    }
                }
            },
        );
        if let Some(netlist) = found {
            let programs =
                Programs::new(&Annealer::new(netlist), self.rule, self.kernel, self.may_compile);
            *self.best.write() = Arc::new(programs);
        }
    }
}
