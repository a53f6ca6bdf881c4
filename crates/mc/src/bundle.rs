//! Instructions that are encoded together, as a packet of a VLIW is.

use smallvec::SmallVec;
use tombolo_target::OperandRow;

use crate::Expr;

/// The words of a bundle, and the fields in them that wait for a value.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    words: SmallVec<[u32; 4]>,
    /// Each with the index of its word.
    pub(crate) deferred: SmallVec<[(usize, OperandRow, Expr); 2]>,
}

impl Bundle {
    /// The size of a word in bytes.
    pub(crate) const WORD_SIZE: usize = 4;

    /// Appends a word.
    #[inline]
    pub fn push(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Says that `field` of the last word, which is 0 so far, is to hold `value`. A PC-relative
    /// field counts from the start of the bundle.
    #[inline]
    pub fn defer(&mut self, field: OperandRow, value: Expr) {
        let word = self.words.len().checked_sub(1).expect("a field follows its word");
        self.deferred.push((word, field, value));
    }

    /// The words.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The words, to be changed.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> u64 {
        (self.words.len() * Self::WORD_SIZE) as u64
    }
}
