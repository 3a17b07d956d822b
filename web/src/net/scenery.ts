// Mirrors src/hingeline/record/scenery.py, which says what the fields mean.
import type { Triple } from "./moment";

export interface TerrainInfo {
  url: string;
  rows: number;
  columns: number;
  spacing_m: number;
  origin_north_m: number;
  origin_east_m: number;
  repeats: boolean;
  water_m: number | null;
}

export interface WorldInfo {
  terrain: TerrainInfo | null;
  wind_ned_m_s: Triple;
  wind_ground_share: number;
  gustiness: number;
  turbulence_m_s: number;
}
