//! A C program that calls every function and macro of `arm_neon.h`, and prints a hash for each.
//!
//! The header does not say what an immediate may be, so clang is asked: it names the range of one
//! that is too large.

use std::collections::BTreeMap;

pub(super) const PRELUDE: &str = "#include <arm_neon.h>\n";

/// What no immediate may be.
const TOO_LARGE: u32 = 999;

/// Parts of the names that need `bfloat`, or an extension that the table lacks.
const LEFT_OUT: [&str; 6] = ["bf16", "vbf", "ldap1", "stl1", "__", "splat"];

/// Calls each entry of `calls` on lanes of every width: boundaries, floats and random bits.
pub(super) const DRIVER: &str = r#"#include <stdint.h>
#include <stdio.h>
#include <string.h>
extern const struct { const char *name; void (*call)(const void *, void *); } calls[];
enum { ROUNDS = 96, SIZE = 384 };
static _Alignas(16) unsigned char inputs[ROUNDS][SIZE], out[64];
static uint64_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}
static uint64_t lane(int size, int kind) {
  uint64_t sign = 1ull << (8 * size - 1), edges[] = {0, 1, -1, sign, sign - 1, sign + 1, 2, -3, 7, 8 * size};
  union { _Float16 h; float s; double d; uint64_t bits; } number = {.bits = 0};
  double value = (int)(next() % 801) / 8.0 - 50;
  if (kind == 0) return edges[next() % 10];
  if (kind == 1 || size == 1) return next();
  if (size == 2) number.h = value; else if (size == 4) number.s = value; else number.d = value;
  return number.bits;
}
/* Which NaN comes out of a product or a sum depends on the order of its operands. */
static void merge_nans(const char *name) {
  int size = strstr(name, "_f16[") ? 2 : strstr(name, "_f32[") ? 4 : strstr(name, "_f64[") ? 8 : 0;
  if (!size || (strncmp(name, "vfm", 3) && strncmp(name, "vml", 3) && strncmp(name, "vmul", 4) && strncmp(name, "vadd", 4))) return;
  for (int at = 0; at < 64; at += size) {
    union { _Float16 h; float s; double d; } number;
    memcpy(&number, out + at, size);
    if (size == 2 ? number.h != number.h : size == 4 ? number.s != number.s : number.d != number.d) memset(out + at, -1, size);
  }
}
int main(void) {
  for (int round = 0; round < ROUNDS; round++)
    for (int size = 1 << round % 4, at = 0; at < SIZE; at += size) {
      uint64_t bits = lane(size, round / 4 % 3);
      memcpy(inputs[round] + at, &bits, size);
    }
  for (int index = 0; calls[index].name; index++) {
    uint64_t hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
      memset(out, 0, sizeof out);
      calls[index].call(inputs[round], out);
      merge_nans(calls[index].name);
      for (int at = 0; at < 64; at++) hash = (hash ^ out[at]) * 0x100000001b3 + 1;
    }
    printf("%s %016llx\n", calls[index].name, (unsigned long long)hash);
  }
}
"#;

pub(super) struct Intrinsic {
    name: String,
    result: String,
    /// The type of each parameter, or `None` for an immediate.
    params: Vec<Option<String>>,
}

/// The intrinsics of a header that has been preprocessed with `-dD`.
pub(super) fn intrinsics(header: &str) -> Vec<Intrinsic> {
    let all = header.lines().filter_map(|line| function(line).or_else(|| definition(line)));
    let is_wanted =
        |name: &str| name.starts_with('v') && !LEFT_OUT.iter().any(|it| name.contains(it));
    // The header has complex products of one double: no instruction does them, or they read past it.
    let is_real = |name: &str| {
        let has_one =
            name.starts_with("vcmla_") || name.starts_with("vcmla") && name.contains("_lane_");
        !(has_one && name.ends_with("f64"))
    };
    all.filter(|intrinsic| is_wanted(&intrinsic.name) && is_real(&intrinsic.name)).collect()
}

fn function(line: &str) -> Option<Intrinsic> {
    let (_, rest) = line.strip_prefix("static ")?.strip_suffix(") {")?.rsplit_once("))) ")?;
    let (head, params) = rest.split_once('(')?;
    let (result, name) = head.rsplit_once(' ')?;
    let params = params.split(", ").map(|param| Some(param.rsplit_once(' ')?.0.into()));
    Some(Intrinsic { name: name.into(), result: result.into(), params: params.collect() })
}

/// A macro declares a variable of each parameter's type, but for pointers and immediates.
fn definition(line: &str) -> Option<Intrinsic> {
    let (name, rest) = line.strip_prefix("#define ")?.split_once('(')?;
    let (params, body) = rest.split_once(") __extension__ ({")?;
    let declarations = || body.split(';').map(|it| Vec::from_iter(it.split_whitespace()));
    let result = declarations().find(|it| it.len() == 2 && it[1].starts_with("__ret"));
    let param = |(index, param): (usize, &str)| {
        let declared = declarations().find(|it| it.len() == 4 && it[3] == param.trim());
        let is_pointer = index == 0 && (name.starts_with("vld") || name.starts_with("vst"));
        declared.map(|it| it[0].into()).or_else(|| is_pointer.then(|| "void *".into()))
    };
    Some(Intrinsic {
        name: name.into(),
        result: result.map_or("void", |it| it[0]).into(),
        params: params.split(',').enumerate().map(param).collect(),
    })
}

impl Intrinsic {
    fn immediates(&self) -> usize {
        self.params.iter().filter(|it| it.is_none()).count()
    }

    /// One line: the function `call_NUMBER`, which calls this with `immediates`.
    fn caller(&self, number: usize, immediates: &[u32]) -> String {
        let mut immediates = immediates.iter();
        let argument = |(index, param): (usize, &Option<String>)| match param {
            None => immediates.next().map(u32::to_string).unwrap_or_default(),
            Some(ty) if ty.ends_with('*') && self.result == "void" => "out".into(),
            Some(ty) if ty.ends_with('*') => "in".into(),
            Some(ty) => format!("*({ty} *)(in + {})", 64 * (index + 1)),
        };
        let arguments = Vec::from_iter(self.params.iter().enumerate().map(argument)).join(", ");
        let place = if self.result == "void" {
            String::new()
        } else {
            format!("*({} *)out = ", self.result)
        };
        format!(
            "void call_{number}(const void *in, void *out) {{ {place}{}({arguments}); }}\n",
            self.name
        )
    }
}

/// For each immediate, the index of its intrinsic.
fn immediates(intrinsics: &[Intrinsic]) -> impl Iterator<Item = (usize, usize)> {
    (0..intrinsics.len())
        .flat_map(|index| (0..intrinsics[index].immediates()).map(move |it| (index, it)))
}

/// A source with a line for each immediate, where that one is too large.
pub(super) fn probe(intrinsics: &[Intrinsic]) -> String {
    let line = |(number, (index, position)): (usize, (usize, usize))| {
        let mut values = vec![0; intrinsics[index].immediates()];
        values[position] = TOO_LARGE;
        intrinsics[index].caller(number, &values)
    };
    String::from(PRELUDE) + &String::from_iter(immediates(intrinsics).enumerate().map(line))
}

/// The calls at both extremes of the immediates, given clang's `errors` for the [`probe`].
pub(super) fn program(intrinsics: &[Intrinsic], errors: &str) -> String {
    let range = |line: &str| {
        let (place, range) = line.split_once(&format!(
            ": error: argument value {TOO_LARGE} is outside the valid range ["
        ))?;
        let (low, high) = range.strip_suffix(']')?.split_once(", ")?;
        Some((
            place.rsplit(':').nth(1)?.parse::<usize>().ok()?,
            [low.parse().ok()?, high.parse().ok()?],
        ))
    };
    let ranges: BTreeMap<usize, [u32; 2]> = errors.lines().filter_map(range).collect();
    let mut extremes = vec![[Vec::new(), Vec::new()]; intrinsics.len()];
    for ((index, _), line) in immediates(intrinsics).zip(2..) {
        let range = ranges.get(&line).unwrap_or(&[0, 0]);
        extremes[index].iter_mut().zip(range).for_each(|(values, &value)| values.push(value));
    }
    let (mut source, mut table, mut number) = (String::from(PRELUDE), String::new(), 0);
    for (intrinsic, [low, high]) in intrinsics.iter().zip(&extremes) {
        for values in [low, high].into_iter().take(if low == high { 1 } else { 2 }) {
            source += &intrinsic.caller(number, values);
            table += &format!("{{\"{}{values:?}\", call_{number}}},\n", intrinsic.name);
            number += 1;
        }
    }
    source
        + "const struct { const char *name; void (*call)(const void *, void *); } calls[] = {\n"
        + &table
        + "{0}};\n"
}
