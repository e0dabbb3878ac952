export type Task = "translate" | "summarize" | "chat" | "prompt";
export type Precision = "int8" | "fp32";

export interface SiteModel {
  id: string;
  name: string;
  family: string;
  /** The precision that loads by default. */
  precision: Precision;
  /** The bytes to download for that precision. */
  size: number;
  tasks: Task[];
  /** The codes of the languages that it translates into. */
  languages: string[];
  sourceLanguage: string | null;
}

export interface Site {
  version: string;
  defaults: Record<Task, string | null>;
  models: SiteModel[];
}

/** In bytes. `fraction` never falls, and ends at exactly 1. */
export type OnProgress = (progress: { loaded: number; total: number; fraction: number }) => void;

export interface ConnectOptions {
  /** A model to download while Python starts, and to load before `connect` resolves. */
  preload?: string | null;
  onProgress?: OnProgress;
  /** For the site's own index.html: keep the site offline, watch for updates, and reload once for threads. */
  app?: boolean;
  /** Awaited before that reload, to save what it would lose. With `false`, the page goes on without threads. */
  beforeReload?: () => boolean | Promise<boolean>;
}

export interface LoadOptions {
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

export interface PythonOptions {
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
  /** Print the last expression's `repr`, as Python's prompt does, instead of returning it. */
  echo?: boolean;
}

/** The options of Python's `generate`, under the same names. An unknown one is an `OptionError`. */
export interface StreamOptions {
  signal?: AbortSignal;
  precision?: Precision;
  max_new_tokens?: number;
  num_beams?: number;
  do_sample?: boolean;
  temperature?: number;
  top_k?: number;
  top_p?: number;
  seed?: number;
  repetition_penalty?: number;
  stop_strings?: string | string[];
  [option: string]: unknown;
}

/** What is new since the last chunk. */
export interface Chunk {
  text: string;
  token_ids: number[];
  index: number;
}

export interface Offline {
  state: "pending" | "ready" | "unavailable";
  reason: string | null;
  /** The models that are not on the device, where they are all that is lacking. */
  missing?: string[];
}

export interface ModelStorage {
  list(): Promise<{ id: string; size: number; storedBytes: number; stored: boolean }[]>;
  /** Rejects with a `StorageError` where the browser has no room. */
  download(id: string, options?: LoadOptions): Promise<void>;
  /** Resolves to a function that puts the model back without a download. Keeping it keeps the room taken. */
  remove(id: string): Promise<() => Promise<void>>;
}

/**
 * A failed call rejects with an error whose `name` is the Python class's, or `AbortError`, or `WorkerError`.
 *
 * Events, each a `CustomEvent`: `crash` (the worker died; `detail` is the error), `restart` (a new worker is
 * up), `storage` (in any tab), `offline` (`detail` is `offline`) and `update` (a newer site is deployed).
 */
export interface Engine extends EventTarget {
  readonly threads: number;
  readonly offline: Offline;
  readonly updateAvailable: boolean;
  readonly storage: ModelStorage;

  /** Generate with a model of the site, or one at a URL. Leaving the loop stops the generation. */
  stream(model: string | URL, prompt: string | number[], options?: StreamOptions): AsyncGenerator<Chunk>;
  /** Download and load a model ahead of its use. */
  load(model: string | URL, options?: LoadOptions & { precision?: Precision }): Promise<void>;
  /**
   * Run Python with top-level `await`, and give its last expression as plain data. Globals are kept between
   * calls. Code that does not heed an abort within two seconds is ended by a restart.
   */
  python(code: string, options?: PythonOptions): Promise<any>;
  /** Run the handler `MODULE.FUNCTION` of `inkhorn.app`. The site's own page does; handlers may change. */
  call(
    name: string,
    args?: object,
    options?: { signal?: AbortSignal; onEvent?: (event: any) => void },
  ): Promise<any>;
  /** With `app`: the ids of the models that `offline` must count as needed. At first, the preloaded one. */
  needOffline(ids: string[]): void;
  /** Replace the worker. Running calls fail, and Python's globals are lost. */
  restart(options?: { onProgress?: OnProgress }): Promise<void>;
  close(): void;
}

export const site: Site;
export function connect(options?: ConnectOptions): Promise<Engine>;
