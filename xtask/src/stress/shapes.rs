//! Functions that grow in one direction each. Every one defines `@shape`, which gives a checksum.

use super::writer::{Writer, scrambled};

/// A name, a size at the upper end of real programs, and what writes the shape at any size.
pub(super) type Shape = (&'static str, usize, fn(&mut Writer, usize));

pub(super) const SHAPES: &[Shape] = &[
    ("block", 8000, block),
    ("chain", 20_000, chain),
    ("diamonds", 1500, diamonds),
    ("live", 2500, |w, size| live(w, size, false)),
    ("live-call", 3000, |w, size| live(w, size, true)),
    ("switch-dense", 3000, |w, size| switch(w, size, |index| index as i32 - 7)),
    ("switch-sparse", 1400, |w, size| switch(w, size, scrambled)),
    ("loops", 200, loops),
    ("phis", 1000, phis),
    ("irreducible", 1500, irreducible),
    ("preds", 1600, predecessors),
    ("allocas", 1500, allocas),
    ("frame", 400, frame),
    ("args", 1000, arguments),
    ("functions", 700, functions),
    ("branches-near", 6, |w, count| branches(w, count, 360)),
    ("branches-far", 1, |w, count| branches(w, count, 5600)),
    ("global-data", 200_000, global_data),
];

/// One block of distinct constants, with no branch for a pool to follow.
fn block(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let mut values = [(); 5].map(|()| w.unknown());
    for index in 0..size {
        values[index % 5] = w.stir(&values[index % 5], index);
        if index % 16 == 0 {
            w.show(&values[index % 5]);
        }
    }
    let sum = w.fold_all(values);
    w.ret(sum);
}

/// One expression, as deep as it is large.
fn chain(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let leaves = [(); 7].map(|()| w.unknown());
    let value = (0..size).fold(w.one(), |value, index| match (index % 3, &leaves[index % 7]) {
        (0, leaf) => w.value(format_args!("sub i32 {leaf}, {value}")),
        (1, leaf) => w.value(format_args!("mul i32 {value}, {leaf}")),
        (_, leaf) => w.value(format_args!("xor i32 {leaf}, {value}")),
    });
    w.ret(value);
}

/// Choices in a row, which make the dominator tree as deep.
fn diamonds(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let value = (0..size).fold(w.unknown(), |value, index| {
        let [left, right, join] = ["left", "right", "join"].map(|name| format!("{name}{index}"));
        w.branch(format_args!("sgt i32 {value}, 0"), &right, &left);
        let on_left = w.stir(&value, 2 * index);
        if index % 2 == 0 {
            w.show(&on_left);
        }
        w.jump(&join);
        w.label(&right);
        let on_right = w.stir(&value, 2 * index + 1);
        w.jump(&join);
        w.label(&join);
        w.phi(format_args!("chosen{index}"), [(on_left, left), (on_right, right)])
    });
    w.ret(value);
}

fn live(w: &mut Writer, size: usize, across_a_call: bool) {
    w.function("shape", "");
    let mut values = Vec::from_iter((0..size).map(|_| w.unknown()));
    values.extend(across_a_call.then(|| w.value("call i32 @load(ptr @one)")));
    let sum = w.fold_all(values.into_iter().rev());
    w.ret(sum);
}

/// Every case runs, and the number after each.
fn switch(w: &mut Writer, size: usize, key: fn(usize) -> i32) {
    w.function("f", "i32 %key");
    let value = w.unknown();
    w.line("  switch i32 %key, label %join [");
    (0..size).for_each(|index| w.line(format_args!("    i32 {}, label %case{index}", key(index))));
    w.line("  ]");
    let mut inputs = vec![("0".into(), w.block.clone())];
    for index in 0..size {
        w.label(format_args!("case{index}"));
        inputs.push((w.stir(&value, index), w.block.clone()));
        w.jump("join");
    }
    w.label("join");
    let result = w.phi("result", inputs);
    w.ret(result);
    w.sum_of_calls(&Vec::from_iter((0..size).flat_map(|it| [key(it), key(it).wrapping_add(1)])));
}

/// Loops within loops, of which only the outermost goes round again.
fn loops(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let mut sum = w.unknown();
    for depth in 0..size {
        let (outside, tail) = (w.block.clone(), format!("tail{depth}"));
        w.jump(format_args!("head{depth}"));
        w.label(format_args!("head{depth}"));
        for (name, first) in [("i", "0"), ("sum", &sum)] {
            let again = (format!("%{name}{depth}.next"), tail.clone());
            w.phi(format_args!("{name}{depth}"), [(first.into(), outside.clone()), again]);
        }
        sum = w.stir(&format!("%sum{depth}"), depth);
    }
    w.jump(format_args!("tail{}", size - 1));
    w.label(format_args!("tail{}", size - 1));
    for depth in (0..size).rev() {
        w.line(format_args!("  %i{depth}.next = add i32 %i{depth}, 1"));
        w.line(format_args!("  %sum{depth}.next = add i32 {sum}, %i{depth}"));
        sum = format!("%sum{depth}.next");
        let (limit, after) = match depth {
            0 => ("3".into(), "done".into()),
            _ => (w.one(), format!("tail{}", depth - 1)),
        };
        w.branch(format_args!("ult i32 %i{depth}.next, {limit}"), format!("head{depth}"), after);
    }
    w.ret(sum);
}

/// Phis that each take their neighbour's value, which is one cycle of moves.
fn phis(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let firsts = Vec::from_iter((0..size).map(|_| w.unknown()));
    w.jump("again");
    w.label("again");
    let values = Vec::from_iter(firsts.into_iter().enumerate().map(|(index, first)| {
        let neighbour = (format!("%place{}", (index + 1) % size), "again".into());
        w.phi(format_args!("place{index}"), [(first, "entry".into()), neighbour])
    }));
    w.phi("count", [("0".into(), "entry".into()), ("%next".into(), "again".into())]);
    let one = w.one();
    w.line(format_args!("  %next = add i32 %count, {one}"));
    w.branch("ult i32 %next, 5", "again", "done");
    let sum = w.fold_all(values);
    w.ret(sum);
}

/// A row of blocks that is entered from both ends, where each goes on to either neighbour.
fn irreducible(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let (first, one) = (w.unknown(), w.one());
    w.branch(format_args!("eq i32 {one}, 0"), format_args!("step{}", size - 1), "step0");
    for index in 0..size {
        let back = index.saturating_sub(1);
        let from = [back, index + 1].into_iter().filter(|&other| other < size);
        let from = from.map(|other| (format!("%left{other}"), format!("step{other}")));
        let entered = (index == 0 || index == size - 1).then(|| (first.clone(), "entry".into()));
        let value = w.phi(format_args!("came{index}"), from.chain(entered));
        let value = w.value(format_args!("mul i32 {value}, 69069"));
        w.line(format_args!("  %left{index} = add i32 {value}, {}", scrambled(index)));
        let test = format_args!("ult i32 %left{index}, {}", 1 << 29);
        w.branch(test, format_args!("step{back}"), format_args!("step{}", index + 1));
    }
    w.ret(format_args!("%left{}", size - 1));
}

/// One block that every other leads to, over critical edges.
fn predecessors(w: &mut Writer, size: usize) {
    w.function("f", "i32 %key");
    let mut inputs = Vec::new();
    for index in 0..size {
        inputs.push((scrambled(size + index).to_string(), w.block.clone()));
        let one = w.one();
        let bound = w.value(format_args!("add i32 {one}, {index}"));
        w.branch(format_args!("ult i32 %key, {bound}"), "join", format_args!("test{index}"));
    }
    inputs.push(("0".into(), w.block.clone()));
    w.jump("join");
    w.label("join");
    let result = w.phi("result", inputs);
    w.ret(result);
    w.sum_of_calls(&Vec::from_iter((0..=50).map(|part| (size * part / 50) as i32)));
}

fn allocas(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let slots = (0..size).map(|index| w.value(["alloca i32", "alloca i64"][index % 2])).collect();
    write_and_read(w, slots);
}

/// A frame of this many KiB.
fn frame(w: &mut Writer, size: usize) {
    w.function("shape", "");
    let array = w.value(format_args!("alloca [{} x i32]", 256 * size));
    let places = (0..256 * size).filter(|index| *index < 64 || index % 253 == 0);
    let places = places.map(|it| w.value(format_args!("getelementptr i32, ptr {array}, i32 {it}")));
    let places = places.collect();
    write_and_read(w, places);
}

fn write_and_read(w: &mut Writer, addresses: Vec<String>) {
    for address in &addresses {
        let value = w.unknown();
        w.line(format_args!("  store volatile i32 {value}, ptr {address}"));
    }
    let sum = addresses.iter().enumerate().fold(w.one(), |sum, (index, address)| {
        let value = match index % 5 {
            0 => w.value(format_args!("call i32 @load(ptr {address})")),
            _ => w.value(format_args!("load volatile i32, ptr {address}")),
        };
        w.fold(&sum, &value)
    });
    w.ret(sum);
}

fn arguments(w: &mut Writer, size: usize) {
    let is_wide = |index: usize| scrambled(index) % 3 == 0;
    let list = |values: &[String]| {
        let ty = |index| if is_wide(index) { "i64" } else { "i32" };
        let typed = values.iter().enumerate().map(|(index, it)| format!("{} {it}", ty(index)));
        Vec::from_iter(typed).join(", ")
    };
    let params = Vec::from_iter((0..size).map(|index| format!("%param{index}")));
    w.function("f", list(&params));
    let sum = params.iter().enumerate().fold(w.one(), |sum, (index, param)| {
        let value = if is_wide(index) { w.narrow(param) } else { param.clone() };
        w.fold(&sum, &value)
    });
    w.ret(sum);
    w.function("shape", "");
    let args = Vec::from_iter((0..size).map(|index| match w.unknown() {
        value if is_wide(index) => w.value(format_args!("sext i32 {value} to i64")),
        value => value,
    }));
    let result = w.value(format_args!("call i32 @f({})", list(&args)));
    w.ret(result);
}

/// Small functions that call each other as a tree does, and so at every distance.
fn functions(w: &mut Writer, size: usize) {
    let name = |index| if index == 0 { "shape".into() } else { format!("f{index}") };
    for index in 0..size {
        w.function(name(index), "");
        let mut values = vec![w.unknown()];
        for callee in (3 * index + 1..size).take(3) {
            values.push(w.value(format_args!("call i32 @{}()", name(callee))));
        }
        let sum = w.fold_all(values);
        w.ret(sum);
    }
}

/// Functions whose branches go to both their ends from every distance, and are all taken.
fn branches(w: &mut Writer, count: usize, length: usize) {
    for function in 0..count {
        w.function(format_args!("f{function}"), "i32 %key");
        let one = w.one();
        w.branch(format_args!("ne i32 {one}, 0"), "first", "top");
        // With its way on, `top` is a second entry to a loop, which keeps it in front.
        let value = w.unknown();
        w.branch(format_args!("ne i32 {value}, 0"), "bottom", "first");
        (0..function).for_each(|_| w.show(&one));
        for index in 0..length {
            let test = format_args!("eq i32 %key, {}", scrambled(index));
            w.branch(test, ["top", "bottom"][index % 2], format_args!("test{index}"));
            if index % 7 == 0 {
                w.unknown();
            }
        }
        w.line("  ret i32 0");
        w.label("bottom");
        let value = w.unknown();
        w.ret(value);
    }
    w.function("f", "i32 %key");
    let calls = (0..count).map(|it| w.value(format_args!("call i32 @f{it}(i32 %key)")));
    let calls = Vec::from_iter(calls);
    let sum = w.fold_all(calls);
    w.ret(sum);
    // Each call takes time by the length, so a long function has a sample of its branches taken.
    w.sum_of_calls(&Vec::from_iter((0..=length).step_by(length / 360).map(scrambled)));
}

fn global_data(w: &mut Writer, size: usize) {
    w.table("data", "i64", (0..size).map(|it| i64::from(scrambled(it)) * 0x1234_5677));
    w.sum_over(size, |w| {
        let address = w.value("getelementptr i64, ptr @data, i32 %i");
        let wide = w.value(format_args!("load i64, ptr {address}"));
        w.narrow(&wide)
    });
}
