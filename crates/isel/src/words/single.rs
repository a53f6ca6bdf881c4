//! The commonest instructions, where every operand and result is a single word of integer or
//! pointer. They come out as they would from the general rules, at a fraction of the work.

use tombolo_ir::{Access, Hints, Inst, Op, Type, Value};

use super::Splitter;

impl Splitter<'_> {
    /// Emits `inst`, unless it needs the general rules.
    #[inline]
    pub(super) fn split_single(&mut self, inst: Inst) -> Option<()> {
        let function = self.editor.function();
        let (op, result) = (function.op(inst), function.results(inst).next());
        let bits = |value: Value| self.single_bits(function.ty(value));
        let word = match (op, function.args(inst), result) {
            (Op::Load(access), &[address], Some(old)) => {
                let size = self.single_access(access, bits(old)?)?;
                let is_signed = 8 * size < self.word.bits() && self.extends_sign(old);
                let address = self.low_word(address);
                self.load_at(access, address, size, is_signed)
            }
            (Op::Store(access), &[address, value], None) => {
                let size = self.single_access(access, bits(value)?)?;
                let (address, value) = (self.low_word(address), self.low_word(value));
                self.store_at(access, address, size, value);
                return Some(());
            }
            (Op::Jump, [], None) => {
                self.split_edges();
                let block = self.editor.block();
                self.editor.function_mut().push_inst(block, inst);
                return Some(());
            }
            (Op::Offset, &[base, bytes], Some(_)) => {
                let bits = bits(base).and(bits(bytes))?;
                let (base, bytes) = (self.low_word(base), self.low_word(bytes));
                let bytes = self.extend_word(Op::SExt, bytes, bits);
                self.editor.binary(Op::Add, base, bytes)
            }
            (
                Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor,
                &[left, right],
                Some(old),
            ) if !function.hints(inst).contains(Hints::DISJOINT) => {
                bits(old)?;
                let (left, right) = (self.low_word(left), self.low_word(right));
                self.editor.binary(op, left, right)
            }
            (Op::ICmp(condition), &[left, right], Some(_)) => {
                let bits = bits(left)?;
                let extend = self.cheapest_extension(condition, left, right);
                let [left, right] = [left, right].map(|old| {
                    let word = self.low_word(old);
                    self.extend_word(extend, word, bits)
                });
                let flag = self.editor.compare(condition, left, right);
                self.editor.emit(Op::ZExt, &[flag], self.word)
            }
            _ => return None,
        };
        self.first_word[result?.index()] = Some(self.pool.len() as u32);
        self.pool.push(word);
        Some(())
    }

    /// The width of a pointer, or of an integer that is no wider.
    #[inline]
    fn single_bits(&self, ty: Type) -> Option<u32> {
        if ty.is_pointer() {
            return Some(self.word.bits());
        }
        (ty.is_int() && ty.bits() <= self.word.bits()).then(|| ty.bits())
    }

    /// The size in bytes of an access that needs no splitting.
    #[inline]
    fn single_access(&self, access: Access, bits: u32) -> Option<u32> {
        let is_aligned = 8 * access.align().bytes() >= bits || self.allows_unaligned;
        (bits >= 8 && bits.is_power_of_two() && is_aligned).then_some(bits / 8)
    }
}
