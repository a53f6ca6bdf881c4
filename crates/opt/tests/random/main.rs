//! The mid-end against the interpreter, on random programs: each pass alone, and all together.
//!
//! `TOMBOLO_SEEDS=0..5000` tries other and more programs.

mod source;

use std::collections::BTreeSet;
use std::ops::Range;

use tombolo_ir::testing::{ENTRY, Generator};
use tombolo_ir::{Interpreter, Module, text};
use tombolo_opt::MidEnd;
use tombolo_target::{ByteOrder, DataLayout};

const INPUTS: [i128; 3] = [0, 5, -0x1234_5678];

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("TOMBOLO_SEEDS") else { return 0..usual };
    let (start, end) = text.split_once("..").expect("TOMBOLO_SEEDS is a range");
    start.parse().expect("a number")..end.parse().expect("a number")
}

/// A program, and what it gives before it is optimised.
struct Subject {
    seed: u64,
    module: Module,
    layout: DataLayout,
    expected: Vec<Option<i128>>,
}

impl Subject {
    fn new(seed: u64, module: Module) -> Self {
        let order = if seed.is_multiple_of(2) { ByteOrder::Big } else { ByteOrder::Little };
        let mut subject =
            Self { seed, module, layout: DataLayout::new(order, 4, 4), expected: Vec::new() };
        subject.expected = subject.results(&subject.module, &[]);
        assert!(subject.expected.iter().all(Option::is_some), "seed {seed}\n{}", subject.module);
        subject
    }

    fn results(&self, module: &Module, passes: &[&str]) -> Vec<Option<i128>> {
        let results = Interpreter::new(module, &self.layout).and_then(|mut interpreter| {
            INPUTS.iter().map(|&input| Ok(interpreter.call(ENTRY, &[input])?[0])).collect()
        });
        results.unwrap_or_else(|error| {
            panic!("seed {}, after {passes:?}: {error}\n{module}", self.seed)
        })
    }

    /// What these passes make of the program, which must still give the same.
    fn optimized(&self, passes: &[&str]) -> Module {
        let (seed, mut module) = (self.seed, self.module.clone());
        let outcome = MidEnd::new(self.layout).self_checks(true).only(passes).module(&mut module);
        outcome.unwrap_or_else(|error| panic!("seed {seed}, {passes:?}: {error}\n{module}"));
        assert_eq!(self.results(&module, passes), self.expected, "seed {seed}, {passes:?}");
        module
    }
}

fn from_source(seed: u64) -> Subject {
    let text = source::generate(seed);
    Subject::new(
        seed,
        text::parse(&text).unwrap_or_else(|error| panic!("{error} at {}\n{text}", error.offset())),
    )
}

fn from_all_operations(seed: u64) -> Subject {
    Subject::new(seed, Generator::new(4).with_size(40).generate(seed))
}

/// Runs each pass on each subject after `before`, and gives those that changed something.
fn each_pass(
    subjects: impl Iterator<Item = Subject>,
    before: &[&'static str],
) -> BTreeSet<&'static str> {
    let mut effective = BTreeSet::new();
    for subject in subjects {
        let unchanged = subject.optimized(before).to_string();
        for pass in MidEnd::passes().filter(|pass| !before.contains(pass)) {
            if subject.optimized(&[before, &[pass]].concat()).to_string() != unchanged {
                effective.insert(pass);
            }
        }
    }
    effective
}

#[test]
fn each_pass_keeps_the_meaning_of_source_like_programs() {
    let mut effective = each_pass(seeds(4).map(from_source), &[]);
    effective.extend(each_pass(seeds(12).map(from_source), &["promote", "control", "inline"]));
    effective.extend(each_pass(
        seeds(12).map(from_source),
        &["promote", "constants", "control", "algebra", "rotate", "hoist", "dead_code"],
    ));
    let idle: Vec<_> = MidEnd::passes().filter(|pass| !effective.contains(pass)).collect();
    assert!(idle.is_empty(), "no program gave work to {idle:?}");
}

#[test]
fn each_pass_keeps_the_meaning_of_every_operation() {
    assert!(each_pass(seeds(6).map(from_all_operations), &[]).contains("algebra"));
}

#[test]
fn all_passes_keep_the_meaning() {
    let passes: Vec<_> = MidEnd::passes().collect();
    for seed in seeds(120) {
        from_source(seed).optimized(&passes);
        from_all_operations(seed).optimized(&passes);
    }
}

#[test]
fn threads_change_nothing() {
    for subject in (0..10).map(from_source) {
        let [serial, parallel] = [false, true].map(|parallel| {
            let mut module = subject.module.clone();
            MidEnd::new(subject.layout)
                .parallel(parallel)
                .module(&mut module)
                .expect("nothing is checked");
            module.to_string()
        });
        assert_eq!(serial, parallel);
    }
}
