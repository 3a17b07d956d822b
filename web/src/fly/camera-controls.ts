import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { addToolButton, showToast } from "../page/dom";
import type { View } from "./view";

const ICON = "M3 7h12v10H3zM15 11l6-3v8l-6-3";
const DRAG_RAD_PER_HEIGHT = 3;
const GAMEPAD_RAD_S = 2.4;
const ZOOM_PER_PIXEL = 0.0012;
const PIXELS_PER_LINE = 33;

/** Keys, mouse, touch and gamepad for the camera: its mode, the aircraft that it follows, and free look. */
export function controlCameras(session: Session, view: View, input: Input): void {
  const { camera } = view;
  const nextMode = () => {
    camera.nextMode();
    showToast(`${camera.mode.name} camera`);
    view.invalidate();
  };
  const recentre = () => {
    camera.mode.look.recentre();
    view.invalidate();
  };
  addToolButton("Next camera", ICON, 1, nextMode);
  input.on("camera", nextMode);
  input.on("lookAhead", recentre);
  input.on("nextPilot", () => followNext(session));
  session.on("follow", () => view.invalidate());
  view.renderer.domElement.addEventListener("dblclick", recentre);
  lookWithPointers(view);
  lookWithGamepad(view, input);
}

function followNext(session: Session): void {
  const pilots = [...session.pilots.values()];
  const next = session.followed && (pilots[pilots.indexOf(session.followed) + 1] ?? pilots[0]);
  if (!next || next === session.followed) return;
  session.follow(next);
  showToast(`Following ${next.name || next.aircraft.name}`);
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
    const { look } = view.camera.mode;
    const other = [...held.values()].find((each) => each !== event);
    const radPerPixel = DRAG_RAD_PER_HEIGHT / canvas.clientHeight;
    if (other) look.magnify(distancePx(event, other) / distancePx(before, other));
    else look.turn((event.x - before.x) * radPerPixel, (before.y - event.y) * radPerPixel);
    view.invalidate();
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
      view.camera.mode.look.magnify(Math.exp(-ZOOM_PER_PIXEL * pixels));
      view.invalidate();
    },
    { passive: false },
  );
}

function distancePx(one: PointerEvent, other: PointerEvent): number {
  return Math.max(Math.hypot(one.x - other.x, one.y - other.y), 1);
}

/** The stick commands a rate, so the view stays put when it is released. */
function lookWithGamepad(view: View, input: Input): void {
  let lastMs = 0;
  const poll = (nowMs: number) => {
    const { right, up } = input.look();
    const fullRad = GAMEPAD_RAD_S * Math.min((nowMs - lastMs) / 1000, 0.1);
    lastMs = nowMs;
    if (right || up) {
      view.camera.mode.look.turn(right * fullRad, up * fullRad);
      view.invalidate();
    }
    requestAnimationFrame(poll);
  };
  requestAnimationFrame(poll);
}
