//! The text of a function's body, as a random test writes it.

use std::fmt::Write;

use tombolo::ir::Type;

use crate::values::{bits, int};

#[derive(Default)]
pub(crate) struct Body {
    pub(crate) text: String,
    count: u32,
}

impl Body {
    pub(crate) fn value(&mut self, instruction: &str) -> String {
        self.count += 1;
        self.line(&format!("%t{} = {instruction}", self.count));
        format!("%t{}", self.count)
    }

    pub(crate) fn line(&mut self, instruction: &str) {
        writeln!(self.text, "{instruction}").expect("room in a string");
    }

    /// A `to` that has the low bits of `value`, extended with its sign.
    pub(crate) fn convert(&mut self, value: &str, from: Type, to: Type) -> String {
        let (via, op) = match (from, to) {
            _ if from == to => return value.into(),
            (Type::PTR, _) => (Type::I32, "ptr_to_int"),
            _ if from.is_float() => (int(from.bits()), "bitcast"),
            _ if !to.is_int() && from.bits() != bits(to) => {
                let resized = self.convert(value, from, int(bits(to)));
                return self.convert(&resized, int(bits(to)), to);
            }
            (_, Type::PTR) => (to, "int_to_ptr"),
            _ if to.is_float() => (to, "bitcast"),
            _ => (to, if from.bits() < to.bits() { "sext" } else { "trunc" }),
        };
        let converted = self.value(&format!("{op}.{via} {value}"));
        self.convert(&converted, via, to)
    }
}
