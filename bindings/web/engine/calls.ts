// What the module can be asked, as `src/calls.rs` answers it. A position is a USI `position` line, and a game is a snapshot.

import type { ReviewedGame, Side, Variation } from "#review/review.js";

export interface Outcome { ending: string; winner: Side | null }

export interface Facts {
  sfen: string;
  turn: Side;
  legal: string[];
  inCheck: boolean;
  canDeclare: boolean;
  outcome: Outcome | null;
  japanese: string[];
}

export interface GameEntry { game: string; black: string | null; white: string | null; date: string | null; moves: number }

export interface Problem { sfen: string; composed: boolean; defenderFirst: boolean; filled: boolean; line: string[]; lineError?: string | null }

export interface Branch { ply: number; moves: string[]; japanese: string[] }

/** docs/mate.md has the fields. */
export interface MateReport {
  result: string;
  moves?: string[];
  japanese?: string[];
  within?: number;
  shortest?: boolean;
  verdict?: string;
  main_line?: string[];
  findings?: (Branch & { kind: string; fault: boolean })[];
  variations?: Branch[];
}

/** docs/analysis.md has the fields. */
export interface Reviews { version: number; games: ReviewedGame[] }

export interface Mistake {
  source: string;
  ply: number;
  sfen: string;
  phase: string;
  played: string;
  played_japanese: string;
  loss: number;
  best: string[];
  best_japanese: string[];
}

export interface PlayerSummary {
  name: string;
  games: number;
  wins: number;
  losses: number;
  phases: { name: string; moves: number; loss: number; faults: number }[];
  mistakes: Mistake[];
}

interface Call<Arguments, Result, Progress = never> { arguments: Arguments; result: Result; progress: Progress }

export interface Calls {
  usi: Call<{ line: string }, null, string>;
  seed: Call<{ seed: number }, null>;
  network: Call<{ length: number }, null>;
  handicaps: Call<object, { en: string; ja: string; sfen: string }[]>;
  position: Call<{ position: string }, Facts>;
  read: Call<object, { games: GameEntry[]; warnings: string[] }>;
  record: Call<{ position: string; headers: [string, string][] } & Partial<Outcome>, GameEntry>;
  kif: Call<{ game: string }, string>;
  problem: Call<{ game: string }, Problem>;
  summary: Call<{ reviews: { games: ReviewedGame[] }; player: string }, PlayerSummary>;
  search: Call<
    { position: string; milliseconds: number; opponent?: { strength: number; seed: number }; lines?: number; moves?: string[] },
    { decision: string; lines: Variation[] },
    Variation[]
  >;
  review: Call<{ game: string; name: string; nodes: number }, { review: Reviews; annotated: string }, number>;
  solve: Call<
    { position: string; composed: boolean; defenderFirst: boolean; line: string[]; check: boolean; milliseconds: number },
    { report: MateReport; kif: string }
  >;
}

export type Name = keyof Calls;
export type Arguments<N extends Name> = Calls[N]["arguments"];
export type Result<N extends Name> = Calls[N]["result"];
export type Progress<N extends Name> = Calls[N]["progress"];

/** A message of the page, and its variables. `cause` is all of it in English. */
export interface Reason { id: string; values: Record<string, string | number> }

export type Reply = { progress: unknown } | { result: unknown } | { failure: Reason };

export class Failure extends Error {
  constructor(readonly reason: Reason) {
    super(String(reason.values.cause ?? reason.id));
  }

  static of(error: unknown): Failure {
    if (error instanceof Failure) return error;
    return new Failure({ id: "failure", values: { cause: error instanceof Error ? error.message : String(error) } });
  }
}
