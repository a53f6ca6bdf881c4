//! Archives in GNU's format.

use std::path::Path;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::{Error, files};

const HEADER_SIZE: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
}

/// The global symbols of an object.
#[derive(Debug, Default)]
pub(super) struct Symbols<'a> {
    pub(super) defined: Vec<&'a [u8]>,
    pub(super) undefined: Vec<&'a [u8]>,
}

impl Member {
    pub(super) fn symbols(&self) -> Result<Symbols<'_>, Error> {
        let mut symbols = Symbols::default();
        let bad = |cause| Error::ToolFailed(format!("cannot read {}: {cause}", self.name));
        for symbol in object::File::parse(&*self.bytes).map_err(bad)?.symbols() {
            if symbol.is_global() {
                let is_undefined = symbol.is_undefined();
                let list = if is_undefined { &mut symbols.undefined } else { &mut symbols.defined };
                list.push(symbol.name_bytes().map_err(bad)?);
            }
        }
        Ok(symbols)
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<Member>, Error> {
    members(&files::read(path)?)
        .map_err(|cause| Error::ToolFailed(format!("cannot read {}: {cause}", path.display())))
}

fn members(bytes: &[u8]) -> object::Result<Vec<Member>> {
    let members = ArchiveFile::parse(bytes)?.members().map(|member| {
        let member = member?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        Ok(Member { name, bytes: member.data(bytes)?.into() })
    });
    members.collect()
}

/// An archive of objects, with the index that GNU ld needs.
pub(super) fn write(members: &[Member]) -> Result<Vec<u8>, Error> {
    let (mut body, mut names) = (Vec::new(), Vec::new());
    let (mut definers, mut symbols) = (Vec::new(), Vec::new());
    for member in members {
        for symbol in member.symbols()?.defined {
            definers.push(body.len());
            symbols.extend(symbol.iter().chain(b"\0"));
        }
        append(&mut body, &format!("/{}", names.len()), &member.bytes);
        names.extend(format!("{}/\n", member.name).bytes());
    }

    let mut archive = object::archive::MAGIC.to_vec();
    let room = |size: usize| HEADER_SIZE + size.next_multiple_of(2);
    let start = archive.len() + room(4 + 4 * definers.len() + symbols.len()) + room(names.len());
    let numbers = std::iter::once(definers.len()).chain(definers.iter().map(|at| start + at));
    let index: Vec<_> = numbers.flat_map(|it| (it as u32).to_be_bytes()).chain(symbols).collect();
    append(&mut archive, "/", &index);
    append(&mut archive, "//", &names);
    archive.extend(body);
    Ok(archive)
}

fn append(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    let (date, user, group, mode, size) = (0, 0, 0, 644, bytes.len());
    archive.extend(format!("{name:16}{date:<12}{user:<6}{group:<6}{mode:<8}{size:<10}`\n").bytes());
    archive.extend(bytes);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}
