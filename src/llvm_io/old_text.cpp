// Two things have changed. A constant in the debug information of OpenCL kernels has a new name,
// and most kinds of constant expression are gone. Those become instructions in the entry block:
//
//   store i32 and (i32 ptrtoint (ptr @g to i32), i32 7), ptr %p
//
//   %old.0 = freeze i32 7
//   %old.1 = and i32 ptrtoint (ptr @g to i32), %old.0
//   store i32 %old.1, ptr %p
#include "llvm_io/old_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace lathe::llvm_io {
namespace {

using llvm::StringRef;

struct Operator {
  bool isGone;
  /// As an instruction, it names the type of its two operands only once.
  bool isBinary;
};

std::optional<Operator> findOperator(StringRef word) {
  return llvm::StringSwitch<std::optional<Operator>>(word)
      .Cases({"and", "or", "shl", "lshr", "ashr", "mul", "udiv", "sdiv", "urem", "srem", "fadd",
              "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp"},
             Operator{.isGone = true, .isBinary = true})
      .Cases({"zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "fneg",
              "select"},
             Operator{.isGone = true, .isBinary = false})
      .Cases({"add", "sub", "xor"}, Operator{.isGone = false, .isBinary = true})
      .Cases({"trunc", "bitcast", "ptrtoint", "inttoptr", "addrspacecast", "getelementptr"},
             Operator{.isGone = false, .isBinary = false})
      .Default(std::nullopt);
}

/// The position of the first `wanted` outside brackets and quotes, or npos.
size_t findAtTop(StringRef text, char wanted) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted && depth == 0)
      return at;
    if (text[at] == '"')
      at = std::min(text.find('"', at + 1), text.size());
    else
      depth +=
          int{StringRef("([{<").contains(text[at])} - int{StringRef(")]}>").contains(text[at])};
  }
  return StringRef::npos;
}

/// Takes a word with its sigil, a quoted string, a comment, or else one character.
StringRef takeToken(StringRef &text) {
  size_t length =
      text.find_if_not([](char c) { return llvm::isAlnum(c) || StringRef("%@!$._-").contains(c); });
  if (text.starts_with("\""))
    length = std::min(text.find('"', 1), text.size()) + 1;
  else if (text.starts_with(";"))
    length = text.size();
  const StringRef token = text.take_front(std::max<size_t>(length, 1));
  text = text.drop_front(token.size());
  return token;
}

/// The length of the flags or the predicate up to an open bracket, as in " nuw nsw (", or 0.
size_t lengthOfOpening(StringRef text, StringRef operation) {
  StringRef rest = text.ltrim(' ');
  if (operation.ends_with("cmp"))
    rest = rest.drop_while(llvm::isAlpha).ltrim(' ');
  while (rest.consume_front("nuw ") || rest.consume_front("nsw ") || rest.consume_front("exact ") ||
         rest.consume_front("inbounds "))
    rest = rest.ltrim(' ');
  return rest.consume_front("(") ? text.size() - rest.size() : 0;
}

class FunctionUpgrader {
public:
  /// Gives `text` with names in place of the expressions that had to become instructions.
  std::string rewrite(StringRef text) {
    std::string result;
    while (!text.empty()) {
      const StringRef word = takeToken(text);
      const std::optional<Operator> kind = findOperator(word);
      const size_t opening = kind ? lengthOfOpening(text, word) : 0;
      const size_t length =
          opening != 0 ? findAtTop(text.drop_front(opening), ')') : StringRef::npos;
      if (!kind || length == StringRef::npos) {
        result += word;
        continue;
      }
      const std::string head = (word + text.take_front(opening - 1)).str();
      const StringRef given = text.substr(opening, length);
      const std::string operands = rewrite(given);
      result += kind->isGone || operands != given
                    ? emit(head, operands, kind->isBinary)
                    : (llvm::Twine(head) + "(" + operands + ")").str();
      text = text.drop_front(opening + length + 1);
    }
    return result;
  }

  /// On one line.
  std::string instructions;

private:
  std::string emit(const std::string &head, StringRef operands, bool isBinary = false) {
    std::string list = operands.str();
    // An instruction of its own is the simplest way to part the second operand from its type.
    if (const size_t comma = findAtTop(operands, ','); isBinary && comma != StringRef::npos)
      list = list.substr(0, comma + 1) + emit("freeze", operands.drop_front(comma + 1));
    std::string name = "%old." + std::to_string(count++);
    instructions += ' ' + name + " = " + head + ' ' + list;
    return name;
  }

  unsigned count = 0;
};

std::string upgradeMetadata(StringRef line) {
  const auto [before, after] = line.split("cc: DW_CC_LLVM_OpenCLKernel");
  if (after.empty() || before.contains('"'))
    return line.str();
  return (before + "cc: DW_CC_LLVM_DeviceKernel" + after).str();
}

} // namespace

std::string upgradeOldText(StringRef text) {
  std::vector<std::string> lines;
  std::optional<FunctionUpgrader> function;
  // The function's first line, or its entry block's label.
  size_t start = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    if (line.starts_with("define ") && line.rtrim().ends_with("{")) {
      function.emplace();
      start = lines.size();
    } else if (function && line.starts_with("}")) {
      lines[start] += function->instructions;
      function.reset();
    } else if (function && lines.size() == start + 1 && line.rtrim().ends_with(":")) {
      ++start;
    }
    if (function && lines.size() > start)
      lines.push_back(function->rewrite(line));
    else
      lines.push_back(line.starts_with("!") ? upgradeMetadata(line) : line.str());
  }
  return llvm::join(lines, "\n");
}

} // namespace lathe::llvm_io
