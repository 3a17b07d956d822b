/** Typed events. `Events` maps each name to what its listeners are given. */
export class Emitter<Events> {
  private readonly listeners: { [Name in keyof Events]?: ((detail: Events[Name]) => void)[] } = {};

  on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void): void {
    this.listeners[name] = [...(this.listeners[name] ?? []), listener];
  }

  emit<Name extends keyof Events>(name: Name, detail: Events[Name]): void {
    for (const listener of this.listeners[name] ?? []) listener(detail);
  }
}
