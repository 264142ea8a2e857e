//! How many vector logic operations one core can do.

/// The widest vectors that this CPU has, and their speed.
pub struct Limit {
    pub instruction: &'static str,
    pub instructions_per_second: f64,
    /// AVX2 has no three-input operation, so it needs two instructions for one.
    pub instructions_per_operation: f64,
    pub cells_per_vector: f64,
}

impl Limit {
    /// At eight three-input operations per vector of cells, the shortest circuit known.
    pub fn cells_per_second(&self) -> f64 {
        self.instructions_per_second / self.instructions_per_operation * self.cells_per_vector / 8.0
    }
}

#[cfg(target_arch = "x86_64")]
pub fn measure() -> Option<Limit> {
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
    let (instruction, instructions_per_operation, cells_per_vector, instructions_per_second) =
        if is_x86_feature_detected!("avx512f") {
            ("vpternlogq", 1.0, 512.0, best(|| time!(r"vpternlogq zmm\n, zmm14, zmm15, 0x96")))
        } else if is_x86_feature_detected!("avx2") {
            ("vpxor", 2.0, 256.0, best(|| time!(r"vpxor ymm\n, ymm\n, ymm15")))
        } else {
            return None;
        };
    Some(Limit {
        instruction,
        instructions_per_second,
        instructions_per_operation,
        cells_per_vector,
    })
}

#[cfg(not(target_arch = "x86_64"))]
pub fn measure() -> Option<Limit> {
    None
}
