//! What a target's usual tools do, where that is a matter of custom.

use alloc::vec::Vec;

use crate::modifier::{self, Modifier, ModifierRow};

/// How a target's assembly, objects and listings look.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    pub(crate) tools: Tools,
    pub(crate) modifiers: &'static [ModifierRow],
    pub(crate) mapping_symbols: Option<MappingSymbols>,
    pub(crate) foreign_code: Option<(&'static str, &'static str)>,
    pub(crate) attributes: Option<AttributeFormat>,
    pub(crate) has_bundles: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tools {
    Gnu,
    Llvm,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MappingSymbols {
    pub(crate) code: &'static str,
    pub(crate) data: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AttributeFormat {
    pub(crate) section: &'static str,
    pub(crate) vendor: &'static str,
    pub(crate) directive: &'static str,
}

impl Conventions {
    /// As binutils: a section of code is padded to a multiple of its alignment, and listings have
    /// the columns of GNU objdump.
    pub const GNU: Self = Self {
        tools: Tools::Gnu,
        modifiers: modifier::USUAL,
        mapping_symbols: None,
        foreign_code: None,
        attributes: None,
        has_bundles: false,
    };

    /// As LLVM: a section of code is aligned for its instructions and is not padded, and listings
    /// have the columns of llvm-objdump.
    pub const LLVM: Self = Self { tools: Tools::Llvm, ..Self::GNU };

    /// Sets the modifiers, in place of `@PLT` and its relatives. Of several spellings of one, the
    /// first is printed.
    pub const fn with_modifiers(self, modifiers: &'static [ModifierRow]) -> Self {
        Self { modifiers, ..self }
    }

    /// Marks where instructions and data start in a section of code, with symbols of these names.
    pub const fn with_mapping_symbols(self, code: &'static str, data: &'static str) -> Self {
        Self { mapping_symbols: Some(MappingSymbols { code, data }), ..self }
    }

    /// Sets the mapping symbol of an instruction set that the target lacks, and that set's name.
    pub const fn with_foreign_code(self, symbol: &'static str, name: &'static str) -> Self {
        Self { foreign_code: Some((symbol, name)), ..self }
    }

    /// Keeps build attributes in `section` under `vendor`'s name. `directive` sets one.
    pub const fn with_attributes(
        self,
        section: &'static str,
        vendor: &'static str,
        directive: &'static str,
    ) -> Self {
        Self { attributes: Some(AttributeFormat { section, vendor, directive }), ..self }
    }

    /// Says that instructions come in [bundles](crate::Bundle), which run together.
    pub const fn with_bundles(self) -> Self {
        Self { has_bundles: true, ..self }
    }

    #[inline]
    pub(crate) fn modifier(&self, modifier: Option<Modifier>) -> Option<&'static ModifierRow> {
        let modifier = modifier?;
        self.modifiers.iter().find(|row| row.modifier == modifier)
    }

    /// What `modifier` makes of a number, if it only picks bits.
    #[inline]
    pub(crate) fn fold(&self, modifier: Option<Modifier>) -> Option<fn(i64) -> i64> {
        self.modifier(modifier)?.fold
    }
}

/// The value of a build attribute, which tells a linker what an object needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute {
    /// A number.
    Number(u32),
    /// A text without a zero byte.
    Text(Vec<u8>),
}
