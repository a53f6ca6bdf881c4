//! The bits of IEEE floats of any width.

use tombolo_ir::Type;

/// A binary floating-point format.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    bits: u32,
    fraction_bits: u32,
}

impl Format {
    pub(crate) fn of(ty: Type) -> Option<Self> {
        let fraction_bits = match ty.bits() {
            _ if !ty.is_float() => return None,
            16 => 10,
            32 => 23,
            64 => 52,
            _ => 112,
        };
        Some(Self { bits: ty.bits(), fraction_bits })
    }

    pub(crate) fn sign(self) -> u128 {
        1 << (self.bits - 1)
    }

    pub(crate) fn least_normal(self) -> u128 {
        1 << self.fraction_bits
    }

    pub(crate) fn infinity(self) -> u128 {
        self.sign() - self.least_normal()
    }

    pub(crate) fn quiet_nan(self) -> u128 {
        self.infinity() + self.least_normal() / 2
    }

    /// The same number or NaN as the double with these bits, if this shorter format has it.
    pub(crate) fn narrow(self, double: u64) -> Option<u64> {
        let (exponent, fraction) = ((double >> 52 & 0x7ff) as i64, double & ((1 << 52) - 1));
        let (infinity, lost) = (self.infinity() as u64, 52 - self.fraction_bits);
        let exact = |bits: u64, shift| (bits.trailing_zeros() >= shift).then(|| bits >> shift);
        let magnitude = match exponent {
            0 => (fraction == 0).then_some(0)?,
            0x7ff => infinity | exact(fraction, lost)?,
            _ => {
                let own = exponent - 1023 + (infinity >> (self.fraction_bits + 1)) as i64;
                // The leading one adds 1 to the exponent of a normal number.
                let digits = exact(1 << 52 | fraction, lost + (1 - own).max(0) as u32)?;
                Some(((own.max(1) as u64 - 1) << self.fraction_bits) + digits)
                    .filter(|&bits| bits < infinity)?
            }
        };
        Some(double >> 63 << (self.bits - 1) | magnitude)
    }

    /// Infinity, if the power is out of range.
    pub(crate) fn power_of_two(self, exponent: u32) -> u128 {
        let bias = self.infinity() >> (self.fraction_bits + 1);
        ((bias + u128::from(exponent)) << self.fraction_bits).min(self.infinity())
    }
}
