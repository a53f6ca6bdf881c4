//! The options that choose what a task builds, and with which `tombolo`.

use std::path::PathBuf;

use anyhow::Result;

use super::{Build, Level, Target, Tombolo};

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// Targets, separated by commas; each may have flags: 'j2,sh2eb-elf -ml'
    #[arg(short, long = "target", value_delimiter = ',')]
    targets: Vec<Target>,

    /// Optimisation levels: -O2, or -O0,2,s
    #[arg(short = 'O', value_delimiter = ',')]
    levels: Vec<Level>,

    /// More flags for `tombolo cc`: --cflags='-mllvm -inline-threshold=100'
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    cflags: String,

    /// Have clang optimise nothing, and Tombolo's mid-end do it
    #[arg(long)]
    pub(crate) mid_end: bool,

    #[command(flatten)]
    pub(crate) binary: Binary,
}

#[derive(clap::Args)]
pub(crate) struct Binary {
    /// The cargo profile to build `tombolo` with [default: quick, or release to measure its speed]
    #[arg(long)]
    profile: Option<String>,

    /// Use this `tombolo` and build none [default: $TOMBOLO]
    #[arg(long, value_name = "FILE")]
    tombolo: Option<PathBuf>,
}

impl Binary {
    pub(crate) fn tombolo(&self, default_profile: &str) -> Result<Tombolo> {
        let prebuilt = self.tombolo.clone().or(std::env::var_os("TOMBOLO").map(PathBuf::from));
        match prebuilt {
            Some(path) => Tombolo::at(&path),
            None => Tombolo::build(self.profile.as_deref().unwrap_or(default_profile)),
        }
    }
}

impl Selection {
    pub(crate) fn targets(&self, defaults: &[&str]) -> Result<Vec<Target>> {
        if self.targets.is_empty() {
            return defaults.iter().map(|target| target.parse()).collect();
        }
        Ok(self.targets.clone())
    }

    /// The first level that was asked for, if any was.
    pub(crate) fn level_or(&self, default: Level) -> Level {
        self.levels.first().copied().unwrap_or(default)
    }

    pub(crate) fn build(&self, tombolo: &Tombolo, target: &Target, level: Level) -> Result<Build> {
        Ok(Build::ours(tombolo, target, level, &self.cflags)?.with_mid_end(self.mid_end))
    }

    /// Our compiler for each target at each level.
    pub(crate) fn builds(&self, tombolo: &Tombolo, default_targets: &[&str]) -> Result<Vec<Build>> {
        let all_levels = [Level::O0, Level::O2, Level::Os];
        // The mid-end does not run at -O0.
        let usual_levels = &all_levels[usize::from(self.mid_end)..];
        let levels = if self.levels.is_empty() { usual_levels } else { &self.levels[..] };
        let targets = self.targets(default_targets)?;
        let pairs = targets.iter().flat_map(|it| levels.iter().map(move |&level| (it, level)));
        pairs.map(|(target, level)| self.build(tombolo, target, level)).collect()
    }
}
