//! What the benchmark measures, and the goal for each figure.

use anyhow::Result;

use self::Part::{As, Bytes, Cycles, Speed, Stress, Threads, Unoptimized};
use crate::harness::{Selection, Target};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Part {
    /// Cycles of each whole program at -O2, by sh-elf-run and by J2's timing; on Linux, instructions
    Cycles,
    /// Code and data of each library at -Os
    Bytes,
    /// CPU time and peak memory at -O2 beside llc-19, after opt-19 with --mid-end
    Speed,
    /// The same at -O0
    Unoptimized,
    /// The time that passes with two threads, beside that with one
    Threads,
    /// How the CPU time grows with each shape of `cargo xtask stress`
    Stress,
    /// The CPU time of `as` and `dis`, beside that of binutils; only for SuperH
    As,
}

impl Part {
    pub(super) const ALL: [Self; 7] = [Cycles, Bytes, Speed, Unoptimized, Threads, Stress, As];

    pub(super) fn is_timed(self) -> bool {
        !matches!(self, Cycles | Bytes)
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Cycles => "Cycles or instructions at -O2, against GCC or clang",
            Bytes => "Bytes at -Os, against GCC or clang",
            Speed => "Compile time at -O2, against LLVM",
            Unoptimized => "Compile time at -O0, against LLVM",
            Threads => "Time on two threads, against one",
            Stress => "Worst compile time at ten times the size, against the time allowed",
            As => "Time to assemble, against GNU as",
        }
    }
}

/// One way to compile some libraries.
pub(super) struct Case {
    pub(super) target: Target,
    /// None means the corpus.
    pub(super) libraries: Vec<String>,
    pub(super) mid_end: bool,
    /// Each with the highest ratio that meets its goal.
    pub(super) parts: Vec<(Part, Option<f64>)>,
}

impl Case {
    pub(super) fn name(&self) -> String {
        let mid_end = self.mid_end.then(|| "mid-end".into());
        let words = [self.target.to_string()].into_iter().chain(self.libraries.clone());
        Vec::from_iter(words.chain(mid_end)).join(", ")
    }
}

type Goals = &'static [(Part, f64)];

const BESIDE_CLANG: Goals =
    &[(Cycles, 1.2), (Bytes, 1.2), (Speed, 0.1), (Unoptimized, 0.125), (Stress, 1.0)];

/// The target, the group of libraries, whether the mid-end optimises, and the goals.
const SUITE: &[(&str, Option<&str>, bool, Goals)] = &[
    ("sh2eb-elf", None, false, &[(Cycles, 0.92), (Bytes, 0.98), (As, 1.0)]),
    ("sh2eb-elf", Some("held-out"), false, &[(Cycles, 1.0), (Bytes, 1.0)]),
    ("sh2eb-elf", None, true, &[(Cycles, 1.15), (Speed, 0.125)]),
    ("sh4-elf", Some("floats"), false, &[(Cycles, 1.0)]),
    ("j2", None, false, &[(Speed, 0.1), (Unoptimized, 0.125), (Threads, 1.0 / 1.5), (Stress, 1.0)]),
    ("armv7-linux-gnueabihf", None, false, BESIDE_CLANG),
    ("aarch64-linux-gnu", None, false, BESIDE_CLANG),
    ("hexagon", None, false, &[(Cycles, 1.5), (Bytes, 1.4), (Speed, 0.2), (Stress, 1.0)]),
];

/// The whole suite, or one case for each target if the arguments choose anything.
pub(super) fn cases(selection: &Selection, libraries: &[String]) -> Result<Vec<Case>> {
    let mid_end = selection.mid_end;
    if selection.targets(&[])?.is_empty() && libraries.is_empty() && !mid_end {
        return SUITE
            .iter()
            .map(|&(target, group, mid_end, goals)| {
                let libraries = Vec::from_iter(group.map(String::from));
                let parts = goals.iter().map(|&(part, goal)| (part, Some(goal))).collect();
                Ok(Case { target: target.parse()?, libraries, mid_end, parts })
            })
            .collect();
    }
    let case = |target: Target| {
        let applies = |part: &Part| *part != As || target.is_superh();
        let parts = Part::ALL.into_iter().filter(applies).map(|part| (part, None)).collect();
        Case { target, libraries: libraries.to_vec(), mid_end, parts }
    };
    Ok(selection.targets(&["sh2eb-elf"])?.into_iter().map(case).collect())
}
