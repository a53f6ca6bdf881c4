//! What passes rely on: effects, copies between functions, and dropping definitions.

use tombolo_ir::debug::InlinedCopy;
use tombolo_ir::{Function, Layout, Position, Signature, Type, Verifier, text};
use tombolo_target::{ByteOrder, DataLayout};

#[test]
fn effects_keep_in_place_what_must_stay() {
    // Whether each may be moved freely, and whether it may be dropped.
    for (line, is_pure, is_droppable) in [
        (r#"intrinsic.i32 "a"(%p)"#, true, true),
        (r#"intrinsic.i32 reads "a"(%p)"#, false, true),
        (r#"intrinsic.i32 writes "a"(%p)"#, false, false),
        (r#"intrinsic.i32 volatile "a""#, false, false),
        (r#"asm.i32 "", out "r""#, false, true),
        (r#"asm.i32 "", out "r", read "m" %p"#, false, true),
        (r#"asm.i32 "", out "r", update "m" %p"#, false, false),
        (r#"asm.i32 "", out "r", clobber "memory""#, false, false),
        (r#"asm.i32 volatile "", out "r""#, false, false),
        (r#"asm "", in "r" %p"#, false, false),
        (r#"read_register.i32 "r0""#, false, false),
        (r#"write_register "r0"(%p)"#, false, false),
        ("prefetch %p, locality 0", false, false),
        ("thread_pointer", true, true),
    ] {
        let module = text::parse(format!("func @f(%p: ptr) {{ {line} }}")).unwrap();
        let function = &module.functions()[0];
        let op = function.op(function.terminator(function.entry()));
        assert_eq!((op.is_pure(), !op.has_side_effects()), (is_pure, is_droppable), "{line}");
    }
}

#[test]
fn operations_and_constants_carry_over_to_another_function() {
    let module = text::parse(
        r#"func @f() {
            asm "nop", in "i" i128 0x10000000000000000
            intrinsic "a"(f128x2 <1.5, undefined>, routine @g)
            write_register "b"(@f+4)
            tail_call @f() convention "c"
        }"#,
    )
    .unwrap();
    let original = &module.functions()[0];
    let mut copy = Function::new(original.symbol(), Signature::default());
    // So that no id means in the copy what it does in the original.
    copy.add_asm(tombolo_ir::Asm::new("other"));
    copy.add_name("other");
    copy.add_sig(Signature::default());
    copy.routine_address("other");
    copy.wide_number(Type::vector(Type::I128, 2).unwrap(), &[1, 2]);
    for &inst in original.insts(original.entry()) {
        let op = copy.import_op(original, original.op(inst));
        let args = original.args(inst).iter().map(|&arg| copy.import_constant(original, arg));
        let args = Vec::from_iter(args);
        copy.append(copy.entry(), op, &args, &[]);
    }
    assert_eq!(copy.to_string(), original.to_string());
}

#[test]
fn each_inlined_copy_has_its_own_chain_of_calls() {
    let mut module = text::parse(
        "debug file0 = \"a\"
         debug node0 = function
         debug loc0 = file0:10 in node0
         debug loc1 = file0:20 in node0
         debug loc2 = file0:30 in node0 inlined loc1",
    )
    .unwrap();
    let debug = module.debug_mut();
    let at = Vec::from_iter(debug.locations().map(|(id, _)| Position::NONE.with_location(id)));
    let chains = [(); 2].map(|()| {
        let mut copy = InlinedCopy::new(debug, at[0]);
        let (inner, outer) = (copy.position(debug, at[2]), copy.position(debug, at[1]));
        let chain =
            Vec::from_iter(std::iter::successors(inner.location(), |&id| debug[id].inlined_at));
        assert_eq!(Vec::from_iter(chain.iter().map(|&id| debug[id].line)), [30, 20, 10]);
        assert_eq!(outer.location(), Some(chain[1]));
        chain
    });
    assert!(chains[0].iter().all(|id| !chains[1].contains(id)));
    assert_eq!(InlinedCopy::new(debug, Position::NONE).position(debug, at[2]), Position::NONE);
}

#[test]
fn a_module_is_valid_without_the_definitions_that_it_drops() {
    let mut module = text::parse(
        "func @kept() { return }
         func @gone() internal { return }
         label @inside in @gone
         data @table private { ptr @inside }
         alias @other internal = @table
         debug node0 = variable symbol @table",
    )
    .unwrap();
    let kept = module.declare("kept");
    module.retain_definitions(|symbol| symbol == kept);
    Verifier::new(4).module(&module).unwrap();
    assert_eq!((module.functions().len(), module.data().len()), (1, 0));
    assert!(module.debug().entries().all(|(_, entry)| entry.symbol.is_none()));
}

#[test]
fn layouts_are_those_of_c() {
    let (superh, arm) =
        (DataLayout::new(ByteOrder::Big, 4, 4), DataLayout::new(ByteOrder::Little, 4, 8));
    let [byte, half, float, double] =
        [Type::I8, Type::I16, Type::F32, Type::F64].map(|ty| Layout::of(ty, &superh));
    let of = |members: &[Layout]| Layout::structure(members.iter().copied()).unwrap().0;
    for (layout, expected) in [
        (of(&[byte, double]), (12, 4, None, false)),
        (of(&[byte, Layout::of(Type::F64, &arm)]), (16, 8, None, false)),
        (of(&[byte, double.packed()]), (9, 1, None, false)),
        (of(&[byte.array(3).unwrap(), byte]), (4, 1, None, true)),
        (of(&[float, float.array(1).unwrap()]), (8, 4, Some(Type::F32), false)),
        (
            of(&[float, Layout::of(Type::F32, &arm).aligned(tombolo_ir::Align::of(8)), float]),
            (16, 8, None, false),
        ),
        (of(&[]), (0, 1, None, false)),
        (Layout::union([byte.array(5).unwrap(), half]).unwrap(), (6, 2, None, true)),
        (Layout::complex(Type::F64, &superh), (16, 4, Some(Type::F64), false)),
    ] {
        let it = layout.aggregate();
        assert_eq!(
            (it.size(), it.align().bytes(), it.float_element(), it.is_irregular()),
            expected
        );
    }
    assert_eq!([double.array(1 << 28), double.array(u64::MAX)], [None; 2]);
    assert_eq!(Layout::structure([byte.array(1 << 30).unwrap(); 5]), None);
}
