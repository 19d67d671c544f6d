// Counts a program's allocations, when it is named in LD_PRELOAD. The counts are kept in the file
// that COUNT_ALLOCATIONS_IN names, where tests/system/faults/allocations.py reads them.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

struct Counts {
  std::atomic<int64_t> calls, bytes, held, most_held;
};

Counts early_counts;
Counts* counts = &early_counts;

[[gnu::constructor]] void OpenCounts() {
  const char* path = std::getenv("COUNT_ALLOCATIONS_IN");
  if (path == nullptr) return;
  void* shared =
      mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
  if (shared == MAP_FAILED) std::abort();
  counts = static_cast<Counts*>(shared);
}

// The function that the program would have called.
template <typename Function>
Function* Next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void* Counted(void* block) {
  const auto bytes = static_cast<int64_t>(malloc_usable_size(block));
  ++counts->calls;
  counts->bytes += bytes;
  const int64_t held = counts->held += bytes;
  if (held > counts->most_held) counts->most_held = held;
  return block;
}

void Uncount(void* block) { counts->held -= static_cast<int64_t>(malloc_usable_size(block)); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

void* malloc(size_t size) noexcept {
  static auto* const next = Next<void*(size_t)>("malloc");
  return Counted(next(size));
}

void* calloc(size_t count, size_t size) noexcept {
  static auto* const next = Next<void*(size_t, size_t)>("calloc");
  return Counted(next(count, size));
}

void* realloc(void* block, size_t size) noexcept {
  static auto* const next = Next<void*(void*, size_t)>("realloc");
  Uncount(block);
  return Counted(next(block, size));
}

int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  static auto* const next = Next<int(void**, size_t, size_t)>("posix_memalign");
  const int error = next(block, alignment, size);
  if (error == 0) Counted(*block);
  return error;
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  static auto* const next = Next<void*(size_t, size_t)>("aligned_alloc");
  return Counted(next(alignment, size));
}

void free(void* block) noexcept {
  static auto* const next = Next<void(void*)>("free");
  Uncount(block);
  next(block);
}

}  // extern "C"

// The game service's allocator has its own of these, which would not go through the above.
void* operator new(size_t size) { return malloc(size); }
void* operator new[](size_t size) { return malloc(size); }
void operator delete(void* block) noexcept { free(block); }
void operator delete[](void* block) noexcept { free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { free(block); }
void operator delete[](void* block, size_t /*size*/) noexcept { free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
