import type { Stage } from "../net/stage";
import { Emitter } from "../page/events";
import type { Choice, Corrections, Menu } from "./choice";
import { type Files, neededFiles } from "./files";
import { upload } from "./upload";

interface Work {
  stage: string;
  share?: number;
}

interface Refusal {
  reason: string;
  /** Each would be taken instead. */
  offers: Choice[];
}

/** What the pilot has asked for, and how the server is getting on with it. The newest wish wins. */
export class Chooser extends Emitter<{ changed: undefined }> {
  menu: Menu | undefined;
  refusal: Refusal | undefined;
  private asked: (Work & { choice: Choice }) | undefined;
  private sending: (Work & { abort: AbortController }) | undefined;
  private number = 0;
  /** How each aircraft was last flown, so that its corrections are there on coming back to it. */
  private readonly seated = new Map<string, Menu>();
  /** A flight model that was taken only because a mesh has no wing is not passed on to the next aircraft. */
  private aeroplanePhysics: string | null = null;

  constructor(private readonly stage: Stage) {
    super();
    stage.on("welcome", () => {
      this.stopSending();
      this.menu = this.asked = this.refusal = undefined;
      this.changed();
    });
    stage.on("menu", (menu) => {
      this.menu = menu;
      this.seated.set(menu.choice.source, menu);
      if (menu.findings.is_aeroplane) this.aeroplanePhysics = menu.choice.physics;
      if (menu.number === this.number) this.asked = undefined;
      this.changed();
    });
    stage.on("loading", (loading) => {
      if (this.asked && loading.number === this.number) this.asked.stage = loading.stage;
      this.changed();
    });
    stage.on("refusal", ({ number, reason, offers }) => {
      if (!this.asked || number !== this.number) return;
      const { choice } = this.asked;
      this.refusal = { reason, offers: offers.map((physics) => ({ ...choice, physics })) };
      this.asked = undefined;
      this.changed();
    });
  }

  get wanted(): Choice | undefined {
    return this.asked?.choice ?? this.menu?.choice;
  }

  get work(): Work | undefined {
    return this.sending ?? this.asked;
  }

  change(changes: Partial<Choice>): void {
    if (!this.wanted) return;
    const choice = { ...this.wanted, ...changes };
    this.asked = { choice, stage: "Loading the aircraft" };
    this.refusal = undefined;
    this.stage.send({ type: "choose", number: ++this.number, choice });
    this.changed();
  }

  correct(changes: Corrections): void {
    this.change({ corrections: { ...this.wanted?.corrections, ...changes } });
  }

  pick(source: string): void {
    this.stopSending();
    const before = this.seated.get(source);
    const usual = this.menu?.findings.is_aeroplane ? (this.wanted?.physics ?? null) : this.aeroplanePhysics;
    const physics = before && !before.findings.is_aeroplane ? before.choice.physics : usual;
    this.change({ source, corrections: before?.choice.corrections ?? {}, physics });
  }

  /** Stay with the aircraft that is in the seat. */
  cancel(): void {
    this.stopSending();
    if (this.asked && this.menu) this.change(this.menu.choice);
    this.asked = this.refusal = undefined;
    this.changed();
  }

  async send(files: Files | Promise<Files>): Promise<void> {
    if (!this.menu) return;
    const { limits } = this.menu;
    this.cancel();
    const sending = { stage: "Sending the files", share: 0, abort: new AbortController() };
    this.sending = sending;
    this.changed();
    try {
      const source = await upload(neededFiles(await files, limits), sending.abort.signal, (share) => {
        sending.share = share;
        this.changed();
      });
      if (this.sending === sending) this.pick(source);
    } catch (error) {
      if (this.sending !== sending) return;
      this.sending = undefined;
      this.refusal = { reason: (error as Error).message, offers: [] };
      this.changed();
    }
  }

  private stopSending(): void {
    this.sending?.abort.abort();
    this.sending = undefined;
  }

  private changed(): void {
    this.emit("changed", undefined);
  }
}
