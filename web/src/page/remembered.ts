/** A switch that outlives the page, where the browser allows storage. */
export class RememberedSwitch {
  isOn = false;
  private readonly key: string;

  constructor(name: string) {
    this.key = `hingeline.${name}`;
    try {
      this.isOn = localStorage.getItem(this.key) === "true";
    } catch {
      // Storage is blocked, so it starts off.
    }
  }

  flip(): void {
    this.isOn = !this.isOn;
    try {
      localStorage.setItem(this.key, `${this.isOn}`);
    } catch {
      // Storage is blocked, so it lasts as long as the page.
    }
  }
}
