import type { WebGLRenderer } from "three";
import { loadModel } from "../model/load";
import { Socket } from "../net/socket";
import { element, setText, setVisible, showMessage } from "../page/dom";
import type { Quality } from "../page/renderer";
import type { HangarModel, HangarServerMessage, SliderSettings } from "../protocol.generated";
import { InspectedModel } from "./inspected-model";
import { type ModelSelection, selectionName } from "./selection";
import { ControlList, ModelDetails } from "./side-panel";
import { HangarView } from "./view";

/** The hangar page. It sends the sliders to the server, and draws the values that come back. */
export class Hangar {
  readonly view: HangarView;
  private readonly socket: Socket<HangarServerMessage, SliderSettings>;
  private readonly controlList = new ControlList((name, value) =>
    this.sendSettings({ ...this.controls, [name]: value }),
  );
  private details: ModelDetails | undefined;
  private controls: SliderSettings["controls"] = {};
  private held = new Map<string, number>();
  private selected: ModelSelection | undefined;
  /** The newest model, which may still be loading, and the values of its parts. */
  private info: HangarModel | undefined;
  private values: number[] = [];
  private readonly errors = { reading: "", drawing: "" };

  constructor(renderer: WebGLRenderer, quality: Quality) {
    this.view = new HangarView(renderer, quality, (selection) => {
      this.select(selection);
      if (selection) this.details?.scrollTo(selection);
    });
    this.socket = new Socket("hangar", { received: (message) => this.receive(message), lost: showMessage });
    element("#reset").onclick = () => this.sendSettings({});
    element("#release").onclick = () => {
      this.held.clear();
      this.sendSettings(this.controls);
    };
    addEventListener("keydown", ({ key }) => key === "Escape" && this.select(undefined));
  }

  private receive(message: HangarServerMessage): void {
    if (message.type === "shown") void this.load(message);
    else if (message.type === "fault") this.showError({ reading: message.reason });
    else if (message.type === "pose") this.values = message.values_si;
    else if (message.type === "settings") [this.controls, this.held] = [message.controls, new Map(message.held)];
    this.refresh();
  }

  private async load(info: HangarModel): Promise<void> {
    [this.info, this.values] = [info, []];
    if (!this.view.inspected) showMessage("Loading the model…");
    try {
      const inspected = new InspectedModel(info, await loadModel(info.model, this.view.renderer));
      if (info !== this.info) return;
      this.present(inspected);
      this.showError({ drawing: "" });
      showMessage();
    } catch (error) {
      if (info !== this.info) return;
      const reason = `${info.name} could not be drawn: ${error instanceof Error ? error.message : error}.`;
      this.showError({ drawing: reason });
      showMessage(this.view.inspected ? "" : reason);
    }
  }

  private present(inspected: InspectedModel): void {
    const selected = this.selected && this.view.inspected && findByName(this.selected, this.view.inspected, inspected);
    const { scrollTop } = element("aside");
    inspected.pose(this.values, this.held);
    this.view.show(inspected);
    this.controlList.list(inspected.info.controls);
    this.details = new ModelDetails(inspected, this.hold.bind(this), this.select.bind(this));
    this.select(selected);
    this.refresh();
    element("aside").scrollTop = scrollTop;
  }

  private refresh(): void {
    const { inspected } = this.view;
    if (inspected && inspected.info === this.info && inspected.pose(this.values, this.held)) this.view.updateShadows();
    this.controlList.show(this.controls);
    this.details?.showValues(this.held);
  }

  private hold(name: string, value: number | undefined): void {
    if (value === undefined) this.held.delete(name);
    else this.held.set(name, value);
    this.sendSettings(this.controls);
  }

  private sendSettings(controls: SliderSettings["controls"]): void {
    this.controls = controls;
    this.socket.send({ type: "settings", controls, held: [...this.held] });
    this.refresh();
  }

  private select(selection: ModelSelection | undefined): void {
    this.selected = selection;
    this.view.select(selection);
    this.details?.select(selection);
  }

  private showError(change: Partial<Hangar["errors"]>): void {
    const { reading, drawing } = Object.assign(this.errors, change);
    setText("#fault strong", reading || drawing);
    setVisible("#fault", Boolean(reading || drawing));
  }
}

/** The selection with the same name in a reloaded model. A skipped node may have become a part. */
function findByName(
  selection: ModelSelection,
  before: InspectedModel,
  { info, model }: InspectedModel,
): ModelSelection | undefined {
  const name = selectionName(selection, before.info, before.model);
  const candidates = [
    ...info.model.parts.map((_, index): ModelSelection => ({ list: "parts", index })),
    ...info.skipped.map((_, index): ModelSelection => ({ list: "skipped", index })),
  ];
  return [selection, ...candidates].find((each) => selectionName(each, info, model) === name);
}
