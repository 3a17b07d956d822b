import { isUnbroken, type Reading } from "../hud/reading";
import { hasTouchedDown } from "../hud/touchdown";
import { needsGear } from "../hud/warnings";
import { Engines } from "./engines";
import { glide, Tone, Voice, whiteNoise } from "./voice";

const VOLUME = 0.7;
const STALL_HORN_HZ = 830;
const GEAR_HORN_HZ = 440;
const GEAR_BEEP_S = 0.8;
const LONGEST_SILENCE_S = 1.5;

/** Everything that the followed aircraft sounds like. */
export class Soundscape {
  private readonly master: GainNode;
  private readonly engines: Engines;
  private readonly wind: Voice;
  private readonly rumble: Voice;
  private readonly chirp: Voice;
  private readonly thump: Voice;
  private readonly stallHorn: Tone;
  private readonly gearHorn: Tone;
  private before: Reading | undefined;

  constructor(private readonly context: BaseAudioContext) {
    const master = new GainNode(context, { gain: 0 });
    const noise = whiteNoise(context);
    master.connect(context.destination);
    this.master = master;
    this.engines = new Engines(noise, master);
    this.wind = new Voice(noise, "bandpass", 0.9, master);
    this.rumble = new Voice(noise, "lowpass", 3, master);
    this.chirp = new Voice(noise, "bandpass", 14, master);
    this.thump = new Voice(noise, "lowpass", 0, master);
    this.stallHorn = new Tone([1, 0.25, 0.2], master);
    this.gearHorn = new Tone([1, 0.1, 0.15], master);
  }

  /** It fades by itself unless it is played again, so a stage that has stopped does not drone on. */
  play(now: Reading): void {
    const { aircraft } = now.pilot;
    const { instruments, velocity_ned_m_s: velocity } = now.moment;
    const { context, master } = this;
    master.gain.cancelScheduledValues(context.currentTime);
    glide(context, master.gain, VOLUME);
    master.gain.setTargetAtTime(0, context.currentTime + LONGEST_SILENCE_S, 0.1);

    this.engines.play(aircraft, instruments);
    const pace = Math.min(instruments.indicated_airspeed_m_s / aircraft.top_speed_m_s, 1.3);
    this.wind.hold(instruments.crashed ? 0 : 0.2 * pace ** 1.5, 220 + 600 * pace);
    const rolling = Math.min(Math.hypot(...velocity) / aircraft.stall_speed_m_s, 1);
    this.rumble.hold(instruments.on_ground && !instruments.crashed ? 0.9 * rolling : 0, 55 + 55 * rolling);
    this.stallHorn.sound(instruments.stall_warning ? 0.1 : 0, STALL_HORN_HZ, 3000);
    this.gearHorn.sound(needsGear(now) && now.timeS % GEAR_BEEP_S < GEAR_BEEP_S / 2 ? 0.1 : 0, GEAR_HORN_HZ, 2000);

    if (isUnbroken(this.before, now)) this.playImpacts(this.before, now, rolling);
    this.before = now;
  }

  hush(): void {
    this.master.gain.cancelScheduledValues(this.context.currentTime);
    glide(this.context, this.master.gain, 0);
  }

  private playImpacts({ moment: before }: Reading, { moment }: Reading, rolling: number): void {
    if (moment.instruments.crashed) {
      if (!before.instruments.crashed) this.thump.strike(2.2, 380, 0.3);
    } else if (hasTouchedDown(before, moment)) {
      const firmness = Math.min(moment.instruments.touchdown_sink_m_s / 3, 1);
      this.chirp.strike(rolling * (0.9 + 0.7 * firmness), 1500, 0.08);
      this.thump.strike(2 * firmness, 140, 0.08);
    }
  }
}
