//! Checks symbols, data, aliases and initializers.

use cranelift_entity::EntityRef;

use super::error::require;
use super::{Fault, MAX_SIZE, VerifyError};
use crate::{
    Data, DataItem, Function, Initializer, Linkage, Module, Symbol, SymbolData, SymbolKind, Symbols,
};

pub(super) fn check(module: &Module, pointer_size: u32) -> Result<(), VerifyError> {
    let symbols = module.symbols();
    let blame = |symbol| move |fault| VerifyError::in_symbol(symbols, symbol, fault);
    for (symbol, data) in symbols.iter() {
        check_symbol(data, symbols).map_err(blame(symbol))?;
    }
    let functions = module.functions().iter().map(Function::symbol);
    let definitions = (functions.map(|symbol| (symbol, SymbolKind::Function)))
        .chain(module.data().iter().map(|data| (data.symbol(), SymbolKind::Data)));
    let mut defined = vec![false; symbols.iter().len()];
    for (symbol, expected) in definitions {
        let kind = kind(symbols, symbol).map_err(blame(symbol))?;
        if kind != expected || std::mem::replace(&mut defined[symbol.index()], true) {
            return Err(blame(symbol)(Fault::Redefined("symbol")));
        }
    }
    for data in module.data() {
        check_data(data, symbols, pointer_size).map_err(blame(data.symbol()))?;
    }
    for &(Initializer::Constructor(symbol, _) | Initializer::Destructor(symbol, _)) in
        module.initializers()
    {
        let kind = kind(symbols, symbol).map_err(blame(symbol))?;
        let is_callable = !matches!(kind, SymbolKind::Data | SymbolKind::Label(_));
        require(is_callable, "a constructor or destructor is a function").map_err(blame(symbol))?;
    }
    let target = |alias: Symbol| match symbols[alias].kind() {
        SymbolKind::Alias(target, _) => Some(target),
        _ => None,
    };
    match find_cycle(symbols.iter().len(), target) {
        Some(alias) => Err(blame(alias)(Fault::Rule("aliases form a cycle"))),
        None => Ok(()),
    }
}

pub(super) fn kind(symbols: &Symbols, symbol: Symbol) -> Result<SymbolKind, Fault> {
    symbols.get(symbol).map(SymbolData::kind).ok_or(Fault::Unknown("symbol"))
}

/// As [`kind`], for a symbol that must have one address in all threads.
pub(super) fn shared_kind(symbols: &Symbols, symbol: Symbol) -> Result<SymbolKind, Fault> {
    let kind = kind(symbols, symbol)?;
    require(
        symbols[symbol].thread_local.is_none(),
        "the address of a thread-local variable is no constant: use `thread_local`",
    )?;
    Ok(kind)
}

pub(super) fn check_name(name: &str) -> Result<(), Fault> {
    let is_name = !matches!(name, "" | "\u{1}") && !name.contains('\0');
    require(is_name, "a name is not empty and holds no zero byte")
}

fn check_symbol(data: &SymbolData, symbols: &Symbols) -> Result<(), Fault> {
    check_name(data.name())?;
    data.section.as_deref().map_or(Ok(()), check_name)?;
    let is_common = data.linkage == Linkage::Common;
    require(!is_common || data.kind() == SymbolKind::Data, "only data can be common")?;
    let is_code = matches!(data.kind(), SymbolKind::Function | SymbolKind::Label(_));
    require(!is_code || data.thread_local.is_none(), "only data can be thread-local")?;
    match data.kind() {
        SymbolKind::Undefined => require(
            matches!(data.linkage, Linkage::External | Linkage::Weak),
            "a private or internal symbol needs a definition",
        ),
        SymbolKind::Alias(target, offset) => {
            let kind = kind(symbols, target)?;
            let has_place = !matches!(kind, SymbolKind::Undefined | SymbolKind::Label(_))
                && symbols[target].linkage != Linkage::Common;
            require(has_place, "an alias stands for a function or data that this module defines")?;
            require(
                data.thread_local.is_some() == symbols[target].thread_local.is_some(),
                "an alias is thread-local just if what it stands for is",
            )?;
            i32::try_from(offset).map(drop).or(Err(Fault::TooLarge("the offset")))
        }
        SymbolKind::Label(function) => require(
            kind(symbols, function)? == SymbolKind::Function && data.linkage == Linkage::Private,
            "a label is private, and in a function that this module defines",
        ),
        SymbolKind::Function | SymbolKind::Data => Ok(()),
    }
}

fn check_data(data: &Data, symbols: &Symbols, pointer_size: u32) -> Result<(), Fault> {
    if data.size(pointer_size) > MAX_SIZE {
        return Err(Fault::TooLarge("the variable"));
    }
    let is_common = symbols[data.symbol()].linkage == Linkage::Common;
    let check_size =
        |bytes| require(matches!(bytes, 1 | 2 | 4 | 8), "a number has 1, 2, 4 or 8 bytes");
    for item in data.items() {
        let is_zero = match *item {
            DataItem::Bytes(ref bytes) => is_common && bytes.iter().all(|&byte| byte == 0),
            DataItem::Zeros(_) => true,
            DataItem::Number { bytes, value } => check_size(bytes).map(|()| value == 0)?,
            DataItem::Address(symbol, offset) => {
                shared_kind(symbols, symbol)?;
                require(fits_pointer(offset, 8 * pointer_size), "an offset must fit a pointer")?;
                false
            }
            DataItem::Distance { bytes, to, from, .. } => {
                check_size(bytes)?;
                let is_known = match (shared_kind(symbols, to)?, shared_kind(symbols, from)?) {
                    (SymbolKind::Label(one), SymbolKind::Label(other)) => one == other,
                    (SymbolKind::Label(_) | SymbolKind::Undefined, _)
                    | (_, SymbolKind::Label(_) | SymbolKind::Undefined) => false,
                    _ => true,
                };
                require(
                    is_known,
                    "a distance is between labels of one function, or defined symbols",
                )?;
                false
            }
        };
        require(is_zero || !is_common, "common data holds only zeros")?;
    }
    Ok(())
}

/// Whether a number fits this many bits, with or without a sign.
pub(super) fn fits_pointer(number: i64, bits: u32) -> bool {
    (-1..=1).contains(&(number >> (bits - 1)))
}

/// One of `count` things from which `next` leads back to itself.
pub(super) fn find_cycle<T: EntityRef>(count: usize, next: impl Fn(T) -> Option<T>) -> Option<T> {
    let mut reached_from = vec![None; count];
    for start in 0..count {
        for link in std::iter::successors(Some(T::new(start)), |&link| next(link)) {
            match reached_from[link.index()].replace(start) {
                Some(earlier) if earlier == start => return Some(link),
                Some(_) => break,
                None => {}
            }
        }
    }
    None
}
