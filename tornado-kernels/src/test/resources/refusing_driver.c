/* Preloaded into a JVM, this makes the OpenCL driver refuse one call. The file that REFUSE_FILE
 * names holds the number of calls to let pass first, and is deleted with the refusal. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define CL_OUT_OF_RESOURCES (-5)

static int refuses(void) {
  const char *path = getenv("REFUSE_FILE");
  FILE *file = fopen(path, "r+");
  int left = -1;
  if (file == NULL) {
    return 0;
  }
  if (fscanf(file, "%d", &left) == 1) {
    rewind(file);
    fprintf(file, "%d ", left - 1);
  }
  fclose(file);
  return left == 0 && remove(path) == 0;
}

/* All three functions take nine arguments of a register's size at most. */
typedef int (*enqueue)(size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t);

#define WRAP(name)                                                                    \
  int name(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g,      \
           size_t h, size_t event) {                                                  \
    enqueue real = (enqueue)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name);         \
    if (refuses()) {                                                                  \
      if (event != 0) {                                                               \
        *(void **)event = NULL;                                                       \
      }                                                                               \
      return CL_OUT_OF_RESOURCES;                                                     \
    }                                                                                 \
    return real(a, b, c, d, e, f, g, h, event);                                       \
  }

WRAP(clEnqueueNDRangeKernel)
WRAP(clEnqueueWriteBuffer)
WRAP(clEnqueueReadBuffer)
