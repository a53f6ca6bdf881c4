//! A function's constants, each of which is made once.

use super::{Function, ValueData};
use crate::{Def, RoutineId, Slot, Symbol, Type, Value, VectorId, WideId};

/// Constants.
impl Function {
    /// The bits of a value that is a [`Def::Number`].
    #[inline]
    pub fn as_number(&self, value: Value) -> Option<i64> {
        match self.def(value) {
            Def::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The constant of type `ty` with these bits, truncated or sign-extended to fit.
    /// A vector gets them in every lane.
    #[inline]
    pub fn number(&mut self, ty: Type, bits: i64) -> Value {
        if ty.is_vector() {
            return self.splat(ty, &[bits as u64]);
        }
        let unused = 64 - ty.bits_with(64).min(64);
        self.intern(ty, Def::Number(bits << unused >> unused))
    }

    /// The constant with these 64-bit limbs, least significant first, truncated or
    /// sign-extended to fit.
    pub fn wide_number(&mut self, ty: Type, limbs: &[u64]) -> Value {
        if ty.is_vector() {
            return self.splat(ty, limbs);
        }
        let sign_of = |limb: u64| (limb as i64 >> 63) as u64;
        let mut limbs = limbs.to_vec();
        let count = ty.bits_with(64).div_ceil(64);
        limbs.resize(count as usize, limbs.last().map_or(0, |&top| sign_of(top)));
        let unused = count * 64 - ty.bits_with(64);
        let top = limbs.last_mut().expect("every type has a bit");
        *top = ((*top as i64) << unused >> unused) as u64;
        if limbs[1..].iter().all(|&limb| limb == sign_of(limbs[0])) {
            return self.number(ty, limbs[0] as i64);
        }
        let id = *self.wide_ids.entry(limbs.into()).or_insert_with_key(|limbs| {
            self.wides.push(limbs.clone());
            WideId(self.wides.len() as u32 - 1)
        });
        self.intern(ty, Def::Wide(id))
    }

    /// The limbs of a [`Def::Wide`], least significant first. The last is sign-extended.
    pub fn wide(&self, id: WideId) -> &[u64] {
        &self.wides[id.0 as usize]
    }

    /// The constant vector of type `ty` with these lanes, each a number or undefined.
    ///
    /// Any other lanes, addresses too, need an [`Op::Vector`](crate::Op::Vector).
    pub fn vector_constant(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let is_undefined = |&lane| self.values.get(lane).is_some_and(|it| it.def == Def::Undefined);
        if lanes.iter().all(is_undefined) {
            return self.undefined(ty);
        }
        let id = *self.vector_ids.entry(lanes.into()).or_insert_with_key(|lanes| {
            self.vectors.push(lanes.clone());
            VectorId(self.vectors.len() as u32 - 1)
        });
        self.intern(ty, Def::Vector(id))
    }

    /// The lanes of a [`Def::Vector`].
    pub fn vector(&self, id: VectorId) -> &[Value] {
        &self.vectors[id.0 as usize]
    }

    /// As [`Self::vector`], with no lanes for an id that is another function's.
    pub(crate) fn try_vector(&self, id: VectorId) -> &[Value] {
        self.vectors.get(id.0 as usize).map_or(&[], |lanes| lanes)
    }

    #[cold]
    fn splat(&mut self, ty: Type, limbs: &[u64]) -> Value {
        let lane = self.wide_number(ty.lane(), limbs);
        self.vector_constant(ty, &vec![lane; ty.lanes() as usize])
    }

    /// A pointer to `offset` bytes past a symbol.
    pub fn symbol_address(&mut self, symbol: Symbol, offset: i32) -> Value {
        self.intern(Type::PTR, Def::Symbol(symbol, offset))
    }

    /// A pointer to `offset` bytes into a slot.
    pub fn slot_address(&mut self, slot: Slot, offset: i32) -> Value {
        self.intern(Type::PTR, Def::Slot(slot, offset))
    }

    /// A pointer to the support routine with this C name, such as `memcpy`.
    ///
    /// Passes use it where they cannot declare a symbol, as they see one function at a time.
    pub fn routine_address(&mut self, name: &str) -> Value {
        let index = self.routines.iter().position(|known| **known == *name).unwrap_or_else(|| {
            self.routines.push(name.into());
            self.routines.len() - 1
        });
        self.intern(Type::PTR, Def::Routine(RoutineId(index as u32)))
    }

    /// The name of a [`Def::Routine`].
    pub fn routine(&self, id: RoutineId) -> &str {
        &self.routines[id.0 as usize]
    }

    /// As [`Self::routine`], for an id that may be another function's.
    pub(crate) fn try_routine(&self, id: RoutineId) -> Option<&str> {
        self.routines.get(id.0 as usize).map(|name| &**name)
    }

    /// Unspecified bits of type `ty`.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, Def::Undefined)
    }

    /// The constant that `def` describes, as a value of type `ty`.
    ///
    /// An address may have the integer type of a pointer's width, as it does once types are legal.
    ///
    /// # Panics
    /// If `def` is not a constant.
    pub fn constant(&mut self, ty: Type, def: Def) -> Value {
        match def {
            Def::Number(bits) => self.number(ty, bits),
            Def::Wide(id) => {
                let limbs = self.wide(id).to_vec();
                self.wide_number(ty, &limbs)
            }
            _ => {
                assert!(def.is_constant(), "{def:?} is not a constant");
                self.intern(ty, def)
            }
        }
    }

    /// This function's copy of another function's constant.
    ///
    /// # Panics
    /// If `value` is not a constant, or is the address of a slot.
    pub fn import_constant(&mut self, from: &Function, value: Value) -> Value {
        let ty = from.ty(value);
        match from.def(value) {
            Def::Wide(id) => self.wide_number(ty, from.wide(id)),
            Def::Vector(id) => {
                let lanes = from.vector(id).iter().map(|&lane| self.import_constant(from, lane));
                let lanes: Vec<Value> = lanes.collect();
                self.vector_constant(ty, &lanes)
            }
            Def::Routine(id) => {
                let address = self.routine_address(from.routine(id));
                self.constant(ty, self.def(address))
            }
            Def::Slot(slot, _) => panic!("{slot} belongs to the other function's frame"),
            def => self.constant(ty, def),
        }
    }

    #[inline]
    fn intern(&mut self, ty: Type, def: Def) -> Value {
        self.has_vectors |= ty.is_vector();
        *self.constants.entry((ty, def)).or_insert_with(|| self.values.push(ValueData { ty, def }))
    }
}
