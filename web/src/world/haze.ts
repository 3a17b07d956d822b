import { Color, ShaderMaterial, type ShaderMaterialParameters, Vector3 } from "three";

export const HAZE = new Color("#c9dcec");
export const ZENITH = new Color("#2f6cc4");

/** In the west-south-west: it lights the hills from the side, and the shadow falls in view on a northward take-off. */
export const TO_SUN = new Vector3(-0.64, 0.66, 0.39).normalize();

/** Where the ground has faded wholly into the haze. */
export function horizonM(altitudeM: number): number {
  return 60_000 + 18 * Math.max(altitudeM, 0);
}

/** Uniforms that all scenery shaders share. The camera is at the origin while the scene is drawn. */
export const VIEWER = {
  eyeAltitude: { value: 0 },
  horizon: { value: horizonM(0) },
};

export function glslVec3({ x, y, z }: Vector3): string {
  return `vec3(${x}, ${y}, ${z})`;
}

/** The scenery's shaders work in display colours, which saves two conversions a pixel. */
export function displayColour(colour: Color): string {
  return glslVec3(new Vector3().setFromColor(colour.clone().convertLinearToSRGB()));
}

const HAZE_VERTEX = /* glsl */ `
  uniform float eyeAltitude, horizon;
  varying vec3 transmittance;

  // Haze thins with height, and scatters blue the most.
  void computeHaze(vec3 fromEye) {
    float range = length(fromEye);
    vec2 heights = max(vec2(eyeAltitude, eyeAltitude + fromEye.y), 0.0) / 2200.0;
    float low = min(heights.x, heights.y), rise = abs(heights.x - heights.y) + 0.01;
    float depth = range / 26000.0 * (0.08 + exp(-low) * (1.0 - exp(-rise)) / rise);
    transmittance = exp(-depth * vec3(0.66, 0.85, 1.3)) * (1.0 - smoothstep(0.45 * horizon, horizon, range));
  }

  vec4 toClipSpace(vec3 fromEye) {
    return projectionMatrix * vec4(mat3(viewMatrix) * fromEye, 1.0);
  }`;

const HAZE_FRAGMENT = /* glsl */ `
  varying vec3 transmittance;

  vec3 hazed(vec3 colour) {
    return mix(${displayColour(HAZE)}, colour, transmittance);
  }

  // Of a surface whose normal has this share toward the sun. Level ground gets about 1.
  vec3 daylight(float sunward) {
    return vec3(0.4, 0.47, 0.6) + vec3(0.93, 0.81, 0.58) * max(sunward, 0.0);
  }`;

/** A material whose shaders can call the functions above. */
export function sceneryMaterial(parameters: ShaderMaterialParameters): ShaderMaterial {
  return new ShaderMaterial({
    ...parameters,
    uniforms: { ...VIEWER, ...parameters.uniforms },
    vertexShader: `${HAZE_VERTEX}\n${parameters.vertexShader}`,
    fragmentShader: `${HAZE_FRAGMENT}\n${parameters.fragmentShader}`,
  });
}
