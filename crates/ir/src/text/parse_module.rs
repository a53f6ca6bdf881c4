//! Reads the top level of the text form: symbols, data and the heads of functions.

use super::parse_body::parse_body;
use super::parse_operand::literal_limbs;
use super::scanner::Scanner;
use super::words::{FUNCTION_ATTRIBUTES, LINKAGES, TLS_MODELS, VISIBILITIES};
use super::{ParseError, Result, VERSION, fail};
use crate::debug::Node;
use crate::{
    Data, DataItem, Function, Initializer, Module, Param, Position, Signature, StackLimit, Symbol,
    SymbolKind,
};

/// Reads a module from `.tir` text. Whether it makes sense is for the verifier to say.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Module, ParseError> {
    let text = std::str::from_utf8(text.as_ref())
        .or_else(|error| fail(error.valid_up_to(), "invalid UTF-8: save the file as UTF-8"))?;
    let mut parser = Parser { scanner: Scanner::new(text), module: Module::new() };
    parser.header()?;
    while !parser.scanner.rest().is_empty() {
        parser.item()?;
        parser.scanner.end_line()?;
    }
    Ok(parser.module)
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    module: Module,
}

impl Parser<'_> {
    fn header(&mut self) -> Result<()> {
        if !self.scanner.eat_word("tir") {
            return Ok(());
        }
        let at = self.scanner.at;
        match self.scanner.number()? {
            1..=VERSION => self.scanner.end_line(),
            version => {
                fail(at, format!("this is version {version}; the newest known is {VERSION}"))
            }
        }
    }

    fn item(&mut self) -> Result<()> {
        let read = self.scanner.keyword::<fn(&mut Parser<'_>) -> Result<()>>(&[
            ("func", |parser| parser.function()),
            ("data", |parser| parser.data()),
            ("declare", |parser| parser.symbol_with_properties().map(drop)),
            ("alias", |parser| parser.alias()),
            ("label", |parser| parser.label()),
            ("constructor", |parser| parser.initializer(Initializer::Constructor)),
            ("destructor", |parser| parser.initializer(Initializer::Destructor)),
            ("asm", |parser| parser.scanner.string().map(|it| parser.module.add_assembly(it))),
            ("debug", |parser| super::debug::parse(&mut parser.scanner, &mut parser.module)),
            ("source", |parser| parser.source()),
        ])?;
        read(self)
    }

    fn source(&mut self) -> Result<()> {
        self.module.set_source_name(self.scanner.string()?);
        Ok(())
    }

    /// Reads the name of a symbol that has no definition yet.
    fn new_symbol(&mut self) -> Result<Symbol> {
        let at = self.scanner.at;
        let symbol = self.scanner.symbol(&mut self.module)?;
        let data = &mut self.module.symbols_mut()[symbol];
        if data.kind() != SymbolKind::Undefined {
            return fail(at, format!("@{} is already defined", data.name()));
        }
        data.position = Position::at(at);
        Ok(symbol)
    }

    fn symbol_with_properties(&mut self) -> Result<Symbol> {
        let symbol = self.new_symbol()?;
        while self.property(symbol)? {}
        Ok(symbol)
    }

    /// Reads one property of a symbol, if one comes next.
    fn property(&mut self, symbol: Symbol) -> Result<bool> {
        let (scanner, data) = (&mut self.scanner, &mut self.module.symbols_mut()[symbol]);
        if let Some(linkage) = scanner.eat_keyword(LINKAGES) {
            data.linkage = linkage;
        } else if let Some(visibility) = scanner.eat_keyword(VISIBILITIES) {
            data.visibility = visibility;
        } else if scanner.eat_word("mergeable") {
            data.mergeable = true;
        } else if scanner.eat_word("used") {
            data.used = true;
        } else if scanner.eat_word("dso_local") {
            data.dso_local = true;
        } else if scanner.eat_word("thread_local") {
            data.thread_local = Some(scanner.keyword(TLS_MODELS)?);
        } else if scanner.eat_word("align") {
            data.align = scanner.align()?;
        } else if scanner.eat_word("section") {
            data.section = Some(scanner.string()?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn alias(&mut self) -> Result<()> {
        let alias = self.symbol_with_properties()?;
        self.scanner.expect("=")?;
        let target = self.scanner.symbol(&mut self.module)?;
        self.module.add_alias(alias, target, self.scanner.offset()?);
        Ok(())
    }

    fn label(&mut self) -> Result<()> {
        let label = self.new_symbol()?;
        self.scanner.keyword(&[("in", ())])?;
        let function = self.scanner.symbol(&mut self.module)?;
        self.module.add_label(label, function);
        while self.property(label)? {}
        Ok(())
    }

    fn initializer(&mut self, make: fn(Symbol, u16) -> Initializer) -> Result<()> {
        let symbol = self.scanner.symbol(&mut self.module)?;
        let has_priority = self.scanner.eat_word("priority");
        let priority = if has_priority { self.scanner.number()? } else { u16::MAX };
        self.module.add_initializer(make(symbol, priority));
        Ok(())
    }

    fn data(&mut self) -> Result<()> {
        let symbol = self.symbol_with_properties()?;
        let read_only = self.scanner.eat_word("read_only");
        while self.property(symbol)? {}
        let mut items = Vec::new();
        self.scanner.expect("{")?;
        self.scanner.list("}", |scanner| {
            items.push(data_item(scanner, &mut self.module)?);
            Ok(())
        })?;
        let data = Data::new(symbol, items);
        self.module.add_data(if read_only { data.read_only() } else { data });
        Ok(())
    }

    /// Reads one attribute of a function, if one comes next.
    fn attribute(&mut self, function: &mut Function) -> Result<bool> {
        let scanner = &mut self.scanner;
        if let Some(attribute) = scanner.eat_keyword(FUNCTION_ATTRIBUTES) {
            function.set_attributes(function.attributes() | attribute);
        } else if scanner.eat_word("debug") {
            function.set_debug_entry(scanner.id::<Node>("node")?);
        } else if scanner.eat_word("target") {
            let key = scanner.string()?;
            let value = if scanner.eat("=") { scanner.string()? } else { String::new() };
            function.set_target_attribute(&key, &value);
        } else if scanner.eat_word("stack_limit") {
            scanner.expect("(")?;
            let limit =
                if scanner.eat_word("load") { StackLimit::stored_in } else { StackLimit::at };
            let symbol = scanner.symbol(&mut self.module)?;
            scanner.expect(",")?;
            function.set_stack_limit(limit(symbol, scanner.number()?));
            scanner.expect(")")?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn function(&mut self) -> Result<()> {
        let symbol = self.new_symbol()?;
        let (mut names, mut params, mut variadic) = (Vec::new(), Vec::new(), false);
        self.scanner.expect("(")?;
        self.scanner.list(")", |scanner| {
            if variadic {
                return scanner.expected("`)`");
            }
            variadic = scanner.eat("...");
            if !variadic {
                names.push((scanner.at, scanner.local()?));
                scanner.expect(":")?;
                params.push(Param::new(scanner.ty()?, scanner.passing()?));
            }
            Ok(())
        })?;
        let mut signature = Signature::new(params, self.scanner.results()?);
        if variadic {
            signature = signature.variadic(names.len());
        }

        let mut function = Function::new(symbol, signature.clone());
        while self.scanner.call_attribute(&mut signature)?
            || self.attribute(&mut function)?
            || self.property(symbol)?
        {}
        function.set_signature(signature);
        self.scanner.skip_lines();
        self.scanner.expect("{")?;
        parse_body(&mut self.scanner, &mut self.module, &mut function, &names)?;
        self.module.add_function(function);
        Ok(())
    }
}

fn data_item(scanner: &mut Scanner<'_>, module: &mut Module) -> Result<DataItem> {
    if scanner.rest().starts_with('"') {
        return Ok(DataItem::Bytes(scanner.bytes()?.into()));
    }
    if scanner.eat_word("zeros") {
        return Ok(DataItem::Zeros(scanner.number()?));
    }
    let at = scanner.at;
    let ty = scanner.ty()?;
    if ty.is_pointer() {
        return Ok(DataItem::Address(scanner.symbol(module)?, scanner.offset()?));
    }
    if ty.is_vector() || !matches!(ty.bits(), 8 | 16 | 32 | 64) {
        return fail(at, format!("a number in data has 8, 16, 32 or 64 bits, unlike {ty}"));
    }
    let bytes = (ty.bits() / 8) as u8;
    if ty.is_int() && scanner.rest().starts_with('@') {
        let to = scanner.symbol(module)?;
        scanner.expect("-")?;
        let from = scanner.symbol(module)?;
        return Ok(DataItem::Distance { bytes, to, from, addend: scanner.offset()? });
    }
    Ok(DataItem::Number { bytes, value: literal_limbs(scanner.literal()?, ty, at)?[0] })
}
