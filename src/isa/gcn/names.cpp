// gfx11 renamed many instructions, in regular ways. These lists undo that, each in its order.
#include "isa/gcn/names.h"

#include <llvm/ADT/ArrayRef.h>

namespace lathe::isa::gcn {
namespace {

using enum Generation;

struct Renaming {
  llvm::StringRef now;
  llvm::StringRef before;
  Generation upTo = Gfx10;
};

constexpr Renaming Arithmetic[] = {{"and_not1", "andn2"},
                                   {"or_not1", "orn2"},
                                   {"and_not0", "andn1"},
                                   {"or_not0", "orn1"},
                                   {"s_ctz", "s_ff1"},
                                   {"s_clz_i32_u", "s_flbit_i32_b"},
                                   {"s_cls", "s_flbit"},
                                   {"set_inst_prefetch_distance", "inst_prefetch"},
                                   {"v_clz_i32", "v_ffbh"},
                                   {"v_ctz_i32", "v_ffbl"},
                                   {"v_cls", "v_ffbh"},
                                   {"cvt_nearest", "cvt_rpi"},
                                   {"cvt_floor", "cvt_flr"},
                                   {"pk_rtz", "pkrtz"},
                                   {"dot2acc", "dot2c"},
                                   {"_t_f", "_tru_f"},
                                   {"subrev_co_ci", "subbrev_co", Gfx9},
                                   {"sub_co_ci", "subb_co", Gfx9},
                                   {"add_co_ci", "addc_co", Gfx9},
                                   {"_nc_", "_", Gfx9},
                                   {"add_co_u", "add_i", Gfx6},
                                   {"sub_co_u", "sub_i", Gfx6},
                                   {"subrev_co_u", "subrev_i", Gfx6},
                                   {"_co_", "_", Gfx8}};

constexpr Renaming Lds[] = {{"storexchg", "wrxchg"}, {"cmpstore", "cmpst"}, {"load", "read"},
                            {"store", "write"},      {"_2addr", "2"},       {"_stride64", "st64"}};

constexpr Renaming Atomics[] = {{"min_i", "smin_b"}, {"max_i", "smax_b"}, {"min_u", "umin_b"},
                                {"max_u", "umax_b"}, {"min_f", "fmin_b"}, {"max_f", "fmax_b"},
                                {"_u32", ""},        {"_b32", ""},        {"_u64", "_x2"},
                                {"_b64", "_x2"}};

constexpr Renaming Transfers[] = {
    {"_u8", "_ubyte"},    {"_i8", "_sbyte"},     {"_u16", "_ushort"},   {"_i16", "_sshort"},
    {"_b8", "_byte"},     {"_b16", "_short"},    {"_b32", "_dword"},    {"_b64", "_dwordx2"},
    {"_b96", "_dwordx3"}, {"_b128", "_dwordx4"}, {"_b256", "_dwordx8"}, {"_b512", "_dwordx16"}};

/// Returns whether `name` had the part.
bool replace(std::string &name, llvm::StringRef part, llvm::StringRef replacement) {
  const size_t place = name.find(part);
  if (place != std::string::npos)
    name.replace(place, part.size(), replacement);
  return place != std::string::npos;
}

llvm::ArrayRef<Renaming> renamingsFor(const OpcodeInfo &row) {
  if (row.format == Format::Ds)
    return Lds;
  if (row.has(flag::Atomic))
    return Atomics;
  return row.accessesMemory() ? llvm::ArrayRef<Renaming>(Transfers) : Arithmetic;
}

} // namespace

std::string mnemonic(Opcode opcode, Generation generation) {
  const OpcodeInfo &row = info(opcode);
  std::string name = row.name;
  if (generation >= Gfx11)
    return name;
  // These came after the size.
  for (const char *half : {"_d16_hi", "_d16"})
    if (row.isVectorMemory() && replace(name, half, "")) {
      name += half;
      break;
    }
  for (const Renaming &renaming : renamingsFor(row))
    if (generation <= renaming.upTo)
      replace(name, renaming.now, renaming.before);
  return name;
}

} // namespace lathe::isa::gcn
