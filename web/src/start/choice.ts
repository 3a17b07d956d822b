// Mirrors src/hingeline/server/lobby/choice.py, which says what the fields mean.

export interface Corrections {
  forward?: string | null;
  up?: string | null;
  span_m?: number | null;
  mass_kg?: number | null;
  engine?: string | null;
}

export interface Choice {
  source: string;
  corrections: Corrections;
  physics: string | null;
  start: string | null;
}

export interface Wind {
  speed_m_s: number;
  from_deg: number;
  gustiness: number;
  turbulence_m_s: number;
}

export interface Listing {
  source: string;
  name: string;
  caption: string;
}

export interface Findings {
  forward: string;
  up: string;
  span_m: number;
  mass_kg: number;
  engine: string;
  start: string;
  is_model: boolean;
  is_aeroplane: boolean;
  notes: string[];
  command: string;
}

export interface UploadLimits {
  size_bytes: number;
  files: number;
}

export interface Menu {
  number: number | null;
  opens: boolean;
  listings: Listing[];
  choice: Choice;
  findings: Findings;
  wind: Wind;
  limits: UploadLimits;
}
