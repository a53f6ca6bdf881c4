//! The C library's functions that are written in IR.

use fastrand::Rng;
use tombolo_link::Linker;
use tombolo_sim::{Error, FaultKind, Machine};

use crate::{compile, finish, machine_with, soft_variants};

fn string(machine: &mut Machine, text: &[u8]) -> u32 {
    machine.allocate(&[text, &[0; 24]].concat()).unwrap()
}

fn call(machine: &mut Machine, name: &str, arguments: &[u32]) -> u32 {
    machine.call(name, arguments).unwrap()[0]
}

#[test]
fn strings_are_measured_compared_searched_and_copied() {
    let names = "memcmp memchr strlen strnlen strcmp strncmp strchr strrchr strstr strspn strcspn \
                 strpbrk strcpy strcat strncat strncpy strdup";
    let machine = &mut machine_with(soft_variants()[0], names.split_whitespace());
    let mut random = Rng::with_seed(9);
    for _ in 0..2000 {
        let mut text = |most| -> Vec<_> {
            (0..random.usize(0..=most)).map(|_| b"ab\xff"[random.usize(0..3)]).collect()
        };
        let (a, b, limit) = (text(6), text(3), text(6).len());
        let (first, second) = (string(machine, &a), string(machine, &b));
        let (short_a, short_b) = (&a[..a.len().min(limit)], &b[..b.len().min(limit)]);
        let at = |index: Option<usize>| index.map_or(0, |index| first + index as u32);
        let before =
            |is_end: &dyn Fn(&u8) -> bool| a.iter().take_while(|it| !is_end(it)).count() as u32;
        let limit = limit as u32;
        for (name, arguments, expected) in [
            ("strlen", [0, 0], a.len() as u32),
            ("strnlen", [limit, 0], short_a.len() as u32),
            ("memchr", [0x1ff, limit], at(short_a.iter().position(|&it| it == 0xff))),
            ("strchr", [u32::MAX, 0], at(a.iter().position(|&it| it == 0xff))),
            ("strchr", [0, 0], at(Some(a.len()))),
            ("strrchr", [0x61, 0], at(a.iter().rposition(|&it| it == 0x61))),
            ("strstr", [second, 0], at((0..=a.len()).find(|&it| a[it..].starts_with(&b)))),
            ("strpbrk", [second, 0], at(a.iter().position(|it| b.contains(it)))),
            ("strspn", [second, 0], before(&|it| !b.contains(it))),
            ("strcspn", [second, 0], before(&|it| b.contains(it))),
        ] {
            let found = call(machine, name, &[first, arguments[0], arguments[1]]);
            assert_eq!(found, expected, "{name} on {a:?} and {b:?}");
        }
        for (name, order) in [
            ("strcmp", a.cmp(&b)),
            ("strncmp", short_a.cmp(short_b)),
            ("memcmp", short_a.cmp(short_b)),
        ] {
            assert_eq!(
                (call(machine, name, &[first, second, limit]) as i32).cmp(&0),
                order,
                "{name}"
            );
        }
        let padded = if b.len() < limit as usize { &[] } else { &a[a.len().min(limit as usize)..] };
        for (name, expected) in [
            ("strcpy", b.clone()),
            ("strcat", [&a[..], &b].concat()),
            ("strncat", [&a[..], short_b].concat()),
            ("strncpy", [short_b, padded].concat()),
            ("strdup", a.clone()),
        ] {
            let target = string(machine, &a);
            let result = call(machine, name, &[target, second, limit]);
            assert_eq!(machine.memory().read_string(result).unwrap(), expected, "{name}");
        }
    }
}

#[test]
fn strtok_goes_on_where_it_stopped() {
    let machine = &mut machine_with(soft_variants()[1], ["strtok"]);
    let (text, separators) = (string(machine, b", one,,two three "), string(machine, b", "));
    let tokens = [text, 0, 0, 0, 0].map(|start| {
        let token = call(machine, "strtok", &[start, separators]);
        machine.memory().read_string(token).map(|it| String::from_utf8(it).unwrap()).ok()
    });
    assert_eq!(
        tokens.each_ref().map(Option::as_deref),
        [Some("one"), Some("two"), Some("three"), None, None]
    );
}

#[test]
fn integers_are_read_as_c_says() {
    let machine =
        &mut machine_with(soft_variants()[1], ["strtol", "strtoul", "strtoll", "strtoull"]);
    let end = machine.allocate(&[0; 4]).unwrap();
    for (name, text, base, value, length) in [
        ("strtol", " \t-42x", 10, -42, 5),
        ("strtol", "+0x1Fg", 0, 31, 5),
        ("strtol", "0xg", 16, 0, 1),
        ("strtol", "0x10", 10, 0, 1),
        ("strtol", "0189", 0, 1, 2),
        ("strtol", "zZ{", 36, 1295, 2),
        ("strtol", " -", 10, 0, 0),
        ("strtol", "2147483648", 10, i32::MAX.into(), 10),
        ("strtol", "-2147483649", 10, i32::MIN.into(), 11),
        ("strtoul", "-2", 10, -2, 2),
        ("strtoul", "-4294967296", 10, -1, 11),
        ("strtoll", "-9223372036854775808", 10, i64::MIN, 20),
        ("strtoull", "18446744073709551616", 10, -1, 20),
    ] {
        let start = string(machine, text.as_bytes());
        let words = machine.call(name, &[start, end, base]).unwrap();
        let found = if name.ends_with("ll") {
            machine.join_wide(words) as i64
        } else {
            (words[0] as i32).into()
        };
        assert_eq!(
            (found, machine.memory().read_word(end).unwrap() - start),
            (value, length),
            "{text}"
        );
    }
}

#[test]
fn heap_blocks_stay_apart_and_are_used_again() {
    let machine = &mut machine_with(soft_variants()[0], ["malloc", "calloc", "realloc", "free"]);
    let (mut blocks, mut random, mut highest) = (vec![(0, 0); 20], Rng::with_seed(10), 0);
    for _ in 0..5000 {
        let (index, size) = (random.usize(0..blocks.len()), random.usize(0..300));
        let (old, old_size) = blocks[index];
        let (new, kept, filler) = if random.bool() {
            (call(machine, "realloc", &[old, size as u32]), old_size.min(size), index as u8 + 1)
        } else {
            call(machine, "free", &[old]);
            (call(machine, "calloc", &[size as u32, 1]), size, 0)
        };
        let mut contents = vec![0; kept];
        machine.memory().read(new, &mut contents).unwrap();
        assert!(new != 0 && new % 8 == 0 && contents.iter().all(|&byte| byte == filler));
        machine.memory_mut().write(new, &vec![index as u8 + 1; size]).unwrap();
        (blocks[index], highest) = ((new, size), highest.max(new));
    }
    assert!(highest < 0x1_0000, "the heap has grown to {highest:#x}");
    for size in [0x3000_0000, u32::MAX - 3] {
        assert_eq!(call(machine, "malloc", &[size]), 0);
    }
    assert_eq!(call(machine, "calloc", &[0x1_0000, 0x1_0000]), 0);
}

#[test]
fn sorted_items_are_found() {
    let machine = &mut machine_with(soft_variants()[0], ["qsort", "bsearch", "strcmp", "rand"]);
    let compare = machine.symbol("strcmp").unwrap();
    for count in 0..40 {
        let mut items: Vec<_> =
            (0..count).map(|_| [call(machine, "rand", &[]) as u8 | 1, 1, 0]).collect();
        let address = machine.allocate(items.as_flattened()).unwrap();
        call(machine, "qsort", &[address, count, 3, compare]);
        let mut sorted = vec![[0; 3]; items.len()];
        machine.memory().read(address, sorted.as_flattened_mut()).unwrap();
        items.sort();
        assert_eq!(sorted, items);
        for key in items.iter().chain(&[[2, 1, 0]]) {
            let key_address = machine.allocate(key).unwrap();
            let found = call(machine, "bsearch", &[key_address, address, count, 3, compare]);
            assert_eq!(
                machine.memory().read_string(found).ok(),
                items.contains(key).then(|| key[..2].into())
            );
        }
    }
}

fn program(source: &str) -> Machine {
    let variant = soft_variants()[0];
    let mut linker = Linker::new(&variant);
    linker.add("main.o", &compile(&variant, "main.tir", source)).unwrap();
    linker.set_entry("start");
    finish(variant, linker)
}

#[test]
fn streams_are_read_and_written() {
    let names = "fgets fread getchar ungetc feof fwrite puts putchar stdin stderr";
    let machine = &mut machine_with(soft_variants()[1], names.split(' '));
    let [input, errors] = ["stdin", "stderr"]
        .map(|it| machine.memory().read_word(machine.symbol(it).unwrap()).unwrap());
    let buffer = string(machine, b"abcd");
    assert_eq!(call(machine, "fwrite", &[buffer, 3, 1, errors]), 1);
    assert_eq!(call(machine, "putchar", &[0x1e9]), 0xe9);
    call(machine, "puts", &[buffer]);
    assert_eq!(machine.take_output(), b"abc\xe9abcd\n");

    machine.connect(&b"one\nlong line\xff"[..], std::io::sink(), std::io::sink());
    for (size, line) in [(9, "one\n"), (5, "long")] {
        assert_eq!(call(machine, "fgets", &[buffer, size, input]), buffer);
        assert_eq!(machine.memory().read_string(buffer).unwrap(), line.as_bytes());
    }
    assert_eq!(call(machine, "fread", &[buffer, 1, 5, input]), 5);
    call(machine, "ungetc", &[0, input]);
    assert_eq!(call(machine, "feof", &[input]), 0);
    assert_eq!([(); 3].map(|()| call(machine, "getchar", &[])), [0, 0xff, u32::MAX]);
    assert_ne!(call(machine, "feof", &[input]), 0);
    assert_eq!(call(machine, "fgets", &[buffer, 9, input]), 0);
}

#[test]
fn a_program_replaces_routines_and_has_its_handlers_run() {
    let mut machine = program(
        r#"
        data @text { "text\00" }
        func @strlen(%string: ptr) -> i32 {
            return 3
        }
        func @farewell() {
            %result = call @putchar(i32 33) -> i32
            return
        }
        func @main() -> i32 {
            %failed = call @atexit(@farewell) -> i32
            %result = call @puts(@text) -> i32
            %order = call @strcmp(@text, @text) -> i32
            return %order
        }"#,
    );
    assert_eq!((machine.run(), machine.take_output()), (Ok(0), b"tex\n!".into()));
    assert_eq!(machine.symbol("strtok"), None);
}

#[test]
fn a_failed_assertion_tells_where_and_aborts() {
    let machine = &mut machine_with(soft_variants()[0], ["__assert_func"]);
    let [file, function, condition] =
        ["x.c", "f", "a < b"].map(|it| string(machine, it.as_bytes()));
    let outcome = machine.call("__assert_func", &[file, 7, function, condition]);
    assert!(matches!(outcome, Err(Error::Fault(fault)) if fault.kind() == FaultKind::Abort));
    assert_eq!(machine.take_output(), b"x.c:7: f: assertion failed: a < b\n");
}
