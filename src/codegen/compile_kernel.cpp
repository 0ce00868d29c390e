#include "codegen/compile_kernel.h"

#include "codegen/gcn/finish/finish.h"
#include "codegen/gcn/half_loads.h"
#include "codegen/gcn/schedule/schedule.h"
#include "codegen/gcn/select/addresses.h"
#include "codegen/gcn/select/select.h"
#include "codegen/gcn/verify/verify.h"
#include "codegen/lower/lower.h"
#include "ir/failure.h"
#include "opt/passes.h"
#include "opt/rewrite.h"

#include <llvm/ADT/ScopeExit.h>

namespace lathe::codegen {
namespace {

/// The most scratch that a descriptor can ask for, for a whole wave.
uint64_t maxScratchBytes(const isa::Target &target) {
  return (uint64_t{8} << 20) - (target.generation >= isa::Generation::Gfx11 ? 256 : 1024);
}

/// A limit that a function attribute may lower, but not below what one instruction needs.
unsigned requestedLimit(const ir::Definition &kernel, llvm::StringRef attribute, unsigned limit) {
  constexpr unsigned Least = 16;
  unsigned requested = 0;
  if (kernel.attribute(attribute).value_or("").getAsInteger(10, requested) || requested == 0)
    return limit;
  return std::min(std::max(requested, Least), limit);
}

gcn::RegisterLimits registerLimits(const ir::Definition &kernel, const isa::Target &target,
                                   const KernelInputs &inputs) {
  // All waves of a work-group must fit on its SIMDs at once.
  const unsigned simds = target.simdsForGroup();
  const unsigned waves = llvm::divideCeil(kernel.maxFlatGroupSize, target.waveSize * simds);
  return {.scalar = requestedLimit(kernel, "amdgpu-num-sgpr",
                                   gcn::allocatableScalarRegisters(target, inputs)),
          .vector = requestedLimit(kernel, "amdgpu-num-vgpr",
                                   gcn::vectorRegistersFor(target, std::max(waves, 1U)))};
}

class KernelCompiler {
public:
  KernelCompiler(const ir::Module &module, ir::Definition &kernel, const isa::Target &target,
                 const opt::PassContext &context)
      : module(module), kernel(kernel), function(kernel.body), target(target), context(context) {}

  llvm::Expected<CompiledKernel> run() {
    compiled.function = &kernel - module.functions.data();
    if (llvm::Error error = refuseUnsupported(module, kernel, context.limits.pieces))
      return error;
    if (llvm::Error error = lower())
      return error;
    if (llvm::Error error = generate())
      return error;
    return std::move(compiled);
  }

private:
  void pass(llvm::StringRef name, llvm::function_ref<void()> body) {
    context.run(name, kernel, body);
  }

  bool isRdna3() const { return target.generation >= isa::Generation::Gfx11; }

  /// For the stages that leave the IR as it is.
  template <typename Stage> auto stage(llvm::StringRef name, const Stage &body) {
    const auto start = context.recordTime ? std::chrono::steady_clock::now()
                                          : std::chrono::steady_clock::time_point();
    const llvm::scope_exit report([&] {
      if (context.recordTime)
        context.recordTime(name, std::chrono::steady_clock::now() - start);
    });
    return body();
  }

  llvm::Error verify(llvm::StringRef after, llvm::function_ref<llvm::Error()> check) {
    if (!context.verify)
      return llvm::Error::success();
    llvm::Error error = stage("verify", check);
    if (!error)
      return error;
    return failure::classify(std::move(error), failure::Internal,
                             "internal error in function '" + kernel.name + "' after the pass '" +
                                 after + "': ");
  }

  llvm::Error lower() {
    if (kernel.stage != ir::Stage::Kernel) {
      if (llvm::Error error = lowerShaderInputs(module, kernel, compiled.inputs))
        return error;
      pass("lower-kills", [&] { lowerKills(function, target); });
    }
    pass("lower-inputs", [&] {
      if (kernel.stage == ir::Stage::Kernel)
        markInvariantLoads(kernel);
      compiled.usesHiddenArguments = lowerKernelInputs(module, kernel, target);
      gatherArgumentLoads(module, function);
    });
    pass("expand-atomics", [&] { expandAtomics(function, target); });
    pass("lower-switches", [&] { lowerSwitches(function); });
    pass("scalarize", [&] { scalarize(function); });
    pass("split-unaligned", [&] { splitUnalignedAccesses(function, target); });
    llvm::Expected<MemoryLayout> layout = placeVariables(module, kernel, target);
    if (!layout)
      return layout.takeError();
    compiled.ldsBytes = layout->ldsBytes;
    compiled.usesDynamicLds = layout->usesDynamicLds;
    compiled.scratchBytes = layout->frameBytes;
    pass("lower-pointers", [&] {
      uint32_t upperHalf = 0;
      kernel.attribute("amdgpu-32bit-address-high-bits").value_or("0").getAsInteger(0, upperHalf);
      lowerPointers(function, upperHalf);
      provideApertures(module, kernel, target, compiled);
    });
    pass("split-wide-integers", [&] {
      reduceWideOperations(function);
      splitWideIntegers(function);
    });
    pass("expand", [&] { opt::expand(function, context); });
    if (const auto offsets = gcn::globalOffsets(target); context.level > 0 && offsets.second > 0)
      pass("shape-addresses", [&] { shapeAddresses(function, offsets.first, offsets.second); });
    pass("cse", [&] { opt::eliminateCommonSubexpressions(function); });
    pass("dce", [&] { opt::removeDeadCode(function); });
    if (context.level > 0 && isRdna3())
      pass("pack-halves", [&] {
        if (packHalves(function))
          opt::removeDeadCode(function);
      });
    pass("shape-control-flow", [&] {
      makeReducible(function);
      shapeControlFlow(function);
      if (context.level > 0)
        opt::hoistInvariants(function);
      if (makeDescriptorsUniform(function))
        shapeControlFlow(function);
    });
    return llvm::Error::success();
  }

  llvm::Error generate() {
    WaveFlow flow;
    pass("wave-flow", [&] { flow = planWaveFlow(function); });
    gcn::RegisterLimits limits = registerLimits(kernel, target, compiled.inputs);
    auto code = stage("select", [&] {
      return gcn::selectInstructions(module, kernel, flow, context, compiled.inputs);
    });
    if (!code)
      return code.takeError();
    if (llvm::any_of(flow.steps, [](const Step &step) { return step.join == Join::Marked; }))
      code->markRegister = isa::gcn::reg::FirstVector + --limits.vector;
    stage("machine-dce", [&] { gcn::removeDeadInstructions(*code); });
    if (context.level > 0 && isRdna3())
      stage("half-loads", [&] { gcn::joinHalfLoads(*code); });
    gcn::Liveness liveness = stage("liveness", [&] { return gcn::Liveness(*code); });
    if (context.level > 0)
      limits.expectedVector =
          stage("schedule", [&] { return gcn::schedule(*code, liveness, target, limits); });
    const std::vector<gcn::Operand> unallocated =
        context.verify ? code->operands : std::vector<gcn::Operand>();
    auto allocation = stage("allocate", [&] {
      return gcn::allocateRegisters(*code, std::move(liveness), target, limits);
    });
    if (!allocation)
      return module.error(kernel, ir::None, llvm::toString(allocation.takeError()));
    if (llvm::Error error = verify(
            "allocate", [&] { return gcn::verifyAllocation(*code, unallocated, *allocation); }))
      return error;
    const uint32_t frameBytes = compiled.scratchBytes;
    if (llvm::Error error = countSpills(*allocation))
      return error;

    gcn::Listing listing =
        stage("copies", [&] { return gcn::writeListing(*code, *allocation, target, frameBytes); });
    stage("prologue", [&] { gcn::addPrologue(listing, kernel.stage, target, compiled); });
    stage("branches", [&] { gcn::simplifyBranches(listing); });
    stage("shorten", [&] { gcn::shorten(listing, target); });
    stage("waits", [&] { gcn::insertWaits(listing, target); });

    if (context.level > 0 && isRdna3() && target.waveSize == 32)
      stage("dual-issue", [&] { gcn::pairInstructions(listing); });
    stage("hazards", [&] { gcn::avoidHazards(listing, target); });
    if (context.level > 0 && isRdna3())
      stage("hints", [&] { gcn::insertHints(listing, true); });
    stage("layout", [&] { gcn::layOut(listing, target, compiled); });
    return verify("layout", [&] { return gcn::verifyOperands(listing, target, limits.vector); });
  }

  llvm::Error countSpills(const gcn::Allocation &allocation) {
    compiled.scalarSpills = allocation.scalarSlots;
    compiled.vectorSpills = allocation.vectorSlots;
    const uint64_t bytes = compiled.scratchBytes + 4 * uint64_t{allocation.vectorSlots};
    const uint64_t limit = maxScratchBytes(target) / target.waveSize;
    compiled.scratchBytes = bytes;
    if (bytes <= limit)
      return llvm::Error::success();
    return failure::classify(module.error(kernel, ir::None,
                                          "each work-item needs more scratch than the " +
                                              llvm::Twine(limit) + " bytes that it can have"),
                             failure::BadInput);
  }

  const ir::Module &module;
  ir::Definition &kernel;
  ir::Function &function;
  const isa::Target &target;
  const opt::PassContext &context;
  CompiledKernel compiled;
};

} // namespace

llvm::Expected<CompiledKernel> compileKernel(const ir::Module &module, ir::Definition &kernel,
                                             const isa::Target &target,
                                             const opt::PassContext &context) {
  return KernelCompiler(module, kernel, target, context).run();
}

} // namespace lathe::codegen
