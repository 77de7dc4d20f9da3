// Indices that stay inside their object, but not inside their row, member or vector.

typedef struct {
  float x, y, z;
  int tag;
} Particle;

typedef struct {
  int count;
  int bins[4];
  int total;
} Histogram;

kernel void row_overrun_2d(global int* out) {
  local int tile[10][8];
  int x = get_local_id(0), y = get_local_id(1);
  if (y == 3) tile[y][x + BUG] = x;  // out-of-bounds
  out[get_global_id(1) * 16 + get_global_id(0)] = 1;
}

kernel void private_matrix(global int* out, int n) {
  int m[3][3] = {{0}};
  for (int r = 0; r < 2; ++r)
    for (int c = 0; c < 3 + BUG; ++c) m[r][c] = n;  // out-of-bounds
  out[get_global_id(0)] = m[get_global_id(0) % 3][0];
}

kernel void member_in_local(global int* out) {
  local Histogram h;
  if (get_local_id(0) == 0) {
    h.count = h.total = 0;
    for (int i = 0; i < 4; ++i) h.bins[i] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&h.bins[get_local_id(0) % (4 + BUG)]);  // out-of-bounds
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = h.total;
}

typedef struct {
  int a[4];
  int b;
} First;

kernel void first_member_in_local(global int* out) {
  local First f;
  if (get_local_id(0) < 4 + BUG) f.a[get_local_id(0)] = 1;  // out-of-bounds
  out[get_global_id(0)] = 0;
}

typedef struct {
  float2 corners[3];
  float2 centre;
} Triangle;

kernel void member_of_vectors(global int* out, global const int* in) {
  global const Triangle* t = (global const Triangle*)in;
  out[get_global_id(0)] = as_int(t[1].corners[get_global_id(0) % (3 + BUG)].x);  // out-of-bounds
}

typedef struct {
  Particle p[2];
  Particle spare;
} Cell;

kernel void member_of_structs(global int* out, global const int* in) {
  Particle p = ((global const Cell*)in)->p[get_global_id(0) % (2 + BUG)];  // out-of-bounds
  out[get_global_id(0)] = p.tag;
}

kernel void vector_subscript(global int* out, global const int* in) {
  int4 v = vload4(0, in);
  out[get_global_id(0)] = v[get_global_id(0) % (4 + BUG)];  // out-of-bounds
}

kernel void component_in_a_buffer(global int4* out) {
  size_t i = get_global_id(0);
  if (i < 16) out[2 * i][i % (4 + BUG)] = 1;  // out-of-bounds
}
