const DELIBERATE_MOVE = 0.03;

/** The devices' levers for one control. A lever has a say from when it is moved until something else is. */
export class Levers {
  private readonly rests = new Map<string, number>();
  private inCharge: string | undefined;

  /** Where the lever in charge stands, if one is. */
  follow(positions: Map<string, number>): number | undefined {
    for (const id of this.rests.keys()) if (!positions.has(id)) this.rests.delete(id);
    if (this.inCharge && !positions.has(this.inCharge)) this.release();
    for (const [id, position] of positions) {
      const rest = this.rests.get(id);
      if (rest !== undefined && Math.abs(position - rest) > DELIBERATE_MOVE) this.inCharge = id;
      if (rest === undefined || id === this.inCharge) this.rests.set(id, position);
    }
    return positions.get(this.inCharge ?? "");
  }

  release(): void {
    this.inCharge = undefined;
  }
}
