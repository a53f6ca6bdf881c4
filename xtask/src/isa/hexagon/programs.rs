//! Checks real programs: what clang writes for them, and that they run once we have assembled it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use tombolo_hexagon_isa::opcode;
use tombolo_mc::Inst;

use super::random::effect;
use super::{Arguments, CLANG_FLAGS, Reference, decode_all, same_listing};
use crate::harness::{Cache, Unit};
use crate::process::{Run, spelling, with_time_limit};
use crate::{libraries, tools, workspace};

/// Both spellings of the frame instructions give llvm-mc's bytes, and are listed as LLVM does.
pub(super) fn check_frame_aliases(reference: &Reference, _: &Arguments) -> Result<()> {
    let source = fs::read_to_string(workspace::data("hexagon/frame_aliases.s"))?;
    let (ours, theirs) =
        (reference.path("frames-ours.o")?, reference.accepted_object("frames", &source)?);
    fs::write(&ours, reference.our_object(&source)?)?;
    reference.same_lines(
        "frames",
        &reference.our_listing(&ours)?,
        &reference.their_listing(&theirs)?,
    )?;
    println!("hexagon: the frame aliases agree");
    Ok(())
}

/// llvm-mc's object for each source is listed as llvm-objdump lists it, and ours does the same.
pub(super) fn check_compiled(reference: &Reference, arguments: &Arguments) -> Result<()> {
    // newlib knows neither the byte order of this processor nor the size of its `jmp_buf`.
    let flags = format!(
        "{CLANG_FLAGS} -D__IEEE_LITTLE_ENDIAN -D_JBLEN=16 -isystem {}",
        newlib()?.display()
    );
    let reference = Reference { clang_flags: flags.leak(), ..*reference };
    let counts = [0, 0, 0].map(AtomicUsize::new);
    reference.for_compiled(arguments, |name, source| {
        let theirs = reference.accepted_object(name, source)?;
        same_listing(&reference, name, &theirs)?;
        let (ours, theirs) = (reference.our_object(source)?, fs::read(theirs)?);
        let (ours, theirs) = (decode_all(&ours)?, decode_all(&theirs)?);
        let size = |packets: &[(usize, Vec<Inst>)]| packets.last().map_or(0, |last| last.0);
        for (count, more) in counts.iter().zip([theirs.len(), size(&ours), size(&theirs)]) {
            count.fetch_add(more, Ordering::Relaxed);
        }
        reference.same_lines(name, &describe(ours), &describe(theirs))
    })?;
    let [packets, ours, theirs] = counts.map(AtomicUsize::into_inner);
    println!("hexagon: {packets} packets take {ours} bytes, and {theirs} with llvm-mc");
    Ok(())
}

/// Lua and SQLite need the headers of a whole C library, and newlib's suit any processor.
fn newlib() -> Result<PathBuf> {
    let mut gcc = tools::command("sh-elf-gcc");
    let headers = gcc.args(["-M", "-xc", "-include", "newlib.h", "/dev/null"]).text()?;
    let header = headers.split_whitespace().find(|path| path.ends_with("/newlib.h"));
    Ok(Path::new(header.context("sh-elf-gcc has no newlib")?).with_file_name(""))
}

/// A line for each packet that is not padding, in which a target is the number of its line.
fn describe(packets: Vec<(usize, Vec<Inst>)>) -> String {
    let is_padding = |insts: &[Inst]| insts.iter().all(|inst| inst.opcode() == opcode::NOP);
    let (mut lines, mut count) = (HashMap::new(), 0);
    for (offset, insts) in &packets {
        lines.insert(*offset as i64, count);
        count += i64::from(!is_padding(insts));
    }
    let line = |(offset, mut insts): (usize, Vec<Inst>)| {
        for inst in &mut insts {
            let fields = opcode::row(inst.opcode()).operands();
            for (_, target) in
                fields.iter().zip(inst.operands_mut()).filter(|it| it.0.fixup().is_some())
            {
                let line =
                    target.as_imm().and_then(|distance| lines.get(&(offset as i64 + distance)));
                *target = line.copied().unwrap_or(-1).into();
            }
        }
        effect(&insts).join("; ") + "\n"
    };
    packets.into_iter().filter(|packet| !is_padding(&packet.1)).map(line).collect()
}

/// clang's assembly, assembled by us and linked by lld, prints the right output under QEMU.
pub(super) fn check_runs(reference: &Reference, arguments: &Arguments) -> Result<()> {
    if !arguments.files.is_empty() {
        return Ok(());
    }
    let data = workspace::data("hexagon");
    let own = |file: &str, flags: &[&str]| Unit::new(data.join(file), flags.iter().copied());
    let runtime = [own("start.s", &[]), own("libc.c", &["-ffreestanding"])];
    let names = ["zlib", "bzip2", "lz4", "monocypher"].map(String::from);
    let libraries = libraries::select(&names[..if arguments.quick { 1 } else { names.len() }])?;
    // Not -Os, at which clang miscompiles zlib.
    let builds = ["-O2", "-O0", "-O2 -fPIC -g"];
    let builds = &builds[..if arguments.quick { 1 } else { builds.len() }];
    for flags in builds {
        let run = |units: Vec<Unit>| run(reference, runtime.iter().chain(&units), flags);
        let printed = run(vec![own("selftest.c", &[])])?;
        ensure!(printed.ends_with("\nok\n"), "at {flags}, the self-test printed {printed:?}");
        for library in &libraries {
            let checked = run(library.program()?).and_then(|it| library.check_output(&it));
            checked.with_context(|| format!("{} at {flags}", library.name))?;
        }
    }
    println!("hexagon: {} programs run rightly", builds.len() * (1 + libraries.len()));
    Ok(())
}

fn run<'u>(
    reference: &Reference,
    units: impl Iterator<Item = &'u Unit>,
    flags: &str,
) -> Result<String> {
    let (cache, program) = (Cache::shared()?, reference.path("program")?);
    let mut lld = tools::command("ld.lld-19");
    for unit in units {
        let mut source = fs::read_to_string(&unit.source)?;
        if unit.source.extension().is_some_and(|extension| extension == "c") {
            let mut clang = tools::command("clang-19");
            clang.args(CLANG_FLAGS.split(' ').chain(flags.split(' '))).args(&unit.flags);
            clang.arg("-isystem").arg(workspace::data("hexagon/include"));
            clang.args(["-w", "-S", "-o", "-"]).arg(&unit.source);
            source = cache.text((spelling(&clang), &source), || clang.text())?;
        }
        let object = reference.path(&format!("program-{}.o", unit.name))?;
        fs::write(&object, reference.our_object(&source).with_context(|| unit.name.clone())?)?;
        lld.arg(object);
    }
    lld.arg("-o").arg(&program).text()?;
    with_time_limit(tools::command("qemu-hexagon").arg(program), 120).text()
}
