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

// The first float is zero.
static double opaque(double value, Captures captures) { return value + captures.x[0]; }

kernel void lambda(Captures captures) {
  const size_t i = get_global_id(0);
  const float x = captures.x[i + OVERRUN];
  captures.y[i] = as_float(as_int(exp(x)) + (i == 77 ? ULPS : 0));
  captures.entries[i].weight = RECIPROCAL ? x * opaque(1 / 3.0, captures) : x / opaque(3.0, captures);
  captures.entries[i].count = -1 - (i == 77 ? MISCOUNT : 0);
}
