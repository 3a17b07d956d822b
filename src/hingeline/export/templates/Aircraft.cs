{{notice}}
//
// Values are SI and radians. A name that ends in _ned is north-east-down, and _body is forward-right-down.
// Nothing is allocated after a Simulation is made, but by snapshot().
#pragma warning disable 1591, 1718, 8981 // undocumented members; x == x, which tests for NaN; names in lower case

using System;

namespace {{Prefix}} {
  /// <summary>A live list of numbers, which the simulation reads and writes in place.</summary>
  public sealed class Numbers {
    readonly double[] m;
    readonly int first;
    public readonly int Length;

    internal Numbers(double[] m, int first, int length) {
      this.m = m;
      this.first = first;
      Length = length;
    }

    public double this[int n] { get { return m[Slot(n)]; } set { m[Slot(n)] = value; } }

    public void set(double x, double y, double z) {
      this[0] = x;
      this[1] = y;
      this[2] = z;
    }

    public void set(Vec3 vector) { set(vector.x, vector.y, vector.z); }

    int Slot(int n) {
      if (n < 0 || n >= Length) throw new IndexOutOfRangeException();
      return first + n;
    }
  }

  public struct Vec3 {
    public double x, y, z;

    public Vec3(double x, double y, double z) {
      this.x = x;
      this.y = y;
      this.z = z;
    }
  }

  /// <summary>The pilot's inputs.</summary>
  public sealed class Controls {
    {{controls}}
  }

  public sealed class State {
    {{state}}
  }

  /// <summary>What the game does to the aircraft. It stays until it is changed, even through a reset.</summary>
  public sealed class External {
    {{external}}
  }

  public sealed class World {
    {{world}}
  }

  public sealed class Instruments {
    {{instruments}}
  }

  /// <summary>Scale, then turn, then shift.</summary>
  public sealed class PartPose {
    public readonly Numbers position, quaternion_xyzw, scale;
    /// <summary>Of a node in aircraft.glb.</summary>
    public readonly string name;
    public readonly int index;

    internal PartPose(double[] m, int number, string name, int index) {
      int slot = {{poses}} + 10 * number;
      position = new Numbers(m, slot, 3);
      quaternion_xyzw = new Numbers(m, slot + 3, 4);
      scale = new Numbers(m, slot + 7, 3);
      this.name = name;
      this.index = index;
    }
  }

  public sealed class ShapeKey {
    internal static readonly string[] NAMES = { {{weight_names}} };
    static readonly int[] INDICES = { {{weight_indices}} }, KEYS = { {{weight_keys}} };
    readonly double[] m;
    readonly int n;

    internal ShapeKey(double[] m, int n) {
      this.m = m;
      this.n = n;
    }

    /// <summary>Of a node in aircraft.glb.</summary>
    public string name { get { return NAMES[n]; } }
    public int index { get { return INDICES[n]; } }
    /// <summary>Its place among the blend shapes of that node's mesh.</summary>
    public int key { get { return KEYS[n]; } }
    public double weight { get { return m[{{weights}} + n]; } }
  }

  public sealed class Poses {
    static readonly string[] NAMES = { {{node_names}} };
    static readonly int[] INDICES = { {{node_indices}} };
    /// <summary>In the world, for the object that holds the scene of aircraft.glb.</summary>
    public readonly PartPose root;
    /// <summary>In the world, for cameras: at the centre of mass, with the engine's forward along the nose.</summary>
    public readonly PartPose body;
    /// <summary>Relative to its parent, for each node of aircraft.glb that moves.</summary>
    public readonly PartPose[] nodes = new PartPose[NAMES.Length];
    /// <summary>For each shape key that a clip plays.</summary>
    public readonly ShapeKey[] weights = new ShapeKey[ShapeKey.NAMES.Length];

    internal Poses(double[] m) {
      root = new PartPose(m, 0, "", -1);
      body = new PartPose(m, 1, "", -1);
      for (int n = 0; n < nodes.Length; n++) nodes[n] = new PartPose(m, 2 + n, NAMES[n], INDICES[n]);
      for (int n = 0; n < weights.Length; n++) weights[n] = new ShapeKey(m, n);
    }
  }

  /// <summary>Converts between an engine's axes and north-east-down.</summary>
  public sealed class EngineAxes {
    public static readonly EngineAxes godot = new EngineAxes("y", "right"), unity = new EngineAxes("y", "left");
    static readonly double[] ENGINE_FROM_NED = {
      {{engine_from_ned}}
    };
    public readonly double units_per_metre;
    internal readonly int convention;

    public EngineAxes(string up = "y", string handedness = "right", double units_per_metre = 1) {
      if ((up != "y" && up != "z") || (handedness != "right" && handedness != "left")) {
        throw new ArgumentException("up must be \"y\" or \"z\", and handedness \"right\" or \"left\".");
      }
      convention = (up == "z" ? 2 : 0) + (handedness == "left" ? 1 : 0);
      this.units_per_metre = units_per_metre;
    }

    /// <summary>For a normal, a force or a wind. Its length is kept.</summary>
    public Vec3 to_ned(double x, double y, double z) { return Turn(x, y, z, 1, 3, 1); }
    public Vec3 from_ned(double north, double east, double down) { return Turn(north, east, down, 3, 1, 1); }
    /// <summary>For a position, in the engine's units of length.</summary>
    public Vec3 point_to_ned(double x, double y, double z) { return Turn(x, y, z, 1, 3, 1 / units_per_metre); }
    public Vec3 point_from_ned(double north, double east, double down) {
      return Turn(north, east, down, 3, 1, units_per_metre);
    }

    Vec3 Turn(double x, double y, double z, int down, int across, double scale) {
      int n = 9 * convention;
      x *= scale;
      y *= scale;
      z *= scale;
      return new Vec3(Dot(n, across, x, y, z), Dot(n + down, across, x, y, z), Dot(n + 2 * down, across, x, y, z));
    }

    static double Dot(int n, int across, double x, double y, double z) {
      return ENGINE_FROM_NED[n] * x + ENGINE_FROM_NED[n + across] * y + ENGINE_FROM_NED[n + 2 * across] * z;
    }
  }

  /// <summary>One aircraft. It starts in trimmed, level flight, 1,000 m up and heading north.</summary>
  public sealed class Simulation {
    public const string name = {{name}};
    /// <summary>1.1 with reheat, and otherwise 1.</summary>
    public const double max_throttle = {{max_throttle}};
    /// <summary>Approximate, indicated, with the flaps up.</summary>
    public const double stall_speed = {{stall_speed}};
    public const int snapshot_size = {{snapshot_size}};
    /// <summary>In the order of state.part_values and controls.part_override.</summary>
    public static readonly string[] part_names = { {{part_names}} };
    public static readonly string[] engine_names = { {{engine_names}} };
    public readonly Controls controls;
    public readonly State state;
    public readonly External external;
    public readonly World world;
    readonly double[] m = new double[{{variable_count}}];
    readonly Instruments readings;
    readonly Poses posed;

    public Simulation(double dt = 1.0 / 120) {
      if (!(dt > 0 && dt <= 10)) throw new ArgumentException("dt is the step in seconds, above 0 and up to 10.");
      Generated.INITIAL.CopyTo(m, 0);
      m[{{clock.dt}}] = dt;
      controls = new Controls(m);
      state = new State(m);
      external = new External(m);
      world = new World(m);
      readings = new Instruments(m);
      posed = new Poses(m);
    }

    public double dt { get { return m[{{clock.dt}}]; } }

    /// <summary>
    /// Start afresh: parked, or by default in a cruise 1,000 m above the ground. Give the climb or the throttle, and
    /// the other is found. Returns false if it has no such steady flight, and so starts as near to it as it can.
    /// </summary>
    public bool reset(
      bool parked = false, double north = 0, double east = 0, double altitude = double.NaN, double heading = 0,
      double airspeed = double.NaN, double climb = double.NaN, double throttle = double.NaN, double turn_rate = 0,
      double flaps = 0, double gear = 0, double seed = double.NaN
    ) {
      m[{{start.parked}}] = parked ? 1 : 0;
      m[{{start.north}}] = north;
      m[{{start.east}}] = east;
      m[{{start.altitude}}] = altitude;
      m[{{start.heading}}] = heading;
      m[{{start.airspeed}}] = airspeed;
      m[{{start.climb}}] = climb;
      m[{{start.throttle}}] = throttle;
      m[{{start.turn_rate}}] = turn_rate;
      m[{{start.flaps}}] = flaps;
      m[{{start.gear}}] = gear;
      m[{{start.seed}}] = seed;
      Generated.reset(m);
      return !state.trim_failed;
    }

    public void step(int steps = 1) {
      m[{{clock.steps}}] = steps;
      Generated.step(m);
    }

    /// <summary>Take the whole steps that fit in a frame, and keep the rest for later. Returns how many.</summary>
    public int advance(double seconds) {
      m[{{clock.seconds}}] = seconds;
      Generated.advance(m);
      return (int)m[{{clock.steps}}];
    }

    /// <summary>For a game with its own physics: move only the parts, as the controls ask.</summary>
    public void mix(double seconds) {
      m[{{clock.seconds}}] = seconds;
      Generated.mix(m);
    }

    /// <summary>Worked out each time that this is read.</summary>
    public Instruments instruments {
      get {
        Generated.read_instruments(m);
        return readings;
      }
    }

    /// <summary>Where to draw it, at the time that advance has reached. Each call returns the same object.</summary>
    public Poses poses(EngineAxes axes) {
      m[{{axes.convention}}] = axes.convention;
      m[{{axes.units_per_metre}}] = axes.units_per_metre;
      Generated.find_poses(m);
      return posed;
    }

    /// <summary>A copy of all that changes.</summary>
    public double[] snapshot() { return snapshot(new double[snapshot_size]); }

    public double[] snapshot(double[] result) {
      Generated.HEADER.CopyTo(result, 0);
      for (int n = 0; n < Generated.KEYS.Length; n++) {
        result[3 + 2 * n] = Generated.KEYS[n];
        result[4 + 2 * n] = m[n];
      }
      return result;
    }

    /// <summary>From any export of this aircraft, in any language. What it lacks is as in a new simulation.</summary>
    public void restore(double[] snapshot) {
      double[] header = Generated.HEADER, keys = Generated.KEYS;
      if (snapshot.Length < 3 || snapshot[0] != header[0] || snapshot[1] != header[1] || snapshot[2] != snapshot.Length) {
        throw new ArgumentException("restore takes a whole snapshot of " + name + ", of version " + header[0] + ".");
      }
      Generated.INITIAL.CopyTo(m, 0);
      for (int n = 0; 4 + 2 * n < snapshot.Length; n++) {
        double key = snapshot[3 + 2 * n];
        int slot = n < keys.Length && keys[n] == key ? n : Array.IndexOf(keys, key);
        if (key != 0 && slot >= 0) m[slot] = snapshot[4 + 2 * n];
      }
    }
  }

  // The rest is generated from the flight model. `m` holds one aircraft's variables, and `K` its constants.
  static class Generated {
    // A snapshot is its version, the aircraft's key and its length, and then a key and a value for each variable.
    internal static readonly double[] HEADER = { {{snapshot_header}} };
    internal static readonly double[] KEYS = {
      {{keys}}
    };
    internal static readonly double[] INITIAL = {
      {{initial}}
    };
    {{generated}}
  }
}
