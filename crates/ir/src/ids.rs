//! Dense 32-bit ids. Facts about them live in tables indexed by the id.

/// For Tombolo's own crates.
#[doc(hidden)]
#[macro_export]
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);

        impl $name {
            /// The id with this index.
            #[inline]
            pub fn new(index: usize) -> Self {
                cranelift_entity::EntityRef::new(index)
            }

            /// The index, for a table of one's own.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A basic block of a function. Block 0 is the entry.
    Block "block";
    /// An instruction of a function.
    Inst "inst";
    /// An instruction's result, a block's parameter or a constant.
    Value "v";
    /// A piece of a function's stack frame.
    Slot "slot";
    /// The signature of a call in a function.
    Sig "sig";
    /// A piece of inline assembly in a function.
    AsmId "asm";
    /// The name of an intrinsic or a register in a function.
    Name "name";
    /// A named address in a module.
    Symbol "symbol";
    /// A source file in a module's debug information.
    File "file";
    /// An entry in a module's debug information.
    Node "node";
    /// A place in the source, in a module's debug information.
    LocationId "loc";
    /// A natural loop. It is numbered before the loops inside it.
    Loop "loop";
}
