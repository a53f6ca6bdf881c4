//! Random programs as a simple front end writes them: every variable in a slot, loops that test at
//! the top, few and small constants. So the same things are often computed, loaded and tested twice.

use fastrand::Rng;
use tombolo_ir::testing::ENTRY;

const VARIABLES: [&str; 4] = ["%a", "%b", "%c", "%d"];
/// Each has 16 bytes. `%p` is a parameter, and may point to any that the caller can write.
const WRITABLE: [&str; 6] = ["%fields", "%copy", "%array", "%p", "@hidden", "@open"];
const TESTS: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const DEEPEST: usize = 3;

const DATA: &str = r#"
data @table internal read_only align 4 { i32 3, i16 -2, "ab", i64 0x0102030405060708 }
data @unwritten internal align 4 { i32 7, zeros 12 }
data @unused internal align 4 { ptr @unwritten_too }
data @unwritten_too internal { i8 1 }
data @hidden internal align 4 { zeros 16 }
data @open align 4 { zeros 16 }
"#;

pub(crate) fn generate(seed: u64) -> String {
    let mut writer =
        Writer { random: Rng::with_seed(seed), text: DATA.into(), ..Writer::default() };
    for index in 0..writer.random.usize(2..5) {
        let passing = writer.choose(&["", "", " by_value(16, align 4)"]);
        let properties = [
            "internal",
            "internal",
            "",
            "internal no_inline",
            "always_inline",
            "internal small",
            "weak",
        ];
        let properties = writer.choose(&properties);
        writer.line(format!("func @f{index}(%x: i32, %p: ptr{passing}) -> i32 {properties} {{"));
        writer.body();
        writer.callees.push(passing);
    }
    let (last, passing) = (writer.callees.len() - 1, writer.callees[writer.callees.len() - 1]);
    writer.line(format!("func @{ENTRY}(%x: i32) -> i32 {{"));
    let result = writer.value(format!("call @f{last}(%x, ptr @open{passing}) -> i32"));
    writer.finish(result, &["@hidden", "@open"]);
    writer.text
}

#[derive(Default)]
struct Writer {
    random: Rng,
    text: String,
    names: usize,
    /// How each function so far takes its pointer.
    callees: Vec<&'static str>,
    /// For each loop around: its counter, and where `continue` and `break` go.
    loops: Vec<[String; 3]>,
}

impl Writer {
    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn line(&mut self, line: String) {
        self.text.extend([&line, "\n"]);
    }

    fn labels<const N: usize>(&mut self) -> [String; N] {
        [(); N].map(|()| {
            self.names += 1;
            format!("n{}", self.names)
        })
    }

    fn value(&mut self, instruction: String) -> String {
        let [name] = self.labels();
        self.line(format!("%{name} = {instruction}"));
        format!("%{name}")
    }

    fn body(&mut self) {
        let scalars = VARIABLES
            .map(String::from)
            .into_iter()
            .chain((0..DEEPEST).map(|it| format!("%counter{it}")));
        scalars.for_each(|name| self.line(format!("{name} = slot 4, align 4")));
        WRITABLE[..3].iter().for_each(|name| self.line(format!("{name} = slot 16, align 4")));
        for name in VARIABLES {
            let first = self.choose(&["%x", "%x", "i32 0", "i32 3"]);
            self.line(format!("store {name}, {first}"));
        }
        self.line("mem_set %fields, 1, 16, align 4\nmem_copy %array, @table, 16, align 4".into());
        self.line("mem_copy %copy, %p, 16, align 4".into());
        let depth = self.random.usize(..=DEEPEST);
        self.statements(depth);
        let (result, shown) = (self.expression(2), self.choose(&WRITABLE));
        let result = VARIABLES.iter().fold(result, |sum, name| self.mix(sum, name));
        let count = self.random.usize(..2);
        self.finish(result, &[shown][..count]);
    }

    fn mix(&mut self, sum: String, address: &str) -> String {
        let (word, scaled) =
            (self.value(format!("load.i32 {address}")), self.value(format!("mul {sum}, 31")));
        self.value(format!("add {scaled}, {word}"))
    }

    fn finish(&mut self, mut result: String, shown: &[&str]) {
        for (object, offset) in shown.iter().flat_map(|it| [0, 4, 8, 12].map(|offset| (it, offset)))
        {
            let address = self.value(format!("offset {object}, {offset}"));
            result = self.mix(result, &address);
        }
        self.line(format!("return {result}\n}}"));
    }

    fn statements(&mut self, depth: usize) {
        (0..self.random.usize(1..5)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: usize) {
        match self.random.u32(if depth == 0 { 0..8 } else { 0..15 }) {
            0..3 => {
                let (value, name) = (self.expression(2), self.choose(&VARIABLES));
                self.line(format!("store {name}, {value}"));
            }
            3..5 => {
                let (bits, object) = (self.choose(&[8, 16, 32, 32, 32]), self.choose(&WRITABLE));
                let (mut value, address) = (self.expression(1), self.address(object, bits));
                if bits < 32 {
                    value = self.value(format!("trunc.i{bits} {value}"));
                }
                self.line(format!("store {address}, {value}"));
            }
            5 => {
                let (to, from, bytes) =
                    (self.choose(&WRITABLE), self.choose(&WRITABLE), self.choose(&[4, 6, 16]));
                self.line(format!("mem_move {to}, {from}, {bytes}, align 4"));
            }
            6 if let Some([_, next, exit]) = self.loops.last().cloned() => {
                let (target, [rest]) = (self.choose(&[&next, &exit]), self.labels());
                self.condition(target, &rest, 1);
                self.line(format!("{rest}:"));
            }
            6 | 7 if !self.callees.is_empty() => {
                let (index, object) = (
                    self.random.usize(..self.callees.len()),
                    self.choose(&["%array", "%p", "@open"]),
                );
                let argument = if self.random.bool() { "i32 2".into() } else { self.expression(0) };
                let result = self.value(format!(
                    "call @f{index}({argument}, {object}{}) -> i32",
                    self.callees[index]
                ));
                let name = self.choose(&VARIABLES);
                self.line(format!("store {name}, {result}"));
            }
            6 | 7 => {}
            8..11 => {
                let [yes, no, join] = self.labels();
                self.condition(&yes, &no, 1);
                self.arms(&[yes, no], &join, depth);
            }
            11 => {
                let (value, [arms @ .., join]) = (self.expression(0), self.labels::<4>());
                self.line(format!(
                    "switch {value}, {}, case 0: {}, case 3: {}",
                    arms[0], arms[1], arms[2]
                ));
                self.arms(&arms, &join, depth);
            }
            _ => self.counted_loop(depth),
        }
    }

    fn arms(&mut self, arms: &[String], join: &str, depth: usize) {
        for arm in arms {
            self.line(format!("{arm}:"));
            (0..self.random.usize(..3)).for_each(|_| self.statement(depth - 1));
            self.line(format!("jump {join}"));
        }
        self.line(format!("{join}:"));
    }

    fn counted_loop(&mut self, depth: usize) {
        let (counter, [top, body, next, exit]) =
            (format!("%counter{}", self.loops.len()), self.labels());
        let bound = match self.random.bool() {
            true => self.expression(0) + ", 3",
            false => format!("i32 {}, 3", self.random.u32(..)),
        };
        let (bound, start) = (self.value(format!("and {bound}")), self.choose(&[0, 0, 1]));
        let rises =
            ["slt", "sle", "ult"].map(|test| (test, 1, format!("i32 {start}"), bound.clone()));
        let falls = ["sgt", "sge"].map(|test| (test, -1, bound.clone(), start.to_string()));
        let (test, step, first, limit) =
            self.random.choice([&rises[..], &falls].concat()).expect("there are five");
        self.line(format!("store {counter}, {first}"));
        // A jump into the body gives the loop a second entry.
        if self.random.u32(..8) == 0 {
            self.condition(&body, &top, 0);
        } else {
            self.line(format!("jump {top}"));
        }
        self.line(format!("{top}:"));
        let count = self.value(format!("load.i32 {counter}"));
        let goes_on = self.value(format!("icmp {test} {count}, {limit}"));
        self.line(format!("branch {goes_on}, {body}, {exit}\n{body}:"));
        self.loops.push([counter.clone(), next.clone(), exit.clone()]);
        self.statements(depth - 1);
        self.loops.pop();
        self.line(format!("jump {next}\n{next}:"));
        let count = self.value(format!("load.i32 {counter}"));
        let count = self.value(format!("add nsw {count}, {step}"));
        self.line(format!("store {counter}, {count}\njump {top}\n{exit}:"));
    }

    /// Ends the block with branches that lead to `yes` or `no`.
    fn condition(&mut self, yes: &str, no: &str, depth: usize) {
        if depth > 0 && self.random.u32(..3) == 0 {
            let [middle] = self.labels();
            let (first_yes, first_no) =
                if self.random.bool() { (&*middle, no) } else { (yes, &*middle) };
            self.condition(first_yes, first_no, 0);
            self.line(format!("{middle}:"));
        }
        let flag = self.comparison(depth);
        self.line(format!("branch {flag}, {yes}, {no}"));
    }

    fn comparison(&mut self, depth: usize) -> String {
        let (left, right, test) = (self.expression(depth), self.operand(0), self.choose(&TESTS));
        self.value(format!("icmp {test} {left}, {right}"))
    }

    fn address(&mut self, object: &str, bits: u32) -> String {
        let mask = 16 - bits / 8;
        let bytes = match object {
            "%fields" | "%copy" => (self.random.u32(..) & mask).to_string(),
            _ if self.random.bool() => self.choose(&["0", "4"]).into(),
            _ => {
                let index = self.expression(0);
                self.value(format!("and {index}, {mask}"))
            }
        };
        if object == "%p" || bytes.starts_with('%') {
            self.value(format!("offset {object}, {bytes}"))
        } else {
            format!("{object}+{bytes}")
        }
    }

    fn operand(&mut self, depth: usize) -> String {
        let numbers = [0, 0, 1, 1, 2, 3, 4, 8, -1, 127, 255, 256, i32::MAX, i32::MIN];
        if self.random.bool() { self.choose(&numbers).to_string() } else { self.expression(depth) }
    }

    fn expression(&mut self, depth: usize) -> String {
        let instruction = match self.random.u32(if depth == 0 { 0..4 } else { 0..16 }) {
            0 if !self.loops.is_empty() => {
                format!("load.i32 {}", self.loops[self.random.usize(..self.loops.len())][0])
            }
            0..4 => format!("load.i32 {}", self.choose(&VARIABLES)),
            4..7 => {
                let object = self.choose(&[&WRITABLE[..], &["@table", "@unwritten"]].concat());
                let (bits, extend) =
                    (self.choose(&[8, 16, 32, 32]), self.choose(&["zext", "sext"]));
                let load = format!("load.i{bits} {}", self.address(object, bits));
                if bits == 32 { load } else { format!("{extend}.i32 {}", self.value(load)) }
            }
            7..11 => {
                let op = self.choose(&["add", "add", "sub", "sub", "mul", "and", "or", "xor"]);
                format!("{op} {}, {}", self.expression(depth - 1), self.operand(depth - 1))
            }
            11 | 12 => {
                let op =
                    self.choose(&["shl", "lshr", "ashr", "shl", "sdiv", "srem", "udiv", "urem"]);
                format!("{op} {}, {}", self.expression(depth), self.choose(&[1, 4, 8, 16, 24]))
            }
            13 => {
                let narrow = format!("trunc.i{} {}", self.choose(&[8, 16]), self.expression(depth));
                format!("{}.i32 {}", self.choose(&["zext", "sext"]), self.value(narrow))
            }
            // The answer is the optimiser's to choose, so it must make no difference.
            14 if self.random.u32(..4) == 0 => {
                let value = self.expression(0);
                format!("select {}, {value}, {value}", self.value(format!("is_constant {value}")))
            }
            14 => format!("zext.i32 {}", self.comparison(depth - 1)),
            _ => {
                let [yes, no, join] = self.labels();
                self.condition(&yes, &no, depth - 1);
                for arm in [yes, no] {
                    self.line(format!("{arm}:"));
                    let value = self.operand(depth - 1);
                    self.line(format!("jump {join}({value})"));
                }
                self.line(format!("{join}(%{join}: i32):"));
                return format!("%{join}");
            }
        };
        self.value(instruction)
    }
}
