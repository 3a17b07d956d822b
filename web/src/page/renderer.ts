import { NeutralToneMapping, WebGLRenderer } from "three";
import { showMessage } from "./dom";

export type Quality = "low" | "high";

const NO_WEBGL = "This browser has no WebGL 2. Turn on hardware acceleration in its settings, or try another browser.";

/** By `?quality=low` or `high` in the link. */
export function pinnedQuality(): Quality | undefined {
  const asked = new URLSearchParams(location.search).get("quality");
  return asked === "low" || asked === "high" ? asked : undefined;
}

/** Unless the link sets it, the quality is low where WebGL is rendered in software. */
export function chooseQuality(): Quality {
  const pinned = pinnedQuality();
  if (pinned) return pinned;
  const probe = document.createElement("canvas").getContext("webgl2");
  const names = probe?.getExtension("WEBGL_debug_renderer_info");
  const device = names ? String(probe?.getParameter(names.UNMASKED_RENDERER_WEBGL)) : "";
  probe?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(device) ? "low" : "high";
}

/** Without WebGL 2, says so on the page and returns undefined. */
export function createRenderer(
  canvas: HTMLCanvasElement,
  quality: Quality,
  antialias = quality === "high",
): WebGLRenderer | undefined {
  const context = canvas.getContext("webgl2", { antialias, alpha: false, powerPreference: "high-performance" });
  if (!context) {
    showMessage(NO_WEBGL);
    return undefined;
  }
  canvas.addEventListener("webglcontextlost", () => showMessage("The graphics were interrupted. Reload the page."));
  canvas.addEventListener("webglcontextrestored", () => location.reload());
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.setPixelRatio(Math.min(devicePixelRatio, quality === "high" ? 2 : 1));
  renderer.toneMapping = NeutralToneMapping;
  renderer.shadowMap.enabled = true;
  return renderer;
}
