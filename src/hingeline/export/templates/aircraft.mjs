{{notice}}
//
// aircraft.d.mts describes each name. Values are SI and radians, in north-east-down or forward-right-down axes.

// Each member is its name, its place among the variables, its length or 0, and whether it is a boolean.
const CONTROLS = [
  {{controls}}
];
const STATE = [
  {{state}}
];
const EXTERNAL = [
  {{external}}
];
const WORLD = [
  {{world}}
];
const INSTRUMENTS = [
  {{instruments}}
];
const START = { {{start_defaults}} };
const NODE_INDICES = [{{node_indices}}];
const NODE_NAMES = [{{node_names}}];
const WEIGHT_NAMES = [{{weight_names}}];
const WEIGHT_INDICES = [{{weight_indices}}];
const WEIGHT_KEYS = [{{weight_keys}}];
// A snapshot is its version, the aircraft's key and its length, and then a key and a value for each variable.
const HEADER = [{{snapshot_header}}];

function finite(name, value) {
  if (Number.isFinite(value) || typeof value === "boolean") return Number(value);
  throw new TypeError(`${name} must be a finite number, not ${typeof value === "string" ? "text" : value}.`);
}

function members(m, list) {
  const group = {};
  for (const [name, slot, length, isBoolean] of list) {
    const view = m.subarray(slot, slot + length);
    const get = length ? () => view : isBoolean ? () => m[slot] !== 0 : () => m[slot];
    const set = (value) => {
      if (!length) m[slot] = finite(name, value);
      else if (value?.length === length) view.set(value);
      else throw new TypeError(`${name} must be an array of ${length} numbers.`);
    };
    Object.defineProperty(group, name, { get, set, enumerable: true });
  }
  return Object.seal(group);
}

function transform(m, number) {
  const slot = {{poses}} + 10 * number;
  return {
    position: m.subarray(slot, slot + 3),
    quaternion_xyzw: m.subarray(slot + 3, slot + 7),
    scale: m.subarray(slot + 7, slot + 10),
  };
}

function shapeKey(m, n) {
  return {
    name: WEIGHT_NAMES[n],
    index: WEIGHT_INDICES[n],
    key: WEIGHT_KEYS[n],
    get weight() {
      return m[{{weights}} + n];
    },
  };
}

function convention(up, handedness) {
  if ((up !== "y" && up !== "z") || (handedness !== "right" && handedness !== "left")) {
    throw new RangeError('up must be "y" or "z", and handedness "right" or "left".');
  }
  return (up === "z" ? 2 : 0) + (handedness === "left" ? 1 : 0);
}

export class EngineAxes {
  #first;

  constructor(up = "y", handedness = "right", units_per_metre = 1) {
    this.#first = 9 * convention(up, handedness);
    Object.freeze(Object.assign(this, { up, handedness, units_per_metre }));
  }

  to_ned(vector, result = [0, 0, 0]) {
    return this.#turn(vector, result, 1, 3, 1);
  }

  from_ned(vector_ned, result = [0, 0, 0]) {
    return this.#turn(vector_ned, result, 3, 1, 1);
  }

  point_to_ned(point, result = [0, 0, 0]) {
    return this.#turn(point, result, 1, 3, 1 / this.units_per_metre);
  }

  point_from_ned(point_ned, result = [0, 0, 0]) {
    return this.#turn(point_ned, result, 3, 1, this.units_per_metre);
  }

  #turn(vector, result, rowStride, columnStride, scale) {
    const x = vector.x ?? vector[0];
    const y = vector.y ?? vector[1];
    const z = vector.z ?? vector[2];
    for (let row = 0, n = this.#first; row < 3; row++, n += rowStride) {
      const matrix = ENGINE_FROM_NED;
      result[row] = scale * (matrix[n] * x + matrix[n + columnStride] * y + matrix[n + 2 * columnStride] * z);
    }
    return result;
  }
}

export class Simulation {
  #m = new Float64Array({{variable_count}});
  #instruments = members(this.#m, INSTRUMENTS);
  #poses = {
    root: transform(this.#m, 0),
    body: transform(this.#m, 1),
    nodes: NODE_NAMES.map((name, n) => ({ name, index: NODE_INDICES[n], ...transform(this.#m, 2 + n) })),
    weights: WEIGHT_NAMES.map((_, n) => shapeKey(this.#m, n)),
  };
  name = {{name}};
  part_names = [{{part_names}}];
  engine_names = [{{engine_names}}];
  max_throttle = {{max_throttle}};
  stall_speed = {{stall_speed}};
  controls = members(this.#m, CONTROLS);
  state = members(this.#m, STATE);
  external = members(this.#m, EXTERNAL);
  world = members(this.#m, WORLD);

  constructor({ dt = 1 / 120 } = {}) {
    if (!(dt > 0 && dt <= 10)) throw new RangeError(`dt is the step in seconds, above 0 and up to 10, not ${dt}.`);
    this.#m.set(INITIAL);
    this.#m[{{clock.dt}}] = dt;
    Object.freeze(this);
  }

  get dt() {
    return this.#m[{{clock.dt}}];
  }

  reset(start = {}) {
    const unknown = Object.keys(start).find((name) => !Object.hasOwn(START, name));
    if (unknown) throw new TypeError(`reset takes no '${unknown}'. It takes ${Object.keys(START).join(", ")}.`);
    const values = Object.entries(START).map(([name, usual]) => (start[name] == null ? usual : finite(name, start[name])));
    this.#m.set(values, {{start.parked}});
    reset(this.#m);
    return !this.state.trim_failed;
  }

  step(steps = 1) {
    this.#m[{{clock.steps}}] = finite("steps", steps);
    step(this.#m);
  }

  advance(seconds) {
    this.#m[{{clock.seconds}}] = finite("seconds", seconds);
    advance(this.#m);
    return this.#m[{{clock.steps}}];
  }

  mix(seconds) {
    this.#m[{{clock.seconds}}] = finite("seconds", seconds);
    mix(this.#m);
  }

  get instruments() {
    read_instruments(this.#m);
    return this.#instruments;
  }

  poses(up = "y", handedness = "right", units_per_metre = 1) {
    this.#m[{{axes.convention}}] = convention(up, handedness);
    this.#m[{{axes.units_per_metre}}] = finite("units_per_metre", units_per_metre);
    find_poses(this.#m);
    return this.#poses;
  }

  snapshot(result = new Float64Array(HEADER[2])) {
    for (let n = 0; n < 3; n++) result[n] = HEADER[n];
    for (let n = 0; n < KEYS.length; n++) {
      result[3 + 2 * n] = KEYS[n];
      result[4 + 2 * n] = this.#m[n];
    }
    return result;
  }

  restore(snapshot) {
    if (!(snapshot?.length >= 3) || snapshot[0] !== HEADER[0] || snapshot[1] !== HEADER[1] || snapshot[2] !== snapshot.length) {
      throw new TypeError(`restore takes a whole snapshot of ${this.name}, of version ${HEADER[0]}. For JSON, save Array.from(snapshot).`);
    }
    this.#m.set(INITIAL);
    for (let n = 0; 4 + 2 * n < snapshot.length; n++) {
      const key = snapshot[3 + 2 * n];
      const slot = KEYS[n] === key ? n : KEYS.indexOf(key);
      if (key !== 0 && slot >= 0) this.#m[slot] = snapshot[4 + 2 * n] ?? NaN; // JSON writes NaN as null
    }
  }
}

// The rest is generated from the flight model. `m` holds one aircraft's variables, and `K` its constants.

const ENGINE_FROM_NED = [
  {{engine_from_ned}}
];
const KEYS = [
  {{keys}}
];
const INITIAL = [
  {{initial}}
];
{{generated}}
