//! Macros that state a table's rows and their ids at once.

/// Declares a public [`Reg`](crate::Reg) for each register, and `ROWS`, the table of them. Each
/// family gives its rows as a function of the name, the id and the position in the family.
///
/// ```
/// use tombolo_target::{RegSet, RegisterRow};
///
/// tombolo_target::registers! {
///     |name, id, n| RegisterRow::new(name, RegSet::unit(id), n as u8) => { R0 "r0", R1 "r1" }
///     |name, _, _| RegisterRow::new(name, RegSet::range(0, 2), 0) => { PAIR "r1:0" }
/// }
/// assert_eq!(ROWS[PAIR.index()].name(), "r1:0");
/// ```
#[macro_export]
macro_rules! registers {
    ($(|$name:pat_param, $id:pat_param, $position:pat_param| $row:expr => {
        $($reg:ident $text:literal),* $(,)?
    })*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum RegisterIndex { $($($reg,)*)* }

        $($(
            #[doc = concat!("`", $text, "`")]
            pub const $reg: $crate::Reg = $crate::Reg::new(RegisterIndex::$reg as u8);
        )*)*

        pub(crate) const ROWS: &[$crate::RegisterRow] = &{
            let blank = $crate::RegisterRow::new("", $crate::RegSet::EMPTY, 0);
            let mut rows = [blank; [$($($text,)*)*].len()];
            let mut id = 0;
            $(
                let (names, first) = ([$($text),*], id);
                while id < first + names.len() {
                    let ($name, $id, $position) = (names[id - first], id, id - first);
                    rows[id] = $row;
                    id += 1;
                }
            )*
            rows
        };
    };
}

/// Declares a public [`ClassId`](crate::ClassId) for each class, and `ROWS`, the table of them. A
/// class has a name, the bytes that a spill takes, and an array of members in order of preference.
///
/// ```
/// use tombolo_target::Reg;
///
/// tombolo_target::classes! {
///     /// Every register.
///     GENERAL "general" 4 [Reg::new(1), Reg::new(0)];
/// }
/// assert_eq!(ROWS[GENERAL.index()].name(), "general");
/// ```
#[macro_export]
macro_rules! classes {
    ($($(#[$doc:meta])* $class:ident $name:literal $spill_size:literal $members:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum ClassIndex { $($class),* }

        $(
            $(#[$doc])*
            pub const $class: $crate::ClassId = $crate::ClassId::new(ClassIndex::$class as u8);
        )*

        pub(crate) const ROWS: &[$crate::RegisterClass] =
            &[$($crate::RegisterClass::new($name, &const { $members }, $spill_size)),*];
    };
}

/// Declares a [`FixupKind`](crate::FixupKind) for each kind of field, and `ROWS`, the table of them.
///
/// ```
/// use tombolo_target::{FixupRow, ImmediateRange};
///
/// tombolo_target::fixups! {
///     /// The target of a branch.
///     pub BRANCH = FixupRow::new("branch target", ImmediateRange::signed(8));
/// }
/// assert_eq!(ROWS[BRANCH.index()].reach().max(), 127);
/// ```
#[macro_export]
macro_rules! fixups {
    ($($(#[$doc:meta])* $visibility:vis $kind:ident = $row:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum FixupIndex { $($kind),* }

        $(
            $(#[$doc])*
            $visibility const $kind: $crate::FixupKind = $crate::FixupKind::new(FixupIndex::$kind as u8);
        )*

        pub(crate) static ROWS: &[$crate::FixupRow] = &[$($row),*];
    };
}
