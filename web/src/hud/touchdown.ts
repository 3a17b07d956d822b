import type { Moment } from "../net/moment";

/** Up to what sink rate, in m/s, each word holds. Landing gear is built for 3 m/s (14 CFR 25.473). */
const WORDS: [number, string][] = [
  [0.5, "Greased"],
  [1.2, "Smooth"],
  [2, "Firm"],
  [3, "Hard"],
];

export function wordFor(sinkMS: number): string {
  return WORDS.find(([most]) => sinkMS < most)?.[1] ?? "Very hard";
}

/** Also when the wheels touched and left again between the two. */
export function hasTouchedDown({ instruments: before }: Moment, { instruments: now }: Moment): boolean {
  return now.touchdown_sink_m_s > 0 && now.touchdown_sink_m_s !== before.touchdown_sink_m_s;
}
