//! C's `printf`, carried out on the host.

mod arguments;
mod format;

use self::arguments::{Arguments, Convention};
pub use self::format::{Source, format};
use crate::{FaultKind, Machine};

pub(crate) const FORMAT_CALL: u8 = 35;

/// In R0, the function takes a `va_list`.
const WITH_LIST: u32 = 4;
/// In R1, the convention is Renesas's, which has the last named argument and the rest on the stack.
const RENESAS: u32 = 4;

/// Where the text goes, in the order of the low bits of R0.
enum Sink {
    Descriptor(u32),
    Buffer { address: u32, size: u32 },
}

impl Machine {
    /// The built-in runtime's `printf` family is no more than a `trapa #35`. R0 says which function
    /// it is and R1 how floats are passed. All else is as the caller left it, and the result goes in R0.
    pub(crate) fn format_call(&mut self) -> Result<(), FaultKind> {
        let [function, passing, ..] = self.processor.r;
        let (convention, is_renesas) = (Convention::new(passing % RENESAS), passing & RENESAS != 0);
        let byte_order = self.variant.byte_order();
        let mut arguments = Arguments::new(&self.processor, &self.memory, convention, byte_order);
        let sink = match function % WITH_LIST {
            0 => Sink::Descriptor(1),
            // The runtime's `FILE` starts with its descriptor.
            1 => Sink::Descriptor(self.memory.read_word(arguments.word()?)?),
            2 => Sink::Buffer { address: arguments.word()?, size: u32::MAX },
            _ => Sink::Buffer { address: arguments.word()?, size: arguments.word()? },
        };
        if is_renesas && function & WITH_LIST == 0 {
            arguments.skip_registers();
        }
        let template = self.memory.read_string(arguments.word()?)?;
        if function & WITH_LIST != 0 {
            arguments.enter_list(is_renesas)?;
        }

        let length = match (format(&template, &mut arguments, self.memory.limit())?, sink) {
            (None, _) => None,
            (Some(text), Sink::Descriptor(descriptor)) => {
                self.system.write(descriptor, &text)?.then_some(text.len())
            }
            (Some(text), Sink::Buffer { address, size }) => {
                if let Some(room) = (size as usize).checked_sub(1) {
                    self.memory.write(address, &[&text[..text.len().min(room)], &[0]].concat())?;
                }
                Some(text.len())
            }
        };
        self.processor.r[0] = length.map_or(u32::MAX, |length| length as u32);
        Ok(())
    }
}
