// Stands in for Csmith's own header, which needs a C library, so that a program also runs on a GPU.
#pragma once

#include <limits.h>
#include <stdint.h>

#define STATIC static
#define UNDEFINED(value) (value)
#define FUNC_NAME(name) (safe_##name)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <safe_math.h>

static uint32_t crc32_context;

#define crc32_gentab()
#define transparent_crc(value, name, prints) mix(value)

static void mix(uint64_t value) {
  crc32_context = (crc32_context ^ (uint32_t)value) * 16777619 + (uint32_t)(value >> 32);
}

#ifdef __AMDGCN__
#define printf(...)
#define platform_main_begin()
#define platform_main_end(checksum, prints) return checksum
#define main checksumOfProgram
static int main(void);
__attribute__((amdgpu_kernel)) void test(uint32_t *checksum) {
  *checksum = main();
}
#else
#include <sys/time.h>
int printf(const char *, ...);
char *getenv(const char *);
long atol(const char *);

// Ends the program after $MILLISECONDS of its own CPU time, which leaves out that of compiling it.
static void platform_main_begin(void) {
  const struct itimerval limit = {.it_value.tv_usec = 1000 * atol(getenv("MILLISECONDS"))};
  setitimer(ITIMER_VIRTUAL, &limit, 0);
}
#define platform_main_end(checksum, prints) printf("%u\n", (uint32_t)(checksum))
#endif
