#include "writer.h"

namespace lathe::random {

std::string Type::text() const {
  if (isVector())
    return fill("<$ x $>", {lanes, scalar()});
  switch (kind) {
  case Kind::Integer:
    return 'i' + std::to_string(bits);
  case Kind::Half:
    return "half";
  case Kind::BFloat:
    return "bfloat";
  case Kind::Float:
    return "float";
  case Kind::Double:
    return "double";
  case Kind::Pointer:
    break;
  }
  return bits == 0 ? "ptr" : fill("ptr addrspace($)", {bits});
}

Value splat(Type type, const std::string &literal) {
  return {type, type.isVector() ? fill("splat ($ $)", {type.scalar(), literal}) : literal};
}

Value integer(Type type, int64_t number) {
  return splat(type, std::to_string(llvm::SignExtend64(number, std::min(type.bits, 64U))));
}

std::string fill(std::string_view pattern, Pieces pieces) {
  std::string text;
  const Piece *next = pieces.begin();
  for (const char letter : pattern) {
    if (letter == '$')
      text += next++->text;
    else
      text += letter;
  }
  return text;
}

void Writer::line(std::string_view pattern, Pieces pieces) {
  instructions += "  " + fill(pattern, pieces) + '\n';
}

std::string Writer::named(std::string_view pattern, Pieces pieces) {
  std::string name = fill("%v$", {names++});
  line("$ = $", {name, fill(pattern, pieces)});
  return name;
}

Value Writer::make(Type type, std::string_view pattern, Pieces pieces) {
  return {type, named(pattern, pieces)};
}

Value Writer::binary(const std::string &operation, const Value &left, const Value &right) {
  return make(left.type, "$ $, $", {operation, left, right.name});
}

Value Writer::withConstant(const std::string &operation, const Value &left, int64_t right) {
  return binary(operation, left, integer(left.type, right));
}

Value Writer::compare(const std::string &operation, const Value &left, const Value &right) {
  return {left.type.asCondition(), binary(operation, left, right).name};
}

Value Writer::select(const Value &condition, const Value &ifTrue, const Value &ifFalse) {
  return make(ifTrue.type, "select $, $, $", {condition, ifTrue, ifFalse});
}

Value Writer::cast(const std::string &operation, const Value &value, Type to) {
  return value.type == to ? value : make(to, "$ $ to $", {operation, value, to});
}

Value Writer::intrinsic(Type type, const std::string &name, Pieces arguments) {
  std::string list;
  for (const Piece &argument : arguments)
    list += (list.empty() ? "" : ", ") + argument.text;
  return make(type, "call $ @llvm.$($)", {type, name, list});
}

Value Writer::offset(const Value &pointer, const Value &bytes) {
  return make(pointer.type, "getelementptr inbounds i8, $, $", {pointer, bytes});
}

Value Writer::allocate(const Piece &type, unsigned alignment) {
  const Value slot{Type::pointer(5), fill("%slot$", {names++})};
  allocas += fill("  $ = alloca $, align $, addrspace(5)\n", {slot.name, type, alignment});
  return slot;
}

Value Writer::load(Type type, const Value &pointer) {
  return make(type, "load $, $, align 4", {type, pointer});
}

void Writer::store(const Value &value, const Value &pointer) {
  line("store $, $, align 4", {value, pointer});
}

std::string Writer::newLabel() {
  return fill("b$", {names++});
}

void Writer::startBlock(const std::string &label) {
  instructions += label + ":\n";
}

void Writer::jump(const std::string &label) {
  line("br label %$", {label});
}

void Writer::branch(const Value &condition, const std::string &ifTrue, const std::string &ifFalse) {
  line("br $, label %$, label %$", {condition, ifTrue, ifFalse});
}

} // namespace lathe::random
