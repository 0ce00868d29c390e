// Helper functions and the calls to them: inlined or not, recursive, and through pointers.
#include "body.h"

namespace lathe::random {
namespace {

/// The first is an i32, whose two low bits bound the recursion.
std::vector<Type> chooseParameters(Body &body, std::optional<Type> region) {
  std::vector<Type> parameters = {I32};
  // Many of them do not all fit in registers.
  for (unsigned count = body.choices.between(1, body.choices.percent(15) ? 40 : 3); count > 0;
       --count)
    parameters.push_back(body.anyType());
  if (region)
    parameters.push_back(*region);
  return parameters;
}

Value regionOfType(Body &body, Type pointer) {
  if (pointer.bits == space::Flat)
    return body.cast("addrspacecast", body.choices.among(body.regions), pointer);
  return *llvm::find_if(body.regions, [&](const Value &region) { return region.type == pointer; });
}

void callWith(Body &body, const Helper &helper, const std::string &callee, const Value &first) {
  std::string arguments = fill("$, $", {body.inputs.front(), first});
  for (const Type type : llvm::drop_begin(helper.parameters))
    arguments += fill(", $", {type.kind == Type::Kind::Pointer ? regionOfType(body, type)
                                                               : expression(body, type, 1)});
  const std::string both = fill("{$, i8}", {helper.result});
  if (!helper.returnsStruct)
    return observe(body,
                   body.make(helper.result, "call $ $($)", {helper.result, callee, arguments}));
  const std::string result = body.named("call $ $($)", {both, callee, arguments});
  observe(body, body.make(helper.result, "extractvalue $ $, 0", {both, result}));
  observe(body, body.make(I8, "extractvalue $ $, 1", {both, result}));
}

void recurse(Body &body, const Helper &helper, const std::string &name) {
  const Value depth = body.withConstant("and", {I32, "%p0"}, 3);
  const std::string deeper = body.newLabel();
  const std::string end = body.newLabel();
  body.branch(body.compare("icmp ugt", depth, integer(I32, 1)), deeper, end);
  body.startBlock(deeper);
  callWith(body, helper, name, body.withConstant("sub", depth, 1));
  body.jump(end);
  body.startBlock(end);
}

std::string takeParameters(Body &body, const Helper &helper) {
  body.inputs = {{Type::pointer(space::Global), "%input"},
                 {Type::pointer(space::Constant), "@table"}};
  std::string list = Piece(body.inputs.front()).text;
  for (const auto [index, type] : llvm::enumerate(helper.parameters)) {
    const Value parameter{type, fill("%p$", {index})};
    list += fill(", $", {parameter});
    if (type.kind == Type::Kind::Pointer)
      body.regions.push_back(parameter);
    else
      body.readOnly.push_back(body.define(parameter));
  }
  // A real call must hand these on.
  for (const char *id : {"tidig.x", "tidig.y", "tgid.x"})
    if (body.choices.percent(25))
      body.readOnly.push_back(body.define(body.intrinsic(I32, fill("r600.read.$", {id}), {})));
  return list;
}

std::string define(Plan &plan, const Helper &helper, const std::string &name) {
  Body body(plan);
  body.company = Company::Unknown;
  body.isKernel = false;
  body.loopDepth = 2;
  const std::string parameters = takeParameters(body, helper);
  const bool mayBeReal = body.has(Feature::RealCalls);
  defineVariables(body, mayBeReal && body.choices.percent(15) ? 50 : 3);
  if (mayBeReal && body.choices.percent(25))
    body.choices.part([&] { recurse(body, helper, name); });
  statementsWithExit(body, body.choices.between(1, 6), body.has(Feature::Jumps));
  for (const std::vector<Variable> &values : {body.readOnly, body.variables})
    for (const Variable &variable : values)
      body.choices.part([&] { observe(body, body.read(variable)); });

  const Value result = convert(body, body.read(body.variables.front()), helper.result);
  std::string type = helper.result.text();
  std::string returned = result.name;
  if (helper.returnsStruct) {
    type = fill("{$, i8}", {type});
    const std::string half = body.named("insertvalue $ poison, $, 0", {type, result});
    returned = body.named("insertvalue $ $, $, 1", {type, half, expression(body, I8, 1)});
  }
  body.line("ret $ $", {type, returned});
  return fill("define internal $ $($) ${\n$}\n",
              {type, name, parameters, mayBeReal && body.choices.percent(80) ? "noinline " : "",
               body.text()});
}

} // namespace

Helper writeHelper(Body &kernel, std::optional<Type> region) {
  Helper helper{.result = kernel.anyType(),
                .returnsStruct = kernel.choices.percent(25),
                .parameters = chooseParameters(kernel, region)};
  const bool hasTwin = kernel.has(Feature::RealCalls) && kernel.choices.percent(30);
  for (unsigned index = 0; index < (hasTwin ? 2 : 1); ++index) {
    helper.names.push_back(fill("@helper$.$", {kernel.plan.helpers.size(), index}));
    helper.definitions += define(kernel.plan, helper, helper.names.back());
  }
  return helper;
}

void call(Body &body) {
  Helper &helper = body.plan.helpers[body.choices.below(body.plan.helpers.size())];
  helper.isCalled = true;
  Value callee{Type::pointer(space::Flat), helper.names.front()};
  if (helper.names.size() > 1)
    body.choices.part(
        [&] { callee = body.select(condition(body), callee, {callee.type, helper.names.back()}); });
  callWith(body, helper, callee.name, expression(body, I32, 1));
}

} // namespace lathe::random
