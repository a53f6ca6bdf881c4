//! Command lines as build systems write them.

use super::*;

fn parse(line: &str) -> Invocation {
    Invocation::parse(line.split(' ')).unwrap()
}

fn refusal(line: &str) -> String {
    Invocation::parse(line.split(' ')).unwrap_err().to_string()
}

#[test]
fn languages_are_listed_in_their_own_order() {
    for (language, name, _) in Language::ALL {
        assert_eq!(language.name(), name);
    }
}

#[test]
fn a_value_is_not_mistaken_for_an_input_or_a_flag() {
    let invocation = parse("-MT -c -include x.h -I dir -Iother -o out a.c");
    assert_eq!(invocation.stage, Stage::Link);
    assert_eq!(invocation.sources().count(), 1);
    assert_eq!(invocation.clang_flags, ["-MT", "-c", "-include", "x.h", "-I", "dir", "-Iother"]);
    assert_eq!(invocation.code.include_folders, [Path::new("dir"), Path::new("other")]);
    assert_eq!(invocation.output.unwrap(), Path::new("out"));
}

#[test]
fn the_earliest_stage_and_the_last_setting_win() {
    let invocation = parse("-E -c -O3 -Os -fPIC -fno-pic -fdata-sections a.c");
    assert_eq!(invocation.stage, Stage::Preprocess);
    assert_eq!((invocation.code.level, invocation.clang_level), (Level::Size, Some("-Os")));
    assert!(invocation.code.data_sections && invocation.code.addressing == Addressing::Fixed);
}

#[test]
fn any_flag_that_needs_unwind_tables_gets_them() {
    let has_tables = |flags| parse(&format!("{flags} a.c")).code.unwind_tables;
    assert!(has_tables("-fexceptions -fno-unwind-tables"));
    assert!(!has_tables("-funwind-tables -fno-unwind-tables"));
}

#[test]
fn other_targets_have_the_defaults_of_their_gcc() {
    let code = parse("--target aarch64-unknown-linux-gnu -march=armv8.5-a a.c").code;
    assert_eq!((&*code.target, code.addressing), ("aarch64-linux-gnu", Addressing::Pie));
    assert!(code.unwind_tables && code.machine_flags == ["-march=armv8.5-a"]);
    assert_eq!(parse("-fno-pie --target arm a.c").code.addressing, Addressing::Fixed);
    assert_eq!(parse("--target hexagon a.c").code.addressing, Addressing::Fixed);
}

#[test]
fn linker_inputs_keep_their_order() {
    let source = |path: &str, language| Input::Source(Source { path: path.into(), language });
    let flag = |word: &str| Input::LinkerFlag(word.into());
    assert_eq!(
        parse("-T map.ld -x assembler start.txt -x none -lm a.c b.o -undef").inputs,
        [
            flag("-T"),
            flag("map.ld"),
            source("start.txt", Language::Assembly),
            flag("-lm"),
            source("a.c", Language::C),
            Input::LinkerFile("b.o".into()),
        ]
    );
}

#[test]
fn tuning_flags_are_dropped_and_abi_flags_are_not() {
    let invocation =
        parse("-fno-tree-ch -flto=auto -mfsca -mno-ieee -ml -m4 -ffixed-r13 -fwrapv -c a.c");
    assert_eq!(invocation.clang_flags, ["-fwrapv"]);
    assert_eq!(invocation.code.machine_flags, ["-ml", "-m4", "-ffixed-r13"]);
    for flag in ["-ffixed-r4", "-fpcc-struct-return", "-fno-reg-struct-return", "-mdalign"] {
        assert_eq!(refusal(&format!("{flag} a.c")), format!("`{flag}` is not supported"));
    }
}

#[test]
fn assembler_options_are_read_in_each_spelling() {
    let code = parse("-Wa,-I,a,--defsym,X=1 -Wa,-Ib,--defsym=Y=2 -Xassembler -W -c a.s").code;
    assert_eq!(code.include_folders, [Path::new("a"), Path::new("b")]);
    assert_eq!(code.assembler_symbols, ["X=1", "Y=2"]);
    assert_eq!(refusal("-Wa,-al a.s"), "`-Wa,-al` is not supported");
    assert!(parse("-Wa,-little,--noexecstack,--dsp -ml a.s").marks_stack);
    assert!(refusal("-Wa,--little a.s").contains("not the target's byte order"));
}

#[test]
fn wrong_usage_is_named() {
    assert_eq!(refusal("-c -lm"), "no input files");
    assert_eq!(refusal("a.c -o"), "`-o` needs a value");
    assert!(refusal("-c a.c b.c -o a.o").contains("several source files"));
    assert!(refusal("-c a.cpp").contains("C and assembly"));
    assert!(refusal("--target z80 a.c").contains("unknown target `z80`"));
}

#[test]
fn response_files_nest_and_may_come_from_windows() {
    let folder = tempfile::tempdir().unwrap();
    let [outer, inner] = ["outer", "inner"].map(|name| folder.path().join(name));
    fs::write(&outer, format!("\u{feff}-DA\r\n'@{}'\r\n-DC", inner.display())).unwrap();
    fs::write(&inner, "\"-DB=two words\"\ta.c\r\n").unwrap();
    let argument = format!("@{}", outer.display());
    let invocation = Invocation::parse([&argument]).unwrap();
    assert_eq!(invocation.clang_flags, ["-DA", "-DB=two words", "-DC"]);

    fs::write(&inner, format!("'{argument}'")).unwrap();
    assert!(Invocation::parse([argument]).unwrap_err().to_string().contains("includes itself"));
}
