// Reinhard's tone curve and gamma correction.
__kernel void tone_map(__global const float4* radiance, __global float4* display, float exposure, float gamma,
                       uint width) {
  uint at = get_global_id(1) * width + get_global_id(0);
  float4 colour = radiance[at];
  float3 exposed = colour.xyz * exposure;
  colour.xyz = pow(exposed / (1.0f + exposed), (float3)(1.0f / gamma));
  display[at] = colour;
}
