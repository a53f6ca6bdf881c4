//! What each release offered, used as its users use it. Add to this folder, and change nothing.

mod client_0_1;

use std::collections::BTreeSet;
use std::fs;

use tombolo::instance::{Engine, Loader};
use tombolo::ir::{Module, Verifier, text};
use tombolo::{Compiler, Target};

/// Every stored file, in a folder for each version of the format.
fn stored() -> Vec<(String, Module)> {
    let folders = fs::read_dir("tests/released").unwrap().map(|entry| entry.unwrap().path());
    let files = folders.filter(|it| it.is_dir()).flat_map(|it| fs::read_dir(it).unwrap());
    let texts = files.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    texts.map(|source| (source.clone(), text::parse(source).unwrap())).collect()
}

#[test]
fn stored_files_open_whole() {
    let (source, module) = stored().into_iter().find(|it| it.0.contains("debug file0")).unwrap();
    Verifier::new(4).module(&module).unwrap();
    let printed = module.to_string();
    let words = |text: &str| -> BTreeSet<String> {
        text.lines().skip(1).flat_map(str::split_whitespace).map(String::from).collect()
    };
    assert_eq!(Vec::from_iter(words(&source).difference(&words(&printed))), [""; 0]);
}

#[test]
fn stored_programs_print_what_they_did() {
    let compiler = Compiler::new(Target::from_name("j2").unwrap());
    let mut count = 0;
    for (source, module) in stored() {
        let Some(line) = source.lines().find_map(|it| it.strip_prefix("; prints: ")) else {
            continue;
        };
        for engine in Engine::BOTH {
            let mut instance = Loader::new(&compiler, &module).load(engine).unwrap();
            assert_eq!(instance.run().unwrap(), 0);
            assert_eq!(String::from_utf8(instance.take_output()).unwrap(), format!("{line}\n"));
        }
        count += 1;
    }
    assert!(count > 0);
}
