//! Every text that the assembler reads, kept so that an error can show its line.

use alloc::borrow::Cow;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BufferId(u32);

/// A byte of some buffer. The default is the start of the main file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    pub(super) buffer: BufferId,
    pub(super) offset: u32,
}

#[derive(Default)]
pub(super) struct Sources<'a> {
    buffers: Vec<Buffer<'a>>,
}

/// A file, or the body of a macro with its arguments filled in.
struct Buffer<'a> {
    text: Rc<Cow<'a, [u8]>>,
    origin: Origin,
    /// The statement that included the file or used the macro.
    caller: Option<Location>,
    /// What the C preprocessor says of the lines after each of these offsets.
    markers: Vec<(u32, Line)>,
    /// The offset of each line feed, found when an error first needs them.
    line_ends: OnceCell<Vec<u32>>,
}

enum Origin {
    File(String),
    /// The text is one or more copies of the lines from `start` to `end`.
    Body {
        start: Location,
        end: u32,
    },
}

/// A line as its author knows it.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) file: String,
    pub(super) number: usize,
}

impl<'a> Sources<'a> {
    pub(super) fn add_file(
        &mut self,
        name: String,
        mut text: Cow<'a, [u8]>,
        caller: Option<Location>,
    ) -> BufferId {
        if text.starts_with(BYTE_ORDER_MARK) {
            text.to_mut().drain(..BYTE_ORDER_MARK.len());
        }
        self.add(text, Origin::File(name), caller)
    }

    pub(super) fn add_expansion(
        &mut self,
        text: Vec<u8>,
        start: Location,
        end: usize,
        caller: Location,
    ) -> BufferId {
        self.add(text.into(), Origin::Body { start, end: end as u32 }, Some(caller))
    }

    fn add(&mut self, text: Cow<'a, [u8]>, origin: Origin, caller: Option<Location>) -> BufferId {
        let (markers, line_ends) = (Vec::new(), OnceCell::new());
        self.buffers.push(Buffer { text: Rc::new(text), origin, caller, markers, line_ends });
        BufferId(self.buffers.len() as u32 - 1)
    }

    fn buffer(&self, id: BufferId) -> &Buffer<'a> {
        &self.buffers[id.0 as usize]
    }

    pub(super) fn text(&self, buffer: BufferId) -> Rc<Cow<'a, [u8]>> {
        Rc::clone(&self.buffer(buffer).text)
    }

    /// Notes that the line after the one at `location` is `next`.
    pub(super) fn mark(&mut self, location: Location, next: Line) {
        let markers = &mut self.buffers[location.buffer.0 as usize].markers;
        // A repeated block passes its markers again.
        if markers.last().is_none_or(|last| last.0 < location.offset) {
            markers.push((location.offset, next));
        }
    }

    /// `location`, then each statement that led to it, ending in the main file.
    pub(super) fn trail(&self, location: Location) -> impl Iterator<Item = Location> {
        core::iter::successors(Some(location), |inner| self.buffer(inner.buffer).caller)
    }

    pub(super) fn line(&self, mut location: Location) -> Line {
        let mut lines_into_body = 0;
        loop {
            let buffer = self.buffer(location.buffer);
            let index = buffer.line_index(location.offset);
            let marker = buffer.markers.partition_point(|marker| marker.0 < location.offset);
            let (file, number) = match (buffer.markers[..marker].last(), &buffer.origin) {
                (Some((offset, next)), _) => {
                    let lines_after = (index - buffer.line_index(*offset)).saturating_sub(1);
                    (&next.file, next.number + lines_after)
                }
                (None, Origin::File(name)) => (name, index + 1),
                (None, &Origin::Body { start, end }) => {
                    let home = self.buffer(start.buffer);
                    let lines_per_copy = home.line_index(end) - home.line_index(start.offset);
                    (location, lines_into_body) =
                        (start, lines_into_body + index % lines_per_copy.max(1));
                    continue;
                }
            };
            return Line { file: file.clone(), number: number + lines_into_body };
        }
    }

    /// The text of the line before `location`, and from it on.
    pub(super) fn split_line(&self, location: Location) -> (&[u8], &[u8]) {
        let (before, after) = self.buffer(location.buffer).text.split_at(location.offset as usize);
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1);
        (&before[start..], &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())])
    }
}

impl Buffer<'_> {
    fn line_index(&self, offset: u32) -> usize {
        let find = || memchr::memchr_iter(b'\n', &self.text).map(|end| end as u32).collect();
        self.line_ends.get_or_init(find).partition_point(|&end| end < offset)
    }
}
