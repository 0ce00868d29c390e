// Each format lists its fields once, for both directions. Bits count through a whole 64-bit word.
#include "isa/r600/encoding.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lathe::isa::r600 {
namespace {

constexpr uint64_t bitsAt(uint64_t word, unsigned low, unsigned width) {
  return word >> low & llvm::maskTrailingOnes<uint64_t>(width);
}

struct Writer {
  uint64_t word = 0;

  template <typename Field> void operator()(unsigned low, unsigned /*width*/, const Field &field) {
    word |= static_cast<uint64_t>(field) << low;
  }
  void fixed(unsigned low, unsigned width, unsigned value) { (*this)(low, width, value); }
  void ignored(unsigned low, unsigned width, unsigned value) { (*this)(low, width, value); }
};

/// Clears the bits that it understands.
struct Reader {
  uint64_t word;

  template <typename Field> void operator()(unsigned low, unsigned width, Field &field) {
    field = static_cast<Field>(bitsAt(word, low, width));
    ignored(low, width, 0);
  }
  void fixed(unsigned low, unsigned /*width*/, unsigned value) { word ^= uint64_t{value} << low; }
  void ignored(unsigned low, unsigned width, unsigned /*value*/) {
    word ^= bitsAt(word, low, width) << low;
  }
};

template <typename Codec, typename Instruction>
void aluFields(Codec &codec, Instruction &alu, bool &isLast) {
  const OpcodeInfo &row = info(alu.opcode);
  constexpr unsigned SourceBits[] = {0, 13, 32};
  for (unsigned index = 0; index < std::max(row.sourceCount(), 2U); ++index) {
    auto &source = alu.allSources[index];
    codec(SourceBits[index], 9, source.select);
    codec(SourceBits[index] + 9, 1, source.relative);
    codec(SourceBits[index] + 10, 2, source.channel);
    codec(SourceBits[index] + 12, 1, source.negate);
  }
  codec(29, 2, alu.predication);
  codec(31, 1, isLast);
  if (row.hasThreeSources()) {
    codec.fixed(45, 5, row.number);
  } else {
    codec(32, 1, alu.allSources[0].absolute);
    codec(33, 1, alu.allSources[1].absolute);
    codec(34, 1, alu.updatesActive);
    codec(35, 1, alu.updatesPredicate);
    codec(36, 1, alu.writes);
    codec.fixed(39, 11, row.number);
  }
  codec(50, 3, alu.swizzle);
  codec(53, 7, alu.row);
  codec(60, 1, alu.relative);
  codec(61, 2, alu.channel);
}

/// The DATA_FORMAT of 1, 2, 4, 8 and 16 bytes.
constexpr uint8_t FetchFormats[] = {0x01, 0x05, 0x0d, 0x1d, 0x22};

template <typename Codec, typename Instruction>
void fetchFields(Codec &first, Codec &second, Instruction &fetch) {
  first.fixed(5, 2, 2); // No offset is added to the index.
  first(8, 8, fetch.buffer);
  first(16, 7, fetch.addressRow);
  first(24, 2, fetch.addressChannel);
  first.ignored(26, 6, fetch.bytes); // A hint for the cache.
  first(32, 7, fetch.row);
  for (unsigned channel = 0; channel < ChannelCount; ++channel)
    first(41 + 3 * channel, 3, fetch.words[channel]);
  first.fixed(54, 6, FetchFormats[llvm::Log2_32(fetch.bytes)]);
  first.fixed(60, 2, 1); // Integers.
  second(0, 16, fetch.offset);
  second.fixed(19, 1, 1); // A mega-fetch.
}

/// `lastIndex` is the length of the clause, less one.
template <typename Codec, typename Instruction>
void controlFields(Codec &codec, Instruction &control, unsigned &lastIndex) {
  const auto number = static_cast<unsigned>(control.op);
  codec.fixed(63, 1, 1); // Waits for the instructions before it.
  if (control.isAlu()) {
    codec(0, 22, control.address);
    for (unsigned index = 0; index < 2; ++index) {
      codec(30 + 2 * index, 2, control.windows[index].lineCount);
      codec(34 + 8 * index, 8, control.windows[index].firstLine);
    }
    codec(50, 7, lastIndex);
    codec.fixed(58, 4, number >> 4);
    return;
  }
  if (control.isStore()) {
    codec.fixed(4, 6, control.op == ControlOp::Store ? 2 : 17); // STORE_RAW or MSKOR.
    codec.fixed(13, 2, 1);                                      // An indexed write.
    codec(15, 7, control.dataRow);
    codec(23, 7, control.addressRow);
    codec(44, 4, control.channelMask);
  } else {
    codec(0, 24, control.address);
    codec(32, 3, control.popCount);
    codec(42, 6, lastIndex);
  }
  codec(53, 1, control.endsProgram);
  codec.fixed(54, 8, number);
}

void encodeClause(const Control &control, Code &code) {
  size_t next = control.address;
  for (const Fetch &fetch : control.fetches) {
    Writer first;
    Writer second;
    fetchFields(first, second, fetch);
    code.words[next++] = first.word;
    code.words[next++] = second.word;
  }
  for (const Bundle &bundle : control.bundles) {
    unsigned left = bundle.instructionCount();
    for (const std::optional<Alu> &alu : bundle.slots) {
      if (!alu)
        continue;
      Writer writer;
      bool isLast = --left == 0;
      aluFields(writer, *alu, isLast);
      code.words[next++] = writer.word;
    }
    for (const auto [index, literal] : llvm::enumerate(bundle.literals)) {
      code.words[next + index / 2] |= uint64_t{literal.bits} << 32 * (index % 2);
      if (literal.variable)
        code.relocations.push_back(
            {static_cast<uint32_t>(8 * next + 4 * index), *literal.variable});
    }
    next += (bundle.literals.size() + 1) / 2;
  }
}

llvm::Error notModelled(llvm::StringRef kind, uint64_t word) {
  return llvm::createStringError("the " + kind + " instruction 0x" + llvm::utohexstr(word, true) +
                                 " is not supported");
}

llvm::Expected<Alu> decodeAlu(uint64_t word, bool &isLast) {
  const bool hasThree = bitsAt(word, 47, 3) != 0;
  const uint64_t number = hasThree ? bitsAt(word, 45, 5) : bitsAt(word, 39, 11);
  const std::optional<Opcode> opcode = findOpcodeIf([&](const OpcodeInfo &row) {
    return row.number == number && row.hasThreeSources() == hasThree;
  });
  if (!opcode)
    return notModelled("ALU", word);
  Alu alu{.opcode = *opcode};
  Reader reader{word};
  aluFields(reader, alu, isLast);
  const auto isKnown = [](const Source &source) {
    return source.isRegister() || (!source.relative && source.select <= selects::PreviousTrans &&
                                   (source.isInWindow() || source.select >= selects::FirstInline));
  };
  if (reader.word != 0 || !llvm::all_of(alu.sources(), isKnown))
    return notModelled("ALU", word);
  return alu;
}

/// Takes a bundle off the front of `words`. Its instructions come in the order of their slots.
llvm::Expected<Bundle> decodeBundle(llvm::ArrayRef<uint64_t> &words) {
  const auto cutShort = [] { return llvm::createStringError("a clause ends inside a bundle"); };
  Bundle bundle;
  unsigned literalCount = 0;
  unsigned firstFree = 0;
  for (bool isLast = false; !isLast;) {
    if (words.empty())
      return cutShort();
    llvm::Expected<Alu> alu = decodeAlu(words.consume_front(), isLast);
    if (!alu)
      return alu.takeError();
    const OpcodeInfo &row = info(alu->opcode);
    const bool isTrans = row.unit == Unit::Trans || alu->channel < firstFree;
    // llc puts FLT_TO_INT in any slot, and Mesa only in a vector slot.
    const bool needsVector = row.unit == Unit::Vector && alu->opcode != Opcode::FLT_TO_INT;
    if (firstFree > Bundle::TransSlot || (isTrans && needsVector))
      return llvm::createStringError("a bundle has no slot for " + row.name);
    const unsigned slot = isTrans ? Bundle::TransSlot : alu->channel;
    bundle.slots[slot] = *alu;
    firstFree = slot + 1;
    for (const Source &source : alu->sources())
      if (source.select == selects::Literal)
        literalCount = std::max(literalCount, source.channel + 1U);
  }
  for (unsigned index = 0; index < literalCount; index += 2) {
    if (words.empty())
      return cutShort();
    const uint64_t pair = words.consume_front();
    bundle.literals.append({Literal{llvm::Lo_32(pair)}, Literal{llvm::Hi_32(pair)}});
  }
  if (!fitsReadPorts(bundle))
    return llvm::createStringError("a bundle reads more than its ports can deliver");
  return bundle;
}

llvm::Expected<Fetch> decodeFetch(llvm::ArrayRef<uint64_t> &words) {
  const uint64_t word = words.consume_front();
  Reader first{word};
  Reader second{words.consume_front()};
  const uint8_t *format = llvm::find(FetchFormats, bitsAt(word, 54, 6));
  if (format == std::end(FetchFormats))
    return notModelled("fetch", word);
  Fetch fetch{.bytes = static_cast<uint8_t>(1U << (format - FetchFormats))};
  fetchFields(first, second, fetch);
  const auto isFetched = [&](uint8_t index) {
    return index == Fetch::Masked || 4 * index < fetch.bytes;
  };
  if (first.word != 0 || second.word != 0 || !llvm::all_of(fetch.words, isFetched) ||
      fetch.buffer < Buffer::Global || fetch.buffer > Buffer::Arguments)
    return notModelled("fetch", word);
  return fetch;
}

llvm::Error decodeControl(llvm::ArrayRef<uint64_t> words, uint64_t word, Control &control) {
  const uint64_t number = bitsAt(word, 54, 8);
  control.op = static_cast<ControlOp>(number >= 0x80 ? number & 0xf0 : number);
  Reader reader{word};
  unsigned lastIndex = 0;
  controlFields(reader, control, lastIndex);
  if (reader.word != 0 || nameOf(control.op).empty())
    return notModelled("control", word);
  if (!control.isAlu() && control.op != ControlOp::Fetch)
    return llvm::Error::success();

  const unsigned size = (lastIndex + 1) * (control.isAlu() ? 1 : 2);
  if (control.address + size > words.size())
    return llvm::createStringError("its clause lies outside the kernel");
  if (!control.isAlu() && (control.address % 2 != 0 || lastIndex >= Control::MaxFetches))
    return llvm::createStringError("its clause of fetches is not aligned, or too long");
  for (llvm::ArrayRef<uint64_t> clause = words.slice(control.address, size); !clause.empty();)
    if (llvm::Error error = control.isAlu()
                                ? decodeBundle(clause).moveInto(control.bundles.emplace_back())
                                : decodeFetch(clause).moveInto(control.fetches.emplace_back()))
      return error;
  return llvm::Error::success();
}

} // namespace

void placeClauses(llvm::MutableArrayRef<Control> program) {
  uint32_t next = llvm::alignTo(program.size(), 2);
  for (const bool placesAlu : {false, true})
    for (Control &control : program)
      if (placesAlu ? control.isAlu() : control.op == ControlOp::Fetch)
        control.address = std::exchange(next, next + control.clauseSize());
}

Code encode(llvm::ArrayRef<Control> program) {
  Code code;
  size_t size = llvm::alignTo(program.size(), 2);
  for (const Control &control : program)
    size += control.clauseSize();
  code.words.resize(size);
  for (const auto [index, control] : llvm::enumerate(program)) {
    const unsigned length = control.isAlu() ? control.clauseSize() : control.fetches.size();
    unsigned lastIndex = std::max(length, 1U) - 1;
    Writer writer;
    controlFields(writer, control, lastIndex);
    code.words[index] = writer.word;
    encodeClause(control, code);
  }
  return code;
}

llvm::Expected<std::vector<Control>> decode(llvm::ArrayRef<uint64_t> words) {
  std::vector<Control> program;
  for (const auto [index, word] : llvm::enumerate(words)) {
    if (llvm::Error error = decodeControl(words, word, program.emplace_back()))
      return llvm::createStringError("at @" + llvm::Twine(index) + ": " +
                                     llvm::toString(std::move(error)));
    if (program.back().endsProgram && program.back().op == ControlOp::Nop)
      return program;
  }
  return llvm::createStringError("the program has no CF_END");
}

} // namespace lathe::isa::r600
