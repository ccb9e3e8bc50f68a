// The GLSL. Each instance of a model has a run of texels: two for each joint, and then one for each paint.

export const TEXTURE_WIDTH = 2048;

export const PLACE = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 part;
uniform highp sampler2D instances;
uniform int joints, paints;
uniform mat4 camera;
out vec3 point, facing;
flat out vec4 paint;

vec4 texel(int offset) {
  int index = gl_InstanceID * (2 * joints + paints) + offset;
  return texelFetch(instances, ivec2(index % ${TEXTURE_WIDTH}, index / ${TEXTURE_WIDTH}), 0);
}

vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

void main() {
  vec4 place = texel(2 * int(part.x)), rotation = texel(2 * int(part.x) + 1);
  paint = texel(2 * joints + int(part.y)) / 255.0;
  point = place.xyz + rotate(rotation, position * vec3(1.0, place.w, 1.0));
  facing = rotate(rotation, normal);
  gl_Position = camera * vec4(point, 1.0);
}`;

export const DEPTH_ONLY = `#version 300 es
void main() {}`;

export const SHADE = `#version 300 es
precision highp float;
in vec3 point, facing;
flat in vec4 paint;
uniform highp sampler2DShadow shadows;
uniform mat4 sunlight;
uniform vec3 eye, sun, ring;
uniform float shadowTexel;
uniform bool isFloor;
out vec4 colour;

float sunshine(vec3 normal) {
  vec3 at = (sunlight * vec4(point + normal * shadowTexel * 3.5, 1.0)).xyz * 0.5 + 0.5;
  vec2 size = 1.0 / vec2(textureSize(shadows, 0));
  float lit = 0.0;
  for (int tap = 0; tap < 9; tap++) lit += texture(shadows, at + vec3(vec2(tap % 3 - 1, tap / 3 - 1) * size, 0.0));
  vec2 edge = abs(at.xy * 2.0 - 1.0);
  return mix(lit / 9.0, 1.0, smoothstep(0.9, 1.0, max(edge.x, edge.y)));
}

// Tiles of one metre, which fade before they can shimmer, and a ring round the chosen agent.
vec3 markFloor(vec3 base) {
  vec2 pixel = fwidth(point.xz), gap = abs(fract(point.xz + 0.5) - 0.5);
  vec2 joint = (1.0 - smoothstep(vec2(0.004), 0.004 + pixel * 1.2, gap)) * (1.0 - smoothstep(0.02, 0.25, pixel));
  base *= 1.0 - 0.16 * max(joint.x, joint.y);
  float off = abs(distance(point.xz, ring.xy) - 0.44);
  return mix(base, vec3(1.0, 0.56, 0.1), ring.z * (1.0 - smoothstep(0.014, 0.014 + length(pixel), off)));
}

void main() {
  vec3 normal = normalize(facing), toEye = normalize(eye - point), base = pow(paint.rgb, vec3(2.2));
  if (isFloor) base = markFloor(base);
  float direct = max(dot(normal, sun), 0.0) * sunshine(normal);
  float rim = pow(1.0 - abs(dot(normal, toEye)), 3.0);
  // Less of the sky reaches what is near the floor.
  float open = isFloor ? 1.0 : mix(0.7, 1.0, smoothstep(0.0, 0.9, point.y));
  vec3 sky = mix(vec3(0.22, 0.2, 0.2), vec3(0.36, 0.4, 0.5), normal.y * 0.5 + 0.5);
  vec3 light = (sky + 0.17 * max(dot(normal, toEye), 0.0)) * open + vec3(1.0, 0.89, 0.74) * direct * 0.82;
  vec3 lit = base * light;
  if (!isFloor) lit += 0.05 * direct * pow(max(dot(normal, normalize(sun + toEye)), 0.0), 30.0) + 0.035 * rim;
  float opacity = mix(paint.a, 1.0, rim * 0.7);
  colour = vec4(pow(lit / (1.0 + 0.12 * lit), vec3(1.0 / 2.2)) * opacity, opacity);
}`;
