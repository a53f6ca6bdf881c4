//! The type of each kind of node. Nothing converts by itself.

use rustc_hash::FxHashSet;

use crate::{
    Arena, Binary, Cast, Error, ErrorKind, Expr, IntoExpr, Literal, Node, Projection, Type,
    TypeData, Unary, Variable, VariableKind,
};

/// Typing.
impl Arena {
    /// The type of a node, after checking its operands. Futures are forced, and each answer is kept.
    ///
    /// Code and graphs state their types, so what is inside them is checked only by lowering.
    pub fn type_of(&mut self, root: impl IntoExpr) -> Result<Type, Error> {
        let root = root.into_expr(self);
        if let Some(ty) = self.entry(root).ty {
            return Ok(ty);
        }
        let (mut pending, mut open_futures) = (vec![(root, false)], FxHashSet::default());
        while let Some((expr, has_waited)) = pending.pop() {
            if has_waited {
                let ty = self.infer(expr).map_err(|error| error.at(self, expr))?;
                self.entry_mut(expr).ty = Some(ty);
            } else if self.entry(expr).ty.is_none() {
                if matches!(self[expr], Node::Future) && !open_futures.insert(expr) {
                    return Err(Error::cyclic(self, expr));
                }
                pending.push((expr, true));
                pending.extend(self.prerequisites(expr)?.into_iter().rev().map(|it| (it, false)));
            }
        }
        Ok(self.known(root))
    }

    /// Checks that a node has the type `expected`. A message calls it `what`.
    pub fn expect_type(&mut self, expr: Expr, expected: Type, what: &str) -> Result<(), Error> {
        let found = self.type_of(expr)?;
        if found == expected {
            return Ok(());
        }
        let [expected, found] = [expected, found].map(|ty| self.display_type(ty));
        Err(mistake(format!("{what} must be {expected}, not {found}")).at(self, expr))
    }

    /// The nodes whose types that of `expr` follows from.
    fn prerequisites(&mut self, expr: Expr) -> Result<Vec<Expr>, Error> {
        Ok(match self[expr] {
            Node::Future => vec![self.force(expr).ok_or_else(|| Error::cyclic(self, expr))?],
            Node::Variable { kind: VariableKind::Let, definition, .. } => vec![definition],
            Node::Field { value, .. } => vec![value],
            Node::Alloc { ty, .. } => {
                let field = self.force_fully(ty)?;
                // The operand itself, so that a future around the field is seen to be open.
                if matches!(self[field], Node::Field { .. }) { vec![ty] } else { Vec::new() }
            }
            Node::Code { .. } => Vec::new(),
            ref node => {
                node.bound().map(Variable::expr).into_iter().chain(node.operands()).collect()
            }
        })
    }

    pub(crate) fn known(&self, expr: Expr) -> Type {
        self.entry(expr).ty.expect("a node is typed before what uses it")
    }

    fn infer(&mut self, expr: Expr) -> Result<Type, Error> {
        let node = self[expr].clone();
        if let Some(variable) = node.bound() {
            self.check_binder(&node, variable)?;
        }
        Ok(match node {
            Node::Literal(Literal::Pointer(ty, _)) => {
                self.pointee(ty, "a pointer literal").map(|_| ty)?
            }
            Node::Literal(literal) => literal.ty(),
            Node::Address(declaration) => match self.declaration(declaration) {
                data if data.is_function => data.ty,
                data => self.pointer_type(data.ty),
            },
            Node::Variable { kind: VariableKind::Let, definition, .. } => self.known(definition),
            Node::Variable { definition: ty, .. } => self.denoted(ty)?,
            Node::Undefined(ty) | Node::Phi { ty, .. } => ty,
            Node::Identifier(_) | Node::Wildcard | Node::Type(_) => {
                return Err(self.misplaced(expr, "a type stands where a value is needed"));
            }
            Node::Future => self.known(self.forced(expr).expect("it has been forced")),
            Node::Function { parameter, body } => {
                self.function_type(self.known(parameter.expr()), self.known(body))
            }
            Node::SelfFunction { variable, body } => {
                let (ty, result) = self.step(self.known(variable.expr())).ok_or_else(|| {
                    mistake("the variable of a self-function must have the type of one")
                })?;
                self.expect_type(body, result, "the body of the self-function").map(|()| ty)?
            }
            Node::Code { result, .. } => {
                let result = self.denoted(result)?;
                self.code_type(result)
            }
            Node::Field { ty, value } => {
                let ty = self.denoted(ty)?;
                self.expect_type(value, ty, "the value").map(|()| ty)?
            }
            Node::Let { body, .. } => self.known(body),
            Node::If { condition, then, otherwise } => {
                self.expect_type(condition, Type::BOOL, "a condition")?;
                self.expect_type(otherwise, self.known(then), "like the first, the second arm")?;
                self.known(then)
            }
            Node::Record { ty, values } => self.check_record(ty, &values).map(|()| ty)?,
            Node::Apply { function, argument } => match self.data_of(function) {
                TypeData::Function { parameter, result } => {
                    self.expect_type(argument, parameter, "the argument").map(|()| result)?
                }
                TypeData::Code { is_variadic: true, .. } if self.known(argument) != Type::VOID => {
                    self.known(function)
                }
                TypeData::Code { is_variadic: true, .. } => {
                    return Err(mistake("an unnamed argument cannot be void").at(self, argument));
                }
                TypeData::Code { .. } => return Err(mistake("there are too many arguments")),
                _ => return Err(self.unsuited("what is applied", "a function", function)),
            },
            Node::SelfApply { function, delegator } => {
                let TypeData::SelfFunction { result } = self.data_of(function) else {
                    return Err(self.unsuited("what is self-applied", "a self-function", function));
                };
                let ty = self.known(function);
                self.expect_type(delegator.unwrap_or(function), ty, "the delegator")
                    .map(|()| result)?
            }
            Node::Project { object, member, projection } => {
                let [owner, ty] = [member.owner(), member.ty()].map(|ty| match projection {
                    Projection::Dot => ty,
                    Projection::Arrow => self.pointer_type(ty),
                });
                let what = format!("what `{}` is taken from", self.member_name(member));
                self.expect_type(object, owner, &what).map(|()| ty)?
            }
            Node::Call { code } => match self.data_of(code) {
                TypeData::Code { result, .. } => result,
                TypeData::Function { parameter, .. } => {
                    let missing = self.display_type(parameter);
                    return Err(mistake(format!("an argument of type {missing} is missing")));
                }
                _ => return Err(self.unsuited("what is called", "code", code)),
            },
            Node::Alloc { ty, .. } => {
                let field = self.force_fully(ty)?;
                let is_field = matches!(self[field], Node::Field { .. });
                let pointee = if is_field { self.known(ty) } else { self.denoted(field)? };
                self.pointer_type(pointee)
            }
            Node::Load { place } => self.pointee(self.known(place), "what is loaded from")?,
            Node::Store { place, value } => {
                let ty = self.pointee(self.known(place), "what is stored to")?;
                self.expect_type(value, ty, "the value").map(|()| Type::VOID)?
            }
            Node::ArrayIndex { array, index } => {
                let element = self.element(self.known(array));
                let element =
                    element.ok_or_else(|| self.unsuited("what is indexed", "an array", array))?;
                self.check_index(index).map(|()| self.pointer_type(element))?
            }
            Node::ArrayAdd { pointer, index } => match self.data_of(pointer) {
                TypeData::Pointer(_) | TypeData::String => {
                    self.check_index(index).map(|()| self.known(pointer))?
                }
                _ => return Err(self.unsuited("what an index is added to", "a pointer", pointer)),
            },
            Node::Unary { operator, operand } => self.unary_type(operator, self.known(operand))?,
            Node::Binary { operator, left, right } => {
                self.binary_type(operator, self.known(left), self.known(right))?
            }
            Node::Cast { cast, to, operand } => self.check_cast(cast, operand, to).map(|()| to)?,
            Node::Trap(_) => Type::VOID,
            Node::Goto { .. } | Node::Branch { .. } | Node::Return { .. } => {
                return Err(mistake("a terminator has no value"));
            }
            Node::Graph(graph) => self.graph_type(graph),
        })
    }

    /// The type that a node in a type's place stands for.
    fn denoted(&mut self, expr: Expr) -> Result<Type, Error> {
        let expr = self.force_fully(expr)?;
        match self[expr] {
            Node::Type(ty) => Ok(ty),
            _ => Err(self.misplaced(expr, "a value stands where a type is needed")),
        }
    }

    fn misplaced(&self, expr: Expr, otherwise: &str) -> Error {
        let error = match &self[expr] {
            Node::Wildcard => Error::new(ErrorKind::Wildcard, "a wildcard belongs in a pattern"),
            Node::Identifier(name) => {
                Error::new(ErrorKind::Unresolved, format!("`{name}` has not been resolved"))
            }
            _ => mistake(otherwise),
        };
        error.at(self, expr)
    }

    fn check_binder(&self, binder: &Node, variable: Variable) -> Result<(), Error> {
        let (expected, maker) = match binder {
            Node::Function { .. } => (VariableKind::Parameter, "parameter"),
            Node::SelfFunction { .. } => (VariableKind::SelfObject, "self_variable"),
            _ => (VariableKind::Let, "variable"),
        };
        if self.variable_kind(variable) == expected {
            return Ok(());
        }
        let name = self.variable_name(variable);
        Err(mistake(format!("to be bound here, `{name}` must come from `Arena::{maker}`")))
    }

    fn check_record(&mut self, ty: Type, values: &[Expr]) -> Result<(), Error> {
        let name = self.display_type(ty).to_string();
        let (element, count, members) = match self.type_data(ty) {
            TypeData::Array { element, length } => (element, length as usize, Vec::new()),
            TypeData::Vector { element, lanes } => (element, lanes.into(), Vec::new()),
            _ if let Some(members) = self.members(ty) => (ty, members.len(), members.collect()),
            _ => return Err(mistake(format!("{name} is no array, vector or defined struct"))),
        };
        if values.len() != count {
            return Err(mistake(format!("{name} has {count} parts, not {}", values.len())));
        }
        values.iter().enumerate().try_for_each(|(index, &value)| match members.get(index) {
            Some(&it) => self.expect_type(value, it.ty(), &format!("`{}`", self.member_name(it))),
            None => self.expect_type(value, element, "an element"),
        })
    }

    fn check_index(&self, index: Expr) -> Result<(), Error> {
        match self.data_of(index) {
            TypeData::Int { .. } => Ok(()),
            _ => Err(self.unsuited("an index", "an integer", index)),
        }
    }

    fn unary_type(&self, operator: Unary, ty: Type) -> Result<Type, Error> {
        match (operator, self.type_data(self.lanes(ty).0)) {
            (Unary::Negate, TypeData::Int { .. } | TypeData::Float { .. })
            | (Unary::Complement, TypeData::Int { .. })
            | (Unary::Not, TypeData::Bool) => Ok(ty),
            _ => Err(mistake(format!("`{operator}` does not take {}", self.display_type(ty)))),
        }
    }

    fn binary_type(&mut self, operator: Binary, left: Type, right: Type) -> Result<Type, Error> {
        use Binary::*;
        use TypeData::{Bool, Float, Int, Pointer};
        let ((scalar, lanes), (other, other_lanes)) = (self.lanes(left), self.lanes(right));
        let result = match (operator, self.type_data(scalar), self.type_data(other)) {
            (ShiftLeft | ShiftRight, Int { .. }, Int { .. }) if lanes == other_lanes => {
                Some(scalar)
            }
            _ if left != right => None,
            (Add | Subtract | Multiply | Divide | Remainder, Int { .. } | Float { .. }, _)
            | (And | Xor | Or, Int { .. } | Bool, _)
            | (LogicalAnd | LogicalOr, Bool, _) => Some(scalar),
            (Compare, Bool | Int { .. } | Float { .. } | Pointer(_), _) => Some(Type::I32),
            (
                Equal | NotEqual | Less | LessOrEqual,
                Bool | Int { .. } | Float { .. } | Pointer(_),
                _,
            ) => Some(Type::BOOL),
            _ => None,
        };
        let result =
            result.and_then(|it| lanes.map_or(Some(it), |lanes| self.vector_type(it, lanes)));
        result.ok_or_else(|| {
            let [left, right] = [left, right].map(|ty| self.display_type(ty));
            mistake(format!("`{operator}` does not take {left} and {right}"))
        })
    }

    fn check_cast(&self, cast: Cast, operand: Expr, to: Type) -> Result<(), Error> {
        use TypeData::{Bool, Float, Int, Pointer, String};
        let from = self.known(operand);
        let ((source, lanes), (target, target_lanes)) = (self.lanes(from), self.lanes(to));
        let is_possible = match (cast, self.type_data(source), self.type_data(target)) {
            (Cast::ObjectToPointer, _, Pointer(pointee)) => {
                pointee == from
                    || pointee == Type::VOID && self.declared_function(operand).is_some()
            }
            _ if lanes != target_lanes => false,
            (
                Cast::None,
                Int { bits, .. } | Float { bits },
                Int { bits: new, .. } | Float { bits: new },
            ) => bits == new,
            (Cast::None, Int { .. } | Pointer(_) | String, Pointer(_) | String) => true,
            (Cast::None, Pointer(_), _) if self.c_function(to).is_some() => true,
            (Cast::None, ..) => from == to,
            (Cast::Extend, Int { bits, .. }, Int { bits: new, .. })
            | (Cast::Extend, Float { bits }, Float { bits: new }) => bits <= new,
            (Cast::Truncate, Int { bits, .. }, Int { bits: new, .. })
            | (Cast::Truncate, Float { bits }, Float { bits: new }) => bits >= new,
            (Cast::Extend | Cast::ToInt, Bool, Int { .. })
            | (Cast::Truncate, Int { .. }, Bool)
            | (Cast::ToFloat, Bool | Int { .. }, Float { .. })
            | (Cast::ToInt, Float { .. } | Pointer(_) | String, Int { .. }) => true,
            _ => false,
        };
        let [from, to] = [from, to].map(|ty| self.display_type(ty));
        is_possible
            .then_some(())
            .ok_or_else(|| mistake(format!("`{cast}` cannot make {to} of {from}")))
    }

    /// The declaration that a node is the address of, if that is a function.
    pub(crate) fn declared_function(&self, expr: Expr) -> Option<crate::Declaration> {
        let meanings =
            std::iter::successors(Some(expr), |&it| self.aliased(it).or(self.forced(it)));
        match self[meanings.last()?] {
            Node::Address(declaration) => {
                self.declaration(declaration).is_function.then_some(declaration)
            }
            _ => None,
        }
    }

    /// The parameters and the result of a type that is functions around code, and whether that is
    /// variadic.
    pub(crate) fn c_function(&self, mut ty: Type) -> Option<(Vec<Type>, Type, bool)> {
        let mut parameters = Vec::new();
        loop {
            match self.type_data(ty) {
                TypeData::Function { parameter, result } => {
                    parameters.push(parameter);
                    ty = result;
                }
                TypeData::Code { result, is_variadic } => {
                    return Some((parameters, result, is_variadic));
                }
                _ => return None,
            }
        }
    }

    /// What indexing reaches: in an array or a vector, through a pointer to one, or else from a
    /// pointer or a string on.
    fn element(&self, ty: Type) -> Option<Type> {
        let inside = |ty| match self.type_data(ty) {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => Some(element),
            _ => None,
        };
        match self.type_data(ty) {
            TypeData::Pointer(pointee) => inside(pointee).or(Some(pointee)),
            TypeData::String => Some(Type::U8),
            _ => inside(ty),
        }
    }

    pub(crate) fn pointee(&self, ty: Type, what: &str) -> Result<Type, Error> {
        match self.type_data(ty) {
            TypeData::Pointer(pointee) => Ok(pointee),
            _ => Err(mistake(format!("{what} must be a pointer, not {}", self.display_type(ty)))),
        }
    }

    fn data_of(&self, expr: Expr) -> TypeData {
        self.type_data(self.known(expr))
    }

    fn unsuited(&self, what: &str, expected: &str, expr: Expr) -> Error {
        let found = self.display_type(self.known(expr));
        mistake(format!("{what} must be {expected}, not {found}")).at(self, expr)
    }
}

pub(crate) fn mistake(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Type, message)
}
