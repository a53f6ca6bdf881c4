//! Sorts functions so that callees are simplified before their callers.

use tombolo_ir::{Function, FunctionAttributes, Symbols};

use super::survey::references;

/// The indices of the functions, in waves. Each refers only to those of earlier waves, but for the
/// references that close a cycle. So the functions of one wave can be optimised at once.
pub(super) fn waves(functions: &[Function], symbols: &Symbols) -> Vec<Vec<usize>> {
    let mut index_of = vec![None; symbols.iter().len()];
    for (index, function) in functions.iter().enumerate() {
        index_of[function.symbol().index()] = Some(index);
    }
    let callees = |function| -> Vec<usize> {
        references(function, symbols)
            .into_iter()
            .filter_map(|symbol| index_of[symbol.index()])
            .collect()
    };
    let callees: Vec<_> = functions.iter().map(callees).collect();
    // A cycle is cut at the function that the search meets first, which is then not inlined there.
    let mut starts: Vec<usize> = (0..functions.len()).collect();
    starts.sort_by_key(|&index| {
        let function = &functions[index];
        (
            function.attributes().contains(FunctionAttributes::ALWAYS_INLINE),
            std::cmp::Reverse(function.blocks().len()),
        )
    });

    let (mut is_seen, mut wave_of) = (vec![false; functions.len()], vec![None; functions.len()]);
    let (mut waves, mut stack) = (Vec::<Vec<usize>>::new(), Vec::new());
    for start in starts {
        stack.push((start, false));
        while let Some((index, is_leaving)) = stack.pop() {
            if is_leaving {
                let wave = callees[index]
                    .iter()
                    .filter_map(|&it| wave_of[it])
                    .max()
                    .map_or(0, |it: usize| it + 1);
                wave_of[index] = Some(wave);
                waves.resize_with(waves.len().max(wave + 1), Vec::new);
                waves[wave].push(index);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                stack.push((index, true));
                stack.extend(callees[index].iter().map(|&callee| (callee, false)));
            }
        }
    }
    waves
}
