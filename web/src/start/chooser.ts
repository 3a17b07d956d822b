import type { Session } from "../net/session";
import { Emitter } from "../page/events";
import type { AircraftChoice, ModelCorrections, StartMenu } from "../protocol.generated";
import { type FileMap, neededFiles, uploadFiles } from "./upload";

const NO_CORRECTIONS: ModelCorrections = {
  forward: null,
  up: null,
  span_m: null,
  mass_kg: null,
  engine: null,
  like: null,
  engines: null,
  power_kw: null,
  thrust_n: null,
};

interface Progress {
  label: string;
  fraction?: number;
}

interface Refusal {
  reason: string;
  /** Variants of the choice that the server would accept. */
  offers: AircraftChoice[];
}

/** The pilot's choice of aircraft, and the server's progress in loading it. A new choice replaces a pending one. */
export class AircraftChooser extends Emitter<{ changed: undefined }> {
  menu: StartMenu | undefined;
  refusal: Refusal | undefined;
  private pending: (Progress & { choice: AircraftChoice }) | undefined;
  private uploading: (Progress & { abort: AbortController }) | undefined;
  private number = 0;
  /** By aircraft, so that its corrections are restored when it is chosen again. */
  private readonly lastMenus = new Map<string, StartMenu>();
  /** A flight model chosen only because a mesh has no wing is not carried over to the next aircraft. */
  private aeroplanePhysics: string | null = null;

  constructor(private readonly session: Session) {
    super();
    session.on("welcome", () => {
      this.abortUpload();
      this.menu = this.pending = this.refusal = undefined;
      this.changed();
    });
    session.on("menu", (menu) => {
      this.menu = menu;
      this.lastMenus.set(menu.choice.source, menu);
      if (menu.findings.is_aeroplane) this.aeroplanePhysics = menu.choice.physics;
      if (menu.number === this.number) this.pending = undefined;
      this.changed();
    });
    session.on("loading", (loading) => {
      if (this.pending && loading.number === this.number) this.pending.label = loading.stage;
      this.changed();
    });
    session.on("refusal", ({ number, reason, offers }) => {
      if (!this.pending || number !== this.number) return;
      const { choice } = this.pending;
      this.refusal = { reason, offers: offers.map((physics) => ({ ...choice, physics })) };
      this.pending = undefined;
      this.changed();
    });
  }

  get wanted(): AircraftChoice | undefined {
    return this.pending?.choice ?? this.menu?.choice;
  }

  get progress(): Progress | undefined {
    return this.uploading ?? this.pending;
  }

  change(changes: Partial<AircraftChoice>): void {
    if (!this.wanted) return;
    const choice = { ...this.wanted, ...changes };
    this.pending = { choice, label: "Loading the aircraft" };
    this.refusal = undefined;
    this.session.send({ type: "choose", number: ++this.number, choice });
    this.changed();
  }

  correct(changes: Partial<ModelCorrections>): void {
    this.change({ corrections: { ...NO_CORRECTIONS, ...this.wanted?.corrections, ...changes } });
  }

  pick(source: string): void {
    this.abortUpload();
    const before = this.lastMenus.get(source);
    const defaultPhysics = this.menu?.findings.is_aeroplane ? (this.wanted?.physics ?? null) : this.aeroplanePhysics;
    const physics = before && !before.findings.is_aeroplane ? before.choice.physics : defaultPhysics;
    this.change({ source, corrections: before?.choice.corrections ?? NO_CORRECTIONS, physics });
  }

  /** Keeps the current aircraft. */
  cancel(): void {
    this.abortUpload();
    if (this.pending && this.menu) this.change(this.menu.choice);
    this.pending = this.refusal = undefined;
    this.changed();
  }

  async send(files: FileMap | Promise<FileMap>): Promise<void> {
    if (!this.menu) return;
    const { limits } = this.menu;
    this.cancel();
    const uploading = { label: "Sending the files", fraction: 0, abort: new AbortController() };
    this.uploading = uploading;
    this.changed();
    try {
      const source = await uploadFiles(neededFiles(await files, limits), uploading.abort.signal, (fraction) => {
        uploading.fraction = fraction;
        this.changed();
      });
      if (this.uploading === uploading) this.pick(source);
    } catch (error) {
      if (this.uploading !== uploading) return;
      this.uploading = undefined;
      this.refusal = { reason: (error as Error).message, offers: [] };
      this.changed();
    }
  }

  private abortUpload(): void {
    this.uploading?.abort.abort();
    this.uploading = undefined;
  }

  private changed(): void {
    this.emit("changed", undefined);
  }
}
