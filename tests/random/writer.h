// Writes the body of a function as LLVM IR text.
#pragma once

#include <llvm/Support/MathExtras.h>

#include <concepts>
#include <string>

namespace lathe::random {

struct Type {
  enum class Kind : uint8_t { Integer, Half, BFloat, Float, Double, Pointer };

  Kind kind = Kind::Integer;
  /// Of one lane. For a pointer, the address space.
  unsigned bits = 32;
  /// 1 for a scalar.
  unsigned lanes = 1;

  static constexpr Type integer(unsigned bits) { return {Kind::Integer, bits}; }
  static constexpr Type pointer(unsigned space) { return {Kind::Pointer, space}; }

  bool operator==(const Type &) const = default;
  bool isInteger() const { return kind == Kind::Integer; }
  bool isVector() const { return lanes > 1; }
  Type withLanes(unsigned count) const { return {kind, bits, count}; }
  Type scalar() const { return withLanes(1); }
  Type asInteger() const { return {Kind::Integer, bits, lanes}; }
  Type asCondition() const { return {Kind::Integer, 1, lanes}; }
  unsigned bytes() const { return llvm::divideCeil(bits * lanes, 8); }
  std::string text() const;
};

inline constexpr Type I1 = Type::integer(1);
inline constexpr Type I8 = Type::integer(8);
inline constexpr Type I16 = Type::integer(16);
inline constexpr Type I32 = Type::integer(32);
inline constexpr Type I64 = Type::integer(64);
inline constexpr Type Half = {Type::Kind::Half, 16};
inline constexpr Type BFloat = {Type::Kind::BFloat, 16};
inline constexpr Type Float = {Type::Kind::Float, 32};
inline constexpr Type Double = {Type::Kind::Double, 64};

struct Value {
  Type type;
  std::string name;
};

/// `literal` in each lane.
Value splat(Type type, const std::string &literal);
Value integer(Type type, int64_t number);

/// What takes the place of a `$` in a pattern. A value is written with its type.
struct Piece {
  // NOLINTBEGIN(google-explicit-constructor)
  Piece(std::string text) : text(std::move(text)) {}
  Piece(const char *text) : text(text) {}
  Piece(std::integral auto number) : text(std::to_string(number)) {}
  Piece(Type type) : text(type.text()) {}
  Piece(const Value &value) : text(value.type.text() + ' ' + value.name) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
};

/// A braced list is evaluated in order, so a seed gives the same kernel with every C++ compiler.
using Pieces = std::initializer_list<Piece>;

std::string fill(std::string_view pattern, Pieces pieces);

class Writer {
public:
  void line(std::string_view pattern, Pieces pieces = {});
  /// An instruction with a result; gives its name.
  std::string named(std::string_view pattern, Pieces pieces);
  Value make(Type type, std::string_view pattern, Pieces pieces);
  /// `operation` may have flags, as in "add nuw".
  Value binary(const std::string &operation, const Value &left, const Value &right);
  Value withConstant(const std::string &operation, const Value &left, int64_t right);
  /// `operation` has the predicate, as in "icmp eq".
  Value compare(const std::string &operation, const Value &left, const Value &right);
  Value select(const Value &condition, const Value &ifTrue, const Value &ifFalse);
  Value cast(const std::string &operation, const Value &value, Type to);
  /// Calls `llvm.name`. The parser declares it, and adds the types to its name.
  Value intrinsic(Type type, const std::string &name, Pieces arguments);
  Value offset(const Value &pointer, const Value &bytes);

  /// An alloca in the entry block.
  Value allocate(const Piece &type, unsigned alignment = 16);
  Value load(Type type, const Value &pointer);
  void store(const Value &value, const Value &pointer);

  std::string newLabel();
  void startBlock(const std::string &label);
  void jump(const std::string &label);
  void branch(const Value &condition, const std::string &ifTrue, const std::string &ifFalse);

  std::string text() const { return allocas + instructions; }

private:
  std::string allocas;
  std::string instructions;
  unsigned names = 0;
};

} // namespace lathe::random
