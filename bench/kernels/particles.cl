// One Euler step of an array of structures.
typedef struct {
  float x, y, z;
  float vx, vy, vz;
  float drag;
} Particle;

__kernel void particles(__global Particle* all, float dt, int count) {
  int id = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (id >= count) return;

  Particle p = all[id];
  float keep = 1.0f - p.drag * dt;
  p.vx *= keep;
  p.vy = p.vy * keep - 9.81f * dt;
  p.vz *= keep;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  all[id] = p;
}
