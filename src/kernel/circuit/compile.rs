//! Compiles a program to a branch-free function of AVX2 or AVX-512 instructions.
//!
//! Most operations become one instruction, so the main work is to allocate registers. When none is
//! free, the value whose next use is furthest away is evicted. A value that came from a buffer can
//! simply be loaded again. Any other is *spilled*: stored in a place of the spill memory.

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::program::{BufferOffset, Program, ValueId, VectorOp};

/// The registers that point to the buffers, which are the first six arguments in the System V
/// calling convention.
const BUFFERS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];
/// The register that points to the spill memory. That pointer is the seventh argument, which
/// arrives on the stack.
const SPILL_BASE: Register = Register::RAX;

/// The opcodes of one vector size.
struct Opcodes {
    first_register: Register,
    registers: usize,
    load: Code,
    store: Code,
    /// The two-input instructions, in the order of [`Logic`](super::program::Logic).
    logic: [Code; 4],
    shift_left: Code,
    shift_right: Code,
}

impl Opcodes {
    /// Returns the index of a vector register, counted from the first of its size.
    fn number_of(&self, register: Register) -> usize {
        register as usize - self.first_register as usize
    }
}

const AVX2: Opcodes = Opcodes {
    first_register: Register::YMM0,
    registers: 16,
    load: Code::VEX_Vmovdqu_ymm_ymmm256,
    store: Code::VEX_Vmovdqu_ymmm256_ymm,
    logic: [
        Code::VEX_Vpand_ymm_ymm_ymmm256,
        Code::VEX_Vpor_ymm_ymm_ymmm256,
        Code::VEX_Vpxor_ymm_ymm_ymmm256,
        Code::VEX_Vpandn_ymm_ymm_ymmm256,
    ],
    shift_left: Code::VEX_Vpsllq_ymm_ymm_imm8,
    shift_right: Code::VEX_Vpsrlq_ymm_ymm_imm8,
};

const AVX512: Opcodes = Opcodes {
    first_register: Register::ZMM0,
    registers: 32,
    load: Code::EVEX_Vmovdqu64_zmm_k1z_zmmm512,
    store: Code::EVEX_Vmovdqu64_zmmm512_k1z_zmm,
    logic: [
        Code::EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64,
        Code::EVEX_Vporq_zmm_k1z_zmm_zmmm512b64,
        Code::EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64,
        Code::EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64,
    ],
    shift_left: Code::EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8,
    shift_right: Code::EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8,
};

/// The machine code of a function that steps a few vectors of cells, by carrying out each operation
/// of a rule's program once.
pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// The bytes of spill memory that the function uses.
    pub spill_bytes: usize,
}

/// Translates a rule's program into x86-64 machine code that steps a few vectors of cells. The code
/// uses AVX-512 if `vector_bytes` is 64, and otherwise AVX2.
pub fn compile(program: &Program, vector_bytes: usize) -> Result<MachineCode, IcedError> {
    let set = if vector_bytes == 64 { &AVX512 } else { &AVX2 };
    let mut uses = vec![Vec::new(); program.operations.len()];
    for (index, operation) in program.operations.iter().enumerate().rev() {
        for &input in operation.inputs() {
            uses[input].push(index);
        }
    }
    let mut compiler = Compiler {
        set,
        vector_bytes,
        encoder: Encoder::new(64),
        addresses: vec![None; uses.len()],
        uses,
        registers: vec![None; set.registers],
        spilled: Vec::new(),
    };
    let seventh_argument = MemoryOperand::with_base_displ(Register::RSP, 8);
    compiler.emit(Instruction::with2(Code::Mov_r64_rm64, SPILL_BASE, seventh_argument)?)?;
    for (value, &operation) in program.operations.iter().enumerate() {
        compiler.translate(value, operation)?;
    }
    compiler.emit(Instruction::with(Code::VEX_Vzeroupper))?;
    compiler.emit(Instruction::with(Code::Retnq))?;
    let spill_bytes = compiler.spilled.len() * vector_bytes;
    Ok(MachineCode { bytes: compiler.encoder.take_buffer(), spill_bytes })
}

/// The state of the register allocation, and the code so far.
struct Compiler {
    set: &'static Opcodes,
    vector_bytes: usize,
    encoder: Encoder,
    /// For each value, the operations that have yet to use it. The next use is at the end of the
    /// list.
    uses: Vec<Vec<usize>>,
    /// For each value, the address of a copy in memory, if there is one.
    addresses: Vec<Option<MemoryOperand>>,
    /// The value that each vector register holds.
    registers: Vec<Option<ValueId>>,
    /// The value that each place of the spill memory holds.
    spilled: Vec<ValueId>,
}

impl Compiler {
    /// Emits the instructions for `operation`, whose result is `value`.
    fn translate(&mut self, value: ValueId, operation: VectorOp) -> Result<(), IcedError> {
        let address = |BufferOffset { buffer, offset }| {
            MemoryOperand::with_base_displ(BUFFERS[buffer], offset as i64)
        };
        if let VectorOp::Store(_, place) = operation {
            self.load_values_from(BUFFERS[place.buffer])?;
        }
        // Bring the inputs into registers, and tick off this use of each.
        let mut inputs = Vec::new();
        for &input in operation.inputs() {
            inputs.push(self.fetch(input)?);
        }
        for &input in operation.inputs() {
            self.uses[input].pop();
        }

        // Choose a register for the result, and the instruction that computes it.
        let set = self.set;
        let instruction = match operation {
            VectorOp::Load(place) => {
                self.addresses[value] = Some(address(place));
                return Ok(());
            }
            VectorOp::Store(_, place) => Instruction::with2(set.store, address(place), inputs[0]),
            // Only two-input circuits use this operation, and they are never compiled for AVX-512.
            // The encoder would refuse an AVX-512 register here.
            VectorOp::Ones => {
                let result = self.assign(value, &[])?;
                Instruction::with3(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, result, result, result)
            }
            // The instruction for `AndNot` inverts its first operand.
            VectorOp::Two(logic, _) => {
                let result = self.assign(value, &[])?;
                Instruction::with3(set.logic[logic as usize], result, inputs[1], inputs[0])
            }
            VectorOp::ShiftLeft(_, bits) => {
                Instruction::with3(set.shift_left, self.assign(value, &[])?, inputs[0], bits)
            }
            VectorOp::ShiftRight(_, bits) => {
                Instruction::with3(set.shift_right, self.assign(value, &[])?, inputs[0], bits)
            }
            VectorOp::FunnelLeft(_) => {
                let code = Code::EVEX_Vpshldq_zmm_k1z_zmm_zmmm512b64_imm8;
                Instruction::with4(code, self.assign(value, &[])?, inputs[0], inputs[1], 1)
            }
            VectorOp::FunnelRight(_) => {
                let code = Code::EVEX_Vpshrdq_zmm_k1z_zmm_zmmm512b64_imm8;
                Instruction::with4(code, self.assign(value, &[])?, inputs[0], inputs[1], 1)
            }
            VectorOp::Three(table, values) => self.ternary(value, table, values, inputs),
        };
        self.emit(instruction?)
    }

    /// Loads every value that is still needed from `buffer`, and forgets its address there. This
    /// must precede a store to the buffer, because loads are put off until first use and may be
    /// repeated.
    fn load_values_from(&mut self, buffer: Register) -> Result<(), IcedError> {
        for value in 0..self.addresses.len() {
            let is_in_buffer =
                self.addresses[value].is_some_and(|location| location.base == buffer);
            if is_in_buffer && !self.uses[value].is_empty() {
                self.fetch(value)?;
                self.addresses[value] = None;
            }
        }
        Ok(())
    }

    /// Returns the instruction for a three-input gate. That instruction overwrites its first
    /// operand, so an input that is no longer needed is put first. If all are still needed, one is
    /// copied.
    fn ternary(
        &mut self,
        value: ValueId,
        table: u8,
        values: [ValueId; 3],
        mut inputs: Vec<Register>,
    ) -> Result<Instruction, IcedError> {
        let finished = values.iter().position(|&input| self.uses[input].is_empty());
        let mut order = [0, 1, 2];
        order.swap(0, finished.unwrap_or(0));
        inputs.swap(0, finished.unwrap_or(0));
        if finished.is_none() {
            let copy = self.assign(value, &inputs)?;
            self.emit(Instruction::with2(self.set.load, copy, inputs[0])?)?;
            inputs[0] = copy;
        }
        self.registers[self.set.number_of(inputs[0])] = Some(value);
        // The operands may have been reordered, so the entries of the truth table are reordered to
        // match.
        let entry =
            |index: u32| (0..3).map(|at| (index >> (2 - at) & 1) << (2 - order[at])).sum::<u32>();
        let table: u32 = (0..8).map(|index| (u32::from(table) >> entry(index) & 1) << index).sum();
        let code = Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8;
        Instruction::with4(code, inputs[0], inputs[1], inputs[2], table)
    }

    /// Returns the register that holds `value`, after loading the value if it is in none.
    fn fetch(&mut self, value: ValueId) -> Result<Register, IcedError> {
        if let Some(number) = self.registers.iter().position(|&held| held == Some(value)) {
            return Ok(self.set.first_register + number as u32);
        }
        // The operation's other inputs have the nearest next use, so this never evicts them.
        let register = self.assign(value, &[])?;
        let location = self.addresses[value].expect("a value is made before it is used");
        self.emit(Instruction::with2(self.set.load, register, location)?)?;
        Ok(register)
    }

    /// Chooses a register for `value` that is not among `kept`. If the register's old value is
    /// still needed and has no copy in memory, code is emitted to save it in the spill memory.
    fn assign(&mut self, value: ValueId, kept: &[Register]) -> Result<Register, IcedError> {
        let next_use = |register: &Register| {
            let held = self.registers[self.set.number_of(*register)];
            held.and_then(|held| self.uses[held].last().copied()).unwrap_or(usize::MAX)
        };
        let registers =
            (0..self.set.registers as u32).map(|number| self.set.first_register + number);
        let register = registers
            .filter(|register| !kept.contains(register))
            .max_by_key(next_use)
            .unwrap_or_default();
        if let Some(held) = self.registers[self.set.number_of(register)].replace(value)
            && !self.uses[held].is_empty()
            && self.addresses[held].is_none()
        {
            let finished = self.spilled.iter().position(|&stored| self.uses[stored].is_empty());
            let spill_index = finished.unwrap_or(self.spilled.len());
            self.spilled.resize(self.spilled.len().max(spill_index + 1), held);
            self.spilled[spill_index] = held;
            let location = MemoryOperand::with_base_displ(
                SPILL_BASE,
                (spill_index * self.vector_bytes) as i64,
            );
            self.emit(Instruction::with2(self.set.store, location, register)?)?;
            self.addresses[held] = Some(location);
        }
        Ok(register)
    }

    /// Appends one instruction to the machine code.
    fn emit(&mut self, instruction: Instruction) -> Result<(), IcedError> {
        self.encoder.encode(&instruction, 0).map(drop)
    }
}
