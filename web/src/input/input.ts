import { Emitter } from "../page/events";
import { type Action, BINDINGS, Keyboard } from "./keyboard";

/** The pilot's devices. Each press of an action is an event. */
export class Input extends Emitter<Record<Action, undefined> & { rebound: undefined }> {
  private readonly keyboard = new Keyboard((action) => this.emit(action, undefined));

  /** What is held now, or was tapped since the last call. */
  poll(): Set<Action> {
    return this.keyboard.poll();
  }

  /** What is printed on an action's key. It may change with `rebound`. */
  keyName(action: Action): string {
    return BINDINGS[action][0].replace(/^(Key|Digit)/, "");
  }

  /** How hard a gamepad asks to look right and up, each from -1 to 1. */
  look(): { right: number; up: number } {
    return { right: 0, up: 0 };
  }
}
