// The names and types of IR operations, as rules see them.
#include "rules/vocabulary.h"

#include <llvm/ADT/StringSwitch.h>

namespace lathe::rules {
namespace {

using ir::Op;
namespace flag = ir::flag;

constexpr uint16_t FastMath = flag::NoNaNs | flag::NoInfs | flag::NoSignedZeros |
                              flag::AllowReciprocal | flag::AllowContract |
                              flag::ApproximateFunctions | flag::AllowReassociation;

constexpr llvm::StringRef IntPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                             "ule", "sgt", "sge", "slt", "sle"};
constexpr llvm::StringRef FloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                               "one",   "ord", "uno", "ueq", "ugt", "uge",
                                               "ult",   "ule", "une", "true"};

struct Signature {
  llvm::StringRef letters;
  llvm::StringRef operations;
};

constexpr Signature Signatures[] = {
    {"III", "add sub mul udiv sdiv urem srem and or xor shl lshr ashr smin smax umin umax uadd.sat "
            "sadd.sat usub.sat ssub.sat ushl.sat sshl.sat umul.high smul.high"},
    {"II", "ctpop bitreverse"},
    {"EE", "bswap"},
    {"IIz", "abs ctlz cttz"},
    {"IIII", "fshl fshr"},
    {"JII", "ucmp scmp"},
    {"bII", "uadd.overflow sadd.overflow usub.overflow ssub.overflow umul.overflow smul.overflow"},
    {"bAA", "icmp"},
    {"AbAA", "select"},
    {"AA", "freeze"},
    {"FF", "fneg fabs floor ceil ftrunc rint round sqrt exp exp2 exp10 log log2 log10 sin cos "
           "canonicalize amdgcn.rcp amdgcn.rsq amdgcn.sqrt amdgcn.exp2 amdgcn.log amdgcn.sin "
           "amdgcn.cos amdgcn.fract amdgcn.frexp.mant"},
    {"FFF", "fadd fsub fmul fdiv frem copysign minnum maxnum minimum maximum minimumnum "
            "maximumnum pow"},
    {"FFFF", "fma fmuladd amdgcn.fmed3 amdgcn.div.fixup"},
    {"bFF", "fcmp"},
    {"FFI", "ldexp"},
    {"bFm", "is.fpclass"},
    {"bFw", "amdgcn.class"},
    {"FFw", "amdgcn.trig.preop"},
    {"JI", "trunc zext sext"},
    {"GF", "fptrunc fpext"},
    {"IF", "fptoui fptosi fptoui.sat fptosi.sat amdgcn.frexp.exp"},
    {"FI", "uitofp sitofp"},
    {"IP", "ptrtoint"},
    {"PI", "inttoptr"},
    {"PPI", "ptradd"},
    {"BA", "bitcast"},
    {"wD", "low high"},
    {"Dww", "pair"},
    {"Iww", "amdgcn.mul.u24 amdgcn.mul.i24"},
    {"ww", "amdgcn.sffbh"},
    {"wI", "find_low_bit find_high_bit"},
    {"IIww", "amdgcn.ubfe amdgcn.sbfe"},
    {"wwww", "amdgcn.alignbyte amdgcn.perm"},
};

bool hasWord(llvm::StringRef words, llvm::StringRef word) {
  while (!words.empty()) {
    const auto [first, rest] = words.split(' ');
    if (first == word)
      return true;
    words = rest;
  }
  return false;
}

} // namespace

llvm::StringRef signatureOf(Op op) {
  for (const Signature &signature : Signatures)
    if (hasWord(signature.operations, ir::nameOf(op)))
      return signature.letters;
  return {};
}

TypeSet typesOfLetter(char letter) {
  switch (letter) {
  case 'I':
  case 'J':
    return TypeSet::integers();
  case 'F':
  case 'G':
    return TypeSet::floats();
  case 'P':
    return TypeSet::pointers();
  case 'D':
    return TypeSet::of(ir::I64) | TypeSet::of(ir::F64);
  case 'b':
  case 'z':
    return TypeSet::of(ir::I1);
  case 'w':
  case 'm':
    return TypeSet::of(ir::I32);
  case 'E': {
    TypeSet set;
    for (unsigned width = 16; width <= TypeSet::WidestNamed; width += 16)
      set.widths.set(width);
    return set;
  }
  default:
    return TypeSet::all();
  }
}

std::optional<Op> operationNamed(llvm::StringRef name) {
  for (unsigned index = 0; index < ir::OpCount; ++index) {
    const auto op = static_cast<Op>(index);
    if (name == llvm::StringRef(ir::nameOf(op)) && !signatureOf(op).empty())
      return op;
  }
  return std::nullopt;
}

uint16_t flagsNamed(llvm::StringRef name) {
  return llvm::StringSwitch<uint16_t>(name)
      .Case("nuw", flag::NoUnsignedWrap)
      .Case("nsw", flag::NoSignedWrap)
      .Case("exact", flag::Exact)
      .Case("disjoint", flag::Disjoint)
      .Case("nneg", flag::NonNegative)
      .Case("samesign", flag::SameSign)
      .Case("nnan", flag::NoNaNs)
      .Case("ninf", flag::NoInfs)
      .Case("nsz", flag::NoSignedZeros)
      .Case("arcp", flag::AllowReciprocal)
      .Case("contract", flag::AllowContract)
      .Case("afn", flag::ApproximateFunctions)
      .Case("reassoc", flag::AllowReassociation)
      .Default(0);
}

uint16_t allowedFlags(Op op) {
  switch (op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Shl:
  case Op::Trunc:
    return flag::NoUnsignedWrap | flag::NoSignedWrap;
  case Op::PtrAdd:
    return flag::NoUnsignedWrap;
  case Op::UDiv:
  case Op::SDiv:
  case Op::LShr:
  case Op::AShr:
    return flag::Exact;
  case Op::Or:
    return flag::Disjoint;
  case Op::ZExt:
  case Op::UIToFP:
    return flag::NonNegative;
  case Op::ICmp:
    return flag::SameSign;
  case Op::Select:
    return flag::NoNaNs | flag::NoInfs | flag::NoSignedZeros;
  case Op::FCmp:
  case Op::FPTrunc:
  case Op::FPExt:
    return FastMath;
  default:
    return signatureOf(op).starts_with("FF") ? FastMath : 0;
  }
}

std::optional<uint64_t> predicateNamed(Op comparison, llvm::StringRef name) {
  llvm::ArrayRef<llvm::StringRef> names = IntPredicates;
  if (comparison == Op::FCmp)
    names = FloatPredicates;
  const auto *found = llvm::find(names, name);
  if (found == names.end())
    return std::nullopt;
  return found - names.begin();
}

uint64_t swappedPredicate(Op comparison, uint64_t predicate) {
  std::string name(comparison == Op::FCmp ? FloatPredicates[predicate] : IntPredicates[predicate]);
  if (name[1] == 'g' || name[1] == 'l')
    name[1] = name[1] == 'g' ? 'l' : 'g';
  return *predicateNamed(comparison, name);
}

} // namespace lathe::rules
