// Lays out structs and unions as GCC does for Renesas's ABI.
//
// That is Microsoft's rule for bit-fields. clang has the rule too, but with it aligns 8-byte
// members to 8, and a union not at all for its bit-fields.

#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExternalASTSource.h"

namespace tombolo {
using namespace clang;

// Places the members of one struct or union in turn. All sizes are in bits.
class RenesasRecord {
  const ASTContext &context;
  const RecordDecl &record;
  // What `#pragma pack` allows, or 0.
  uint64_t largestAlignment;

  uint64_t end = 0;
  // Bit-fields whose types have one size share units of that size. These describe the open unit.
  uint64_t unitSize = 0, unitRoom = 0;

  uint64_t limited(uint64_t alignment) const {
    return largestAlignment ? std::min(alignment, largestAlignment) : alignment;
  }

  uint64_t placeInStruct(const FieldDecl &field, uint64_t size, uint64_t fieldAlignment) {
    uint64_t width = field.isBitField() ? field.getBitWidthValue(context) : 0;
    if (width != 0 && size == unitSize && width <= unitRoom) {
      unitRoom -= width;
      return end - unitRoom - width;
    }
    // A bit-field that follows its like needs no more alignment than it asks for by an attribute.
    bool followsItsLike = field.isBitField() && size == (unitSize || width ? unitSize : size);
    uint64_t asked = limited(std::max(8u, field.getMaxAlignment()));
    uint64_t start = llvm::alignTo(end, followsItsLike ? asked : fieldAlignment);
    end = start + (field.isZeroLengthBitField(context) ? 0 : size);
    unitSize = width != 0 ? size : 0;
    unitRoom = unitSize - width;
    return start;
  }

public:
  uint64_t alignment;

  RenesasRecord(const ASTContext &context, const RecordDecl &record)
      : context(context), record(record), largestAlignment(8 * context.getLangOpts().PackStruct),
        alignment(std::max(8u, record.getMaxAlignment())) {
    if (const auto *pack = record.getAttr<MaxFieldAlignmentAttr>())
      largestAlignment = pack->getAlignment();
  }

  uint64_t size() const { return llvm::alignTo(end, alignment); }

  // Gives the member's offset.
  uint64_t place(const FieldDecl &field) {
    TypeInfo type = context.getTypeInfo(field.getType());
    bool isPacked = record.hasAttr<PackedAttr>() || field.hasAttr<PackedAttr>();
    uint64_t natural = limited(std::max(type.Align, field.getMaxAlignment()));
    uint64_t fieldAlignment = isPacked ? limited(std::max(8u, field.getMaxAlignment())) : natural;

    // A bit-field of no width counts only where it closes a unit, and there even if it is packed.
    if (field.isZeroLengthBitField(context))
      alignment = std::max(alignment, unitSize != 0 ? natural : 8);
    else if (!field.isBitField() || !isPacked)
      alignment = std::max(alignment, fieldAlignment);

    if (!record.isUnion())
      return placeInStruct(field, type.Width, fieldAlignment);
    end = std::max(end, field.isBitField() ? field.getBitWidthValue(context) : type.Width);
    return 0;
  }
};

class RenesasLayouts : public ExternalASTSource {
  using Offsets = llvm::DenseMap<const FieldDecl *, uint64_t>;
  using BaseOffsets = llvm::DenseMap<const CXXRecordDecl *, CharUnits>;

  bool layoutRecordType(const RecordDecl *record, uint64_t &size, uint64_t &alignment,
                        Offsets &offsets, BaseOffsets &, BaseOffsets &) override {
    const ASTContext &context = record->getASTContext();
    if (!record->isMsStruct(context))
      return false;
    RenesasRecord layout(context, *record);
    for (const FieldDecl *field : record->fields())
      offsets[field] = layout.place(*field);
    size = layout.size();
    alignment = layout.alignment;
    return true;
  }
};

} // namespace tombolo
