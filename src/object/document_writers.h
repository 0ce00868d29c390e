// Two writers with one interface, which stream nested maps and arrays as MessagePack or as YAML.
//
// A map's entry is key() and then a value. end() closes the innermost map or array.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace lathe::object {

/// Always picks the shortest encoding, as LLVM's writer does. Unlike that one, it need not know
/// the size of a map or an array in advance.
class MessagePackWriter {
public:
  explicit MessagePackWriter(llvm::SmallVectorImpl<char> &out) : out(out) {}

  void beginMap() { begin(true); }
  void beginArray() { begin(false); }
  void end();
  void key(llvm::StringRef name) { string(name); }
  void string(llvm::StringRef text) {
    count();
    if (text.size() < 32)
      out.push_back(static_cast<char>(0xa0 | text.size()));
    else
      appendSized(0xd9, text.size());
    out.append(text.begin(), text.end());
  }
  void number(uint32_t value) {
    count();
    if (value < 128)
      out.push_back(static_cast<char>(value));
    else
      appendSized(0xcc, value);
  }
  void boolean(bool value) {
    count();
    out.push_back(value ? '\xc3' : '\xc2');
  }

private:
  struct Container {
    size_t header;
    bool isMap;
    /// A map's keys count too.
    uint32_t items = 0;
  };

  void begin(bool isMap);
  void count() { ++open.back().items; }
  /// Appends `tag` and one byte, or the next tag and two, or the one after that and four.
  void appendSized(uint8_t tag, uint32_t value);

  llvm::SmallVectorImpl<char> &out;
  /// The first entry stands for the document.
  llvm::SmallVector<Container, 8> open{Container{0, false}};
};

class YamlWriter {
public:
  explicit YamlWriter(std::string &out) : out(out) {}

  void beginMap() { begin(true); }
  void beginArray() { begin(false); }
  void end();
  void key(llvm::StringRef name);
  void string(llvm::StringRef text);
  void number(uint32_t value) { scalar(std::to_string(value)); }
  void boolean(bool value) { scalar(value ? "true" : "false"); }

private:
  struct Container {
    bool isMap;
    bool isEmpty = true;
  };

  void begin(bool isMap);
  void scalar(llvm::StringRef text);
  /// Starts an entry of the innermost container, if that is of the given kind.
  void startEntry(bool ofMap);

  std::string &out;
  llvm::SmallVector<Container, 8> open;
};

} // namespace lathe::object
