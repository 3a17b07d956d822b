import type { View } from "../fly/view";
import type { Units } from "../hud/units";
import type { Input } from "../input/input";
import { pilotName, type Session } from "../net/session";
import { createElement, element, preventFocus, showToast } from "../page/dom";
import { PilotList } from "./list";
import { NameTags } from "./name-tags";

/** The name tags, the list and the messages about other aircraft, in multiplayer, `show` or a replay. */
export function showPilots(session: Session, view: View, input: Input, units: () => Units): void {
  new NameTags(session, view, units);
  new PilotList(session);
  showWatching(session, input);
  announcePilots(session);
  showConnectionNotice(session);
}

/** A label over the instruments while they show another pilot, with a button to go back. */
function showWatching(session: Session, input: Input): void {
  const name = createElement("bdi");
  const back = createElement("button", "link", "Back to your aircraft");
  const note = createElement("small", "", "Your keys still fly your own. ", back);
  const sign = createElement("p", "card", createElement("span", "", "Watching ", name), note);
  Object.assign(sign, { id: "watching", role: "status", hidden: true });
  element("#deck").prepend(sign);
  preventFocus(back);
  back.addEventListener("click", () => session.follow(session.own));
  input.on("restart", () => session.follow(session.own));

  const update = () => {
    const { followed, own, pilots } = session;
    sign.hidden = followed === own || pilots.size < 2;
    note.hidden = !own;
    name.textContent = followed ? pilotName(followed) : "";
  };
  session.on("follow", update);
  session.on("roster", update);
}

/** A toast for each pilot who joins or leaves, but not for one who only changes aircraft. */
function announcePilots(session: Session): void {
  let before = new Map<number, string>();
  let now = before;
  session.on("roster", () => {
    [before, now] = [now, new Map([...session.pilots].map(([id, pilot]) => [id, pilotName(pilot)]))];
  });
  const announce = (id: number, name: string | undefined, event: string) => {
    if (name && id !== session.welcome?.pilot_id) showToast(`${name} ${event}`);
  };
  session.on("arrival", ({ pilot: { pilot_id: id } }) => before.has(id) || announce(id, now.get(id), "joined"));
  session.on("departure", ({ pilot_id: id }) => announce(id, before.get(id), "left"));

  // The server keeps an aircraft for a while after its pilot has gone.
  let away = new Set<number>();
  session.on("presence", ({ pilots }) => {
    const wereAway = away;
    away = new Set(pilots.filter(({ flown_by }) => flown_by === "nobody").map(({ pilot_id }) => pilot_id));
    for (const { pilot_id: id } of pilots) {
      if (away.has(id) !== wereAway.has(id)) announce(id, now.get(id), away.has(id) ? "lost contact" : "is back");
    }
  });
}

/** What `hingeline fly --join` reports about its connection to the server. The flight continues meanwhile. */
function showConnectionNotice(session: Session): void {
  const notice = createElement("p", "card");
  Object.assign(notice, { id: "line-notice", hidden: true, role: "status" });
  element("#notices").prepend(notice);
  const show = (text: string) => Object.assign(notice, { textContent: text, hidden: !text });
  session.on("notice", ({ text }) => show(text));
  session.on("welcome", () => show(""));
}
