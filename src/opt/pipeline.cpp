// The order of the IR passes.
#include "opt/call_graph.h"
#include "opt/passes.h"

namespace lathe::opt {

using namespace ir;

llvm::Error optimizeModule(Module &module, const PassContext &context) {
  const CallGraph graph = breakRecursion(module);
  std::vector<Definition> roots;
  std::vector<uint32_t> rootIndices;
  for (uint32_t index = 0; index < module.functions.size(); ++index) {
    Definition &definition = module.functions[index];
    if (!definition.isKernel && graph.callSites[index] != 0)
      continue;
    Function &body = definition.body;
    if (graph.makesCalls[index])
      if (llvm::Error error = inlineCalls(module, definition))
        return error;
    context.run("split-aggregates", definition, [&] { splitAggregates(module, body); });
    context.run("expand-memory", definition, [&] { expandMemoryIntrinsics(body); });
    context.run("simplifycfg", definition, [&] { simplifyControlFlow(body); });
    context.run("cse", definition, [&] { eliminateCommonSubexpressions(body); });
    context.run("dce", definition, [&] { removeDeadCode(body); });
    rootIndices.push_back(index);
  }
  for (const uint32_t index : rootIndices)
    roots.push_back(std::move(module.functions[index]));
  module.functions = std::move(roots);
  return llvm::Error::success();
}

} // namespace lathe::opt
