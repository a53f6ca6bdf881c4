//! Every operation on every type, with each operand both a variable and a boundary constant.

use tombolo::ir::Type;

use crate::probe::{Probe, compare};
use crate::values::*;

/// Instructions that read `$a`, `$b` and `$c` and define `%r`.
struct Template {
    code: String,
    operands: Vec<(Type, Vec<u128>)>,
    result: Type,
}

impl Template {
    fn new(code: impl Into<String>, operands: &[Type], result: Type) -> Self {
        let values = if operands.len() < 3 { boundaries } else { samples };
        let operands = operands.iter().map(|&ty| (ty, values(ty))).collect();
        Self { code: code.into(), operands, result }
    }

    fn with_values(mut self, operand: usize, values: Vec<u128>) -> Self {
        self.operands[operand].1 = values;
        self
    }

    /// The probe in which the operands that have a constant are that, and the rest are parameters.
    fn probe(&self, constants: &[Option<u128>]) -> Probe {
        let (mut code, mut params, mut lists) = (self.code.clone(), Vec::new(), Vec::new());
        for (((ty, values), fixed), name) in self.operands.iter().zip(constants).zip('a'..) {
            let text = fixed.map_or(format!("%{name}"), |value| constant(*ty, value));
            code = code.replace(&format!("${name}"), &text);
            if fixed.is_none() {
                params.push(format!("%{name}: {ty}"));
                lists.push(values.clone());
            }
        }
        let text =
            format!("func @f({}) -> {} {{\n{code}\nreturn %r\n}}", params.join(", "), self.result);
        let probe = Probe::new(text, combinations(&lists));
        if constants.iter().all(Option::is_none) { probe.everywhere() } else { probe }
    }

    /// The probes in which one operand is each of its values in turn.
    fn with_constant(&self, operand: usize) -> impl Iterator<Item = Probe> {
        self.operands[operand].1.iter().map(move |&value| {
            let indices = 0..self.operands.len();
            self.probe(&indices.map(|it| (it == operand).then_some(value)).collect::<Vec<_>>())
        })
    }

    /// No constants, each operand constant, and all of them constant.
    fn probes(self) -> Vec<Probe> {
        let count = self.operands.len();
        let mut probes = vec![self.probe(&vec![None; count])];
        probes.extend((0..count).flat_map(|operand| self.with_constant(operand)));
        if count > 1 {
            probes.extend((0..self.operands[0].1.len()).step_by(2).map(|turn| {
                let strides = self.operands.iter().zip([1, 7, 11]);
                let values =
                    strides.map(|((_, all), stride)| Some(all[(turn + 1) * stride % all.len()]));
                self.probe(&values.collect::<Vec<_>>())
            }));
        }
        probes
    }
}

fn check(templates: impl IntoIterator<Item = Template>) {
    compare(templates.into_iter().flat_map(Template::probes));
}

fn unary(op: &str, from: Type, to: Type) -> Template {
    Template::new(format!("%r = {op} $a"), &[from], to)
}

fn binary(op: &str, ty: Type) -> Template {
    Template::new(format!("%r = {op} $a, $b"), &[ty; 2], ty)
}

fn ternary(op: &str, ty: Type) -> Template {
    Template::new(format!("%r = {op} $a, $b, $c"), &[ty; 3], ty)
}

/// Each of the blank-separated `ops` with each type.
fn each(
    ops: &'static str,
    types: impl IntoIterator<Item = Type>,
) -> impl Iterator<Item = (&'static str, Type)> {
    types.into_iter().flat_map(move |ty| ops.split(' ').map(move |op| (op, ty)))
}

#[test]
fn sums_and_logic() {
    check(
        each("add sub and or xor smin smax umin umax", integers()).map(|(op, ty)| binary(op, ty)),
    );
}

#[test]
fn products() {
    check(each("mul smul_high umul_high", integers()).map(|(op, ty)| binary(op, ty)));
}

#[test]
fn quotients_and_remainders() {
    check(each("sdiv udiv srem urem", integers()).map(|(op, ty)| binary(op, ty)));
}

#[test]
fn saturation() {
    check(each("sadd_sat uadd_sat ssub_sat usub_sat", integers()).map(|(op, ty)| binary(op, ty)));
}

#[test]
fn overflow() {
    check(each("sadd uadd ssub usub smul umul", integers()).map(|(op, ty)| {
        // One result shows both: the wrapped value, inverted if it overflowed.
        let spread = if ty == Type::I1 { "or %o, %o".into() } else { format!("sext.{ty} %o") };
        let code = format!("%v, %o = {op}_overflow $a, $b\n%m = {spread}\n%r = xor %v, %m");
        Template::new(code, &[ty; 2], ty)
    }));
}

#[test]
fn counts_and_reversals() {
    let swaps = each("byte_swap", integers().filter(|ty| ty.bits() % 16 == 0));
    let all = each("abs leading_zeros trailing_zeros count_ones bit_reverse", integers());
    check(all.chain(swaps).map(|(op, ty)| unary(op, ty, ty)));
}

/// The counts from 0 to one less than the width, and then `beyond` more.
fn counts(ty: Type, beyond: i128) -> Vec<u128> {
    distinct(ty, 0..i128::from(ty.bits()) + beyond)
}

#[test]
fn every_shift_count() {
    let shifts = each("shl lshr ashr", integers());
    check(
        shifts.map(|(op, ty)| {
            binary(op, ty).with_values(0, samples(ty)).with_values(1, counts(ty, 1))
        }),
    );
}

#[test]
fn every_funnel_and_rotation() {
    check(each("funnel_left funnel_right", integers()).flat_map(|(op, ty)| {
        let counts = [counts(ty, 2), vec![mask(ty)]].concat();
        let [high, low] = [MIXED, !MIXED >> 3].map(|bits| distinct(ty, [bits as i128, 1]));
        let rotation = Template::new(format!("%r = {op} $a, $a, $b"), &[ty; 2], ty);
        [
            rotation.with_values(0, high.clone()).with_values(1, counts.clone()),
            ternary(op, ty).with_values(0, high).with_values(1, low).with_values(2, counts),
        ]
    }));
}

/// Small numbers, those near powers of two, and those with two bits set or a run of them.
fn factors(ty: Type) -> Vec<u128> {
    let powers = || (0..ty.bits().min(64)).map(|k| 1_i128 << k);
    let near = powers().flat_map(|it| [it - 1, it, it + 1, -it, 3 * it, 7 * it, 257 * it]);
    let decimal = (1..19).map(|k| 10_i128.pow(k));
    distinct(ty, (-20..=130).chain(near).chain(decimal).chain([641, 3600, 65521, 0x0101_0101]))
}

#[test]
fn many_multipliers_and_divisors() {
    let templates = each("mul sdiv udiv srem urem", [8, 16, 32, 64].map(int));
    compare(templates.flat_map(|(op, ty)| {
        let probes = factors(ty).into_iter().map(move |factor| {
            // An approximate reciprocal goes wrong first just below the greatest multiples.
            let greatest = [mask(ty), mask(ty) >> 1].map(|end| (end - end % factor.max(1)) as i128);
            let near = greatest
                .into_iter()
                .chain([factor as i128])
                .flat_map(|it| [it, it - 1, -it, 1 - it]);
            let values = [samples(ty), distinct(ty, near)].concat();
            binary(op, ty).with_values(0, values).probe(&[None, Some(factor)])
        });
        probes.collect::<Vec<_>>()
    }));
}

#[test]
fn hints() {
    let hinted = [
        "add nsw",
        "add nuw",
        "sub nsw",
        "sub nuw",
        "mul nsw",
        "mul nuw",
        "or disjoint",
        "sdiv exact",
        "udiv exact",
        "lshr exact",
        "ashr exact",
        "shl nsw",
        "shl nuw",
    ];
    check([8, 32, 64].map(int).into_iter().flat_map(|ty| {
        let values = distinct(ty, [0, 1, 2, 3, 6, 12, 96, -1, -6, -96, 3 << (ty.bits() - 3)]);
        let zeros =
            ["leading_zeros not_zero", "trailing_zeros not_zero"].map(|op| unary(op, ty, ty));
        let extension = unary("zext.i128 not_negative", ty, Type::I128);
        let binaries = hinted
            .map(|op| binary(op, ty).with_values(0, values.clone()).with_values(1, values.clone()));
        binaries.into_iter().chain(zeros).chain([extension])
    }));
}

/// A comparison as a value, as a branch and in a select.
fn uses_of(comparison: String, ty: Type) -> [Template; 3] {
    [
        "%r = zext.i32 %t",
        "branch %t, yes, end(20)\nyes:\njump end(10)\nend(%r: i32):",
        "%r = select %t, i32 -1, 70000",
    ]
    .map(|rest| Template::new(format!("%t = {comparison} $a, $b\n{rest}"), &[ty; 2], Type::I32))
}

#[test]
fn integer_comparisons() {
    let all = each("eq ne slt sle sgt sge ult ule ugt uge", integers().chain([Type::PTR]));
    check(all.flat_map(|(condition, ty)| uses_of(format!("icmp {condition}"), ty)));
}

#[test]
fn float_comparisons() {
    let all = each("oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno", FLOATS);
    check(all.flat_map(|(condition, ty)| uses_of(format!("fcmp {condition}"), ty)).map(
        |template| {
            // Both zeros, two ordinary numbers, and the last few with an infinity and a NaN.
            let all = &template.operands[0].1;
            let values = [&all[..2], &all[3..5], &all[all.len() - 4..]].concat();
            template.with_values(0, values.clone()).with_values(1, values)
        },
    ));
}

#[test]
fn tests_of_bits() {
    check(each("eq ne", integers()).map(|(condition, ty)| {
        let code = format!("%m = and $a, $b\n%t = icmp {condition} %m, 0\n%r = sext.i32 %t");
        Template::new(code, &[ty; 2], Type::I32)
    }));
}

#[test]
fn selects() {
    check(all_types().map(|ty| Template::new("%r = select $a, $b, $c", &[Type::I1, ty, ty], ty)));
}

#[test]
fn float_arithmetic() {
    let unaries = "fneg fabs fsqrt ffloor fceil fround_to_zero fround fround_even";
    let binaries = "fadd fsub fmul fdiv frem fmin fmax fcopy_sign";
    check(each(unaries, FLOATS).map(|(op, ty)| unary(op, ty, ty)));
    check(each(binaries, FLOATS).map(|(op, ty)| binary(op, ty)));
    check(each("fma fmul_add", FLOATS).map(|(op, ty)| {
        // Their products are exact, so it does not matter how often they are rounded.
        let exact = boundaries(ty)[..7].to_vec();
        (0..3).fold(ternary(op, ty), |template, index| template.with_values(index, exact.clone()))
    }));
}

#[test]
fn conversions() {
    check(all_types().flat_map(|from| all_types().map(move |to| (from, to))).flat_map(
        |(from, to)| {
            let ops: &[&str] = match (from, to) {
                _ if from == to => &[],
                (Type::PTR, _) if to.is_int() => &["ptr_to_int"],
                (_, Type::PTR) if from.is_int() => &["int_to_ptr"],
                (Type::PTR, _) | (_, Type::PTR) => &[],
                _ if from.is_float() && to.is_float() => &["fconvert"],
                _ if from.is_int() && to.is_int() && from.bits() < to.bits() => &["zext", "sext"],
                _ if from.is_int() && to.is_int() => &["trunc"],
                // The support libraries of 32-bit targets have no routines for these.
                (Type::I128, _) | (_, Type::I128) => &[],
                _ if from.is_int() => &["s_to_f", "u_to_f"],
                _ => &["f_to_s", "f_to_u"],
            };
            let is_cast = from.is_float() != to.is_float() && from.bits() == to.bits();
            let ops = ops.iter().chain(is_cast.then_some(&"bitcast"));
            ops.map(move |op| unary(&format!("{op}.{to}"), from, to))
        },
    ));
}

#[test]
fn offsets() {
    check(integers().map(|ty| Template::new("%r = offset $a, $b", &[Type::PTR, ty], Type::PTR)));
}

#[test]
fn switches() {
    compare(integers().skip(1).flat_map(|ty| {
        let sign = 1_i128 << (ty.bits() - 1);
        [0, -4, 100, sign.wrapping_sub(4), sign].into_iter().flat_map(move |first| {
            [1, 2, 19].map(|step| {
                let at = |index: i128| first.wrapping_add(index * step);
                let case = |index| format!(", case {:#x}: end({})", at(index) as u128 & mask(ty), index / 2 * 3 + index % 3);
                let cases: String = (0..12).filter(|&index| index != 5).map(case).collect();
                let text = format!(
                    "func @f(%a: {ty}) -> i32 {{\nswitch %a, end(-1){cases}\nend(%r: i32):\nreturn %r\n}}"
                );
                let values = [distinct(ty, (-1..14).map(at)), boundaries(ty)].concat();
                Probe::new(text, combinations(&[values])).everywhere()
            })
        })
    }));
}
