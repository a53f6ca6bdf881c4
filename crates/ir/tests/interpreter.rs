//! The interpreter against Rust's own arithmetic, and what it calls unspecified or undefined.

use tombolo_ir::interpreter::{Cause, Stop};
use tombolo_ir::{Interpreter, text};
use tombolo_target::{ByteOrder, DataLayout};

const BIG: DataLayout = DataLayout::new(ByteOrder::Big, 4, 4);

/// Checks an operation on `%a` and `%b` for all pairs of some boundary values of a Rust type.
macro_rules! check {
    ($signed:ty, $unsigned:ty) => {{
        const BITS: u32 = <$signed>::BITS;
        let cases: &[(&str, fn($signed, $signed, $unsigned, $unsigned) -> Option<$signed>)] = &[
            ("%r = add %a, %b", |a, b, _, _| Some(a.wrapping_add(b))),
            ("%r = sub nsw %a, %b", |a, b, _, _| a.checked_sub(b)),
            ("%r = mul nuw %a, %b", |_, _, a, b| a.checked_mul(b).map(|r| r as _)),
            ("%c = smax %b, 1\n%r = sdiv %a, %c", |a, b, _, _| Some(a / b.max(1))),
            ("%c = smin %b, -2\n%r = srem %a, %c", |a, b, _, _| Some(a % b.min(-2))),
            ("%c = umax %b, 1\n%r = udiv %a, %c", |_, _, a, b| Some((a / b.max(1)) as _)),
            ("%r = shl %a, %b", |a, _, _, b| a.checked_shl(b.try_into().ok()?)),
            ("%r = ashr %a, %b", |a, _, _, b| a.checked_shr(b.try_into().ok()?)),
            ("%r = lshr %a, %b", |_, _, a, b| Some(a.checked_shr(b.try_into().ok()?)? as _)),
            ("%r = funnel_left %a, %a, %b", |a, b, _, _| Some(a.rotate_left(b as u32))),
            ("%r = funnel_right %a, %a, %b", |a, b, _, _| Some(a.rotate_right(b as u32))),
            ("%r = umul_high %a, %b", |_, _, a, b| Some(a.carrying_mul(b, 0).1 as _)),
            ("%r = ssub_sat %a, %b", |a, b, _, _| Some(a.saturating_sub(b))),
            ("%r = uadd_sat %a, %b", |_, _, a, b| Some(a.saturating_add(b) as _)),
            ("%r = abs %a", |a, _, _, _| Some(a.wrapping_abs())),
            ("%r = leading_zeros %a", |a, _, _, _| Some(a.leading_zeros() as _)),
            ("%r = trailing_zeros %a", |a, _, _, _| Some(a.trailing_zeros() as _)),
            ("%r = count_ones %a", |a, _, _, _| Some(a.count_ones() as _)),
            ("%r = byte_swap %a", |a, _, _, _| Some(a.swap_bytes())),
            ("%r = bit_reverse %a", |a, _, _, _| Some(a.reverse_bits())),
            ("%r = sext_low %a, bits 8", |a, _, _, _| Some((a as i8).into())),
            ("%s, %c = smul_overflow %a, %b\n%r = select %c, 7, %s", |a, b, _, _| {
                a.checked_mul(b).or(Some(7))
            }),
            ("%s, %r = wide_add %a, 0, %b, 0", |_, _, a, b| Some(a.overflowing_add(b).1.into())),
            ("%c = wide_cmp slt %a, %b, 0, 0\n%r = select %c, 1, %a", |a, b, _, _| {
                Some(if b < 0 { 1 } else { a })
            }),
            ("%f = u_to_f.f32 %a\n%r = f_to_u.T %f", |_, _, a, _| {
                (f64::from(a as f32) < 2_f64.powi(BITS as i32))
                    .then_some(a as f32 as $unsigned as _)
            }),
        ];
        let tie: $signed = 1 << (BITS - 2) | 1 << BITS.saturating_sub(26);
        let values =
            [0, 1, -1, 7, BITS as $signed, <$signed>::MIN, <$signed>::MAX, tie, tie + 1, -0x1234];
        for (body, expected) in cases {
            let text = format!("func @f(%a: T, %b: T) -> T {{\n{body}\nreturn %r\n}}");
            let module = text::parse(text.replace('T', &format!("i{BITS}"))).unwrap();
            let mut interpreter = Interpreter::new(&module, &BIG).unwrap();
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let found = interpreter.call("f", &[a.into(), b.into()]).unwrap()[0];
                assert_eq!(
                    found,
                    expected(a, b, a as _, b as _).map(i128::from),
                    "{body} on {a}, {b}"
                );
            }
        }
    }};
}

#[test]
fn integers_behave_as_rusts() {
    check!(i16, u16);
    check!(i64, u64);
    check!(i128, u128);
}

fn run_on(layout: &DataLayout, body: &str) -> Result<Option<i128>, Stop> {
    let text = format!(
        "data @table read_only align 4 {{ i32 0x01020304 }}
         func @f() -> i32 {{\n%s = slot 8\n{body}\nreturn %r\n}}"
    );
    let module = text::parse(text).unwrap();
    let mut interpreter = Interpreter::new(&module, layout)?;
    interpreter.set_step_limit(1000);
    interpreter
        .define("first_byte", |memory, args| Ok(vec![memory.read(args[0] as u64, 1)?[0].into()]));
    Ok(interpreter.call("f", &[])?[0])
}

#[test]
fn unspecified_bits_are_tracked_one_by_one() {
    for (body, expected) in [
        ("%r = load.i32 %s", None),
        ("store %s, i8 5\n%w = load.i32 %s\n%r = lshr %w, 24", Some(5)),
        ("%u = shl i32 undefined, 8\n%v = add %u, 3\n%r = and %v, 255", Some(3)),
        ("%u = and i32 undefined, 1\n%v = add %u, 1\n%r = and %v, 2", None),
        ("%r = select true, i32 1, undefined", Some(1)),
        ("%r = f_to_s.i32 f32 3e9", None),
        ("%n = fdiv f32 0, 0\n%r = bitcast.i32 %n", None),
        ("%n = fdiv f32 0, 0\n%c = fcmp uno %n, 1\n%r = zext.i32 %c", Some(1)),
        ("%z = fmin f32 0.0, -0.0\n%r = bitcast.i32 %z", None),
        ("%m = fmul_add f32 4097, 4097, -1\n%r = f_to_s.i32 %m", Some(16_785_408)),
        ("%m = fmul_add f32 4097, 4097, -16785408\n%r = f_to_s.i32 %m", None),
        ("store %s, i8 2\n%c = load.i1 %s\n%r = zext.i32 %c", None),
    ] {
        assert_eq!(run_on(&BIG, body), Ok(expected), "{body}");
    }
}

#[test]
fn memory_has_the_targets_byte_order_for_the_host_too() {
    let body = "%r = call routine @first_byte(@table) -> i32";
    assert_eq!(run_on(&BIG, body), Ok(Some(1)));
    assert_eq!(run_on(&DataLayout::new(ByteOrder::Little, 8, 16), body), Ok(Some(4)));
}

#[test]
fn what_is_undefined_stops_the_program() {
    for (body, cause) in [
        ("%r = udiv i32 1, 0", "division"),
        ("%r = srem i32 0x80000000, -1", "division"),
        ("%r = load.i32 %s+8", "no live object"),
        ("%r = load.i32 null", "no live object"),
        (
            "%t = stack_save\n%p = alloca 4, align 4\nstack_restore %t\n%r = load.i32 %p",
            "no live object",
        ),
        ("%r = load.i32 %s+2", "misaligned"),
        ("%r = atomic add @table, i32 1", "read-only"),
        ("mem_copy %s, %s+1, 4\n%r = abs i32 0", "overlap"),
        ("branch undefined, a(0), a(1)\na(%r: i32):", "unspecified"),
        ("jump_table i32 1, a(0)\na(%r: i32):", "never may"),
        ("%r = call @elsewhere() -> i32", "@elsewhere is not a function"),
        ("%w = call @f() -> i64\n%r = trunc.i32 %w", "do not suit"),
        ("%r = call @f() -> i32", "step limit"),
    ] {
        let stop = run_on(&BIG, body).unwrap_err();
        assert!(
            stop.to_string().contains(cause) && stop.position().offset().is_some(),
            "{body}: {stop}"
        );
    }
    assert!(matches!(run_on(&BIG, "%r = abs i8 0").unwrap_err().cause(), Cause::Invalid(_)));
}

/// Checks an operation on `%a` and `%b` against the host's floats.
macro_rules! check_floats {
    ($float:ident) => {{
        let cases: &[(&str, fn($float, $float) -> $float)] = &[
            ("%r = fadd %a, %b", |a, b| a + b),
            ("%r = fdiv %a, %b", |a, b| a / b),
            ("%r = frem %a, %b", |a, b| a % b),
            ("%r = fma %a, %b, %a", |a, b| a.mul_add(b, a)),
            ("%m = fmul %a, %b\n%r = fsqrt %m", |a, b| (a * b).sqrt()),
            ("%r = ffloor %a", |a, _| a.floor()),
            ("%r = fround %a", |a, _| a.round()),
            ("%r = fround_even %a", |a, _| a.round_ties_even()),
            ("%w = fconvert.f128 %a\n%d = fdiv %w, 3\n%r = fconvert.T %d", |a, _| a / 3.0),
        ];
        let (tiny, huge) = ($float::from_bits(5), $float::MAX);
        let values = [0.0, -0.0, 1.0, 2.5, -3.5, 0.1, 4.0, 1e20, tiny, huge, $float::INFINITY];
        for (body, expected) in cases {
            let text = format!("func @f(%a: T, %b: T) -> T {{\n{body}\nreturn %r\n}}");
            let module = text::parse(text.replace('T', stringify!($float))).unwrap();
            let mut interpreter = Interpreter::new(&module, &BIG).unwrap();
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let found = interpreter.call("f", &[a, b].map(|it| it.to_bits().into())).unwrap();
                let expected = Some(expected(a, b)).filter(|it| !it.is_nan());
                assert_eq!(found, [expected.map(|it| it.to_bits().into())], "{body} on {a}, {b}");
            }
        }
    }};
}

#[test]
fn floats_behave_as_the_hosts() {
    check_floats!(f32);
    check_floats!(f64);
}

fn result_of(layout: &DataLayout, ty: &str, body: &str) -> Option<i128> {
    let module = text::parse(format!("func @f() -> {ty} {{\n{body}\nreturn %r }}")).unwrap();
    Interpreter::new(&module, layout).unwrap().call("f", &[]).unwrap()[0]
}

#[test]
fn halves_and_quads_round_to_nearest() {
    for (ty, body, expected) in [
        ("f16", "%r = fsqrt f16 2", Some(0x3da8)),
        ("f16", "%r = u_to_f.f16 i32 2049", Some(0x6800)),
        ("f16", "%r = u_to_f.f16 i32 2051", Some(0x6802)),
        ("f16", "%r = s_to_f.f16 i200 -65520", Some(0xfc00)),
        ("f16", "%r = fconvert.f16 f64 6e-8", Some(1)),
        ("f128", "%r = fsqrt f128 2", Some(0x3fff_6a09_e667_f3bc_c908_b2fb_1366_ea95)),
        ("f128", "%r = fdiv f128 1, 3", Some(0x3ffd_5555_5555_5555_5555_5555_5555_5555)),
        ("i128", "%r = f_to_s.i128 f128 -1e30", Some(-(10_i128.pow(30)))),
        ("i8", "%r = f_to_u.i8 f128 256", None),
    ] {
        assert_eq!(result_of(&BIG, ty, body), expected, "{body}");
    }
}

#[test]
fn lanes_are_in_the_order_of_memory() {
    for (body, big, little) in [
        ("%r = bitcast.i16 i8x2 <1, 2>", Some(0x0102), Some(0x0201)),
        ("%b = bitcast.i3 i1x3 <1, 1, 0>\n%r = zext.i16 %b", Some(6), Some(3)),
        ("%s = slot 4\nstore %s, i16x2 <7, 9>\n%r = load.i16 %s+2", Some(9), Some(9)),
        ("%v = bitcast.i16x2 i32 0x10002\n%r = extract_lane %v, 0", Some(1), Some(2)),
        (
            "%v = shuffle i8x2 <1, 2>, <3, 4>, i32x2 <3, 0>\n%r = bitcast.i16 %v",
            Some(0x401),
            Some(0x104),
        ),
        ("%v = add i16x2 <undefined, -1>, 3\n%r = extract_lane %v, 1", Some(2), Some(2)),
        ("%r = reduce smin i16x3 <4, -2, 7>, i16 0", Some(-2), Some(-2)),
        ("%r = extract_lane i16x2 5, 2", None, None),
    ] {
        let found =
            [BIG, DataLayout::new(ByteOrder::Little, 4, 4)].map(|it| result_of(&it, "i16", body));
        assert_eq!(found, [big, little], "{body}");
    }
}

#[test]
fn the_host_supplies_intrinsics_and_nobody_supplies_assembly() {
    assert_eq!(run_on(&BIG, "%r = intrinsic.i32 reads \"first_byte\"(@table)"), Ok(Some(1)));
    for (body, cause) in [
        ("%r = intrinsic.i32 \"other\"", Cause::Undefined("other".into())),
        ("%r = asm.i32 \"\", out \"r\"", Cause::TargetSpecific),
        ("%r = read_register.i32 \"r0\"", Cause::TargetSpecific),
        ("trap_with 7\na(%r: i32):", Cause::TrapWith(7)),
    ] {
        assert_eq!(run_on(&BIG, body).unwrap_err().cause(), &cause);
    }
}
