//! Tests that are files: text goes into a stage, and what comes out must be the `; check:` lines.
//!
//! ```text
//! ; A comment that says what the case shows.
//! func @f { … }
//! ; check: the first line of the output
//! ; check: the second
//! ```
//!
//! A run of `; check:` lines ends a case, so a file may hold many. Give a new case one empty
//! `; check:` line, and `cargo xtask bless` fills it in. That changes no other line, and a stage
//! that returns an error fails even then, unless its case says `; expect: error`.
//!
//! The test that calls [`run`] lives in `tests/filetests.rs`, where `bless` looks for it.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use tombolo_ir::{Module, Verifier, text};

/// The environment variable that makes [`run`] rewrite the `; check:` lines.
const BLESS: &str = "TOMBOLO_BLESS";
const CHECK: &str = "; check:";

/// What a stage makes of a case.
pub type Outcome = Result<String, Box<dyn Error>>;

/// One input of a filetest.
pub struct Case<'a> {
    text: &'a str,
    /// The file up to the end of the text.
    so_far: &'a str,
    checks: Vec<&'a str>,
}

impl<'a> Case<'a> {
    /// The input, comments included.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The rest of each of this case's lines that start with `; NAME:`.
    pub fn directives(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.text.lines().filter_map(move |line| directive(line, name))
    }

    /// The rest of the last line that starts with `; NAME:`, in this case or an earlier one.
    pub fn setting(&self, name: &str) -> Option<&'a str> {
        self.so_far.lines().rev().find_map(|line| directive(line, name))
    }

    /// The input as a verified module of the IR, for a target with pointers of four bytes. It may
    /// have what only passes write, such as words in place of pointers.
    pub fn module(&self) -> Result<Module, Box<dyn Error>> {
        let module = text::parse(self.text).map_err(|error| {
            format!("{error}, at `{}`", self.text[error.offset()..].lines().next().unwrap_or(""))
        })?;
        Verifier::new(4).legalized().module(&module)?;
        Ok(module)
    }

    fn first_line(&self) -> usize {
        let start = self.so_far.len() - self.text.trim_start().len();
        self.so_far[..start].lines().count() + 1
    }

    /// The lines that the checks should be.
    fn output(&self, stage: &impl Fn(&Case<'_>) -> Outcome) -> Result<Vec<String>, String> {
        let outcome = catch_unwind(AssertUnwindSafe(|| stage(self))).map_err(|_| "it panicked")?;
        let output = match (outcome, self.directives("expect").any(|it| it == "error")) {
            (Ok(output), false) => output,
            (Err(error), true) => error.to_string(),
            (Ok(output), true) => return Err(format!("expected an error, but got:\n{output}")),
            (Err(error), false) => return Err(error.to_string()),
        };
        let lines = output.lines().filter(|line| !line.trim().is_empty());
        let lines = lines.map(|line| format!("{CHECK} {}", line.trim_end().replace('\t', " ")));
        let lines: Vec<_> = lines.collect();
        Ok(if lines.is_empty() { vec![CHECK.to_owned()] } else { lines })
    }
}

/// Runs `stage` on every case of every file in `folder`, which is relative to the tested crate.
///
/// # Panics
/// If any case fails, after trying them all.
pub fn run(folder: impl AsRef<Path>, stage: impl Fn(&Case<'_>) -> Outcome) {
    let folder = folder.as_ref();
    let entries = fs::read_dir(folder).unwrap_or_else(|it| panic!("{}: {it}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a readable folder").path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    assert!(!paths.is_empty(), "{} holds no tests", folder.display());
    let mode = if std::env::var_os(BLESS).is_some() { Mode::Bless } else { Mode::Compare };
    let mut report = String::new();
    for path in paths {
        let old = fs::read_to_string(&path).unwrap_or_else(|it| panic!("{}: {it}", path.display()));
        let (new, failures) = run_file(&old, &stage, mode);
        if mode == Mode::Bless && new != old {
            fs::write(&path, new).unwrap_or_else(|it| panic!("{}: {it}", path.display()));
        }
        for (line, failure) in failures {
            writeln!(report, "{}:{line}: {failure}\n", path.display()).expect("room in a string");
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Compare,
    Bless,
}

/// The file with the checks that it should have, and the line and cause of each failure.
fn run_file(
    file: &str,
    stage: &impl Fn(&Case<'_>) -> Outcome,
    mode: Mode,
) -> (String, Vec<(usize, String)>) {
    let (mut rewritten, mut failures) = (String::new(), Vec::new());
    for case in cases(file) {
        let checks = match case.output(stage) {
            Ok(output) if mode == Mode::Bless || output == case.checks => output.join("\n"),
            outcome => {
                let failure = outcome.map_or_else(|it| it, |new| difference(&case.checks, &new));
                failures.push((case.first_line(), failure));
                case.checks.join("\n")
            }
        };
        rewritten += case.text;
        if !checks.is_empty() {
            rewritten.extend([if case.text.ends_with('\n') { "" } else { "\n" }, &checks, "\n"]);
        }
    }
    (rewritten, failures)
}

fn cases(file: &str) -> Vec<Case<'_>> {
    let file = file.trim_start_matches('\u{feff}');
    let is_check = |line: &&str| line.starts_with(CHECK);
    let mut lines = file.split_inclusive('\n').peekable();
    let (mut cases, mut start) = (Vec::new(), 0);
    while !file[start..].trim().is_empty() {
        let length: usize =
            std::iter::from_fn(|| lines.next_if(|line| !is_check(line))).map(str::len).sum();
        let checks: Vec<&str> = std::iter::from_fn(|| lines.next_if(is_check)).collect();
        let so_far = &file[..start + length];
        let text = &so_far[start..];
        start += length + checks.iter().map(|line| line.len()).sum::<usize>();
        cases.push(Case { text, so_far, checks: checks.into_iter().map(str::trim_end).collect() });
    }
    cases
}

fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let comment = line.trim_start().strip_prefix(';')?.trim_start();
    Some(comment.strip_prefix(name)?.strip_prefix(':')?.trim())
}

fn difference(old: &[&str], new: &[String]) -> String {
    let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    format!(
        "check {} differs. If this output is right, run `cargo xtask bless`:\n{}",
        same + 1,
        new.join("\n")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the lines that are not comments in capitals, and fails if a `run` line says so.
    fn shout(case: &Case<'_>) -> Outcome {
        if case.directives("run").any(|it| it == "fail") {
            return Err("it ran wrong".into());
        }
        let code = case.text().lines().filter(|line| !line.starts_with(';'));
        Ok(code
            .map(|line| line.to_uppercase() + case.setting("end").unwrap_or("") + "\n")
            .collect())
    }

    #[test]
    fn blessing_rewrites_only_the_checks() {
        let (file, failures) =
            run_file("; end: !\na\n; check: old\n; check: older\n; run: b\nb", &shout, Mode::Bless);
        assert_eq!(file, "; end: !\na\n; check: A!\n; run: b\nb\n; check: B!\n");
        assert!(failures.is_empty());
        assert!(run_file(&file.replace('\n', "\r\n"), &shout, Mode::Compare).1.is_empty());
    }

    #[test]
    fn a_wrong_or_missing_check_fails() {
        let failures = run_file("a\n; check: A\n\nb\n; check: C\nd\n", &shout, Mode::Compare).1;
        assert!(failures.iter().map(|(line, _)| *line).eq([4, 6]));
    }

    #[test]
    fn an_error_is_blessed_only_where_it_is_expected() {
        let unexpected = "a\n; run: fail\n; check: A\n";
        let outcome = run_file(unexpected, &shout, Mode::Bless);
        assert_eq!(outcome, (unexpected.into(), vec![(1, "it ran wrong".into())]));
        let expected = run_file("; expect: error\n; run: fail\n", &shout, Mode::Bless).0;
        assert!(expected.ends_with("; check: it ran wrong\n"));
        assert_eq!(run_file("; expect: error\na\n", &shout, Mode::Bless).1.len(), 1);
    }
}
