//! Checks what clang writes for real programs.

use std::fs;

use anyhow::Result;
use rayon::prelude::*;

use super::reference::{Isa, Reference};
use super::{Arguments, objects};
use crate::harness::{Cache, Report, Unit};
use crate::process::{Run, spelling};
use crate::{libraries, tools};

impl<T: Isa> Reference<T> {
    /// Each source assembles to llvm-mc's object, and that is listed as llvm-objdump lists it.
    pub(super) fn check_compiled(&self, arguments: &Arguments) -> Result<()> {
        self.for_compiled(arguments, |name, source| self.check_source(name, source, self))
    }

    /// The same for one source, whose object `lister` lists.
    pub(super) fn check_source(&self, name: &str, source: &str, lister: &Self) -> Result<()> {
        let ours = self.path(&format!("{name}-ours.o"))?;
        let theirs = self.accepted_object(name, source)?;
        fs::write(&ours, self.our_object(source)?)?;
        self.same_lines(name, &objects::describe(&ours)?, &objects::describe(&theirs)?)?;
        self.same_lines(name, &lister.our_listing(&theirs)?, &lister.their_listing(&theirs)?)
    }

    /// Calls `check` with a name and clang's assembly, for each source at each level.
    pub(super) fn for_compiled(
        &self,
        arguments: &Arguments,
        check: impl Fn(&str, &str) -> Result<()> + Sync,
    ) -> Result<()> {
        let levels = if arguments.quick { &["-O2"][..] } else { &["-O0", "-O2", "-Os"] };
        let (cache, units) = (Cache::shared()?, units(arguments)?);
        let jobs =
            Vec::from_iter(units.iter().flat_map(|it| levels.iter().map(move |level| (it, level))));
        let report = Report::new(jobs.len())?;
        jobs.par_iter().for_each(|&(unit, level)| {
            let name = format!("{}{level}", unit.name);
            let source = self.assembly(&cache, unit, level, &arguments.cflags);
            report.record(&name, source.and_then(|source| check(&name, &source)));
        });
        print!("{}, compiled files: ", self.name);
        report.finish()
    }

    fn assembly(&self, cache: &Cache, unit: &Unit, level: &str, flags: &str) -> Result<String> {
        if unit.source.extension().is_some_and(|extension| extension == "s") {
            return Ok(fs::read_to_string(&unit.source)?);
        }
        let mut clang = tools::command("clang-19");
        clang.args(self.clang_flags.split_whitespace().chain(flags.split_whitespace()));
        clang.args(&unit.flags).args([level, "-w", "-S", "-o", "-"]).arg(&unit.source);
        cache.text((spelling(&clang), fs::read(&unit.source)?), || clang.text())
    }
}

fn units(arguments: &Arguments) -> Result<Vec<Unit>> {
    if !arguments.files.is_empty() {
        return Ok(arguments
            .files
            .iter()
            .map(|it| Unit::new(it.clone(), None::<String>))
            .collect());
    }
    let names = if arguments.quick { vec!["zlib".into(), "monocypher".into()] } else { vec![] };
    let mut units = Vec::new();
    for library in libraries::select(&names)? {
        let named = |unit: Unit| Unit { name: format!("{}-{}", library.name, unit.name), ..unit };
        units.extend(library.program()?.into_iter().map(named));
    }
    Ok(units)
}
