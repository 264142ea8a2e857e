//! Measures how many vector logic instructions one core can run, which bounds any kernel's speed.

/// The most cells that one core could step with an instruction set, if it ran only Life's gates.
pub struct Limit {
    /// The logic instruction that was timed.
    pub instruction: &'static str,
    pub instructions_per_second: f64,
    /// The logic instructions that Life's circuit needs to step one vector of cells.
    pub gates: f64,
    pub cells_per_vector: f64,
}

impl Limit {
    pub fn cells_per_second(&self) -> f64 {
        self.instructions_per_second / self.gates * self.cells_per_vector
    }
}

/// Measures the limit for the named kernel. Returns `None` unless that is an x86-64 vector kernel
/// that this CPU can run.
#[cfg(target_arch = "x86_64")]
pub fn measure(kernel: &str) -> Option<Limit> {
    const ITERATIONS: u64 = 20_000_000;
    const REGISTERS: u64 = 12;

    /// Returns how often an instruction runs in a second. The loop runs it on twelve independent
    /// registers, which are enough to hide its latency.
    macro_rules! rate_of {
        ($instruction:literal) => {{
            let started = std::time::Instant::now();
            // SAFETY: the caller has detected the instruction. The loop touches no memory, and only
            // registers that it declares.
            unsafe {
                std::arch::asm!(
                    "2:", ".irp n,0,1,2,3,4,5,6,7,8,9,10,11", $instruction, ".endr",
                    "dec rcx", "jnz 2b", "vzeroupper",
                    inout("rcx") ITERATIONS => _, clobber_abi("sysv64"), options(nomem, nostack),
                );
            }
            (ITERATIONS * REGISTERS) as f64 / started.elapsed().as_secs_f64()
        }};
    }

    let best_of_30 = |rate: fn() -> f64| (0..30).map(|_| rate()).fold(0.0, f64::max);
    match kernel {
        "avx512" if is_x86_feature_detected!("avx512f") => Some(Limit {
            instruction: "vpternlogq",
            instructions_per_second: best_of_30(|| {
                rate_of!(r"vpternlogq zmm\n, zmm14, zmm15, 0x96")
            }),
            gates: 8.0,
            cells_per_vector: 512.0,
        }),
        "avx2" if is_x86_feature_detected!("avx2") => Some(Limit {
            instruction: "vpxor",
            instructions_per_second: best_of_30(|| rate_of!(r"vpxor ymm\n, ymm\n, ymm15")),
            gates: 17.0,
            cells_per_vector: 256.0,
        }),
        _ => None,
    }
}

/// Returns `None`, because the limit is only measured on x86-64.
#[cfg(not(target_arch = "x86_64"))]
pub fn measure(_kernel: &str) -> Option<Limit> {
    None
}
