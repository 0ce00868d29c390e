// The import for `lathe opt`. An instruction is modelled only where it means the same on every
// target, and can be written back as it was. Any other is opaque: it keeps its operands and place.
#include "llvm_io/body_importer.h"
#include "llvm_io/correspondence.h"
#include "llvm_io/opcodes.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lathe::llvm_io {
namespace {

using namespace ir;
using Opcode = llvm::Instruction;

bool hasModelledDenormals(const llvm::Function &function, llvm::Type *type) {
  if (!type->isFPOrFPVectorTy() || !function.getAttributes().hasFnAttrs())
    return true;
  const llvm::DenormalMode mode =
      function.getDenormalMode(type->getScalarType()->getFltSemantics());
  return mode == llvm::DenormalMode::getIEEE() || mode == llvm::DenormalMode::getPreserveSign();
}

bool isNumber(const llvm::Value *value) {
  return llvm::isa_and_nonnull<llvm::ConstantInt, llvm::ConstantFP, llvm::UndefValue,
                               llvm::ConstantPointerNull>(value);
}

bool hasOnlyNumbers(const llvm::Value &value) {
  if (const auto *vector = llvm::dyn_cast<llvm::ConstantVector>(&value))
    return llvm::all_of(vector->operand_values(), isNumber);
  return isNumber(&value) ||
         (value.getType()->isVectorTy() && llvm::isa<llvm::ConstantData>(value));
}

/// It returns twice, though no attribute says so.
bool isBuiltinSetjmp(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::eh_sjlj_setjmp;
}

} // namespace

bool canBeKept(const llvm::Function &function) {
  if (function.isDeclaration() || function.hasOptNone() || function.isPresplitCoroutine() ||
      function.hasFnAttribute(llvm::Attribute::StrictFP) ||
      function.hasFnAttribute(llvm::Attribute::Naked) || function.callsFunctionThatReturnsTwice())
    return false;
  for (const llvm::BasicBlock &block : function) {
    if (!llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst, llvm::UnreachableInst>(
            block.getTerminator()) ||
        block.hasAddressTaken() || block.getTerminatingMustTailCall() != nullptr ||
        block.getTerminatingDeoptimizeCall() != nullptr)
      return false;
    for (const llvm::Instruction &instruction : block)
      if (instruction.getType()->isTokenLikeTy() || isBuiltinSetjmp(instruction))
        return false;
  }
  return true;
}

ValueId BodyImporter::keepConstant(const llvm::Value &constant) {
  const Type type = typeOf(constant);
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&constant);
  ValueId id = None;
  if (llvm::isa<llvm::UndefValue>(constant)) {
    id = llvm::isa<llvm::PoisonValue>(constant) ? function.poison(type) : function.undef(type);
  } else if (!type.isAggregate() && hasOnlyNumbers(constant)) {
    return convertConstant(llvm::cast<llvm::Constant>(constant));
  } else if (!type.isAggregate() && variable != nullptr) {
    id = function.globalAddress(type, module.globalIndex(*variable));
  } else {
    id = function.create(Op::OpaqueConstant, type, {}, module.kept->constants.size());
    module.kept->constants.push_back(&constant);
  }
  return values[&constant] = id;
}

ValueId BodyImporter::keepOpaque(const llvm::Instruction &instruction) {
  llvm::SmallVector<ValueId, 8> operands;
  for (const llvm::Value *operand : instruction.operand_values())
    operands.push_back(valueOf(operand));
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const bool mustStay =
      instruction.mayHaveSideEffects() || llvm::isa<llvm::AllocaInst>(instruction) ||
      (call != nullptr &&
       (call->isConvergent() || call->cannotDuplicate() || call->getType()->isVoidTy()));
  const Op op = llvm::isa<llvm::LifetimeIntrinsic>(instruction) ? Op::Lifetime
                : mustStay                                      ? Op::Unsupported
                                                                : Op::Opaque;
  return builder.make(op, typeOf(instruction), operands);
}

/// One step by a constant, or one by a variable index.
bool BodyImporter::isModelledAddress(const llvm::GEPOperator &address) const {
  if (address.getType()->isVectorTy() || address.getSourceElementType()->isScalableTy() ||
      address.hasNoUnsignedSignedWrap() != address.isInBounds())
    return false;
  unsigned variables = 0;
  unsigned constants = 0;
  for (const llvm::Value *index : address.indices()) {
    const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(index);
    variables += constant == nullptr ? 1 : 0;
    constants += constant != nullptr && !constant->isZero() ? 1 : 0;
  }
  return variables == 0 || (variables == 1 && constants == 0);
}

bool BodyImporter::isModelledCall(const llvm::CallInst &call) {
  namespace Intrinsic = llvm::Intrinsic;
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::not_intrinsic || call.hasOperandBundles() || call.isStrictFP())
    return false;
  if (id == Intrinsic::memcpy || id == Intrinsic::memmove || id == Intrinsic::memset)
    return !call.isVolatile() && module.layout.isLittleEndian();
  if (llvm::isa<llvm::WithOverflowInst>(call))
    return !isAnnotated(call) && llvm::all_of(call.users(), llvm::IsaPred<llvm::ExtractValueInst>);
  const std::optional<Op> op = findOp(shortNameOf(id));
  return op && (has(*op, property::Pure) || op == Op::Assume) && !call.getType()->isAggregateType();
}

bool BodyImporter::isModelled(const llvm::Instruction &instruction) {
  const auto hasKnownType = [&](const llvm::Value *value) {
    llvm::Type *type = value->getType();
    return type->isIntegerTy() || (module.convert(type) && hasModelledDenormals(source, type));
  };
  if (instruction.isTerminator() || llvm::isa<llvm::PHINode>(instruction))
    return true;
  if (!hasKnownType(&instruction) || !llvm::all_of(instruction.operand_values(), hasKnownType))
    return false;
  const bool isLittleEndian = module.layout.isLittleEndian();
  switch (instruction.getOpcode()) {
  case Opcode::Call:
    return isModelledCall(llvm::cast<llvm::CallInst>(instruction));
  case Opcode::GetElementPtr:
    return isModelledAddress(llvm::cast<llvm::GEPOperator>(instruction));
  case Opcode::Alloca: {
    const auto &alloca = llvm::cast<llvm::AllocaInst>(instruction);
    const auto bytes = alloca.getAllocationSize(module.layout);
    return alloca.isStaticAlloca() && !alloca.isSwiftError() && bytes && !bytes->isScalable() &&
           bytes->getFixedValue() <= INT32_MAX;
  }
  case Opcode::Load:
  case Opcode::Store:
    return isLittleEndian && !instruction.isVolatile() && !instruction.isAtomic();
  case Opcode::BitCast:
    return isLittleEndian || typeOf(instruction).bits == typeOf(*instruction.getOperand(0)).bits;
  case Opcode::AddrSpaceCast:
    return module.kept->isAmdGpu;
  case Opcode::ExtractValue:
    return llvm::cast<llvm::ExtractValueInst>(instruction).getNumIndices() == 1;
  case Opcode::InsertValue:
    return llvm::cast<llvm::InsertValueInst>(instruction).getNumIndices() == 1;
  case Opcode::ICmp:
  case Opcode::FCmp:
  case Opcode::ShuffleVector:
    return true;
  default:
    return counterpartOf(instruction.getOpcode()).has_value();
  }
}

ValueId BodyImporter::keepInstruction(const llvm::Instruction &instruction) {
  const ValueId id =
      isModelled(instruction) ? importInstruction(instruction) : keepOpaque(instruction);
  ValueId counterpart = function[id].origin == builder.origin ? id : None;
  if (llvm::isa<llvm::WithOverflowInst>(instruction) && function.op(id) == Op::InsertValue)
    counterpart = function.operand(id, 1);
  module.kept->counterparts.push_back(counterpart);
  return id;
}

} // namespace lathe::llvm_io
