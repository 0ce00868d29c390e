// A shader's arguments arrive in registers, word by word: the `inreg` ones in scalar registers and
// the others in vector registers. Of a pixel shader's first 16 vector arguments, the hardware sets
// up only those that the shader asks for, and leaves no gaps.
#include "codegen/lower/lower.h"
#include "codegen/lower/repack.h"
#include "ir/failure.h"

namespace lathe::codegen {
namespace {

using namespace ir;

constexpr unsigned PixelInputCount = 16;
constexpr uint16_t PerspectiveWeights = 0xf;
constexpr uint16_t AnyWeights = 0x7f;
constexpr uint16_t PositionW = 1 << 11;
constexpr unsigned MaxScalarArguments = 44;
constexpr unsigned MaxVectorArguments = 136;

/// Each narrow lane of a vector would have rules of its own.
bool fitsRegisters(Type type) {
  return !type.isAggregate() && type != I1 &&
         (type.bits % 32 == 0 || (!type.isVector() && type.bits < 32));
}

void choosePixelInputs(const Definition &shader, KernelInputs &inputs) {
  shader.attribute("InitialPSInputAddr").value_or("0").getAsInteger(0, inputs.pixelInputsPlaced);
  unsigned index = 0;
  for (const auto [argument, parameter] : llvm::zip(shader.body.arguments(), shader.parameters)) {
    if (parameter.isScalar || index == PixelInputCount)
      continue;
    inputs.pixelInputsRead |= (shader.body.isUnused(argument) ? 0 : 1) << index;
    ++index;
  }
  inputs.pixelInputsPlaced |= inputs.pixelInputsRead;
  // The GPU hangs without any weights, or with W but no perspective ones.
  const uint16_t placed = inputs.pixelInputsPlaced;
  if ((placed & ((placed & PositionW) != 0 ? PerspectiveWeights : AnyWeights)) == 0) {
    inputs.pixelInputsPlaced |= 1;
    inputs.pixelInputsRead |= 1;
  }
}

void replaceArgument(Builder &builder, ValueId argument, Op input, unsigned first, unsigned count) {
  Function &function = builder.function;
  const Type type = function.type(argument);
  Lanes words;
  for (unsigned word = 0; word < count; ++word)
    words.push_back(builder.make(input, I32, {}, first + word));
  const Lanes lanes = Repacker(builder).repack(words, type.scalar(), type.laneCount());
  function.replaceAllUses(argument,
                          type.isVector() ? builder.make(Op::BuildVector, type, lanes) : lanes[0]);
}

llvm::Error lowerIntrinsics(const Module &module, Definition &shader, Builder &builder,
                            KernelInputs &inputs) {
  Function &function = shader.body;
  ValueId bufferPointer = None;
  for (const ValueId id : instructionsInOrder(function)) {
    const Op op = function.op(id);
    if (op >= Op::WorkItemIdX && op <= Op::ImplicitArgPtr)
      return module.error(shader, id, "a shader has no '" + llvm::Twine(nameOf(op)) + "'");
    if (op == Op::WholeQuad || op == Op::ImageSample)
      inputs.needsWholeQuads = shader.stage == Stage::PixelShader;
    if (op != Op::ImplicitBufferPtr || !inputs.implicitBufferPointer)
      continue;
    if (bufferPointer == None) {
      builder.moveBefore(function.block(Function::Entry).first);
      const ValueId low = builder.make(Op::ScalarInput, I32, {}, 0);
      const ValueId high = builder.make(Op::ScalarInput, I32, {}, 1);
      bufferPointer =
          builder.cast(Op::IntToPtr, builder.make(Op::Pair, I64, {low, high}), function.type(id));
    }
    function.replaceAndErase(id, bufferPointer);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error lowerShaderInputs(const Module &module, Definition &shader, KernelInputs &inputs) {
  Function &function = shader.body;
  if (!shader.returnType.isVoid())
    return module.error(shader, None, "a shader that returns values is not supported");
  inputs.workGroupId[0] = false;
  inputs.implicitBufferPointer = module.system == System::Mesa;
  const bool isPixelShader = shader.stage == Stage::PixelShader;
  if (isPixelShader)
    choosePixelInputs(shader, inputs);

  Builder builder(function);
  builder.moveBefore(function.block(Function::Entry).first);
  unsigned scalars = inputs.implicitBufferPointer ? 2 : 0;
  unsigned vectors = 0;
  unsigned pixelInput = 0;
  for (const auto [argument, parameter] : llvm::zip(function.arguments(), shader.parameters)) {
    if (!fitsRegisters(parameter.type))
      return module.error(shader, None, "the type of a shader argument is not supported");
    unsigned words = llvm::divideCeil(parameter.type.totalBits(), 32);
    if (isPixelShader && !parameter.isScalar && pixelInput < PixelInputCount) {
      if ((inputs.pixelInputsPlaced >> pixelInput & 1) == 0)
        words = 0;
      ++pixelInput;
    }
    unsigned &next = parameter.isScalar ? scalars : vectors;
    if (!function.isUnused(argument))
      replaceArgument(builder, argument, parameter.isScalar ? Op::ScalarInput : Op::VectorInput,
                      next, words);
    next += words;
    if (scalars > MaxScalarArguments || vectors > MaxVectorArguments)
      return failure::classify(module.error(shader, None, "its arguments need too many registers"),
                               failure::BadInput);
  }
  inputs.userRegisterCount = scalars;
  inputs.vectorRegisterCount = std::max(vectors, isPixelShader ? 2U : 1U);
  return lowerIntrinsics(module, shader, builder, inputs);
}

} // namespace lathe::codegen
