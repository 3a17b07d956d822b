import { MathUtils } from "three";
import { hasGearWarning, hasTouchedDown, isContinuous, type Reading } from "../hud/reading";
import type { AircraftInfo, InstrumentSample } from "../protocol.generated";

const VOLUME = 0.7;
const STALL_HORN_HZ = 830;
const GEAR_HORN_HZ = 440;
const GEAR_BEEP_S = 0.8;
const FADE_OUT_AFTER_S = 1.5;

/** Synthesises an aircraft's sounds: engines, wind, wheels, warning horns and impacts. */
export class Soundscape {
  private readonly master: GainNode;
  private readonly engines: EngineSound;
  private readonly wind: FilteredSource;
  private readonly rumble: FilteredSource;
  private readonly chirp: FilteredSource;
  private readonly thump: FilteredSource;
  private readonly stallHorn: Tone;
  private readonly gearHorn: Tone;
  private before: Reading | undefined;

  constructor(private readonly context: BaseAudioContext) {
    const master = new GainNode(context, { gain: 0 });
    const noise = whiteNoise(context);
    master.connect(context.destination);
    this.master = master;
    this.engines = new EngineSound(noise, master);
    this.wind = new FilteredSource(noise, "bandpass", 0.9, master);
    this.rumble = new FilteredSource(noise, "lowpass", 3, master);
    this.chirp = new FilteredSource(noise, "bandpass", 14, master);
    this.thump = new FilteredSource(noise, "lowpass", 0, master);
    this.stallHorn = new Tone([1, 0.25, 0.2], master);
    this.gearHorn = new Tone([1, 0.1, 0.15], master);
  }

  /** The sound fades unless this is called again, so that it stops when the snapshots do. */
  play(now: Reading): void {
    const { aircraft } = now.pilot;
    const { instruments, velocity_ned_m_s: velocity } = now.sample;
    const { context, master } = this;
    master.gain.cancelScheduledValues(context.currentTime);
    rampTo(context, master.gain, VOLUME);
    master.gain.setTargetAtTime(0, context.currentTime + FADE_OUT_AFTER_S, 0.1);

    this.engines.play(aircraft, instruments);
    const speedRatio = Math.min(instruments.indicated_airspeed_m_s / aircraft.top_speed_m_s, 1.3);
    this.wind.set(instruments.crashed ? 0 : 0.2 * speedRatio ** 1.5, 220 + 600 * speedRatio);
    const rolling = Math.min(Math.hypot(...velocity) / aircraft.stall_speed_m_s, 1);
    this.rumble.set(instruments.on_ground && !instruments.crashed ? 0.9 * rolling : 0, 55 + 55 * rolling);
    this.stallHorn.setTone(instruments.stall_warning ? 0.1 : 0, STALL_HORN_HZ, 3000);
    const isBeeping = hasGearWarning(now) && now.timeS % GEAR_BEEP_S < GEAR_BEEP_S / 2;
    this.gearHorn.setTone(isBeeping ? 0.1 : 0, GEAR_HORN_HZ, 2000);

    if (isContinuous(this.before, now)) this.playImpacts(this.before, now, rolling);
    this.before = now;
  }

  fadeOut(): void {
    this.master.gain.cancelScheduledValues(this.context.currentTime);
    rampTo(this.context, this.master.gain, 0);
  }

  private playImpacts({ sample: before }: Reading, { sample }: Reading, rolling: number): void {
    if (sample.instruments.crashed) {
      if (!before.instruments.crashed) this.thump.playBurst(2.2, 380, 0.3);
    } else if (hasTouchedDown(before, sample)) {
      const firmness = Math.min(sample.instruments.touchdown_sink_m_s / 3, 1);
      this.chirp.playBurst(rolling * (0.9 + 0.7 * firmness), 1500, 0.08);
      this.thump.playBurst(2 * firmness, 140, 0.08);
    }
  }
}

const { clamp, lerp } = MathUtils;
/** A piston engine's waveform repeats every four pulses, which differ slightly. */
const PULSES_PER_CYCLE = 4;
const PISTON_HARMONICS = Array.from(
  { length: 64 },
  (_, k) => ((k + 1) % PULSES_PER_CYCLE ? 0.2 : 1) * Math.min(PULSES_PER_CYCLE / (k + 1), 1),
);
const TURBINE_HARMONICS = [1, 0.3, 0.12];
const WHINE_HZ = 1900;
/** The second engine's speed ratio. The beat between the two is the typical sound of a twin. */
const DETUNE = 1.006;

/** The tones of the two outermost engines, over filtered noise for all of them. */
class EngineSound {
  private readonly sides: { piston: Tone; turbine: Tone }[];
  private readonly roar: FilteredSource;
  private readonly reheat: FilteredSource;

  constructor(noise: AudioNode, output: AudioNode) {
    this.sides = [0, 1].map(() => ({
      piston: new Tone(PISTON_HARMONICS, output),
      turbine: new Tone(TURBINE_HARMONICS, output),
    }));
    this.roar = new FilteredSource(noise, "lowpass", -3, output);
    this.reheat = new FilteredSource(noise, "lowpass", 2, output);
  }

  play(
    { engines, max_throttle: maxThrottle }: AircraftInfo,
    { rpm_shares: rpmRatios, spools, crashed }: InstrumentSample,
  ): void {
    const audible = crashed ? [] : [...new Set([0, engines.length - 1])];
    this.sides.forEach(({ piston, turbine }, side) => {
      const number = audible[side] ?? -1;
      const [engine, rpmRatio, power] = [engines[number], rpmRatios[number] ?? 0, clamp(spools[number] ?? 0, 0, 1)];
      const level = engine ? clamp(5 * rpmRatio, 0, 1) / Math.sqrt(audible.length) : 0;
      const speedRatio = rpmRatio * (side ? DETUNE : 1);
      const bladePassHz = engine ? clamp((Math.max(engine.blades, 2) * engine.max_rpm * speedRatio) / 60, 0, 1200) : 0;
      const cutoffHz = lerp(380, 950, power) + 2 * bladePassHz;
      piston.setTone(engine?.is_jet ? 0 : level * lerp(0.16, 0.3, power), bladePassHz / PULSES_PER_CYCLE, cutoffHz);
      turbine.setTone(
        engine?.is_jet ? level * lerp(0.012, 0.02, power) : 0,
        WHINE_HZ * Math.min(speedRatio, 1.2),
        4000,
      );
    });

    const isJet = engines.some((engine) => engine.is_jet);
    const [turning, spool] = crashed ? [0, 0] : [clamp(5 * Math.max(0, ...rpmRatios), 0, 1), Math.max(0, ...spools)];
    const power = Math.min(spool, 1);
    this.roar.set(turning * (isJet ? lerp(0.3, 0.7, power) : 0.15 * power), lerp(320, 900, power));
    this.reheat.set(isJet && spool > 1 ? 1.7 * Math.min((spool - 1) / (maxThrottle - 1), 1) : 0, 130);
  }
}

const RAMP_S = 0.06;
const NOISE_S = 3;

/** Moves a parameter with no click. */
function rampTo(context: BaseAudioContext, parameter: AudioParam, value: number): void {
  parameter.setTargetAtTime(value, context.currentTime, RAMP_S);
}

function whiteNoise(context: BaseAudioContext): AudioBufferSourceNode {
  const buffer = context.createBuffer(1, NOISE_S * context.sampleRate, context.sampleRate);
  // The same power spectral density at any sample rate.
  const peak = Math.sqrt(context.sampleRate / 48_000);
  buffer.copyToChannel(
    Float32Array.from({ length: buffer.length }, () => peak * (2 * Math.random() - 1)),
    0,
  );
  const source = new AudioBufferSourceNode(context, { buffer, loop: true });
  source.start();
  return source;
}

/** A source through a filter and a volume control. */
class FilteredSource {
  protected readonly context: BaseAudioContext;
  private readonly filter: BiquadFilterNode;
  private readonly volume: GainNode;

  constructor(source: AudioNode, type: BiquadFilterType, Q: number, output: AudioNode) {
    this.context = output.context;
    this.filter = new BiquadFilterNode(this.context, { type, Q });
    this.volume = new GainNode(this.context, { gain: 0 });
    source.connect(this.filter).connect(this.volume).connect(output);
  }

  set(level: number, filterHz: number): void {
    rampTo(this.context, this.volume.gain, level);
    rampTo(this.context, this.filter.frequency, filterHz);
  }

  /** A fast attack and an exponential decay. */
  playBurst(level: number, filterHz: number, decayS: number): void {
    const { currentTime } = this.context;
    this.filter.frequency.setValueAtTime(filterHz, currentTime);
    this.filter.frequency.setTargetAtTime(0.7 * filterHz, currentTime, 2 * decayS);
    this.volume.gain.setTargetAtTime(level, currentTime, 0.005);
    this.volume.gain.setTargetAtTime(0, currentTime + 0.03, decayS);
  }
}

/** A periodic source. `harmonics` are the amplitudes of the first, the second and so on. */
class Tone extends FilteredSource {
  private readonly oscillator: OscillatorNode;

  constructor(harmonics: number[], output: AudioNode) {
    // Scattered phases (Schroeder's) make the same spectrum with lower peaks, which sounds rounder.
    const part = (wave: (rad: number) => number) => [
      0,
      ...harmonics.map((strength, k) => strength * wave((Math.PI * k * k) / harmonics.length)),
    ];
    const periodicWave = new PeriodicWave(output.context, { real: part(Math.sin), imag: part(Math.cos) });
    const oscillator = new OscillatorNode(output.context, { periodicWave, frequency: 0 });
    super(oscillator, "lowpass", 0, output);
    this.oscillator = oscillator;
    oscillator.start();
  }

  setTone(level: number, pitchHz: number, filterHz: number): void {
    rampTo(this.context, this.oscillator.frequency, pitchHz);
    this.set(level, filterHz);
  }
}
