//! Calls of random signatures. The callee folds every argument into its results.

use fastrand::Rng;
use tombolo::ir::Type;

use crate::body::Body;
use crate::probe::{Probe, compare_with};
use crate::values::*;

/// Bytes for aggregates to be copied from.
const SOURCE: &str =
    "data @source align 4 { \"The quick brown fox jumps over the lazy dog, twice over.\" }";

#[derive(Clone, Copy)]
enum Argument {
    Scalar(Type, &'static str),
    Aggregate { size: u32, align: u32 },
}

impl Argument {
    fn random(rng: &mut Rng, is_named: bool) -> Self {
        if rng.u32(..5) == 0 {
            let align = 1 << rng.u32(..3);
            return Self::Aggregate { size: align * rng.u32(1..=10), align };
        }
        // C promotes the unnamed ones.
        let types =
            all_types().filter(|&ty| is_named || bits(ty).is_multiple_of(32) && ty != Type::F32);
        let ty = rng.choice(types.collect::<Vec<_>>()).expect("some types");
        let extensions = ["", " signext", " zeroext"];
        Self::Scalar(ty, if bits(ty) < 32 { extensions[rng.usize(..3)] } else { "" })
    }

    fn layout(self) -> String {
        match self {
            Self::Scalar(..) => String::new(),
            Self::Aggregate { size, align } => format!("({size}, align {align})"),
        }
    }

    /// The type, and what follows it or the value.
    fn spelling(self) -> (Type, String) {
        match self {
            Self::Scalar(ty, extension) => (ty, extension.into()),
            Self::Aggregate { .. } => (Type::PTR, format!(" by_value{}", self.layout())),
        }
    }
}

impl Body {
    /// Folds an argument into the `i128` that is `sum`.
    fn fold(&mut self, sum: &str, value: &str, argument: Argument) -> String {
        match argument {
            Argument::Scalar(ty, _) => {
                let wide = self.convert(value, ty, Type::I128);
                let turned = self.value(&format!("funnel_left {sum}, {sum}, 32"));
                self.value(&format!("sub {wide}, {turned}"))
            }
            Argument::Aggregate { size, .. } => {
                let mut sum = sum.to_owned();
                for start in (0..size).step_by(16) {
                    let ty = int(8 * (size - start).min(16));
                    let address = self.value(&format!("offset {value}, {start}"));
                    let part = self.value(&format!("load.{ty} {address}, align 1"));
                    sum = self.fold(&sum, &part, Argument::Scalar(ty, ""));
                }
                // The callee has a copy, so the next call must not see this.
                self.line(&format!("store {value}, i8 0"));
                sum
            }
        }
    }
}

struct Signature {
    arguments: Vec<Argument>,
    named: usize,
    /// Some scalars, or one aggregate.
    results: Vec<Argument>,
}

impl Signature {
    fn random(rng: &mut Rng) -> Self {
        let count = rng.usize(..10);
        let named = if count > 0 && rng.u32(..3) == 0 { rng.usize(1..=count) } else { count };
        let arguments = (0..count).map(|index| Argument::random(rng, index < named)).collect();
        let mut results: Vec<_> = (0..rng.u32(1..4)).map(|_| Argument::random(rng, true)).collect();
        if let Some(&aggregate) = results.iter().find(|it| matches!(it, Argument::Aggregate { .. }))
        {
            results = vec![aggregate];
        }
        Self { arguments, named, results }
    }

    /// The parameter or argument for an aggregate result, or else the list of results.
    fn returns(&self) -> (Option<String>, String) {
        if let [aggregate @ Argument::Aggregate { .. }] = self.results[..] {
            return (Some(format!("result_place{}", aggregate.layout())), String::new());
        }
        let types =
            self.results.iter().map(|it| it.spelling()).map(|(ty, how)| format!("{ty}{how}"));
        (None, format!("-> {}", types.collect::<Vec<_>>().join(", ")))
    }

    fn callee(&self, linkage: &str) -> String {
        let (place, results) = self.returns();
        let mut params: Vec<String> = place.iter().map(|it| format!("%place: ptr {it}")).collect();
        let (mut body, mut sum) = (Body::default(), "i128 1".to_owned());
        for (index, &argument) in self.arguments.iter().enumerate() {
            let (ty, how) = argument.spelling();
            if index == self.named {
                params.push("...".into());
                body.line("%list = slot 32, align 4\nva_start %list");
            }
            let value = match argument {
                _ if index < self.named => {
                    params.push(format!("%a{index}: {ty}{how}"));
                    format!("%a{index}")
                }
                Argument::Scalar(..) => body.value(&format!("va_arg.{ty} %list")),
                _ => body.value(&format!("va_arg_aggregate %list, of{}", argument.layout())),
            };
            sum = body.fold(&sum, &value, argument);
        }
        let mut returned = Vec::new();
        for &result in &self.results {
            let upper = body.value(&format!("lshr {sum}, 64"));
            let half = body.value(&format!("add {sum}, {upper}"));
            let quarter = body.value(&format!("lshr {half}, 32"));
            sum = body.value(&format!("xor {half}, {quarter}"));
            match result {
                Argument::Scalar(ty, _) => returned.push(body.convert(&sum, Type::I128, ty)),
                Argument::Aggregate { size, .. } => {
                    let bytes = body.convert(&sum, Type::I128, int(8 * size));
                    body.line(&format!("store %place, {bytes}, align 1"));
                }
            }
        }
        let (params, returned) = (params.join(", "), returned.join(", "));
        format!(
            "func @f.callee({params}) {results} {linkage} {{\n{}return {returned}\n}}",
            body.text
        )
    }

    fn caller(&self, rng: &mut Rng) -> String {
        let (place, results) = self.returns();
        let mut body = Body::default();
        body.line("%place = slot 40, align 4");
        let mut operands: Vec<String> = place.iter().map(|it| format!("%place {it}")).collect();
        for (index, &argument) in self.arguments.iter().enumerate() {
            operands.extend((index == self.named).then(|| "...".into()));
            let value = match argument {
                Argument::Scalar(ty, _) if rng.u32(..4) == 0 => {
                    constant(ty, rng.u128(..) & mask(ty))
                }
                Argument::Scalar(ty, _) => {
                    let varied = body.value(&format!("xor %seed, {:#x}", rng.u128(..)));
                    body.convert(&varied, Type::I128, ty)
                }
                Argument::Aggregate { align, .. } => format!("@source+{}", align * rng.u32(..4)),
            };
            operands.push(value + &argument.spelling().1);
        }
        let callee = if rng.bool() { "@f.callee".into() } else { body.value("barrier @f.callee") };
        let names: Vec<String> = match place {
            Some(_) => vec!["%place".into()],
            None => (0..self.results.len()).map(|index| format!("%r{index}")).collect(),
        };
        let defined = if place.is_some() { String::new() } else { names.join(", ") + " = " };
        body.line(&format!("{defined}call {callee}({}) {results}", operands.join(", ")));
        let received = names.iter().zip(&self.results);
        let sum =
            received.fold("%seed".into(), |sum: String, (name, &it)| body.fold(&sum, name, it));
        format!("func @f(%seed: i128) -> i128 {{\n{}return {sum}\n}}", body.text)
    }
}

#[test]
fn random_signatures() {
    compare_with(
        SOURCE,
        tombolo_testkit::seeds(300).map(|seed| {
            let mut rng = Rng::with_seed(seed);
            let signature = Signature::random(&mut rng);
            let callee = signature.callee(if rng.bool() { "internal" } else { "" });
            Probe::new(
                format!("{}\n{callee}", signature.caller(&mut rng)),
                vec![vec![0], vec![MIXED]],
            )
        }),
    );
}

/// The host passes these, so here the convention is checked against an account of its own.
#[test]
fn arguments_from_outside() {
    compare_with(
        "",
        tombolo_testkit::seeds(100).map(|seed| {
            let mut rng = Rng::with_seed(seed);
            let types: Vec<Type> = all_types().collect();
            let types: Vec<Type> =
                (0..rng.u32(1..9)).map(|_| types[rng.usize(..types.len())]).collect();
            let params: Vec<_> =
                types.iter().zip(0..).map(|(ty, at)| format!("%a{at}: {ty}")).collect();
            let chosen = rng.usize(..types.len());
            let text = format!(
                "func @f({}) -> {} {{\nreturn %a{chosen}\n}}",
                params.join(", "),
                types[chosen]
            );
            Probe::new(text, vec![types.iter().map(|&ty| rng.u128(..) & mask(ty)).collect()])
        }),
    );
}
