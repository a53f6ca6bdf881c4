//! What holds for every function and every text.

use tombolo_ir::Module;
use tombolo_mir::{
    Block, ClobberId, ConstantId, Edge, Function, Inst, Machine, Operand, Slot, Stage, TableId,
    VReg, text, verify,
};
use tombolo_target::{Opcode, Reg};
use tombolo_testkit::{random_function, toy};

fn print(machine: &Machine, function: &Function) -> String {
    function.display(machine, None).to_string()
}

fn reprint(machine: &Machine, text: &str) -> String {
    let functions = text::parse(text, machine, &mut Module::new()).expect("printed text");
    functions.iter().map(|function| print(machine, function)).collect()
}

#[test]
fn random_functions_are_valid_and_parse_back() {
    let machine = toy::machine();
    for seed in 0..300 {
        let function = random_function(seed);
        let text = print(&machine, &function);
        assert_eq!(verify(&machine, &function, Stage::Ssa), Ok(()), "{text}");
        assert_eq!(reprint(&machine, &text), text);
    }
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let machine = toy::machine();
    let text = print(&machine, &random_function(1));
    let saved = format!("\u{feff}{}", text.trim_end().replace('\n', " \r\n").replace(' ', "\t"));
    assert_eq!(reprint(&machine, &saved), text);
}

#[test]
fn damaged_text_is_an_error_or_a_function_that_parses_back() {
    let machine = toy::machine();
    let text = include_str!("text/every_form.mir").split("; check:").next().expect("a first case");
    let (mut rejected, mut accepted) = (0, 0);
    for (at, damage) in (0..text.len()).zip(["", "é", "9", "=", "\n", "-"].iter().cycle()) {
        let damaged = [&text[..at], damage, &text[at + 1..]].concat();
        let mut module = Module::new();
        let Ok(functions) = text::parse(&damaged, &machine, &mut module) else {
            rejected += 1;
            continue;
        };
        for function in &functions {
            accepted += usize::from(verify(&machine, function, Stage::Ssa).is_ok());
            let printed = print(&machine, function);
            assert_eq!(reprint(&machine, &printed), printed);
        }
    }
    assert!(rejected > 100 && accepted > 10, "{rejected} rejected, {accepted} accepted");
}

#[test]
fn ids_that_name_nothing_are_printed_and_reported() {
    let machine = toy::machine();
    let strays = [
        (Operand::input(VReg::new(9000)), "%9000"),
        (Operand::input(Reg::new(200)), "register200"),
        (Operand::Constant(ConstantId::new(70)), "constant70"),
        (Operand::Clobbers(ClobberId::new(70)), "clobbers70"),
        (Operand::Table(TableId::new(70)), "table70"),
        (Operand::Slot(Slot::new(70)), "slot70"),
        (Operand::Block(Block::new(70)), "block70"),
    ];
    let expect = |name: &str, damage: &dyn Fn(&mut tombolo_mir::BlockData)| {
        let mut function = random_function(0);
        damage(&mut function[Block::new(0)]);
        assert!(print(&machine, &function).contains(name));
        let error = verify(&machine, &function, Stage::Ssa).expect_err(name);
        assert!(error.to_string().contains(name), "{error}");
    };
    for (operand, name) in strays {
        expect(name, &|block| block.insts[0].push(operand));
    }
    expect("opcode999", &|block| block.insts[0] = Inst::new(Opcode::new(999), &[]));
    expect("block70", &|block| {
        block.insts = vec![Inst::new(tombolo_mir::pseudo::JUMP, &[])];
        block.set_edges([Edge::new(Block::new(70), 1.0)]);
    });
}
