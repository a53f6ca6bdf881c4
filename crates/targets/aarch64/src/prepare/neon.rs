//! The intrinsics of Advanced SIMD and cryptography. Most have the name of their family of rows,
//! and their types choose the shape.

use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::{Family, Shape};
use tombolo_ir::{Def, Op, Type, Value};

use super::intrinsics::Choice;
use super::{Preparer, Values};
use crate::types::{element_of, general_of, shape_of};

/// Those whose family has their name and the shape of their result.
const BY_RESULT: &str = "abs addhn addp aesd aese aesimc aesmc cls fabd faddp fcvtxn fmax fmaxnm \
    fmaxnmp fmaxp fmin fminnm fminnmp fminp fmlal fmlal2 fmlsl fmlsl2 fmulx frecpe frecps frecpx \
    frint32x frint32z frint64x frint64z frsqrte frsqrts pmul raddhn rax1 rshrn rsubhn sabd sdot \
    sha1c sha1h sha1m sha1p sha1su0 sha1su1 sha256h sha256h2 sha256su0 sha256su1 sha512h sha512h2 \
    sha512su0 sha512su1 shadd shsub sm3partw1 sm3partw2 sm3ss1 sm3tt1a sm3tt1b sm3tt2a sm3tt2b sm4e \
    sm4ekey smax smaxp smin sminp smmla sqabs sqadd sqdmulh sqneg sqrdmlah sqrdmlsh sqrdmulh sqrshl \
    sqrshrn sqrshrun sqshl sqshrn sqshrun sqsub sqxtn sqxtun srhadd srshl sshl subhn suqadd tbl1 \
    tbl2 tbl3 tbl4 tbx1 tbx2 tbx3 tbx4 uabd udot uhadd uhsub umax umaxp umin uminp ummla uqadd uqrshl \
    uqrshrn uqshl uqshrn uqsub uqxtn urecpe urhadd urshl ursqrte usdot ushl usmmla usqadd xar";

/// Those whose family has their name and the shape of their first operand.
const BY_OPERAND: &str = "facge facgt pmull saddlp smull sqdmull uaddlp umull";

/// The reductions: the family across lanes, and that of pairs, which serves for two lanes.
const REDUCTIONS: [(&str, Option<Family>, Family); 13] = [
    ("saddv", Some(ADDV), ADDP),
    ("uaddv", Some(ADDV), ADDP),
    ("saddlv", Some(SADDLV), SADDLP),
    ("uaddlv", Some(UADDLV), UADDLP),
    ("smaxv", Some(SMAXV), SMAXP),
    ("umaxv", Some(UMAXV), UMAXP),
    ("sminv", Some(SMINV), SMINP),
    ("uminv", Some(UMINV), UMINP),
    ("faddv", None, FADDP),
    ("fmaxv", Some(FMAXV), FMAXP),
    ("fminv", Some(FMINV), FMINP),
    ("fmaxnmv", Some(FMAXNMV), FMAXNMP),
    ("fminnmv", Some(FMINNMV), FMINNMP),
];

fn family(name: &str) -> Option<Family> {
    Family::named(&name.to_uppercase())
}

impl Preparer<'_, '_> {
    pub(super) fn neon(&mut self, name: &str, args: &[Value], results: &[Type]) -> Option<Choice> {
        if name.starts_with("ld") || name.starts_with("st") {
            return self.structures(name, args, results);
        }
        let (name, &[to]) = (name.trim_start_matches("scalar."), results) else { return None };
        let (from, mut inputs) = (self.editor.ty(*args.first()?), Values::from_slice(args));
        let is_in = |names: &str| names.split(' ').any(|known| known == name);
        let (family, ty) = match name {
            _ if is_in(BY_RESULT) => (family(name)?, to),
            _ if is_in(BY_OPERAND) => (family(name)?, from),
            _ if let Some(&(_, across, pairs)) = REDUCTIONS.iter().find(|it| it.0 == name) => {
                return self.reduction(across, pairs, args[0]);
            }
            _ if name.starts_with("fcvt") || name.starts_with("vcvtfp2fx") => {
                return to_integer(name, from, to).map(|op| (op, inputs));
            }
            "vcvtfxs2fp" | "vcvtfxu2fp" => {
                let sign = if name.contains("fxs") { "S" } else { "U" };
                let source = if from.is_vector() {
                    String::new()
                } else {
                    format!("_FROM_{:?}", general_of(from))
                };
                (family(&format!("{sign}CVTF_FIXED{source}"))?, to)
            }
            "vcvtfp2hf" => (FCVTN, to),
            "vcvthf2fp" => (FCVTL, from),
            "vsli" => (SLI, to),
            "vsri" => (SRI, to),
            "sqdmulls.scalar" => (SQDMULL, from),
            "pmull64" => return Some((PMULL_1D, inputs)),
            "eor3s" | "eor3u" => return Some((EOR3_16B, inputs)),
            "bcaxs" | "bcaxu" => return Some((BCAX_16B, inputs)),
            "sqshlu" => {
                *inputs.get_mut(1)? = self.lane_of_splat(*args.get(1)?)?;
                (SQSHLU, to)
            }
            "sqdmulh.lane" | "sqdmulh.laneq" => (SQDMULH_LANE, to),
            "sqrdmulh.lane" | "sqrdmulh.laneq" => (SQRDMULH_LANE, to),
            _ => {
                let (family, angle) = match name.split_once(".rot")? {
                    ("vcadd", angle) => (FCADD, angle),
                    ("vcmla", angle) => (FCMLA, angle),
                    _ => return None,
                };
                inputs.push(self.number(angle.parse().ok()?));
                (family, to)
            }
        };
        Some((family.at(shape_of(ty)?)?, inputs))
    }

    /// A scalar, or the constant in every lane of a vector that is defined.
    fn lane_of_splat(&self, value: Value) -> Option<Value> {
        let function = self.editor.function();
        let Def::Vector(id) = function.def(value) else { return Some(value) };
        let mut lanes =
            function.vector(id).iter().filter(|&&it| function.def(it) != Def::Undefined);
        let &first = lanes.next()?;
        lanes.all(|&lane| lane == first).then_some(first)
    }

    fn reduction(
        &mut self,
        across: Option<Family>,
        pairs: Family,
        mut vector: Value,
    ) -> Option<Choice> {
        let ty = self.editor.ty(vector);
        let shape = shape_of(ty).filter(|_| ty.is_vector() && ty.lane().bits() <= 64)?;
        if let Some(op) = across.and_then(|family| family.at(shape)) {
            return Some((op, [vector].into_iter().collect()));
        }
        if shape == Shape::V4S {
            vector = self.pure(pairs.at(shape)?, &[vector, vector], ty);
        } else if ty.lanes() != 2 {
            return None;
        }
        // Floats and lanes of 64 bits have a scalar form. The rest leave their result in lane 0.
        let (op, count) = match pairs.at(element_of(ty)) {
            Some(op) => (op, 1),
            None => (pairs.at(shape)?, if matches!(pairs, SADDLP | UADDLP) { 1 } else { 2 }),
        };
        Some((op, std::iter::repeat_n(vector, count).collect()))
    }

    /// A signed reduction of narrow lanes gives an `i32`, and its row leaves zeros above the result.
    pub(super) fn extend_reduction(
        &mut self,
        name: &str,
        args: &[Value],
        mut values: Values,
    ) -> Values {
        let factor = match name {
            "neon.saddv" | "neon.smaxv" | "neon.sminv" => 1,
            "neon.saddlv" => 2,
            _ => return values,
        };
        let ty = self.editor.ty(values[0]);
        if let Some(narrow) = Type::int(factor * self.editor.ty(args[0]).lane().bits())
            .filter(|it| it.bits() < ty.bits())
        {
            let low = self.editor.resize(Op::ZExt, values[0], narrow);
            values[0] = self.editor.resize(Op::SExt, low, ty);
        }
        values
    }

    /// `ld2`, `ld1x3`, `ld4r`, `st2lane` and their relatives.
    fn structures(&mut self, name: &str, args: &[Value], results: &[Type]) -> Option<Choice> {
        let ty = results.first().copied().or_else(|| Some(self.editor.ty(*args.first()?)))?;
        let shape = shape_of(ty).filter(|_| ty.is_vector() && ty.lane().bits() <= 64)?;
        let op = match name.strip_suffix("lane") {
            Some(stem) => family(&format!("{stem}_lane"))?.at(element_of(ty))?,
            // Vectors of one lane have nothing to interleave.
            None if shape == Shape::D && name.len() == 3 => {
                family(&format!("{}1x{}", &name[..2], &name[2..]))?.at(Shape::V1D)?
            }
            None => family(name)?.at(if shape == Shape::D { Shape::V1D } else { shape })?,
        };
        tombolo_aarch64_isa::opcode::row(op).syntax().contains("{Vt").then(|| (op, args.into()))
    }
}

/// A conversion of floats to integers or fixed-point numbers. A scalar goes to a general register.
fn to_integer(name: &str, from: Type, to: Type) -> Option<tombolo_target::Opcode> {
    let stem = match name {
        "vcvtfp2fxs" => "fcvtzs_fixed",
        "vcvtfp2fxu" => "fcvtzu_fixed",
        _ => name,
    };
    match to.is_vector() {
        true if to.lane().bits() != from.lane().bits() => None,
        true => family(stem)?.at(shape_of(from)?),
        false => family(&format!("{stem}_to_{:?}", general_of(to)))?.at(shape_of(from)?),
    }
}
