/* Compiles a kernel in this process and writes the code object.
 *
 *   cc compile.c $(pkg-config --cflags --libs lathe) -o compile
 *   ./compile square.hsaco
 */
#include <lathe/lathe.h>

#include <stdio.h>
#include <string.h>

static const char ir[] = "define amdgpu_kernel void @square(ptr addrspace(1) %values) {\n"
                         "  %item = call i32 @llvm.amdgcn.workitem.id.x()\n"
                         "  %address = getelementptr i32, ptr addrspace(1) %values, i32 %item\n"
                         "  %value = load i32, ptr addrspace(1) %address\n"
                         "  %square = mul i32 %value, %value\n"
                         "  store i32 %square, ptr addrspace(1) %address\n"
                         "  ret void\n"
                         "}\n";

static int save(const lathe_result *result, const char *path) {
  FILE *file = fopen(path, "wb");
  const int is_written = file != NULL && fwrite(result->data, result->size, 1, file) == 1;
  if (file != NULL && fclose(file) == 0 && is_written)
    return 0;
  perror(path);
  return 1;
}

int main(int count, char **words) {
  const char *options[] = {"-mcpu=gfx1100", "-O2"};
  lathe_result *result = lathe_compile(ir, strlen(ir), options, 2, NULL, 0);
  if (result->status != LATHE_OK) {
    /* After LATHE_UNSUPPORTED, a host that also has LLVM would try that. */
    fprintf(stderr, "%s\n", result->message);
    lathe_result_free(result);
    return 1;
  }
  for (size_t index = 0; index < result->kernel_count; ++index) {
    const lathe_kernel *kernel = lathe_result_kernel(result, index);
    printf("%s: %u VGPRs, %u bytes of code\n", kernel->name, kernel->vgprs, kernel->code_bytes);
  }
  const int status = save(result, count > 1 ? words[1] : "square.hsaco");
  lathe_result_free(result);
  return status;
}
