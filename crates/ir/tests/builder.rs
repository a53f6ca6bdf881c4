//! The builder: how it types constants, and that misuse ends in the verifier.

use tombolo_ir::{Block, Builder, Hints, Module, Op, Signature, Type, Value, Verifier};

fn build(body: impl FnOnce(&mut Builder<'_>)) -> Module {
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, "f", Signature::new([Type::I8, Type::F32], [Type::I64]));
    body(&mut f);
    f.finish();
    module
}

#[test]
fn numbers_take_the_type_of_their_place() {
    let module = build(|f| {
        let (exit, [result]) = f.block([Type::I64]);
        let byte = f.param(0);
        f.with(Hints::NO_SIGNED_WRAP).sub(3, byte);
        f.fmul(f.param(1), 2);
        let callee = f.symbol("g");
        let [address] = f.call(callee, (1_u16, 0.5), [Type::PTR]);
        f.store(address, 7_i64);
        f.switch(f.param(0), (exit, -1), [(255, (exit, 2))]);
        f.switch_to(exit);
        f.ret(result);
    });
    Verifier::new(4).module(&module).unwrap();
    assert_eq!(
        module.functions()[0].display(module.symbols()).to_string(),
        "func @f(v0: i8, v1: f32) -> i64 {
    v2 = sub nsw 3, v0
    v3 = fmul v1, 2.0
    v4 = call @g(i16 1, f64 0.5) -> ptr
    store v4, i64 7, align 4
    switch v0, block1(-1),
        case -1: block1(2)
block1(v5: i64):
    return v5
}
"
    );
}

#[test]
fn mistakes_are_errors_and_not_panics() {
    type Mistake = fn(&mut Builder<'_>);
    let mistakes: [(Mistake, &str); 8] = [
        (|f| _ = f.add(f.param(0), f.param(1)), "operand 2 is f32"),
        (|f| _ = f.add(f.param(0), 1.5), "operand 2 is f64"),
        (|f| _ = f.add(f.param(2), 1), "value that does not exist"),
        (|f| f.store(Value::new(99), Value::new(98)), "value that does not exist"),
        (|f| f.jump((Block::new(9), 1)), "block that does not exist"),
        (|f| f.switch_to(Block::new(9)), "does not end with a terminator"),
        (|f| _ = f.emit(Op::Add, (), &[]), "operand is missing"),
        (|f| f.ret(0), "a terminator ends its block"),
    ];
    for (mistake, cause) in mistakes {
        let module = build(|f| {
            mistake(f);
            if !cause.starts_with("block") {
                f.ret(0);
            }
        });
        let error = Verifier::new(4).module(&module).unwrap_err();
        assert!(error.to_string().contains(cause), "{cause}: {error}");
    }
}
