//! From the files on a command line to a linked program, for `run` and `link`.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use tombolo_driver::Invocation;
use tombolo_elf::Code;
use tombolo_link::{Linker, Program};
use tombolo_runtime::Runtime;
use tombolo_superh_isa::Variant;
use tombolo_target::ByteOrder;

use crate::backend::{self, Emit, Language, Level, Options};
use crate::commands::{assemble, cc};
use crate::files::{self, Source};
use crate::target::TargetArguments;

pub(crate) const ELF_MAGIC: &[u8] = b"\x7fELF";
const ARCHIVE_MAGIC: &[u8] = b"!<";

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Sources (.tir .ll .c .s .S), objects and archives
    #[arg(required = true, value_name = "FILE")]
    pub(crate) paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) target: TargetArguments,

    /// What to optimise the sources for
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "level")]
    level: Level,

    /// Also look for included files here
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,

    /// Define a macro for the C preprocessor
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    macros: Vec<String>,
}

/// The inputs that need no compiler, read. Each of the others is `None`.
pub(crate) type Binaries = Vec<Option<Vec<u8>>>;

impl Inputs {
    pub(crate) fn read_binaries(&self) -> Result<Binaries> {
        let read = |path: &PathBuf| match extension(path) {
            Some("c" | "s" | "S") => Ok(None),
            Some(_) if Language::of(path).is_ok() => Ok(None),
            _ => read_binary(path).map(Some),
        };
        self.paths.iter().map(read).collect()
    }

    /// The variant to link for. Unless told otherwise, that is J2 in the first object's byte order.
    pub(crate) fn choose_variant(&mut self, binaries: &Binaries) -> Result<Variant> {
        let j2 = Variant::default();
        let first_object = binaries.iter().flatten().find_map(|bytes| Code::read(bytes, &j2).ok());
        if self.target.is_default()
            && first_object.is_some_and(|object| object.byte_order() == ByteOrder::Little)
        {
            self.target = TargetArguments::new("j2el", &[]);
        }
        self.target.variant()
    }

    /// A linker that holds every input, with the sources compiled.
    pub(crate) fn linker<'a>(
        &self,
        variant: &'a Variant,
        binaries: Binaries,
    ) -> Result<Linker<'a>> {
        let mut linker = Linker::new(variant);
        for (path, binary) in self.paths.iter().zip(binaries) {
            let bytes = binary.map_or_else(|| self.compile(path, variant), Ok)?;
            linker.add(&path.display().to_string(), &bytes)?;
        }
        Ok(linker)
    }

    /// The runtime is always optimised, so that its share of the cycles does not depend on `-O`.
    pub(crate) fn link(&self, linker: Linker<'_>, runtime: &mut Runtime) -> Result<Program> {
        let options = Options {
            level: Level::Speed,
            threads: Some(NonZeroUsize::MIN),
            function_sections: true,
            data_sections: true,
            ..self.options(Language::Tombolo)
        };
        runtime.link(linker, |name, text| {
            backend::compile(&Source::new(name, text.into()), Language::Tombolo, &options)
        })
    }

    fn options(&self, language: Language) -> Options {
        Options {
            target: self.target.clone(),
            level: self.level,
            mid_end: language == Language::Tombolo,
            threads: None,
            emit: Emit::Object,
            function_sections: false,
            data_sections: false,
            addressing: tombolo::Addressing::Fixed,
            unwind_tables: false,
        }
    }

    fn compile(&self, path: &Path, variant: &Variant) -> Result<Vec<u8>> {
        match extension(path) {
            Some("c" | "S") => self.compile_with_driver(path),
            Some("s") => {
                let (name, source) = (path.display().to_string(), files::read_input(path)?);
                assemble::assemble(&name, &source, variant, &self.include_folders, &[])
            }
            _ => {
                let language = Language::of(path)?;
                backend::compile(&Source::read(path)?, language, &self.options(language))
            }
        }
    }

    fn compile_with_driver(&self, path: &Path) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let object = folder.path().join("object.o");
        let level = self.level.to_possible_value().expect("every level has a name");
        let mut words =
            vec![format!("--target={}", self.target.name()), format!("-O{}", level.get_name())];
        words.extend(self.target.flags());
        words.extend(self.include_folders.iter().map(|folder| format!("-I{}", folder.display())));
        words.extend(self.macros.iter().map(|definition| format!("-D{definition}")));
        words.extend(["-c".into(), path.display().to_string(), format!("-o{}", object.display())]);
        Invocation::parse(words)?.run(&cc::Tombolo)?;
        files::read_input(&object)
    }
}

fn read_binary(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read_input(path)?;
    ensure!(
        bytes.starts_with(ELF_MAGIC) || bytes.starts_with(ARCHIVE_MAGIC),
        "{}: not an ELF object or an archive, and a source's name ends in .tir, .ll, .c, .s or .S",
        path.display()
    );
    Ok(bytes)
}

fn extension(path: &Path) -> Option<&str> {
    path.extension().and_then(OsStr::to_str)
}
