//! The operators and their printed names.

use std::fmt;

macro_rules! operators {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How it is printed.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

operators! {
    /// An operator with one operand. On a vector it acts on each lane.
    Unary {
        /// The negative of a number.
        Negate "-",
        /// The complement of an integer's bits.
        Complement "~",
        /// The opposite of a `bool`.
        Not "!",
    }
}

operators! {
    /// An operator with two operands, which have one type unless it is a shift.
    ///
    /// The type says whether it is signed. Integers wrap. On vectors it acts on each lane.
    Binary {
        /// The sum.
        Add "+",
        /// The difference.
        Subtract "-",
        /// The product.
        Multiply "*",
        /// The quotient. For integers it is rounded toward zero, and undefined if it does not exist.
        Divide "/",
        /// What is left by a division that rounds toward zero.
        Remainder "%",
        /// A shift by a count of any integer type. It is unspecified from the width on.
        ShiftLeft "<<",
        /// The same to the right, bringing in the sign if there is one.
        ShiftRight ">>",
        /// Bitwise and.
        And "&",
        /// Bitwise exclusive or.
        Xor "^",
        /// Bitwise or.
        Or "|",
        /// Whether two numbers, `bool`s or pointers are equal. A NaN equals nothing.
        Equal "==",
        /// The opposite of [`Self::Equal`].
        NotEqual "!=",
        /// Whether the left is less. See also [`Arena::greater`](crate::Arena::greater).
        Less "<",
        /// Whether the left is less or equal.
        LessOrEqual "<=",
        /// An `i32`: -1 for less, 0 for equal, 1 for greater, and 2 if either is a NaN.
        Compare "<=>",
        /// Whether both `bool`s hold. Both are evaluated.
        LogicalAnd "&&",
        /// Whether either `bool` holds. Both are evaluated.
        LogicalOr "||",
    }
}

operators! {
    /// A conversion. Between vectors of one length it acts on each lane.
    Cast {
        /// Keeps the bits: between numbers of one size, or among pointers and strings. It also makes
        /// a pointer from an integer, and a function from a pointer to one in C's terms.
        None "cast",
        /// To a wider integer, by the operand's sign; from a `bool` to 0 or 1; to a wider float.
        Extend "extend",
        /// To the low bits of an integer, the lowest being a `bool`; to a narrower float.
        Truncate "truncate",
        /// From an integer to the nearest float.
        ToFloat "to_float",
        /// From a float to an integer, toward zero; from a pointer to its address.
        ToInt "to_int",
        /// From a value to a pointer to a copy on the stack; from a declared function to a pointer
        /// that C can call.
        ObjectToPointer "to_pointer",
    }
}
