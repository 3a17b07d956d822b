const DELAY_S = 0.04;
const JUMP_S = 0.3;
const DRIFT_SHARE = 0.002;

/** The room's time to draw: a little behind the newest snapshot, so that motion is even however they arrive. */
export class Playhead {
  private offsetS = 0;
  private newestS = Number.NEGATIVE_INFINITY;

  heard(roomTimeS: number, localTimeS: number): void {
    const lateS = localTimeS - roomTimeS - this.offsetS;
    const jumped = lateS > JUMP_S || !Number.isFinite(this.newestS);
    // The promptest snapshot says most about the server's clock; late ones only say that it may be drifting.
    this.offsetS += lateS < 0 || jumped ? lateS : lateS * DRIFT_SHARE;
    this.newestS = roomTimeS;
  }

  timeS(localTimeS: number): number {
    return Math.min(localTimeS - this.offsetS - DELAY_S, this.newestS);
  }
}
