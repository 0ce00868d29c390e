// Prints a program as llc does: the control instructions, and then each clause.
#include "isa/r600/encoding.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/MathExtras.h>

namespace lathe::isa::r600 {
namespace {

using llvm::raw_ostream;

constexpr char Channels[] = "XYZW";

void printRegister(raw_ostream &out, unsigned row, unsigned channel, bool relative = false) {
  if (relative)
    out << "T(" << row << " + AR.x)." << Channels[channel] << '+';
  else
    out << 'T' << row << '.' << Channels[channel];
}

void printChannels(raw_ostream &out, unsigned row, unsigned mask) {
  out << 'T' << row << '.';
  for (unsigned channel = 0; channel < ChannelCount; ++channel)
    if ((mask >> channel & 1) != 0)
      out << Channels[channel];
}

void printSource(raw_ostream &out, const Source &source) {
  constexpr const char *InlineNames[] = {"0.0", "1.0", "1", "-1", "0.5"};
  const char *bar = source.absolute ? "|" : "";
  const unsigned constant = source.select - selects::Constants;
  out << (source.negate ? "-" : "") << bar;
  if (source.isRegister())
    printRegister(out, source.select, source.channel, source.relative);
  else if (source.isInWindow())
    out << "KC" << constant / selects::WindowRows << '[' << constant % selects::WindowRows << "]."
        << Channels[source.channel];
  else if (source.select == selects::Literal)
    out << "literal." << "xyzw"[source.channel];
  else if (source.select == selects::PreviousVector)
    out << "PV." << Channels[source.channel];
  else if (source.select == selects::PreviousTrans)
    out << "PS";
  else
    out << InlineNames[source.select - selects::FirstInline];
  out << bar;
}

void printAlu(raw_ostream &out, const Alu &alu, bool isLast) {
  constexpr const char *Swizzles[] = {
      "",           "BS:VEC_021/SCL_122", "BS:VEC_120/SCL_212", "BS:VEC_102/SCL_221",
      "BS:VEC_201", "BS:VEC_210"};
  out << "\t  " << info(alu.opcode).name << (isLast ? " * " : "   ");
  if (alu.updatesActive)
    out << "ExecMask,PredicateBit";
  else if (alu.opcode == Opcode::MOVA_INT)
    out << "AR.x";
  else
    printRegister(out, alu.row, alu.channel, alu.relative);
  out << (alu.writes ? "" : " (MASKED)");
  for (const Source &source : alu.sources())
    printSource(out << ", ", source);
  out << (alu.swizzle != 0 ? ", " : ",") << Swizzles[alu.swizzle] << '\n';
}

void printBundle(raw_ostream &out, const Bundle &bundle,
                 llvm::function_ref<std::string(uint32_t)> variableName) {
  unsigned left = bundle.instructionCount();
  for (const std::optional<Alu> &alu : bundle.slots)
    if (alu)
      printAlu(out, *alu, --left == 0);
  for (unsigned index = 0; index < llvm::alignTo(bundle.literals.size(), 2); ++index) {
    const Literal literal = index < bundle.literals.size() ? bundle.literals[index] : Literal();
    out << (index % 2 == 0 ? "\t" : ", ");
    if (literal.variable)
      out << '@' << variableName(*literal.variable);
    else
      out << static_cast<int32_t>(literal.bits)
          << llvm::format("(%e)", static_cast<double>(std::bit_cast<float>(literal.bits)));
    out << (index % 2 == 0 ? "" : "\n");
  }
}

void printFetch(raw_ostream &out, const Fetch &fetch) {
  unsigned mask = 0;
  for (unsigned channel = 0; channel < ChannelCount; ++channel)
    mask |= fetch.words[channel] != Fetch::Masked ? 1U << channel : 0;
  printChannels(out << "\t  VTX_READ_" << 8 * fetch.bytes << ' ', fetch.row, mask);
  printRegister(out << ", ", fetch.addressRow, fetch.addressChannel);
  out << ", " << fetch.offset << ", #" << static_cast<unsigned>(fetch.buffer) << '\n';
}

void printControl(raw_ostream &out, const Control &control) {
  out << '\t' << nameOf(control.op);
  if (control.isAlu()) {
    out << ' ' << control.clauseSize() - 1 << ", @" << control.address;
    for (const auto [index, window] : llvm::enumerate(control.windows)) {
      out << ", KC" << index << '[';
      if (window.lineCount != 0)
        out << "CB0:" << 16 * window.firstLine << '-' << 16 * (window.firstLine + window.lineCount);
      out << ']';
    }
  } else if (control.isStore()) {
    const bool isMasked = control.op == ControlOp::MaskedStore;
    printChannels(out << ' ', control.dataRow, isMasked ? 0b1001 : control.channelMask);
    printRegister(out << ", ", control.addressRow, 0);
    if (!isMasked)
      out << (control.endsProgram ? ", 1" : ", 0");
  } else if (control.op == ControlOp::Fetch) {
    out << ' ' << control.fetches.size() - 1 << " @" << control.address;
  } else if (control.op != ControlOp::Nop) {
    out << " @" << control.address;
    if (control.op >= ControlOp::Jump)
      out << " POP:" << static_cast<unsigned>(control.popCount);
  }
  out << '\n';
}

} // namespace

llvm::StringRef nameOf(ControlOp op) {
  // clang-format off
  switch (op) {
  case ControlOp::Nop: return "CF_END";
  case ControlOp::Fetch: return "TEX";
  case ControlOp::LoopEnd: return "END_LOOP";
  case ControlOp::LoopStart: return "LOOP_START_DX10";
  case ControlOp::LoopContinue: return "CONTINUE";
  case ControlOp::LoopBreak: return "LOOP_BREAK";
  case ControlOp::Jump: return "JUMP";
  case ControlOp::Push: return "PUSH";
  case ControlOp::Else: return "ELSE";
  case ControlOp::Pop: return "POP";
  case ControlOp::MaskedStore: return "MEM_RAT MSKOR";
  case ControlOp::Store: return "MEM_RAT_CACHELESS STORE_RAW";
  case ControlOp::Alu: return "ALU";
  case ControlOp::AluPushBefore: return "ALU_PUSH_BEFORE";
  case ControlOp::AluPopAfter: return "ALU_POP_AFTER";
  }
  // clang-format on
  return {};
}

void print(raw_ostream &out, llvm::ArrayRef<Control> program,
           llvm::function_ref<std::string(uint32_t)> variableName) {
  for (const Control &control : program)
    printControl(out, control);
  if (program.size() % 2 != 0)
    out << "\tPAD\n";
  for (const Control &control : program) {
    if (control.op == ControlOp::Fetch)
      out << "\tFetch clause starting at " << control.address << ":\n";
    for (const Fetch &fetch : control.fetches)
      printFetch(out, fetch);
  }
  for (const Control &control : program) {
    if (control.isAlu())
      out << "\tALU clause starting at " << control.address << ":\n";
    for (const Bundle &bundle : control.bundles)
      printBundle(out, bundle, variableName);
  }
}

} // namespace lathe::isa::r600
