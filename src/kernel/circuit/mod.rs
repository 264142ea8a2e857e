//! Any rule other than Life, as a circuit that is found and compiled at run time.
//!
//! A `netlist` comes from a quick `sketch`, and is then shrunk by `anneal` for a twentieth of the time
//! that it is in use, so the effort follows the job. It is laid out as a `program` for each kernel.
//! `compile` and `executable` run that as machine code, and `interpret` wherever they cannot. `check`
//! runs every program on all 512 neighbourhoods before it is used.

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

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use fastrand::Rng;
pub use program::Buffers;
pub use programs::Programs;

use self::anneal::Annealer;
use self::netlist::Arity;
use self::sketch::{STYLES, sketch};
use self::truth::Truth;
use super::{Kernel, accelerated};
use crate::rule::Rule;

/// A spell of annealing takes a millisecond or two, and this many gates take twenty times as long.
const MOVES_PER_SPELL: usize = 128;
const GATES_PER_SPELL: u64 = 150_000_000;
/// Little is gained after this many.
const MOST_SPELLS: u64 = 3000;

pub struct Circuit {
    rule: Rule,
    kernel: Kernel,
    may_compile: bool,
    best: RwLock<Arc<Programs>>,
    /// The gates that have been run, each on a vector.
    work: AtomicU64,
    annealing: Mutex<Annealing>,
}

struct Annealing {
    annealer: Annealer,
    random: Rng,
}

impl Circuit {
    /// The last few are kept, so that many short jobs in one process add up to a long one.
    pub fn shared(rule: Rule, kernel: Kernel) -> Arc<Self> {
        const KEPT: usize = 4;
        static RECENT: Mutex<Vec<Arc<Circuit>>> = Mutex::new(Vec::new());
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let found = recent.iter().position(|it| (it.rule, it.kernel) == (rule, kernel));
        let circuit =
            found.map_or_else(|| Arc::new(Self::new(rule, kernel, true)), |at| recent.remove(at));
        recent.insert(0, Arc::clone(&circuit));
        recent.truncate(KEPT);
        circuit
    }

    pub fn new(rule: Rule, kernel: Kernel, may_compile: bool) -> Self {
        let may_compile = may_compile && Programs::can_compile(kernel);
        let arity = if may_compile && kernel.has_ternary() { Arity::Three } else { Arity::Two };
        let (truth, mut random) = (Truth::of_rule(rule), Rng::with_seed(0));
        let sketches =
            (0..STYLES).map(|style| Annealer::new(sketch(truth, arity, style, &mut random)));
        let annealer = sketches.min_by_key(|it| it.cost).expect("there are styles");
        let best = RwLock::new(Arc::new(Programs::new(&annealer, rule, kernel, may_compile)));
        let annealing = Mutex::new(Annealing { annealer, random });
        Self { rule, kernel, may_compile, best, work: AtomicU64::new(0), annealing }
    }

    /// The best programs so far, for a caller who is about to step this many vectors with them.
    pub fn programs(&self, vectors: usize) -> Arc<Programs> {
        let best = Arc::clone(&self.best.read().unwrap_or_else(PoisonError::into_inner));
        let gates = (vectors * best.cost) as u64;
        let before = self.work.fetch_add(gates, Ordering::Relaxed);
        let spell = before / GATES_PER_SPELL;
        if spell < MOST_SPELLS && (before + gates) / GATES_PER_SPELL > spell {
            self.improve();
        }
        best
    }

    /// Searches for a spell, unless another thread is at it.
    fn improve(&self) {
        let Ok(mut annealing) = self.annealing.try_lock() else { return };
        let (Annealing { annealer, random }, truth) = (&mut *annealing, Truth::of_rule(self.rule));
        let fresh =
            Annealer::new(sketch(truth, annealer.netlist.arity, random.usize(..STYLES), random));
        if fresh.cost < annealer.cost {
            *annealer = fresh;
        }
        let mut least = self.best.read().unwrap_or_else(PoisonError::into_inner).cost;
        let mut found = None;
        accelerated(
            #[inline(always)]
            || {
                for _ in 0..MOVES_PER_SPELL {
                    annealer.make_a_move(random);
                    if annealer.cost < least {
                        (least, found) = (annealer.cost, Some(annealer.netlist.clone()));
                    }
                }
            },
        );
        if let Some(netlist) = found {
            let programs =
                Programs::new(&Annealer::new(netlist), self.rule, self.kernel, self.may_compile);
            *self.best.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(programs);
        }
    }
}
