//! LLVM's types: their syntax, their layout, and the scalars that they flatten into.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::{Align, Type};

use crate::error::{ErrorKind, Result, deeper, fail, malformed, too_large, unsupported};
use crate::layout::Layout;
use crate::lexer::{Lexer, Name, show};
use crate::outline::Entity;

/// The most scalars that one aggregate value may hold.
const MAX_LEAVES: u64 = 4096;

/// An LLVM type. Equal types are equal here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    Void,
    /// The type of one value of the IR, which may be a vector.
    Scalar(Type),
    Compound(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Array(u64, Ty),
    Struct {
        name: Option<String>,
        packed: bool,
        fields: Vec<Ty>,
    },
    /// A type that memory may have, if its size is known, but no value.
    Foreign {
        spelling: String,
        size: Option<(u64, Align)>,
    },
}

#[derive(Clone)]
struct Compound {
    shape: Shape,
    /// Saturates. Unknown if an opaque type is inside.
    size: Option<u64>,
    align: Align,
    field_offsets: Vec<u64>,
    leaf_count: u64,
    depth: u32,
}

#[derive(Clone)]
enum Named<'a> {
    Unread(Entity<'a>),
    BeingRead,
    Read(Ty),
}

/// The scalars in a type, each after its offset.
pub(crate) type Leaves = SmallVec<[(u64, Type); 4]>;

#[derive(Clone)]
pub(crate) struct Types<'a> {
    pub(crate) layout: Layout,
    /// Whether the front end knew the target's convention, so that `byval` and `sret` mean memory.
    pub(crate) are_lowered: bool,
    compounds: Vec<Compound>,
    by_shape: FxHashMap<Shape, u32>,
    by_name: FxHashMap<Name<'a>, Named<'a>>,
}

/// Syntax.
impl<'a> Types<'a> {
    pub(crate) fn new(layout: Layout, definitions: &[Entity<'a>]) -> Result<Self> {
        let mut by_name = FxHashMap::default();
        for entity in definitions {
            if by_name.insert(entity.name.clone(), Named::Unread(entity.clone())).is_some() {
                return malformed(
                    entity.name_at,
                    format_args!("{} is defined twice", entity.spelling()),
                );
            }
        }
        let mut types = Self {
            layout,
            are_lowered: false,
            compounds: Vec::new(),
            by_shape: FxHashMap::default(),
            by_name,
        };
        for entity in definitions {
            types.read(&mut entity.input.moved_to(entity.name_at))?;
        }
        Ok(types)
    }

    #[inline(always)]
    pub(crate) fn read(&mut self, input: &mut Lexer<'a>) -> Result<Ty> {
        // The commonest, where no `addrspace` can follow.
        let (ty, length) = match input.window(0) {
            [b'p', b't', b'r', b' ', next, ..] if next > b' ' && !matches!(next, b'a' | b';') => {
                (Type::PTR, 3)
            }
            [b'p', b't', b'r', b',', ..] => (Type::PTR, 3),
            [b'i', b'3', b'2', b' ' | b',', ..] => (Type::I32, 3),
            [b'i', b'6', b'4', b' ' | b',', ..] => (Type::I64, 3),
            [b'i', b'1', b'6', b' ' | b',', ..] => (Type::I16, 3),
            [b'i', b'8', b' ' | b',', ..] => (Type::I8, 2),
            [b'i', b'1', b' ' | b',', ..] => (Type::I1, 2),
            _ => return self.read_nested(input, 0),
        };
        input.advance(length);
        Ok(Ty::Scalar(ty))
    }

    /// Reads a type that values can have, and that is no aggregate.
    #[inline(always)]
    pub(crate) fn read_scalar(&mut self, input: &mut Lexer<'a>) -> Result<Type> {
        let at = input.at();
        match self.read(input)? {
            Ty::Scalar(ty) => Ok(ty),
            other => self.not_scalar(other, at),
        }
    }

    #[cold]
    fn not_scalar(&self, ty: Ty, at: usize) -> Result<Type> {
        self.leaves(ty, at)?;
        malformed(at, format_args!("expected a scalar type, found {}", self.spelling(ty)))
    }

    fn read_nested(&mut self, input: &mut Lexer<'a>, depth: u32) -> Result<Ty> {
        let at = input.at();
        let depth = deeper(depth, at)?;
        let ty = match input.peek() {
            b'%' => self.read_named(input, depth)?,
            b'[' | b'{' | b'<' => self.read_bracketed(input, None, depth)?,
            _ => self.read_keyword(input)?,
        };
        if input.peek() == b'*' {
            return unsupported(at, "a typed pointer, as LLVM wrote before version 15,");
        }
        Ok(ty)
    }

    fn read_keyword(&mut self, input: &mut Lexer<'a>) -> Result<Ty> {
        let start = *input;
        let word = input.take_word();
        let float_bits = match word {
            b"void" => return Ok(Ty::Void),
            b"float" => return Ok(Ty::Scalar(Type::F32)),
            b"double" => return Ok(Ty::Scalar(Type::F64)),
            b"ptr" => return address_space(input).map(|()| Ty::Scalar(Type::PTR)),
            [b'i', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                let bits = std::str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
                return bits.and_then(Type::int).map(|ty| Ok(Ty::Scalar(ty))).unwrap_or_else(
                    || {
                        let (word, most) = (show(word), Type::MAX_INT_BITS);
                        let message =
                            format_args!("{word}: the width of an integer is from 1 to {most}");
                        fail(ErrorKind::Limit, start.at(), message)
                    },
                );
            }
            b"half" => return Ok(Ty::Scalar(Type::F16)),
            b"fp128" => return Ok(Ty::Scalar(Type::F128)),
            b"bfloat" => Some(16),
            b"x86_fp80" => Some(80),
            b"ppc_fp128" => Some(128),
            b"label" | b"metadata" | b"token" | b"x86_mmx" | b"x86_amx" => None,
            _ => return start.expected("a type"),
        };
        let size = float_bits.map(|bits| (bits / 8, self.layout.exact_align(b'f', bits)));
        self.intern(Shape::Foreign { spelling: show(word).into(), size }, start.at())
    }

    fn read_named(&mut self, input: &mut Lexer<'a>, depth: u32) -> Result<Ty> {
        let start = *input;
        let name = input.name(1)?;
        let complain =
            |how| malformed(start.at(), format_args!("the type {} {how}", start.spelling()));
        let Some(named) = self.by_name.get_mut(&name) else { return complain("is not defined") };
        if let Named::Read(ty) = *named {
            return Ok(ty);
        }
        let Named::Unread(entity) = std::mem::replace(named, Named::BeingRead) else {
            return complain("is recursive");
        };
        let (mut input, spelling) = (entity.input, entity.spelling().into_owned());
        input.expect_word("type")?;
        let ty = if input.eat_word("opaque") {
            self.intern(Shape::Foreign { spelling, size: None }, entity.name_at)?
        } else if matches!(input.peek(), b'{' | b'<') {
            self.read_bracketed(&mut input, Some(spelling), depth)?
        } else {
            self.read_nested(&mut input, depth)?
        };
        entity.expect_end(&input)?;
        self.by_name.insert(name, Named::Read(ty));
        Ok(ty)
    }

    fn read_bracketed(
        &mut self,
        input: &mut Lexer<'a>,
        name: Option<String>,
        depth: u32,
    ) -> Result<Ty> {
        let at = input.at();
        let is_angled = input.eat(b'<');
        let shape = if input.eat(b'{') {
            let mut fields = Vec::new();
            while input.next_item(fields.len(), b'}')? {
                fields.push(self.read_nested(input, depth)?);
            }
            Shape::Struct { name, packed: is_angled, fields }
        } else if is_angled {
            if input.eat_word("vscale") {
                return unsupported(at, "a scalable vector");
            }
            let (count, element) = self.read_repetition(input, depth)?;
            if let (Ty::Scalar(lane), Ok(lanes)) = (element, count.try_into())
                && let Some(vector) = Type::vector(lane, lanes)
            {
                return input.expect(b'>').map(|()| Ty::Scalar(vector));
            }
            let element_bits = match element {
                Ty::Scalar(ty) => ty.bits_with(self.layout.word.bits()).into(),
                _ => self.size(element, at)?.saturating_mul(8),
            };
            let bits = count.saturating_mul(element_bits);
            let size = Some((bits.div_ceil(8), self.layout.exact_align(b'v', bits)));
            Shape::Foreign { spelling: format!("<{count} x {}>", self.spelling(element)), size }
        } else {
            input.expect(b'[')?;
            let (count, element) = self.read_repetition(input, depth)?;
            input.expect(b']')?;
            Shape::Array(count, element)
        };
        if is_angled {
            input.expect(b'>')?;
        }
        self.intern(shape, at)
    }

    fn read_repetition(&mut self, input: &mut Lexer<'a>, depth: u32) -> Result<(u64, Ty)> {
        let count = input.number()?;
        input.expect_word("x")?;
        Ok((count, self.read_nested(input, depth)?))
    }

    pub(crate) fn spelling(&self, ty: Ty) -> String {
        self.spelling_to_depth(ty, 3)
    }

    /// Through names for arrays, a short text can make a type whose full spelling is vast.
    fn spelling_to_depth(&self, ty: Ty, depth: u32) -> String {
        let inner =
            |ty| if depth == 0 { "…".into() } else { self.spelling_to_depth(ty, depth - 1) };
        match (ty, self.shape(ty)) {
            (Ty::Scalar(ty), _) if ty.is_vector() => {
                format!("<{} x {}>", ty.lanes(), self.spelling(Ty::Scalar(ty.lane())))
            }
            (Ty::Scalar(Type::F16), _) => "half".into(),
            (Ty::Scalar(Type::F128), _) => "fp128".into(),
            (Ty::Scalar(Type::F32), _) => "float".into(),
            (Ty::Scalar(Type::F64), _) => "double".into(),
            (Ty::Scalar(ty), _) => ty.to_string(),
            (_, None) => "void".into(),
            (_, Some(&Shape::Array(count, element))) => {
                format!("[{count} x {}]", inner(element))
            }
            (
                _,
                Some(Shape::Struct { name: Some(spelling), .. } | Shape::Foreign { spelling, .. }),
            ) => spelling.clone(),
            (_, Some(Shape::Struct { fields, .. })) => {
                let fields: Vec<_> = fields.iter().copied().map(inner).collect();
                format!("{{ {} }}", fields.join(", "))
            }
        }
    }

    pub(crate) fn expect_same(&self, found: Ty, expected: Ty, at: usize) -> Result {
        if found == expected {
            return Ok(());
        }
        self.leaves(found, at)?;
        let (found, expected) = (self.spelling(found), self.spelling(expected));
        malformed(at, format_args!("expected the type {expected}, found {found}"))
    }
}

/// Reads the `addrspace(0)` that may come next.
pub(crate) fn address_space(input: &mut Lexer<'_>) -> Result {
    let at = input.at();
    let is_usual =
        !input.eat_word("addrspace") || input.eat(b'(') && input.eat_word("0") && input.eat(b')');
    if is_usual { Ok(()) } else { unsupported(at, "an address space other than 0") }
}

fn round_up(size: u64, align: Align) -> u64 {
    size.checked_next_multiple_of(align.bytes().into()).unwrap_or(u64::MAX)
}

/// Layout.
impl Types<'_> {
    fn intern(&mut self, shape: Shape, at: usize) -> Result<Ty> {
        if let Some(&index) = self.by_shape.get(&shape) {
            return Ok(Ty::Compound(index));
        }
        let (mut size, mut align) = (Some(0), Align::BYTE);
        let (mut field_offsets, mut leaf_count, mut depth) = (Vec::new(), 0, 0);
        match shape {
            Shape::Array(count, element) => {
                size = self.known_size(element).map(|size| size.saturating_mul(count));
                align = self.align(element);
                leaf_count = self.leaf_count(element).saturating_mul(count);
                depth = self.depth(element);
            }
            Shape::Struct { packed, ref fields, .. } => {
                align = if packed { Align::BYTE } else { self.layout.aggregate_align };
                for &field in fields {
                    let field_align = if packed { Align::BYTE } else { self.align(field) };
                    let offset = round_up(size.unwrap_or(0), field_align);
                    field_offsets.push(offset);
                    size = size.and(self.known_size(field)).map(|size| size.saturating_add(offset));
                    align = align.max(field_align);
                    leaf_count = self.leaf_count(field).saturating_add(leaf_count);
                    depth = depth.max(self.depth(field));
                }
            }
            Shape::Foreign { size: known, .. } => {
                (size, align) = (known.map(|it| it.0), known.map_or(align, |it| it.1));
                leaf_count = 1;
            }
        }
        let (size, depth) = (size.map(|size| round_up(size, align)), deeper(depth, at)?);
        let index = self.compounds.len() as u32;
        self.by_shape.insert(shape.clone(), index);
        self.compounds.push(Compound { shape, size, align, field_offsets, leaf_count, depth });
        Ok(Ty::Compound(index))
    }

    /// The type `{ ty, i1 }`.
    pub(crate) fn with_flag(&mut self, ty: Type, at: usize) -> Result<Ty> {
        let fields = vec![Ty::Scalar(ty), Ty::Scalar(Type::I1)];
        self.intern(Shape::Struct { name: None, packed: false, fields }, at)
    }

    #[inline]
    fn compound(&self, ty: Ty) -> Option<&Compound> {
        match ty {
            Ty::Compound(index) => Some(&self.compounds[index as usize]),
            _ => None,
        }
    }

    pub(crate) fn shape(&self, ty: Ty) -> Option<&Shape> {
        self.compound(ty).map(|compound| &compound.shape)
    }

    fn depth(&self, ty: Ty) -> u32 {
        self.compound(ty).map_or(0, |compound| compound.depth)
    }

    pub(crate) fn leaf_count(&self, ty: Ty) -> u64 {
        self.compound(ty).map_or((ty != Ty::Void).into(), |compound| compound.leaf_count)
    }

    pub(crate) fn align(&self, ty: Ty) -> Align {
        match ty {
            Ty::Scalar(ty) => self.layout.align(ty),
            _ => self.compound(ty).map_or(Align::BYTE, |compound| compound.align),
        }
    }

    #[inline]
    pub(crate) fn known_size(&self, ty: Ty) -> Option<u64> {
        match ty {
            Ty::Scalar(Type::I8) => Some(1),
            Ty::Scalar(ty) => Some(round_up(self.layout.store_size(ty), self.layout.align(ty))),
            _ => self.compound(ty)?.size,
        }
    }

    /// The distance between the elements of an array of this type.
    #[inline]
    pub(crate) fn size(&self, ty: Ty, at: usize) -> Result<u64> {
        let unknown = || malformed(at, format_args!("the type {} has no size", self.spelling(ty)));
        self.known_size(ty).map_or_else(unknown, Ok)
    }

    /// An element or field, after its offset.
    pub(crate) fn member(&self, ty: Ty, index: u64) -> Option<(u64, Ty)> {
        let compound = self.compound(ty)?;
        match compound.shape {
            Shape::Array(count, element) if index < count => {
                Some((self.known_size(element)?.saturating_mul(index), element))
            }
            Shape::Struct { ref fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((*compound.field_offsets.get(index)?, fields[index]))
            }
            _ => None,
        }
    }

    /// Takes one index of a `getelementptr` into `ty`, and gives its factor and its addend.
    #[inline]
    pub(crate) fn step(
        &self,
        ty: &mut Ty,
        is_first: bool,
        index: Option<i64>,
        at: usize,
    ) -> Result<(i64, i64)> {
        if !is_first {
            if let Some(&Shape::Array(_, element)) = self.shape(*ty) {
                *ty = element;
            } else if let Some((offset, field)) = index.and_then(|it| self.member(*ty, it as u64)) {
                *ty = field;
                return Ok((0, offset as i64));
            } else {
                self.leaves(*ty, at)?;
                return malformed(at, format_args!("this is no index into {}", self.spelling(*ty)));
            }
        }
        Ok((self.size(*ty, at)? as i64, 0))
    }

    /// The scalars of a value of this type.
    #[inline]
    pub(crate) fn leaves(&self, ty: Ty, at: usize) -> Result<Leaves> {
        if self.leaf_count(ty) > MAX_LEAVES {
            return too_large(at, format_args!("a value of type {}", self.spelling(ty)));
        }
        let mut leaves = Leaves::new();
        self.add_leaves(ty, 0, &mut leaves, at)?;
        Ok(leaves)
    }

    fn add_leaves(&self, ty: Ty, offset: u64, leaves: &mut Leaves, at: usize) -> Result {
        match (ty, self.shape(ty)) {
            (Ty::Scalar(ty), _) => leaves.push((offset, ty)),
            (_, Some(Shape::Foreign { spelling, .. })) => {
                let kind = if spelling.starts_with('<') { "vector type" } else { "type" };
                return unsupported(at, format_args!("a value of the {kind} {spelling}"));
            }
            _ if self.leaf_count(ty) == 0 => {}
            _ => {
                for (within, member) in (0..).map_while(|index| self.member(ty, index)) {
                    self.add_leaves(member, offset + within, leaves, at)?;
                }
            }
        }
        Ok(())
    }
}
