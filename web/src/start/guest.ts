import { LONGEST_NAME } from "../net/identity";
import type { Stage } from "../net/stage";
import { element, reveal, write } from "../page/dom";
import { offerInvitation } from "../together/invitation";

/** What the start page adds and leaves out in a shared sky. */
export class GuestFields {
  private readonly field = element<HTMLInputElement>("#pilot-name");

  constructor(private readonly stage: Stage) {
    Object.assign(this.field, { maxLength: LONGEST_NAME, value: stage.identity.name });
    this.field.addEventListener("change", () => this.sendName());
    offerInvitation(element("#invite"));
    stage.on("welcome", () => {
      reveal("#guest", stage.isGuest);
      reveal("#command", !stage.isShared);
    });
    stage.on("roster", () => {
      const others = stage.pilots.size - Number(stage.own !== undefined);
      const who = others === 1 ? "1 other pilot is" : `${others} other pilots are`;
      write("#company", others ? `${who} flying.` : "Nobody else is flying yet.");
      this.field.placeholder = stage.own?.name ?? "";
    });
  }

  sendName(): void {
    const { identity, isGuest } = this.stage;
    const before = identity.name;
    if (isGuest) identity.rename(this.field.value);
    if (identity.name !== before) this.stage.send({ type: "rename", name: identity.name });
  }
}
