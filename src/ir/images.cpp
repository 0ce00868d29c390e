#include "ir/images.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace lathe::ir {
namespace {

using llvm::StringRef;
using Action = ImageOperation::Action;

/// In the order of ImageDimension.
constexpr struct {
  llvm::StringLiteral word;
  unsigned coordinates;
  /// How many of them are directions, in contrast to a face, a layer or a sample.
  unsigned axes;
} Dimensions[] = {{"1d", 1, 1},      {"2d", 2, 2},      {"3d", 3, 3},     {"cube", 3, 2},
                  {"1darray", 2, 1}, {"2darray", 3, 2}, {"2dmsaa", 3, 2}, {"2darraymsaa", 4, 2}};

StringRef takeWord(StringRef &name) {
  const StringRef word = name.substr(0, name.find_first_of("._"));
  name = name.substr(word.size() + 1);
  return word;
}

std::optional<Action> takeAction(StringRef &name) {
  if (!name.consume_front("get_"))
    name.consume_front("get");
  return llvm::StringSwitch<std::optional<Action>>(takeWord(name))
      .Case("load", Action::Load)
      .Case("store", Action::Store)
      .Case("atomic", Action::Atomic)
      .Case("resinfo", Action::GetSize)
      .Case("sample", Action::Sample)
      .Case("gather4", Action::Gather)
      .Case("lod", Action::GetLevel)
      .Default(std::nullopt);
}

unsigned variantNamed(StringRef word) {
  using enum ImageOperation::Variant;
  return llvm::StringSwitch<unsigned>(word)
      .Case("o", Offset)
      .Case("b", Bias)
      .Case("c", Comparand)
      .Case("d", Gradients)
      .Case("cd", Gradients | Coarse)
      .Cases({"l", "mip"}, Level)
      .Case("cl", Clamp)
      .Case("lz", LevelZero)
      .Default(0);
}

} // namespace

std::optional<AtomicOp> atomicNamed(StringRef word) {
  return llvm::StringSwitch<std::optional<AtomicOp>>(word)
      .Cases({"swap", "cmpswap"}, AtomicOp::Xchg)
      .Case("add", AtomicOp::Add)
      .Case("sub", AtomicOp::Sub)
      .Case("smin", AtomicOp::Min)
      .Case("smax", AtomicOp::Max)
      .Case("umin", AtomicOp::UMin)
      .Case("umax", AtomicOp::UMax)
      .Case("and", AtomicOp::And)
      .Case("or", AtomicOp::Or)
      .Case("xor", AtomicOp::Xor)
      .Case("fadd", AtomicOp::FAdd)
      .Case("fmin", AtomicOp::FMin)
      .Case("fmax", AtomicOp::FMax)
      .Case("inc", AtomicOp::UIncWrap)
      .Case("dec", AtomicOp::UDecWrap)
      .Default(std::nullopt);
}

std::optional<ImageOperation> ImageOperation::parse(StringRef name) {
  const std::optional<Action> action = takeAction(name);
  if (!action)
    return std::nullopt;
  ImageOperation operation{*action};
  if (action == Action::Atomic) {
    const StringRef word = takeWord(name);
    const std::optional<AtomicOp> atomicOp = atomicNamed(word);
    if (!atomicOp)
      return std::nullopt;
    operation.atomicOp = *atomicOp;
    operation.variants = word == "cmpswap" ? ComparesAndSwaps : 0;
  }
  while (!name.empty()) {
    const StringRef word = takeWord(name);
    const auto *row =
        llvm::find_if(Dimensions, [&](const auto &each) { return each.word == word; });
    if (row != std::end(Dimensions))
      operation.dimension = static_cast<ImageDimension>(row - Dimensions);
    else if (const unsigned variant = variantNamed(word); variant != 0)
      operation.variants |= variant;
    else
      return std::nullopt;
  }
  return operation;
}

Op ImageOperation::op() const {
  switch (action) {
  case Action::Store:
    return Op::ImageStore;
  case Action::Atomic:
    return Op::ImageAtomic;
  case Action::GetSize:
    return Op::ImageResInfo;
  default:
    return hasSampler() && !has(Gradients | Level | LevelZero) ? Op::ImageSample : Op::ImageLoad;
  }
}

unsigned ImageOperation::dataCount() const {
  if (action != Action::Store && action != Action::Atomic)
    return 0;
  return has(ComparesAndSwaps) ? 2 : 1;
}

unsigned ImageOperation::firstCoordinate() const {
  return firstGradient() +
         (has(Gradients) ? 2 * Dimensions[static_cast<unsigned>(dimension)].axes : 0);
}

unsigned ImageOperation::addressCount() const {
  if (action == Action::GetSize)
    return 1;
  return firstCoordinate() + Dimensions[static_cast<unsigned>(dimension)].coordinates +
         (has(Level | Clamp) ? 1 : 0);
}

} // namespace lathe::ir
