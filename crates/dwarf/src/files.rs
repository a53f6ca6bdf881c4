//! Numbers source files for the line table, as they are first needed.

use tombolo_ir::debug::{DebugInfo, Entry, File, FileName, Kind};
use tombolo_mc::Streamer;
use tombolo_mc::debug::{Directive, SourceFile};

pub(crate) struct Files<'a> {
    debug: &'a DebugInfo,
    /// The first unit, which stands for all.
    pub(crate) unit: Option<&'a Entry>,
    pub(crate) primary: Option<File>,
    /// By file, and 0 until it has one.
    numbers: Vec<u32>,
    count: u32,
}

impl<'a> Files<'a> {
    pub(crate) fn new(debug: &'a DebugInfo) -> Self {
        let mut entries = debug.entries().map(|(_, entry)| entry);
        let unit = entries.find(|entry| matches!(entry.kind, Kind::Unit(_)));
        let primary = unit.and_then(|unit| unit.file).or(debug.files().next().map(|it| it.0));
        Self { debug, unit, primary, numbers: vec![0; debug.files().len()], count: 0 }
    }

    pub(crate) fn number(&mut self, file: File, out: &mut dyn Streamer) -> u32 {
        if self.numbers[file.index()] == 0 {
            self.count += 1;
            self.numbers[file.index()] = self.count;
            let path = self.path(&self.debug[file]);
            out.debug(Directive::File(Box::new(SourceFile::new(self.count, path))));
        }
        self.numbers[file.index()]
    }

    /// A relative path starts from the unit's directory.
    fn path(&self, FileName { name, directory, .. }: &FileName) -> Vec<u8> {
        let is_home = self.primary.is_some_and(|it| self.debug[it].directory == *directory);
        crate::entries::c_string(&match &**name {
            "" => "<unknown>".into(),
            _ if is_home || directory.is_empty() || name.starts_with('/') => name.to_string(),
            _ => format!("{directory}/{name}"),
        })
    }
}
