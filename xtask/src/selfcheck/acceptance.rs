//! The cases that only one target has: each reaches all that its code generator must know.

use std::fs;

use anyhow::{Result, bail, ensure};

use super::orders;
use crate::harness::{Build, Cache, Family, Level, Program, Target, Unit};
use crate::process::{Run, spelling};
use crate::workspace;

pub(super) struct Acceptance {
    pub(super) name: &'static str,
    family: Family,
    /// In the tasks' data, with no extension. An `.out` beside it is what it prints.
    source: &'static str,
    target_flags: &'static str,
    /// For the file that we compile, and for one that clang compiles, if there is one.
    flags: (&'static str, Option<&'static str>),
}

const ARM: Acceptance = Acceptance {
    name: "arm32_lowering",
    family: Family::Arm,
    source: "acceptance/arm32_lowering",
    target_flags: "",
    flags: ("-fno-math-errno", None),
};

const ORDERS: Acceptance = Acceptance {
    name: "aarch64_orders",
    family: Family::AArch64,
    source: "acceptance/aarch64_orders",
    target_flags: "",
    flags: ("", None),
};

static ALL: [Acceptance; 9] = [
    ARM,
    Acceptance {
        name: "arm32_callers",
        flags: ("-fno-math-errno -DCALLERS", Some("-fno-math-errno -DCALLEES")),
        ..ARM
    },
    Acceptance {
        name: "arm32_callees",
        flags: ("-fno-math-errno -DCALLEES", Some("-fno-math-errno -DCALLERS")),
        ..ARM
    },
    Acceptance {
        name: "aarch64_builtins",
        family: Family::AArch64,
        source: "acceptance/aarch64_builtins",
        target_flags: "-march=armv8.5-a+memtag+fp16+fp16fml+crypto",
        flags: ("", None),
    },
    Acceptance {
        name: "aarch64_msvc",
        family: Family::AArch64,
        source: "acceptance/aarch64_msvc",
        target_flags: "",
        flags: ("-fms-extensions", None),
    },
    ORDERS,
    Acceptance { name: "aarch64_orders_lse", target_flags: "-march=armv8.1-a", ..ORDERS },
    Acceptance {
        name: "hexagon_selftest",
        family: Family::Hexagon,
        source: "hexagon/selftest",
        target_flags: "",
        flags: ("", None),
    },
    Acceptance {
        name: "hexagon_lowering",
        family: Family::Hexagon,
        source: "acceptance/hexagon_lowering",
        target_flags: "",
        flags: ("", None),
    },
];

pub(super) fn of(target: &Target) -> impl Iterator<Item = &'static Acceptance> {
    ALL.iter().filter(|program| program.family == target.family)
}

impl Acceptance {
    pub(super) fn check(&self, build: &Build) -> Result<()> {
        let build =
            build.for_target(&format!("{} {}", build.target, self.target_flags).parse()?)?;
        let (cache, source) = (Cache::shared()?, workspace::data(self.source));
        let compile = |build: &Build, flags: &str| {
            let unit = Unit::new(source.with_extension("c"), flags.split_whitespace());
            build.object(&cache, &unit, &build.folder("cases", self.name)?)
        };
        let mut objects = vec![compile(&build, self.flags.0)?];
        let clang = Build::clang(&build.target, build.level)?;
        if let Some((clang, flags)) = clang.as_ref().zip(self.flags.1) {
            objects.push(compile(clang, flags)?);
        }
        // Code that functions share for size belongs to none of them.
        if let Some(clang) =
            clang.filter(|it| self.family == Family::AArch64 && it.level != Level::Os)
        {
            let flags = format!("{} {}", self.flags.0, orders::clang_flags(clang.level));
            orders::compare(&objects[0], &compile(&clang, &flags)?)?;
        }
        let path = build.folder("cases", self.name)?.join("program");
        let mut emulator = Program::new(&build.target, objects, path).emulated(&[])?;
        let output = emulator.capture()?;

        // The program checks itself, but only its lines show which part is wrong.
        let printed = String::from_utf8_lossy(&output.stdout);
        let expected = fs::read_to_string(source.with_extension("out")).unwrap_or_default();
        let pairs = printed.lines().zip(expected.lines());
        let wrong: Vec<_> = pairs.filter(|(a, b)| a != b).map(|(line, _)| line).collect();
        if let [first, ..] = wrong[..] {
            bail!("{} lines differ, from `{first}` on: {}", wrong.len(), spelling(&emulator));
        }
        let (status, last) = (output.status, printed.lines().last().unwrap_or_default());
        let is_whole = printed.len() >= expected.len();
        ensure!(status.success() && is_whole, "{status} after `{last}`: {}", spelling(&emulator));
        Ok(())
    }
}
