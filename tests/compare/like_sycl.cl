// A kernel as DPC++ makes them: SPIR-V without types or lines, whose pointers come inside the lambda's captures.
typedef struct {
  double weight;
  int count;
  int rank;
} Entry;

typedef struct {
  global const float* x;
  global float* y;
  global Entry* entries;
} Captures;

kernel void lambda(Captures captures) {
  const size_t i = get_global_id(0);
  const float x = captures.x[i + OVERRUN];
  captures.y[i] = as_float(as_int(exp(x)) + (i == 77 ? ULPS : 0));
  captures.entries[i].weight = x * 3.0;
  captures.entries[i].count = -1 - (i == 77 ? MISCOUNT : 0);
}
