// Decides whether GCC holds a C type as one scalar, and as which. Its calling convention turns on
// that, and the IR cannot tell: it keeps only one member of a union, and spells padding like an
// array.

#pragma once

#include "clang/AST/ASTContext.h"

namespace tombolo {
using namespace clang;

// How GCC holds a value: as if it were one scalar, or as a block of memory.
struct Shape {
  enum Kind {
    Integer,
    // A floating or complex number or a vector of four words, or a wrapper around just one.
    OtherScalar,
    // A block for want of alignment alone. What contains it can still be a scalar.
    Misaligned,
    // A block that makes a block of whatever contains it.
    Block,
  } kind;
  // The alignment in bytes that the scalar needs.
  int64_t alignment = 1;
  // "float", "double", "complex-float" or "complex-double", if the scalar is one of those.
  StringRef floating = "none";

  bool isScalar() const { return kind == Integer || kind == OtherScalar; }
};

class Shapes {
  const ASTContext &context;

  int64_t sizeOf(QualType type) const { return context.getTypeSizeInChars(type).getQuantity(); }

  static Shape integer(int64_t size) {
    bool exists = size == 1 || size == 2 || size == 4 || size == 8;
    return {exists ? Shape::Integer : Shape::Block, std::min<int64_t>(size, 4)};
  }

  Shape ifAligned(Shape shape, QualType type) const {
    bool aligned = context.getTypeAlignInChars(type).getQuantity() >= shape.alignment;
    return shape.isScalar() && !aligned ? Shape{Shape::Misaligned} : shape;
  }

  Shape ofArray(QualType type, QualType elementType) const {
    Shape element = of(elementType);
    if (element.kind == Shape::Block)
      return element;
    if (sizeOf(type) != sizeOf(elementType))
      return ifAligned(integer(sizeOf(type)), type);
    return element.isScalar() ? ifAligned(element, type) : Shape{Shape::Block};
  }

  Shape ofRecord(const RecordDecl &record) const {
    QualType type = context.getRecordType(&record);
    Shape shape = integer(sizeOf(type));
    for (const FieldDecl *field : record.fields()) {
      QualType fieldType = field->getType();
      if (fieldType->isIncompleteArrayType())
        return {Shape::Block};
      if (field->isBitField() || sizeOf(fieldType) == 0)
        continue;
      Shape member = of(fieldType);
      if (member.kind == Shape::Block)
        return member;
      if (!record.isUnion() && member.isScalar() && sizeOf(fieldType) == sizeOf(type))
        shape = member;
    }
    return ifAligned(shape, type);
  }

  Shape ofComplex(QualType part) const {
    if (!part->isRealFloatingType())
      return {Shape::OtherScalar, integer(sizeOf(part)).alignment};
    return {Shape::OtherScalar, 4, sizeOf(part) == 4 ? "complex-float" : "complex-double"};
  }

  // There are no vector registers. Integers pass for one wider integer, and floats for nothing.
  Shape ofVector(QualType type, QualType element) const {
    if (!element->isIntegerType())
      return {Shape::Block};
    return sizeOf(type) == 16 ? Shape{Shape::OtherScalar, 4} : integer(sizeOf(type));
  }

public:
  explicit Shapes(const ASTContext &context) : context(context) {}

  Shape of(QualType type) const {
    type = type.getAtomicUnqualifiedType();
    if (const RecordDecl *record = type->getAsRecordDecl())
      return ofRecord(*record);
    if (const ArrayType *array = context.getAsArrayType(type))
      return ofArray(type, array->getElementType());
    if (const auto *complex = type->getAs<ComplexType>())
      return ofComplex(complex->getElementType());
    if (const auto *vector = type->getAs<VectorType>())
      return ofVector(type, vector->getElementType());
    if (type->isRealFloatingType())
      return {Shape::OtherScalar, 4, sizeOf(type) == 4 ? "float" : "double"};
    return integer(sizeOf(type));
  }
};

} // namespace tombolo
