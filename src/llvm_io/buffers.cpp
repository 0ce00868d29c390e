// Imports llvm.amdgcn.{raw,struct}[.ptr].{buffer,tbuffer}.*, which three operations cover.
#include "ir/images.h"
#include "llvm_io/body_importer.h"

namespace lathe::llvm_io {
namespace {

using namespace ir;

/// Reads what follows "amdgcn.".
std::optional<Op> parseName(llvm::StringRef name, BufferAccess &access) {
  access.hasIndex = name.consume_front("struct.");
  if (!access.hasIndex && !name.consume_front("raw."))
    return std::nullopt;
  name.consume_front("ptr.");
  access.hasFormat = name.consume_front("tbuffer.");
  if (!access.hasFormat && !name.consume_front("buffer."))
    return std::nullopt;
  access.converts = name.consume_back(".format") || access.hasFormat;
  if (name == "load" || name == "store")
    return name == "load" ? Op::BufferLoad : Op::BufferStore;
  const auto atomicOp = name.consume_front("atomic.") ? atomicNamed(name) : std::nullopt;
  if (!atomicOp)
    return std::nullopt;
  access.atomicOp = *atomicOp;
  access.comparesAndSwaps = name == "cmpswap";
  return Op::BufferAtomic;
}

/// A resource as four words, whether it was that or a pointer.
ValueId asWords(Builder &builder, ValueId value) {
  const Type type = builder.function.type(value);
  if (!type.isPointer() || type.bits != 128)
    return value;
  return builder.cast(Op::Bitcast, builder.cast(Op::PtrToInt, value, Type::integer(128)),
                      I32.withLanes(4));
}

} // namespace

std::optional<ValueId> BodyImporter::importBufferAccess(const llvm::CallInst &call,
                                                        llvm::StringRef name) {
  BufferAccess access;
  const auto op = name.consume_front("amdgcn.") ? parseName(name, access) : std::nullopt;
  if (!op)
    return std::nullopt;
  const Type data = op == Op::BufferStore ? typeOf(*call.getArgOperand(0)) : typeOf(call);
  const uint64_t bits = data.isAggregate() ? 0 : data.totalBits();
  const bool isWords = bits % 32 == 0 && bits >= 32 && bits <= 128;
  bool isSupported = isWords || bits == 8 || bits == 16;
  if (access.converts)
    isSupported = isWords && data.bits == 32;
  else if (op == Op::BufferAtomic)
    isSupported = bits == 32 || (bits == 64 && !data.isVector());
  if (!isSupported)
    return refuse(call, "a buffer access of this type is not supported");
  access.bytes = bits / 8;
  llvm::SmallVector<ValueId, 8> operands;
  for (unsigned index = 0; index < call.arg_size(); ++index)
    operands.push_back(asWords(builder, operandOf(call, index)));
  // Once a pair of 16-bit floats has become a word, this tells their type.
  if (op == Op::BufferAtomic && data.isVector())
    operands.push_back(function.poison(data.scalar()));
  return builder.make(*op, typeOf(call), operands, access.detail());
}

} // namespace lathe::llvm_io
