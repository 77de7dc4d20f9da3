// Spheres under one distant light, with shadows and one reflection.
typedef struct {
  float3 origin, direction;
} Ray;

// The nearest sphere that the ray hits, or -1. A sphere's w is its radius.
int trace(const Ray* ray, __constant float4* spheres, int count, float* nearest) {
  int hit = -1;
  *nearest = INFINITY;
  for (int i = 0; i < count; i++) {
    float3 to_centre = spheres[i].xyz - ray->origin;
    float along = dot(to_centre, ray->direction);
    float discriminant = along * along - dot(to_centre, to_centre) + spheres[i].w * spheres[i].w;
    if (discriminant < 0.0f) continue;
    float t = along - sqrt(discriminant);
    if (t > 0.01f && t < *nearest) {
      *nearest = t;
      hit = i;
    }
  }
  return hit;
}

__kernel void ray_trace(__constant float4* spheres, int count, __global float* picture, int size) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float3 light = (float3)(0.6f, 0.0f, -0.8f);
  Ray ray = {(float3)(0.0f), normalize((float3)((float)x / size - 0.5f, (float)y / size - 0.5f, 1.0f))};

  float brightness = 0.0f, weight = 1.0f;
  for (int bounce = 0; bounce < 2; bounce++) {
    float t;
    int hit = trace(&ray, spheres, count, &t);
    if (hit < 0) {
      brightness += 0.1f * weight;
      break;
    }
    float3 point = ray.origin + t * ray.direction;
    float3 normal = normalize(point - spheres[hit].xyz);
    float facing = dot(normal, light);
    Ray shadow = {point, light};
    if (facing > 0.0f && trace(&shadow, spheres, count, &t) < 0) brightness += weight * facing;

    ray.origin = point;
    ray.direction -= 2.0f * dot(ray.direction, normal) * normal;
    weight *= 0.5f;
  }
  picture[y * size + x] = brightness;
}
