// What code generation calls for copies and fills that it does not expand in line. The compiler gives each function
// its C name inside the shared object.

typedef uchar16 __attribute__((aligned(1))) Chunk;

void* __plumb_runtime_memcpy(void* to, const void* from, ulong size) {
  uchar* out = to;
  const uchar* in = from;
  ulong i = 0;
  for (; i + sizeof(Chunk) <= size; i += sizeof(Chunk)) *(Chunk*)(out + i) = *(const Chunk*)(in + i);
  for (; i < size; ++i) out[i] = in[i];
  return to;
}

void* __plumb_runtime_memmove(void* to, const void* from, ulong size) {
  if (to <= from) return __plumb_runtime_memcpy(to, from, size);
  uchar* out = to;
  const uchar* in = from;
  while (size-- > 0) out[size] = in[size];
  return to;
}

void* __plumb_runtime_memset(void* to, int byte, ulong size) {
  uchar* out = to;
  ulong i = 0;
  for (; i + sizeof(Chunk) <= size; i += sizeof(Chunk)) *(Chunk*)(out + i) = (uchar16)((uchar)byte);
  for (; i < size; ++i) out[i] = (uchar)byte;
  return to;
}
