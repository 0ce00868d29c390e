// Structs and arrays, as values and in private memory.
#include "body.h"

namespace lathe::random {
namespace {

std::string recordType(const Body &body) {
  const std::vector<Type> &types = body.memberTypes;
  return fill("{$, [4 x $], {$, $}}", {types[0], types[1], types[2], types[0]});
}

struct Member {
  Type type;
  /// As extractvalue takes them, and as getelementptr does.
  std::string indices;
  std::string steps;
};

Member anyMember(Body &body) {
  const std::vector<Type> &types = body.memberTypes;
  const unsigned index = body.choices.below(4);
  switch (body.choices.below(4)) {
  case 0:
    return {types[0], "0", "i32 0"};
  case 1:
    return {types[index % 2 == 0 ? 2 : 0], fill("2, $", {index % 2}),
            fill("i32 2, i32 $", {index % 2})};
  default:
    const Value step = body.choices.percent(40) ? smallNumber(body, 3) : integer(I32, index);
    return {types[1], fill("1, $", {index}), fill("i32 1, $", {step})};
  }
}

Value addressOf(Body &body, const Member &member) {
  const Value record = body.choices.among(body.records);
  return body.make(record.type, "getelementptr inbounds $, $, i32 0, $",
                   {recordType(body), record, member.steps});
}

/// Gives the type and the name.
std::string wholeRecord(Body &body) {
  const std::string type = recordType(body);
  const auto loadOne = [&] {
    return type + ' ' + body.named("load $, $, align 16", {type, body.choices.among(body.records)});
  };
  if (body.choices.percent(70))
    return loadOne();
  return type + ' ' + body.named("select $, $, $", {condition(body), loadOne(), loadOne()});
}

} // namespace

void defineRecords(Body &body) {
  body.memberTypes = {body.anyType(), body.anyType(), body.anyType()};
  for (Type &type : body.memberTypes)
    if (type.bytes() > 16)
      type = type.scalar();
  for (unsigned count = 0; count < 2; ++count) {
    body.records.push_back(body.allocate(recordType(body)));
    body.line("store $ zeroinitializer, $, align 16", {recordType(body), body.records.back()});
  }
}

/// A short array of one type, which the compiler may keep in registers.
void useArray(Body &body) {
  const Type type = body.anyType().scalar();
  const unsigned length = body.choices.among({2, 4, 8, 16});
  const std::string arrayType = fill("[$ x $]", {length, type});
  const Value array = body.allocate(arrayType);
  const auto element = [&] {
    const Value index = body.choices.percent(50) ? smallNumber(body, length - 1)
                                                 : integer(I32, body.choices.below(length));
    return body.make(array.type, "getelementptr inbounds $, $, i32 0, $",
                     {arrayType, array, index});
  };
  body.line("call void @llvm.lifetime.start($)", {array});
  body.line("store $ zeroinitializer, $", {arrayType, array});
  for (unsigned count = body.choices.between(2, 7); count > 0; --count)
    body.choices.part([&] {
      if (count > 1 && body.choices.percent(70))
        body.line("store $, $", {expression(body, type, 0), element()});
      else
        observe(body, body.make(type, "load $, $", {type, element()}));
    });
  body.line("call void @llvm.lifetime.end($)", {array});
}

Value readRecord(Body &body) {
  const Member member = anyMember(body);
  if (body.choices.percent(50))
    return body.make(member.type, "extractvalue $, $", {wholeRecord(body), member.indices});
  return body.make(member.type, "load $, $, align 1", {member.type, addressOf(body, member)});
}

void writeRecord(Body &body) {
  const Member member = anyMember(body);
  const Value value = expression(body, member.type, 1);
  if (body.choices.percent(50)) {
    body.line("store $, $, align 1", {value, addressOf(body, member)});
    return;
  }
  const std::string changed =
      body.named("insertvalue $, $, $", {wholeRecord(body), value, member.indices});
  body.line("store $ $, $, align 16",
            {recordType(body), changed, body.choices.among(body.records)});
}

} // namespace lathe::random
