{{notice}}
//
// Compile aircraft.c as C99 or later, and link the maths library. It allocates nothing and has no global state.
// Values are SI and radians. A name that ends in _ned is north-east-down, and _body is forward-right-down.
// Every member is a double: true is 1, and false is 0.
#ifndef {{PREFIX}}_H
#define {{PREFIX}}_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define {{PREFIX}}_NAME {{name}}
// 1.1 with reheat, and otherwise 1.
#define {{PREFIX}}_MAX_THROTTLE {{max_throttle}}
// Approximate, indicated, with the flaps up.
#define {{PREFIX}}_STALL_SPEED {{stall_speed}}
#define {{PREFIX}}_PARTS {{part_count}}
#define {{PREFIX}}_ENGINES {{engine_count}}
// The nodes of aircraft.glb that move.
#define {{PREFIX}}_NODES {{node_count}}
// The shape keys that its clips play.
#define {{PREFIX}}_WEIGHTS {{weight_count}}
#define {{PREFIX}}_SNAPSHOT_SIZE {{snapshot_size}}

// In UTF-8. Each list ends with NULL, and the indices with -1.
extern const char *const {{prefix}}_part_names[];
extern const char *const {{prefix}}_engine_names[];
extern const char *const {{prefix}}_node_names[];
extern const int {{prefix}}_node_indices[];
// For each shape key: its node, and its place among the morph targets of that node's mesh.
extern const char *const {{prefix}}_weight_names[];
extern const int {{prefix}}_weight_indices[], {{prefix}}_weight_keys[];

// The pilot's inputs.
typedef struct {
  {{controls}}
} {{prefix}}_controls;

typedef struct {
  {{state}}
} {{prefix}}_state;

// What the game does to the aircraft. It stays until it is changed, even through a reset.
typedef struct {
  {{external}}
} {{prefix}}_external;

typedef struct {
  {{world}}
} {{prefix}}_world;

typedef struct {
  {{instruments}}
} {{prefix}}_instruments;

// One aircraft. It holds no pointers, so it can be copied by assignment.
typedef struct {
  {{prefix}}_controls controls;
  {{prefix}}_state state;
  {{prefix}}_external external;
  {{prefix}}_world world;
  // The step in seconds, which must be above 0. It starts as 1/120.
  double dt;
  // Private.
  double variables[{{variable_count}}];
} {{prefix}}_simulation;

// Take one from {{prefix}}_default_start, and change what you need. NAN is the same as leaving one out.
typedef struct {
  // Stand on the ground, in place of steady flight.
  double parked;
  double north, east, heading, turn_rate, flaps, gear;
  // By default, 1,000 m above the ground.
  double altitude;
  // True airspeed. By default, a cruise.
  double airspeed;
  // Give one of these, and the other is found. The climb is in m/s.
  double climb, throttle;
  // A whole number that decides the gusts and turbulence.
  double seed;
} {{prefix}}_start;

// An engine's axes: {'y', 'r', 1} for Godot, {'y', 'l', 1} for Unity, and {'z', 'l', 100} for Unreal.
typedef struct {
  char up, handedness;
  double units_per_metre;
} {{prefix}}_axes;

// Scale, then turn, then shift.
typedef struct {
  double position[3], quaternion_xyzw[4], scale[3];
} {{prefix}}_transform;

typedef struct {
  // In the world, for the object that holds the scene of aircraft.glb.
  {{prefix}}_transform root;
  // In the world, for cameras: at the centre of mass, with the engine's forward along the nose.
  {{prefix}}_transform body;
  // Relative to its parent, in the order of {{prefix}}_node_names. The last is spare, since C has no empty array.
  {{prefix}}_transform nodes[{{PREFIX}}_NODES + 1];
  // In the order of {{prefix}}_weight_names, with a spare too.
  double weights[{{PREFIX}}_WEIGHTS + 1];
} {{prefix}}_poses;

// Call this first. The aircraft is then in trimmed, level flight, 1,000 m up and heading north.
void {{prefix}}_init({{prefix}}_simulation *sim);
{{prefix}}_start {{prefix}}_default_start(void);
// Start afresh. Returns false if it has no such steady flight, and so starts as near to it as it can.
bool {{prefix}}_reset({{prefix}}_simulation *sim, {{prefix}}_start start);
void {{prefix}}_step({{prefix}}_simulation *sim, int steps);
// Take the whole steps that fit in a frame, and keep the rest for later. Returns how many.
int {{prefix}}_advance({{prefix}}_simulation *sim, double seconds);
// For a game with its own physics: move only the parts, as the controls ask.
void {{prefix}}_mix({{prefix}}_simulation *sim, double seconds);
{{prefix}}_instruments {{prefix}}_read_instruments({{prefix}}_simulation *sim);
// Where to draw it, at the time that {{prefix}}_advance has reached.
void {{prefix}}_find_poses({{prefix}}_simulation *sim, {{prefix}}_axes axes, {{prefix}}_poses *poses);
// A copy of all that changes.
void {{prefix}}_snapshot({{prefix}}_simulation *sim, double snapshot[{{PREFIX}}_SNAPSHOT_SIZE]);
// From any export of this aircraft, in any language. What the snapshot lacks is as in a new simulation.
// Returns false, and changes nothing, if it is cut short, of a later version or of another aircraft.
bool {{prefix}}_restore({{prefix}}_simulation *sim, const double *snapshot, int length);

// For a normal, a force or a wind. Its length is kept.
void {{prefix}}_to_ned({{prefix}}_axes axes, const double vector[3], double vector_ned[3]);
void {{prefix}}_from_ned({{prefix}}_axes axes, const double vector_ned[3], double vector[3]);
// For a position, in the engine's units of length.
void {{prefix}}_point_to_ned({{prefix}}_axes axes, const double point[3], double point_ned[3]);
void {{prefix}}_point_from_ned({{prefix}}_axes axes, const double point_ned[3], double point[3]);

#ifdef __cplusplus
}
#endif
#endif
