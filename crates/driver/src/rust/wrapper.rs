//! Stands between cargo and rustc. For the target's crates it swaps in the stand-in, asks for IR,
//! and finishes the job.

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use super::library::SUPPORT;
use super::settings::{LIBRARY, Settings};
use super::{inspect, link, objects, stand_in};
use crate::{Error, Host, Level, files, tool};

const NO_STD_NOTE: &str = "\
tombolo: note: there is no `std` for SuperH. A dependency may need `default-features = false`. \
A program starts like this:

    #![no_std]
    #![no_main]

    use tombolo_support::{entry, println};

    entry!(main);
";

/// Acts as cargo's `RUSTC_WRAPPER`: `words` are rustc's path and its arguments. Gives the status to
/// exit with.
pub fn wrap_rustc<H: Host>(
    words: impl IntoIterator<Item = OsString>,
    host: &H,
) -> Result<ExitCode, H::Error> {
    let settings = Settings::import()?;
    let words: Vec<_> = words.into_iter().collect();
    let line = Line::read(words.clone())?;
    if line.value("--target") != Some(&settings.target) {
        let mut words = settings.users_wrapper.iter().chain(&words);
        let mut rustc = Command::new(words.next().unwrap_or(&OsString::new()));
        return Ok(tool::exit_code(tool::hand_over(rustc.args(words))?));
    }
    let job = Job { settings: &settings, line: &line };
    let status = match line.output_stem() {
        Some(stem) if line.emits("link") => job.build(host, &stem)?,
        _ => run(&mut job.rustc(&[]))?,
    };
    Ok(tool::exit_code(status))
}

/// Replaces each `@FILE` by the words that `split` finds in its lines.
pub(super) fn expand_files(
    words: impl IntoIterator<Item = OsString>,
    split: impl Fn(&str) -> Vec<String>,
) -> Result<Vec<String>, Error> {
    let mut expanded = Vec::new();
    for word in words {
        let word = word.to_string_lossy();
        match word.strip_prefix('@') {
            Some(path) => {
                expanded.extend(files::read_text(path.as_ref())?.lines().flat_map(&split))
            }
            None => expanded.push(word.into_owned()),
        }
    }
    Ok(expanded)
}

/// A command line of rustc. The flags that matter here are each one word, such as `-Clto=thin`.
struct Line {
    program: String,
    words: Vec<String>,
}

impl Line {
    fn read(words: Vec<OsString>) -> Result<Self, Error> {
        let mut words = expand_files(words, |line| vec![line.into()])?.into_iter();
        let mut line = Self { program: words.next().unwrap_or_default(), words: Vec::new() };
        while let Some(word) = words.next() {
            let joint = match &*word {
                "-C" | "-L" => "",
                "--target" | "--emit" | "--out-dir" | "--crate-name" | "--crate-type"
                | "--extern" => "=",
                _ => {
                    line.words.push(word);
                    continue;
                }
            };
            line.words.push(format!("{word}{joint}{}", words.next().unwrap_or_default()));
        }
        Ok(line)
    }

    fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.words.iter().filter_map(move |word| word.strip_prefix(flag)?.strip_prefix('='))
    }

    fn value<'a>(&'a self, flag: &'a str) -> Option<&'a str> {
        self.values(flag).last()
    }

    fn lists(&self, flag: &str, item: &str) -> bool {
        self.values(flag)
            .flat_map(|list| list.split(','))
            .any(|it| it.split('=').next() == Some(item))
    }

    fn emits(&self, kind: &str) -> bool {
        self.lists("--emit", kind)
    }

    /// The path of the crate's files, without their extensions.
    fn output_stem(&self) -> Option<PathBuf> {
        let name =
            [self.value("--crate-name")?, self.value("-Cextra-filename").unwrap_or_default()];
        Some(Path::new(self.value("--out-dir")?).join(name.concat()))
    }

    fn level(&self) -> Level {
        match self.value("-Copt-level") {
            None | Some("0") => Level::None,
            Some("s" | "z") => Level::Size,
            Some(_) => Level::Speed,
        }
    }
}

struct Job<'a> {
    settings: &'a Settings,
    line: &'a Line,
}

impl Job<'_> {
    /// rustc for the stand-in, without the flags whose names are in `left_out`.
    fn rustc(&self, left_out: &[&str]) -> Command {
        let is_kept = |word: &&String| {
            let name = word.split('=').next().unwrap_or_default();
            name != "--target" && !left_out.contains(&name)
        };
        let mut rustc = Command::new(&self.line.program);
        rustc.args(self.line.words.iter().filter(is_kept));
        self.settings.aim(&mut rustc);
        // Any `--check-cfg` turns the checking on, which is for cargo to do.
        let checks_cfg = self.line.words.iter().any(|word| word.starts_with("--check-cfg"));
        let flags = stand_in::cfg_flags(&self.settings.machine).into_iter();
        rustc.args(flags.filter(|flag| checks_cfg || !flag.starts_with("--check-cfg")));
        rustc.args(self.settings.is_stable.then_some("-Zallow-features="));
        if !self.line.lists("--extern", SUPPORT) && self.line.value("--crate-name") != Some(SUPPORT)
        {
            rustc.arg(format!("--extern=nounused:{SUPPORT}"));
        }
        rustc
    }

    /// Runs rustc, and makes what it would have made if it knew SuperH.
    fn build<H: Host>(&self, host: &H, stem: &Path) -> Result<ExitStatus, H::Error> {
        let Self { settings, line } = self;
        if line.emits("asm") || line.emits("obj") {
            let advice = "rustc writes no SuperH code: use `--emit llvm-ir` and `tombolo compile`";
            return Err(Error::Unsupported(advice.into()).into());
        }
        let scratch = files::scratch()?;
        // Several codegen units, or thin LTO, would scatter the IR over many files.
        let mut rustc = self.rustc(&["-Cincremental"]);
        rustc.args(["--emit=llvm-ir", "-Ccodegen-units=1"]);
        rustc.args((line.value("-Clto") == Some("thin")).then_some("-Clto=fat"));
        rustc.arg(format!("-Clinker={}", tool::this_program()?.display()));
        rustc.args(["-Clinker-flavor=gcc", "-Zpre-link-args=cargo-helper link"]);
        let status = run(rustc.env(link::RECORD_FOLDER, scratch.path()))?;
        if !status.success() {
            return Ok(status);
        }

        let (parent, name) = (stem.parent().unwrap_or(stem), files::name(stem));
        let (ir, folder) = (stem.with_extension("ll"), objects::folder(parent, &name));
        self.check_signatures(&ir, scratch.path())?;
        objects::compile(host, &ir, &folder, &settings.code_options(line.level()))?;
        link::executable(
            host,
            settings,
            scratch.path(),
            &files::list(&folder)?,
            line.value("-Clinker"),
        )?;
        if line.lists("--crate-type", "staticlib") {
            let own = [parent, &settings.library_objects];
            let parents: Vec<_> =
                own.into_iter().chain(line.values("-Ldependency").map(Path::new)).collect();
            let library = parent.join(format!("lib{name}.a"));
            host.write(&library, &link::static_library(&library, &parents)?)?;
        }

        if !line.emits("llvm-ir") {
            fs::remove_file(&ir).map_err(Error::io("remove", &ir))?;
        }
        if line.emits("dep-info") {
            self.depend_on_code_generator(&stem.with_extension("d"))?;
        }
        Ok(status)
    }

    /// The check needs IR as rustc first writes it. That costs a second run if the crate is
    /// optimised, which few crates give cause for.
    fn check_signatures(&self, ir: &Path, scratch: &Path) -> Result<(), Error> {
        let mut text = files::read_text(ir)?;
        if self.line.level() != Level::None {
            if !inspect::may_pass_small_struct(&text) {
                return Ok(());
            }
            let mut rustc = self.rustc(&["-Cincremental", "-Clto", "--emit", "--out-dir"]);
            rustc.args(["--emit=llvm-ir", "-Ccodegen-units=1", "-Cno-prepopulate-passes"]);
            tool::succeed(rustc.arg("--out-dir").arg(scratch), false)?;
            text = files::read_text(&scratch.join(files::name(ir)))?;
        }
        inspect::check_small_structs(&text, !self.settings.machine.is_little_endian())
    }

    /// Has cargo build the crate again for other `-m` flags or another Tombolo.
    fn depend_on_code_generator(&self, dependencies: &Path) -> Result<(), Error> {
        let value = self.settings.library_objects.to_string_lossy().replace('\\', "\\\\");
        let text = files::read_text(dependencies)?;
        files::write(dependencies, format!("{text}\n# env-dep:{LIBRARY}={value}\n"))
    }
}

/// Runs rustc. Each of its messages is passed on at once, since cargo starts other crates by them.
fn run(rustc: &mut Command) -> Result<ExitStatus, Error> {
    let program = PathBuf::from(rustc.get_program());
    let mut child = rustc.stderr(Stdio::piped()).spawn().map_err(Error::io("start", &program))?;
    let messages = BufReader::new(child.stderr.take().expect("the stream is piped"));
    let mut lacks_std = false;
    for message in messages.split(b'\n').map_while(Result::ok) {
        let message = String::from_utf8_lossy(&message);
        lacks_std |= message.contains("can't find crate for `std`");
        tool::warn(&message);
    }
    if lacks_std {
        tool::warn(NO_STD_NOTE);
    }
    child.wait().map_err(Error::io("wait for", &program))
}
