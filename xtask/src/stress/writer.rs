//! Writes LLVM IR that suits every target: it depends on neither byte order nor pointer size.

use std::fmt::{Display, Write};

/// A module's text. Values are `i32` unless said otherwise, and are known by their spelling.
pub(super) struct Writer {
    text: String,
    names: usize,
    /// The label of the open block.
    pub(super) block: String,
}

/// An odd number that looks random, and differs for each `index`.
pub(super) fn scrambled(index: usize) -> i32 {
    let odd = (2 * index as u32 + 1).wrapping_mul(0x2c1b_3c6d);
    (odd ^ (odd >> 13 & !1)).wrapping_mul(0x297a_2d39).cast_signed()
}

impl Writer {
    pub(super) fn new() -> Self {
        let text = r#"@format = constant [6 x i8] c"%08x\0A\00"
@cell = global i32 1
@one = global i32 1
declare i32 @printf(ptr, ...)
define i32 @main() {
  %sum = call i32 @shape()
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
define i32 @load(ptr %address) noinline {
  %value = load volatile i32, ptr %address
  ret i32 %value
}
"#;
        Self { text: text.into(), names: 0, block: String::new() }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    pub(super) fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    /// Adds an instruction, and names its result.
    pub(super) fn value(&mut self, instruction: impl Display) -> String {
        self.names += 1;
        let name = format!("%t{}", self.names);
        self.line(format_args!("  {name} = {instruction}"));
        name
    }

    pub(super) fn function(&mut self, name: impl Display, params: impl Display) {
        self.line(format_args!("define i32 @{name}({params}) noinline {{"));
        self.label("entry");
    }

    /// Ends the function.
    pub(super) fn ret(&mut self, value: impl Display) {
        self.line(format_args!("  ret i32 {value}\n}}"));
    }

    pub(super) fn label(&mut self, label: impl Display) {
        self.block = label.to_string();
        self.line(format_args!("{label}:"));
    }

    pub(super) fn jump(&mut self, label: impl Display) {
        self.line(format_args!("  br label %{label}"));
    }

    /// Goes to `taken` if `test`, such as `eq i32 %a, 0`, holds. Opens the block `next` for the rest.
    pub(super) fn branch(&mut self, test: impl Display, taken: impl Display, next: impl Display) {
        let holds = self.value(format_args!("icmp {test}"));
        self.line(format_args!("  br i1 {holds}, label %{taken}, label %{next}"));
        self.label(next);
    }

    pub(super) fn phi(
        &mut self,
        name: impl Display,
        inputs: impl IntoIterator<Item = (String, String)>,
    ) -> String {
        let inputs = inputs.into_iter().map(|(value, block)| format!("[{value}, %{block}]"));
        self.line(format_args!("  %{name} = phi i32 {}", Vec::from_iter(inputs).join(", ")));
        format!("%{name}")
    }

    /// The number 1, which no compiler can know.
    pub(super) fn one(&mut self) -> String {
        self.value("load volatile i32, ptr @one")
    }

    /// A new value each time, which no compiler can know or move.
    pub(super) fn unknown(&mut self) -> String {
        let earlier = self.value("load volatile i32, ptr @cell");
        let next = self.value(format_args!("mul i32 {earlier}, 69069"));
        self.show(&next);
        next
    }

    /// Stores a value where the next unknown one comes from.
    pub(super) fn show(&mut self, value: &str) {
        self.line(format_args!("  store volatile i32 {value}, ptr @cell"));
    }

    /// Changes a value with a constant of its own, and loses none of it.
    pub(super) fn stir(&mut self, value: &str, index: usize) -> String {
        let op = ["add", "xor", "mul"][index % 3];
        self.value(format_args!("{op} i32 {value}, {}", scrambled(index)))
    }

    /// A checksum with one more value in it.
    pub(super) fn fold(&mut self, sum: &str, value: &str) -> String {
        let product = self.value(format_args!("mul i32 {sum}, 31"));
        self.value(format_args!("add i32 {product}, {value}"))
    }

    pub(super) fn fold_all(&mut self, values: impl IntoIterator<Item = String>) -> String {
        let sum = values.into_iter().reduce(|sum, value| self.fold(&sum, &value));
        sum.expect("there are values")
    }

    /// Defines `@shape` as the checksum of what `body` gives for each `%i` below `count`.
    pub(super) fn sum_over(&mut self, count: usize, body: impl FnOnce(&mut Self) -> String) {
        self.function("shape", "");
        self.jump("again");
        self.label("again");
        for name in ["i", "sum"] {
            let inputs = [("0".into(), "entry".into()), (format!("%{name}.next"), "again".into())];
            self.phi(name, inputs);
        }
        let value = body(self);
        let sum = self.fold("%sum", &value);
        self.line(format_args!("  %sum.next = add i32 {sum}, 1\n  %i.next = add i32 %i, 1"));
        self.branch(format_args!("ult i32 %i.next, {count}"), "again", "done");
        self.ret(sum);
    }

    /// Defines `@shape` as the checksum of what `@f` gives for each of `keys`.
    pub(super) fn sum_of_calls(&mut self, keys: &[i32]) {
        self.table("keys", "i32", keys.iter().copied().map(i64::from));
        self.sum_over(keys.len(), |w| {
            let address = w.value("getelementptr i32, ptr @keys, i32 %i");
            let key = w.value(format_args!("load i32, ptr {address}"));
            w.value(format_args!("call i32 @f(i32 {key})"))
        });
    }

    pub(super) fn table(&mut self, name: &str, ty: &str, items: impl Iterator<Item = i64>) {
        let items = Vec::from_iter(items.map(|item| format!("{ty} {item}")));
        self.line(format_args!("@{name} = global [{} x {ty}] [{}]", items.len(), items.join(", ")));
    }

    /// The two halves of an `i64`, folded.
    pub(super) fn narrow(&mut self, wide: &str) -> String {
        let high = self.value(format_args!("lshr i64 {wide}, 32"));
        let halves = [&high, wide].map(|half| self.value(format_args!("trunc i64 {half} to i32")));
        self.fold_all(halves)
    }
}
