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
