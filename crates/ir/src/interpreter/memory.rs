//! The interpreter's memory: separate objects with gaps between them, so overruns are caught.

use num_bigint::{BigInt, Sign};
use tombolo_target::{ByteOrder, DataLayout};

use super::bits::Bits;
use super::{Cause, Step};
use crate::Align;

/// The most bytes that the stack, and all other objects together, may each span.
const CAPACITY: u64 = 1 << 28;
/// How many bytes that belong to nothing lie before each object.
const GAP: u64 = 16;

/// What an interpreted program can address.
pub struct Memory {
    byte_order: ByteOrder,
    pointer_bits: u32,
    /// Data and what the host allocates, by address.
    lasting: Vec<Object>,
    /// By address: this stack grows upward, from `stack_base`.
    stack: Vec<Object>,
    stack_base: u64,
}

struct Object {
    address: u64,
    bytes: Vec<Byte>,
    is_read_only: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Byte {
    value: u8,
    unspecified: u8,
}

impl Byte {
    const UNSPECIFIED: Self = Self { value: 0, unspecified: u8::MAX };

    pub(super) fn new(value: u8) -> Self {
        Self { value, unspecified: 0 }
    }
}

/// For host functions.
impl Memory {
    /// A new object of unspecified bytes, aligned to 16, that is never freed.
    pub fn allocate(&mut self, size: u64) -> Result<u64, Cause> {
        self.add_lasting(size, Align::of(16))
    }

    /// The bytes at an address, which must all be specified.
    pub fn read(&self, address: u64, size: u64) -> Result<Vec<u8>, Cause> {
        let definite = |byte: &Byte| {
            if byte.unspecified == 0 { Ok(byte.value) } else { Err(Cause::Unspecified) }
        };
        self.bytes(address, size)?.iter().map(definite).collect()
    }

    /// Stores bytes at an address.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Cause> {
        let places = self.bytes_mut(address, bytes.len() as u64)?;
        places.iter_mut().zip(bytes).for_each(|(place, &byte)| *place = Byte::new(byte));
        Ok(())
    }

    /// Copies bytes, specified or not. The ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Cause> {
        let bytes = self.bytes(from, size)?.to_vec();
        self.bytes_mut(to, size)?.copy_from_slice(&bytes);
        Ok(())
    }
}

impl Memory {
    pub(super) fn new(layout: &DataLayout) -> Self {
        let pointer_bits = 8 * layout.pointer_size();
        let stack_base = CAPACITY.min(1 << (pointer_bits - 1));
        Self {
            byte_order: layout.byte_order(),
            pointer_bits,
            lasting: Vec::new(),
            stack: Vec::new(),
            stack_base,
        }
    }

    pub(super) fn byte_order(&self) -> ByteOrder {
        self.byte_order
    }

    pub(super) fn pointer_bits(&self) -> u32 {
        self.pointer_bits
    }

    pub(super) fn pointer(&self, address: u64) -> Bits {
        Bits::new(self.pointer_bits, address)
    }

    pub(super) fn add_lasting(&mut self, size: u64, align: Align) -> Step<u64> {
        add(&mut self.lasting, 0..self.stack_base, size, align)
    }

    /// Makes the lasting object that starts at this address read-only.
    pub(super) fn protect(&mut self, address: u64) {
        let index = self.lasting.partition_point(|object| object.address < address);
        self.lasting[index].is_read_only = true;
    }

    pub(super) fn push(&mut self, size: u64, align: Align) -> Step<u64> {
        add(&mut self.stack, self.stack_base..2 * self.stack_base, size, align)
    }

    /// Frees the objects on the stack from this address up.
    pub(super) fn release(&mut self, address: u64) {
        self.stack.truncate(self.stack.partition_point(|object| object.address < address));
    }

    /// The object that holds a range, and where in it the range starts.
    fn locate(&self, address: u64, size: u64) -> Step<(usize, usize)> {
        let objects = if address < self.stack_base { &self.lasting } else { &self.stack };
        let index = objects.partition_point(|object| object.address <= address).checked_sub(1);
        let place = index.map(|index| (index, (address - objects[index].address) as usize));
        let fits = |&(index, start): &(usize, usize)| {
            size.saturating_add(start as u64) <= objects[index].bytes.len() as u64
        };
        place.filter(fits).ok_or(Cause::OutOfBounds(address))
    }

    pub(super) fn bytes(&self, address: u64, size: u64) -> Step<&[Byte]> {
        if size == 0 {
            return Ok(&[]);
        }
        let (index, start) = self.locate(address, size)?;
        let objects = if address < self.stack_base { &self.lasting } else { &self.stack };
        Ok(&objects[index].bytes[start..][..size as usize])
    }

    pub(super) fn bytes_mut(&mut self, address: u64, size: u64) -> Step<&mut [Byte]> {
        if size == 0 {
            return Ok(&mut []);
        }
        let (index, start) = self.locate(address, size)?;
        let objects = if address < self.stack_base { &mut self.lasting } else { &mut self.stack };
        match &mut objects[index] {
            Object { is_read_only: true, .. } => Err(Cause::ReadOnly(address)),
            object => Ok(&mut object.bytes[start..][..size as usize]),
        }
    }

    /// A value is unspecified if the bits that pad it to whole bytes are not zero.
    pub(super) fn load(&self, address: u64, width: u32) -> Step<Bits> {
        let bytes = self.bytes(address, width.div_ceil(8).into())?;
        let [value, unspecified] =
            [|byte: &Byte| byte.value, |byte: &Byte| byte.unspecified].map(|part| {
                let digits: Vec<u8> = bytes.iter().map(part).collect();
                match self.byte_order {
                    ByteOrder::Big => BigInt::from_bytes_be(Sign::Plus, &digits),
                    ByteOrder::Little => BigInt::from_bytes_le(Sign::Plus, &digits),
                }
            });
        let is_padded = value.bits().max(unspecified.bits()) <= width.into();
        Ok(if is_padded { Bits { width, value, unspecified } } else { Bits::unspecified(width) })
    }

    pub(super) fn store(&mut self, address: u64, bits: &Bits) -> Step {
        let is_big_endian = self.byte_order == ByteOrder::Big;
        let places = self.bytes_mut(address, bits.width.div_ceil(8).into())?;
        places.iter_mut().zip(split(bits)).for_each(|(place, byte)| *place = byte);
        if is_big_endian {
            places.reverse();
        }
        Ok(())
    }
}

/// The bytes of a value, least significant first, and then zeros for ever.
pub(super) fn split(bits: &Bits) -> impl Iterator<Item = Byte> + use<> {
    let digits = |number: &BigInt| number.to_bytes_le().1.into_iter().chain(std::iter::repeat(0));
    digits(&bits.value)
        .zip(digits(&bits.unspecified))
        .map(|(value, unspecified)| Byte { value, unspecified })
}

fn add(
    objects: &mut Vec<Object>,
    room: std::ops::Range<u64>,
    size: u64,
    align: Align,
) -> Step<u64> {
    let end = objects.last().map_or(room.start, |last| last.address + last.bytes.len() as u64);
    let address = (end + GAP).next_multiple_of(align.bytes().into());
    if address.saturating_add(size) >= room.end {
        return Err(Cause::OutOfMemory);
    }
    objects.push(Object {
        address,
        bytes: vec![Byte::UNSPECIFIED; size as usize],
        is_read_only: false,
    });
    Ok(address)
}
