//! What the tasks that compile and run C programs share.
//!
//! A [`Build`] is one compiler set to one [`Target`] and [`Level`]. Whatever does not depend on our
//! back end is kept in the [`Cache`], and each task leaves its files under `target/xtask/TASK`.

mod build;
mod cache;
mod execute;
mod report;
mod selection;
mod target;

pub(crate) use build::{Build, Tombolo, Unit};
pub(crate) use cache::Cache;
pub(crate) use execute::{Program, Runner};
pub(crate) use report::Report;
pub(crate) use selection::{Binary, Selection};
pub(crate) use target::{Family, Level, Target};
