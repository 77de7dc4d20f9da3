// One pass of Floyd and Warshall's algorithm. The host launches it for each `via` in turn.
__kernel void shortest_paths(__global uint* length, const uint nodes, const uint via) {
  int to = get_global_id(0);
  int from = get_global_id(1);
  uint detour = length[from * nodes + via] + length[via * nodes + to];
  if (detour < length[from * nodes + to]) length[from * nodes + to] = detour;
}
