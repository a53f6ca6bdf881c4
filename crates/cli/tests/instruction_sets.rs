//! `as` and `dis` for the instruction sets other than SuperH.

use std::fs;
use std::process::Command;

/// The exit status, standard output and standard error of the last of `lines`, given `a.s`.
fn run(source: &str, lines: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.s"), source).unwrap();
    let outputs = lines.iter().map(|line| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tombolo"));
        command.args(line.split(' ')).current_dir(&folder).output().unwrap()
    });
    let last = Vec::from_iter(outputs).pop().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (last.status.code().unwrap(), text(last.stdout), text(last.stderr))
}

#[test]
fn the_elf_header_chooses_the_disassembler() {
    for (target, source, line) in [
        (
            "armv7-linux-gnueabihf -mcpu=cortex-a15",
            "sdiv r0, r1, r2",
            "e710f211     \tsdiv\tr0, r1, r2",
        ),
        ("aarch64-linux-gnu", "ret", "d65f03c0     \tret"),
        ("hexagon", "{ dealloc_return }", "961ec01e { \tdealloc_return }"),
    ] {
        let (status, listing, errors) =
            run(source, &[&format!("as --target {target} a.s"), "dis a.o"]);
        assert!(status == 0 && listing.contains(line), "{target}: {listing}{errors}");
    }
}

#[test]
fn what_a_target_lacks_is_named() {
    for (flags, wanted, reason) in [
        ("armv7-linux-gnueabihf", 1, "-mcpu=cortex-a15"),
        ("armv7-linux-gnueabihf -mthumb", 2, "no Thumb code"),
        ("thumbv7-linux-gnueabihf", 2, "no Thumb code"),
        ("armv7-linux-gnueabihf -m4", 2, "unknown flag `-m4`"),
        ("mips64", 2, "aarch64-linux-gnu, hexagon"),
    ] {
        let (status, _, errors) = run("sdiv r0, r1, r2", &[&format!("as a.s --target {flags}")]);
        assert!(status == wanted && errors.contains(reason), "{flags}: {errors}");
    }
}

#[test]
fn a_raw_image_may_lie_above_four_gigabytes() {
    let (_, listing, _) =
        run("\u{1}\0\0\u{14}", &["dis --raw --base 0x100000000 --target aarch64-linux-gnu a.s"]);
    assert!(listing.contains("b\t0x100000004"), "{listing}");
    assert_eq!(run("", &["dis --raw --base 0x100000000 a.s"]).0, 2);
}
