import type { Stage } from "../net/stage";
import { toast } from "../page/tools";
import { nameOf } from "./names";

/** A toast for each pilot who comes or goes. An arrival that only replaces a pilot is no news. */
export function announcePilots(stage: Stage): void {
  let before = new Map<number, string>();
  let now = before;
  stage.on("roster", () => {
    [before, now] = [now, new Map([...stage.pilots].map(([id, pilot]) => [id, nameOf(pilot)]))];
  });
  const announce = (id: number, name: string | undefined, news: string) => {
    if (name && id !== stage.welcome?.pilot_id) toast(`${name} ${news}`);
  };
  stage.on("arrival", ({ pilot: { pilot_id: id } }) => before.has(id) || announce(id, now.get(id), "joined"));
  stage.on("departure", ({ pilot_id: id }) => announce(id, before.get(id), "left"));

  // The server keeps an aircraft for a while after its pilot has gone.
  let away = new Set<number>();
  stage.on("presence", ({ pilots }) => {
    const wereAway = away;
    away = new Set(pilots.filter(({ flown_by }) => flown_by === "nobody").map(({ pilot_id }) => pilot_id));
    for (const { pilot_id: id } of pilots) {
      if (away.has(id) !== wereAway.has(id)) announce(id, now.get(id), away.has(id) ? "lost contact" : "is back");
    }
  });
}
