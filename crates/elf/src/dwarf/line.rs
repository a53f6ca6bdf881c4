//! The line table: one sequence of rows for each section that has any.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use gimli::LineEncoding;
use gimli::write::{DebugLine, FileId, LineProgram, LineString, LineStringTable, StringTable};
use tombolo_mc::debug::{Directive, Line, SourceFile};
use tombolo_mc::{Object, Section, SectionId};

use super::{Table, address_in, encoding, instruction_unit, invalid};
use crate::piece::Piece;
use crate::{Relocations, WriteError};

pub(super) fn add_table(
    object: &Object,
    target: &dyn Relocations,
    pieces: &mut Vec<Piece<'_>>,
) -> Result<(), WriteError> {
    let mut files = BTreeMap::new();
    let mut sequences = BTreeMap::<SectionId, Vec<(u64, &Line)>>::new();
    for placed in object.debug_directives() {
        match &placed.directive {
            Directive::File(file) => drop(files.insert(file.number, &**file)),
            Directive::Line(line) => {
                sequences.entry(placed.section).or_default().push((placed.offset, line));
            }
            _ => {}
        }
    }
    // A compiler that writes its own table still lists its files.
    let has_own_table = object.section(".debug_line").is_some_and(|section| section.size() != 0);
    if sequences.is_empty() && (files.is_empty() || has_own_table) {
        return Ok(());
    }

    let mut program = new_program(target, files.get(&0).copied())?;
    let mut file_ids = BTreeMap::from_iter(program.files().map(|(id, ..)| (0, id)));
    for (expected, (&number, file)) in (1..).zip(files.range(1..)) {
        if number != expected {
            return Err(invalid(format!("no file has the number {expected}")));
        }
        file_ids.insert(number, add_file(&mut program, file, file_ids.len())?);
    }
    for (section, rows) in sequences {
        let start = rows[0].0;
        program.begin_sequence(Some(address_in(section, start)));
        for (offset, line) in rows {
            let row = program.row();
            row.address_offset = offset - start;
            row.file = *(file_ids.get(&line.file))
                .ok_or_else(|| invalid(format!("no file has the number {}", line.file)))?;
            row.line = line.line.into();
            row.column = line.column.into();
            row.discriminator = line.discriminator.into();
            row.is_statement = line.is_statement;
            row.basic_block = line.basic_block;
            row.prologue_end = line.prologue_end;
            row.epilogue_begin = line.epilogue_begin;
            program.generate_row();
        }
        program.end_sequence(object.sections()[section.index()].unpadded_size() - start);
    }

    let mut table = DebugLine(Table::open(Section::named(".debug_line"), 1, target, pieces)?);
    let (mut line_strings, mut strings) = (LineStringTable::default(), StringTable::default());
    program
        .write(&mut table, program.encoding(), &mut line_strings, &mut strings)
        .map_err(invalid)?;
    table.0.close(pieces)
}

/// An empty table: of DWARF 5 if there is a file 0, and otherwise of DWARF 3, as with GNU as.
fn new_program(
    target: &dyn Relocations,
    primary: Option<&SourceFile>,
) -> Result<LineProgram, WriteError> {
    let line_encoding = LineEncoding {
        minimum_instruction_length: instruction_unit(target),
        ..LineEncoding::default()
    };
    // Only DWARF 5 lists the working directory.
    let directory = match primary.and_then(|file| file.directory.as_deref()) {
        None | Some([]) => LineString::String(Vec::new()),
        Some(directory) => text(directory)?,
    };
    Ok(LineProgram::new(
        encoding(target, if primary.is_some() { 5 } else { 3 }),
        line_encoding,
        directory,
        None,
        text(primary.map_or(b".", |file| &file.path))?,
        None,
    ))
}

/// Adds `file` to a list that has `count` entries so far.
fn add_file(
    program: &mut LineProgram,
    file: &SourceFile,
    count: usize,
) -> Result<FileId, WriteError> {
    let slash = file.path.iter().rposition(|&byte| byte == b'/').filter(|&at| at != 0);
    let (mut directory, name) = match (&file.directory, slash) {
        (Some(directory), _) => (directory.clone(), &file.path[..]),
        (None, Some(slash)) => (file.path[..slash].to_vec(), &file.path[slash + 1..]),
        (None, None) => (Vec::new(), &file.path[..]),
    };
    // `.debug_info` refers to files by number, so each needs its own entry. gimli merges equal
    // ones, which another spelling of the directory prevents.
    loop {
        let directory_id = match directory.as_slice() {
            [] => program.default_directory(),
            directory => program.add_directory(text(directory)?),
        };
        let id = program.add_file(text(name)?, directory_id, None);
        if program.files().size_hint().0 > count {
            return Ok(id);
        }
        directory.extend(if directory.is_empty() { &b"."[..] } else { b"/." });
    }
}

fn text(name: &[u8]) -> Result<LineString, WriteError> {
    if name.is_empty() || name.contains(&0) {
        return Err(invalid("a file's name is empty or has a zero byte"));
    }
    Ok(LineString::String(name.to_vec()))
}
