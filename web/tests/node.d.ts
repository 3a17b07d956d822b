// The few functions of Node's that the tests use.
declare module "node:test" {
  export function describe(name: string, body: () => void): void;
  export function it(name: string, body: () => void): void;
}

declare module "node:assert/strict" {
  export function ok(value: unknown, message?: string): asserts value;
  export function equal<Value>(actual: Value, expected: Value, message?: string): void;
  export function deepEqual(actual: unknown, expected: unknown, message?: string): void;
  export function throws(body: () => unknown, expected: RegExp): void;
}
