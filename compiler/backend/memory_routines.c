// What code generation calls for the copies and fills that it does not expand in line. Shared objects carry their
// own, so that they have no undefined symbol.
#include <stddef.h>

typedef char Chunk __attribute__((vector_size(16), aligned(1), may_alias));

// Also right for overlapping ranges when `to` is the lower.
void* memcpy(void* to, const void* from, size_t size) {
  char* out = to;
  const char* in = from;
  size_t i = 0;
#pragma clang loop vectorize(disable)
  for (; i + sizeof(Chunk) <= size; i += sizeof(Chunk)) *(Chunk*)(out + i) = *(const Chunk*)(in + i);
#pragma clang loop vectorize(disable)
  for (; i < size; ++i) out[i] = in[i];
  return to;
}

void* memmove(void* to, const void* from, size_t size) {
  if (to <= from) return memcpy(to, from, size);
  while (size-- > 0) ((char*)to)[size] = ((const char*)from)[size];
  return to;
}

void* memset(void* to, int byte, size_t size) {
  char* out = to;
  size_t i = 0;
  for (; i + sizeof(Chunk) <= size; i += sizeof(Chunk)) *(Chunk*)(out + i) = (Chunk){} + (char)byte;
#pragma clang loop vectorize(disable)
  for (; i < size; ++i) out[i] = (char)byte;
  return to;
}

// Debian builds Clang's arithmetic routines with stack protection.
void __stack_chk_fail(void) { __builtin_trap(); }
