// The C interface, through the shared library.
#include "lathe/lathe.h"

#include <gtest/gtest.h>

#include <malloc.h>

#include <future>

namespace {

const std::string Kernel = R"(
  define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
    %y = call i32 @f(i32 %x)
    store i32 %y, ptr addrspace(1) %out
    ret void
  }
)";
const std::string Caller = Kernel + "declare i32 @f(i32)";
const std::string Callee = R"(
  @table = internal addrspace(4) constant [2 x i32] [i32 3, i32 5]
  @f = alias i32 (i32), ptr @look_up
  define internal i32 @look_up(i32 %x) {
    %small = icmp ult i32 %x, 2
    br i1 %small, label %load, label %done
  load:
    %p = getelementptr i32, ptr addrspace(4) @table, i32 %x
    %entry = load i32, ptr addrspace(4) %p
    br label %done
  done:
    %y = phi i32 [ %entry, %load ], [ 0, %0 ]
    ret i32 %y
  }
)";

using Result = std::unique_ptr<lathe_result, decltype(&lathe_result_free)>;
using Library = std::unique_ptr<lathe_library, decltype(&lathe_library_free)>;

Result compile(const std::string &ir, std::vector<const char *> options = {},
               lathe_library *library = nullptr) {
  options.insert(options.begin(), "-mcpu=gfx1100");
  return {lathe_compile(ir.data(), ir.size(), options.data(), options.size(), &library,
                        library != nullptr ? 1 : 0),
          lathe_result_free};
}

Library load(const std::string &ir) {
  return {lathe_library_load("library.ll", ir.data(), ir.size()), lathe_library_free};
}

std::string bytesOf(const Result &result) {
  EXPECT_EQ(result->status, LATHE_OK) << result->message;
  return {result->data, result->size};
}

TEST(Library, GivesACodeObjectAndItsKernels) {
  const Result result = compile(Kernel + Callee);
  EXPECT_EQ(bytesOf(result).substr(0, 4), "\177ELF");
  EXPECT_STREQ(result->message, "");
  ASSERT_EQ(result->kernel_count, 1U);
  EXPECT_STREQ(lathe_result_kernel(result.get(), 0)->name, "k");
  EXPECT_EQ(lathe_result_kernel(result.get(), 1), nullptr);
}

TEST(Library, TellsTheKindsOfFailureApart) {
  EXPECT_EQ(compile(Caller, {"--fast"})->status, LATHE_BAD_OPTION);
  EXPECT_EQ(compile(Caller, {"-o", "file"})->status, LATHE_BAD_OPTION);
  EXPECT_EQ(compile(Caller, {"file.ll"})->status, LATHE_BAD_OPTION);
  EXPECT_EQ(compile(Caller, {nullptr})->status, LATHE_BAD_OPTION);
  EXPECT_EQ(compile(Kernel)->status, LATHE_BAD_INPUT);
  EXPECT_EQ(compile(Caller)->status, LATHE_UNSUPPORTED);
  EXPECT_EQ(compile("target triple = \"x86_64\"")->status, LATHE_BAD_INPUT);
  EXPECT_EQ(compile(Kernel + Callee, {"-mcpu=gfx9999"})->status, LATHE_UNSUPPORTED);
  EXPECT_EQ(compile("module asm \"s_nop 0\"")->status, LATHE_UNSUPPORTED);
  const Result jumps =
      compile(Kernel + R"(define i32 @f(i32 %x) { call void asm "s_branch 1", ""() ret i32 %x })");
  EXPECT_EQ(jumps->status, LATHE_UNSUPPORTED) << jumps->message;
  EXPECT_EQ(jumps->size, 0U);
}

TEST(Library, ReadsOnlyTheBytesThatItIsGiven) {
  const std::string ir = Kernel + Callee;
  const char *cpu = "-mcpu=gfx1100";
  const Result result(lathe_compile((ir + "junk").data(), ir.size(), &cpu, 1, nullptr, 0),
                      lathe_result_free);
  EXPECT_EQ(bytesOf(result), bytesOf(compile(ir)));
}

TEST(Library, ReportsABadDeviceLibrary) {
  const Library library = load("junk");
  ASSERT_NE(lathe_library_error(library.get()), nullptr);
  const Result result = compile(Caller, {}, library.get());
  EXPECT_EQ(result->status, LATHE_BAD_INPUT);
  EXPECT_STREQ(result->message, lathe_library_error(library.get()));
}

TEST(Library, SharesADeviceLibraryBetweenThreads) {
  const Library library = load(Callee);
  ASSERT_EQ(lathe_library_error(library.get()), nullptr);
  std::vector<std::future<std::string>> outputs(32);
  for (std::future<std::string> &output : outputs)
    output =
        std::async(std::launch::async, [&] { return bytesOf(compile(Caller, {}, library.get())); });
  const std::string expected = bytesOf(compile(Kernel + Callee));
  for (std::future<std::string> &output : outputs)
    EXPECT_EQ(output.get(), expected);
}

TEST(Library, KeepsNoMemoryBetweenCalls) {
  const Library library = load(Callee);
  const auto bytesInUseAfter = [&](unsigned calls) {
    for (unsigned call = 0; call < calls; call += 4) {
      compile(Caller, {}, library.get());
      compile(Caller);
      compile(Kernel);
      compile(Caller, {"--fast"});
    }
    return mallinfo2().uordblks;
  };
  // malloc counts the blocks in its own cache as used. One leaked block a round would be 80,000.
  const size_t before = bytesInUseAfter(400);
  EXPECT_LT(bytesInUseAfter(10'000), before + 40'000);
}

} // namespace
