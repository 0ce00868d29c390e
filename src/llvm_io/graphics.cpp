// Imports the intrinsics for images and shaders whose names are not those of operations.
#include "ir/images.h"
#include "ir/single_instructions.h"
#include "llvm_io/body_importer.h"

#include <llvm/IR/Operator.h>

namespace lathe::llvm_io {
namespace {

using namespace ir;

/// In tenths of an ulp.
constexpr uint64_t FastDivisionError = 25;

ValueId clampedReciprocalRoot(Builder &builder, ValueId operand) {
  const Type type = builder.function.type(operand);
  const double greatest =
      type == F32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const ValueId root = builder.make(Op::Rsq, type, {operand});
  const ValueId capped =
      builder.binary(Op::MinNum, root, builder.function.floatConstant(type, greatest));
  return builder.binary(Op::MaxNum, capped, builder.function.floatConstant(type, -greatest));
}

} // namespace

std::optional<ValueId> BodyImporter::importGraphicsIntrinsic(const llvm::CallInst &call,
                                                             llvm::StringRef name) {
  if (!name.consume_front("amdgcn."))
    return std::nullopt;
  const auto &operation = llvm::cast<llvm::Operator>(call);
  if (name.consume_front("image.")) {
    std::optional<ImageOperation> image = ImageOperation::parse(name);
    if (!image)
      return std::nullopt;
    if (call.getType()->isAggregateType())
      return refuse(call, "reporting texture failures is not supported");
    image->hasHalfData =
        (image->dataCount() != 0 ? typeOf(*call.getArgOperand(0)) : typeOf(call)).bits == 16;
    return copyAs(image->op(), operation, image->detail());
  }
  const auto *single =
      std::ranges::find(SingleInstructions, std::string_view(name), &SingleInstruction::name);
  if (single != std::end(SingleInstructions) && typeOf(call).totalBits() == 32)
    return copyAs(Op::SingleInstruction, operation, single - SingleInstructions);
  if (name == "fdiv.fast")
    return copyAs(Op::FDiv, operation, FastDivisionError);
  if (name == "wwm")
    return copyAs(Op::InWholeWave, operation);
  if (name == "ps.live")
    return copyAs(Op::IsLive, operation);
  if (name == "wqm.vote") {
    const ValueId votes = builder.make(Op::Ballot, I64, {operandOf(call, 0)});
    return builder.make(Op::InverseBallot, I1, {builder.make(Op::QuadsOfMask, I64, {votes})});
  }
  if (name == "rsq.clamp" && (typeOf(call) == F32 || typeOf(call) == F64))
    return clampedReciprocalRoot(builder, operandOf(call, 0));
  return std::nullopt;
}

} // namespace lathe::llvm_io
