// Imports calls of intrinsics. One whose name is in ops.def becomes that operation; the others are
// written with several, dropped if they are only hints, or refused.
#include "ir/matrix_products.h"
#include "llvm_io/body_importer.h"
#include "llvm_io/opcodes.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

namespace lathe::llvm_io {
namespace {

using namespace ir;

bool isHint(llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  return llvm::is_contained<ID>({lifetime_start,
                                 lifetime_end,
                                 experimental_noalias_scope_decl,
                                 dbg_declare,
                                 dbg_value,
                                 dbg_assign,
                                 dbg_label,
                                 donothing,
                                 sideeffect,
                                 prefetch,
                                 pseudoprobe,
                                 fake_use,
                                 var_annotation,
                                 invariant_start,
                                 invariant_end,
                                 amdgcn_sched_barrier,
                                 amdgcn_sched_group_barrier,
                                 amdgcn_iglp_opt,
                                 amdgcn_s_setprio,
                                 amdgcn_unreachable},
                                id);
}

/// llvm.amdgcn.make.buffer.rsrc, whose operands are the base, stride, size and flags.
ValueId makeBufferResource(Builder &builder, llvm::ArrayRef<ValueId> operands, Type type) {
  constexpr unsigned AddressBits = 48;
  const ValueId base = builder.cast(Op::PtrToInt, operands[0], I64);
  const ValueId stride =
      builder.withConstant(Op::Shl, builder.resize(operands[1], I64), AddressBits);
  const ValueId low = builder.binary(
      Op::Or, builder.withConstant(Op::And, base, llvm::maskTrailingOnes<uint64_t>(AddressBits)),
      stride);
  const ValueId words[] = {builder.resize(low, I32),
                           builder.resize(builder.withConstant(Op::LShr, low, 32), I32),
                           builder.resize(operands[2], I32), operands[3]};
  const ValueId tuple = builder.make(Op::BuildVector, I32.withLanes(4), words);
  return builder.cast(Op::IntToPtr, builder.cast(Op::Bitcast, tuple, Type::integer(128)), type);
}

} // namespace

bool returnsFirstOperand(llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  return llvm::is_contained<ID>({expect, expect_with_probability, annotation, ptr_annotation,
                                 launder_invariant_group, strip_invariant_group},
                                id);
}

std::optional<Op> reductionStep(llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  constexpr std::pair<ID, Op> Reductions[] = {
      {vector_reduce_add, Op::Add},         {vector_reduce_mul, Op::Mul},
      {vector_reduce_and, Op::And},         {vector_reduce_or, Op::Or},
      {vector_reduce_xor, Op::Xor},         {vector_reduce_smin, Op::SMin},
      {vector_reduce_smax, Op::SMax},       {vector_reduce_umin, Op::UMin},
      {vector_reduce_umax, Op::UMax},       {vector_reduce_fadd, Op::FAdd},
      {vector_reduce_fmul, Op::FMul},       {vector_reduce_fmin, Op::MinNum},
      {vector_reduce_fmax, Op::MaxNum},     {vector_reduce_fminimum, Op::Minimum},
      {vector_reduce_fmaximum, Op::Maximum}};
  for (const auto &[reduction, op] : Reductions)
    if (reduction == id)
      return op;
  return std::nullopt;
}

std::optional<Op> findOp(std::string_view name) {
  static constexpr auto ByName = [] {
    std::array<Op, OpCount> ops;
    for (unsigned index = 0; index < OpCount; ++index)
      ops[index] = static_cast<Op>(index);
    std::ranges::sort(ops, {}, nameOf);
    return ops;
  }();
  const auto *found = std::ranges::lower_bound(ByName, name, {}, nameOf);
  return found != ByName.end() && nameOf(*found) == name ? std::optional(*found) : std::nullopt;
}

llvm::StringRef shortNameOf(llvm::Intrinsic::ID id) {
  return id != llvm::Intrinsic::not_intrinsic
             ? llvm::Intrinsic::getBaseName(id).drop_front(std::strlen("llvm."))
             : "";
}

ValueId BodyImporter::importByName(const llvm::CallInst &call, const llvm::Function &callee) {
  llvm::StringRef name = shortNameOf(callee.getIntrinsicID());
  if (name.starts_with("r600."))
    if (const ValueId value = importR600Intrinsic(call, name.split('.').second); value != None)
      return value;
  if (const auto access = importBufferAccess(call, name))
    return *access;
  if (llvm::StringRef rest = name; rest.consume_front("amdgcn.")) {
    const auto *product =
        std::ranges::find(MatrixProducts, std::string_view(rest), &MatrixProduct::name);
    if (product != std::end(MatrixProducts))
      return copyAs(Op::MatrixProduct, llvm::cast<llvm::Operator>(call), product - MatrixProducts);
  }
  if (const auto value = importGraphicsIntrinsic(call, name))
    return *value;
  const auto op = findOp(name);
  const auto isMetadata = [](const llvm::Value *argument) {
    return argument->getType()->isMetadataTy();
  };
  if (!op || call.getType()->isAggregateType() || llvm::any_of(call.args(), isMetadata))
    return refuse(call, "the intrinsic '" + callee.getName() + "' is not supported");
  return copyAs(*op, llvm::cast<llvm::Operator>(call));
}

ValueId BodyImporter::importMemoryIntrinsic(Op op, const llvm::CallInst &call) {
  llvm::Align alignment = call.getParamAlign(0).valueOrOne();
  if (op != Op::MemSet)
    alignment = std::min(alignment, call.getParamAlign(1).valueOrOne());
  const MemoryAccess access{.alignLog2 = static_cast<uint8_t>(llvm::Log2(alignment)),
                            .isVolatile = call.isVolatile()};
  return builder.make(op, Void, {operandOf(call, 0), operandOf(call, 1), operandOf(call, 2)},
                      access.detail());
}

ValueId BodyImporter::importWithOverflow(Op op, Op overflow, const llvm::CallInst &call) {
  const ValueId left = operandOf(call, 0);
  const ValueId right = operandOf(call, 1);
  const ValueId result = builder.binary(op, left, right);
  const ValueId overflows =
      builder.make(overflow, function.type(left).withScalar(I1), {left, right});
  return makeAggregate(call.getType(), {result, overflows});
}

/// Goes through the lanes in order, as the float reductions must.
ValueId BodyImporter::importReduction(Op op, const llvm::CallInst &call) {
  const ValueId vector = operandOf(call, call.arg_size() - 1);
  const Type type = function.type(vector);
  ValueId result = call.arg_size() == 2 ? operandOf(call, 0) : None;
  for (unsigned index = 0; index < type.lanes; ++index) {
    const ValueId lane =
        builder.make(Op::ExtractElement, type.scalar(), {vector, function.constant(I32, index)});
    result = result == None
                 ? lane
                 : builder.binary(op, result, lane, flagsOf(llvm::cast<llvm::Operator>(call)));
  }
  return result;
}

/// Squares and multiplies, with a select for each bit of the exponent that is not a constant.
ValueId BodyImporter::importIntegerPower(const llvm::CallInst &call) {
  ValueId square = operandOf(call, 0);
  const ValueId exponent = operandOf(call, 1);
  const Type exponentType = function.type(exponent);
  if (exponentType.isVector() || exponentType.bits > 64)
    return refuse(call, "llvm.powi needs a scalar exponent of at most 64 bits");
  const ValueId zero = function.constant(exponentType, 0);
  const ValueId one = function.floatConstant(function.type(square), 1);
  const ValueId magnitude =
      builder.make(Op::Abs, exponentType, {exponent, function.constant(I1, 0)});
  ValueId power = one;
  for (unsigned bit = 0; bit < exponentType.bits; ++bit) {
    const ValueId isSet = builder.compare(
        IntPredicate::Ne, builder.withConstant(Op::And, magnitude, uint64_t{1} << bit), zero);
    power = builder.select(isSet, builder.binary(Op::FMul, power, square), power);
    square = builder.binary(Op::FMul, square, square);
  }
  const ValueId isNegative = builder.compare(IntPredicate::Slt, exponent, zero);
  return builder.select(isNegative, builder.binary(Op::FDiv, one, power), power);
}

ValueId BodyImporter::importFrexp(const llvm::CallInst &call) {
  const Type type = typeOf(*call.getArgOperand(0));
  const Type wide = type.bits < 32 ? type.withScalar(F32) : type;
  const ValueId number = builder.cast(Op::FPExt, operandOf(call, 0), wide);
  const ValueId fraction = builder.make(Op::FrexpMant, wide, {number});
  const ValueId exponent = builder.make(Op::FrexpExp, type.withScalar(I32), {number});
  return makeAggregate(
      call.getType(),
      {builder.cast(Op::FPTrunc, fraction, type),
       builder.resize(exponent, typeOf(call.getType()->getStructElementType(1)), Op::SExt)});
}

/// llvm.amdgcn.icmp and llvm.amdgcn.fcmp: the ballot of a comparison.
ValueId BodyImporter::importWaveCompare(const llvm::CallInst &call) {
  const auto code = llvm::cast<llvm::ConstantInt>(call.getArgOperand(2))->getZExtValue();
  const ValueId left = operandOf(call, 0);
  const bool isFloat = function.type(left).isFloat();
  const uint64_t predicate = isFloat ? code : code - llvm::CmpInst::ICMP_EQ;
  const auto last = isFloat ? static_cast<uint64_t>(FloatPredicate::True)
                            : static_cast<uint64_t>(IntPredicate::Sle);
  if (predicate > last || function.type(left).isVector())
    return refuse(call, "the comparison is not valid");
  const ValueId holds =
      builder.make(isFloat ? Op::FCmp : Op::ICmp, I1, {left, operandOf(call, 1)}, predicate);
  return builder.make(Op::Ballot, typeOf(call), {holds});
}

ValueId BodyImporter::importIntrinsic(const llvm::CallInst &call, const llvm::Function &callee) {
  namespace Intrinsic = llvm::Intrinsic;
  const Intrinsic::ID id = callee.getIntrinsicID();
  const Type type = typeOf(call);
  if (isHint(id))
    return type.isVoid() ? None : function.poison(type);
  if (returnsFirstOperand(id))
    return operandOf(call, 0);
  if (const auto step = reductionStep(id))
    return importReduction(*step, call);
  for (const OverflowIntrinsic &checked : OverflowIntrinsics)
    if (checked.id == id)
      return importWithOverflow(checked.result, checked.overflow, call);

  const auto &operation = llvm::cast<llvm::Operator>(call);
  const auto unary = [&](Op op) {
    const ValueId operand = operandOf(call, 0);
    return builder.make(op, function.type(operand), {operand});
  };
  switch (id) {
  case Intrinsic::trunc:
    return copyAs(Op::FTrunc, operation);
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return copyAs(Op::Rint, operation);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return builder.make(Op::FPToSISat, type, {unary(Op::Round)});
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return builder.make(Op::FPToSISat, type, {unary(Op::Rint)});
  case Intrinsic::sincos:
    return makeAggregate(call.getType(), {unary(Op::Sin), unary(Op::Cos)});
  case Intrinsic::frexp:
    return importFrexp(call);
  case Intrinsic::powi:
    return importIntegerPower(call);
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
    return importMemoryIntrinsic(Op::MemCpy, call);
  case Intrinsic::memmove:
    return importMemoryIntrinsic(Op::MemMove, call);
  case Intrinsic::memset:
  case Intrinsic::memset_inline:
    return importMemoryIntrinsic(Op::MemSet, call);
  case Intrinsic::ptrmask: {
    // Subtracting the cleared bits keeps the pointer's origin in sight.
    const ValueId pointer = operandOf(call, 0);
    const ValueId mask = operandOf(call, 1);
    const ValueId address = builder.make(Op::PtrToInt, function.type(mask), {pointer});
    return builder.binary(Op::PtrAdd, pointer,
                          builder.binary(Op::Sub, builder.binary(Op::And, address, mask), address));
  }
  case Intrinsic::objectsize: {
    const bool wantsMinimum = llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->isOne();
    return wantsMinimum ? function.constant(type, 0) : function.allOnes(type);
  }
  case Intrinsic::is_constant:
    return function.constant(type, llvm::isa<llvm::ConstantData>(call.getArgOperand(0)) ? 1 : 0);
  case Intrinsic::ubsantrap:
    return builder.make(Op::Trap, Void, {});
  case Intrinsic::amdgcn_addrspacecast_nonnull:
    return builder.cast(Op::AddrSpaceCast, operandOf(call, 0), type);
  case Intrinsic::amdgcn_make_buffer_rsrc:
    if (type.bits != 128)
      return refuse(call, "a buffer resource must be a pointer to address space 8");
    return makeBufferResource(
        builder, {operandOf(call, 0), operandOf(call, 1), operandOf(call, 2), operandOf(call, 3)},
        type);
  case Intrinsic::amdgcn_softwqm:
    return operandOf(call, 0);
  case Intrinsic::amdgcn_mov_dpp:
    return builder.make(Op::UpdateDpp, type,
                        {function.undef(type), operandOf(call, 0), operandOf(call, 1),
                         operandOf(call, 2), operandOf(call, 3), operandOf(call, 4)});
  case Intrinsic::r600_read_tidig_x:
    return builder.make(Op::WorkItemIdX, type, {});
  case Intrinsic::r600_read_tidig_y:
    return builder.make(Op::WorkItemIdY, type, {});
  case Intrinsic::r600_read_tidig_z:
    return builder.make(Op::WorkItemIdZ, type, {});
  case Intrinsic::r600_read_tgid_x:
    return builder.make(Op::WorkGroupIdX, type, {});
  case Intrinsic::r600_read_tgid_y:
    return builder.make(Op::WorkGroupIdY, type, {});
  case Intrinsic::r600_read_tgid_z:
    return builder.make(Op::WorkGroupIdZ, type, {});
  case Intrinsic::amdgcn_icmp:
  case Intrinsic::amdgcn_fcmp:
    return importWaveCompare(call);
  default:
    return importByName(call, callee);
  }
}

} // namespace lathe::llvm_io
