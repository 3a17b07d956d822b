const GLIDE_S = 0.06;
const NOISE_S = 3;

/** Moves a parameter with no click. */
export function glide(context: BaseAudioContext, parameter: AudioParam, value: number): void {
  parameter.setTargetAtTime(value, context.currentTime, GLIDE_S);
}

export function whiteNoise(context: BaseAudioContext): AudioBufferSourceNode {
  const buffer = context.createBuffer(1, NOISE_S * context.sampleRate, context.sampleRate);
  // As loud in each hertz at any sample rate.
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
export class Voice {
  protected readonly context: BaseAudioContext;
  private readonly filter: BiquadFilterNode;
  private readonly volume: GainNode;

  constructor(source: AudioNode, type: BiquadFilterType, Q: number, output: AudioNode) {
    this.context = output.context;
    this.filter = new BiquadFilterNode(this.context, { type, Q });
    this.volume = new GainNode(this.context, { gain: 0 });
    source.connect(this.filter).connect(this.volume).connect(output);
  }

  hold(level: number, filterHz: number): void {
    glide(this.context, this.volume.gain, level);
    glide(this.context, this.filter.frequency, filterHz);
  }

  /** One stroke that dies away. */
  strike(level: number, filterHz: number, decayS: number): void {
    const { currentTime } = this.context;
    this.filter.frequency.setValueAtTime(filterHz, currentTime);
    this.filter.frequency.setTargetAtTime(0.7 * filterHz, currentTime, 2 * decayS);
    this.volume.gain.setTargetAtTime(level, currentTime, 0.005);
    this.volume.gain.setTargetAtTime(0, currentTime + 0.03, decayS);
  }
}

/** A voice with a pitch. `harmonics` are the strengths of the first, the second and so on. */
export class Tone extends Voice {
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

  sound(level: number, pitchHz: number, filterHz: number): void {
    glide(this.context, this.oscillator.frequency, pitchHz);
    this.hold(level, filterHz);
  }
}
