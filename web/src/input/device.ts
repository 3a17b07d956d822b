const HAT_AT_REST = 1.1;
const CENTRED = 0.25;

/** One gamepad, joystick, throttle or set of pedals, as it was last read. */
export class Device {
  /**
   * By control name. Button 3 is `b3`, from 0 to 1. Axis 2 is `a2`, from -1 to 1, as are `x9` and `y9` of a hat on axis
   * 9.
   */
  readonly readings = new Map<string, number>();
  readonly isStandard: boolean;
  readonly axisCount: number;
  private readonly hats = new Set<number>();
  private readonly centred = new Set<string>();
  private readonly reported = new Set<string>();

  constructor(
    readonly id: string,
    pad: Gamepad,
  ) {
    this.isStandard = pad.mapping === "standard";
    this.axisCount = pad.axes.length;
  }

  /** Without the vendor and product numbers that browsers add. */
  get name(): string {
    const name = this.id.replace(/^[\da-f]{1,4}-[\da-f]{1,4}-| ?\([^(]*(vendor|standard gamepad)[^)]*\)/gi, "");
    return name.trim() || "Gamepad";
  }

  read(pad: Gamepad): void {
    for (const [index, button] of pad.buttons.entries()) {
      this.readings.set(`b${index}`, button.value || Number(button.pressed));
    }
    for (const [index, value] of pad.axes.entries()) {
      if (value > HAT_AT_REST && !this.isStandard) this.hats.add(index);
      if (this.hats.has(index)) this.readHat(index, value);
      else this.readings.set(`a${index}`, value || 0);
    }
    for (const [control, value] of this.readings) {
      if (Math.abs(value) < CENTRED) this.centred.add(control);
      if (value !== 0) this.reported.add(control);
    }
  }

  /** From -1 to 1, even for a trigger. */
  position(control: string): number | undefined {
    const value = this.readings.get(control);
    return value !== undefined && control.startsWith("b") ? 2 * value - 1 : value;
  }

  /** From 0 to 1, of a button such as `b3`, or of one way of an axis, such as `a2-`. */
  pressure(button: string): number {
    const control = controlOf(button);
    if (!this.hasCentred(control)) return 0;
    return Math.max((this.readings.get(control) ?? 0) * (button.endsWith("-") ? -1 : 1), 0);
  }

  /** A guessed layout may mistake a lever for a stick or a switch for a button, so these must be seen centred first. */
  hasCentred(control: string): boolean {
    return this.isStandard || this.centred.has(control);
  }

  /** An axis may read 0 until its device first reports. The jump from there must not count as a move. */
  hasReported(control: string): boolean {
    return this.reported.has(control) || !control.startsWith("a");
  }

  /** Eight steps from -1 to 1 run clockwise from up, and the centre lies beyond them. */
  private readHat(index: number, value: number): void {
    const angle = (Math.round((value + 1) * 3.5) * Math.PI) / 4;
    const isPushed = value <= HAT_AT_REST;
    this.readings.delete(`a${index}`);
    this.readings.set(`x${index}`, isPushed ? Math.round(Math.sin(angle)) : 0);
    this.readings.set(`y${index}`, isPushed ? -Math.round(Math.cos(angle)) : 0);
  }
}

export function controlOf(button: string): string {
  return button.replace(/[+-]$/, "");
}

/** By id, which unlike the index survives replugging. The second of two identical devices gets a number. */
export function connectedPads(): Map<string, Gamepad> {
  const pads = new Map<string, Gamepad>();
  try {
    for (const pad of navigator.getGamepads()) {
      if (!pad?.connected) continue;
      const sameModel = [...pads.values()].filter((other) => other.id === pad.id).length;
      pads.set(sameModel ? `${pad.id} ${sameModel + 1}` : pad.id, pad);
    }
  } catch {
    // A browser may withhold gamepads from a page, and then there are none.
  }
  return pads;
}
