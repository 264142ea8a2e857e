//! How many vector logic operations one core can do.

/// The most that an instruction set allows.
pub struct Limit {
    pub instruction: &'static str,
    pub instructions_per_second: f64,
    /// In Life's circuit, for one vector of cells.
    pub gates: f64,
    pub cells_per_vector: f64,
}

impl Limit {
    pub fn cells_per_second(&self) -> f64 {
        self.instructions_per_second / self.gates * self.cells_per_vector
    }
}

/// The limit for one of lifeband's kernels, if it has one and this CPU can run it.
#[cfg(target_arch = "x86_64")]
pub fn measure(kernel: &str) -> Option<Limit> {
    const ROUNDS: u64 = 20_000_000;
    const CHAINS: u64 = 12;

    /// Times twelve independent chains of an instruction, enough to hide its latency.
    macro_rules! time {
        ($instruction:literal) => {{
            let started = std::time::Instant::now();
            // SAFETY: the caller has detected the instruction. The loop touches no memory, and only
            // registers that it declares.
            unsafe {
                std::arch::asm!(
                    "2:", ".irp n,0,1,2,3,4,5,6,7,8,9,10,11", $instruction, ".endr",
                    "dec rcx", "jnz 2b", "vzeroupper",
                    inout("rcx") ROUNDS => _, clobber_abi("sysv64"), options(nomem, nostack),
                );
            }
            (ROUNDS * CHAINS) as f64 / started.elapsed().as_secs_f64()
        }};
    }

    let best = |time: fn() -> f64| (0..30).map(|_| time()).fold(0.0, f64::max);
    match kernel {
        "avx512" if is_x86_feature_detected!("avx512f") => Some(Limit {
            instruction: "vpternlogq",
            instructions_per_second: best(|| time!(r"vpternlogq zmm\n, zmm14, zmm15, 0x96")),
            gates: 8.0,
            cells_per_vector: 512.0,
        }),
        "avx2" if is_x86_feature_detected!("avx2") => Some(Limit {
            instruction: "vpxor",
            instructions_per_second: best(|| time!(r"vpxor ymm\n, ymm\n, ymm15")),
            gates: 17.0,
            cells_per_vector: 256.0,
        }),
        _ => None,
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn measure(_kernel: &str) -> Option<Limit> {
    None
}
