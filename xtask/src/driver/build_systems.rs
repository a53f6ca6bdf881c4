//! Other people's build tools take us for a C compiler.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use super::{Check, Folder, checks, contains};
use crate::manual;
use crate::process::Run;

pub(super) const CHECKS: &[Check] = checks![cmake_and_ccache, cmake_and_distcc, meson, autoconf];

const COMPILER: &str = "sh2eb-elf-cc";

const CMAKE_PROJECT: &str = "\
cmake_minimum_required(VERSION 3.16)
project(example C ASM)
add_library(parts STATIC times.c six.S)
add_executable(example main.c)
target_link_libraries(example parts)
";

const MESON_PROJECT: &str = "\
project('example', 'c', default_options: ['c_std=gnu17', 'warning_level=2', 'b_staticpic=false'])
compiler = meson.get_compiler('c')
assert(compiler.sizeof('long long') == 8 and compiler.alignment('double') == 4)
assert(compiler.has_function('qsort') and not compiler.has_function('absent'))
assert(compiler.has_argument('-fwrapv') and not compiler.has_argument('-fnonsense'))
executable('example', 'main.c', link_with: static_library('parts', 'times.c', 'six.S'))
";

const AUTOCONF_PROJECT: &str = "\
AC_INIT([example], [1])
AC_PROG_CC
AC_C_BIGENDIAN
AC_CHECK_SIZEOF([long])
AC_CHECK_HEADERS([string.h absent.h])
AC_CHECK_FUNCS([memcpy absent])
AC_CHECK_LIB([m], [cos])
AC_OUTPUT
";

impl Folder<'_> {
    /// Writes a program of three files that exits with 0, and makes our link for `build_tool`.
    fn example(&self) -> Result<()> {
        self.write("times.c", "int times(int a, int b) { return a * b; }")?;
        self.write("six.S", ".global _six\n_six: rts\nmov #6, r0\n")?;
        let main =
            "int six(void), times(int, int); int main(void) { return times(six(), 7) - 42; }";
        self.write("main.c", main)?;
        self.link(COMPILER).map(drop)
    }

    /// A command that finds our link on its `PATH`.
    fn build_tool(&self, program: &str, line: &str) -> Command {
        let mut command = self.command(program, line);
        let mut path = self.path.clone().into_os_string();
        path.push(":");
        path.push(
            command.get_envs().find(|it| it.0 == "PATH").and_then(|it| it.1).unwrap_or_default(),
        );
        command.env("PATH", path);
        command
    }

    /// Builds with the manual's toolchain file, behind `launcher`, and runs the program.
    fn cmake(&self, launcher: &str, environment: &[(&str, &str)]) -> Result<()> {
        self.write("tombolo.cmake", &manual::first_block("c.md", "cmake")?)?;
        self.write("CMakeLists.txt", CMAKE_PROJECT)?;
        let settings = format!("-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER_LAUNCHER={launcher}");
        let configure = format!("-B build --toolchain tombolo.cmake {settings}");
        for line in [&configure, "--build build --clean-first"] {
            self.build_tool("cmake", line).envs(environment.iter().copied()).text()?;
        }
        self.command("sh-elf-run", "build/example").text().map(drop)
    }
}

fn cmake_and_ccache(folder: &Folder) -> Result<()> {
    folder.example()?;
    let cache = folder.path.join("cache");
    let environment = [("CCACHE_DIR", &*cache.to_string_lossy())];
    let ccache = |line| folder.command("ccache", line).envs(environment).text();
    folder.cmake("ccache", &environment)?;
    ccache("--zero-stats")?;
    folder.cmake("ccache", &environment)?;
    contains(&ccache("--print-stats")?, "direct_cache_hit\t2")
}

fn cmake_and_distcc(folder: &Folder) -> Result<()> {
    folder.example()?;
    let server = Server::start(folder)?;
    let (hosts, state) = (format!("127.0.0.1:{}", server.port), folder.path.to_string_lossy());
    folder.cmake(
        "distcc",
        &[("DISTCC_HOSTS", &hosts), ("DISTCC_FALLBACK", "0"), ("DISTCC_DIR", &state)],
    )?;
    let log = folder.read("distccd.log")?;
    ["main.c", "times.c"].iter().try_for_each(|source| {
        let mut lines = log.lines().filter(|line| line.contains("COMPILE_OK"));
        lines.find(|line| line.ends_with(source)).map(drop).context("distccd has not compiled it")
    })
}

/// A distccd on the loopback address. It will not run as root, so it has copies of Tombolo and the
/// front end that anyone may read. Like a real server, it has no GCC.
struct Server<'a> {
    home: Folder<'a>,
    process: Child,
    port: u16,
}

impl<'a> Server<'a> {
    fn start(folder: &Folder<'a>) -> Result<Self> {
        let path = env::temp_dir().join(format!("tombolo-distccd-{}", std::process::id()));
        let home = Folder { path, ..*folder };
        let compiler = home.path.join(COMPILER);
        home.write("commands", &format!("{}\n", compiler.display()))?;
        fs::copy(folder.tombolo.path(), compiler)?;
        let findings = folder.command(folder.tombolo.path(), "doctor").text()?;
        let front_end = findings.lines().find_map(|line| line.split_once("C front end"));
        let front_end = front_end.and_then(|it| Path::new(it.1.trim()).parent());
        home.command("cp", "-r").arg(front_end.context("no front end")?).arg(".").text()?;
        home.command("chmod", "-R a+rX .").text()?;

        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let line =
            "--daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --jobs 1 --log-stderr";
        let mut distccd =
            home.command("distccd", &format!("{line} --log-level info --port {port}"));
        distccd.env("DISTCC_CMDLIST", home.path.join("commands")).env("TOMBOLO_CACHE", &home.path);
        distccd.env("TOMBOLO_GCC", "none").stdin(Stdio::null()).stdout(Stdio::null());
        let process = distccd.stderr(fs::File::create(folder.path.join("distccd.log"))?).spawn()?;
        let server = Self { home, process, port };
        for _ in 0..300 {
            if TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok() {
                return Ok(server);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        bail!("distccd has not started: {}", folder.read("distccd.log")?)
    }
}

impl Drop for Server<'_> {
    /// Asked politely, distccd ends its workers too.
    fn drop(&mut self) {
        self.home.command("sh", "-c").arg(format!("kill {}", self.process.id())).capture().ok();
        self.process.wait().ok();
        fs::remove_dir_all(&self.home.path).ok();
    }
}

fn meson(folder: &Folder) -> Result<()> {
    folder.example()?;
    folder.write("tombolo.ini", &manual::first_block("c.md", "ini")?)?;
    folder.write("meson.build", MESON_PROJECT)?;
    folder
        .build_tool("meson", "setup build --cross-file tombolo.ini --buildtype release")
        .text()?;
    folder.build_tool("meson", "compile -C build").text()?;
    folder.command("sh-elf-run", "build/example").text().map(drop)
}

/// A configure script finds out the same about us as about GCC.
fn autoconf(folder: &Folder) -> Result<()> {
    folder.example()?;
    folder.write("configure.ac", AUTOCONF_PROJECT)?;
    folder.command("autoconf", "").text()?;
    let findings = |compiler: &str| {
        folder.build_tool("./configure", "--host=sh2eb-elf").env("CC", compiler).text()?;
        let log = folder.read("config.log")?;
        let is_finding = |line: &&str| line.starts_with("#define ") || line.starts_with("CFLAGS=");
        anyhow::Ok(log.lines().filter(is_finding).collect::<Vec<_>>().join("\n"))
    };
    contains(&findings(COMPILER)?, &findings("sh-elf-gcc -m2")?)
}
