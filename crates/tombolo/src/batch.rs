//! Shares out a module's functions among threads, and gathers them in batches.
//!
//! Small functions go through each stage together, as its code and the history of its branches then
//! stay in the processor. Whatever the batches, the error is that of the first function to have one.

use rayon::prelude::*;
use tombolo_ir::Function;

use crate::Error;

/// A batch ends once it has this many instructions, so that it stays in the cache.
const BATCH_INSTRUCTIONS: usize = 2000;

/// Functions differ so much in size that fewer tasks would leave threads idle.
const TASKS_PER_THREAD: usize = 64;

/// What has become of each function of a batch so far.
pub(crate) struct Batch<T>(Vec<Result<T, Error>>);

impl<T> Batch<T> {
    /// Takes each function that has not failed through one more stage.
    pub(crate) fn then<U>(self, mut stage: impl FnMut(T) -> Result<U, Error>) -> Batch<U> {
        Batch(self.0.into_iter().map(|state| state.and_then(&mut stage)).collect())
    }

    pub(crate) fn finish(self) -> Result<Vec<T>, Error> {
        self.0.into_iter().collect()
    }
}

impl<T> From<T> for Batch<T> {
    fn from(only: T) -> Self {
        Self(vec![Ok(only)])
    }
}

/// Takes each function through `first` alone, and then through `stages` in a batch.
pub(crate) fn run<T: Send>(
    functions: Vec<Function>,
    parallel: bool,
    first: impl Fn(Function) -> Result<Function, Error> + Sync,
    stages: impl Fn(Batch<Function>) -> Batch<T> + Sync,
) -> Result<Vec<T>, Error> {
    let task = |functions: Vec<Function>| {
        let mut done = Vec::with_capacity(functions.len());
        let (mut batch, mut size) = (Vec::new(), 0);
        for function in functions.into_iter().map(&first) {
            size += function.as_ref().map_or(BATCH_INSTRUCTIONS, Function::inst_count);
            batch.push(function);
            if size >= BATCH_INSTRUCTIONS {
                done.extend(stages(Batch(std::mem::take(&mut batch))).finish()?);
                size = 0;
            }
        }
        done.extend(stages(Batch(batch)).finish()?);
        Ok(done)
    };
    if !parallel {
        return task(functions);
    }
    let length = functions.len().div_ceil(TASKS_PER_THREAD * rayon::current_num_threads());
    let tasks = functions.into_par_iter().chunks(length.max(1)).with_max_len(1);
    Ok(Batch(tasks.map(task).collect()).finish()?.into_iter().flatten().collect())
}

/// Does `work` on every function.
pub(crate) fn for_each(
    functions: &mut [Function],
    parallel: bool,
    work: impl Fn(&mut Function) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    if parallel {
        functions.par_iter_mut().find_map_first(|function| work(function).err()).map_or(Ok(()), Err)
    } else {
        functions.iter_mut().try_for_each(work)
    }
}
