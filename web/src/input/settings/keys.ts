import { type Action, BINDINGS } from "../keyboard";
import { ACTION_LABELS } from "./labels";
import { type Desk, fillSlot, joinRows, makeRow, makeSlot, type Sheet } from "./sheet";

const PLACES = [0, 1];

export function keySheet(desk: Desk): Sheet {
  const actions = Object.keys(ACTION_LABELS).filter((action): action is Action => action in BINDINGS);
  const rows = actions.map((action) => keyRow(desk, action));
  return joinRows("actions", rows);
}

function keyRow({ input: { bindings, keyNames }, capture, report }: Desk, action: Action): Sheet {
  const label = ACTION_LABELS[action];
  const slots = PLACES.map((place) => {
    const bind = (code?: string) => {
      const losers = bindings.bindKey(action, place, code).map((loser) => ACTION_LABELS[loser]);
      report(code && keyNames.of(code), label, losers);
    };
    return makeSlot((slot) => capture.start({ slot, prompt: `Press a key for “${label}”`, bind }));
  });
  const element = makeRow("action", label, ...slots);
  const refresh = () => {
    const names = bindings.keysOf(action).map((code) => keyNames.of(code));
    for (const [place, slot] of slots.entries()) fillSlot(slot, names[place]);
    element.classList.toggle("unbound", names.length === 0);
  };
  return { element, refresh };
}
