//! ARM's own directives.

use alloc::format;
use alloc::string::String;

use tombolo_mc::asm::{Operands, SyntaxError};
use tombolo_mc::{Attribute, Inst};
use tombolo_target::Features;

use super::Search;
use super::matcher::Head;
use crate::variant::{self, NO_THUMB};
use crate::{Variant, attributes, cpu, feature, opcode};

type Result<T = ()> = core::result::Result<T, SyntaxError>;

pub(super) fn parse(
    target: &Variant,
    name: &[u8],
    text: &mut Operands<'_, '_, '_>,
) -> Option<Result> {
    Some(match name {
        b"syntax" => choose(text, "the syntax is `unified` or `divided`", |_, name| {
            matches!(name, "unified" | "divided").then_some(None)
        }),
        b"arm" => Ok(()),
        b"code" => choose(text, NO_THUMB, |_, name| (name == "32").then_some(None)),
        b"thumb" | b"thumb_func" | b"thumb_set" | b"force_thumb" | b"inst.n" | b"inst.w" => {
            Err(text.error_at_mnemonic(format!(
                "this is not supported: {NO_THUMB} (compile with -marm)"
            )))
        }
        b"handlerdata" | b"unwind_raw" | b"tlsdescseq" => {
            Err(text.error_at_mnemonic(format!("`.{}` is not supported", name.escape_ascii())))
        }
        b"arch" => choose(text, variant::ARCHITECTURES, |now, name| {
            let older = cpu::OLDER_ARCHITECTURES.contains(&name).then_some(feature::V7);
            Some(Some(keeping_fpu(
                older.or_else(|| variant::extended(cpu::ARCHITECTURES, name))?,
                now,
            )))
        }),
        b"cpu" => processor(text),
        b"fpu" => choose(text, variant::FPUS, |now, name| {
            Some(Some(cpu::with_fpu(now, cpu::find(cpu::FPUS, name)?)))
        }),
        b"arch_extension" => {
            choose(text, "the extensions are idiv, mp, sec, virt, fp and simd", |now, name| {
                cpu::with_extension(now, name).map(Some)
            })
        }
        b"eabi_attribute" => attribute(text),
        b"even" => {
            text.align(2);
            Ok(())
        }
        b"inst" => words(text),
        b"fnstart" | b"fnend" | b"cantunwind" | b"save" | b"vsave" | b"pad" | b"setfp"
        | b"movsp" | b"personality" | b"personalityindex" | b"reloc" => row(target, name, text),
        _ => return None,
    })
}

/// Reads a name, and sets the features that `meaning` makes of it and of those so far, if any.
fn choose(
    text: &mut Operands<'_, '_, '_>,
    choices: &str,
    meaning: impl FnOnce(Features, &str) -> Option<Option<Features>>,
) -> Result {
    let name = String::from_utf8_lossy(text.skip_statement()).to_ascii_lowercase();
    let refusal = || text.error_at_operands(format!("`{name}` is not supported: {choices}"));
    let features = meaning(text.features(), &name).ok_or_else(refusal)?;
    text.set_features(features.unwrap_or(text.features()));
    Ok(())
}

/// The floating-point unit has its own directive, so an architecture only ever adds to it.
fn keeping_fpu(features: Features, before: Features) -> Features {
    features.union(before.intersection(cpu::ANY_FPU))
}

fn processor(text: &mut Operands<'_, '_, '_>) -> Result {
    let mut chosen = String::new();
    choose(text, variant::PROCESSORS, |now, name| {
        chosen.push_str(name);
        Some(Some(keeping_fpu(variant::extended(cpu::PROCESSORS, name)?, now)))
    })?;
    text.set_attribute(attributes::CPU_NAME, Attribute::Text(chosen.into()));
    Ok(())
}

/// `.eabi_attribute tag, value`, whose tag is a number or a name.
fn attribute(text: &mut Operands<'_, '_, '_>) -> Result {
    let number = |text: &mut Operands<'_, '_, '_>| {
        let (start, number) = (text.mark(), text.constant()?);
        u32::try_from(number).map_err(|_| text.error_at(start, "this must be from 0 to 4294967295"))
    };
    let named = text.word(|word| {
        let name = word.strip_prefix(b"Tag_")?;
        attributes::NAMES.iter().find(|known| known.0.as_bytes() == name).map(|known| known.1)
    });
    let tag = named.map_or_else(|| number(text), Ok)?;
    text.expect(b',')?;
    let (start, is_text) = (text.mark(), matches!(tag, 4 | 5) || tag > 32 && tag % 2 == 1);
    let value = match is_text {
        true => Attribute::Text(text.string()?),
        false => Attribute::Number(number(text)?),
    };
    if matches!(&value, Attribute::Text(bytes) if bytes.contains(&0)) {
        return Err(text.error_at(start, "an attribute cannot have a zero byte"));
    }
    text.set_attribute(tag, value);
    Ok(())
}

/// `.inst word, word`
fn words(text: &mut Operands<'_, '_, '_>) -> Result {
    loop {
        let word = Inst::new(opcode::INST).with(text.expression()?);
        text.emit(&word);
        if !text.eat(b',') {
            return Ok(());
        }
    }
}

/// A directive that is a row of the table.
fn row(target: &Variant, name: &[u8], text: &mut Operands<'_, '_, '_>) -> Result {
    let name = format!(".{}", name.escape_ascii());
    let mut search = Search::new(target, text);
    let Some(inst) = search.stem(name.as_bytes(), Head { condition: None, types: b"" }) else {
        return Err(search.error(&name));
    };
    text.emit(&inst);
    Ok(())
}
