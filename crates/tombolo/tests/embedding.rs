//! The ways out that need no other tool: one function, a program, and a call from the host.

use tombolo::instance::{Engine, Instance, Loader, RunError, Value};
use tombolo::ir::{Module, Signature, Type, text};
use tombolo::sim::{FaultKind, Machine};
use tombolo::{Compiler, Target, TrapTable};

/// Every way of passing floats, in both byte orders.
const VARIANTS: [&str; 9] = [
    "j2",
    "sh4-elf",
    "sh4-elf -m4 -mb",
    "sh4-elf -m4-single-only",
    "sh4-elf -m4-nofpu",
    "sh2eb-elf -m2e",
    "sh2eb-elf -mrenesas",
    "sh4-elf -mrenesas",
    "sh4-linux-gnu",
];

fn compiler(variant: &str) -> Compiler {
    let mut words = variant.split(' ');
    Compiler::new(Target::with_flags(words.next().unwrap(), words).unwrap()).self_checks(true)
}

/// Gives `check` a loader and an engine: the interpreter once, and the simulator for each variant.
fn everywhere(source: &str, mut check: impl FnMut(Loader<'_>, Engine)) {
    let module = text::parse(source).unwrap();
    check(Loader::new(&compiler("j2"), &module), Engine::Interpreter);
    for variant in VARIANTS {
        println!("{variant}");
        check(Loader::new(&compiler(variant), &module), Engine::Simulator);
    }
}

fn message(instance: &mut Instance<'_>, name: &str, arguments: &[Value]) -> String {
    instance.call::<()>(name, arguments).unwrap_err().to_string()
}

const CHECKED: &str = r#"
    data @limit private align 4 { i32 10 }
    func @checked(%x: i32) -> i32 {
        %limit = load.i32 volatile @limit
        %is_large = icmp ugt %x, %limit
        branch %is_large, large, small
    large:
        trap_with 7
    small:
        %tripled = call @triple(%x) -> i32
        %result = add %tripled, 1
        return %result
    }
    func @triple(%x: i32) -> i32 {
        %product = mul %x, 3
        return %product
    }
    func @unused() {
        trap_with 9
    }
"#;

#[test]
fn values_of_every_kind_cross_both_ways() {
    let source = "
        func @relay(%a: i8 signext, %b: f32, %c: i64, %d: f64, %e: i1 zeroext, %f: i128, %g: f32) -> f64, i64 {
            %x, %y = call @host(%a signext, %b, %c, %d, %e zeroext, %f, %g) -> f64, i64
            return %x, %y
        }";
    let signature = text::parse(source).unwrap().functions()[0].signature().clone();
    let arguments: [Value; 7] = [
        (-3).into(),
        0.5.into(),
        i64::MIN.into(),
        1e100.into(),
        true.into(),
        (5_i128 << 100).into(),
        (-2.0).into(),
    ];
    everywhere(source, |loader, engine| {
        let loader = loader.host("host", signature.clone(), move |_, found| {
            assert_eq!(found, arguments);
            Ok(vec![0.1.into(), (-1_i64 << 40).into()])
        });
        let results: (f64, i64) =
            loader.load(engine).unwrap().call("relay", &arguments[..]).unwrap();
        assert_eq!(results, (0.1, -1 << 40));
    });
}

#[test]
fn a_host_function_borrows_its_surroundings_and_reaches_the_memory() {
    let module = "func @fill(%to: ptr) {\n call @swap(%to)\n store %to, i8 33\n return\n}";
    let (module, compiler) = (text::parse(module).unwrap(), compiler("j2"));
    for engine in Engine::BOTH {
        let mut seen = Vec::new();
        let signature = Signature::new([Type::PTR], [Type::PTR; 0]);
        let loader =
            Loader::new(&compiler, &module).host("swap", signature, |memory, arguments| {
                seen.push(memory.read_string(arguments[0].address())?);
                if seen.len() > 1 {
                    return Err(RunError::Host("once is enough".into()));
                }
                memory.write(arguments[0].address(), b"new").map(|()| vec![])
            });
        let mut instance = loader.load(engine).unwrap();
        let place = instance.memory().allocate(b"old\0").unwrap();
        instance.call::<()>("fill", (place,)).unwrap();
        assert_eq!(message(&mut instance, "fill", &[place.into()]), "once is enough");
        drop(instance);
        assert_eq!(seen, [b"old", b"!ew"]);
    }
}

#[test]
fn failures_say_what_happened_and_leave_the_instance_usable() {
    let source = format!("{CHECKED}\nfunc @spin() {{\n jump again\nagain:\n jump again\n}}");
    let (module, compiler) = (text::parse(&source).unwrap(), compiler("j2"));
    for engine in Engine::BOTH {
        let instance = &mut Loader::new(&compiler, &module).step_limit(1000).load(engine).unwrap();
        assert_eq!(message(instance, "checked", &[11.into()]), "the program trapped with code 7");
        assert_eq!(message(instance, "nothing", &[]), "the module exports no function `nothing`");
        let expected = "the arguments of `triple` must be [i32], not [Float(1.0)]";
        assert_eq!(message(instance, "triple", &[1.0.into()]), expected);
        assert_eq!(
            message(instance, "triple", &[1.into()]),
            "`triple` gives [Int(3)], which is no ()"
        );
        assert!(message(instance, "spin", &[]).contains("step limit"));
        assert_eq!(instance.call::<i32>("checked", (4,)).unwrap(), 13);
    }
}

/// The first float is a `double` of either size.
const PROGRAM: &str = r#"
    data @format read_only { "%d %.2f %lld %s\n\00" }
    data @text read_only { "done\00" }
    data @start thread_local local_exec align 8 { i32 40 }
    data @zero thread_local local_exec align 4 { zeros 4 }
    constructor @prepare
    destructor @finish
    func @prepare() internal {
        %zero = thread_local @zero
        %old = load.i32 %zero
        %new = add %old, 2
        store %zero, %new
        return
    }
    func @finish() internal {
        %ignored = call @puts(@text) -> i32
        return
    }
    func @main() -> i32 {
        %start = thread_local @start
        %zero = thread_local @zero
        %a = load.i32 %start
        %b = load.i32 %zero
        %sum = add %a, %b
        %float = s_to_f.f64 %sum
        %left = call @fmod(%float, f64 4.75) -> f64
        %ignored = call @printf(@format, ..., %sum, %left, i64 -5000000000, @text) -> i32
        return 3
    }
"#;
const OUTPUT: &str = "42 4.00 -5000000000 done\ndone\n";

#[test]
fn a_program_has_constructors_thread_locals_and_the_c_library() {
    for variant in VARIANTS {
        let is_short = variant.contains("single-only");
        let source = if is_short { PROGRAM.replace("f64", "f32") } else { PROGRAM.into() };
        let (module, compiler) = (text::parse(&source).unwrap(), compiler(variant));
        for engine in Engine::BOTH.into_iter().skip(usize::from(variant != "j2")) {
            let mut instance = Loader::new(&compiler, &module).load(engine).unwrap();
            assert_eq!(instance.run().unwrap(), 3, "{variant}");
            assert_eq!(String::from_utf8(instance.take_output()).unwrap(), OUTPUT, "{variant}");
        }
        let mut machine = Machine::load(&compiler.executable(module).unwrap()).unwrap();
        assert_eq!((machine.run(), machine.take_output()), (Ok(3), OUTPUT.into()), "{variant}");
    }
}

/// Each step calls the runtime on some variant, with floats in registers on others.
#[test]
fn the_runtime_takes_floats_as_each_variant_passes_them() {
    let module = text::parse(
        "func @steps(%x: f32, %n: i128) -> f64 {
            %fused = call @fmaf(%x, f32 4.0, f32 -1.0) -> f32
            %half = fconvert.f16 %fused
            %squared = fmul %half, %half
            %quad = fconvert.f128 %squared
            %divisor = s_to_f.f128 %n
            %quotient = fdiv %quad, %divisor
            %double = fconvert.f64 %quotient
            %root = call @sqrtl(%double) -> f64
            %whole = f_to_s.i64 %root
            %back = s_to_f.f64 %whole
            %result = frem %root, %back
            return %result
        }",
    );
    let module = module.unwrap();
    for variant in VARIANTS {
        let compiler = compiler(variant);
        let mut instance = Loader::new(&compiler, &module).load(Engine::Simulator).unwrap();
        assert_eq!(instance.call::<f64>("steps", (2.5, 16)).unwrap(), 0.25, "{variant}");
    }
}

#[test]
fn every_model_of_thread_local_storage_links() {
    for model in ["general_dynamic", "local_dynamic", "initial_exec", "local_exec"] {
        let source = PROGRAM.replace("local_exec", model);
        let compiler = compiler("sh4-elf").addressing(tombolo::Addressing::Pic);
        let elf = compiler.executable(text::parse(&source).unwrap()).unwrap();
        let mut machine = Machine::load(&elf).unwrap();
        assert_eq!((machine.run(), machine.take_output()), (Ok(3), OUTPUT.into()), "{model}");
    }
}

#[test]
fn functions_are_compiled_alone_and_placed_anywhere() {
    let (mut module, compiler): (Module, _) = (text::parse(CHECKED).unwrap(), compiler("j2"));
    let functions = module.take_functions().into_iter();
    let code: Vec<_> = functions.map(|it| compiler.function(&module, it).unwrap()).collect();
    let mut names: Vec<_> =
        code[0].relocations().iter().filter_map(|it| it.symbol.as_deref()).collect();
    names.sort_unstable();
    assert_eq!(names, ["limit", "triple"]);
    assert_eq!(
        [&code[0], &code[1]].map(|it| (it.frame_size(), it.grows_frame())),
        [(4, false), (0, false)]
    );

    let mut machine = Machine::new(Default::default());
    let limit = machine.allocate(&10_u32.to_be_bytes()).unwrap();
    let resolve = |name: &str| Some(if name == "limit" { limit.into() } else { 0x9000 });
    for (code, address) in code.iter().zip([0x5000, 0x9000]) {
        let bytes = code.place(compiler.target(), address.into(), resolve).unwrap();
        machine.memory_mut().write(address, &bytes).unwrap();
    }
    assert_eq!(machine.call_at(0x5000, &[4]).unwrap()[0], 13);
    let Err(tombolo::sim::Error::Fault(fault)) = machine.call_at(0x5000, &[11]) else {
        panic!("no fault")
    };
    assert_eq!(fault.kind(), FaultKind::Trap);
    assert_eq!(code[0].traps().code_at((fault.address() - 0x5000).into()), Some(7));

    let missing = code[0].place(compiler.target(), 0x5000, |_| None).unwrap_err();
    assert!(missing.to_string().ends_with("it has no address"), "{missing}");
}

#[test]
fn objects_and_rom_images_have_tables_of_traps() {
    let compiler = compiler("sh2eb-elf").function_sections(true);
    let object = compiler.object(text::parse(CHECKED).unwrap()).unwrap();
    let table = TrapTable::read(&object).unwrap();
    let listed = table.traps().iter().map(|trap| (trap.section.as_deref().unwrap(), trap.code));
    assert!(listed.eq([(".text.checked", 7), (".text.unused", 9)]));

    let mut linker = compiler.linker().unwrap();
    linker.add("checked.o", &object).unwrap();
    linker.set_address(0x0200_0000);
    linker.set_entry("_checked");
    linker.remove_unused_sections();
    let mut program = compiler.link(linker).unwrap();
    assert!(program.map().to_string().contains("_checked (checked.o)"));
    program.strip_debug();
    let linked = TrapTable::read(&program.elf().unwrap()).unwrap();
    let address = program.entry() + table.traps()[0].address;
    assert_eq!((linked.traps().len(), linked.code_at(address)), (1, Some(7)));
    assert_eq!(program.flat_image()[(address - 0x0200_0000) as usize..][..2], [0xff, 0xfd]);

    program.strip_all();
    assert_eq!(TrapTable::read(&program.elf().unwrap()).unwrap(), TrapTable::default());
    assert!(program.elf().unwrap().len() < 1024);
}

#[test]
fn the_error_is_that_of_the_first_function_whichever_stage_finds_it() {
    let function =
        |name: &str, body: &str| format!("define void @{name}() {{\n{body}\nret void\n}}\n");
    let mut source = function("late", "call void asm sideeffect \"mvo\", \"\"()");
    source += &function("early", "%x = frobnicate i32 1");
    source.extend((0..500).map(|index| function(&format!("f{index}"), "")));
    for threads in [1, 3] {
        let compiler = compiler("j2").mid_end(false).threads(threads.try_into().unwrap());
        let error = compiler.object_from_llvm(&source).unwrap_err().to_string();
        assert!(error.contains("mvo"), "{error}");
    }
}
