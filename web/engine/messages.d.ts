// The messages between the page and the worker. Python's side of them is pyapp/inkhorn/app/entry.py.
import type { Chunk, Precision, Review, Segment } from "../inkhorn.js";

/** An error as it crosses. `name` is that of its class, in Python or in JavaScript. */
export interface Failure {
  name: string;
  message: string;
  traceback?: string;
}

export interface Start {
  /** The worker holds this lock, so that the page learns of its end. */
  lock: string;
  /** Whether the service worker checks the site's files. */
  checked: boolean;
  /** Those of the model that Python will load first, if there is one. The runtime then starts at once. */
  threads?: number;
}

export interface Download {
  url: string;
  loaded: number;
}

export type ToPython = { id: number; name: string; args: object } | { id: number; cancel: true };

export type ToWorker =
  | { start: Start }
  | { open: import("../bridge/ort-files.js").Early }
  | { lull: true }
  | { unsaved: typeof import("../bridge/store.js").unsaved }
  | ToPython;

/** A call gets any number of events, and then one result or one error. */
export type FromPython = { id: number } & ({ event: unknown } | { result: unknown } | { error: Failure });

export type FromWorker =
  { received: Download } | { started: { watchable: boolean } } | { died: Failure } | FromPython;

interface Handler<Args, Result = null, Event = never> {
  args: Args;
  result: Result;
  event: Event;
}

export interface Progress {
  loaded: number;
  total: number;
}

/** The ids of the models that translate from `source` into `to`. */
export interface Route {
  models: string[];
  source: string;
  to: string;
}

interface Wording {
  route: Route;
  glossary: [string, string][];
  memory: [string, string][];
}

/**
 * Words, or a node of the page by its number. An `atom` takes the place of a word, an `edge` stands beside
 * one, and what is `loose` may go anywhere.
 */
export type Piece =
  string | { kind: "open" | "close" | "atom" | "edge" | "loose" | "break"; node: number; shown?: string };

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

/** Messages as the model will see them, and the tokens that each takes. */
export interface Measured {
  messages: Message[];
  usages: number[];
}

/** A schema is in JSON, and a regex starts with its flags, as in `(?i)yes`. */
export type Constraint = { schema?: string; regex?: string };

/** The functions of `inkhorn.app.library`. */
export interface Handlers {
  "library.console.run": Handler<{ code: string; echo?: boolean }, any, string>;
  "library.generation.load": Handler<{ source: string; precision?: Precision }, null, Progress>;
  "library.generation.stream": Handler<
    { source: string; prompt: string | number[]; options: object; precision?: Precision },
    null,
    Chunk
  >;
  "library.holding.hold": Handler<{ models: string[] }, never, null>;
  "library.detection.detect": Handler<{ text: string }, [code: string, confidence: number][]>;
  "library.translation.translate": Handler<
    { route: Route; text: string; streaming: boolean },
    { text: string; warnings: string[]; notes: string[] },
    string
  >;
  "library.translation.review": Handler<Wording & { text: string }, Review, Progress>;
  "library.translation.translate_file": Handler<
    Wording & { name: string; data: Uint8Array; encoding?: string },
    { name: string; data: Uint8Array<ArrayBuffer>; segments: Segment[]; warnings: string[]; notes: string[] },
    Progress
  >;
  "library.translation.translate_runs": Handler<
    Wording & { runs: Piece[][] },
    { runs: (Piece[] | null)[]; segments: (Segment & { run: number })[]; notes: string[] },
    Progress
  >;
  "library.summary.prepare": Handler<{}>;
  "library.summary.summarize": Handler<
    { text: string; context: string; type: string; format: string; length: string; language: string | null },
    string[]
  >;
  "library.session.context_window": Handler<{ model: string }, number>;
  "library.session.measure": Handler<
    { model: string; messages: Message[]; constraint: Constraint; with_hint: boolean },
    Measured
  >;
  "library.session.respond": Handler<
    {
      model: string;
      session: number;
      history: Message[];
      room: number;
      messages: Message[];
      ends_in_prefix: boolean;
      constraint: Constraint;
      with_hint: boolean;
      top_k: number;
      temperature: number;
      streaming: boolean;
    },
    Measured & { response?: { text: string; usage: number; cut: boolean } },
    string
  >;
}

type HandlerOf<Name> = Name extends keyof Handlers ? Handlers[Name] : Handler<object, any, any>;
export type Args<Name> = HandlerOf<Name>["args"];
export type Result<Name> = HandlerOf<Name>["result"];
export type OnEvent<Name> = (event: HandlerOf<Name>["event"]) => void;
