// The messages between the page and the worker. Python's side of them is pyapp/inkhorn/app/entry.py.
import type { Chunk, Precision } from "../inkhorn.js";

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
  /** The site's model that Python will load first, which the worker gets ready meanwhile. */
  preload?: { model: string; threads: number };
}

export interface Download {
  url: string;
  loaded: number;
}

export type ToPython = { id: number; name: string; args: object } | { id: number; cancel: true };

export type ToWorker = { start: Start } | { unsaved: typeof import("../bridge/store.js").unsaved } | ToPython;

/** A call gets any number of events, and then one result or one error. */
export type FromPython = { id: number } & ({ event: unknown } | { result: unknown } | { error: Failure });

export type FromWorker =
  { received: Download } | { started: { watchable: boolean } } | { died: Failure } | FromPython;

interface Handler<Args, Result = null, Event = never> {
  args: Args;
  result: Result;
  event: Event;
}

/** The functions of `inkhorn.app.library`. */
export interface Handlers {
  "library.console.run": Handler<{ code: string; echo?: boolean }, any, string>;
  "library.generation.load": Handler<
    { source: string; precision?: Precision },
    null,
    { loaded: number; total: number }
  >;
  "library.generation.stream": Handler<
    { source: string; prompt: string | number[]; options: object; precision?: Precision },
    null,
    Chunk
  >;
}

type HandlerOf<Name> = Name extends keyof Handlers ? Handlers[Name] : Handler<object, any, any>;
export type Args<Name> = HandlerOf<Name>["args"];
export type Result<Name> = HandlerOf<Name>["result"];
export type OnEvent<Name> = (event: HandlerOf<Name>["event"]) => void;
