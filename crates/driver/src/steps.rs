//! Carries out a command line: each source file through as many steps as were asked for, and
//! then the link.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::arguments::{Input, Language, Source, Stage, Temporaries};
use crate::gcc::Library;
use crate::{CodeOptions, Error, Host, Invocation, files, queries, tool};

impl Invocation {
    /// Does what the command line asks. Messages from clang and GCC go straight to standard error.
    pub fn run<H: Host>(&self, host: &H) -> Result<(), H::Error> {
        if self.verbose {
            tool::warn(&self.banner());
        }
        if let Some(query) = &self.query {
            return host.write(Path::new("-"), &queries::answer(self, query)?);
        }
        let with_specs = self.with_specs()?;
        let steps = Steps {
            invocation: with_specs.as_ref().unwrap_or(self),
            host,
            library: OnceCell::new(),
        };
        match self.stage {
            Stage::Link if self.inputs.is_empty() => Ok(()),
            Stage::Link => steps.link(),
            _ => steps.translate_each(),
        }
    }
}

struct Steps<'a, H> {
    invocation: &'a Invocation,
    host: &'a H,
    /// Asked of GCC once, and only if the preprocessor runs.
    library: OnceCell<Result<Library, Error>>,
}

impl<H: Host> Steps<'_, H> {
    fn translate_each(&self) -> Result<(), H::Error> {
        for input in &self.invocation.inputs {
            match input {
                Input::Source(source) => {
                    let output = self.output_for(source);
                    if let Some(bytes) = self.translate(source, &output)? {
                        self.host.write(&output, &bytes)?;
                    }
                }
                Input::LinkerFile(path) => {
                    fs::metadata(path).map_err(Error::io("read", path.as_ref()))?;
                    tool::warn(&format!(
                        "tombolo: warning: {path} is unused, as nothing is linked"
                    ));
                }
                Input::LinkerFlag(_) => {}
            }
        }
        Ok(())
    }

    fn output_for(&self, source: &Source) -> PathBuf {
        let extension = match self.invocation.stage {
            _ if let Some(output) = &self.invocation.output => return output.clone(),
            Stage::Dependencies | Stage::Preprocess | Stage::Check => return "-".into(),
            Stage::Assembly if source.language == Language::AssemblyWithMacros => {
                return "-".into();
            }
            Stage::Assembly if self.invocation.emit_llvm => "ll",
            Stage::Assembly => "s",
            Stage::Object | Stage::Link => "o",
        };
        Path::new(Path::new(&source.path).file_name().unwrap_or_default()).with_extension(extension)
    }

    /// Takes `source` as far as the stage says. `None` means that there is nothing to write.
    fn translate(&self, source: &Source, output: &Path) -> Result<Option<Vec<u8>>, H::Error> {
        let Invocation { stage, code, emit_llvm, .. } = self.invocation;
        let name = if source.path == "-" { "<stdin>" } else { &source.path };
        let clang = |action: &[&str]| self.clang(source, action, output);
        let read = || self.host.read(source.path.as_ref());
        let bytes = match (source.language, *stage) {
            (Language::Assembly, stage) if stage < Stage::Object => return Ok(None),
            (Language::LlvmIr, stage) if stage < Stage::Assembly => return Ok(None),
            (Language::Assembly, _) => self.assemble(name, read()?)?,
            (Language::LlvmIr, _) => self.host.compile(name, read()?, code)?,
            (Language::AssemblyWithMacros, Stage::Check) => {
                return Ok(clang(&["-E"]).map(|_| None)?);
            }
            (_, Stage::Check) => return Ok(clang(&["-fsyntax-only"]).map(|_| None)?),
            (_, Stage::Dependencies | Stage::Preprocess)
            | (Language::AssemblyWithMacros, Stage::Assembly) => clang(&["-E"])?,
            (Language::AssemblyWithMacros, _) => self.assemble(name, clang(&["-E"])?)?,
            _ if *emit_llvm => clang(&["-S", "-emit-llvm"])?,
            _ => {
                let (name, ir) = (format!("{name} (as IR)"), clang(&["-S", "-emit-llvm"])?);
                self.save_temporaries(source, output, &name, &ir)?;
                self.host.compile(&name, ir, code)?
            }
        };
        Ok(Some(bytes))
    }

    fn assemble(&self, name: &str, mut text: Vec<u8>) -> Result<Vec<u8>, H::Error> {
        if self.invocation.marks_stack {
            text.extend(b"\n.section .note.GNU-stack,\"\",%progbits\n");
        }
        self.host.assemble(name, text, &self.invocation.code)
    }

    /// Writes the files that GCC would have made on its way, if `-save-temps` asks for them.
    fn save_temporaries(
        &self,
        source: &Source,
        output: &Path,
        name: &str,
        ir: &[u8],
    ) -> Result<(), H::Error> {
        let Invocation { temporaries, stage, code, .. } = self.invocation;
        let own_name = PathBuf::from(files::name(source.path.as_ref()));
        let base = match temporaries {
            Temporaries::Nowhere => return Ok(()),
            _ if source.path == "-" => return Ok(()),
            Temporaries::BesideOutput if *stage == Stage::Link => output.with_file_name(own_name),
            Temporaries::BesideOutput if !output.starts_with("/dev") && output != "-" => {
                output.into()
            }
            _ => own_name,
        };
        if source.language == Language::C {
            self.host
                .write(&base.with_extension("i"), &self.clang(source, &["-E", "-w"], output)?)?;
        }
        let assembly =
            self.host.compile(name, ir.into(), &CodeOptions { assembly: true, ..code.clone() })?;
        self.host.write(&base.with_extension("s"), &assembly)
    }

    /// Runs the front end and gives what it wrote. It names `output` in dependency files.
    fn clang(&self, source: &Source, action: &[&str], output: &Path) -> Result<Vec<u8>, Error> {
        let invocation = self.invocation;
        // Freestanding C needs no GCC, so a missing one is mentioned only on failure.
        let has_includes = source.language != Language::PreprocessedC;
        let found = has_includes.then(|| self.library.get_or_init(|| invocation.library()));
        let (library, missing_gcc) = match found {
            None => (None, None),
            Some(Ok(library)) => (Some(library), None),
            Some(Err(error @ Error::MissingTool { .. })) => (None, Some(error)),
            Some(Err(error)) => return Err(Error::ToolFailed(error.to_string())),
        };

        let mut command = invocation.clang(library, output)?;
        command.args(action).args(["-x", source.language.name(), &source.path]);
        command.stdin(Stdio::inherit()).stderr(Stdio::inherit());
        let result = tool::run(&mut command, invocation.verbose)?;
        match result.status.code() {
            Some(0) => Ok(result.stdout),
            Some(1) => {
                if let Some(error) = missing_gcc {
                    tool::warn(&format!(
                        "tombolo: note: only the built-in headers were searched: {error}"
                    ));
                }
                Err(Error::Rejected)
            }
            _ => Err(Error::ToolFailed(format!("the C front end failed ({})", result.status))),
        }
    }

    fn link(&self) -> Result<(), H::Error> {
        let invocation = self.invocation;
        let output = invocation.output.as_deref().unwrap_or(Path::new("a.out"));
        let scratch = files::scratch()?;
        let mut gcc = invocation.gcc()?;
        for (index, input) in invocation.inputs.iter().enumerate() {
            match input {
                Input::LinkerFile(word) | Input::LinkerFlag(word) => gcc.arg(word),
                Input::Source(source) => {
                    let stem = Path::new(&source.path).file_stem().unwrap_or_default();
                    let object = scratch.path().join(format!("{index}-{}.o", stem.display()));
                    let bytes = self.translate(source, output)?.unwrap_or_default();
                    files::write(&object, bytes)?;
                    gcc.arg(object)
                }
            };
        }

        // A failing linker deletes its output, so it is not given the real one.
        let linked = scratch.path().join(output.file_name().unwrap_or("a.out".as_ref()));
        gcc.args(invocation.verbose.then_some("-v")).arg("-o").arg(&linked);
        tool::succeed(gcc.stdout(Stdio::inherit()).stderr(Stdio::inherit()), invocation.verbose)?;
        // With a flag such as `-Wl,--version` it writes nothing.
        let Ok(metadata) = fs::metadata(&linked) else { return Ok(()) };
        self.host.write(output, &self.host.read(&linked)?)?;
        if output.is_file() {
            fs::set_permissions(output, metadata.permissions())
                .map_err(Error::io("write", output))?;
        }
        Ok(())
    }
}
