import type { Stage } from "../net/stage";
import { element, reveal } from "../page/dom";
import type { Wind } from "./choice";

const KNOT_M_S = 1852 / 3600;
// The runway points north.
const SIDES = ["ahead", "front right", "the right", "back right", "behind", "back left", "the left", "front left"];

const SLIDERS: { name: keyof Wind; unit: number; words(value: number): string }[] = [
  { name: "speed_m_s", unit: KNOT_M_S, words: (kt) => (kt ? `${kt} kt, ${Math.round(kt * KNOT_M_S)} m/s` : "Calm") },
  {
    name: "from_deg",
    unit: 1,
    words: (deg) => `${`${deg || 360}`.padStart(3, "0")}°, ${SIDES[Math.round(deg / 45) % SIDES.length]}`,
  },
  { name: "gustiness", unit: 0.01, words: (percent) => (percent ? `${percent}% of the wind` : "None") },
  {
    name: "turbulence_m_s",
    unit: 1,
    words: (sigma) => (sigma === 0 ? "None" : sigma <= 1 ? "Light" : sigma <= 2 ? "Moderate" : "Severe"),
  },
];

export function showWind(stage: Stage): void {
  const sliders = SLIDERS.map((slider) => ({ ...slider, range: element<HTMLInputElement>(`#weather-${slider.name}`) }));
  const caption = () => {
    for (const { range, words } of sliders) {
      range.ariaValueText = words(range.valueAsNumber);
      range.nextElementSibling?.replaceChildren(range.ariaValueText);
    }
  };
  element("#weather").addEventListener("input", caption);
  element("#weather").addEventListener("change", () => {
    const wind = { speed_m_s: 0, from_deg: 0, gustiness: 0, turbulence_m_s: 0 };
    for (const { name, unit, range } of sliders) wind[name] = range.valueAsNumber * unit;
    stage.send({ type: "blow", wind });
  });
  stage.on("menu", ({ number, wind }) => {
    if (number !== null) return; // an answer to a choice may be older than the sliders
    reveal("#weather", stage.welcome?.rights.includes("wind") ?? false);
    for (const { name, unit, range } of sliders) range.valueAsNumber = wind[name] / unit;
    caption();
  });
}
