// A set of scalar types: what a type variable of a rule may stand for.
#pragma once

#include "ir/type.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <bitset>
#include <optional>
#include <string>

namespace lathe::rules {

struct TypeSet {
  /// Rules name widths up to this one. The bit after it stands for all wider integers.
  static constexpr unsigned WidestNamed = 128;

  std::bitset<WidestNamed + 2> widths;
  /// One bit for each ir::TypeKind from Half to Pointer.
  uint8_t kinds = 0;

  static TypeSet of(ir::Type type);
  static TypeSet integers(unsigned narrowest = 1, unsigned widest = WidestNamed + 1);
  static TypeSet floats();
  static TypeSet pointers();
  static TypeSet all() { return integers() | floats() | pointers(); }
  /// Reads one name or range: `i32`, `i2..i31`, `i2..`, `int`, `half`, `fp`, `ptr`.
  static std::optional<TypeSet> named(llvm::StringRef name);

  bool contains(ir::Type type) const { return !(*this & of(type)).empty(); }
  bool has(ir::TypeKind kind) const { return (kinds >> static_cast<unsigned>(kind) & 1) != 0; }
  bool empty() const { return widths.none() && kinds == 0; }
  /// The only member, if there is just one.
  std::optional<ir::Type> single() const;
  /// The runs of consecutive integer widths, each as its first and last.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 2> widthRanges() const;
  std::string str() const;

  TypeSet operator&(const TypeSet &other) const {
    return {widths & other.widths, static_cast<uint8_t>(kinds & other.kinds)};
  }
  TypeSet operator|(const TypeSet &other) const {
    return {widths | other.widths, static_cast<uint8_t>(kinds | other.kinds)};
  }
  bool operator==(const TypeSet &) const = default;
};

/// As rules and LLVM spell a scalar type.
std::string nameOf(ir::Type type);

} // namespace lathe::rules
