// The parts of the MessagePack and YAML writers that are not on the hot path.
#include "object/document_writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/YAMLParser.h>

namespace lathe::object {
namespace {

void insertBigEndian(llvm::SmallVectorImpl<char> &out, size_t at, uint32_t value, unsigned bytes) {
  out.insert(out.begin() + at, bytes, 0);
  for (unsigned index = 0; index < bytes; ++index)
    out[at + index] = static_cast<char>(value >> 8 * (bytes - 1 - index));
}

/// Whether both YAML and the assembler, which scans the text first, take it as a plain string.
bool isPlainWord(llvm::StringRef text) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '-'; };
  const bool readsAsFloat =
      text.starts_with_insensitive("inf") || text.starts_with_insensitive("nan");
  return !text.empty() && (llvm::isAlpha(text[0]) || text[0] == '_') &&
         llvm::all_of(text, isPlain) && !llvm::yaml::parseBool(text) && !readsAsFloat &&
         !text.equals_insensitive("null");
}

} // namespace

void MessagePackWriter::begin(bool isMap) {
  count();
  open.push_back({out.size(), isMap});
  out.push_back(0);
}

void MessagePackWriter::end() {
  const Container container = open.pop_back_val();
  const uint32_t size = container.isMap ? container.items / 2 : container.items;
  if (size < 16) {
    out[container.header] = static_cast<char>((container.isMap ? 0x80 : 0x90) | size);
    return;
  }
  const bool isLong = size > UINT16_MAX;
  out[container.header] = static_cast<char>((container.isMap ? 0xde : 0xdc) + isLong);
  insertBigEndian(out, container.header + 1, size, isLong ? 4 : 2);
}

void MessagePackWriter::appendSized(uint8_t tag, uint32_t value) {
  const unsigned step = (value > UINT8_MAX) + (value > UINT16_MAX);
  out.push_back(static_cast<char>(tag + step));
  insertBigEndian(out, out.size(), value, 1U << step);
}

void YamlWriter::startEntry(bool ofMap) {
  if (open.empty() || open.back().isMap != ofMap)
    return;
  const bool sharesLineWithDash = open.back().isEmpty && open.size() > 1 && !open.end()[-2].isMap;
  open.back().isEmpty = false;
  if (sharesLineWithDash) {
    out += ' ';
  } else {
    out += '\n';
    out.append(2 * (open.size() - 1), ' ');
  }
  if (!ofMap)
    out += '-';
}

void YamlWriter::begin(bool isMap) {
  startEntry(false);
  open.push_back({isMap});
}

void YamlWriter::end() {
  const Container container = open.pop_back_val();
  if (container.isEmpty)
    out += container.isMap ? " {}" : " []";
}

void YamlWriter::key(llvm::StringRef name) {
  startEntry(true);
  out += name;
  out += ':';
}

void YamlWriter::scalar(llvm::StringRef text) {
  startEntry(false);
  out += ' ';
  out += text;
}

void YamlWriter::string(llvm::StringRef text) {
  // Without the tag, LLVM reads even a quoted "1" as a number.
  if (isPlainWord(text))
    scalar(text);
  else
    scalar("!str \"" + llvm::yaml::escape(text) + '"');
}

} // namespace lathe::object
