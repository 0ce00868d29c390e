// Two pairs of instructions that gfx11 gets wrong in wave32 if they are too close:
//
// - A vector instruction that reads the result of a transcendental one, unless six other vector
//   instructions, two transcendental ones or a memory instruction lie between them.
// - A matrix instruction whose factor is the result of the vector instruction just before, if that
//   is a matrix instruction too (RDNA3 ISA, 7.9.1).
//
// No hazard stays open across a branch, so each label starts with those of the line before it.
#include "codegen/gcn/finish/finish.h"
#include "isa/gcn/waits.h"

namespace lathe::codegen::gcn {
namespace {

using Encodable = isa::gcn::Operand;
namespace flag = isa::gcn::flag;

constexpr unsigned SafeVectorDistance = 6;

class HazardTracker {
public:
  explicit HazardTracker(const isa::Target &target)
      : tracksTranscendentals(target.has(isa::Feature::TransUseHazard)) {}

  std::vector<Insertion> insertions;

  void visit(uint32_t index, const Line &line) {
    if (line.isLabel)
      return;
    if (line.isBranch()) {
      if (!recent.empty())
        waitForResults(index);
      if (matrixResult.isRegister())
        insertNop(index);
    } else if (line.row().isVectorAlu()) {
      visitVector(index, line);
    } else if (line.row().isVectorMemory() || line.row().format == isa::gcn::Format::Ds) {
      recent.clear();
    }
  }

private:
  struct Transcendental {
    Encodable result;
    /// The vector instructions since.
    unsigned distance = 0;
  };

  void waitForResults(uint32_t index) {
    insertions.push_back({index, Opcode::s_waitcnt_depctr, isa::gcn::WaitForVectorResults});
    recent.clear();
  }

  void insertNop(uint32_t index) {
    insertions.push_back({index, Opcode::v_nop});
    matrixResult = {};
  }

  void visitVector(uint32_t index, const Line &line) {
    const isa::gcn::Instruction &instruction = line.instruction;
    const auto isRead = [&](const Transcendental &earlier) {
      const auto overlaps = [&](const Encodable &source) {
        return overlap(source, earlier.result);
      };
      return llvm::any_of(instruction.sources, overlaps) ||
             (line.row().has(flag::KeepsDestination) && overlaps(instruction.results[0]));
    };
    if (llvm::any_of(recent, isRead))
      waitForResults(index);
    const bool isMatrix = line.row().has(flag::Matrix);
    if (isMatrix && (overlap(instruction.sources[0], matrixResult) ||
                     overlap(instruction.sources[1], matrixResult)))
      insertNop(index);
    matrixResult = isMatrix ? instruction.results[0] : Encodable{};

    llvm::erase_if(
        recent, [](Transcendental &earlier) { return ++earlier.distance >= SafeVectorDistance; });
    if (tracksTranscendentals && line.row().has(flag::Transcendental)) {
      if (recent.size() == 2)
        recent.erase(recent.begin());
      recent.push_back({instruction.results[0]});
    }
  }

  bool tracksTranscendentals;
  llvm::SmallVector<Transcendental, 2> recent;
  Encodable matrixResult;
};

} // namespace

void avoidHazards(Listing &listing, const isa::Target &target) {
  HazardTracker tracker(target);
  for (const auto [index, line] : llvm::enumerate(listing.lines))
    tracker.visit(index, line);
  listing.insert(tracker.insertions);
}

} // namespace lathe::codegen::gcn
