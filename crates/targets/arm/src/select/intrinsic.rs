//! ARM's own operations, by LLVM's names, and the routines that are made in line.

use tombolo_arm_isa::feature;
use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::Shift;
use tombolo_ir::{Access, Align, Results, Type, Value};
use tombolo_isel::Error;
use tombolo_mir::VReg;

use super::vector::{BLEND, Both, Shape, class_of};
use super::{Rules, atomic, wide};

/// NEON's operations on integers whose names end in `s` or `u` for the sign of their lanes.
const BY_SIGN: [(&str, Both); 16] = [
    ("vabd", [VABD_D, VABD_Q]),
    ("vhadd", [VHADD_D, VHADD_Q]),
    ("vhsub", [VHSUB_D, VHSUB_Q]),
    ("vmax", [VMAX_D, VMAX_Q]),
    ("vmin", [VMIN_D, VMIN_Q]),
    ("vmull", [VMULL; 2]),
    ("vpadal", [VPADAL_D, VPADAL_Q]),
    ("vpaddl", [VPADDL_D, VPADDL_Q]),
    ("vpmax", [VPMAX; 2]),
    ("vpmin", [VPMIN; 2]),
    ("vqmovn", [VQMOVN; 2]),
    ("vqrshift", [VQRSHL_D, VQRSHL_Q]),
    ("vqshift", [VQSHL_D, VQSHL_Q]),
    ("vrhadd", [VRHADD_D, VRHADD_Q]),
    ("vrshift", [VRSHL_D, VRSHL_Q]),
    ("vshift", [VSHL_D, VSHL_Q]),
];

/// The others on integers.
const INTEGER: [(&str, Both); 17] = [
    ("vabs", [VABS_D, VABS_Q]),
    ("vbsl", BLEND),
    ("vcls", [VCLS_D, VCLS_Q]),
    ("vmullp", [VMULL_P8; 2]),
    ("vmulp", [VMUL_P8_D, VMUL_P8_Q]),
    ("vpadd", [VPADD; 2]),
    ("vqabs", [VQABS_D, VQABS_Q]),
    ("vqdmulh", [VQDMULH_D, VQDMULH_Q]),
    ("vqdmull", [VQDMULL; 2]),
    ("vqmovnsu", [VQMOVUN; 2]),
    ("vqneg", [VQNEG_D, VQNEG_Q]),
    ("vqrdmulh", [VQRDMULH_D, VQRDMULH_Q]),
    ("vraddhn", [VRADDHN; 2]),
    ("vrecpe", [VRECPE_D, VRECPE_Q]),
    ("vrsqrte", [VRSQRTE_D, VRSQRTE_Q]),
    ("vrsubhn", [VRSUBHN; 2]),
    ("vtbl1", [VTBL_1; 2]),
];

/// Those on `f32`.
const FLOAT: [(&str, Both); 12] = [
    ("vabds", [VABD_F32_D, VABD_F32_Q]),
    ("vacge", [VACGE_F32_D, VACGE_F32_Q]),
    ("vacgt", [VACGT_F32_D, VACGT_F32_Q]),
    ("vmaxs", [VMAX_F32_D, VMAX_F32_Q]),
    ("vmins", [VMIN_F32_D, VMIN_F32_Q]),
    ("vpadd", [VPADD_F32; 2]),
    ("vpmaxs", [VPMAX_F32; 2]),
    ("vpmins", [VPMIN_F32; 2]),
    ("vrecpe", [VRECPE_F32_D, VRECPE_F32_Q]),
    ("vrecps", [VRECPS_F32_D, VRECPS_F32_Q]),
    ("vrsqrte", [VRSQRTE_F32_D, VRSQRTE_F32_Q]),
    ("vrsqrts", [VRSQRTS_F32_D, VRSQRTS_F32_Q]),
];

fn find(table: &[(&str, Both)], name: &str) -> Option<Both> {
    table.iter().find(|it| it.0 == name).map(|it| it.1)
}

impl Rules<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        args: &[Value],
        results: Results,
    ) -> Result<(), Error> {
        let mut parts = name.strip_prefix("llvm.").unwrap_or(name).split('.');
        let number = args.first().and_then(|&it| self.number(it));
        let counts = (args.len(), results.len());
        let found = match [(); 3].map(|()| parts.next().unwrap_or("")) {
            _ if let (Some(at), (3, 2)) =
                (wide::SHIFTS.iter().position(|&it| it == name), counts) =>
            {
                self.shift_wide([Shift::Lsl, Shift::Lsr, Shift::Asr][at], args, results);
                Some(())
            }
            _ if let Some(operation) = atomic::wide_operation(name) => {
                self.atomic_wide(operation, args, results);
                Some(())
            }
            ["arm", "neon", name] if self.target.has(feature::NEON) => {
                self.neon_intrinsic(name, args, results)
            }
            ["arm", "clrex", ""] if counts == (0, 0) => Some(inst!(CLREX)).map(|it| self.emit(it)),
            ["arm", name, ""] if counts == (1, 0) => {
                let opcodes = [
                    ("dmb", DMB),
                    ("dsb", DSB),
                    ("isb", ISB),
                    ("dbg", DBG),
                    ("hint", HINT),
                    ("undefined", INST),
                ];
                let found = opcodes.iter().find(|it| it.0 == name).zip(number).filter(
                    |((_, opcode), number)| {
                        opcode::row(*opcode)
                            .operands()
                            .last()
                            .is_some_and(|it| it.accepts((*number).into()))
                    },
                );
                found.map(|(&(_, opcode), number)| emit!(self, opcode, number))
            }
            _ => None,
        };
        found.ok_or_else(|| Error::unsupported(format!("on ARM, the intrinsic `{name}`")))
    }

    fn neon_intrinsic(&mut self, name: &str, args: &[Value], results: Results) -> Option<()> {
        let ir = self.cx.ir();
        let is_vector = |value: Value| ir.ty(value).is_vector() && class_of(ir.ty(value)).is_some();
        let moved = match (name, args, results.len()) {
            ("vld1", &[address, _], 1) => Some((address, results.at(0), false)),
            ("vst1", &[address, vector, _], 0) => Some((address, vector, true)),
            _ => None,
        };
        if let Some((address, vector, is_store)) = moved.filter(|it| is_vector(it.1)) {
            let vector = self.cx.reg(vector);
            self.access_whole(Access::new(Align::BYTE), address, vector, is_store);
            return Some(());
        }
        let ty = ir.ty(*args
            .last()
            .filter(|_| results.len() == 1 && args.iter().all(|&it| is_vector(it)))?);
        let (stem, sign) = name.split_at_checked(name.len().checked_sub(1)?)?;
        let opcodes = match ty.lane() {
            Type::F32 => find(&FLOAT, name)?,
            lane if lane.is_float() => return None,
            _ => find(&INTEGER, name)
                .or(find(&BY_SIGN, stem).filter(|_| matches!(sign, "s" | "u")))?,
        };
        let shape = Shape::of(ty).signed(sign == "s");
        let mut inputs: Vec<VReg> = args.iter().map(|&it| self.cx.reg(it)).collect();
        // What the destination starts as is LLVM's first operand, and the builder's last.
        if opcodes == BLEND || stem == "vpadal" {
            inputs.rotate_left(1);
        }
        let output = self.cx.reg(results.at(0));
        let row = opcode::row(opcodes[usize::from(shape.is_quad)]).operands();
        let classes: Vec<_> = row.iter().filter_map(|it| it.class()).collect();
        let given = [output].into_iter().chain(inputs.iter().copied());
        let size = row.iter().take_while(|it| it.class().is_none()).last();
        let fits = given.map(|reg| self.cx.output().class(reg)).take(classes.len()).eq(classes)
            && size.is_none_or(|size| size.accepts(shape.lane_bits.into()));
        fits.then(|| self.lanewise(opcodes, shape, output, &inputs))
    }
}
