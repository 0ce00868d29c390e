// Imports the intrinsics that read the start of cypress's constant buffer 0, or need its pointers.
#include "llvm_io/body_importer.h"

namespace lathe::llvm_io {

using namespace ir;

ValueId BodyImporter::importR600Intrinsic(const llvm::CallInst &call, llvm::StringRef name) {
  if (name == "recipsqrt.ieee")
    return copyAs(Op::Rsq, llvm::cast<llvm::Operator>(call));
  if (name == "group.barrier")
    return builder.make(Op::Barrier, Void, {});
  if (!module.isR600())
    return None;
  const Type pointer = Type::pointer(space::Constant, 32);
  if (name == "implicitarg.ptr")
    return builder.make(Op::ImplicitArgPtr, pointer, {});

  constexpr llvm::StringLiteral Fields[] = {"read.ngroups", "read.global.size", "read.local.size"};
  const auto [stem, axis] = name.rsplit('.');
  const auto *field = llvm::find(Fields, stem);
  if (field == std::end(Fields))
    return None;
  const uint64_t word = 3 * (field - std::begin(Fields)) + (axis.front() - 'x');
  const ValueId address =
      builder.offsetPointer(builder.make(Op::KernargSegmentPtr, pointer, {}), 4 * word);
  const MemoryAccess access{.alignLog2 = 2, .invariant = true};
  return builder.make(Op::Load, I32, {address}, access.detail());
}

} // namespace lathe::llvm_io
