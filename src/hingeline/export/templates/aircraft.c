{{notice}}
//
// aircraft.h describes each name.

// NaN means "no override", so the compiler must not assume that there is none.
#if defined(_MSC_VER) || defined(__clang__)
#pragma float_control(precise, on)
#elif defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Compile this file without -ffast-math."
#endif

#include "aircraft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Each public member, with its place among the variables.
#define MEMBERS(X) \
  {{controls_places}}
  {{state_places}}
  {{external_places}}
  {{world_places}}
  X(dt, {{clock.dt}})
#define INSTRUMENTS(X) \
  {{instruments_places}}

static const double ENGINE_FROM_NED[] = {
  {{engine_from_ned}}
};
static const double INITIAL[] = {
  {{initial}}
};
// A snapshot is its version, the aircraft's key and its length, and then a key and a value for each variable.
static const double HEADER[] = { {{snapshot_header}} };
static const double KEYS[] = {
  {{keys}}
};
enum { KEY_COUNT = sizeof KEYS / sizeof *KEYS };

const char *const {{prefix}}_part_names[] = { {{part_names}}NULL };
const char *const {{prefix}}_engine_names[] = { {{engine_names}}NULL };
const char *const {{prefix}}_node_names[] = { {{node_names}}NULL };
const int {{prefix}}_node_indices[] = { {{node_indices_each}}-1 };
const char *const {{prefix}}_weight_names[] = { {{weight_names}}NULL };
const int {{prefix}}_weight_indices[] = { {{weight_indices}}-1 };
const int {{prefix}}_weight_keys[] = { {{weight_keys}}-1 };

static void reset(double *m), step(double *m), advance(double *m), mix(double *m);
static void read_instruments(double *m), find_poses(double *m);

static double *load({{prefix}}_simulation *sim) {
#define X(member, slot) memcpy(sim->variables + slot, &sim->member, sizeof sim->member);
  MEMBERS(X)
#undef X
  return sim->variables;
}

static void store({{prefix}}_simulation *sim) {
#define X(member, slot) memcpy(&sim->member, sim->variables + slot, sizeof sim->member);
  MEMBERS(X)
#undef X
}

void {{prefix}}_init({{prefix}}_simulation *sim) {
  memset(sim, 0, sizeof *sim);
  memcpy(sim->variables, INITIAL, sizeof INITIAL);
  store(sim);
}

{{prefix}}_start {{prefix}}_default_start(void) {
  {{prefix}}_start start = { 0, 0, 0, 0, 0, 0, 0, NAN, NAN, NAN, NAN, NAN };
  return start;
}

bool {{prefix}}_reset({{prefix}}_simulation *sim, {{prefix}}_start start) {
  memcpy(load(sim) + {{start.parked}}, &start, sizeof start);
  reset(sim->variables);
  store(sim);
  return sim->state.trim_failed == 0;
}

void {{prefix}}_step({{prefix}}_simulation *sim, int steps) {
  load(sim)[{{clock.steps}}] = steps;
  step(sim->variables);
  store(sim);
}

int {{prefix}}_advance({{prefix}}_simulation *sim, double seconds) {
  load(sim)[{{clock.seconds}}] = seconds;
  advance(sim->variables);
  store(sim);
  return (int)sim->variables[{{clock.steps}}];
}

void {{prefix}}_mix({{prefix}}_simulation *sim, double seconds) {
  load(sim)[{{clock.seconds}}] = seconds;
  mix(sim->variables);
  store(sim);
}

{{prefix}}_instruments {{prefix}}_read_instruments({{prefix}}_simulation *sim) {
  {{prefix}}_instruments instruments;
  read_instruments(load(sim));
#define X(member, slot) memcpy(&member, sim->variables + slot, sizeof member);
  INSTRUMENTS(X)
#undef X
  return instruments;
}

static int convention({{prefix}}_axes axes) {
  return 2 * (axes.up == 'z' || axes.up == 'Z') + (axes.handedness == 'l' || axes.handedness == 'L');
}

void {{prefix}}_find_poses({{prefix}}_simulation *sim, {{prefix}}_axes axes, {{prefix}}_poses *poses) {
  double *m = load(sim);
  m[{{axes.convention}}] = convention(axes);
  m[{{axes.units_per_metre}}] = axes.units_per_metre;
  find_poses(m);
  memcpy(poses, m + {{poses}}, (2 + {{PREFIX}}_NODES) * sizeof poses->root);
  memcpy(poses->weights, m + {{weights}}, {{PREFIX}}_WEIGHTS * sizeof *m);
}

void {{prefix}}_snapshot({{prefix}}_simulation *sim, double snapshot[{{PREFIX}}_SNAPSHOT_SIZE]) {
  const double *m = load(sim);
  memcpy(snapshot, HEADER, sizeof HEADER);
  for (int n = 0; n < KEY_COUNT; n++) {
    snapshot[3 + 2 * n] = KEYS[n];
    snapshot[4 + 2 * n] = m[n];
  }
}

bool {{prefix}}_restore({{prefix}}_simulation *sim, const double *snapshot, int length) {
  if (length < 3 || snapshot[0] != HEADER[0] || snapshot[1] != HEADER[1] || snapshot[2] != length) return false;
  memcpy(sim->variables, INITIAL, sizeof INITIAL);
  for (int n = 0; 4 + 2 * n < length; n++) {
    const double key = snapshot[3 + 2 * n];
    int slot = n < KEY_COUNT && KEYS[n] == key ? n : 0;
    while (slot < KEY_COUNT && KEYS[slot] != key) slot++;
    if (key != 0 && slot < KEY_COUNT) sim->variables[slot] = snapshot[4 + 2 * n];
  }
  store(sim);
  return true;
}

static void turn({{prefix}}_axes axes, const double *from, double *to, bool is_to_ned, double scale) {
  const double x = from[0], y = from[1], z = from[2], *row = ENGINE_FROM_NED + 9 * convention(axes);
  const int across = is_to_ned ? 3 : 1, down = is_to_ned ? 1 : 3;
  for (int n = 0; n < 3; n++) to[n] = scale * (row[n * down] * x + row[n * down + across] * y + row[n * down + 2 * across] * z);
}

void {{prefix}}_to_ned({{prefix}}_axes axes, const double vector[3], double vector_ned[3]) {
  turn(axes, vector, vector_ned, true, 1);
}

void {{prefix}}_from_ned({{prefix}}_axes axes, const double vector_ned[3], double vector[3]) {
  turn(axes, vector_ned, vector, false, 1);
}

void {{prefix}}_point_to_ned({{prefix}}_axes axes, const double point[3], double point_ned[3]) {
  turn(axes, point, point_ned, true, 1 / axes.units_per_metre);
}

void {{prefix}}_point_from_ned({{prefix}}_axes axes, const double point_ned[3], double point[3]) {
  turn(axes, point_ned, point, false, axes.units_per_metre);
}

// The rest is generated from the flight model. `m` holds one aircraft's variables, and `K` its constants.

{{generated}}
