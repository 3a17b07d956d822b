// Moves a message's fields to and from the exported pilot's variables. export/pilot_layout.py describes each kind.

import type { PilotLayout } from "../protocol.generated";

export type Field = PilotLayout["state"];

/** A missing value is written as NaN. */
export function writeField(variables: Float64Array, field: Field, value: unknown): void {
  if (field.type === "list" || field.type === "record") {
    const members = (value ?? {}) as Record<string, unknown>;
    const fields = field.type === "list" ? field.items : field.fields;
    for (const [key, member] of Object.entries(fields)) writeField(variables, member, members[key]);
  } else if (field.type === "choice") variables[field.slot] = field.names.indexOf(value as string);
  else variables[field.slot] = Number(value ?? Number.NaN);
}

export function readField(variables: Float64Array, field: Field): unknown {
  if (field.type === "list") return field.items.map((item) => readField(variables, item));
  if (field.type === "record") {
    const entries = Object.entries(field.fields).map(([name, member]) => [name, readField(variables, member)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== null || !field.is_sparse));
  }
  const value = variables[field.slot] as number;
  if (field.type === "flag") return value !== 0;
  if (field.type === "choice") return field.names[value];
  if (field.type === "flags") return field.names.filter((_, bit) => (value >> bit) & 1);
  return Number.isNaN(value) ? null : value;
}
