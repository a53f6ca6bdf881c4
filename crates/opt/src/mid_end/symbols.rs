//! Removes the functions and variables that nothing outside the module can reach. Linear.

use tombolo_ir::Module;

use super::survey::{references, roots, static_references};

pub(super) fn remove_dead_symbols(module: &mut Module) {
    let mut targets = vec![Vec::new(); module.symbols().iter().len()];
    for function in module.functions() {
        targets[function.symbol().index()] = references(function, module.symbols());
    }
    static_references(module).for_each(|(from, to)| targets[from.index()].push(to));
    let mut is_alive = vec![false; targets.len()];
    let mut work: Vec<_> = roots(module).collect();
    while let Some(symbol) = work.pop() {
        is_alive[symbol.index()] = true;
        work.append(&mut targets[symbol.index()]);
    }
    module.retain_definitions(|symbol| is_alive[symbol.index()]);
}
