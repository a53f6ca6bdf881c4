//! Expands the table's families, so that each line is one row.

use std::collections::HashMap;

/// One row as it is written. A column that it lacks is empty.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) syntax: String,
    pub(crate) bits: String,
    pub(crate) meaning: String,
    /// Its section's notes, then its own.
    pub(crate) notes: String,
}

/// A member of a family: its text in each column, by the column's name.
type Member<'t> = HashMap<&'t str, &'t str>;

pub(crate) fn expand(table: &str) -> Vec<Line> {
    let table = table.replace('\r', "").replace(",\n", ", ");
    let (mut families, mut section, mut lines) = (HashMap::new(), "", Vec::new());
    for text in table.lines().filter(|text| !text.is_empty() && !text.starts_with("//")) {
        if let Some(declaration) = text.strip_prefix("for ") {
            families.extend([family(declaration)]);
        } else if let Some(notes) = text.strip_prefix('[') {
            section = notes.trim_end_matches(']');
        } else {
            Line::new(text, section).expand(&families, &mut lines);
        }
    }
    lines
}

fn family(declaration: &str) -> (&str, Vec<Member<'_>>) {
    let (head, members) = declaration.split_once(" = ").expect("a family has members");
    let (name, columns) = head.split_once(' ').unwrap_or((head, "text bits"));
    let members = members.split(", ").map(|member| {
        let cells = member.split_whitespace().map(|cell| if cell == "_" { "" } else { cell });
        assert_eq!(cells.clone().count(), columns.split(' ').count(), "columns of `{member}`");
        columns.split(' ').zip(cells).collect()
    });
    (name, members.collect())
}

impl Line {
    fn new(text: &str, section: &str) -> Self {
        let mut columns = text.split("  ").map(str::trim).filter(|column| !column.is_empty());
        let syntax = columns.next().unwrap_or_default().into();
        let mut line = Self { syntax, notes: section.into(), ..Self::default() };
        for column in columns {
            if let Some(meaning) = column.strip_prefix("=> ") {
                line.meaning = meaning.into();
            } else if column.starts_with(['0', '1']) {
                line.bits = column.into();
            } else {
                line.notes = format!("{} {column}", line.notes);
            }
        }
        line
    }

    /// Recurses once for each family that the syntax names.
    fn expand(self, families: &HashMap<&str, Vec<Member<'_>>>, lines: &mut Vec<Line>) {
        let Some((_, rest)) = self.syntax.split_once('{') else { return lines.push(self) };
        let name = rest.split(['.', '}']).next().unwrap_or_default();
        for member in families.get(name).unwrap_or_else(|| panic!("no family is called {name}")) {
            let text = member["text"];
            let in_name = member.get("name").unwrap_or(&text).to_uppercase();
            let line = Self {
                syntax: fill(&self.syntax, name, member, text),
                bits: fill(&self.bits, name, member, member["bits"]),
                meaning: fill(&self.meaning, name, member, text),
                notes: fill(&self.notes, name, member, &in_name),
            };
            line.expand(families, lines);
        }
    }
}

/// Replaces each `{family}` in `text` by `plain`, and each `{family.column}` by that of `member`.
fn fill(text: &str, family: &str, member: &Member<'_>, plain: &str) -> String {
    let mut text = text.replace(&format!("{{{family}}}"), plain);
    while let Some((before, rest)) = text.split_once(&format!("{{{family}.")) {
        let (column, after) = rest.split_once('}').expect("a brace is closed");
        let cell = match column.split_once('-').map(|(from, to)| (from.parse(), to.parse())) {
            Some((Ok(from), Ok(to))) => &member["bits"][from..to],
            _ => member.get(column).unwrap_or_else(|| panic!("{family} has no column {column}")),
        };
        text = format!("{before}{cell}{after}");
    }
    text
}
