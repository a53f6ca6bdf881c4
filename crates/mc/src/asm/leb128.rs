//! LEB128 numbers. Layout may give one more bytes than it needs, so that sizes only grow.

/// The most bytes that a 64-bit number needs.
pub(super) const MAX_SIZE: usize = 10;

/// `value` as an unsigned LEB128 number.
pub fn uleb128(value: u64) -> impl Iterator<Item = u8> {
    let (mut buffer, size) = ([0; MAX_SIZE], size(value as i64, false));
    encode(value as i64, false, size, &mut buffer);
    buffer.into_iter().take(size as usize)
}

/// The fewest bytes that hold `value` at seven bits each.
#[inline]
pub(super) fn size(value: i64, signed: bool) -> u64 {
    let bits = match signed {
        true => 65 - (value ^ (value >> 63)).leading_zeros(),
        false => 64 - (value | 1).leading_zeros(),
    };
    bits.div_ceil(7).into()
}

/// Writes `value` into the first `size` bytes of `buffer`, and gives those.
#[inline]
pub(super) fn encode(
    mut value: i64,
    signed: bool,
    size: u64,
    buffer: &mut [u8; MAX_SIZE],
) -> &[u8] {
    const MORE: u8 = 0x80;
    let bytes = &mut buffer[..size as usize];
    for byte in &mut *bytes {
        *byte = value as u8 | MORE;
        value = if signed { value >> 7 } else { (value as u64 >> 7) as i64 };
    }
    bytes[bytes.len() - 1] &= !MORE;
    bytes
}
