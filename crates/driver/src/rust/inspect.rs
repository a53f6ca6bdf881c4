//! Looks through rustc's IR for assembly, and for what the stand-in gets wrong.
//!
//! rustc writes one item or instruction on a line, in a fixed form, so this reads lines.

use crate::Error;

/// Where `tombolo_support::assembly!` puts a file's name, a zero and the file's text.
const ASSEMBLY_SECTION: &str = "\", section \".tombolo.assembly\"";

/// The function that a definition, a declaration or a direct call names.
pub(super) fn callee(line: &str) -> Option<&str> {
    let (name, _) = line.split_once('@')?.1.split_once('(')?;
    (name.starts_with('"') || !name.contains([' ', ')', ','])).then_some(name)
}

/// The lines of `ir`, each with the name of the function that it is in, as the user wrote that.
fn lines_with_function(ir: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut comment, mut function) = (None, "");
    ir.lines().map(move |line| {
        if line.starts_with("define ") {
            function = comment.or(callee(line)).unwrap_or_default();
        }
        if !line.starts_with("; Function Attrs") {
            comment = line.strip_prefix("; ");
        }
        (line, function)
    })
}

/// A crate's IR, and the name and text of each of its assembly files.
#[derive(Debug, Default)]
pub(super) struct Parts {
    pub(super) ir: String,
    pub(super) assembly: Vec<(String, Vec<u8>)>,
}

/// Takes the assembly files out of `ir`, line for line.
///
/// Any other assembly is an error, unless it has no instructions. It may have been chosen by
/// `cfg(target_arch = "arm")`, and `mov r0, r1` means the opposite on SuperH.
pub(super) fn take_assembly(ir: &str) -> Result<Parts, Error> {
    let refusal = |what: String| {
        Error::Unsupported(format!(
            "{what}, which rustc takes to be ARM's: put SuperH assembly in a `.s` file, and name \
             that in `tombolo_support::assembly!`"
        ))
    };
    let mut parts = Parts { ir: String::with_capacity(ir.len()), assembly: Vec::new() };
    for (line, function) in lines_with_function(ir) {
        if line.starts_with("module asm ") {
            return Err(refusal("the crate has `global_asm!` or a naked function".into()));
        } else if line.starts_with('@')
            && let Some((definition, _)) = line.split_once(ASSEMBLY_SECTION)
            && let Some((head, value)) = definition.split_once(" constant ")
            && let Some((_, text)) = value.split_once("c\"")
            && let Some((name, text)) = text.split_once("\\00")
        {
            parts.assembly.push((String::from_utf8_lossy(&unescape(name)).into(), unescape(text)));
            parts.ir.extend([head, " constant [0 x i8] zeroinitializer"]);
        } else if let Some([before, template, after]) = inline_assembly(line) {
            if !is_only_comments(&String::from_utf8_lossy(&unescape(template))) {
                return Err(refusal(format!("`{function}` has `asm!`")));
            }
            parts.ir.extend([before, "\"\"", after]);
        } else {
            parts.ir += line;
        }
        parts.ir.push('\n');
    }
    Ok(parts)
}

/// Splits an instruction around its assembly template, if it has one.
fn inline_assembly(line: &str) -> Option<[&str; 3]> {
    let (before, rest) = line.strip_prefix("  ").and(line.split_once('"'))?;
    let (template, after) = rest.split_once('"')?;
    before.contains(" asm ").then_some([before, template, after])
}

fn is_only_comments(template: &str) -> bool {
    let is_blank = |code: &str| {
        code.lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with(['#', '@']) || line.starts_with("//"))
    };
    template.split("*/").all(|part| is_blank(part.split("/*").next().unwrap_or_default()))
}

/// The bytes of an LLVM string, in which `\` starts another `\` or two hexadecimal digits.
fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([code.unwrap_or(b'\\')]));
        rest = escape.get(if code.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    bytes
}

fn is_foreign(name: &str) -> bool {
    !["_ZN", "_R", "llvm."].iter().any(|prefix| name.trim_start_matches('"').starts_with(prefix))
}

/// Whether optimised IR may pass a small struct to or from C. Such a struct becomes an `i32` that,
/// unlike a real integer, may have undefined bits.
pub(super) fn may_pass_small_struct(ir: &str) -> bool {
    let headers =
        ir.lines().filter(|line| line.starts_with("define ") || line.starts_with("declare "));
    headers.filter(|line| callee(line).is_some_and(is_foreign)).any(|line| {
        let (result, parameters) = line.split_once('@').unwrap_or_default();
        let is_loose = |part: &str| part.contains("i32") && !part.contains("noundef");
        result.ends_with(" i32 ") && is_loose(result)
            || parameters
                .split([',', '('])
                .any(|it| it.trim_start().starts_with("i32") && is_loose(it))
    })
}

/// Checks unoptimised IR for structs that rustc passes to or from C otherwise than GCC does.
///
/// The stand-in makes any struct of up to 4 bytes an `i32`, by way of memory. The size and the
/// alignment that the signature has lost are still in those loads, stores and copies.
pub(super) fn check_small_structs(ir: &str, is_big_endian: bool) -> Result<(), Error> {
    let is_code = |(line, _): &(&str, &str)| {
        !line.trim_start().starts_with([';', '#']) && !line.contains("@llvm.lifetime.")
    };
    let (mut recent, mut is_foreign_definition) = (["", "", ""], false);
    for (line, function) in lines_with_function(ir).filter(is_code) {
        if line.starts_with("define ") {
            is_foreign_definition = callee(line).is_some_and(is_foreign);
        }
        recent = [recent[1], recent[2], line.trim_start()];
        let fault = if is_foreign_definition && returns_loose_struct(recent) {
            "returns a struct of up to 4 bytes that is aligned to less than 4"
        } else if receives_loose_result(recent) {
            "calls a function that returns a struct of up to 4 bytes that is aligned to less than 4"
        } else if is_big_endian && moves_short_argument(recent) {
            "passes or takes a struct of under 4 bytes"
        } else {
            continue;
        };
        return Err(Error::Unsupported(format!(
            "`{function}` {fault}. With `extern \"C\"`, rustc cannot do that as GCC does: use a \
             pointer or an integer"
        )));
    }
    Ok(())
}

/// A call of `llvm.memcpy` with a constant size.
struct Copy<'a> {
    to: &'a str,
    to_align: u32,
    from: &'a str,
    size: u32,
}

fn copy(line: &str) -> Option<Copy<'_>> {
    let operands = line.strip_prefix("call void @llvm.memcpy.p0.p0.i32(ptr align ")?;
    let words: Vec<_> = operands.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let [to_align, to, "ptr", "align", _, from, "i32", size, ..] = words[..] else { return None };
    Some(Copy { to, to_align: to_align.parse().ok()?, from, size: size.parse().ok()? })
}

/// The value, the address and the alignment in a load of an `i32`.
fn word_load(line: &str) -> Option<(&str, &str, u32)> {
    let (value, rest) = line.split_once(" = load i32, ptr ")?;
    let (address, rest) = rest.split_once(", align ")?;
    Some((value, address, rest.split(',').next()?.parse().ok()?))
}

/// The value and the address in a store of an `i32`.
fn word_store(line: &str) -> Option<(&str, &str)> {
    let (value, rest) = line.strip_prefix("store i32 ")?.split_once(", ptr ")?;
    Some((value, rest.split(',').next()?))
}

/// rustc's own temporaries have numbers, and the program's variables have names.
fn is_temporary(value: &str) -> bool {
    value.strip_prefix('%').is_some_and(|name| name.parse::<u32>().is_ok())
}

fn returns_loose_struct([_, load, last]: [&str; 3]) -> bool {
    let returned = last.strip_prefix("ret i32 ").and_then(|rest| rest.split(',').next());
    word_load(load).is_some_and(|(value, _, align)| Some(value) == returned && align < 4)
}

fn receives_loose_result([call, store, last]: [&str; 3]) -> bool {
    let (Some((value, address)), Some(copy)) = (word_store(store), copy(last)) else {
        return false;
    };
    // Rust's own convention does the same with 4 bytes, but never with fewer.
    call.strip_prefix(value).is_some_and(|rest| rest.starts_with(" = call "))
        && copy.from == address
        && is_temporary(address)
        && (copy.size < 4 || copy.to_align < 4 && callee(call).is_some_and(is_foreign))
}

fn moves_short_argument([_, first, last]: [&str; 3]) -> bool {
    let is_short = |copy: &Copy<'_>| copy.size < 4;
    let taken =
        word_store(first).zip(copy(last).filter(is_short)).map(|(it, copy)| (it.1, copy.from));
    let passed =
        word_load(last).zip(copy(first).filter(is_short)).map(|(it, copy)| (it.1, copy.to));
    taken.or(passed).is_some_and(|(word, bytes)| word == bytes && is_temporary(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assembly_files_leave_the_ir() {
        let line = r#"@A = internal constant [9 x i8] c"a.s\00! \22\\n\0A", section ".tombolo.assembly", align 1"#;
        let parts = take_assembly(line).unwrap();
        assert_eq!(parts.ir, "@A = internal constant [0 x i8] zeroinitializer\n");
        assert_eq!(parts.assembly, [("a.s".into(), b"! \"\\n\n".to_vec())]);
    }

    #[test]
    fn inline_assembly_may_be_a_barrier_and_no_more() {
        let function = |template: &str| {
            let call = format!("  call void asm sideeffect \"{template}\", \"r\"(ptr %a)\n");
            format!(
                "; demo::f\n; Function Attrs: nounwind\ndefine void @_ZN1f(ptr %a) {{\n{call}}}\n"
            )
        };
        assert_eq!(take_assembly(&function("/* ${0} */\\0A# x")).unwrap().ir, function(""));
        let refusal = take_assembly(&function("/* a */ mov r0, r1")).unwrap_err();
        assert!(refusal.to_string().starts_with("`demo::f` has `asm!`"));
    }

    #[test]
    fn only_a_direct_call_has_a_callee() {
        assert_eq!(callee("%1 = call range(i32 0, 2) i32 @f(ptr @g)"), Some("f"));
        assert_eq!(callee("%1 = call i32 %f(ptr @g, ptr dereferenceable(4) %p)"), None);
    }

    #[test]
    fn a_short_struct_is_wrong_only_on_big_endian() {
        let ir = "define void @f(i32 %0) {\n  store i32 %0, ptr %1, align 4\n  \
            call void @llvm.memcpy.p0.p0.i32(ptr align 1 %a, ptr align 4 %1, i32 3, i1 false)\n";
        assert!(
            may_pass_small_struct(ir) && !may_pass_small_struct("declare void @f(i32 noundef)")
        );
        assert!(check_small_structs(ir, true).unwrap_err().to_string().starts_with("`f` passes"));
        assert!(check_small_structs(ir, false).is_ok());
        assert!(check_small_structs(&ir.replace("i32 3", "i32 4"), true).is_ok());
    }
}
