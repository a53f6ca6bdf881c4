//! `cargo xtask tools`: installs the reference tools, and finds them for the other tasks.
//!
//! Debian 12 has no `sh-elf-gcc`, and its SH-4 GCC miscompiles its own C library. So the SuperH
//! compilers come from Debian 13, unpacked under a prefix and pointed at their own libc. The
//! host's libc and apt sources are left alone.

use std::ffi::OsStr;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::workspace;

const HOST_PACKAGES: &str = "clang-19 llvm-19 libclang-19-dev llvm-19-dev g++ qemu-user csmith \
    libcsmith-dev gdb-multiarch patchelf gcc-12-source newlib-source xz-utils cmake ccache distcc \
    meson autoconf make time graphviz lld-19 gcc-arm-linux-gnueabihf libc6-dev-armhf-cross \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross";
const SUPERH_PACKAGES: &str =
    "gcc-sh-elf libnewlib-sh-elf-dev gcc-14-sh4-linux-gnu libc6-dev-sh4-cross";
const APT_SOURCES: &str = "/etc/apt/sources.list.d/debian.sources";

const OTHER_SYSTEMS: &str = "\
this task installs the tools only on Debian 12 or 13 for x86-64. Elsewhere, put these on PATH:
  sh-elf-gcc 13 or later, with binutils, newlib and GDB's simulator sh-elf-run
  sh4-linux-gnu-gcc 14 or later, with glibc, and qemu-sh4
  LLVM 19 with clang's headers and libraries (llvm-config-19, llc-19), and g++
  csmith and its headers
and set TOMBOLO_GCC_SOURCE to the release archive of GCC 12.2, which holds the torture tests";

fn prefix() -> PathBuf {
    let default = || env::home_dir().unwrap_or_default().join(".cache/tombolo-tools");
    env::var_os("TOMBOLO_TOOLS").map_or_else(default, PathBuf::from)
}

fn rust_source() -> PathBuf {
    prefix().join("rust-src")
}

/// A command that finds the reference tools before any others, as do the programs it starts.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut path = prefix().join("bin").into_os_string();
    path.push(":");
    path.push(env::var_os("PATH").unwrap_or_default());
    let mut command = Command::new(program);
    command.env("PATH", path);
    if env::var_os("RUST_SRC_PATH").is_none() && rust_source().exists() {
        command.env("RUST_SRC_PATH", rust_source().join("lib/rustlib/src/rust"));
    }
    command
}

pub(crate) fn install() -> Result<()> {
    ensure!(cfg!(target_arch = "x86_64") && Path::new(APT_SOURCES).exists(), OTHER_SYSTEMS);
    install_host_packages()?;
    let prefix = prefix();
    let (root, bin, stamp) = (prefix.join("root"), prefix.join("bin"), prefix.join("complete"));
    if !stamp.exists() {
        for folder in [&root, &bin] {
            workspace::empty(folder)?;
        }
        unpack_superh_packages(&root)?;
        relocate_executables(&root)?;
        link_commands(&root, &bin)?;
        fs::write(stamp, "")?;
    }
    install_rust_source()?;
    command("sh-elf-gcc").arg("--version").text()?;
    println!("{}", bin.display());
    Ok(())
}

/// Gets the source of Rust's library from conda-forge where micromamba is installed, since that
/// leaves the toolchain alone, and else from rustup.
fn install_rust_source() -> Result<()> {
    let sysroot = command("rustc").arg("--print=sysroot").text()?;
    if rust_source().exists() || Path::new(sysroot.trim()).join("lib/rustlib/src").exists() {
        return Ok(());
    }
    if command("micromamba").arg("--version").capture().is_err() {
        return command("rustup").args(["component", "add", "rust-src"]).show();
    }
    let version = command("rustc").arg("--version").text()?;
    let package = format!("rust-src={}", version.split(' ').nth(1).unwrap_or_default());
    let create = ["create", "-y", "-q", "-c", "conda-forge", "--no-deps", &package, "-p"];
    command("micromamba").args(create).arg(rust_source()).show()
}

fn install_host_packages() -> Result<()> {
    let packages = || HOST_PACKAGES.split_whitespace();
    if command("dpkg").arg("-s").args(packages()).capture()?.status.success() {
        return Ok(());
    }
    let advice = || format!("as root, run: apt-get install {HOST_PACKAGES}");
    command("apt-get").arg("update").show().with_context(advice)?;
    command("apt-get")
        .args(["install", "-y", "--no-install-recommends"])
        .args(packages())
        .env("DEBIAN_FRONTEND", "noninteractive")
        .show()
        .with_context(advice)
}

/// Makes a private copy of apt's state in the folder `apt`, in which nothing is installed yet, for
/// packages of one `kind` and `suite`. Gives the options that make `apt-get` use it.
pub(crate) fn private_apt(apt: &Path, kind: &str, suite: &str) -> Result<[String; 6]> {
    for folder in ["parts", "lists/partial", "archives/partial"] {
        fs::create_dir_all(apt.join(folder))?;
    }
    let sources = fs::read_to_string(APT_SOURCES)?;
    let first_entry = sources.lines().take_while(|line| !line.is_empty());
    let kept =
        first_entry.filter(|line| !line.starts_with("Types:") && !line.starts_with("Suites:"));
    let entry = format!("Types: {kind}\nSuites: {suite}\n{}\n", Vec::from_iter(kept).join("\n"));
    fs::write(apt.join("parts/debian.sources"), entry)?;

    let user = command("id").arg("-un").text()?;
    let options = [
        "-oDir::Etc::SourceList=/dev/null".to_owned(),
        "-oDir::State::status=/dev/null".to_owned(),
        format!("-oDir::Etc::SourceParts={}", apt.join("parts").display()),
        format!("-oDir::State::Lists={}", apt.join("lists").display()),
        format!("-oDir::Cache={}", apt.display()),
        format!("-oAPT::Sandbox::User={}", user.trim()),
    ];
    command("apt-get").args(&options).arg("update").show()?;
    Ok(options)
}

fn unpack_superh_packages(root: &Path) -> Result<()> {
    let apt = workspace::scratch("apt")?;
    let options = private_apt(&apt, "deb", "trixie")?;
    command("apt-get")
        .args(&options)
        .args(["install", "-y", "--download-only", "--no-install-recommends"])
        .args(SUPERH_PACKAGES.split_whitespace())
        .show()?;
    for package in workspace::files_in(&apt.join("archives"), "deb")? {
        command("dpkg").arg("-x").arg(package).arg(root).text()?;
    }
    Ok(fs::remove_dir_all(apt)?)
}

/// Makes each unpacked program use the loader and libraries that came with it.
fn relocate_executables(root: &Path) -> Result<()> {
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    let programs = ["-type", "f", "-executable", "!", "-name", "*.so*"];
    for program in command("find").arg(root.join("usr")).args(programs).text()?.lines() {
        let loader = command("patchelf").args(["--print-interpreter", program]).capture()?.stdout;
        if String::from_utf8_lossy(&loader).contains("x86-64") {
            command("patchelf")
                .arg("--set-interpreter")
                .arg(libraries.join("ld-linux-x86-64.so.2"))
                .args(["--force-rpath", "--set-rpath"])
                .args([&libraries, Path::new(program)])
                .text()?;
        }
    }
    Ok(())
}

fn link_commands(root: &Path, bin: &Path) -> Result<()> {
    for entry in fs::read_dir(root.join("usr/bin"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("sh-elf-") || name.starts_with("sh4-linux-gnu-") {
            symlink(entry.path(), bin.join(name))?;
        }
    }
    let wrapper = bin.join("sh4-linux-gnu-gcc");
    let root = root.display();
    let gcc = format!("{root}/usr/bin/sh4-linux-gnu-gcc-14");
    fs::write(&wrapper, format!("#!/bin/sh\nexec \"{gcc}\" --sysroot=\"{root}\" \"$@\"\n"))?;
    Ok(fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755))?)
}
