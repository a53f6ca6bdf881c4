//! Reads a command line in GCC's form.

use std::fs;
use std::path::{Path, PathBuf};

use crate::flag_tables::{self as tables, TAKES_VALUE};
use crate::platform::Platform;
use crate::{Addressing, CodeOptions, Error, Level};

/// Far more response files than a build uses, and so a sign that one includes itself.
const MOST_RESPONSE_FILES: usize = 1000;

/// The last step to take. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// `-M`, `-MM`
    Dependencies,
    /// `-E`
    Preprocess,
    /// `-fsyntax-only`
    Check,
    /// `-S`
    Assembly,
    /// `-c`
    Object,
    #[default]
    Link,
}

/// Where `-save-temps` keeps the preprocessed text and the assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Temporaries {
    #[default]
    Nowhere,
    BesideOutput,
    InWorkingFolder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Header,
    PreprocessedC,
    Assembly,
    AssemblyWithMacros,
    LlvmIr,
}

impl Language {
    /// Each language with its name for `-x` and its extensions.
    const ALL: [(Self, &str, &[&str]); 6] = [
        (Self::C, "c", &["c"]),
        (Self::Header, "c-header", &["h"]),
        (Self::PreprocessedC, "cpp-output", &["i"]),
        (Self::Assembly, "assembler", &["s"]),
        (Self::AssemblyWithMacros, "assembler-with-cpp", &["S", "sx"]),
        (Self::LlvmIr, "ir", &["ll"]),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    fn named(name: &str) -> Result<Option<Self>, Error> {
        match Self::ALL.iter().find(|row| row.1 == name) {
            Some(row) => Ok(Some(row.0)),
            None if name == "none" => Ok(None),
            None => Err(Error::Usage(format!("`-x {name}`: the languages are C and assembly"))),
        }
    }

    /// `None` is a file for the linker.
    fn of(path: &str) -> Result<Option<Self>, Error> {
        let extension = Path::new(path).extension().and_then(|it| it.to_str()).unwrap_or_default();
        if ["cc", "cp", "cpp", "CPP", "cxx", "c++", "C", "ii", "m", "mm"].contains(&extension) {
            return Err(Error::Usage(format!("{path}: the languages are C and assembly")));
        }
        Ok(Self::ALL.iter().find(|row| row.2.contains(&extension)).map(|row| row.0))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    pub(crate) path: String,
    pub(crate) language: Language,
}

/// Something whose place on the linker's command line matters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Source(Source),
    LinkerFile(String),
    LinkerFlag(String),
}

/// One command line of the C compiler, read and checked.
#[derive(Debug, Default)]
pub struct Invocation {
    pub(crate) platform: Platform,
    pub(crate) code: CodeOptions,
    pub(crate) stage: Stage,
    pub(crate) inputs: Vec<Input>,
    pub(crate) output: Option<PathBuf>,
    /// A flag that asks for a fact instead of a compilation, such as `-dumpmachine`.
    pub(crate) query: Option<String>,
    /// The `-O` flag for clang.
    pub(crate) clang_level: Option<&'static str>,
    pub(crate) clang_flags: Vec<String>,
    /// What every call of GCC is given.
    pub(crate) gcc_flags: Vec<String>,
    pub(crate) sysroot: Option<PathBuf>,
    pub(crate) no_library_headers: bool,
    pub(crate) no_compiler_headers: bool,
    pub(crate) emit_llvm: bool,
    pub(crate) verbose: bool,
    /// `-mtas`
    pub(crate) test_and_set: bool,
    /// `-Wa,--noexecstack`
    pub(crate) marks_stack: bool,
    pub(crate) temporaries: Temporaries,
    /// The whole command line, with its response files expanded.
    pub(crate) words: Vec<String>,
}

impl Invocation {
    /// Reads the words after the program's name. It opens response files and no others.
    pub fn parse(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let mut invocation = Self::default();
        invocation.code.target = "j2".into();
        let mut assembler_options = Vec::new();
        let mut language = None;

        invocation.words = expand_response_files(words.into_iter().map(Into::into).collect())?;
        let mut words = invocation.words.clone().into_iter();
        while let Some(word) = words.next() {
            if word == "-" || !word.starts_with('-') {
                invocation.add_file(word, language)?;
                continue;
            }
            let missing = || Error::Usage(format!("`{word}` needs a value"));
            let value = TAKES_VALUE.contains(&word).then(|| words.next().ok_or_else(missing));
            let flag = Flag { value: value.transpose()?, word };
            if let Some(name) = flag.value_of("-x") {
                language = Language::named(name)?;
            } else if let Some(options) = flag.value_of("-Wa,") {
                assembler_options.extend(options.split(',').map(String::from));
            } else if flag.word == "-Xassembler" {
                assembler_options.extend(flag.value);
            } else if !invocation.take_own_flag(&flag) {
                invocation.pass_on(flag)?;
            }
        }

        invocation.code.assembly = invocation.stage == Stage::Assembly;
        invocation.choose_platform()?;
        invocation.take_assembler_options(assembler_options)?;
        invocation.check()?;
        Ok(invocation)
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => Some(source),
            _ => None,
        })
    }

    pub(crate) fn has_clang_flag(&self, flag: &str) -> bool {
        self.clang_flags.iter().any(|it| it == flag)
    }

    /// What the last of `-fFEATURE` and `-fno-FEATURE` says, if there is either.
    pub(crate) fn enables(&self, feature: &str, by_default: bool) -> bool {
        let mut names = self.clang_flags.iter().rev().filter_map(|flag| flag.strip_prefix("-f"));
        let last = names.find(|name| name.trim_start_matches("no-") == feature);
        last.map_or(by_default, |name| name == feature)
    }

    /// Settles the target, and the options whose defaults depend on it.
    fn choose_platform(&mut self) -> Result<(), Error> {
        self.platform = Platform::new(&self.code.target, &self.code.machine_flags)?;
        let mut has_unwind_tables = false;
        if let Platform::Known(known) = self.platform {
            (self.code.target, self.code.addressing) = (known.name().into(), known.addressing);
            has_unwind_tables = known.has_unwind_tables;
        }
        let chosen = self.clang_flags.iter().rev().find_map(|flag| match flag.as_str() {
            "-fpic" | "-fPIC" => Some(Addressing::Pic),
            "-fpie" | "-fPIE" => Some(Addressing::Pie),
            "-fno-pic" | "-fno-PIC" | "-fno-pie" | "-fno-PIE" => Some(Addressing::Fixed),
            _ => None,
        });
        self.code.addressing = chosen.unwrap_or(self.code.addressing);
        self.code.unwind_tables = self.enables("asynchronous-unwind-tables", has_unwind_tables)
            || self.enables("unwind-tables", false)
            || self.enables("exceptions", false);
        Ok(())
    }

    fn add_file(&mut self, path: String, language: Option<Language>) -> Result<(), Error> {
        let language = match language {
            None if path == "-" => Some(Language::C),
            None => Language::of(&path)?,
            chosen => chosen,
        };
        self.inputs.push(match language {
            Some(language) => Input::Source(Source { path, language }),
            None => Input::LinkerFile(path),
        });
        Ok(())
    }

    /// Acts on a flag that means something to the driver, and says whether nobody else needs it.
    fn take_own_flag(&mut self, flag: &Flag) -> bool {
        match flag.word.as_str() {
            "-c" => self.stop_at(Stage::Object),
            "-S" => self.stop_at(Stage::Assembly),
            "-fsyntax-only" => self.stop_at(Stage::Check),
            "-E" => self.stop_at(Stage::Preprocess),
            "-emit-llvm" => self.emit_llvm = true,
            "-mtas" => self.test_and_set = true,
            "-mno-tas" => self.test_and_set = false,
            "-save-temps" | "--save-temps" | "-save-temps=obj" => {
                self.temporaries = Temporaries::BesideOutput;
            }
            "-save-temps=cwd" => self.temporaries = Temporaries::InWorkingFolder,
            "-v" | "--verbose" => self.verbose = true,
            "-nostdinc" => (self.no_library_headers, self.no_compiler_headers) = (true, true),
            "-nostdlibinc" => self.no_library_headers = true,
            "-nobuiltininc" => self.no_compiler_headers = true,
            "-ffunction-sections" => self.code.function_sections = true,
            "-fno-function-sections" => self.code.function_sections = false,
            "-fdata-sections" => self.code.data_sections = true,
            "-fno-data-sections" => self.code.data_sections = false,
            "-O0" => self.optimise(Level::None, "-O0"),
            "-O" | "-O1" | "-Og" => self.optimise(Level::Speed, "-O1"),
            "-O2" => self.optimise(Level::Speed, "-O2"),
            "-Os" => self.optimise(Level::Size, "-Os"),
            "-Oz" => self.optimise(Level::Size, "-Oz"),
            "-Ofast" => {
                self.optimise(Level::Speed, "-O3");
                self.clang_flags.push("-ffast-math".into());
            }
            _ if flag.value_of("-O").is_some_and(|it| it.parse::<u32>().is_ok()) => {
                self.optimise(Level::Speed, "-O3");
            }
            word if tables::QUERIES.contains(word) => self.query = Some(word.into()),
            _ => return self.take_own_setting(flag),
        }
        true
    }

    fn take_own_setting(&mut self, flag: &Flag) -> bool {
        if let Some(target) = flag.long_value_of("--target").or(flag.long_value_of("-target")) {
            self.code.target = target.into();
        } else if let Some(folder) = flag.long_value_of("--sysroot") {
            self.sysroot = Some(folder.into());
            self.gcc_flags.push(format!("--sysroot={folder}"));
        } else if let Some(path) = flag.value_of("-o") {
            self.output = Some(path.into());
        } else {
            return false;
        }
        true
    }

    /// Hands a flag to the program that it is meant for.
    fn pass_on(&mut self, flag: Flag) -> Result<(), Error> {
        let word = flag.word.as_str();
        if tables::UNSUPPORTED.contains(word) {
            return Err(Error::UnsupportedFlag(flag.word));
        } else if tables::is_ignored(word) {
            // Nobody needs it.
        } else if tables::GCC_SETUP.contains(word) {
            self.gcc_flags.extend(flag.words());
        } else if tables::LINKER.contains(word) && word != "-undef" {
            self.inputs.extend(flag.words().map(Input::LinkerFlag));
        } else if word.starts_with("-ffixed-")
            || word.starts_with("-m") && !["-mllvm", "-mms-bitfields"].contains(&word)
        {
            self.code.machine_flags.push(flag.word);
        } else {
            self.note_clang_flag(&flag);
            self.clang_flags.extend(flag.words());
        }
        Ok(())
    }

    /// Some of clang's flags matter to later steps too.
    fn note_clang_flag(&mut self, flag: &Flag) {
        match flag.word.as_str() {
            "-M" | "-MM" => self.stop_at(Stage::Dependencies),
            "-pthread" => self.inputs.push(Input::LinkerFlag(flag.word.clone())),
            _ => self.code.include_folders.extend(flag.value_of("-I").map(PathBuf::from)),
        }
    }

    fn take_assembler_options(&mut self, options: Vec<String>) -> Result<(), Error> {
        let mut options = options.into_iter();
        while let Some(word) = options.next() {
            let takes_value = ["-I", "--defsym"].contains(&word.as_str());
            let option = Flag { value: takes_value.then(|| options.next()).flatten(), word };
            if let Some(folder) = option.value_of("-I") {
                self.code.include_folders.push(folder.into());
            } else if let Some(definition) = option.long_value_of("--defsym") {
                self.code.assembler_symbols.push(definition.into());
            } else if option.word == "--noexecstack" {
                self.marks_stack = true;
            } else if let Some(order @ ("little" | "big")) =
                option.word.strip_prefix('-').map(|it| it.trim_start_matches('-'))
            {
                if self.platform.is_little_endian() != (order == "little") {
                    let flag = &option.word;
                    return Err(Error::Usage(format!(
                        "`-Wa,{flag}` is not the target's byte order"
                    )));
                }
            } else if !tables::IGNORED_BY_ASSEMBLER.contains(&option.word) {
                return Err(Error::UnsupportedFlag(format!("-Wa,{}", option.word)));
            }
        }
        Ok(())
    }

    fn stop_at(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
    }

    fn optimise(&mut self, level: Level, clang_level: &'static str) {
        (self.code.level, self.clang_level) = (level, Some(clang_level));
    }

    fn check(&self) -> Result<(), Error> {
        let writes_each = matches!(self.stage, Stage::Preprocess | Stage::Assembly | Stage::Object);
        let has_header = self.sources().any(|source| source.language == Language::Header);
        let complaint = if self.query.is_some() || self.verbose && self.inputs.is_empty() {
            return Ok(());
        } else if self.inputs.is_empty() || self.stage != Stage::Link && !self.has_files() {
            "no input files"
        } else if writes_each && self.output.is_some() && self.sources().count() > 1 {
            "`-o` cannot be used with `-c`, `-S` or `-E` and several source files"
        } else if self.emit_llvm && self.stage > Stage::Assembly {
            "`-emit-llvm` writes IR text, and so needs `-S`"
        } else if has_header && self.stage > Stage::Check {
            "precompiled headers are not supported"
        } else {
            return Ok(());
        };
        Err(Error::Usage(complaint.into()))
    }

    fn has_files(&self) -> bool {
        self.inputs.iter().any(|input| !matches!(input, Input::LinkerFlag(_)))
    }
}

/// A flag, with the following word if that belongs to it.
struct Flag {
    word: String,
    value: Option<String>,
}

impl Flag {
    /// The value of `-I dir` or `-Idir`.
    fn value_of(&self, name: &str) -> Option<&str> {
        match &self.value {
            Some(value) => (self.word == name).then_some(value),
            None => self.word.strip_prefix(name),
        }
    }

    /// The value of `--name value` or `--name=value`.
    fn long_value_of(&self, name: &str) -> Option<&str> {
        let value = self.value_of(name)?;
        if self.value.is_some() { Some(value) } else { value.strip_prefix('=') }
    }

    fn words(self) -> impl Iterator<Item = String> {
        std::iter::once(self.word).chain(self.value)
    }
}

/// Replaces each `@FILE` by the words in that file, which may name further files.
fn expand_response_files(mut pending: Vec<String>) -> Result<Vec<String>, Error> {
    let (mut words, mut files_read) = (Vec::new(), 0);
    pending.reverse();
    while let Some(word) = pending.pop() {
        let Some(path) = word.strip_prefix('@') else {
            words.push(word);
            continue;
        };
        files_read += 1;
        if files_read > MOST_RESPONSE_FILES {
            return Err(Error::Usage(format!("the response file {path} includes itself")));
        }
        let text = fs::read_to_string(path).map_err(Error::io("read", Path::new(path)))?;
        let contents = shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', "\n"))
            .ok_or_else(|| Error::Usage(format!("{path}: a quotation is not closed")))?;
        pending.extend(contents.into_iter().rev());
    }
    Ok(words)
}

#[cfg(test)]
mod tests;
