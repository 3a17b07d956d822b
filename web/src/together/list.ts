import { setAttribute, setText } from "../hud/meter";
import type { Attendance } from "../net/protocol";
import type { Pilot, Stage } from "../net/stage";
import { element, make } from "../page/dom";
import { offerInvitation } from "./invitation";
import { nameOf } from "./names";

const CRAMPED = "(max-width: 860px), (max-height: 560px)";
const SLOW_MS = 250;
const FLOWN_BY = { owner: "own computer", guest: "browser", nobody: "nobody aboard" };

interface Row {
  root: HTMLElement;
  button: HTMLButtonElement;
  name: HTMLElement;
  ping: HTMLElement;
  detail: HTMLElement;
}

/** Everyone on the stage, this page's pilot first. A click follows one. */
export class PilotList {
  private readonly title = make("summary");
  private readonly list = make("ul");
  private readonly invite = make("button", "link", "Copy the invitation link");
  private readonly root = make("details", "card", this.title, this.list, this.invite);
  private readonly rows = new Map<Pilot, Row>();
  private attendance = new Map<number, Attendance>();

  constructor(private readonly stage: Stage) {
    const { root } = this;
    const [cramped, help] = [matchMedia(CRAMPED), element("#help")];
    Object.assign(root, { id: "pilots", hidden: true, open: !cramped.matches });
    element("#hud").append(root);
    root.addEventListener("mousedown", (event) => event.preventDefault()); // with the focus, Space would press it
    cramped.addEventListener("change", () => root.toggleAttribute("open", !cramped.matches));
    const keepBelowHelp = () => root.style.setProperty("--top", `${help.getBoundingClientRect().bottom + 8}px`);
    new ResizeObserver(keepBelowHelp).observe(help);
    offerInvitation(this.invite);

    stage.on("roster", () => this.enrol());
    stage.on("follow", () => {
      this.enrol();
      if (stage.followed && root.open) this.rows.get(stage.followed)?.root.scrollIntoView({ block: "nearest" });
    });
    stage.on("presence", ({ pilots }) => {
      this.attendance = new Map(pilots.map((each) => [each.pilot_id, each]));
      this.write();
    });
  }

  /** A row stays where it is, so that none moves from under a click. */
  private enrol(): void {
    const { pilots, own, isShared, isGuest } = this.stage;
    for (const [pilot, { root }] of this.rows) {
      if (pilots.get(pilot.pilot_id) === pilot) continue;
      root.remove();
      this.rows.delete(pilot);
    }
    for (const pilot of pilots.values()) {
      if (!this.rows.has(pilot)) this.list[pilot === own ? "prepend" : "append"](this.addRow(pilot));
    }
    this.root.hidden = !isShared && pilots.size < 2;
    this.invite.hidden = !isGuest;
    setText(this.title, `${pilots.size} ${isShared ? (pilots.size === 1 ? "pilot" : "pilots") : "aircraft"}`);
    this.write();
  }

  private addRow(pilot: Pilot): HTMLElement {
    const [name, ping, detail] = [make("bdi"), make("span", "ping"), make("small")];
    const button = make("button", "", name, ping, detail);
    button.addEventListener("click", () => this.stage.follow(pilot));
    const root = make("li", "", button);
    this.rows.set(pilot, { root, button, name, ping, detail });
    return root;
  }

  private write(): void {
    const { own, followed } = this.stage;
    for (const [pilot, { button, name, ping, detail }] of this.rows) {
      const { ping_ms: pingMs = null, flown_by: flownBy } = this.attendance.get(pilot.pilot_id) ?? {};
      const who = pilot === own ? "you" : flownBy && FLOWN_BY[flownBy];
      setText(name, nameOf(pilot));
      setText(detail, who ? `${pilot.aircraft.name} · ${who}` : pilot.aircraft.name);
      setText(ping, pingMs === null ? "" : `${pingMs} ms`);
      ping.classList.toggle("slow", (pingMs ?? 0) > SLOW_MS);
      button.classList.toggle("away", flownBy === "nobody");
      setAttribute(button, "aria-current", `${pilot === followed}`);
    }
  }
}
