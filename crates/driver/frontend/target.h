// SuperH as clang sees it: GCC's type layout, register names and assembly constraints.

#pragma once

#include "clang/Basic/Builtins.h"
#include "clang/Basic/MacroBuilder.h"
#include "clang/Basic/TargetInfo.h"
#include "llvm/ADT/StringSwitch.h"

namespace tombolo {
using namespace clang;

// What the front end must know of the variant. Each has a flag.
struct Traits {
  bool littleEndian = false;
  bool onLinux = false;
  bool fpu = false;
  bool shortDouble = false;
  bool renesas = false;
  bool testAndSet = false;
  bool strictVolatileBitFields = false;

  // Sets the trait that `flag` names, if it names one.
  bool set(StringRef flag) {
    bool *trait = llvm::StringSwitch<bool *>(flag)
                      .Case("--sh-little-endian", &littleEndian)
                      .Case("--sh-linux", &onLinux)
                      .Case("--sh-fpu", &fpu)
                      .Case("--sh-short-double", &shortDouble)
                      .Case("--sh-renesas", &renesas)
                      .Case("--sh-test-and-set", &testAndSet)
                      .Case("--sh-strict-volatile-bitfields", &strictVolatileBitFields)
                      .Default(nullptr);
    if (trait)
      *trait = true;
    return trait;
  }
};

class SuperH : public TargetInfo {
  Traits traits;

  // GCC's I08, K08, Sra, Ara and their like have three letters.
  static bool isLongConstraint(const char *constraint) {
    return StringRef("AIJKPS").contains(constraint[0]) && isalnum(constraint[1]) &&
           isalnum(constraint[2]);
  }

public:
  // Copying the stand-in is the only way to fill the private target options.
  SuperH(const TargetInfo &standIn, Traits traits) : TargetInfo(standIn), traits(traits) {
    // LLVM does not know this architecture. So no back end overwrites the data layout, and clang
    // passes every aggregate and complex number `byval` or `sret`, which loses nothing.
    const_cast<llvm::Triple &>(getTriple()) =
        llvm::Triple(traits.onLinux ? "sh-unknown-linux-gnu" : "sh-unknown-none-elf");
    // Given a symbol prefix, clang starts asm("name") labels with \01, which means "no prefix".
    resetDataLayout(std::string(traits.littleEndian ? "e" : "E") +
                        (traits.onLinux ? "-m:e" : "-m:o") + "-p:32:32-i64:32-f64:32-a:0:32-n32-S32",
                    traits.onLinux ? "" : "_");
    BigEndian = !traits.littleEndian;

    LongLongAlign = DoubleAlign = LongDoubleAlign = 32;
    SuitableAlign = DefaultAlignForAttributeAligned = 32;
    MaxVectorAlign = 0;
    LongDoubleWidth = 64;
    LongDoubleFormat = &llvm::APFloat::IEEEdouble();
    if (traits.shortDouble) {
      DoubleWidth = 32;
      DoubleFormat = &llvm::APFloat::IEEEsingle();
    }
    SizeType = WIntType = UnsignedInt;
    PtrDiffType = IntPtrType = SignedInt;
    WCharType = SignedLong;
    Char32Type = traits.onLinux ? UnsignedInt : UnsignedLong;

    // Atomics stay in the IR, where the back end applies the atomic model.
    MaxAtomicPromoteWidth = MaxAtomicInlineWidth = 32;
    TLSSupported = NoAsmVariants = true;
  }

  bool allowsLargerPreferedTypeAlignment() const override { return false; }
  bool hasSjLjLowering() const override { return true; }
  bool hasBitIntType() const override { return true; }
  ArrayRef<Builtin::Info> getTargetBuiltins() const override { return {}; }

  // `ms_abi` stands for `renesas`, which under -mrenesas makes no other type of function.
  CallingConvCheckResult checkCallingConvention(CallingConv convention) const override {
    if (convention == CC_Win64)
      return traits.renesas ? CCCR_Ignore : CCCR_OK;
    return TargetInfo::checkCallingConvention(convention);
  }

  // clang accesses a volatile bit-field at the width of its type only under an ABI of this name.
  StringRef getABI() const override { return traits.strictVolatileBitFields ? "aapcs" : ""; }

  // On a 32-bit target, AArch64's va_list is what SH-4 needs: five words, passed by value.
  BuiltinVaListKind getBuiltinVaListKind() const override {
    return traits.fpu && !traits.renesas ? AArch64ABIBuiltinVaList : VoidPtrBuiltinVaList;
  }

  // Built-in functions that clang cannot lower for an architecture unknown to it. They are defined
  // here and not by flags, so that preprocessed input has them too.
  void getTargetDefines(const LangOptions &, MacroBuilder &macros) const override {
    // A scalar becomes LLVM's va_arg, but of an aggregate clang would lose the type. So that
    // becomes a call `__sh_va_arg(&list, dummy)`, which the back end expands to the address of an
    // argument like the dummy. Type classes 9, 12 and 13 are complex numbers, structs and unions.
    macros.defineMacro(
        "__builtin_va_arg(list,...)",
        "__builtin_choose_expr("
        "1 << __builtin_classify_type(*(__typeof__(__VA_ARGS__) *)0) & (1 << 9 | 1 << 12 | 1 << 13),"
        "__extension__({ extern void *__sh_va_arg(void *, ...); __typeof__(__VA_ARGS__) __sh_dummy;"
        "*(__typeof__(__sh_dummy) *)__sh_va_arg(&(list), *&__sh_dummy); }),"
        "__builtin_va_arg(list, __VA_ARGS__))");
    macros.defineMacro("__builtin_thread_pointer()",
                       "__extension__({ void *__sh_gbr;"
                       R"(__asm__ __volatile__("stc gbr,%0" : "=r"(__sh_gbr)); __sh_gbr; }))");
    macros.defineMacro("__builtin_set_thread_pointer(pointer)",
                       R"(__extension__({ __asm__ __volatile__("ldc %0,gbr")"
                       R"(: : "r"(pointer) : "gbr", "memory"); }))");
    if (traits.testAndSet)
      macros.defineMacro("__atomic_test_and_set(flag,order)",
                         "__extension__({ int __sh_was_clear; (void)(order);"
                         R"(__asm__ __volatile__("tas.b @%1; movt %0" : "=r"(__sh_was_clear))"
                         R"(: "r"(flag) : "t", "memory"); (_Bool)!__sh_was_clear; }))");
    if (!traits.fpu)
      return;
    macros.defineMacro("__builtin_sh_get_fpscr()",
                       "__extension__({ unsigned __sh_fpscr;"
                       R"(__asm__ __volatile__("sts fpscr,%0" : "=r"(__sh_fpscr)); __sh_fpscr; }))");
    // The bank, size and precision bits belong to the compiler, so they keep their values.
    macros.defineMacro("__builtin_sh_set_fpscr(value)",
                       "__extension__({ unsigned __sh_new = (value) & ~0x380000u;"
                       R"(__asm__ __volatile__("lds %0,fpscr")"
                       R"(: : "r"(__sh_new | (__builtin_sh_get_fpscr() & 0x380000u))); }))");
  }

  ArrayRef<const char *> getGCCRegNames() const override {
    static const char *const names[] = {
        "r0",  "r1",  "r2",   "r3",   "r4",   "r5",   "r6",   "r7",   //
        "r8",  "r9",  "r10",  "r11",  "r12",  "r13",  "r14",  "r15",  //
        "fr0", "fr1", "fr2",  "fr3",  "fr4",  "fr5",  "fr6",  "fr7",  //
        "fr8", "fr9", "fr10", "fr11", "fr12", "fr13", "fr14", "fr15", //
        "dr0", "dr2", "dr4",  "dr6",  "dr8",  "dr10", "dr12", "dr14", //
        "xd0", "xd2", "xd4",  "xd6",  "xd8",  "xd10", "xd12", "xd14", //
        "t",   "pr",  "macl", "mach", "gbr",  "fpul", "fpscr"};
    return names;
  }
  ArrayRef<GCCRegAlias> getGCCRegAliases() const override { return {}; }
  std::string_view getClobbers() const override { return ""; }

  bool validateAsmConstraint(const char *&constraint, ConstraintInfo &info) const override {
    char letter = *constraint;
    if (isLongConstraint(constraint)) {
      letter == 'A' || letter == 'S' ? info.setAllowsMemory() : info.setRequiresImmediate();
      constraint += 2;
    } else if (StringRef(traits.fpu ? "zxltaucfdewy" : "zxltauc").contains(letter)) {
      info.setAllowsRegister();
    } else if (letter == 'Q') {
      info.setAllowsMemory();
    } else if (StringRef("MNZ").contains(letter)) {
      info.setRequiresImmediate();
    } else {
      return false;
    }
    return true;
  }

  // LLVM spells a constraint of three letters "@3I08".
  std::string convertConstraint(const char *&constraint) const override {
    // These classes differ from `r` and `f` only in registers that are never given to an operand.
    if (*constraint == 'a' || *constraint == 'u')
      return "r";
    if (*constraint == 'e')
      return "f";
    if (!isLongConstraint(constraint))
      return TargetInfo::convertConstraint(constraint);
    std::string spelling = "@3" + std::string(constraint, 3);
    constraint += 2;
    return spelling;
  }

  // Inline assembly never has a delay slot filled by the compiler. So `%#` fills it, and `%.`, which
  // would make a branch a delayed one, is nothing. `%,` starts a local label.
  std::optional<std::string> handleAsmEscapedChar(char letter) const override {
    switch (letter) {
    case '#':
      return "\n\tnop";
    case '.':
      return "";
    case ',':
      return ".";
    default:
      return std::nullopt;
    }
  }
};

} // namespace tombolo
