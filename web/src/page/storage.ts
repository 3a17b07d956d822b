/** Runs code that uses web storage. Returns undefined if it throws, as it does where the browser blocks storage. */
export function withStorage<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** An on-off setting that is kept in local storage. It starts off. */
export class StoredToggle {
  isOn: boolean;
  private readonly key: string;

  constructor(name: string) {
    this.key = `hingeline.${name}`;
    this.isOn = withStorage(() => localStorage.getItem(this.key)) === "true";
  }

  toggle(): void {
    this.isOn = !this.isOn;
    withStorage(() => localStorage.setItem(this.key, `${this.isOn}`));
  }
}
