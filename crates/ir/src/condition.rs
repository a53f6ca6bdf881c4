//! How integers and floats are compared.

/// How two integers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntCondition {
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Signed less than.
    Slt,
    /// Signed less than or equal.
    Sle,
    /// Signed greater than.
    Sgt,
    /// Signed greater than or equal.
    Sge,
    /// Unsigned less than.
    Ult,
    /// Unsigned less than or equal.
    Ule,
    /// Unsigned greater than.
    Ugt,
    /// Unsigned greater than or equal.
    Uge,
}

impl IntCondition {
    /// The condition that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntCondition::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Slt => Sge,
            Sle => Sgt,
            Sgt => Sle,
            Sge => Slt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntCondition::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }

    /// The same order on unsigned numbers.
    pub fn unsigned(self) -> Self {
        use IntCondition::*;
        match self {
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            _ => self,
        }
    }

    /// Whether the operands are taken as signed.
    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    /// Whether this is [`Self::Eq`] or [`Self::Ne`].
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether the condition holds for two operands that are in this order.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        use IntCondition::*;
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }
}

/// How two floats are compared. With a NaN, the `O` conditions fail and the `U` conditions hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatCondition {
    /// Ordered and equal.
    Oeq,
    /// Ordered and not equal.
    One,
    /// Ordered and less than.
    Olt,
    /// Ordered and less than or equal.
    Ole,
    /// Ordered and greater than.
    Ogt,
    /// Ordered and greater than or equal.
    Oge,
    /// Neither is a NaN.
    Ord,
    /// Unordered or equal.
    Ueq,
    /// Unordered or not equal.
    Une,
    /// Unordered or less than.
    Ult,
    /// Unordered or less than or equal.
    Ule,
    /// Unordered or greater than.
    Ugt,
    /// Unordered or greater than or equal.
    Uge,
    /// Either is a NaN.
    Uno,
}

impl FloatCondition {
    /// The condition that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use FloatCondition::*;
        match self {
            Oeq => Une,
            Une => Oeq,
            One => Ueq,
            Ueq => One,
            Olt => Uge,
            Uge => Olt,
            Ole => Ugt,
            Ugt => Ole,
            Ogt => Ule,
            Ule => Ogt,
            Oge => Ult,
            Ult => Oge,
            Ord => Uno,
            Uno => Ord,
        }
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use FloatCondition::*;
        match self {
            Olt => Ogt,
            Ogt => Olt,
            Ole => Oge,
            Oge => Ole,
            Ult => Ugt,
            Ugt => Ult,
            Ule => Uge,
            Uge => Ule,
            Oeq | One | Ord | Ueq | Une | Uno => self,
        }
    }
}
