import { type Pilot, pilotName, type Session } from "../net/session";
import { createElement, element, preventFocus, setAttribute, setText } from "../page/dom";
import type { PilotStatus } from "../protocol.generated";
import { offerInvitation } from "./invitation";

const SMALL_WINDOW = "(max-width: 860px), (max-height: 560px)";
const SLOW_MS = 250;
const FLOWN_BY = { owner: "own computer", guest: "browser", nobody: "nobody aboard" };

interface Row {
  root: HTMLElement;
  button: HTMLButtonElement;
  name: HTMLElement;
  ping: HTMLElement;
  detail: HTMLElement;
}

/** All pilots in the session, this page's own first. A click follows one. */
export class PilotList {
  private readonly title = createElement("summary");
  private readonly list = createElement("ul");
  private readonly invite = createElement("button", "link", "Copy the invitation link");
  private readonly root = createElement("details", "card", this.title, this.list, this.invite);
  private readonly rows = new Map<Pilot, Row>();
  private statuses = new Map<number, PilotStatus>();

  constructor(private readonly session: Session) {
    const { root } = this;
    const [smallWindow, help] = [matchMedia(SMALL_WINDOW), element("#help")];
    Object.assign(root, { id: "pilots", hidden: true, open: !smallWindow.matches });
    element("#hud").append(root);
    preventFocus(root);
    smallWindow.addEventListener("change", () => root.toggleAttribute("open", !smallWindow.matches));
    const keepBelowHelp = () => root.style.setProperty("--top", `${help.getBoundingClientRect().bottom + 8}px`);
    new ResizeObserver(keepBelowHelp).observe(help);
    offerInvitation(this.invite);

    session.on("roster", () => this.updateRows());
    session.on("follow", () => {
      this.updateRows();
      if (session.followed && root.open) this.rows.get(session.followed)?.root.scrollIntoView({ block: "nearest" });
    });
    session.on("presence", ({ pilots }) => {
      this.statuses = new Map(pilots.map((each) => [each.pilot_id, each]));
      this.updateText();
    });
  }

  /** A row stays where it is, so that none moves from under a click. */
  private updateRows(): void {
    const { pilots, own, isShared, isGuest } = this.session;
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
    this.updateText();
  }

  private addRow(pilot: Pilot): HTMLElement {
    const [name, ping, detail] = [createElement("bdi"), createElement("span", "ping"), createElement("small")];
    const button = createElement("button", "", name, ping, detail);
    button.addEventListener("click", () => this.session.follow(pilot));
    const root = createElement("li", "", button);
    this.rows.set(pilot, { root, button, name, ping, detail });
    return root;
  }

  private updateText(): void {
    const { own, followed } = this.session;
    for (const [pilot, { button, name, ping, detail }] of this.rows) {
      const { ping_ms: pingMs = null, flown_by: flownBy } = this.statuses.get(pilot.pilot_id) ?? {};
      const who = pilot === own ? "you" : flownBy && FLOWN_BY[flownBy];
      setText(name, pilotName(pilot));
      setText(detail, who ? `${pilot.aircraft.name} · ${who}` : pilot.aircraft.name);
      setText(ping, pingMs === null ? "" : `${pingMs} ms`);
      ping.classList.toggle("slow", (pingMs ?? 0) > SLOW_MS);
      button.classList.toggle("away", flownBy === "nobody");
      setAttribute(button, "aria-current", `${pilot === followed}`);
    }
  }
}
