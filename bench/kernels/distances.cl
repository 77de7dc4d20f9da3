// The distance from each record to a query point, the first half of a nearest-neighbour search.
typedef struct {
  float east;
  float north;
} Position;

__kernel void distances(__global Position* records, __global float* result, const int count, const Position query) {
  int id = get_global_size(0) * get_global_id(1) + get_global_id(0);
  if (id < count) {
    __global Position* p = records + id;
    result[id] = sqrt((query.east - p->east) * (query.east - p->east) +
                      (query.north - p->north) * (query.north - p->north));
  }
}
