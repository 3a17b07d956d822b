{{notice}}
//
// Values are SI and radians. A name that ends in _ned is north-east-down, and _body is forward-right-down.
// Each array is live: the simulation reads and writes it in place, so copy one to keep it.

/** The pilot's inputs. */
export interface Controls {
  {{controls_types}}
}

export interface State {
  {{state_types}}
}

/** What the game does to the aircraft. It stays until it is changed, even through a reset. */
export interface External {
  {{external_types}}
}

export interface World {
  {{world_types}}
}

export interface Instruments {
  {{instruments_types}}
}

export interface Start {
  /** Stand on the ground, in place of steady flight. */
  parked?: boolean;
  north?: number;
  east?: number;
  /** By default, 1,000 m above the ground. */
  altitude?: number;
  heading?: number;
  /** True airspeed. By default, a cruise. */
  airspeed?: number;
  /** In m/s. Give this or `throttle`, and the other is found. */
  climb?: number;
  throttle?: number;
  turn_rate?: number;
  flaps?: number;
  /** In flight, retracting gear is up by default. */
  gear?: number;
  /** A whole number that decides the gusts and turbulence. */
  seed?: number;
}

/** Scale, then turn, then shift. */
export interface Transform {
  readonly position: Float64Array;
  readonly quaternion_xyzw: Float64Array;
  readonly scale: Float64Array;
}

export interface Poses {
  /** In the world, for the object that holds the scene of aircraft.glb. */
  readonly root: Transform;
  /** In the world, for cameras: at the centre of mass, with the engine's forward along the nose. */
  readonly body: Transform;
  /** Relative to its parent, for each node of aircraft.glb that moves. */
  readonly nodes: readonly (Transform & { readonly name: string; readonly index: number })[];
  /** For each shape key that a clip plays. */
  readonly weights: readonly ShapeKey[];
}

export interface ShapeKey {
  /** Of a node in aircraft.glb. */
  readonly name: string;
  readonly index: number;
  /** Its place among the morph targets of that node's mesh. */
  readonly key: number;
  readonly weight: number;
}

export type Up = "y" | "z";
export type Handedness = "right" | "left";
export type Vector = ArrayLike<number> | { x: number; y: number; z: number };

/** Converts between an engine's axes and north-east-down. The default is that of three.js and Godot. */
export class EngineAxes {
  constructor(up?: Up, handedness?: Handedness, units_per_metre?: number);
  readonly up: Up;
  readonly handedness: Handedness;
  readonly units_per_metre: number;
  /** For a normal, a force or a wind. Its length is kept. */
  to_ned<T extends number[] | Float64Array = number[]>(vector: Vector, result?: T): T;
  from_ned<T extends number[] | Float64Array = number[]>(vector_ned: Vector, result?: T): T;
  /** For a position, in the engine's units of length. */
  point_to_ned<T extends number[] | Float64Array = number[]>(point: Vector, result?: T): T;
  point_from_ned<T extends number[] | Float64Array = number[]>(point_ned: Vector, result?: T): T;
}

/** One aircraft. It starts in trimmed, level flight, 1,000 m up and heading north. */
export class Simulation {
  constructor(options?: { dt?: number });
  readonly name: string;
  /** In the order of `state.part_values` and `controls.part_override`. */
  readonly part_names: readonly string[];
  readonly engine_names: readonly string[];
  /** 1.1 with reheat, and otherwise 1. */
  readonly max_throttle: number;
  /** Approximate, indicated, with the flaps up. */
  readonly stall_speed: number;
  readonly dt: number;
  readonly controls: Controls;
  readonly state: State;
  readonly external: External;
  readonly world: World;
  /** Worked out each time that this is read. */
  readonly instruments: Readonly<Instruments>;
  /** Start afresh. Returns false if it has no such steady flight, and so starts as near to it as it can. */
  reset(start?: Start): boolean;
  step(steps?: number): void;
  /** Take the whole steps that fit in a frame, and keep the rest for later. Returns how many. */
  advance(seconds: number): number;
  /** For a game with its own physics: move only the parts, as the controls ask. */
  mix(seconds: number): void;
  /** Where to draw it, at the time that `advance` has reached. Each call returns the same object. */
  poses(up?: Up, handedness?: Handedness, units_per_metre?: number): Poses;
  /** A copy of all that changes. For JSON, save `Array.from` it. */
  snapshot(result?: Float64Array): Float64Array;
  /** From any export of this aircraft, in any language. What the snapshot lacks is as in a new simulation. */
  restore(snapshot: ArrayLike<number>): void;
}
