// The two passes that apply rules to the IR.
#pragma once

namespace lathe::ir {
class Function;
} // namespace lathe::ir

namespace lathe::opt {

struct PassContext;

/// Folds constants, applies rules/combine and erases what that leaves unused. Edges stay.
void combine(ir::Function &function, const PassContext &context);

/// Applies rules/expand until only operations that rules/select covers remain. It takes scalar
/// arithmetic of at most 64 bits, and needs `context.target`. An frem becomes a loop.
void expand(ir::Function &function, const PassContext &context);

} // namespace lathe::opt
