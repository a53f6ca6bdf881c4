//! Reads the table, and multiplies out its forms, members and shapes.

use std::collections::BTreeMap;

use crate::{Result, SHAPES};

type Variables = BTreeMap<String, String>;

#[derive(Default)]
pub(crate) struct Table {
    variables: Variables,
    groups: Vec<Group>,
}

/// Forms, and the members that they share.
struct Group {
    forms: Vec<Form>,
    members: Vec<String>,
}

struct Form {
    place: String,
    columns: [String; 4],
}

/// One form for one member in one shape, with no variable left.
pub(crate) struct Line {
    pub(crate) place: String,
    pub(crate) family: String,
    pub(crate) shape: Option<&'static str>,
    pub(crate) syntax: String,
    /// A character for each bit, the highest first.
    pub(crate) bits: String,
    pub(crate) attributes: Vec<String>,
}

/// What variables mean for one member in one shape.
#[derive(Clone, Copy)]
struct Scope<'a> {
    globals: &'a Variables,
    locals: &'a Variables,
    shape: Option<&'static str>,
}

impl Table {
    pub(crate) fn read(&mut self, path: &str, text: &str) -> Result<()> {
        for (index, line) in text.lines().enumerate() {
            let place = format!("{path}:{}", index + 1);
            self.read_line(line, &place).ok_or(format!("{place}: cannot read this line"))?;
        }
        Ok(())
    }

    fn read_line(&mut self, line: &str, place: &str) -> Option<()> {
        if line.is_empty() || line.starts_with('#') {
            return Some(());
        }
        if let Some(definition) = line.strip_prefix('$') {
            let (name, text) = definition.split_once('=')?;
            let earlier = self.variables.insert(name.trim().into(), text.trim().into());
            return earlier.is_none().then_some(());
        }
        let (keyword, rest) = line.split_once(' ')?;
        let parts = |separator| rest.split(separator).map(|part| part.trim().to_owned());
        if keyword.is_empty() {
            self.groups.last_mut()?.members.extend(parts(';'));
            return Some(());
        }
        let form =
            Form { place: place.into(), columns: Vec::from_iter(parts('|')).try_into().ok()? };
        match (keyword, self.groups.last_mut()) {
            ("form", Some(group)) if group.members.is_empty() => group.forms.push(form),
            ("form", _) => self.groups.push(Group { forms: vec![form], members: Vec::new() }),
            ("row", _) => self.groups.push(Group { forms: vec![form], members: vec!["@".into()] }),
            _ => return None,
        }
        Some(())
    }

    pub(crate) fn expand(&self) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        for Group { forms, members } in &self.groups {
            for form in forms {
                for member in members {
                    self.expand_member(form, member, &mut lines)
                        .map_err(|error| format!("{}: {member}: {error}", form.place))?;
                }
            }
        }
        Ok(lines)
    }

    fn expand_member(&self, form: &Form, member: &str, lines: &mut Vec<Line>) -> Result<()> {
        let [family, syntax, bits, attributes] = &form.columns;
        let mut words = member.split_whitespace();
        let head = words.next().ok_or("a member is empty")?;
        let (name, word) =
            head.split_once('=').unwrap_or((head.split('/').next().unwrap_or(head), head));
        let (mut locals, mut own) = (Variables::new(), String::new());
        for word in words {
            match word.strip_prefix('$').and_then(|local| local.split_once('=')) {
                Some((name, text)) => locals.extend([(name.into(), text.into())]),
                None => own.extend([word, " "]),
            }
        }
        let scope = Scope { globals: &self.variables, locals: &locals, shape: None };
        let mut shapes = scope.shapes(&own)?;
        if shapes.is_empty() {
            shapes = scope.shapes(attributes)?;
        }
        if shapes.is_empty() {
            shapes.push(None);
        }
        for shape in shapes {
            let scope = Scope { shape, ..scope };
            let words = scope.substitute(&format!("{attributes} {own}"))?;
            let (own_bits, attributes): (Vec<_>, Vec<_>) = (words.split_whitespace())
                .filter(|word| !SHAPES.contains(word))
                .partition(|word| word.bytes().all(|digit| b"01".contains(&digit)));
            lines.push(Line {
                place: format!("{}: {head}", form.place),
                family: family.replace('@', &name.to_uppercase()),
                shape,
                syntax: scope.substitute(syntax)?.replace('@', word),
                bits: fill(&scope.substitute(bits)?, &own_bits.concat())?,
                attributes: attributes.into_iter().map(String::from).collect(),
            });
        }
        Ok(())
    }
}

impl Scope<'_> {
    fn shapes(&self, attributes: &str) -> Result<Vec<Option<&'static str>>> {
        let known = |word| SHAPES.into_iter().find(|&shape| shape == word);
        Ok(self.substitute(attributes)?.split_whitespace().filter_map(known).map(Some).collect())
    }

    fn substitute(&self, text: &str) -> Result<String> {
        let mut parts = text.split('$');
        let mut result = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let end = part.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(part.len());
            result += &self.substitute(self.value(&part[..end])?)?;
            result += &part[end..];
        }
        Ok(result)
    }

    /// A variable's text. One that depends on the shape is empty while there is none.
    fn value(&self, name: &str) -> Result<&str> {
        let text = self.locals.get(name).or(self.globals.get(name));
        let text = text.ok_or(format!("`${name}` is not defined"))?;
        let is_key = |key| key == "*" || SHAPES.contains(&key);
        if !text.split_once(':').is_some_and(|(keys, _)| keys.split(' ').all(is_key)) {
            return Ok(text);
        }
        let Some(shape) = self.shape else { return Ok("") };
        let case = |wanted| {
            let mut cases = text.split(';').filter_map(|case| case.split_once(':'));
            cases.find(|(keys, _)| keys.split(' ').any(|key| key == wanted))
        };
        let found = [shape, &shape[shape.len() - 1..], "*"].into_iter().find_map(case);
        Ok(found.ok_or(format!("`${name}` has no text for {shape}"))?.1.trim())
    }
}

/// Writes out the repeats of `pattern`, and puts a member's `own` bits in the place of `o`.
fn fill(pattern: &str, own: &str) -> Result<String> {
    let mut bits = String::new();
    for word in pattern.split_whitespace() {
        let (letters, count) = word.split_once(':').unwrap_or((word, "1"));
        bits += &letters.repeat(count.parse().map_err(|_| format!("cannot read `{word}`"))?);
    }
    if bits.matches('o').count() != own.len() {
        return Err(format!("`{own}` does not fit `{bits}`"));
    }
    Ok(own.chars().fold(bits, |bits, bit| bits.replacen('o', &bit.to_string(), 1)))
}
