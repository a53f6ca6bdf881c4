//! The functions and variables that have names in the object file.

use tombolo_ir::{Linkage, Position};

use crate::{Arena, Expr, IntoExpr, Type, TypeData};

/// A function or a variable, of this module if it is [defined](Arena::define) and else of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declaration(pub(crate) u32);

pub(crate) struct DeclarationData {
    pub(crate) name: Box<str>,
    /// That of the function, or of what the variable holds.
    pub(crate) ty: Type,
    pub(crate) is_function: bool,
    pub(crate) linkage: Linkage,
    pub(crate) definition: Option<Expr>,
    pub(crate) position: Position,
}

/// Declarations. Their names are spelled as in C.
impl Arena {
    /// Declares a function that follows the target's C convention.
    pub fn declare_function(
        &mut self,
        name: &str,
        parameters: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> Declaration {
        let ty = self.procedure_type(parameters, result);
        self.declare(name, ty, true)
    }

    /// Declares a function of C that takes further arguments, such as `printf`.
    ///
    /// Narrow integers among those are extended. A float is passed as it is, so it must have the
    /// size of the target's `double`.
    pub fn declare_variadic(
        &mut self,
        name: &str,
        parameters: impl IntoIterator<Item = Type>,
        result: Type,
    ) -> Declaration {
        let code = self.intern(TypeData::Code { result, is_variadic: true });
        let ty = self.functions_around(parameters, code);
        self.declare(name, ty, true)
    }

    /// Declares a variable that holds a value of type `ty`.
    pub fn declare_variable(&mut self, name: &str, ty: Type) -> Declaration {
        self.declare(name, ty, false)
    }

    /// Defines a function as any expression of its type, or gives a variable its first value.
    ///
    /// A first value that is not made of literals and addresses is computed before `main`, in the
    /// order of the declarations. A later definition replaces an earlier one.
    pub fn define(&mut self, declaration: Declaration, definition: impl IntoExpr) {
        self.declarations[declaration.0 as usize].definition = Some(definition.into_expr(self));
    }

    /// Sets who else sees a declaration. At first every object does.
    pub fn set_linkage(&mut self, declaration: Declaration, linkage: Linkage) {
        self.declarations[declaration.0 as usize].linkage = linkage;
    }

    /// A declaration's name.
    pub fn declaration_name(&self, declaration: Declaration) -> &str {
        &self.declaration(declaration).name
    }

    pub(crate) fn declaration(&self, declaration: Declaration) -> &DeclarationData {
        &self.declarations[declaration.0 as usize]
    }

    fn declare(&mut self, name: &str, ty: Type, is_function: bool) -> Declaration {
        self.declarations.push(DeclarationData {
            name: name.into(),
            ty,
            is_function,
            linkage: Linkage::External,
            definition: None,
            position: self.current_position(),
        });
        Declaration(self.declarations.len() as u32 - 1)
    }
}
