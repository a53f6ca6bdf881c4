//! Loads and stores at each alignment and at the edges of each displacement field, and block moves.

use tombolo::ir::Type;

use crate::probe::{Probe, compare_with};
use crate::values::*;

/// `@fill` writes a pattern around a place, and `@digest` sums up what is there afterwards.
pub(crate) const HELPERS: &str = "
data @area align 16 { zeros 140000 }

func @fill(%place: ptr, %bytes: i32) {
    %end = add %bytes, 5
    jump loop(-5)
loop(%at: i32):
    %address = offset %place, %at
    %product = mul %at, 77
    %mixed = xor %product, 0xc5
    %byte = trunc.i8 %mixed
    store %address, %byte
    %next = add %at, 1
    %again = icmp ne %next, %end
    branch %again, loop(%next), done
done:
    return
}

func @digest(%place: ptr, %bytes: i32) -> i32 {
    %end = add %bytes, 5
    jump loop(-5, 0)
loop(%at: i32, %sum: i32):
    %address = offset %place, %at
    %byte = load.i8 %address
    %word = zext.i32 %byte
    %scaled = mul %sum, 33
    %total = add %scaled, %word
    %next = add %at, 1
    %again = icmp ne %next, %end
    branch %again, loop(%next, %total), done
done:
    return %total
}";

/// Where the fields of byte, word and long accesses end, then immediates, then word literals.
const EDGES: [i32; 8] = [-128, 0, 16, 32, 64, 128, 1024, 32768];

/// Instructions that define `%p`, `displacement` bytes past a base that is aligned to 16, and `%q`,
/// the same address where the compiler cannot see that.
fn addressings(displacement: i32) -> [String; 4] {
    let place = 70000 + displacement;
    let hidden = format!("%q = barrier @area+{place}");
    let (size, in_slot) = (displacement.abs() + 48, displacement.abs() + 16);
    [
        format!("%base = barrier @area+70000\n%p = offset %base, {displacement}\n{hidden}"),
        format!(
            "%base, %index = barrier @area+70000, i32 {displacement}\n%p = offset %base, %index\n{hidden}"
        ),
        format!("%p = offset @area+70000, {displacement}\n{hidden}"),
        format!("%slot = slot {size}, align 4\n%p = offset %slot, {in_slot}\n%q = barrier %p"),
    ]
}

/// Each type with each alignment that matters to it, and the code for each address so aligned.
fn places() -> impl Iterator<Item = (Type, i32, String)> {
    let types = all_types().filter(|&ty| ty != Type::I1 && ty != Type::PTR);
    let aligned = types.flat_map(|ty| [1, 2, 4].map(|align| (ty, align)));
    aligned.flat_map(|(ty, align)| {
        let displacements =
            EDGES.into_iter().flat_map(move |edge| [edge - 4 - align % 4, edge - align, edge]);
        displacements.flat_map(addressings).map(move |address| (ty, align, address))
    })
}

#[test]
fn loads() {
    compare_with(
        HELPERS,
        places().zip(0..).map(|((ty, align, address), turn)| {
            let (result, conversion) = match turn % 3 {
                _ if ty.is_float() => (int(ty.bits()), "bitcast"),
                1 if ty.bits() < 64 => (Type::I64, "zext"),
                2 if ty.bits() < 64 => (Type::I64, "sext"),
                _ => (ty, "barrier"),
            };
            let text = format!(
                "func @f() -> {result} {{\n{address}\ncall @fill(%q, i32 16)\n\
             %v = load.{ty} %p, align {align}\n%r = {conversion}.{result} %v\nreturn %r\n}}"
            );
            Probe::new(text, vec![vec![]])
        }),
    );
}

#[test]
fn stores() {
    compare_with(
        HELPERS,
        places().zip(0..).map(|((ty, align, address), turn)| {
            let value = if turn % 3 == 0 { constant(ty, !MIXED & mask(ty)) } else { "%a".into() };
            let text = format!(
                "func @f(%a: {ty}) -> i32 {{\n{address}\ncall @fill(%q, i32 16)\n\
             store %p, {value}, align {align}\n%r = call @digest(%q, i32 16) -> i32\nreturn %r\n}}"
            );
            Probe::new(text, vec![vec![MIXED & mask(ty)]])
        }),
    );
}

#[test]
fn truth_values_and_pointers() {
    compare_with(HELPERS, [Type::I1, Type::PTR].into_iter().map(|ty| {
        let text = format!(
            "func @f(%a: {ty}) -> {ty}, i32 {{\n%p = barrier @area+16\ncall @fill(%p, i32 4)\n\
             store %p, %a\n%sum = call @digest(%p, i32 4) -> i32\n%r = load.{ty} %p\nreturn %r, %sum\n}}"
        );
        Probe::new(text, combinations(&[samples(ty)])).everywhere()
    }));
}

/// A probe that runs `code` on the 200 bytes at `%p`, and gives their digest.
fn on_block(params: &str, code: &str, inputs: Vec<Vec<u128>>) -> Probe {
    let text = format!(
        "func @f({params}) -> i32 {{\n%p = barrier @area+16\ncall @fill(%p, i32 200)\n{code}\n\
         %r = call @digest(%p, i32 200) -> i32\nreturn %r\n}}"
    );
    Probe::new(text, inputs)
}

#[test]
fn block_moves() {
    let lengths = || (0..=20).chain([31, 32, 33, 63, 64, 65, 68, 96]);
    let moves = [1, 2, 4].into_iter().flat_map(|align| {
        let ends = |to, from| format!("%to = offset %p, {to}\n%from = offset %p, {from}\n");
        [
            ends(align, 100 + align) + "mem_copy %to, %from",
            ends(0, align) + "mem_move %to, %from",
            ends(align, 0) + "mem_move %to, %from",
            ends(align, 0) + "mem_set %to, %byte",
            ends(align, 0) + "mem_set %to, i8 0x81",
        ]
        .map(|start| (start, align))
    });
    compare_with(
        HELPERS,
        moves.flat_map(|(start, align)| {
            let code = |length: &str| format!("{start}, {length}, align {align}");
            let known =
                lengths().map(|it| on_block("%byte: i8", &code(&it.to_string()), vec![vec![0xfe]]));
            let inputs = combinations(&[vec![0xfe], lengths().step_by(3).collect()]);
            known
                .chain([on_block("%byte: i8, %length: i32", &code("%length"), inputs)])
                .collect::<Vec<_>>()
        }),
    );
}

#[test]
fn atomics() {
    compare_with(HELPERS, [8, 16, 32, 64].map(int).into_iter().flat_map(|ty| {
        let updates = ["exchange", "add", "sub", "and", "or", "xor", "nand"];
        let others = [
            format!("store release %p, %b\nfence sequential\n%old = load.{ty} acquire %p"),
            "%was, %stored = compare_exchange %p, %b, 5\n%old = select %stored, %was, 77".into(),
        ];
        let codes = updates.map(|update| format!("%old = atomic {update} %p, %b")).into_iter().chain(others);
        codes.map(move |code| {
            let text = format!(
                "func @f(%a: {ty}, %b: {ty}) -> {ty}, {ty} {{\n%p = barrier @area\nstore %p, %a\n{code}\n\
                 %new = load.{ty} %p\nreturn %old, %new\n}}"
            );
            Probe::new(text, combinations(&[samples(ty), samples(ty)])).everywhere()
        })
    }));
}

#[test]
fn stack_space_of_any_size_and_alignment() {
    compare_with(
        HELPERS,
        [1, 4, 16, 256].into_iter().flat_map(|align| {
            ["alloca %bytes", "alloca 300", "slot 300"].map(|space| {
                let text = format!(
                    "func @f(%bytes: i32) -> i32 {{\n%space = {space}, align {align}\n\
                 %p = offset %space, 5\n%inner = sub %bytes, 10\ncall @fill(%p, %inner)\n\
                 %saved = stack_save\n%other = alloca %bytes\nmem_set %other, i8 0, %bytes\n\
                 stack_restore %saved\n%sum = call @digest(%p, %inner) -> i32\n\
                 %hidden = barrier %space\n%address = ptr_to_int.i32 %hidden\n\
                 %excess = urem %address, {align}\n%r = add %sum, %excess\nreturn %r\n}}"
                );
                Probe::new(text, vec![vec![10], vec![33], vec![300]]).everywhere()
            })
        }),
    );
}
