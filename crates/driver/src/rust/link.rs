//! Makes executables and static libraries from what rustc would have linked.

use std::collections::{HashMap, HashSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::archive::{self, Member};
use super::library::C_LIBRARY_ARCHIVE;
use super::settings::Settings;
use super::{objects, wrapper};
use crate::{Error, Host, files, tool};

/// The folder in which [`record_link`] leaves its words and files.
pub(super) const RECORD_FOLDER: &str = "TOMBOLO_CARGO_LINK";
const RECORD: &str = "words";

/// What rustc says to every linker, and means nothing on bare metal.
const IDLE_FLAGS: [&str; 8] = [
    "-Wl,--as-needed",
    "-Wl,-Bstatic",
    "-Wl,-Bdynamic",
    "-Wl,--eh-frame-hdr",
    "-Wl,-z,noexecstack",
    "-Wl,-O1",
    "-no-pie",
    "-nodefaultlibs",
];
/// The libraries that the built-in runtime stands for.
const RUNTIME_LIBRARIES: [&str; 3] = ["c", "m", "gcc"];

/// Acts as rustc's linker, which is this program with `cargo-helper link` before `words`.
///
/// It only notes what is to be linked, with real objects for the rlibs. The link follows when rustc
/// has ended, so that its errors are not buried in rustc's report of a failed linker.
pub fn record_link(words: impl IntoIterator<Item = OsString>) -> Result<(), Error> {
    let settings = Settings::import()?;
    let folder = PathBuf::from(env::var_os(RECORD_FOLDER).unwrap_or_default());
    let mut recorded = Vec::new();
    for word in wrapper::expand_files(words, |line| shlex::split(line).unwrap_or_default())? {
        let path = Path::new(&word);
        if word.ends_with(".rlib") {
            let parents = [path.parent().unwrap_or(path), &settings.library_objects];
            let mut contents = objects::sort(archive::read(path)?, &parents)?;
            if !contents.native.is_empty() {
                let native = folder.join(files::name(path)).with_extension("a");
                files::write(&native, archive::write(&contents.native)?)?;
                contents.compiled.push(native);
            }
            recorded.extend(contents.compiled.iter().map(|it| it.to_string_lossy().into_owned()));
        } else if !word.ends_with(".rcgu.o")
            && !path.ends_with("symbols.o")
            && !IDLE_FLAGS.contains(&&*word)
        {
            recorded.push(word);
        }
    }
    files::write(&folder.join(RECORD), recorded.join("\0"))
}

/// Carries out the link that was recorded in `folder`, if any was, after the crate's `own` objects.
/// `linker` is the user's choice of GCC.
pub(super) fn executable<H: Host>(
    host: &H,
    settings: &Settings,
    folder: &Path,
    own: &[PathBuf],
    linker: Option<&str>,
) -> Result<(), H::Error> {
    if !folder.join(RECORD).exists() {
        return Ok(());
    }
    let record = files::read_text(&folder.join(RECORD))?;
    let words: Vec<_> = record.split('\0').collect();
    if let Some(linker) = linker {
        let mut gcc = Command::new(linker);
        gcc.args(settings.machine.gcc_flags()).args(own);
        gcc.args(words.iter().filter(|word| !word.ends_with(C_LIBRARY_ARCHIVE)));
        return Ok(tool::succeed(gcc.stdout(Stdio::inherit()).stderr(Stdio::inherit()), false)
            .map(drop)?);
    }
    let mut line: Vec<_> = settings.target_words().map(OsString::from).collect();
    line.extend(own.iter().map(OsString::from));
    line.extend(for_own_linker(&words)?);
    host.link(line)
}

/// Turns words meant for GCC into those of `tombolo link`.
fn for_own_linker(words: &[&str]) -> Result<Vec<OsString>, Error> {
    let (mut line, mut folders, mut libraries) = (Vec::new(), Vec::new(), Vec::new());
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-L" => folders.extend(words.next()),
            _ if let Some(folder) = word.strip_prefix("-L") => folders.push(folder),
            _ if let Some(name) = word.strip_prefix("-l") => libraries.push(name),
            _ if word.trim_start_matches("-Wl,").starts_with("-T") => {
                return Err(Error::Unsupported(format!(
                    "`{word}`: the built-in linker has no scripts; set `target.NAME.linker` to a GCC"
                )));
            }
            _ if let Some(flags) = word.strip_prefix("-Wl,") => {
                line.extend(flags.split(',').map(OsString::from));
            }
            // The runtime's routines are written by hand, and faster.
            _ if word.ends_with(C_LIBRARY_ARCHIVE) => {}
            _ => line.push(word.into()),
        }
    }
    for name in libraries {
        let file = name.strip_prefix(':').map_or(format!("lib{name}.a"), String::from);
        match folders.iter().map(|folder| Path::new(folder).join(&file)).find(|it| it.exists()) {
            Some(path) => line.push(path.into()),
            None if RUNTIME_LIBRARIES.contains(&name) => {}
            None => return Err(Error::ToolFailed(format!("cannot find the library {file}"))),
        }
    }
    Ok(line)
}

/// Replaces the bitcode in rustc's static library by objects, whose folders are in `parents`.
pub(super) fn static_library(path: &Path, parents: &[&Path]) -> Result<Vec<u8>, Error> {
    let contents = objects::sort(archive::read(path)?, parents)?;
    let (mut members, mut routines) = (Vec::new(), Vec::new());
    for path in &contents.compiled {
        if path.extension().is_some_and(|it| it == "a") {
            routines.extend(archive::read(path)?);
        } else {
            members.push(Member { name: files::name(path), bytes: files::read(path)? });
        }
    }
    let needed = needed_routines(&members, &routines)?;
    let routines = routines.into_iter().enumerate().filter(|(index, _)| needed.contains(index));
    members.extend(contents.native.into_iter().chain(routines.map(|(_, member)| member)));
    archive::write(&members)
}

/// Which `routines` the `members` need. The others would only displace the C library's `sin` and
/// its like in the C that is linked with them.
fn needed_routines(members: &[Member], routines: &[Member]) -> Result<HashSet<usize>, Error> {
    let mut definers = HashMap::new();
    for (index, routine) in routines.iter().enumerate() {
        definers.extend(routine.symbols()?.defined.into_iter().map(|name| (name, index)));
    }
    let (mut needed, mut unread) = (HashSet::new(), Vec::from_iter(members));
    while let Some(member) = unread.pop() {
        for name in member.symbols()?.undefined {
            if let Some(&index) = definers.get(name)
                && needed.insert(index)
            {
                unread.push(&routines[index]);
            }
        }
    }
    Ok(needed)
}
