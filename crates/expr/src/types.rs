//! Types. Each exists once in its arena, so equal types have equal ids.

use std::fmt::{self, Display};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tombolo_target::DataLayout;

use crate::lower::Layouts;
use crate::{Arena, Base, Error, ErrorKind, Size, ValueType};

/// A type of an [`Arena`]. The constants are the same in every arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// What a type is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum TypeData {
    /// It has one value, and no size.
    Void,
    /// True or false.
    Bool,
    /// An integer of this many `bits`, which is `signed` or not.
    Int { bits: u32, signed: bool },
    /// An IEEE number of this many `bits`.
    Float { bits: u32 },
    /// The address of bytes that end with a zero.
    String,
    /// The place of a value of this type.
    Pointer(Type),
    /// A number of `lanes`, each a number or a `bool` of the type `element`.
    Vector { element: Type, lanes: u16 },
    /// `length` values of the type `element`.
    Array { element: Type, length: u32 },
    /// A struct, laid out as in C. Each is a type of its own, with a number of its own.
    Struct(u32),
    /// What gives a `result` when it is applied to a `parameter`.
    Function { parameter: Type, result: Type },
    /// What gives a `result` when it is applied to itself, or to another of its type.
    SelfFunction { result: Type },
    /// What gives a `result` when it is called. If it `is_variadic`, it may first be applied to any
    /// further arguments.
    Code { result: Type, is_variadic: bool },
}

macro_rules! built_in {
    ($($index:literal $name:ident $text:literal $data:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", $text, "`.")] pub const $name: Self = Self($index);)*
        }

        const BUILT_IN: &[(&str, TypeData)] = &[$(($text, $data)),*];
    };
}

built_in! {
    0 VOID "void" TypeData::Void;
    1 BOOL "bool" TypeData::Bool;
    2 STRING "string" TypeData::String;
    3 I8 "i8" TypeData::Int { bits: 8, signed: true };
    4 I16 "i16" TypeData::Int { bits: 16, signed: true };
    5 I32 "i32" TypeData::Int { bits: 32, signed: true };
    6 I64 "i64" TypeData::Int { bits: 64, signed: true };
    7 I128 "i128" TypeData::Int { bits: 128, signed: true };
    8 U8 "u8" TypeData::Int { bits: 8, signed: false };
    9 U16 "u16" TypeData::Int { bits: 16, signed: false };
    10 U32 "u32" TypeData::Int { bits: 32, signed: false };
    11 U64 "u64" TypeData::Int { bits: 64, signed: false };
    12 U128 "u128" TypeData::Int { bits: 128, signed: false };
    13 F16 "f16" TypeData::Float { bits: 16 };
    14 F32 "f32" TypeData::Float { bits: 32 };
    15 F64 "f64" TypeData::Float { bits: 64 };
    16 F128 "f128" TypeData::Float { bits: 128 };
}

/// A member of one struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    owner: Type,
    ty: Type,
    index: u32,
}

impl Member {
    /// The struct that declares it.
    pub fn owner(self) -> Type {
        self.owner
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// How many members come before it.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

pub(crate) struct Types {
    table: Vec<TypeData>,
    ids: FxHashMap<TypeData, Type>,
    structs: Vec<Struct>,
}

struct Struct {
    name: Box<str>,
    members: Option<Vec<(Rc<str>, Member)>>,
    by_name: FxHashMap<Rc<str>, Member>,
}

impl Default for Types {
    fn default() -> Self {
        let table: Vec<_> = BUILT_IN.iter().map(|&(_, data)| data).collect();
        let ids = table.iter().zip(0..).map(|(&data, index)| (data, Type(index))).collect();
        Self { table, ids, structs: Vec::new() }
    }
}

/// Types.
impl Arena {
    /// What a type is made of.
    pub fn type_data(&self, ty: Type) -> TypeData {
        self.types.table[ty.0 as usize]
    }

    /// The type of a pointer to `pointee`.
    pub fn pointer_type(&mut self, pointee: Type) -> Type {
        self.intern(TypeData::Pointer(pointee))
    }

    /// The type of an array.
    pub fn array_type(&mut self, element: Type, length: u32) -> Type {
        self.intern(TypeData::Array { element, length })
    }

    /// The type of a vector, if `element` is a number or a `bool` and there are 1 to 4096 lanes.
    pub fn vector_type(&mut self, element: Type, lanes: u16) -> Option<Type> {
        use TypeData::{Bool, Float, Int};
        let is_scalar = matches!(self.type_data(element), Bool | Int { .. } | Float { .. });
        let fits = (1..=tombolo_ir::Type::MAX_LANES).contains(&lanes.into());
        (is_scalar && fits).then(|| self.intern(TypeData::Vector { element, lanes }))
    }

    /// The type of a [function](Self::function) of one parameter.
    pub fn function_type(&mut self, parameter: Type, result: Type) -> Type {
        self.intern(TypeData::Function { parameter, result })
    }

    /// The type of a [self-function](Self::self_function).
    pub fn self_function_type(&mut self, result: Type) -> Type {
        self.intern(TypeData::SelfFunction { result })
    }

    /// The type of [code](Self::code).
    pub fn code_type(&mut self, result: Type) -> Type {
        self.intern(TypeData::Code { result, is_variadic: false })
    }

    /// The type of a [procedure](Self::procedure): a function for each parameter, around code.
    pub fn procedure_type(
        &mut self,
        parameters: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> Type {
        let code = self.code_type(result);
        self.functions_around(parameters, code)
    }

    /// A new struct. Until it is [defined](Self::define_struct) it can only be pointed to.
    pub fn declare_struct(&mut self, name: &str) -> Type {
        let structs = &mut self.types.structs;
        structs.push(Struct { name: name.into(), members: None, by_name: FxHashMap::default() });
        let number = structs.len() as u32 - 1;
        self.intern(TypeData::Struct(number))
    }

    /// Gives a declared struct its members, once. Their names must differ.
    pub fn define_struct(
        &mut self,
        owner: Type,
        members: impl IntoIterator<Item = (impl AsRef<str>, Type)>,
    ) -> Result<(), Error> {
        let refuse = |arena: &Self, cause: &str| {
            let message = format!("{} {cause}", arena.display_type(owner));
            Err(Error::new(ErrorKind::Type, message).at_position(arena.current_position()))
        };
        let TypeData::Struct(number) = self.type_data(owner) else {
            return refuse(self, "is not a struct");
        };
        if self.types.structs[number as usize].members.is_some() {
            return refuse(self, "is defined twice");
        }
        let (mut list, mut by_name) = (Vec::new(), FxHashMap::default());
        for ((name, ty), index) in members.into_iter().zip(0..) {
            let (name, member) = (Rc::<str>::from(name.as_ref()), Member { owner, ty, index });
            if by_name.insert(name.clone(), member).is_some() {
                return refuse(self, &format!("has two members called `{name}`"));
            }
            list.push((name, member));
        }
        let data = &mut self.types.structs[number as usize];
        (data.members, data.by_name) = (Some(list), by_name);
        Ok(())
    }

    /// The member of a struct that has this name.
    pub fn member(&self, owner: Type, name: &str) -> Option<Member> {
        self.struct_data(owner)?.by_name.get(name).copied()
    }

    /// The members of a type in order, if it is a struct that has been defined.
    pub fn members(&self, owner: Type) -> Option<impl ExactSizeIterator<Item = Member>> {
        Some(self.struct_data(owner)?.members.as_ref()?.iter().map(|&(_, member)| member))
    }

    /// A member's name.
    pub fn member_name(&self, member: Member) -> &str {
        let members = self.struct_data(member.owner).and_then(|data| data.members.as_ref());
        &members.expect("the member belongs to another arena")[member.index()].0
    }

    /// How many bytes a type takes on a target.
    pub fn size_of(&self, ty: Type, layout: &DataLayout) -> Result<u32, Error> {
        Layouts::new(*layout).size(self, ty)
    }

    /// What a target sees of a type. A struct that has no layout has size 0.
    pub fn value_type(&self, ty: Type, layout: &DataLayout) -> ValueType {
        let sized =
            |base, bytes: u32, signed| ValueType::new(base, Size::of_bytes(bytes as usize), signed);
        match self.type_data(ty) {
            TypeData::Void => ValueType::of::<()>(),
            TypeData::Bool => ValueType::of::<bool>(),
            TypeData::Int { bits, signed } => sized(Base::Int, bits / 8, signed),
            TypeData::Float { bits } => sized(Base::Float, bits / 8, true),
            TypeData::String => sized(Base::String, layout.pointer_size(), false),
            TypeData::Vector { element, lanes } => {
                self.value_type(element, layout).with_lanes(lanes)
            }
            TypeData::Array { .. } | TypeData::Struct(_) => {
                sized(Base::Aggregate, self.size_of(ty, layout).unwrap_or(0), false)
            }
            _ => sized(Base::Pointer, layout.pointer_size(), false),
        }
    }

    /// The type that a value type describes, with `void` for what a pointer points to.
    /// There is none for an aggregate, or for a number of no possible size.
    pub fn type_for(&mut self, value_type: ValueType) -> Option<Type> {
        let (bits, signed) = (value_type.size().bits(), value_type.is_signed());
        let scalar = match value_type.base() {
            Base::Void => Type::VOID,
            Base::Bool => Type::BOOL,
            Base::Int => *self.types.ids.get(&TypeData::Int { bits, signed })?,
            Base::Float => *self.types.ids.get(&TypeData::Float { bits })?,
            Base::String => Type::STRING,
            Base::Pointer => self.pointer_type(Type::VOID),
            Base::Aggregate => return None,
        };
        match value_type.lanes() {
            0 => Some(scalar),
            lanes => self.vector_type(scalar, lanes),
        }
    }

    /// A type as text, such as `*[f32; 4]` or `(i32) -> code bool`.
    pub fn display_type(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| {
            // Each entry is text, and the type that follows it.
            let mut rest = vec![(String::new(), Some(ty))];
            while let Some((text, ty)) = rest.pop() {
                f.write_str(&text)?;
                let Some(ty) = ty else { continue };
                let (before, inner, after) = match self.type_data(ty) {
                    TypeData::Pointer(pointee) => ("*", pointee, None),
                    TypeData::Vector { element, lanes } => {
                        ("<", element, Some((format!("; {lanes}>"), None)))
                    }
                    TypeData::Array { element, length } => {
                        ("[", element, Some((format!("; {length}]"), None)))
                    }
                    TypeData::Function { parameter, result } => {
                        ("(", parameter, Some((") -> ".into(), Some(result))))
                    }
                    TypeData::SelfFunction { result } => ("self -> ", result, None),
                    TypeData::Code { result, is_variadic: true } => ("... code ", result, None),
                    TypeData::Code { result, .. } => ("code ", result, None),
                    _ => {
                        let name = self.struct_data(ty).map(|data| &*data.name);
                        f.write_str(name.unwrap_or_else(|| BUILT_IN[ty.0 as usize].0))?;
                        continue;
                    }
                };
                rest.extend(after.into_iter().chain([(before.into(), Some(inner))]));
            }
            Ok(())
        })
    }

    pub(crate) fn functions_around(
        &mut self,
        parameters: impl IntoIterator<Item = Type>,
        inner: Type,
    ) -> Type {
        let parameters: Vec<_> = parameters.into_iter().collect();
        parameters.into_iter().rfold(inner, |result, it| self.function_type(it, result))
    }

    /// What a function or a self-function takes and gives.
    pub(crate) fn step(&self, ty: Type) -> Option<(Type, Type)> {
        match self.type_data(ty) {
            TypeData::Function { parameter, result } => Some((parameter, result)),
            TypeData::SelfFunction { result } => Some((ty, result)),
            _ => None,
        }
    }

    /// The type of a vector's lanes with their number, or any other type alone.
    pub(crate) fn lanes(&self, ty: Type) -> (Type, Option<u16>) {
        match self.type_data(ty) {
            TypeData::Vector { element, lanes } => (element, Some(lanes)),
            _ => (ty, None),
        }
    }

    pub(crate) fn intern(&mut self, data: TypeData) -> Type {
        let Types { table, ids, .. } = &mut self.types;
        *ids.entry(data).or_insert_with(|| {
            table.push(data);
            Type(table.len() as u32 - 1)
        })
    }

    fn struct_data(&self, ty: Type) -> Option<&Struct> {
        match self.type_data(ty) {
            TypeData::Struct(number) => Some(&self.types.structs[number as usize]),
            _ => None,
        }
    }
}
