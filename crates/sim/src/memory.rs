//! The address space: 4 GB of zeros, of which only the pages that are touched exist.

use tombolo_target::ByteOrder;

use crate::FaultKind;
use crate::processor::Stop;

const PAGE_BITS: u32 = 12;
const PAGE_SIZE: usize = 1 << PAGE_BITS;
const PAGE_COUNT: usize = 1 << (32 - PAGE_BITS);
const DEFAULT_LIMIT: usize = 256 << 20;

/// Set in the table's entry for a page that exists.
const MAPPED: u32 = 1;
/// Set too while the page holds no decoded instruction, so that a store has nothing to check.
const ONLY_DATA: u32 = 2;
const FRAME: u32 = !(PAGE_SIZE as u32 - 1);

/// The memory of a [`Machine`](crate::Machine).
///
/// It reads as zero until written. The first 4 KB are left out, to catch null pointers, unless the
/// program is loaded there.
pub struct Memory {
    byte_order: ByteOrder,
    /// For each page, its offset in `frames` and the flags above.
    table: Box<[u32; PAGE_COUNT]>,
    frames: Vec<u8>,
    limit: usize,
    /// One bit for each halfword of `frames`: whether it has been decoded as an instruction.
    decoded: Vec<u64>,
    code_pages: Vec<usize>,
    /// Whether the host has overwritten a decoded instruction.
    code_changed: bool,
}

impl Memory {
    /// Fills `bytes` from `address` on.
    pub fn read(&self, address: u32, mut bytes: &mut [u8]) -> Result<(), FaultKind> {
        for (address, length) in pieces(address, bytes.len()) {
            let piece = bytes.split_off_mut(..length).expect("the pieces add up to the whole");
            match self.offset(address, MAPPED) {
                Some(offset) => piece.copy_from_slice(&self.frames[offset..][..length]),
                None if page(address) == 0 => return Err(FaultKind::NullAccess(address)),
                None => piece.fill(0),
            }
        }
        Ok(())
    }

    /// Puts `bytes` at `address`. They may replace code that has already run.
    pub fn write(&mut self, address: u32, mut bytes: &[u8]) -> Result<(), FaultKind> {
        for (address, length) in pieces(address, bytes.len()) {
            let piece = bytes.split_off(..length).expect("the pieces add up to the whole");
            let offset = self.touch(address)?;
            self.code_changed |=
                self.offset(address, ONLY_DATA).is_none() && self.holds_code(offset, length);
            self.frames[offset..][..length].copy_from_slice(piece);
        }
        Ok(())
    }

    /// The 32 bits at `address`, in the machine's byte order.
    pub fn read_word(&self, address: u32) -> Result<u32, FaultKind> {
        let mut bytes = [0; 4];
        self.read(address, &mut bytes)?;
        Ok(self.byte_order.read(&bytes) as u32)
    }

    /// Puts 32 bits at `address`, in the machine's byte order.
    pub fn write_word(&mut self, address: u32, value: u32) -> Result<(), FaultKind> {
        let mut bytes = [0; 4];
        self.byte_order.write(value.into(), &mut bytes);
        self.write(address, &bytes)
    }

    /// The bytes from `address` up to the first zero, which is left out.
    pub fn read_string(&self, address: u32) -> Result<Vec<u8>, FaultKind> {
        self.read_bounded_string(address, usize::MAX)
    }

    pub(crate) fn read_bounded_string(
        &self,
        address: u32,
        limit: usize,
    ) -> Result<Vec<u8>, FaultKind> {
        let mut string = Vec::new();
        for (address, length) in pieces(address, limit.min(self.frames.len() + 1)) {
            let start = string.len();
            string.resize(start + length, 0);
            self.read(address, &mut string[start..])?;
            if let Some(end) = string[start..].iter().position(|&byte| byte == 0) {
                string.truncate(start + end);
                break;
            }
        }
        Ok(string)
    }

    pub(crate) fn new(byte_order: ByteOrder) -> Self {
        Self {
            byte_order,
            table: vec![0; PAGE_COUNT].try_into().expect("the length is the array's"),
            frames: Vec::new(),
            limit: DEFAULT_LIMIT,
            decoded: Vec::new(),
            code_pages: Vec::new(),
            code_changed: false,
        }
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    pub(crate) fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
    }

    /// Makes the page of `address` exist, even the first.
    pub(crate) fn map(&mut self, address: u32) -> Result<usize, FaultKind> {
        if let Some(offset) = self.offset(address, MAPPED) {
            return Ok(offset);
        }
        let frame = self.frames.len();
        if frame + PAGE_SIZE > self.limit {
            return Err(FaultKind::MemoryLimit(address));
        }
        self.frames.resize(frame + PAGE_SIZE, 0);
        self.decoded.resize(self.frames.len() / 2 / 64, 0);
        self.table[page(address)] = frame as u32 | MAPPED | ONLY_DATA;
        Ok(frame + address as usize % PAGE_SIZE)
    }

    /// What an instruction reads: `SIZE` aligned bytes, extended with their sign.
    #[inline(always)]
    pub(crate) fn load<const SIZE: usize>(&mut self, address: u32) -> Result<u32, FaultKind> {
        check_alignment(address, SIZE)?;
        let offset = match self.offset(address, MAPPED) {
            Some(offset) => offset,
            None => self.touch(address)?,
        };
        let mut bytes = [0; 4];
        bytes[..SIZE].copy_from_slice(&self.frames[offset..offset + SIZE]);
        let unused = 32 - 8 * SIZE;
        let topmost = match self.byte_order {
            ByteOrder::Big => i32::from_be_bytes(bytes),
            ByteOrder::Little => i32::from_le_bytes(bytes) << unused,
        };
        Ok((topmost >> unused) as u32)
    }

    /// What an instruction writes. It writes nothing over a decoded instruction, but stops.
    #[inline(always)]
    pub(crate) fn store<const SIZE: usize>(
        &mut self,
        address: u32,
        value: u32,
    ) -> Result<(), Stop> {
        check_alignment(address, SIZE)?;
        let offset = match self.offset(address, ONLY_DATA) {
            Some(offset) => offset,
            None => self.touch_beside_code(address, SIZE)?,
        };
        let bytes = match self.byte_order {
            ByteOrder::Big => (value << (32 - 8 * SIZE)).to_be_bytes(),
            ByteOrder::Little => value.to_le_bytes(),
        };
        self.frames[offset..offset + SIZE].copy_from_slice(&bytes[..SIZE]);
        Ok(())
    }

    /// The instruction word at the even `address`, which is watched for changes from now on.
    pub(crate) fn fetch(&mut self, address: u32) -> Result<u16, FaultKind> {
        let offset = self.touch(address)?;
        if self.offset(address, ONLY_DATA).is_some() {
            self.table[page(address)] &= !ONLY_DATA;
            self.code_pages.push(page(address));
        }
        self.decoded[offset / 2 / 64] |= 1 << (offset / 2 % 64);
        Ok(self.byte_order.read(&self.frames[offset..][..2]) as u16)
    }

    pub(crate) fn code_changed(&self) -> bool {
        self.code_changed
    }

    /// Stops watching all that has been fetched.
    pub(crate) fn forget_code(&mut self) {
        for page in self.code_pages.drain(..) {
            self.table[page] |= ONLY_DATA;
            let frame = (self.table[page] & FRAME) as usize;
            self.decoded[frame / 2 / 64..][..PAGE_SIZE / 2 / 64].fill(0);
        }
        self.code_changed = false;
    }

    /// Where `address` is in `frames`, if its page has `flag`.
    #[inline(always)]
    fn offset(&self, address: u32, flag: u32) -> Option<usize> {
        let entry = self.table[page(address)];
        (entry & flag != 0).then_some((entry & FRAME | address & !FRAME) as usize)
    }

    #[cold]
    fn touch(&mut self, address: u32) -> Result<usize, FaultKind> {
        if page(address) == 0 && self.table[0] == 0 {
            return Err(FaultKind::NullAccess(address));
        }
        self.map(address)
    }

    #[cold]
    fn touch_beside_code(&mut self, address: u32, length: usize) -> Result<usize, Stop> {
        let offset = self.touch(address)?;
        if self.holds_code(offset, length) { Err(Stop::CodeWrite) } else { Ok(offset) }
    }

    fn holds_code(&self, offset: usize, length: usize) -> bool {
        let mut halfwords = offset / 2..(offset + length).div_ceil(2);
        halfwords.any(|index| self.decoded[index / 64] >> (index % 64) & 1 != 0)
    }
}

#[inline(always)]
pub(crate) fn check_alignment(address: u32, size: usize) -> Result<(), FaultKind> {
    if address.is_multiple_of(size as u32) {
        Ok(())
    } else {
        Err(FaultKind::Misaligned { address, size: size as u8 })
    }
}

#[inline(always)]
fn page(address: u32) -> usize {
    (address >> PAGE_BITS) as usize
}

/// Cuts a range of addresses at the ends of pages.
fn pieces(mut address: u32, mut remaining: usize) -> impl Iterator<Item = (u32, usize)> {
    std::iter::from_fn(move || {
        let (start, length) = (address, remaining.min(PAGE_SIZE - address as usize % PAGE_SIZE));
        address = address.wrapping_add(length as u32);
        remaining -= length;
        (length > 0).then_some((start, length))
    })
}
