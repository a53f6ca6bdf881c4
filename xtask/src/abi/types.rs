//! Random C types, and a value for every scalar inside one.

use fastrand::Rng;

const INTEGERS: [(&str, u32); 9] = [
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long long", 64),
    ("unsigned long long", 64),
    ("_Bool", 1),
];

/// A scalar inside a value: how to reach it, as in `.m1[2]`, and what it holds.
pub(super) struct Leaf {
    pub(super) path: String,
    pub(super) value: String,
}

/// A type's name, with one value of it.
pub(super) struct Typed {
    pub(super) name: String,
    pub(super) leaves: Vec<Leaf>,
}

impl Typed {
    fn scalar(name: &str, literal: &str) -> Self {
        let leaf = Leaf { path: String::new(), value: format!("({name}){literal}") };
        Self { name: name.into(), leaves: vec![leaf] }
    }
}

pub(super) struct Types {
    pub(super) random: Rng,
    prefix: String,
    /// The definition of each aggregate so far.
    pub(super) definitions: Vec<String>,
}

impl Types {
    pub(super) fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), prefix: format!("t{seed}"), definitions: Vec::new() }
    }

    /// Any type, with aggregates nested at most `depth` deep.
    pub(super) fn any(&mut self, depth: u32) -> Typed {
        match self.random.u32(..if depth == 0 { 12 } else { 18 }) {
            0..6 => {
                let (name, _) = INTEGERS[self.random.usize(..INTEGERS.len())];
                self.integer(name)
            }
            6..9 => self.float("float"),
            9..11 => self.float("double"),
            11 => self.rare_scalar(),
            _ => self.aggregate(depth),
        }
    }

    /// A type that the default promotions leave alone.
    pub(super) fn promoted(&mut self) -> Typed {
        match self.random.u32(..6) {
            0 | 1 => self.integer("int"),
            2 => self.integer("long long"),
            3 | 4 => self.float("double"),
            _ => self.aggregate(2),
        }
    }

    pub(super) fn integer(&mut self, name: &str) -> Typed {
        Typed::scalar(name, &format!("{:#x}", self.random.u64(..)))
    }

    fn float_literal(&mut self) -> String {
        format!("0x1.{:013x}p{}", self.random.u64(..1 << 52), self.random.i32(-20..20))
    }

    fn float(&mut self, name: &str) -> Typed {
        Typed::scalar(name, &self.float_literal())
    }

    fn rare_scalar(&mut self) -> Typed {
        match self.random.u32(..4) {
            0 => Typed::scalar("void *", &format!("{:#x}", self.random.u32(..))),
            1 => self.float("long double"),
            choice => {
                let name = if choice == 2 { "_Complex float" } else { "_Complex double" };
                Typed::scalar(
                    name,
                    &format!("({} + {}i)", self.float_literal(), self.float_literal()),
                )
            }
        }
    }

    fn aggregate(&mut self, depth: u32) -> Typed {
        let is_union = self.random.u32(..5) == 0;
        // Most are small, because the rules for those have the most cases.
        let count = [0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6][self.random.usize(..12)];
        let members: Vec<_> = (0..count).map(|index| self.member(index, depth - 1)).collect();
        let (declarations, mut leaves): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        if is_union && count > 0 {
            leaves = vec![leaves.swap_remove(self.random.usize(..count))];
        }
        let attribute = match self.random.u32(..16) {
            0 => " __attribute__((packed))",
            1 => " __attribute__((aligned(4)))",
            2 => " __attribute__((aligned(8)))",
            _ => "",
        };
        let keyword = if is_union { "union" } else { "struct" };
        let name = format!("{keyword} {}_{}", self.prefix, self.definitions.len());
        self.definitions.push(format!("{name} {{ {} }}{attribute};", declarations.join(" ")));
        Typed { name, leaves: leaves.into_iter().flatten().collect() }
    }

    /// A member's declaration and its leaves.
    fn member(&mut self, index: usize, depth: u32) -> (String, Vec<Leaf>) {
        if self.random.u32(..7) == 0 {
            return self.bit_field(index);
        }
        let Typed { name, leaves } = self.any(depth);
        let (suffix, subscripts) = match self.random.usize(..12) {
            length @ 1..=3 => {
                (format!("[{length}]"), (0..length).map(|it| format!("[{it}]")).collect())
            }
            _ => (String::new(), vec![String::new()]),
        };
        let leaves = subscripts.iter().enumerate().flat_map(|(position, subscript)| {
            leaves.iter().map(move |Leaf { path, value }| Leaf {
                path: format!(".m{index}{subscript}{path}"),
                // Neighbouring elements must differ, or swapping them would go unseen.
                value: if position == 1 { "0".into() } else { value.clone() },
            })
        });
        (format!("{name} m{index}{suffix};"), leaves.collect())
    }

    fn bit_field(&mut self, index: usize) -> (String, Vec<Leaf>) {
        let (name, bits) = INTEGERS[self.random.usize(..INTEGERS.len())];
        let width = self.random.u32(..=bits);
        if width == 0 {
            return (format!("{name} : 0;"), Vec::new());
        }
        let aligned_left = self.random.u64(..);
        let value = if name.starts_with(['u', '_']) {
            format!("{}ull", aligned_left >> (64 - width))
        } else {
            format!("(long long){:#x}ull", aligned_left as i64 >> (64 - width))
        };
        (format!("{name} m{index} : {width};"), vec![Leaf { path: format!(".m{index}"), value }])
    }
}
