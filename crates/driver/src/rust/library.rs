//! Builds Rust's library for the stand-in, once, into the cache.
//!
//! The crates depend on the toolchain and the byte order. Their objects depend on the processor
//! and on this build of Tombolo too, and so lie in a folder of their own inside the sysroot.

use std::path::{Path, PathBuf};

use tombolo_support::internal::SOURCES as SUPPORT_SOURCES;

use super::archive::{self, Member};
use super::settings::Settings;
use super::{Toolchain, objects, stand_in};
use crate::machine::Machine;
use crate::{Error, Host, Level, cache, files, tool};

pub(super) const SUPPORT: &str = "tombolo_support";
pub(super) const BUILTINS: &str = "compiler_builtins";
/// Among the objects of `compiler_builtins`, the archive of what a C library has too.
pub(super) const C_LIBRARY_ARCHIVE: &str = "string.a";
const C_LIBRARY_NAMES: [&str; 6] = ["memcpy", "memmove", "memset", "memcmp", "bcmp", "strlen"];

const COMMON_FLAGS: &str = "--edition=2024 --crate-type=rlib --emit=llvm-ir,link --cap-lints=allow \
    -Copt-level=s -Zshare-generics=no";
const STANDARD_FLAGS: &str = "-Zforce-unstable-if-unmarked -Ccodegen-units=1";
/// What its build script would choose. Each routine gets a codegen unit, and so an archive member.
const BUILTINS_FLAGS: &str = r#"-Zforce-unstable-if-unmarked -Ccodegen-units=10000
    --cfg=feature="compiler-builtins" --cfg=feature="mem" --cfg=feature="unstable-intrinsics"
    --cfg=intrinsics_enabled --cfg=optimizations_enabled --cfg=f16_enabled --cfg=f128_enabled"#;

pub(super) fn sysroot(
    toolchain: &Toolchain,
    source: &Path,
    machine: &Machine,
) -> Result<PathBuf, Error> {
    let recipe = (COMMON_FLAGS, STANDARD_FLAGS, BUILTINS_FLAGS, SUPPORT_SOURCES);
    let inputs = (&toolchain.identity, source, stand_in::description(machine), recipe);
    Ok(cache::root()?.join(cache::name("rust", inputs)))
}

/// The name of the folder for the objects that `program` makes for this target.
pub(super) fn objects_name(
    program: &Path,
    target: &str,
    flags: &[String],
) -> Result<String, Error> {
    let file = program.metadata().map_err(Error::io("read", program))?;
    Ok(cache::name(target, (flags, file.len(), file.modified().ok())))
}

pub(super) struct Builder<'a> {
    pub(super) settings: &'a Settings,
    pub(super) quiet: bool,
}

impl Builder<'_> {
    fn crates_folder(&self) -> PathBuf {
        self.settings.sysroot().join("lib/rustlib").join(stand_in::NAME).join("lib")
    }

    /// Writes a line in the manner of cargo's.
    fn announce(&self, verb: &str, subject: &str) {
        if !self.quiet {
            tool::warn(&format!("{verb:>12} {subject}"));
        }
    }

    pub(super) fn build_crates(&self, toolchain: &Toolchain, source: &Path) -> Result<(), Error> {
        let sysroot = self.settings.sysroot();
        cache::fill_once(sysroot, || {
            let description = stand_in::description(&self.settings.machine);
            files::write(&self.settings.description_file(), description)?;
            let support = sysroot.join(SUPPORT);
            for (name, text) in SUPPORT_SOURCES {
                files::write(&support.join(name), text)?;
            }
            for (name, folder, flags) in [
                ("core", source.join("core/src"), STANDARD_FLAGS),
                (BUILTINS, source.join("compiler-builtins/compiler-builtins/src"), BUILTINS_FLAGS),
                ("alloc", source.join("alloc/src"), STANDARD_FLAGS),
                (SUPPORT, support, "-Ccodegen-units=1"),
            ] {
                self.announce("Compiling", &format!("{name} (once, into the cache)"));
                let mut rustc = toolchain.rustc();
                self.settings.aim(&mut rustc);
                rustc.args(COMMON_FLAGS.split_whitespace()).args(flags.split_whitespace());
                // Panics name these paths, which should be short and the same on every machine.
                rustc.arg(format!("--remap-path-prefix={}=library", source.display()));
                rustc.arg(format!("--remap-path-prefix={}=", sysroot.display()));
                rustc.args(["--crate-name", name, "--out-dir"]).arg(self.crates_folder());
                tool::succeed(rustc.arg(folder.join("lib.rs")), false).map_err(|error| {
                    let advice = format!("is {} the source of this very rustc?", source.display());
                    let report = error.to_string();
                    let report: Vec<_> = report.lines().take(20).collect();
                    Error::ToolFailed(format!(
                        "cannot build `{name}`: {advice}\n{}",
                        report.join("\n")
                    ))
                })?;
            }
            Ok(())
        })
    }

    pub(super) fn build_objects<H: Host>(&self, host: &H) -> Result<(), H::Error> {
        let (folder, crates) = (&self.settings.library_objects, self.crates_folder());
        cache::fill_once(folder, || {
            self.announce(
                "Generating",
                &format!("the library's code for {}", self.settings.target),
            );
            let options = self.settings.code_options(Level::Size);
            for name in ["core", "alloc", SUPPORT] {
                let ir = crates.join(name).with_extension("ll");
                objects::compile(host, &ir, &objects::folder(folder, name), &options)?;
            }

            let alloc = files::read_text(&crates.join("alloc.ll"))?;
            let mut modules = allocator_shims(&alloc);
            for path in files::list(&crates)? {
                let name = files::name(&path);
                if name.starts_with(BUILTINS) && name.ends_with(".ll") {
                    // ARM's routines for floats have a convention of their own.
                    modules.push(files::read_text(&path)?.replace("arm_aapcscc ", ""));
                }
            }
            let (mut for_c, mut for_rust) = (Vec::new(), Vec::new());
            for (index, ir) in modules.into_iter().filter(|ir| is_wanted(ir)).enumerate() {
                let name = defined_names(&ir).next().filter(|it| !it.starts_with("_R"));
                let is_for_c = name.is_some_and(|name| C_LIBRARY_NAMES.contains(&name));
                let name = format!(
                    "{BUILTINS}-{index}{}.o",
                    name.map_or("".into(), |it| format!("-{it}"))
                );
                let bytes = host.compile(&name, ir.into_bytes(), &options)?;
                (if is_for_c { &mut for_c } else { &mut for_rust }).push(Member { name, bytes });
            }
            let folder = objects::folder(folder, BUILTINS);
            files::write(&folder.join("builtins.a"), archive::write(&for_rust)?)?;
            Ok(files::write(&folder.join(C_LIBRARY_ARCHIVE), archive::write(&for_c)?)?)
        })
    }
}

/// The functions that a module defines for others.
fn defined_names(ir: &str) -> impl Iterator<Item = &str> {
    let shared = |line: &&str| line.starts_with("define ") && !line.starts_with("define internal ");
    ir.lines().filter(shared).filter_map(super::inspect::callee)
}

/// Whether a module of `compiler_builtins` is neither ARM's own nor a copy of a routine of libgcc.
///
/// libgcc has every routine for up to 64 bits. GCC's code relies on some of them to keep registers
/// that an ordinary function may change, so Rust's must never take their place.
fn is_wanted(ir: &str) -> bool {
    let is_beyond_libgcc =
        |name: &str| ["ti", "tf", "hf", "powi", "mulo"].iter().any(|part| name.contains(part));
    !ir.contains("\nmodule asm ")
        && defined_names(ir).all(|name| !name.starts_with("__") || is_beyond_libgcc(name))
}

/// The two functions that rustc adds to a program that uses `alloc`. It never writes their IR.
fn allocator_shims(alloc: &str) -> Vec<String> {
    let headers = || alloc.lines().filter(|line| line.starts_with("de"));
    let find = |part| headers().filter_map(super::inspect::callee).find(|name| name.contains(part));
    let mut shims = Vec::new();
    if let Some(marker) = find("__rust_no_alloc_shim_is_unstable") {
        shims.push(format!("define weak void @{marker}() {{\n  ret void\n}}\n"));
    }
    if let (Some(handler), Some(default)) =
        (find("__rust_alloc_error_handler"), find("__rdl_alloc_error_handler"))
    {
        shims.push(format!(
            "declare void @{default}(i32, i32)\n\
             define weak void @{handler}(i32 %size, i32 %align) {{\n  \
             call void @{default}(i32 %size, i32 %align)\n  unreachable\n}}\n"
        ));
    }
    shims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libgcc_keeps_its_routines() {
        let is_kept = |name| is_wanted(&format!("define weak hidden i32 @{name}(i32 %a) {{\n"));
        for name in "__udivsi3 __ashlsi3 __lshrsi3 __divdi3 __floatunsisf __aeabi_uidiv".split(' ')
        {
            assert!(!is_kept(name), "{name}");
        }
        for name in "__udivti3 __floattidf __truncsfhf2 __powidf2 fmod _RNv".split(' ') {
            assert!(is_kept(name), "{name}");
        }
    }
}
