//! Turns a program into AVX2 or AVX-512 instructions, with no branch among them.
//!
//! When the registers run out, the value that is needed last gives way. One that came from a buffer
//! can be loaded again, and any other goes to a slot of scratch memory.

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::program::{Operation, Place, Program, Value};

/// The System V convention's first six arguments are the buffers. The seventh is the scratch memory,
/// which is passed on the stack and loaded into a register.
const BUFFERS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];
const SCRATCH: Register = Register::RAX;

/// The opcodes of one vector size.
struct Opcodes {
    first_register: Register,
    registers: usize,
    load: Code,
    store: Code,
    /// In the order of [`Logic`](super::program::Logic).
    logic: [Code; 4],
    shift_left: Code,
    shift_right: Code,
}

impl Opcodes {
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

/// A function that takes one turn of a program.
pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// How much of the scratch memory it uses.
    pub scratch_bytes: usize,
}

/// For AVX-512 if the vectors are that wide, and otherwise for AVX2.
pub fn compile(program: &Program, vector_bytes: usize) -> Result<MachineCode, IcedError> {
    let set = if vector_bytes == 64 { &AVX512 } else { &AVX2 };
    let mut uses = vec![Vec::new(); program.operations.len()];
    for (index, operation) in program.operations.iter().enumerate().rev() {
        operation.inputs().iter().for_each(|&input| uses[input].push(index));
    }
    let mut compiler = Compiler {
        set,
        vector_bytes,
        encoder: Encoder::new(64),
        homes: vec![None; uses.len()],
        uses,
        registers: vec![None; set.registers],
        slots: Vec::new(),
    };
    let seventh_argument = MemoryOperand::with_base_displ(Register::RSP, 8);
    compiler.emit(Instruction::with2(Code::Mov_r64_rm64, SCRATCH, seventh_argument)?)?;
    for (value, &operation) in program.operations.iter().enumerate() {
        compiler.translate(value, operation)?;
    }
    compiler.emit(Instruction::with(Code::VEX_Vzeroupper))?;
    compiler.emit(Instruction::with(Code::Retnq))?;
    let scratch_bytes = compiler.slots.len() * vector_bytes;
    Ok(MachineCode { bytes: compiler.encoder.take_buffer(), scratch_bytes })
}

impl Operation {
    fn inputs(&self) -> &[Value] {
        match self {
            Self::Load(_) | Self::Ones => &[],
            Self::Store(value, _) | Self::ShiftLeft(value, _) | Self::ShiftRight(value, _) => {
                std::slice::from_ref(value)
            }
            Self::Two(_, inputs) | Self::FunnelLeft(inputs) | Self::FunnelRight(inputs) => inputs,
            Self::Three(_, inputs) => inputs,
        }
    }
}

struct Compiler {
    set: &'static Opcodes,
    vector_bytes: usize,
    encoder: Encoder,
    /// For each value: the operations that have yet to use it, the last first.
    uses: Vec<Vec<usize>>,
    /// For each value: where it is in memory, if anywhere.
    homes: Vec<Option<MemoryOperand>>,
    /// What each register holds, and each slot of the scratch memory.
    registers: Vec<Option<Value>>,
    slots: Vec<Value>,
}

impl Compiler {
    fn translate(&mut self, value: Value, operation: Operation) -> Result<(), IcedError> {
        let address = |Place { buffer, offset }| {
            MemoryOperand::with_base_displ(BUFFERS[buffer], offset as i64)
        };
        if let Operation::Store(_, place) = operation {
            self.rescue_values_in(BUFFERS[place.buffer])?;
        }
        let mut inputs = Vec::new();
        for &input in operation.inputs() {
            inputs.push(self.fetch(input)?);
        }
        operation.inputs().iter().for_each(|&input| _ = self.uses[input].pop());

        let set = self.set;
        let instruction = match operation {
            Operation::Load(place) => {
                self.homes[value] = Some(address(place));
                return Ok(());
            }
            Operation::Store(_, place) => Instruction::with2(set.store, address(place), inputs[0]),
            // Only two-input circuits ask for this. AVX-512 runs none, and would refuse its register.
            Operation::Ones => {
                let result = self.assign(value, &[])?;
                Instruction::with3(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, result, result, result)
            }
            // The instruction for `AndNot` inverts its first operand.
            Operation::Two(logic, _) => {
                let result = self.assign(value, &[])?;
                Instruction::with3(set.logic[logic as usize], result, inputs[1], inputs[0])
            }
            Operation::ShiftLeft(_, bits) => {
                Instruction::with3(set.shift_left, self.assign(value, &[])?, inputs[0], bits)
            }
            Operation::ShiftRight(_, bits) => {
                Instruction::with3(set.shift_right, self.assign(value, &[])?, inputs[0], bits)
            }
            Operation::FunnelLeft(_) => {
                let code = Code::EVEX_Vpshldq_zmm_k1z_zmm_zmmm512b64_imm8;
                Instruction::with4(code, self.assign(value, &[])?, inputs[0], inputs[1], 1)
            }
            Operation::FunnelRight(_) => {
                let code = Code::EVEX_Vpshrdq_zmm_k1z_zmm_zmmm512b64_imm8;
                Instruction::with4(code, self.assign(value, &[])?, inputs[0], inputs[1], 1)
            }
            Operation::Three(table, values) => self.ternary(value, table, values, inputs),
        };
        self.emit(instruction?)
    }

    /// A load is put off until its value is used, and may be repeated. So before a store changes a
    /// buffer, the values that are still wanted from that buffer must leave it.
    fn rescue_values_in(&mut self, buffer: Register) -> Result<(), IcedError> {
        for value in 0..self.homes.len() {
            let is_in_buffer = self.homes[value].is_some_and(|home| home.base == buffer);
            if is_in_buffer && !self.uses[value].is_empty() {
                self.fetch(value)?;
                self.homes[value] = None;
            }
        }
        Ok(())
    }

    /// The instruction overwrites its first operand, so an input that is no longer needed goes there.
    fn ternary(
        &mut self,
        value: Value,
        table: u8,
        values: [Value; 3],
        mut inputs: Vec<Register>,
    ) -> Result<Instruction, IcedError> {
        let spent = values.iter().position(|&input| self.uses[input].is_empty());
        let mut order = [0, 1, 2];
        order.swap(0, spent.unwrap_or(0));
        inputs.swap(0, spent.unwrap_or(0));
        if spent.is_none() {
            let copy = self.assign(value, &inputs)?;
            self.emit(Instruction::with2(self.set.load, copy, inputs[0])?)?;
            inputs[0] = copy;
        }
        self.registers[self.set.number_of(inputs[0])] = Some(value);
        let entry =
            |index: u32| (0..3).map(|at| (index >> (2 - at) & 1) << (2 - order[at])).sum::<u32>();
        let table: u32 = (0..8).map(|index| (u32::from(table) >> entry(index) & 1) << index).sum();
        let code = Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8;
        Instruction::with4(code, inputs[0], inputs[1], inputs[2], table)
    }

    /// The register of a value, which is loaded if need be.
    fn fetch(&mut self, value: Value) -> Result<Register, IcedError> {
        if let Some(number) = self.registers.iter().position(|&held| held == Some(value)) {
            return Ok(self.set.first_register + number as u32);
        }
        // The other inputs of this operation are needed soonest of all, so they do not give way.
        let register = self.assign(value, &[])?;
        let home = self.homes[value].expect("a value is made before it is used");
        self.emit(Instruction::with2(self.set.load, register, home)?)?;
        Ok(register)
    }

    /// Clears a register for a value, other than those that are `kept`.
    fn assign(&mut self, value: Value, kept: &[Register]) -> Result<Register, IcedError> {
        let next_use = |register: &Register| {
            let held = self.registers[self.set.number_of(*register)];
            held.and_then(|held| self.uses[held].last().copied()).unwrap_or(usize::MAX)
        };
        let registers =
            (0..self.set.registers as u32).map(|number| self.set.first_register + number);
        let register =
            registers.filter(|it| !kept.contains(it)).max_by_key(next_use).unwrap_or_default();
        if let Some(held) = self.registers[self.set.number_of(register)].replace(value)
            && !self.uses[held].is_empty()
            && self.homes[held].is_none()
        {
            let spent = self.slots.iter().position(|&it| self.uses[it].is_empty());
            let slot = spent.unwrap_or(self.slots.len());
            self.slots.resize(self.slots.len().max(slot + 1), held);
            self.slots[slot] = held;
            let home = MemoryOperand::with_base_displ(SCRATCH, (slot * self.vector_bytes) as i64);
            self.emit(Instruction::with2(self.set.store, home, register)?)?;
            self.homes[held] = Some(home);
        }
        Ok(register)
    }

    fn emit(&mut self, instruction: Instruction) -> Result<(), IcedError> {
        self.encoder.encode(&instruction, 0).map(drop)
    }
}
