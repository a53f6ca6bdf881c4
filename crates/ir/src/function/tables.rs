//! What is too large for an [`Op`] to carry: signatures, assembly and names.

use super::Function;
use crate::{Asm, AsmId, Name, Op, Sig, Signature};

/// The tables that operations refer to.
impl Function {
    /// Adds the signature of a call.
    pub fn add_sig(&mut self, signature: Signature) -> Sig {
        self.signatures.push(signature)
    }

    /// The signature of a call.
    pub fn sig(&self, sig: Sig) -> &Signature {
        &self.signatures[sig]
    }

    /// Changes the signature of a call.
    pub fn set_sig(&mut self, sig: Sig, signature: Signature) {
        self.signatures[sig] = signature;
    }

    /// One more than the highest [`Sig`].
    pub fn sig_count(&self) -> usize {
        self.signatures.len()
    }

    /// Adds inline assembly, and gives the operation that runs it.
    pub fn add_asm(&mut self, asm: Asm) -> Op {
        let effects = asm.effects();
        Op::Asm(self.assembly.push(asm), effects)
    }

    /// The description of inline assembly.
    pub fn asm(&self, id: AsmId) -> &Asm {
        &self.assembly[id]
    }

    /// As [`Self::asm`], for an id that may be another function's.
    pub(crate) fn try_asm(&self, id: AsmId) -> Option<&Asm> {
        self.assembly.get(id)
    }

    /// The id for the name of an intrinsic or a register. Equal names get the same one.
    pub fn add_name(&mut self, name: &str) -> Name {
        self.name_ids.get(name).copied().unwrap_or_else(|| {
            let id = self.names.push(name.into());
            self.name_ids.insert(name.into(), id);
            id
        })
    }

    /// The name of an intrinsic or a register.
    pub fn name(&self, id: Name) -> &str {
        &self.names[id]
    }

    /// As [`Self::name`], for an id that may be another function's.
    pub(crate) fn try_name(&self, id: Name) -> Option<&str> {
        self.names.get(id).map(|name| &**name)
    }

    /// This function's copy of an operation of another function in the same module.
    pub fn import_op(&mut self, from: &Function, op: Op) -> Op {
        match op {
            Op::Call(sig) => Op::Call(self.add_sig(from.sig(sig).clone())),
            Op::TailCall(sig) => Op::TailCall(self.add_sig(from.sig(sig).clone())),
            Op::Asm(id, _) => self.add_asm(from.asm(id).clone()),
            Op::Intrinsic(id, effects) => Op::Intrinsic(self.add_name(from.name(id)), effects),
            Op::ReadRegister(id) => Op::ReadRegister(self.add_name(from.name(id))),
            Op::WriteRegister(id) => Op::WriteRegister(self.add_name(from.name(id))),
            _ => op,
        }
    }
}
