//! What the tests share: the reader and the verifier as one step.

use tombolo_ir::{Module, Verifier};
use tombolo_target::{ByteOrder, DataLayout};

pub(crate) const BIG: DataLayout = DataLayout::new(ByteOrder::Big, 4, 4);

/// Reads and verifies a module. An error is its offset and its message.
pub(crate) fn load(text: impl AsRef<[u8]>) -> Result<Module, (usize, String)> {
    let module =
        tombolo_llvm::read(text, &BIG).map_err(|error| (error.offset(), error.to_string()))?;
    Verifier::new(4).module(&module).map_err(|error| {
        (error.position().offset().expect("all that is read has a position"), error.to_string())
    })?;
    Ok(module)
}
