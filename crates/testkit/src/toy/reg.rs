//! The toy's registers and their classes.

use tombolo_target::{ClassId, Reg, RegSet, RegisterClass, RegisterRow};

macro_rules! registers {
    ($($reg:ident $name:literal $units:expr, $encoding:literal;)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Id { $($reg),* }
        $(#[doc = concat!("`", $name, "`")] pub const $reg: Reg = Reg::new(Id::$reg as u8);)*
        pub(super) const ROWS: &[RegisterRow] = &[$(RegisterRow::new($name, $units, $encoding)),*];
    };
}

registers! {
    R0   "r0"   RegSet::unit(0),     0;
    R1   "r1"   RegSet::unit(1),     1;
    R2   "r2"   RegSet::unit(2),     2;
    R3   "r3"   RegSet::unit(3),     3;
    R4   "r4"   RegSet::unit(4),     4;
    R5   "r5"   RegSet::unit(5),     5;
    R6   "r6"   RegSet::unit(6),     6;
    SP   "sp"   RegSet::unit(7),     7;
    LR   "lr"   RegSet::unit(8),     0;
    FLAG "flag" RegSet::unit(9),     0;
    P0   "p0"   RegSet::range(0, 2), 0;
    P2   "p2"   RegSet::range(2, 2), 2;
    P4   "p4"   RegSet::range(4, 2), 4;
    T0   "t0"   RegSet::range(0, 3), 0;
    T1   "t1"   RegSet::range(1, 3), 1;
    T2   "t2"   RegSet::range(2, 3), 2;
    T3   "t3"   RegSet::range(3, 3), 3;
    T4   "t4"   RegSet::range(4, 3), 4;
}

/// Every register of one word.
pub const WORD: ClassId = ClassId::new(0);
/// The pairs.
pub const PAIR: ClassId = ClassId::new(1);
/// The part of [`WORD`] that shifts take their count from.
pub const LOW: ClassId = ClassId::new(2);
/// The runs of three registers, which overlap one another. Only the allocator can handle them.
pub const RUN: ClassId = ClassId::new(3);

pub(super) const CLASSES: &[RegisterClass] = &[
    RegisterClass::new("word", &[R0, R1, R2, R3, R4, R5, R6, SP], 4),
    RegisterClass::new("pair", &[P0, P2, P4], 8),
    RegisterClass::new("low", &[R0, R1, R2], 4),
    RegisterClass::new("run", &[T0, T1, T2, T3, T4], 12),
];

/// The registers that carry arguments.
pub const ARGUMENTS: [Reg; 3] = [R0, R1, R2];
/// The registers that carry results.
pub const RESULTS: [Reg; 2] = [R0, R1];
/// The units that a call destroys.
pub const CLOBBERED: RegSet = units(&[R0, R1, R2, R3, FLAG]);

/// The units that some registers occupy.
pub const fn units(mut regs: &[Reg]) -> RegSet {
    let mut units = RegSet::EMPTY;
    while let [reg, rest @ ..] = regs {
        units = units.union(ROWS[reg.index()].units());
        regs = rest;
    }
    units
}

/// The low and the high word of a pair.
pub fn halves(pair: Reg) -> [Reg; 2] {
    let low = ROWS[pair.index()].encoding();
    [Reg::new(low), Reg::new(low + 1)]
}
