//! Random counted loops over arrays, in the shapes that the loop passes and short forms look for.

use fastrand::Rng;
use tombolo::ir::Type;

use crate::body::Body;
use crate::memory::HELPERS;
use crate::probe::{Probe, compare_with};
use crate::values::int;

/// Writes loops whose addresses all stay within 160 bytes of `%middle`.
struct Writer {
    rng: Rng,
    body: Body,
    /// The checksum so far.
    sum: String,
    labels: u32,
}

/// What the statements of a loop may use.
struct Trip<'a> {
    /// The counter and its next value, as `i32`. Each is from -16 to 16.
    counters: [String; 2],
    /// A pointer that moves on each trip, and its next value.
    pointers: [String; 2],
    /// An `i32` from -2 to 3 that does not change in the loop.
    invariant: &'a str,
}

impl Writer {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn fold(&mut self, value: &str) {
        let turned = self.body.value(&format!("funnel_left {0}, {0}, 1", self.sum));
        self.sum = self.body.value(&format!("add {turned}, {value}"));
    }

    fn counted_loop(&mut self, invariant: &str, may_nest: bool) {
        let (ty, step) =
            (int(self.pick(&[8, 16, 32, 32, 32, 32, 64])), self.pick(&[1, 1, -1, -1, 2, -2]));
        let (mut start, trips) =
            (self.pick(&["%start", "i32 0"]).to_owned(), self.pick(&["%trips", "i32 3"]));
        let distance = self.body.value(&format!("mul {trips}, {step}"));
        let mut bound = self.body.value(&format!("add {start}, {distance}"));
        if self.rng.u32(..4) == 0 {
            (start, bound) = (self.body.value(&format!("sub 0, {distance}")), "i32 0".into());
        }
        let [start, bound] = [start, bound].map(|it| self.body.convert(&it, Type::I32, ty));
        let (head, exit, size) = (self.label(), self.label(), self.pick(&[1, 2, 4]));
        let stride = (size * self.pick(&[1, 1, -1, 2])).to_string();
        let variable = self.body.value(&format!("mul %sign, {stride}"));
        let stride = self.pick(&[&stride, &stride, &variable]);
        self.body.line(&format!("jump {head}({start}, %middle, {})", self.sum));
        self.body.line(&format!("{head}(%{head}i: {ty}, %{head}p: ptr, %{head}sum: i32):"));
        self.sum = format!("%{head}sum");
        let (counter, hint) = (format!("%{head}i"), self.pick(&["", "nsw"]));
        let next = self.body.value(&format!("add {hint} {counter}, {step}"));
        let pointers =
            [format!("%{head}p"), self.body.value(&format!("offset %{head}p, {stride}"))];
        let counters = [&counter, &next].map(|it| self.body.convert(it, ty, Type::I32));
        let trip = Trip { counters, pointers, invariant };

        let tests_first = self.rng.u32(..4) == 0;
        if tests_first {
            let onward = self.label();
            self.test(&counter, &bound, step, &onward, &exit);
            self.body.line(&format!("{onward}:"));
        }
        for _ in 0..self.rng.u32(1..6) {
            self.statement(&trip, size, &exit, may_nest);
        }
        let again = format!("{head}({next}, {}, {})", trip.pointers[1], self.sum);
        if tests_first {
            self.body.line(&format!("jump {again}"));
        } else {
            let tested = self.pick(&[&next, &next, &counter]);
            self.test(tested, &bound, step, &again, &exit);
        }
        self.body.line(&format!("{exit}(%{exit}sum: i32):"));
        self.sum = format!("%{exit}sum");
        match self.rng.u32(..6) {
            0 | 1 => {
                let last = self.pick(&trip.counters);
                self.fold(&last);
            }
            2 => self.access(&trip, size),
            _ => {}
        }
    }

    fn test(&mut self, counter: &str, bound: &str, step: i32, onward: &str, exit: &str) {
        let exit = format!("{exit}({})", self.sum);
        let (short, reached) = if step > 0 { ("slt", "sge") } else { ("sgt", "sle") };
        let (stay, leave) = ([onward, &exit], [&exit, onward]);
        let (condition, [yes, no]) =
            self.pick(&[("ne", stay), ("eq", leave), (short, stay), (reached, leave)]);
        let flag = self.body.value(&format!("icmp {condition} {counter}, {bound}"));
        self.body.line(&format!("branch {flag}, {yes}, {no}"));
    }

    fn statement(&mut self, trip: &Trip<'_>, size: i32, exit: &str, may_nest: bool) {
        match self.rng.u32(..12) {
            0 => self.fold(&trip.counters[0]),
            1 => {
                let (onward, bits) =
                    (self.label(), self.body.value(&format!("and {}, 7", self.sum)));
                let flag = self.body.value(&format!("icmp eq {bits}, 0"));
                self.body
                    .line(&format!("branch {flag}, {exit}({}), {onward}\n{onward}:", self.sum));
            }
            2 | 3 => {
                let (inside, join) = (self.label(), self.label());
                let flag = self.body.value(&format!("trunc.i1 {}", self.sum));
                self.body
                    .line(&format!("branch {flag}, {inside}, {join}({})\n{inside}:", self.sum));
                self.access(trip, size);
                self.body.line(&format!("jump {join}({})\n{join}(%{join}sum: i32):", self.sum));
                self.sum = format!("%{join}sum");
            }
            4 if may_nest => {
                let invariant = self.body.value(&format!("and {}, 3", trip.counters[0]));
                self.counted_loop(&invariant, false);
            }
            _ => self.access(trip, size),
        }
    }

    fn address(&mut self, trip: &Trip<'_>, size: i32) -> String {
        let base = if self.rng.u32(..3) == 0 {
            self.pick(&trip.pointers)
        } else {
            let (counter, other) = (self.pick(&trip.counters), trip.invariant);
            let index = match self.rng.u32(..8) {
                4 => self.body.value(&format!("mul {counter}, %sign")),
                0 => self.body.value(&format!("add {counter}, {other}")),
                1 => self.body.value(&format!("sub {other}, {counter}")),
                2 => self.body.value(&format!("sub {counter}, {other}")),
                3 => self.body.value(&format!("mul {counter}, -2")),
                _ => counter,
            };
            let (bytes, array) = (
                self.body.value(&format!("mul {index}, {size}")),
                self.pick(&["%middle", "@area+176"]),
            );
            self.body.value(&format!("offset {array}, {bytes}"))
        };
        let displacement = size * self.pick(&[0, 0, 0, 1, -1, 3]);
        self.body.value(&format!("offset {base}, {displacement}"))
    }

    fn access(&mut self, trip: &Trip<'_>, size: i32) {
        let (address, ty) = (self.address(trip, size), int(8 * size as u32));
        if self.rng.u32(..3) == 0 {
            let value = self.body.convert(&self.sum, Type::I32, ty);
            return self.body.line(&format!("store {address}, {value}"));
        }
        let value = self.body.value(&format!("load.{ty} {address}"));
        let word = if size < 4 && self.rng.bool() {
            self.body.value(&format!("zext.i32 {value}"))
        } else {
            self.body.convert(&value, ty, Type::I32)
        };
        self.fold(&word);
    }
}

#[test]
fn random_loops() {
    compare_with(
        HELPERS,
        tombolo_testkit::seeds(400).map(|seed| {
            let rng = Rng::with_seed(seed);
            let mut writer = Writer { rng, body: Body::default(), sum: "%trips".into(), labels: 0 };
            for _ in 0..writer.rng.u32(1..3) {
                writer.counted_loop("%other", true);
            }
            let text = format!(
                "func @f(%start: i32, %trips: i32, %other: i32) -> i32 {{\n\
             %negative = ashr %other, 31\n%sign = or %negative, 1\n\
             %middle = barrier @area+176\ncall @fill(@area+16, i32 320)\n{}\
             %digest = call @digest(@area+16, i32 320) -> i32\n%r = xor %digest, {}\nreturn %r\n}}",
                writer.body.text, writer.sum
            );
            let inputs = [[0, 1, 0], [-3, 4, 2], [3, 2, -2]];
            let inputs = inputs.map(|args| args.map(i128::cast_unsigned).to_vec());
            Probe::new(text, inputs.into()).on_setups(3)
        }),
    );
}
