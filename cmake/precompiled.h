// The headers of others that nearly every file reads. Reading them once a library, not once a file,
// saves much of the time of the build and of clang-tidy. Sources still include what they use.
#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Support/MemoryBuffer.h>

#include <chrono>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <set>
