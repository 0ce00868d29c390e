// The order of the IR passes.
#include "opt/call_graph.h"
#include "opt/parallel.h"
#include "opt/passes.h"
#include "opt/rewrite.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace lathe::opt {
namespace {

using namespace ir;

/// Promoting one alloca can free another, whose address it held.
constexpr unsigned MaxPromotionRounds = 3;
/// Promoting an array can make the bounds of another loop known.
constexpr unsigned MaxUnrollRounds = 3;

class Pipeline {
public:
  Pipeline(const Module &module, Definition &definition, const PassContext &context)
      : module(module), definition(definition), function(definition.body), context(context) {}

  llvm::Error inlineCallees() {
    llvm::Error error = llvm::Error::success();
    const llvm::ErrorAsOutParameter unchecked(error);
    run("inline", [&] { error = inlineCalls(module, definition); });
    return error;
  }

  /// What the back end cannot do without.
  void prepareUnoptimized() {
    run("split-aggregates", [&] { splitAggregates(module, function); });
    run("expand-memory", [&] { expandMemoryIntrinsics(function); });
    // Device libraries guard code for other GPUs with constant variables.
    run("known-loads", [&] { return foldKnownLoads(module, definition); });
    tidyControlFlow();
    run("dce", [&] { removeDeadCode(function); });
  }

  /// Makes a function small and its values plain. That also serves a callee.
  void simplify() {
    run("split-aggregates", [&] { splitAggregates(module, function); });
    promote(Indexing::Constant);
    simplifyValues();
    simplifyBranches();
    for (unsigned round = 0; round < MaxUnrollRounds && context.level > 1; ++round) {
      if (!run("unroll", [&] { return unrollLoops(function, Unrolling::Full); }))
        break;
      const bool promoted = promote(Indexing::Constant);
      simplifyValues();
      simplifyBranches();
      if (!promoted)
        break;
    }
  }

  /// Fits a kernel's loops and memory accesses to the machine.
  void finish() {
    bool isStale = promote(Indexing::RunTime);
    isStale |= run("forward-loads", [&] { return forwardLoads(function); });
    if (shapeLoops(function)) {
      isStale |= run("rotate", [&] { return rotateLoops(function); });
      tidyControlFlow();
      hoist();
      if (context.level > 1)
        isStale |= run("unroll", [&] { return unrollLoops(function, Unrolling::Partial); });
    }
    if (isStale) {
      simplifyValues();
      simplifyBranches();
    }
    run("expand-memory", [&] { expandMemoryIntrinsics(function); });
    run("share-addresses", [&] { shareAddresses(function); });
    run("cse", [&] { eliminateCommonSubexpressions(function); });
    run("forward-loads", [&] { return forwardLoads(function); });
    run("dce", [&] { removeDeadCode(function); });
    hoist();
    run("merge-accesses", [&] { return mergeAccesses(module, definition); });
    run("dce", [&] { removeDeadCode(function); });
  }

private:
  /// Gives what the pass gives.
  template <typename Pass> std::invoke_result_t<Pass> run(llvm::StringRef name, Pass pass) {
    if constexpr (std::is_void_v<std::invoke_result_t<Pass>>) {
      context.run(name, definition, pass);
    } else {
      bool changed = false;
      context.run(name, definition, [&] { changed = pass(); });
      return changed;
    }
  }

  bool tidyControlFlow() {
    return run("simplifycfg", [&] { return simplifyControlFlow(function); });
  }

  bool promote(Indexing indexing) {
    for (unsigned round = 0; round < MaxPromotionRounds; ++round) {
      run("infer-address-spaces", [&] { return inferAddressSpaces(definition); });
      if (!run("sroa", [&] { return promoteAllocas(function, indexing); }))
        return round != 0;
      run("dce", [&] { removeDeadCode(function); });
    }
    return true;
  }

  void simplifyValues() {
    run("known-loads", [&] { return foldKnownLoads(module, definition); });
    tidyControlFlow();
    run("cse", [&] { eliminateCommonSubexpressions(function); });
    run("dce", [&] { removeDeadCode(function); });
    run("combine", [&] { combine(function, context); });
  }

  void simplifyBranches() {
    bool changed = tidyControlFlow();
    if (run("thread-jumps", [&] { return threadJumps(function); })) {
      tidyControlFlow();
      changed = true;
    }
    changed |= run("if-convert", [&] { return convertBranchesToSelects(function); });
    if (changed)
      simplifyValues();
  }

  void hoist() {
    run("hoist", [&] {
      if (shapeLoops(function))
        hoistInvariants(function);
    });
  }

  const Module &module;
  Definition &definition;
  Function &function;
  const PassContext &context;
};

/// The float mode of all of `roots`, if they agree.
std::optional<FloatMode> commonFloatMode(const Module &module, llvm::ArrayRef<uint32_t> roots) {
  const auto modeOf = [&](uint32_t index) { return module.functions[index].body.floatMode; };
  for (const uint32_t index : roots)
    if (modeOf(index).flushF32 != modeOf(roots[0]).flushF32 ||
        modeOf(index).flushF16F64 != modeOf(roots[0]).flushF16F64)
      return std::nullopt;
  return roots.empty() ? FloatMode() : modeOf(roots[0]);
}

} // namespace

llvm::Error optimizeModule(Module &module, const PassContext &context, unsigned threads) {
  const CallGraph graph = breakRecursion(module);
  const auto isRoot = [&](uint32_t index) {
    return module.functions[index].isKernel || graph.callSites[index] == 0;
  };
  const auto roots = llvm::filter_to_vector(llvm::seq<uint32_t>(module.functions.size()), isRoot);
  // A callee runs in its kernel's mode, so it is optimized alone only if there is but one.
  const std::optional<FloatMode> floatMode = commonFloatMode(module, roots);

  const auto optimize = [&](uint32_t index) -> llvm::Error {
    Definition &definition = module.functions[index];
    if (!isRoot(index)) {
      if (context.level == 0 || graph.callSites[index] == 1 || !floatMode)
        return llvm::Error::success();
      definition.body.floatMode = *floatMode;
    }
    Pipeline pipeline(module, definition, context);
    if (graph.makesCalls[index])
      if (llvm::Error error = pipeline.inlineCallees())
        return error;
    if (context.level == 0) {
      pipeline.prepareUnoptimized();
      return llvm::Error::success();
    }
    pipeline.simplify();
    if (isRoot(index))
      pipeline.finish();
    return llvm::Error::success();
  };
  // What nothing calls comes last. By then its callees are only read, so it can be done in
  // parallel.
  std::vector<uint32_t> uncalled;
  for (const uint32_t index : graph.calleesFirst) {
    if (graph.callSites[index] == 0)
      uncalled.push_back(index);
    else if (llvm::Error error = optimize(index))
      return error;
  }
  if (llvm::Error error = tryEachInParallel(uncalled.size(), threads,
                                            [&](size_t at) { return optimize(uncalled[at]); }))
    return error;

  std::vector<Definition> kept;
  kept.reserve(roots.size());
  for (const uint32_t index : roots)
    kept.push_back(std::move(module.functions[index]));
  module.functions = std::move(kept);
  return llvm::Error::success();
}

} // namespace lathe::opt
