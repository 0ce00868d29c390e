// Takes a module's functions through the pipeline, callees first.
//
// A function with several callers is optimized once, before it is inlined. One with a single caller
// is inlined as it is, and optimized there.
#include "opt/call_graph.h"
#include "opt/parallel.h"
#include "opt/pipeline.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace lathe::opt {
namespace {

using namespace ir;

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
