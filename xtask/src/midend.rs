//! `cargo xtask dominators`: our dominators and post-dominators are LLVM's, on the corpus.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use tombolo_ir::analysis::{Cfg, Dominators, PostDominators};
use tombolo_ir::{Block, Function};
use tombolo_target::{ByteOrder, DataLayout};

use crate::harness::{Cache, Level, Report, Selection, Unit};
use crate::process::Run;
use crate::{libraries, tools};

/// For each block in a tree, by name, its parent. LLVM's imaginary exit is no parent.
type Tree<'a> = HashMap<&'a str, Option<&'a str>>;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only these libraries
    libraries: Vec<String>,

    #[command(flatten)]
    selection: Selection,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { libraries, selection } = arguments;
    let tombolo = selection.binary.tombolo("quick")?;
    let target = selection.targets(&["sh2eb-elf"])?.remove(0);
    let build = selection.build(&tombolo, &target, selection.level_or(Level::O2))?;
    let order = if target.is_big_endian() { ByteOrder::Big } else { ByteOrder::Little };
    let mut units = Vec::new();
    for library in libraries::select(libraries)? {
        units.extend(library.units()?.into_iter().map(|unit| (library.name, unit)));
    }
    let report = Report::new(units.len())?;
    let check_unit = |(library, mut unit): (&str, Unit)| {
        // LLVM numbers the whole module again for each block with no name that it prints.
        unit.flags.push("-fno-discard-value-names".into());
        let ir = build
            .folder("dominators", library)
            .and_then(|it| build.ir(&Cache::shared()?, &unit, &it));
        let blocks = ir.and_then(|ir| check(&ir, &DataLayout::new(order, 4, 4)));
        let count = blocks.as_ref().copied().unwrap_or(0);
        report.record(format_args!("{library}/{}", unit.name), blocks.map(drop));
        count
    };
    println!("{} blocks compared", units.into_par_iter().map(check_unit).sum::<usize>());
    report.finish()
}

/// Compares both trees of each function in a file, and gives the number of blocks.
fn check(ir: &Path, layout: &DataLayout) -> Result<usize> {
    let text = fs::read_to_string(ir)?;
    let module = tombolo_llvm::read(text.as_bytes(), layout).map_err(|error| anyhow!("{error}"))?;
    let mut opt = tools::command("opt-19");
    opt.args(["-mtriple=sparc", "-disable-output", "-passes=print<domtree>,print<postdomtree>"]);
    let printed = String::from_utf8(opt.arg(ir).capture()?.stderr)?;
    let (trees, labels) = (read_trees(&printed), labels(&text));
    let mut count = 0;
    for function in module.functions() {
        let (name, cfg) = (module.symbols()[function.symbol()].name(), Cfg::of(function));
        let names = block_names(function, &labels)?;
        let (forward, backward) = (Dominators::new(&cfg), PostDominators::new(&cfg));
        let tree = |blocks: &[Block], parent: &dyn Fn(Block) -> Option<Block>| -> Tree<'_> {
            // The reader may split a block. Its first part stands for it.
            let is_first = |block: &&Block| {
                block.index() == 0 || names[block.index() - 1] != names[block.index()]
            };
            let entry =
                |&block: &Block| (names[block.index()], parent(block).map(|it| names[it.index()]));
            blocks.iter().filter(is_first).map(entry).collect()
        };
        for (kind, ours) in [
            ("DominatorTree", tree(forward.preorder(), &|block| forward.parent(block))),
            ("PostDominatorTree", tree(backward.preorder(), &|block| backward.parent(block))),
        ] {
            let theirs = trees
                .get(&(kind, name))
                .with_context(|| format!("opt printed no {kind} of {name}"))?;
            for block in &names {
                let (ours, theirs) = (ours.get(block), theirs.get(block));
                ensure!(
                    ours == theirs,
                    "in the {kind} of {name}, {block} is under {ours:?}, not {theirs:?}"
                );
            }
        }
        count += names.len();
    }
    Ok(count)
}

/// Each block's label in the text, with its offset.
fn labels(text: &str) -> Vec<(usize, &str)> {
    let (mut labels, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let label = line.split(char::is_whitespace).next().and_then(|word| word.strip_suffix(':'));
        labels.extend(label.map(|label| (offset, label)));
        offset += line.len();
    }
    labels
}

/// For each block, the label above its terminator.
fn block_names<'a>(function: &Function, labels: &[(usize, &'a str)]) -> Result<Vec<&'a str>> {
    let name = |block| {
        let offset = function.position(function.terminator(block)).offset()?;
        Some(labels[..labels.partition_point(|label| label.0 <= offset)].last()?.1)
    };
    function.blocks().map(|block| name(block).context("a block has no label")).collect()
}

/// The trees that `opt` prints, by their kind and their function.
fn read_trees(printed: &str) -> HashMap<(&str, &str), Tree<'_>> {
    let (mut trees, mut key, mut path) = (HashMap::<_, Tree<'_>>::new(), ("", ""), Vec::new());
    for line in printed.lines() {
        key = line.split_once(" for function: ").unwrap_or(key);
        // A node is `[DEPTH] %NAME {…}`, and follows its parent.
        let Some((depth, rest)) =
            line.trim_start().strip_prefix('[').and_then(|it| it.split_once(']'))
        else {
            continue;
        };
        let name = rest.split_whitespace().next().and_then(|word| word.strip_prefix('%'));
        path.truncate(depth.parse::<usize>().map_or(0, |depth| depth.saturating_sub(1)));
        trees
            .entry(key)
            .or_default()
            .extend(name.map(|name| (name, path.last().copied().flatten())));
        path.push(name);
    }
    trees
}
