//! A graph in Graphviz's DOT language.

use std::fmt::{self, Display};

use super::Cfg;
use crate::Block;

impl Cfg {
    /// The graph for Graphviz, with the lines of `contents` in each block's box.
    ///
    /// Where a block has several edges, each is labelled with its index.
    pub fn graphviz(&self, title: &str, contents: impl Fn(Block) -> String) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "digraph \"{}\" {{", escaped(title))?;
            writeln!(f, "    label=\"{}\"; labelloc=t;", escaped(title))?;
            writeln!(f, "    node [shape=box, fontname=monospace];")?;
            for block in self.blocks() {
                let lines: String = contents(block).lines().map(|it| escaped(it) + "\\l").collect();
                writeln!(f, "    {block} [label=\"{lines}\"];")?;
                for (index, target) in self.successors(block).iter().enumerate() {
                    match self.successors(block).len() {
                        1 => writeln!(f, "    {block} -> {target};")?,
                        _ => writeln!(f, "    {block} -> {target} [label={index}];")?,
                    }
                }
            }
            writeln!(f, "}}")
        })
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
