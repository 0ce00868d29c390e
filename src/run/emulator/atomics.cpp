#include "run/emulator/atomics.h"

#include "isa/gcn/float_meanings.h"

#include <llvm/ADT/StringSwitch.h>

namespace lathe::run::emulator {

AtomicUpdate findAtomicUpdate(llvm::StringRef mnemonic) {
  using semantics::Word;
  // As in ds_min_rtn_i32 and global_atomic_min_i32.
  llvm::StringRef rest = mnemonic.split('_').second;
  rest.consume_front("atomic_");
  const llvm::StringRef operation = rest.split('_').first;
  const char type = mnemonic.take_back(3).front();

#define UPDATE(...)                                                                                \
  (+[]([[maybe_unused]] Word old, Word data, [[maybe_unused]] Word comparand) {                    \
    return __VA_ARGS__;                                                                            \
  })
  if (type == 'f')
    return llvm::StringSwitch<AtomicUpdate>(operation)
        .Case("min", UPDATE(isa::gcn::floatMin(old, data)))
        .Case("max", UPDATE(isa::gcn::floatMax(old, data)))
        .Default(UPDATE(floatAdd(isa::gcn::formatOf(old), old, data)));
  return llvm::StringSwitch<AtomicUpdate>(operation)
      .Case("add", UPDATE(old + data))
      .Case("sub", UPDATE(old - data))
      .Case("and", UPDATE(old & data))
      .Case("or", UPDATE(old | data))
      .Case("xor", UPDATE(old ^ data))
      .Case("min", type == 'i' ? UPDATE(smin(old, data)) : UPDATE(umin(old, data)))
      .Case("max", type == 'i' ? UPDATE(smax(old, data)) : UPDATE(umax(old, data)))
      .Case("inc", UPDATE(uge(old, data) ? like(old, 0) : old + 1))
      .Case("dec", UPDATE(old == 0 || ugt(old, data) ? data : old - 1))
      .Cases({"cmpswap", "cmpstore"}, UPDATE(old == comparand ? data : old))
      .Default(UPDATE(data));
#undef UPDATE
}

} // namespace lathe::run::emulator
