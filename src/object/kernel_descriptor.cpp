// Fills in a kernel descriptor. A field that is not listed is zero, as the assembler's default is.
#include "object/kernel_descriptor.h"

#include "object/image.h"
#include "object/kernarg_segment.h"

#include <llvm/Support/Endian.h>

namespace lathe::object {
namespace {

// The first bits of the words that hold several fields.
constexpr uint32_t Rsrc3 = 352;
constexpr uint32_t Rsrc1 = 384;
constexpr uint32_t Rsrc2 = 416;
constexpr uint32_t Properties = 448;

constexpr uint64_t MaxPrefetchedLines = 63;

uint32_t denormalMode(bool flush) {
  return flush ? 0 : 3;
}

uint32_t vectorRegisterBlocks(unsigned registers, const isa::Target &target) {
  return llvm::divideCeil(std::max(registers, 1U), target.waveSize == 32 ? 8 : 4) - 1;
}

} // namespace

void KernelDescriptor::encode(char *bytes) const {
  using namespace llvm::support::endian;
  for (const Setting &setting : settings) {
    if (setting.bit == ir::None)
      continue;
    char *word = bytes + setting.bit / 32 * 4;
    write32le(word, read32le(word) | setting.value << setting.bit % 32);
  }
}

KernelDescriptor describeKernel(const Program &program, const codegen::CompiledKernel &kernel,
                                uint64_t codeBytes) {
  const isa::Target &target = program.target;
  const ir::Definition &definition = program.definition(kernel);
  const codegen::KernelInputs &inputs = kernel.inputs;
  const ir::FloatMode floatMode = definition.body.floatMode;
  const uint32_t prefetchedLines =
      std::min(llvm::divideCeil(codeBytes, InstructionCacheLine), MaxPrefetchedLines);
  return {{
      {"group_segment_fixed_size", 0, kernel.ldsBytes},
      {"private_segment_fixed_size", 32, kernel.scratchBytes},
      {"kernarg_size", 64, kernargSegment(definition, kernel).bytes},
      {"user_sgpr_count", Rsrc2 + 1, inputs.userRegisterCount},
      {"user_sgpr_dispatch_ptr", Properties + 1, inputs.dispatchPointer},
      {"user_sgpr_queue_ptr", Properties + 2, inputs.queuePointer},
      {"user_sgpr_kernarg_segment_ptr", Properties + 3, inputs.kernargPointer},
      {"user_sgpr_dispatch_id", Properties + 4, inputs.dispatchId},
      {"wavefront_size32", Properties + 10, target.waveSize == 32},
      {"enable_private_segment", Rsrc2, kernel.scratchBytes != 0},
      {"system_sgpr_workgroup_id_x", Rsrc2 + 7, inputs.workGroupId[0]},
      {"system_sgpr_workgroup_id_y", Rsrc2 + 8, inputs.workGroupId[1]},
      {"system_sgpr_workgroup_id_z", Rsrc2 + 9, inputs.workGroupId[2]},
      {"system_vgpr_workitem_id", Rsrc2 + 11, inputs.lastWorkItemAxis},
      {"next_free_vgpr", ir::None, kernel.vectorRegisters},
      {nullptr, Rsrc1, vectorRegisterBlocks(kernel.vectorRegisters, target)},
      {"next_free_sgpr", ir::None, kernel.scalarRegisters},
      {"reserve_vcc", ir::None, kernel.usesVcc},
      {"float_denorm_mode_32", Rsrc1 + 16, denormalMode(floatMode.flushF32)},
      {"float_denorm_mode_16_64", Rsrc1 + 18, denormalMode(floatMode.flushF16F64)},
      {"dx10_clamp", Rsrc1 + 21, 1},
      {"ieee_mode", Rsrc1 + 23, 1},
      {"workgroup_processor_mode", Rsrc1 + 29, !target.has(isa::Feature::CuMode)},
      {"memory_ordered", Rsrc1 + 30, 1},
      {"forward_progress", Rsrc1 + 31, 1},
      {"inst_pref_size", Rsrc3 + 4, prefetchedLines},
  }};
}

} // namespace lathe::object
