//! The step against the interpreter, for a target with no vectors and for one like NEON.

use tombolo_ir::analysis::normalize;
use tombolo_ir::testing::{ENTRY, Features, Generator};
use tombolo_ir::{Interpreter, Module, Op, Type, Verifier, text};
use tombolo_target::{ByteOrder, DataLayout};

use super::{Target, VectorUnit, rewrite};

const BIG: DataLayout = DataLayout::new(ByteOrder::Big, 4, 4);
const LITTLE: DataLayout = DataLayout::new(ByteOrder::Little, 8, 16);

/// Holds vectors of 64 and 128 bits, and has a few operations.
struct SomeVectors;

impl VectorUnit for SomeVectors {
    fn holds(&self, ty: Type) -> bool {
        matches!(ty.bits(), 64 | 128) && matches!(ty.lane().bits(), 8 | 16 | 32)
    }

    fn supports(&self, op: Op, _: &[Type], _: &[Type]) -> bool {
        matches!(op, Op::Add | Op::Xor | Op::FMul | Op::Select | Op::SExt | Op::Shuffle)
    }
}

/// The module after the step, which is checked to have left only what the target takes.
fn rewritten(mut module: Module, layout: &DataLayout, unit: Option<&dyn VectorUnit>) -> Module {
    let target = Target { layout, unit, result_bytes: 16 };
    for function in module.functions_mut().0 {
        normalize(function);
        rewrite(target, function).unwrap();
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            let op = function.op(inst);
            let operands = if op == Op::Shuffle { 2 } else { usize::MAX };
            let values =
                function.args(inst).iter().copied().take(operands).chain(function.results(inst));
            for ty in values.map(|value| function.ty(value)).filter(|ty| ty.is_vector()) {
                let is_taken = !op.is_lanewise() || target.supports(op, &[], &[]);
                assert!(!target.splits(ty) && is_taken, "{op:?} on {ty} is left");
            }
        }
    }
    Verifier::new(layout.pointer_size()).module(&module).unwrap();
    module
}

fn checksum(module: &Module, layout: &DataLayout) -> i128 {
    let results = Interpreter::new(module, layout).and_then(|mut it| it.call(ENTRY, &[-77]));
    results.unwrap_or_else(|stop| panic!("{stop}\n{module}"))[0].expect("a specified result")
}

fn check(module: &Module, layout: &DataLayout) {
    let expected = checksum(module, layout);
    for unit in [None, Some(&SomeVectors as &dyn VectorUnit)] {
        assert_eq!(
            checksum(&rewritten(module.clone(), layout, unit), layout),
            expected,
            "{module}"
        );
    }
}

#[test]
fn random_programs_keep_their_results() {
    let features = Features::all() - Features::INDIRECT_JUMPS - Features::DYNAMIC_STACK;
    for seed in tombolo_testkit::seeds(80) {
        let layout = if seed % 2 == 0 { &BIG } else { &LITTLE };
        let generator = Generator::new(layout.pointer_size()).with_features(features);
        check(&generator.with_size(30).generate(seed), layout);
    }
}

#[test]
fn pointers_words_and_tail_calls_keep_their_results() {
    let module = text::parse(
        "func @last(%v: f32x8) -> f32x8 {
            %w = fadd %v, 1
            return %w
        }
        func @first() -> f32x8 {
            tail_call @last(f32x8 <1, 2, 3, 4, 5, 6, 7, 8>) -> f32x8
        }
        func @checksum(%n: i32) -> i32 {
            %s = slot 64, align 4
            %v = call @first() -> f32x8
            store %s, %v
            %base = splat.ptrx2 %s
            %places = offset %base, i8x2 <4, 28>
            store %s+32, %places
            %again = load.ptrx2 %s+32
            %place = extract_lane %again, i1 true
            %last = load.i32 %place
            %odd = join.i5x7 %last, %n
            %turned = shuffle %odd, undefined, i32x7 <6, 5, 4, 3, 2, 1, 0>
            %low, %high = split.i32.i32 %turned
            %sum = add %low, %high
            return %sum
        }",
    );
    check(&module.unwrap(), &BIG);
}

#[test]
fn a_long_vector_is_split_into_the_longest_that_fit() {
    let text = "func @f(%p: ptr) {\n%v = load.i32x8 %p\n%w = add %v, %v\nstore %p, %w\nreturn }";
    let text = rewritten(text::parse(text).unwrap(), &LITTLE, Some(&SomeVectors)).to_string();
    let counts = ["load.i32x4", "add", "store", "lane"].map(|word| text.matches(word).count());
    assert_eq!(counts, [2, 2, 2, 0], "{text}");
}

#[test]
fn arguments_and_results_travel_as_in_gcc() {
    for (ty, expected) in [
        ("i8x2", "(v0: ptr by_value(2, align 2, irregular)) -> i16"),
        ("i32x4", "(v0: ptr by_value(16, align 4, irregular)) -> i128"),
        ("i32x8", "(v0: ptr result_place(32, align 4, irregular), v1: ptr by_value(32,"),
        ("f32x1", "(v0: ptr result_place(4, align 4, irregular), v1: ptr by_value(4,"),
    ] {
        let module = text::parse(format!("func @f(%v: {ty}) -> {ty} {{ return %v }}")).unwrap();
        let text = rewritten(module, &BIG, None).to_string();
        assert!(text.contains(expected), "{text}");
    }
}
