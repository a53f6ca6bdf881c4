//! A random function, as C text for its caller and for its callee.

use super::types::{Leaf, Typed, Types};

pub(super) struct Signature {
    name: String,
    definitions: String,
    result: Typed,
    arguments: Vec<Typed>,
    /// How many of the arguments come before `...`.
    named: usize,
}

impl Signature {
    pub(super) fn random(seed: u64, may_be_variadic: bool) -> Self {
        let mut types = Types::new(seed);
        let result = types.any(2);
        let count = types.random.usize(..12);
        let mut arguments: Vec<_> = (0..count).map(|_| types.any(2)).collect();
        let mut named = count;
        if types.random.u32(..3) == 0 && may_be_variadic {
            arguments.truncate(types.random.usize(..6));
            // `va_start` needs a last named argument that is not promoted.
            arguments.push(types.integer("int"));
            named = arguments.len();
            let unnamed = types.random.usize(1..10);
            arguments.extend((0..unnamed).map(|_| types.promoted()));
        }
        let definitions = types.definitions.iter().map(|it| format!("{it}\n")).collect();
        Self { name: format!("f{seed}"), definitions, result, arguments, named }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    fn unnamed(&self) -> impl Iterator<Item = (usize, &Typed)> {
        self.arguments.iter().enumerate().skip(self.named)
    }

    fn head(&self) -> String {
        let named = self.arguments[..self.named].iter().enumerate();
        let mut parameters: Vec<_> = named.map(|(at, it)| format!("{} a{at}", it.name)).collect();
        if parameters.is_empty() {
            parameters.push("void".into());
        } else if self.named < self.arguments.len() {
            let unnamed: Vec<_> = self.unnamed().map(|(_, it)| it.name.as_str()).collect();
            parameters.push(format!("... /* {} */", unnamed.join(", ")));
        }
        format!("{} {}({})", self.result.name, self.name, parameters.join(", "))
    }

    pub(super) fn declaration(&self) -> String {
        format!("{}{};\n", self.definitions, self.head())
    }

    fn caller(&self) -> String {
        let mut body = String::new();
        for (at, argument) in self.arguments.iter().enumerate() {
            body += &filled(&format!("a{at}"), argument);
        }
        let names: Vec<_> = (0..self.arguments.len()).map(|at| format!("a{at}")).collect();
        body += &format!("  {} r = {}({});\n", self.result.name, self.name, names.join(", "));
        body += &checked("r", &self.result);
        format!("{}void call_{}(void) {{\n{body}}}\n\n", self.declaration(), self.name)
    }

    fn callee(&self) -> String {
        let mut body = String::new();
        if self.named < self.arguments.len() {
            body += &format!("  va_list list;\n  va_start(list, a{});\n", self.named - 1);
            for (at, Typed { name, .. }) in self.unnamed() {
                body += &format!("  {name} a{at} = va_arg(list, {name});\n");
            }
            body += "  va_end(list);\n";
        }
        for (at, argument) in self.arguments.iter().enumerate() {
            body += &checked(&format!("a{at}"), argument);
        }
        body += &filled("r", &self.result);
        format!("{}{} {{\n{body}  return r;\n}}\n\n", self.definitions, self.head())
    }
}

fn filled(variable: &str, typed: &Typed) -> String {
    let stores =
        typed.leaves.iter().map(|Leaf { path, value }| format!("  {variable}{path} = {value};\n"));
    format!("  {} {variable};\n{}", typed.name, stores.collect::<String>())
}

fn checked(variable: &str, typed: &Typed) -> String {
    let check = |Leaf { path, value }: &Leaf| format!("  wrong |= {variable}{path} != {value};\n");
    typed.leaves.iter().map(check).collect()
}

/// Its library calls take only pointers, and so suit any convention. Given an argument, the
/// program tries only the signature of that name.
const TRY: &str = "\
int puts(const char *), strcmp(const char *, const char *);
int wrong;
static const char *only;

static __attribute__((noinline)) void try(void (*call)(void), const char *name) {
  if (only && strcmp(only, name)) return;
  wrong = 0;
  call();
  if (wrong) puts(name);
}
";

pub(super) fn callers(signatures: &[Signature]) -> String {
    let functions: String = signatures.iter().map(Signature::caller).collect();
    let calls = signatures.iter().map(|it| format!("  try(call_{0}, \"{0}\");\n", it.name));
    let start = "int main(int count, char **words) {\n  only = count > 1 ? words[1] : 0;";
    format!("{TRY}\n{functions}{start}\n{}  return 0;\n}}\n", calls.collect::<String>())
}

pub(super) fn callees(signatures: &[Signature]) -> String {
    let functions: String = signatures.iter().map(Signature::callee).collect();
    format!("#include <stdarg.h>\nextern int wrong;\n\n{functions}")
}
