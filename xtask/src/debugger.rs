//! `cargo xtask debugger`: gdb understands our programs, and LLVM finds no fault in our DWARF.
//!
//! `data/debugger/NAME.gdb` is a script for `NAME.c`. `STOP(x)` is the line marked `stop: x`,
//! and the `#:` lines after a command are parts of what it must print, in order. GCC's build goes
//! through the same script, so that what is expected does not rest on us.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::harness::{Build, Cache, Family, Level, Program, Report, Selection, Target, Unit};
use crate::process::{Run, with_time_limit};
use crate::{libraries, tools, workspace};

const SECONDS: u32 = 120;
/// What gdb prints between commands.
const SEPARATOR: &str = "<next>";
const SOCKET: &str = "gdb.socket";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The libraries of the corpus whose DWARF is verified
    #[arg(default_value = "zlib")]
    libraries: Vec<String>,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Gcc,
    Object,
    /// Our assembly, through GNU as.
    Text,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let libraries = libraries::select(&arguments.libraries)?;
    let tombolo = arguments.selection.binary.tombolo("quick")?;
    let builds = arguments.selection.builds(&tombolo, &["sh4-linux-gnu", "sh2eb-elf"])?;
    let mut scripts = Vec::new();
    for build in
        builds.iter().filter(|it| it.target.is_linux() && it.target.family != Family::Hexagon)
    {
        scripts.push((build, "frames"));
        scripts.extend((build.level == Level::O0).then_some((build, "variables")));
    }
    let report = Report::new(3 * scripts.len() + builds.len() * libraries.len())?;
    for (build, name) in scripts {
        let gcc = Build::gcc(&build.target, build.level)?;
        report.record(format_args!("{name} (GCC, {build})"), debug(&gcc, name, Route::Gcc));
        report.record(format_args!("{name} ({build})"), debug(build, name, Route::Object));
        report.record(format_args!("{name} ({build}, GNU as)"), debug(build, name, Route::Text));
    }
    for (build, library) in builds.iter().flat_map(|it| libraries.iter().map(move |to| (it, to))) {
        let result = (|| {
            let (cache, folder) = (Cache::shared()?, build.folder("debugger", library.name)?);
            let units: Vec<_> = library.program()?.into_iter().map(with_debug).collect();
            let objects = build.objects(&cache, &units, &folder)?;
            let program = Program::new(&build.target, objects.clone(), folder.join("program"));
            library.check_output(&program.on_reference(&cache)?)?;
            if build.target.is_linux() {
                return verify(program.executable()?, &units);
            }
            // This libgcc has debug information of its own, on which LLVM 19 never ends.
            let (mut gcc, alone) = (build.target.gcc(), folder.join("without-libraries"));
            gcc.args(["-nostdlib", "-Wl,--unresolved-symbols=ignore-all"]).args(objects);
            gcc.arg("-o").arg(&alone).text()?;
            verify(&alone, &units)
        })();
        report.record(format_args!("{} ({build})", library.name), result);
    }
    report.finish()
}

fn with_debug(mut unit: Unit) -> Unit {
    unit.flags.push("-g".into());
    unit
}

fn verify(executable: &Path, units: &[Unit]) -> Result<()> {
    let dwarfdump = |flag| {
        with_time_limit(tools::command("llvm-dwarfdump-19").arg(flag).arg(executable), 60).capture()
    };
    let listing = String::from_utf8_lossy(&dwarfdump("--debug-info")?.stdout).into_owned();
    // LLVM does not see it if a reference to a string is off.
    let mut ours = listing.split("DW_TAG_compile_unit").filter(|unit| unit.contains(", Tombolo "));
    for unit in units {
        let file = unit.source.file_name().unwrap_or_default().display().to_string();
        let name = ours.next().and_then(|it| it.lines().find(|line| line.contains("DW_AT_name")));
        ensure!(name.is_some_and(|it| it.contains(&file)), "the unit of {file} has {name:?}");
    }
    let output = dwarfdump("--verify")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    Ok(())
}

fn debug(build: &Build, name: &str, route: Route) -> Result<()> {
    let (cache, folder) = (Cache::shared()?, build.folder("debugger", name)?);
    let source = workspace::data("debugger").join(name).with_extension("c");
    let object = build.object(&cache, &Unit::new(source.clone(), ["-g"]), &folder)?;
    if route == Route::Text {
        let assembly = object.with_extension("s");
        build.back_end(&object.with_extension("ll"), &assembly)?.args(["--emit", "asm"]).text()?;
        build.target.gcc().arg("-c").arg(assembly).arg("-o").arg(&object).text()?;
    }
    let program = Program::new(&build.target, vec![object], folder.join("program"));

    let mut script = fs::read_to_string(source.with_extension("gdb"))?;
    for (number, line) in (1..).zip(fs::read_to_string(&source)?.lines()) {
        if let Some((_, mark)) = line.split_once("/* stop: ") {
            let mark = format!("STOP({})", mark.trim_end_matches(" */"));
            script = script.replace(&mark, &format!("{name}.c:{number}"));
        }
    }
    let lines: Vec<_> = script.lines().collect();
    let steps: Vec<_> = lines.chunk_by(|_, next| next.starts_with("#: ")).collect();
    let printed =
        under_gdb(&build.target, program.executable()?, steps.iter().map(|step| step[0]), &folder)?;
    let mut answers = printed.split(SEPARATOR).skip(1);
    for step in steps {
        let answer = answers.next().with_context(|| format!("gdb ended early:\n{printed}"))?;
        step[1..].iter().map(|line| &line["#: ".len()..]).try_fold(answer, |rest, part| {
            let found = rest.split_once(part).map(|(_, after)| after);
            found.with_context(|| format!("`{}` did not print `{part}`:\n{answer}", step[0]))
        })?;
    }

    // GCC does not describe its epilogues, nor can we the code that functions share for size.
    if name == "frames" && route != Route::Gcc && build.level != Level::Os {
        let command = format!("source {}", source.with_file_name("steps.gdb").display());
        let printed = under_gdb(
            &build.target,
            program.executable()?,
            [command.as_str()].into_iter(),
            &folder,
        )?;
        let found: BTreeSet<_> = printed.lines().filter(|line| line.starts_with("Line ")).collect();
        ensure!(printed.contains("stepped far: 1, lost: 0."), "no backtrace at {found:#?}");
    }
    Ok(())
}

/// QEMU listens on a socket in `folder`, since it would offer a port to the whole network.
fn under_gdb<'a>(
    target: &Target,
    executable: &Path,
    commands: impl Iterator<Item = &'a str>,
    folder: &Path,
) -> Result<String> {
    let socket = folder.join(SOCKET);
    if socket.exists() {
        fs::remove_file(&socket)?;
    }
    let mut qemu = target.emulator();
    let mut qemu = with_time_limit(qemu.args(["-g", SOCKET]).arg(executable), SECONDS);
    let mut qemu = qemu.current_dir(folder).stderr(Stdio::null()).spawn()?;
    let deadline = Instant::now() + Duration::from_secs(SECONDS.into());
    while !socket.exists() && qemu.try_wait()?.is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }

    let mut gdb = tools::command("gdb-multiarch");
    gdb.args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]).arg(executable);
    gdb.args(["-ex", &format!("target remote {SOCKET}")]);
    for command in commands {
        gdb.args(["-ex", &format!("echo {SEPARATOR}"), "-ex", command]);
    }
    let log = folder.join("gdb.log");
    let file = fs::File::create(&log)?;
    let mut gdb = with_time_limit(gdb.args(["-ex", "kill"]), SECONDS);
    gdb.current_dir(folder).stdout(file.try_clone()?).stderr(file).capture()?;
    qemu.wait()?;
    Ok(fs::read_to_string(log)?)
}
