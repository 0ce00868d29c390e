// Loads, stores and block copies in the input and in a work-item's own regions.
#include "body.h"

namespace lathe::random {
namespace {

struct Place {
  Value pointer;
  unsigned alignment;
};

/// Memory is read as another type than it was written, so a type must have no padding bits.
Type storable(Body &body, Type wanted) {
  if (wanted.bits % 8 == 0 && wanted.bytes() <= AccessBytes)
    return wanted;
  return body.choices.among({I8, I16, I32, I64});
}

/// Less than `range` bytes after `base`, which is aligned to 16.
Place placeAfter(Body &body, const Value &base, unsigned range, unsigned bytes) {
  unsigned alignment = std::min(llvm::bit_ceil(bytes), 16U);
  if (body.has(Feature::UnderAligned) && body.choices.percent(50))
    alignment = 1U << body.choices.below(5);
  const unsigned mask = (range - 1) & -alignment;
  if (body.choices.percent(45))
    return {body.offset(base, integer(I32, body.choices.bits() & mask)), alignment};

  // A variable part and a constant one. Either may be negative, if the other makes up for it.
  const unsigned variableMask = mask & mask >> 1;
  const int64_t bias = body.choices.among({0, 0, 0, 16, -16, 4096, -8192});
  const Type index = body.choices.among({I32, I64});
  const Value number = body.cast("zext", smallNumber(body, variableMask / alignment), index);
  const Value scaled = body.withConstant("mul nuw nsw", number, alignment);
  const Value moved = body.make(base.type, "getelementptr i8, $, $",
                                {base, body.withConstant("sub nsw", scaled, bias)});
  const int64_t rest = bias + static_cast<int64_t>(body.choices.bits() & mask & ~variableMask);
  return {body.make(base.type, "getelementptr i8, $, i32 $", {moved, rest}), alignment};
}

Value regionFor(Body &body, Type pointer) {
  std::vector<Value> candidates;
  for (const Value &region : body.regions)
    if (region.type == pointer || pointer.bits == space::Flat)
      candidates.push_back(region);
  const Value region = body.choices.among(candidates);
  const Value moved = body.offset(region, integer(I32, body.choices.among({0, 16, 32})));
  return body.cast("addrspacecast", moved, pointer);
}

Place placeInRegion(Body &body, unsigned bytes) {
  const Value base = body.choices.percent(40) ? body.read(body.choices.among(body.pointers))
                                              : body.choices.among(body.regions);
  return placeAfter(body, base, AccessBytes, bytes);
}

Place placeInInput(Body &body, unsigned bytes) {
  return placeAfter(body, body.choices.among(body.inputs), InputBytes / 2, bytes);
}

const char *volatility(Body &body) {
  return body.choices.percent(8) ? "volatile " : "";
}

Value loadFrom(Body &body, const Place &place, Type type) {
  return body.make(type, "load $$, $, align $",
                   {volatility(body), type, place.pointer, place.alignment});
}

void storeValue(Body &body) {
  const Type type = storable(body, body.anyType());
  const Value value = settleNaN(body, expression(body, type, 1));
  const Place place = placeInRegion(body, type.bytes());
  body.line("store $$, $, align $", {volatility(body), value, place.pointer, place.alignment});
}

/// Neighbouring accesses, which the compiler may merge.
void copyElements(Body &body) {
  const Type type = body.choices.among({I8, I16, I32, I32, I64});
  const Place from = placeInRegion(body, AccessBytes);
  const Place to = placeInRegion(body, AccessBytes);
  const auto element = [&](const Place &start) {
    const unsigned offset = body.choices.below(4) * type.bytes();
    return Place{body.offset(start.pointer, integer(I32, offset)),
                 static_cast<unsigned>(llvm::MinAlign(start.alignment, offset))};
  };
  std::vector<Value> values;
  for (unsigned count = body.choices.between(2, 6); count > 0; --count)
    body.choices.part([&] {
      values.push_back(loadFrom(body, element(from), type));
      const Place target = element(to);
      body.line("store $, $, align $",
                {body.choices.among(values), target.pointer, target.alignment});
    });
}

void changeBlock(Body &body) {
  const Value bytes = body.choices.percent(70) ? integer(I32, body.choices.below(AccessBytes + 1))
                                               : smallNumber(body, 15);
  const auto argument = [](const Place &place) {
    return fill("$ align $ $", {place.pointer.type, place.alignment, place.pointer.name});
  };
  const std::string to = argument(placeInRegion(body, 4));
  const unsigned kind = body.choices.below(3);
  if (kind == 0)
    body.line("call void @llvm.memset($, $, $, i1 false)", {to, expression(body, I8, 0), bytes});
  else
    body.line("call void @llvm.$($, $, $, i1 false)",
              {kind == 1 ? "memcpy" : "memmove", to,
               argument(kind == 1 ? placeInInput(body, 4) : placeInRegion(body, 4)), bytes});
}

void movePointer(Body &body) {
  const Variable pointer = body.choices.among(body.pointers);
  Value moved = regionFor(body, pointer.type);
  if (body.choices.percent(15)) {
    const bool isNarrow = pointer.type.bits == space::Local || pointer.type.bits == space::Private;
    moved = body.cast("inttoptr", body.cast("ptrtoint", moved, isNarrow ? I32 : I64), moved.type);
  } else if (body.choices.percent(15)) {
    const Type pair = moved.type.withLanes(2);
    const Value first = body.make(pair, "insertelement $ poison, $, i32 0", {pair, moved});
    const Value both = body.make(pair, "insertelement $, $, i32 1", {first, body.read(pointer)});
    moved = body.make(moved.type, "extractelement $, $", {both, smallNumber(body, 1)});
  }
  if (body.choices.percent(50))
    moved = body.make(pointer.type, "select $, $, $", {condition(body), moved, body.read(pointer)});
  body.store(moved, pointer.slot);
}

void inspectPointer(Body &body) {
  const Value pointer = body.read(body.choices.among(body.pointers));
  if (pointer.type.bits == space::Flat && body.choices.percent(50)) {
    const char *test = body.choices.among({"amdgcn.is.shared", "amdgcn.is.private"});
    observe(body, body.intrinsic(I1, test, {pointer}));
    return;
  }
  observe(body, body.compare("icmp eq", pointer, regionFor(body, pointer.type)));
}

} // namespace

Value readInput(Body &body, Type type) {
  const Type stored = storable(body, type);
  return convert(body, loadFrom(body, placeInInput(body, stored.bytes()), stored), type);
}

Value readMemory(Body &body, Type type) {
  if (body.regions.empty())
    return readInput(body, type);
  const Type stored = storable(body, type);
  return convert(body, loadFrom(body, placeInRegion(body, stored.bytes()), stored), type);
}

void writeMemory(Body &body) {
  const bool hasPoison = body.has(Feature::Promises) && body.has(Feature::Private);
  choose<void(Body &)>(body.choices, {{10, storeValue},
                                      {2, copyElements},
                                      {2, changeBlock},
                                      {4, movePointer},
                                      {onlyIf(hasPoison, 5), usePartialVector},
                                      {1, inspectPointer}})(body);
}

void walkArrays(Body &body, const Value &index) {
  const Type type = body.choices.among({I8, I16, I32, I32});
  const Type wide = body.choices.among({I32, I64});
  const auto element = [&](const Value &base) {
    const int64_t step = body.choices.among({1, 1, 2, -1});
    const Value scaled = body.withConstant("mul nsw", index, step);
    Value moved = body.withConstant("add nsw", scaled, body.choices.below(4) + (step < 0 ? 7 : 0));
    if (body.choices.percent(30))
      moved = body.binary("add nuw nsw", moved, smallNumber(body, 3));
    const Value extended =
        body.cast(body.choices.among({"sext", "zext", "zext nneg"}), moved, wide);
    return Place{body.make(base.type, "getelementptr inbounds $, $, $", {type, base, extended}),
                 type.bytes()};
  };
  for (unsigned count = body.choices.between(1, 3); count > 0; --count)
    body.choices.part([&] {
      const bool readsInput = body.regions.empty() || body.choices.percent(50);
      const Value value = loadFrom(
          body, element(body.choices.among(readsInput ? body.inputs : body.regions)), type);
      if (body.regions.empty() || body.choices.percent(50))
        return observe(body, value);
      const Place to = element(body.choices.among(body.regions));
      body.line("store $, $, align $",
                {body.withConstant("add", value, 3), to.pointer, to.alignment});
    });
}

void copyMemory(Body &body, const Value &to, const Value &from, unsigned bytes) {
  body.line("call void @llvm.memcpy($ align 16 $, $ align 16 $, i32 $, i1 false)",
            {to.type, to.name, from.type, from.name, bytes});
}

void definePointers(Body &body) {
  for (unsigned count = 0; count < 3 && !body.regions.empty(); ++count) {
    const bool isFlat = body.has(Feature::Flat) && body.choices.percent(70);
    const Type type = isFlat ? Type::pointer(space::Flat) : body.choices.among(body.regions).type;
    body.pointers.push_back(body.define(regionFor(body, type)));
  }
}

} // namespace lathe::random
