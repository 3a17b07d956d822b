import type { View } from "../fly/view";
import type { Input } from "../input/input";
import type { Stage } from "../net/stage";
import { addTool, toast } from "../page/tools";

const ICON = "M3 7h12v10H3zM15 11l6-3v8l-6-3";
const DRAG_RAD_PER_HEIGHT = 3;
const GAMEPAD_RAD_S = 2.4;
const ZOOM_PER_PIXEL = 0.0012;
const PIXELS_PER_LINE = 33;

/** Choosing a camera and whom it follows, and free look. */
export function controlCameras(stage: Stage, view: View, input: Input): void {
  const { camera } = view;
  const nextMount = () => {
    camera.nextMount();
    toast(`${camera.mount.name} camera`);
    view.invalidate();
  };
  const recentre = () => {
    camera.mount.look.recentre();
    view.invalidate();
  };
  addTool("Next camera", ICON, 1, nextMount);
  input.on("camera", nextMount);
  input.on("lookAhead", recentre);
  input.on("nextPilot", () => followNext(stage));
  stage.on("follow", () => view.invalidate());
  view.renderer.domElement.addEventListener("dblclick", recentre);
  lookWithPointers(view);
  lookWithGamepad(view, input);
}

function followNext(stage: Stage): void {
  const pilots = [...stage.pilots.values()];
  const next = stage.followed && (pilots[pilots.indexOf(stage.followed) + 1] ?? pilots[0]);
  if (!next || next === stage.followed) return;
  stage.follow(next);
  toast(`Following ${next.name || next.aircraft.name}`);
}

/** A mouse or one finger turns the view; the wheel or two fingers zoom it. */
function lookWithPointers(view: View): void {
  const canvas = view.renderer.domElement;
  const held = new Map<number, PointerEvent>();
  canvas.style.touchAction = "none";
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2) return;
    held.set(event.pointerId, event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("lostpointercapture", (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const before = held.get(event.pointerId);
    if (!before) return;
    held.set(event.pointerId, event);
    const { look } = view.camera.mount;
    const other = [...held.values()].find((each) => each !== event);
    const radPerPixel = DRAG_RAD_PER_HEIGHT / canvas.clientHeight;
    if (other) look.magnify(apart(event, other) / apart(before, other));
    else look.turn((event.x - before.x) * radPerPixel, (before.y - event.y) * radPerPixel);
    view.invalidate();
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
      view.camera.mount.look.magnify(Math.exp(-ZOOM_PER_PIXEL * pixels));
      view.invalidate();
    },
    { passive: false },
  );
}

function apart(one: PointerEvent, other: PointerEvent): number {
  return Math.max(Math.hypot(one.x - other.x, one.y - other.y), 1);
}

/** The stick sets how fast the view turns, so it stays where it is let go. */
function lookWithGamepad(view: View, input: Input): void {
  let lastMs = 0;
  const poll = (nowMs: number) => {
    const { right, up } = input.look();
    const fullRad = GAMEPAD_RAD_S * Math.min((nowMs - lastMs) / 1000, 0.1);
    lastMs = nowMs;
    if (right || up) {
      view.camera.mount.look.turn(right * fullRad, up * fullRad);
      view.invalidate();
    }
    requestAnimationFrame(poll);
  };
  requestAnimationFrame(poll);
}
