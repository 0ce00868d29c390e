// Sets of scalar types, and their spelling.
#include "rules/type_set.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace lathe::rules {
namespace {

constexpr ir::Type FloatTypes[] = {ir::F16, ir::BF16, ir::F32, ir::F64};

std::optional<unsigned> widthNamed(llvm::StringRef name) {
  unsigned width = 0;
  if (!name.consume_front("i") || name.getAsInteger(10, width) || width == 0 ||
      width > TypeSet::WidestNamed)
    return std::nullopt;
  return width;
}

} // namespace

std::string nameOf(ir::Type type) {
  switch (type.kind) {
  case ir::TypeKind::Half:
    return "half";
  case ir::TypeKind::BFloat:
    return "bfloat";
  case ir::TypeKind::Float:
    return "float";
  case ir::TypeKind::Double:
    return "double";
  case ir::TypeKind::Pointer:
    return "ptr";
  default:
    return "i" + std::to_string(type.bits);
  }
}

TypeSet TypeSet::of(ir::Type type) {
  TypeSet set;
  if (type.isInteger())
    set.widths.set(std::min(type.bits, WidestNamed + 1));
  else
    set.kinds = 1 << static_cast<unsigned>(type.kind);
  return set;
}

TypeSet TypeSet::integers(unsigned narrowest, unsigned widest) {
  TypeSet set;
  for (unsigned width = narrowest; width <= widest; ++width)
    set.widths.set(width);
  return set;
}

TypeSet TypeSet::floats() {
  TypeSet set;
  for (const ir::Type type : FloatTypes)
    set = set | of(type);
  return set;
}

TypeSet TypeSet::pointers() {
  return of(ir::Type::pointer(ir::space::Global, 64));
}

std::optional<TypeSet> TypeSet::named(llvm::StringRef name) {
  if (name == "int")
    return integers();
  if (name == "fp")
    return floats();
  if (name == "ptr")
    return pointers();
  for (const ir::Type type : FloatTypes)
    if (name == nameOf(type))
      return of(type);

  const auto [first, last] = name.split("..");
  const auto narrowest = widthNamed(first);
  if (narrowest && name.ends_with("..") && last.empty())
    return integers(*narrowest);
  const auto widest = last.empty() ? narrowest : widthNamed(last);
  if (!narrowest || !widest || *narrowest > *widest)
    return std::nullopt;
  return integers(*narrowest, *widest);
}

std::optional<ir::Type> TypeSet::single() const {
  if (widths.count() + std::popcount(kinds) != 1 || widths.test(WidestNamed + 1))
    return std::nullopt;
  for (const ir::Type type : FloatTypes)
    if (has(type.kind))
      return type;
  if (widths.none())
    return std::nullopt;
  return ir::Type::integer(widthRanges().front().first);
}

llvm::SmallVector<std::pair<unsigned, unsigned>, 2> TypeSet::widthRanges() const {
  llvm::SmallVector<std::pair<unsigned, unsigned>, 2> ranges;
  for (unsigned width = 1; width < widths.size(); ++width) {
    if (!widths.test(width))
      continue;
    if (widths.test(width - 1))
      ranges.back().second = width;
    else
      ranges.emplace_back(width, width);
  }
  return ranges;
}

std::string TypeSet::str() const {
  std::vector<std::string> parts;
  for (const auto &[first, last] : widthRanges()) {
    const std::string narrowest = nameOf(ir::Type::integer(first));
    if (last > WidestNamed)
      parts.push_back(first == 1 ? "int" : narrowest + "..");
    else
      parts.push_back(first == last ? narrowest
                                    : narrowest + ".." + nameOf(ir::Type::integer(last)));
  }
  for (const ir::Type type : FloatTypes)
    if (has(type.kind))
      parts.push_back(nameOf(type));
  if (has(ir::TypeKind::Pointer))
    parts.emplace_back("ptr");
  return llvm::join(parts, "|");
}

} // namespace lathe::rules
