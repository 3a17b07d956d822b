import type { WebGLRenderer } from "three";
import { loadModel } from "../model/load";
import { Socket } from "../net/socket";
import { element, reveal, showMessage, write } from "../page/dom";
import type { Quality } from "../page/renderer";
import { ControlList } from "./controls";
import { Exhibit } from "./exhibit";
import { Findings } from "./findings";
import { nameOf, type Pick } from "./picking";
import type { HangarMessage, Settings, Shown } from "./protocol";
import { Stage } from "./stage";

/** The hangar page. It sends the sliders to the server, and draws the values that come back. */
export class Hangar {
  readonly stage: Stage;
  private readonly socket: Socket<HangarMessage, Settings>;
  private readonly controlList = new ControlList((name, value) => this.adjust({ ...this.controls, [name]: value }));
  private findings: Findings | undefined;
  private controls: Settings["controls"] = {};
  private held = new Map<string, number>();
  private picked: Pick | undefined;
  /** The newest model, which may still be loading, and the values of its parts. */
  private shown: Shown | undefined;
  private values: number[] = [];
  private readonly faults = { reading: "", drawing: "" };

  constructor(renderer: WebGLRenderer, quality: Quality) {
    this.stage = new Stage(renderer, quality, (pick) => {
      this.pick(pick);
      if (pick) this.findings?.scrollTo(pick);
    });
    this.socket = new Socket("hangar", { received: (message) => this.receive(message), lost: showMessage });
    element("#reset").onclick = () => this.adjust({});
    element("#release").onclick = () => {
      this.held.clear();
      this.adjust(this.controls);
    };
    addEventListener("keydown", ({ key }) => key === "Escape" && this.pick(undefined));
  }

  private receive(message: HangarMessage): void {
    if (message.type === "shown") void this.load(message);
    else if (message.type === "fault") this.report({ reading: message.reason });
    else if (message.type === "pose") this.values = message.values_si;
    else [this.controls, this.held] = [message.controls, new Map(message.held)];
    this.refresh();
  }

  private async load(shown: Shown): Promise<void> {
    [this.shown, this.values] = [shown, []];
    if (!this.stage.exhibit) showMessage("Loading the model…");
    try {
      const exhibit = new Exhibit(shown, await loadModel(shown.model, this.stage.renderer));
      if (shown !== this.shown) return;
      this.present(exhibit);
      this.report({ drawing: "" });
      showMessage();
    } catch (error) {
      if (shown !== this.shown) return;
      const reason = `${shown.name} could not be drawn: ${error instanceof Error ? error.message : error}.`;
      this.report({ drawing: reason });
      showMessage(this.stage.exhibit ? "" : reason);
    }
  }

  private present(exhibit: Exhibit): void {
    const picked = this.picked && this.stage.exhibit && namesake(this.picked, this.stage.exhibit, exhibit);
    const { scrollTop } = element("aside");
    exhibit.pose(this.values, this.held);
    this.stage.show(exhibit);
    this.controlList.list(exhibit.shown.controls);
    this.findings = new Findings(exhibit, this.hold.bind(this), this.pick.bind(this));
    this.pick(picked);
    this.refresh();
    element("aside").scrollTop = scrollTop;
  }

  private refresh(): void {
    const { exhibit } = this.stage;
    if (exhibit && exhibit.shown === this.shown && exhibit.pose(this.values, this.held)) this.stage.reshade();
    this.controlList.show(this.controls);
    this.findings?.showValues(this.held);
  }

  private hold(name: string, value: number | undefined): void {
    if (value === undefined) this.held.delete(name);
    else this.held.set(name, value);
    this.adjust(this.controls);
  }

  private adjust(controls: Settings["controls"]): void {
    this.controls = controls;
    this.socket.send({ type: "settings", controls, held: [...this.held] });
    this.refresh();
  }

  private pick(pick: Pick | undefined): void {
    this.picked = pick;
    this.stage.mark(pick);
    this.findings?.mark(pick);
  }

  private report(change: Partial<Hangar["faults"]>): void {
    const { reading, drawing } = Object.assign(this.faults, change);
    write("#fault strong", reading || drawing);
    reveal("#fault", Boolean(reading || drawing));
  }
}

/** What has the same name in a new reading. A skipped node may have become a part. */
function namesake(pick: Pick, before: Exhibit, { shown, model }: Exhibit): Pick | undefined {
  const name = nameOf(pick, before.shown, before.model);
  const picks = [
    ...shown.model.parts.map((_, index): Pick => ({ list: "parts", index })),
    ...shown.skipped.map((_, index): Pick => ({ list: "skipped", index })),
  ];
  return [pick, ...picks].find((each) => nameOf(each, shown, model) === name);
}
