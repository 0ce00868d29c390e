// One list of columns gives both the table's headings and the JSON keys.
#include "cli/kernel_table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

namespace lathe::cli {
namespace {

using driver::KernelReport;

struct Column {
  llvm::StringRef name;
  uint32_t KernelReport::*field;
};

constexpr Column Columns[] = {
    {"vgprs", &KernelReport::vectorRegisters},      {"sgprs", &KernelReport::scalarRegisters},
    {"occupancy", &KernelReport::occupancy},        {"vgpr_spills", &KernelReport::vectorSpills},
    {"sgpr_spills", &KernelReport::scalarSpills},   {"lds_bytes", &KernelReport::ldsBytes},
    {"scratch_bytes", &KernelReport::scratchBytes}, {"instructions", &KernelReport::instructions},
    {"code_bytes", &KernelReport::codeBytes},
};

/// A name may be any bytes, but JSON is Unicode.
std::string asUnicode(llvm::StringRef name) {
  return llvm::json::isUTF8(name) ? name.str() : llvm::json::fixUTF8(name);
}

/// Keeps a name on its line.
void printName(llvm::raw_ostream &out, llvm::StringRef name) {
  if (llvm::any_of(name, [](unsigned char c) { return c < ' '; }))
    llvm::printEscapedString(name, out);
  else
    out << name;
}

} // namespace

void printKernelTable(llvm::raw_ostream &out, llvm::ArrayRef<FileReport> files) {
  // The name comes last because it may be of any length.
  for (const Column &column : Columns)
    out << column.name << "  ";
  out << "kernel\n";
  for (const FileReport &file : files) {
    for (const KernelReport &kernel : file.kernels) {
      for (const Column &column : Columns)
        out << llvm::format_decimal(kernel.*column.field, column.name.size()) << "  ";
      printName(out, files.size() > 1 ? file.path + ": " + kernel.name : kernel.name);
      out << '\n';
    }
  }
}

void printKernelsAsJson(llvm::raw_ostream &out, llvm::ArrayRef<FileReport> files) {
  llvm::json::OStream json(out, 2);
  json.arrayBegin();
  for (const FileReport &file : files) {
    for (const KernelReport &kernel : file.kernels) {
      json.objectBegin();
      json.attribute("file", asUnicode(file.path));
      json.attribute("kernel", asUnicode(kernel.name));
      for (const Column &column : Columns)
        json.attribute(column.name, kernel.*column.field);
      json.objectEnd();
    }
  }
  json.arrayEnd();
  out << '\n';
}

} // namespace lathe::cli
