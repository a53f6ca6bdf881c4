//! Random programs: that they are what they promise, and that they print and parse back.

use std::collections::BTreeSet;

use tombolo_ir::analysis::{Cfg, Dominators, Loops, normalize};
use tombolo_ir::testing::{ENTRY, Features, Generator};
use tombolo_ir::{Interpreter, Module, Verifier, text};
use tombolo_target::{ByteOrder, DataLayout};

fn checksum(module: &Module, layout: &DataLayout, input: i128) -> Result<i128, String> {
    Verifier::new(layout.pointer_size()).module(module).map_err(|error| error.to_string())?;
    let results = Interpreter::new(module, layout).and_then(|mut it| it.call(ENTRY, &[input]));
    results.map_err(|stop| stop.to_string())?[0].ok_or("the result is unspecified".into())
}

#[test]
fn programs_are_defined_and_survive_printing_and_normalizing() {
    let layouts =
        [DataLayout::new(ByteOrder::Big, 4, 4), DataLayout::new(ByteOrder::Little, 8, 16)];
    let mut depend_on_input = 0;
    for seed in 0..60 {
        let layout = &layouts[seed as usize % 2];
        let module = Generator::new(layout.pointer_size()).with_size(40).generate(seed);
        let expected =
            checksum(&module, layout, 77).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        depend_on_input += usize::from(checksum(&module, layout, -5).unwrap() != expected);

        let printed = module.to_string();
        let mut parsed = text::parse(&printed).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        assert_eq!(parsed.to_string(), printed, "seed {seed}");
        parsed.functions_mut().0.iter_mut().for_each(normalize);
        assert_eq!(checksum(&parsed, layout, 77), Ok(expected), "seed {seed}");
    }
    assert!(depend_on_input > 55, "{depend_on_input}");
}

#[test]
fn programs_use_every_operation_with_a_defined_result() {
    let (mut names, mut has_irreducible) = (BTreeSet::new(), false);
    for seed in 0..150 {
        for function in Generator::new(4).with_size(150).generate(seed).functions() {
            let insts = function.blocks().flat_map(|block| function.insts(block));
            names.extend(
                insts.map(|&inst| format!("{:?}", std::mem::discriminant(&function.op(inst)))),
            );
            let cfg = Cfg::of(function);
            has_irreducible |= Loops::new(&cfg, &Dominators::new(&cfg)).is_irreducible();
        }
    }
    // All but those that end the program, or whose results depend on the target.
    assert_eq!(names.len(), 107);
    assert!(has_irreducible);
}

#[test]
fn features_can_be_left_out() {
    for seed in 0..30 {
        let module = Generator::new(4).with_features(Features::empty()).generate(seed);
        let text: String = module.functions().iter().map(ToString::to_string).collect();
        for word in [
            "i64", "f32", "f64", "atomic", "va_", "by_value", "alloca", "wide_", "indirect", "lane",
        ] {
            assert!(!text.contains(word), "seed {seed} has {word}");
        }
    }
}
