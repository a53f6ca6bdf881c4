//! What every subcommand shares: statuses, messages and output files. Assembly is the input,
//! because it needs no other program.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

const TOMBOLO: &str = env!("CARGO_BIN_EXE_tombolo");

/// A folder that holds `good.s` and `bad.s`, on a machine with no other tools.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("good.s", "start: rts\n nop\n");
        folder.write("bad.s", "nop\n  frobnicate r1\n");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, program: impl Into<PathBuf>, line: &str) -> Command {
        let mut command = Command::new(program.into());
        command.args(line.split_whitespace()).current_dir(&self.0);
        command.env_clear().env("PATH", self.path("nowhere")).env("TOMBOLO_CACHE", "cache");
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(TOMBOLO, line).output().unwrap()
    }

    /// Gives the standard output of a command that must succeed.
    fn succeeds(&self, line: &str) -> Vec<u8> {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {output:?}");
        output.stdout
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, cause: &str) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(cause), "{line}: {message}");
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let folder = Folder::new();
    folder.fails("", 2, "Usage");
    folder.fails("compile a.ll", 2, "--output");
    folder.fails("compile a.ll -O9 -o a.o", 2, "invalid value '9'");
    folder.fails("compile a.ll -j0 -o a.o", 2, "invalid value '0'");
    folder.fails("compile good.s -o a.o", 2, "expected a .ll or .tir file");
    folder.fails("cc", 2, "no input files");
    for subcommand in ["as", "cc -c"] {
        folder.fails(&format!("{subcommand} good.s --target z80"), 2, "unknown target `z80`");
        folder.fails(&format!("{subcommand} good.s -m99"), 2, "unknown flag `-m99`");
    }
}

#[test]
fn bad_input_is_shown_with_its_place() {
    let folder = Folder::new();
    folder.fails("cc -c bad.s", 1, "bad.s:2:3: error: ");
    folder.fails("cc -c bad.s", 1, "2 |   frobnicate r1\n  |   ^");
    folder.write("bad.ll", "frobnicate\n");
    folder.fails("compile bad.ll -o a.o", 1, "bad.ll:1:1: error: ");
    folder.fails("compile bad.ll -o a.o", 1, "1 | frobnicate\n  | ^");
    folder.fails("compile absent.ll -o a.o", 1, "cannot read absent.ll");
    folder.fails("cc -c good.s -o absent/a.o", 1, "cannot write absent/a.o");
    folder.fails("cc -c good.s -ffixed-r4", 1, "`-ffixed-r4` is not supported");
}

#[test]
fn the_extension_of_ir_may_be_in_capitals() {
    let folder = Folder::new();
    folder.write("MAIN.TIR", "func @main() -> i32 {\n return 0\n}\n");
    folder.write("MAIN.LL", "define i32 @main() { ret i32 0 }");
    folder.succeeds("run MAIN.TIR");
    folder.succeeds("compile MAIN.LL -o main.o");
}

#[test]
fn a_failure_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::new();
    folder.write("a.o", "old");
    folder.fails("cc -c bad.s -o a.o", 1, "frobnicate");
    assert_eq!(folder.read("a.o"), b"old");
    folder.succeeds("cc -c good.s -o a.o");
    assert!(folder.read("a.o").starts_with(b"\x7fELF"));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn streams_serve_as_input_and_output() {
    let folder = Folder::new();
    let source = fs::File::open(folder.path("good.s")).unwrap();
    let piped = folder.command(TOMBOLO, "cc -c -x assembler - -o -").stdin(source).output();
    assert_eq!(piped.unwrap().stdout, folder.succeeds("as good.s -o -"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    let mut command = folder.command(TOMBOLO, "as - -o -");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b".space 1000000").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn machine_flags_choose_the_variant_in_every_subcommand() {
    let folder = Folder::new();
    let little = folder.succeeds("as good.s --target j2el -o -");
    assert_ne!(little, folder.succeeds("as good.s -o -"));
    for subcommand in ["as", "cc -c"] {
        let flags = "-mb -ml -mtas -matomic-model=soft-imask";
        assert_eq!(little, folder.succeeds(&format!("{subcommand} {flags} good.s -o -")));
    }
}

const GREETING: &str = r#"
data @format { "%s has %d and %g\n\00" }
func @main(%count: i32, %arguments: ptr) -> i32 {
    %second = offset %arguments, 4
    %word = load.ptr %second
    %share = call @share(%count) -> i32
    %float = s_to_f.f64 %count
    %length = call @printf(@format, ..., %word, %share, %float) -> i32
    return %length
}"#;
const SHARE: &str = ".global _share\n_share: mov r4,r0\n rts\n add #40,r0\n";

#[test]
fn run_links_sources_and_objects_with_the_runtime() {
    let folder = Folder::new();
    folder.write("main.tir", GREETING);
    folder.write("share.s", SHARE);
    folder.succeeds("as -ml share.s");
    folder.succeeds("link main.tir share.o -o linked --map map");
    for inputs in ["main.tir share.s", "main.tir share.o", "-m2 -O0 share.s main.tir", "linked"] {
        let output = folder.run(&format!("run {inputs} -- it"));
        assert_eq!(
            (&output.stdout[..], output.status.code()),
            (&b"it has 42 and 2\n"[..], Some(16))
        );
    }
    assert!(String::from_utf8(folder.read("map")).unwrap().contains(" _share (share.o)\n"));
    folder.fails("run main.tir", 1, "undefined symbol `_share` (from _main+");
    folder.fails("run -mb main.tir share.o", 1, "share.o is little-endian");
    folder.fails("run map", 1, "map: not an ELF object");
}

#[test]
fn run_reports_costs_faults_and_limits() {
    let folder = Folder::new();
    folder.write("three.s", ".global start\nstart: rts\n mov #3,r0\n");
    folder.fails("run --stats three.s", 3, "cycles: 3\ninstructions: 2\ngdb cycles: 3\n");
    folder.fails("run --profile --folded stacks three.s", 3, "100.0%");
    assert_eq!(folder.read("stacks"), b"start 3\n");
    folder.write("null.s", ".global _main\n_main: mov #0,r0\n mov.l @r0,r0\n");
    folder.fails("run null.s", 139, "null pointer access (address 0x0) at 0x00001002 <_main+0x2>");
    folder.write("deep.s", ".global _main\n_main: bsr _main\n sts.l pr,@-r15\n");
    folder.fails("run deep.s --max-steps 500", 152, "--max-steps raises the limit");
    folder.fails("run deep.s --max-memory 1", 139, "--max-memory raises the limit");
}

#[test]
fn link_writes_a_flat_image_at_an_address() {
    let folder = Folder::new();
    folder.write("rom.s", ".global go\ngo: .long go, port\n");
    let line = "link rom.s --flat --address 0x6004000 --entry go --defsym port=0x20 -o -";
    assert_eq!(folder.succeeds(line), [6, 0, 0x40, 0, 0, 0, 0, 0x20]);
}

#[test]
fn cc_names_one_object_after_each_source() {
    let folder = Folder::new();
    fs::create_dir(folder.path("source")).unwrap();
    folder.write("source/other.part.s", "nop");
    folder.write("arguments", "-c good.s\r\nsource/other.part.s");
    folder.succeeds("cc @arguments");
    assert_ne!(folder.read("good.o"), folder.read("other.part.o"));
}

#[test]
fn cc_describes_itself_with_no_tool_installed() {
    let folder = Folder::new();
    assert_eq!(folder.succeeds("cc -dumpmachine"), b"sh2eb-elf\n");
    assert!(folder.succeeds("cc --version").starts_with(b"tombolo cc "));
    assert!(folder.succeeds("cc --help").starts_with(b"Compile C"));
}

#[test]
fn a_missing_tool_is_named_with_its_package() {
    let folder = Folder::new();
    folder.write("a.c", "int a;");
    folder.fails("cc -c a.c", 1, "libclang-19-dev");
    folder.fails("cc good.s", 1, "gcc-sh-elf");
    folder.fails("cc good.s --target sh4-linux-gnu", 1, "gcc-sh4-linux-gnu");
    let doctor = folder.run("doctor");
    assert_eq!(doctor.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("apt install g++"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, symlink};

    use super::*;

    #[test]
    fn a_link_named_after_a_target_is_its_compiler() {
        let folder = Folder::new();
        let link = folder.path("sh4-linux-gnu-cc");
        symlink(TOMBOLO, &link).unwrap();
        let output = folder.command(link, "-dumpmachine").output().unwrap();
        assert_eq!(output.stdout, b"sh4-linux-gnu\n");
    }

    #[test]
    fn output_goes_through_a_link_and_into_a_pipe() {
        let folder = Folder::new();
        folder.write("real.o", "old");
        symlink("real.o", folder.path("link.o")).unwrap();
        folder.succeeds("as good.s -o link.o");
        assert!(folder.path("link.o").is_symlink());
        assert_eq!(folder.succeeds("as good.s -o /dev/stdout"), folder.read("real.o"));

        // The pipe has shown that special files are not replaced, so this is safe to try.
        folder.succeeds("as good.s -o /dev/null");
        assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
    }
}

#[test]
fn a_mistyped_target_gets_a_suggestion() {
    let folder = Folder::new();
    folder.write("empty.ll", "");
    for line in ["as good.s", "compile empty.ll"] {
        folder.fails(&format!("{line} -o out --target SH4elf"), 2, "did you mean `sh4-elf`?");
    }
}

#[test]
fn targets_and_completions_are_printed() {
    let printed = |line| String::from_utf8(Folder::new().succeeds(line)).unwrap();
    assert!(printed("targets").contains("sh2eb-elf               SH-2"));
    assert!(printed("completions bash").contains("--mid-end"));
}

#[test]
fn errors_have_colours_only_where_they_are_wanted() {
    let folder = Folder::new();
    for (variable, is_coloured) in [("UNRELATED", false), ("CLICOLOR_FORCE", true)] {
        let output =
            folder.command(TOMBOLO, "as bad.s -o out").env(variable, "1").output().unwrap();
        assert_eq!(output.stderr.contains(&0x1b), is_coloured, "{output:?}");
    }
}

#[test]
fn names_stay_text_in_assembly() {
    let folder = Folder::new();
    let names = [r#"a\09.long 7 # ; ! // \22\5C"#, "r0", "x0", "1", "a@PLT"];
    let each = names.iter().enumerate().map(|(number, name)| {
        format!(
            "@\"{name}\" = global i32 {number}, section \"in {name}\"\n\
             define ptr @\"of {name}\"() {{ ret ptr @\"{name}\" }}\n"
        )
    });
    folder.write("names.ll", &String::from_iter(each));
    for target in tombolo::Target::names() {
        folder.succeeds(&format!("compile --target {target} names.ll -o direct.o"));
        folder.succeeds(&format!("compile --target {target} names.ll --emit asm -o names.s"));
        folder.succeeds(&format!("as --target {target} names.s"));
        let listing = |file| String::from_utf8(folder.succeeds(&format!("dis {file}"))).unwrap();
        assert_eq!(listing("names.o"), listing("direct.o"), "{target}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    Folder::new().fails("as good.s -o /dev/full", 1, "No space left");
}
