// Lays out a kernel's scratch frame and its LDS. Both start at address 0, so that the address of
// an alloca or an LDS variable is a constant.
#include "codegen/lower/lower.h"
#include "ir/builder.h"
#include "ir/failure.h"

#include <llvm/ADT/MapVector.h>

namespace lathe::codegen {
namespace {

using namespace ir;

struct GlobalUse {
  ValueId user;
  unsigned operand;
};

/// By index in Module::globals.
using GlobalUses = llvm::MapVector<uint32_t, llvm::SmallVector<GlobalUse, 2>>;

bool isSizedAtLaunch(const Global &global) {
  return global.isDeclaration && global.bytes == 0;
}

/// The address of each LDS variable that is used. Strictest alignment first wastes least.
llvm::DenseMap<uint32_t, uint64_t> placeLds(const Module &module, const GlobalUses &uses,
                                            uint64_t &bytes, bool &usesDynamic) {
  llvm::SmallVector<uint32_t> fixed;
  llvm::SmallVector<uint32_t> dynamic;
  for (const auto &[index, places] : uses)
    if (module.globals[index].addressSpace == space::Local)
      (isSizedAtLaunch(module.globals[index]) ? dynamic : fixed).push_back(index);
  llvm::sort(fixed, [&](uint32_t left, uint32_t right) {
    return std::pair(module.globals[right].alignment, left) <
           std::pair(module.globals[left].alignment, right);
  });

  llvm::DenseMap<uint32_t, uint64_t> addresses;
  for (const uint32_t index : fixed) {
    addresses[index] = llvm::alignTo(bytes, module.globals[index].alignment);
    bytes = addresses[index] + module.globals[index].bytes;
  }
  // All that the launch sizes share one address, after the rest.
  for (const uint32_t index : dynamic)
    bytes = llvm::alignTo(bytes, module.globals[index].alignment);
  for (const uint32_t index : dynamic)
    addresses[index] = bytes;
  usesDynamic = !dynamic.empty();
  return addresses;
}

ValueId dataAddress(Function &function, uint32_t global, GlobalUse use) {
  Builder builder(function);
  const Value &user = function[use.user];
  if (user.op == Op::Phi)
    builder.moveBefore(
        function.terminator(function.block(user.block).predecessors[use.operand].block));
  else
    builder.moveBefore(use.user);
  return builder.make(Op::DataAddress, function.type(function.operand(use.user, use.operand)), {},
                      global);
}

} // namespace

llvm::Expected<MemoryLayout> placeVariables(const Module &module, Definition &kernel,
                                            const isa::Target &target) {
  Function &function = kernel.body;
  uint64_t frameBytes = 0;
  GlobalUses uses;
  for (const ValueId id : instructionsInOrder(function)) {
    if (function.op(id) == Op::Alloca) {
      const StackSlot slot = function[id].slot();
      const uint64_t address = llvm::alignTo(frameBytes, slot.alignment);
      frameBytes = address + slot.bytes;
      function.replaceAndErase(id, function.constant(function.type(id), address));
    }
    for (unsigned index = 0; index < function.operandCount(id); ++index)
      if (const Value &operand = function[function.operand(id, index)];
          operand.op == Op::GlobalAddress)
        uses[operand.detail].push_back({id, index});
  }

  MemoryLayout layout;
  uint64_t ldsBytes = 0;
  const auto ldsAddresses = placeLds(module, uses, ldsBytes, layout.usesDynamicLds);
  if (ldsBytes > target.ldsBytes)
    return failure::classify(module.error(kernel, None,
                                          "it needs " + llvm::Twine(ldsBytes) +
                                              " bytes of LDS, and " + target.name + " has " +
                                              llvm::Twine(target.ldsBytes)),
                             failure::BadInput);
  layout.ldsBytes = ldsBytes;
  // Too large a frame is refused once the spills are known too.
  layout.frameBytes = std::min<uint64_t>(llvm::alignTo(frameBytes, 4), uint64_t{1} << 31);

  for (const auto &[index, places] : uses) {
    const Global &global = module.globals[index];
    const bool inLds = global.addressSpace == space::Local;
    const Type type = function.type(function.operand(places[0].user, places[0].operand));
    if (!inLds && (global.isDeclaration || type.bits != 64))
      return module.error(
          kernel, places[0].user,
          "the variable '" + global.name + "' is " +
              (global.isDeclaration ? "undefined" : "in no memory that lathe lays out"));
    for (const GlobalUse use : places)
      function.setOperand(use.user, use.operand,
                          inLds ? function.constant(type, ldsAddresses.lookup(index))
                                : dataAddress(function, index, use));
  }
  return layout;
}

} // namespace lathe::codegen
