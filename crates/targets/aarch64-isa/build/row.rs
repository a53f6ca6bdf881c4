//! What one expanded line of the table means.

use crate::Result;
use crate::notation::Line;
use crate::operand::Operand;

pub(crate) struct Row {
    /// The place among the rows as the table has them, which settles ties.
    pub(crate) position: usize,
    pub(crate) family: String,
    pub(crate) shape: Option<&'static str>,
    /// The one that is printed comes first.
    pub(crate) mnemonics: Vec<String>,
    pub(crate) syntax: String,
    pub(crate) operands: Vec<Operand>,
    pub(crate) bits: u32,
    /// The bits that belong to no operand.
    pub(crate) fixed: u32,
    pub(crate) is_listed: bool,
    /// Its `Traits`.
    pub(crate) traits: String,
}

impl Row {
    pub(crate) fn new(line: &Line, position: usize) -> Result<Self> {
        let fixed = positions(line, '0') | positions(line, '1');
        let end = line.syntax.find([' ', '{', '(']).unwrap_or(line.syntax.len());
        let mnemonics = Vec::from_iter(line.syntax[..end].split('/').map(String::from));
        let (mut syntax, mut operands, mut covered) = (mnemonics[0].clone(), Vec::new(), fixed);
        for (index, part) in line.syntax[end..].split(['{', '}']).enumerate() {
            if index % 2 == 0 {
                syntax += &multiply(part).ok_or(format!("cannot work out `{part}`"))?;
                continue;
            }
            let (letter, kind) = part.split_once(':').unwrap_or((part, ""));
            let field = positions(line, letter.parse().map_err(|_| "an operand needs a letter")?);
            operands.push(operand(line, letter, kind, field)?);
            syntax += &format!("{{{}}}", operands[index / 2].label);
            covered |= field;
        }
        if !line.bits.is_empty() && (line.bits.len() != 32 || covered != u32::MAX) {
            return Err(format!("`{}` must be 32 bits, fixed or of an operand", line.bits));
        }
        Ok(Self {
            position,
            family: line.family.clone(),
            shape: line.shape,
            traits: traits(line, operands.iter().any(|operand| operand.is_label))?,
            mnemonics,
            syntax,
            operands,
            bits: positions(line, '1'),
            fixed,
            is_listed: !line.attributes.iter().any(|word| word == "unlisted"),
        })
    }

    pub(crate) fn name(&self) -> String {
        match self.shape {
            Some(shape) => format!("{}_{}", self.family, shape.to_uppercase()),
            None => self.family.clone(),
        }
    }
}

/// The bits that are written as `wanted`.
fn positions(line: &Line, wanted: char) -> u32 {
    line.bits.chars().fold(0, |mask, bit| mask << 1 | u32::from(bit == wanted))
}

/// Works out a product at the end of `text`, as in `#2*8`.
fn multiply(text: &str) -> Option<String> {
    let Some((before, right)) = text.split_once('*') else { return Some(text.into()) };
    let (before, left) = before.rsplit_once('#')?;
    Some(format!("{before}#{}", left.parse::<u32>().ok()? * right.parse::<u32>().ok()?))
}

/// All that the attributes with one of `keys` list.
fn listed<'a>(line: &'a Line, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let lists = line.attributes.iter().filter_map(|word| word.split_once('='));
    lists.filter(|(key, _)| keys.contains(key)).flat_map(|(_, list)| list.split(','))
}

fn operand(line: &Line, letter: &str, kind: &str, field: u32) -> Result<Operand> {
    let is = |key| listed(line, &[key]).any(|name| name == letter);
    let role = match (is("inout"), is("out") || letter == "d") {
        (true, _) => "Both",
        (false, true) => "Write",
        (false, false) => "Read",
    };
    let mut operand = Operand::new(letter.as_bytes()[0].into(), kind, line.shape, field, role)?;
    if is("apart") {
        operand.row += ".with_early_write()";
    }
    Ok(operand)
}

fn traits(line: &Line, has_label: bool) -> Result<String> {
    let (mut flags, mut features, mut timing) = (Vec::new(), Vec::new(), None);
    for word in &line.attributes {
        match word.as_str() {
            "commutes" | "branch" | "conditional" | "call" => flags.push(word.to_uppercase()),
            "returns" => flags.push("RETURN".into()),
            "effects" => flags.push("SIDE_EFFECTS".into()),
            "unlisted" => flags.push("ALIAS".into()),
            _ if word.starts_with('+') => features.push(word[1..].to_uppercase().replace('-', "_")),
            _ if word.starts_with(char::is_uppercase) => timing = Some(word),
            _ if ["in=", "out=", "inout=", "apart="].iter().any(|key| word.starts_with(key)) => {}
            _ => return Err(format!("`{word}` is no attribute")),
        }
    }
    let mut fixed = |key, memory: &str| {
        let keys = [key, "inout"];
        flags.extend(listed(line, &keys).any(|name| name == "memory").then(|| memory.into()));
        let registers = listed(line, &keys).filter(|name| name.starts_with(char::is_uppercase));
        qualified("reg", registers.map(String::from).collect())
    };
    let (reads, writes) = (fixed("in", "LOADS"), fixed("out", "STORES"));
    flags.extend(has_label.then(|| "PC_RELATIVE".into()));
    Ok(format!(
        "Traits::new({}, {reads}, {writes}, {}, {}, timing::{})",
        line.bits.len() / 8,
        qualified("Flags", flags),
        qualified("feature", features),
        timing.ok_or("a row needs a timing class")?
    ))
}

/// A slice of the constants `names` of `module`.
fn qualified(module: &str, mut names: Vec<String>) -> String {
    names.sort();
    names.dedup();
    format!(
        "&[{}]",
        Vec::from_iter(names.iter().map(|name| format!("{module}::{name}"))).join(", ")
    )
}
