export type Task = "translate" | "summarize" | "ask" | "chat" | "prompt";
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

// The classes of the W3C drafts. Their names and types are those of @types/dom-chromium-ai, which is why a list
// of languages is never null here, though it is at run time when none was given.

export type Availability = "unavailable" | "downloadable" | "downloading" | "available";

/** An `EventTarget` that knows the types of its events. */
interface Emitter<Events> extends EventTarget {
  addEventListener<Type extends keyof Events>(
    type: Type,
    listener: (this: this, event: Events[Type]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...given: Parameters<EventTarget["addEventListener"]>): void;
  removeEventListener<Type extends keyof Events>(
    type: Type,
    listener: (this: this, event: Events[Type]) => unknown,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...given: Parameters<EventTarget["removeEventListener"]>): void;
}

/** The event's `loaded` goes from 0 to 1. */
export interface CreateMonitorEventMap {
  downloadprogress: ProgressEvent;
}

export interface CreateMonitor extends Emitter<CreateMonitorEventMap> {
  ondownloadprogress: ((this: CreateMonitor, event: ProgressEvent) => any) | null;
}

export type CreateMonitorCallback = (monitor: CreateMonitor) => void;

export interface CallOptions {
  signal?: AbortSignal;
}

export interface CreateOptions {
  /** Stops the creation, and afterwards destroys the object. */
  signal?: AbortSignal;
  monitor?: CreateMonitorCallback;
}

export interface DestroyableModel {
  /** Running and later calls fail with an `AbortError`, and the models may be closed. */
  destroy(): void;
}

export interface TranslatorCreateCoreOptions {
  sourceLanguage: string;
  targetLanguage: string;
}

export interface TranslatorCreateOptions extends TranslatorCreateCoreOptions, CreateOptions {}
export interface TranslatorTranslateOptions extends CallOptions {}

/** A sentence, and how far its translation can be trusted. */
export interface Segment {
  source: string;
  text: string;
  /** Such as "line 3" or "slide 2". */
  place: string;
  level: "ok" | "unsure" | "doubtful" | "kept";
  reasons: string[];
}

export type Phrases = Record<string, string> | Iterable<readonly [string, string]>;

export interface ReviewOptions extends CallOptions {
  /** Terms, with the translations that they must get. */
  glossary?: Phrases;
  /** Whole sentences, with their translations. */
  memory?: Phrases;
  /** It counts sentences. */
  onProgress?: OnProgress;
}

interface Reviewed {
  segments: Segment[];
  /** What the models cannot do well, such as that their translations are rough. */
  notes: string[];
}

export interface Review extends Reviewed {
  text: string;
}

export interface FileReview extends Reviewed {
  file: File;
  /** For each doubtful or kept sentence, and for what else needs a look, such as text that overflows its box. */
  warnings: string[];
}

export interface ElementReview extends Reviewed {
  /** Put the original text back, wherever the page has not changed it since. */
  undo(): void;
}

export abstract class Translator implements DestroyableModel {
  static availability(options: TranslatorCreateCoreOptions): Promise<Availability>;
  static create(options: TranslatorCreateOptions): Promise<Translator>;

  readonly sourceLanguage: string;
  readonly targetLanguage: string;
  /** In characters. */
  readonly inputQuota: number;

  translate(input: string, options?: TranslatorTranslateOptions): Promise<string>;
  /** Each sentence comes once it has passed its checks. */
  translateStreaming(input: string, options?: TranslatorTranslateOptions): ReadableStream<string>;
  measureInputUsage(input: string, options?: TranslatorTranslateOptions): Promise<number>;
  destroy(): void;

  /** Inkhorn's own: the translation with its segments. */
  review(input: string, options?: ReviewOptions): Promise<Review>;
  /** Inkhorn's own. A text file's `encoding` is detected unless it is given. */
  translateFile(file: File, options?: ReviewOptions & { encoding?: string }): Promise<FileReview>;
  /** Inkhorn's own: translate a part of this page in place. */
  translateElement(element: Element, options?: ReviewOptions): Promise<ElementReview>;
}

export interface LanguageDetectorCreateCoreOptions {
  expectedInputLanguages?: readonly string[];
}

export interface LanguageDetectorCreateOptions extends LanguageDetectorCreateCoreOptions, CreateOptions {}
export interface LanguageDetectorDetectOptions extends CallOptions {}

export interface LanguageDetectionResult {
  detectedLanguage: string;
  confidence: number;
}

export abstract class LanguageDetector implements DestroyableModel {
  static availability(options?: LanguageDetectorCreateCoreOptions): Promise<Availability>;
  static create(options?: LanguageDetectorCreateOptions): Promise<LanguageDetector>;

  readonly expectedInputLanguages: readonly string[];
  readonly inputQuota: number;

  /** The likeliest first. The last is always "und", for a language that cannot be told. */
  detect(input: string, options?: LanguageDetectorDetectOptions): Promise<LanguageDetectionResult[]>;
  measureInputUsage(input: string, options?: LanguageDetectorDetectOptions): Promise<number>;
  destroy(): void;
}

export type SummarizerType = "key-points" | "tldr" | "teaser" | "headline";
export type SummarizerFormat = "markdown" | "plain-text";
export type SummarizerLength = "short" | "medium" | "long";
export type PerformancePreference = "auto" | "speed" | "capability";

export interface SummarizerCreateCoreOptions {
  type?: SummarizerType;
  format?: SummarizerFormat;
  length?: SummarizerLength;
  preference?: PerformancePreference;
  expectedInputLanguages?: readonly string[];
  expectedContextLanguages?: readonly string[];
  /** It must be the text's own. */
  outputLanguage?: string;
}

export interface SummarizerCreateOptions extends SummarizerCreateCoreOptions, CreateOptions {
  sharedContext?: string;
}

export interface SummarizerSummarizeOptions extends CallOptions {
  context?: string;
}

/** A summary is made of the text's own sentences. */
export abstract class Summarizer implements DestroyableModel {
  static availability(options?: SummarizerCreateCoreOptions): Promise<Availability>;
  static create(options?: SummarizerCreateOptions): Promise<Summarizer>;

  readonly type: SummarizerType;
  readonly format: SummarizerFormat;
  readonly length: SummarizerLength;
  readonly preference: PerformancePreference;
  readonly sharedContext: string;
  readonly expectedInputLanguages?: readonly string[];
  readonly expectedContextLanguages?: readonly string[];
  readonly outputLanguage?: string;
  readonly inputQuota: number;

  summarize(input: string, options?: SummarizerSummarizeOptions): Promise<string>;
  summarizeStreaming(input: string, options?: SummarizerSummarizeOptions): ReadableStream<string>;
  measureInputUsage(input: string, options?: SummarizerSummarizeOptions): Promise<number>;
  destroy(): void;
}

export type LanguageModelSamplingMode =
  "most-predictable" | "predictable" | "balanced" | "creative" | "most-creative";

/** All but "text" are refused. */
export type LanguageModelMessageType = "text" | "image" | "audio";
export type LanguageModelMessageRole = "user" | LanguageModelAssistantMessageRole;
export type LanguageModelSystemMessageRole = "system";
export type LanguageModelAssistantMessageRole = "assistant";
export type LanguageModelMessageValue = string | BufferSource | ImageBitmapSource | AudioBuffer;

export interface LanguageModelMessageContent {
  type: LanguageModelMessageType;
  value: LanguageModelMessageValue;
}

interface MessageOf<Role> {
  role: Role;
  content: string | LanguageModelMessageContent[];
}

export interface LanguageModelMessage extends MessageOf<LanguageModelMessageRole> {}
/** It can only be the first message of a session. */
export interface LanguageModelSystemMessage extends MessageOf<LanguageModelSystemMessageRole> {}

export interface LanguageModelAssistantMessage extends MessageOf<LanguageModelAssistantMessageRole> {
  /** On a last message: the response goes on from it. */
  prefix?: boolean;
}

export type LanguageModelPrompt =
  string | (LanguageModelMessage | LanguageModelSystemMessage | LanguageModelAssistantMessage)[];

export interface LanguageModelExpected {
  type: LanguageModelMessageType;
  languages?: readonly string[];
}

export type LanguageModelToolFunction = (...given: any[]) => Promise<string>;

export interface LanguageModelTool {
  name: string;
  description: string;
  inputSchema: object;
  execute: LanguageModelToolFunction;
}

export type LanguageModelSamplingOptions =
  | { samplingMode?: LanguageModelSamplingMode; topK?: never; temperature?: never }
  | { samplingMode?: never; topK?: number; temperature?: number };

export type LanguageModelCreateCoreOptions = LanguageModelSamplingOptions & {
  expectedInputs?: LanguageModelExpected[];
  expectedOutputs?: LanguageModelExpected[];
  /** Any tool is refused. */
  tools?: LanguageModelTool[];
};

export type LanguageModelCreateOptions = LanguageModelCreateCoreOptions &
  CreateOptions & { initialPrompts?: (LanguageModelSystemMessage | LanguageModelMessage)[] };

export interface LanguageModelAppendOptions extends CallOptions {}
export interface LanguageModelCloneOptions extends CallOptions {}

export interface LanguageModelPromptOptions extends CallOptions {
  /** A JSON schema, or a pattern that the response matches. */
  responseConstraint?: Record<string, unknown> | RegExp;
  /** Do not tell the model that it is to answer with a JSON object or array. */
  omitResponseConstraintInput?: boolean;
}

export interface LanguageModelParams {
  readonly defaultTopK: number;
  readonly maxTopK: number;
  readonly defaultTemperature: number;
  readonly maxTemperature: number;
}

export interface LanguageModelEventMap {
  contextoverflow: Event;
  quotaoverflow: Event;
  /** Inkhorn's own: a response has reached its length limit. */
  responsecut: Event;
}

export interface LanguageModel extends Emitter<LanguageModelEventMap> {}

export abstract class LanguageModel implements DestroyableModel {
  static availability(options?: LanguageModelCreateCoreOptions): Promise<Availability>;
  static create(options?: LanguageModelCreateOptions): Promise<LanguageModel>;
  /** Null at run time where the site has no model that can chat. */
  static params(): Promise<LanguageModelParams>;

  /** In tokens. */
  readonly contextUsage: number;
  readonly contextWindow: number;
  readonly samplingMode: LanguageModelSamplingMode;
  readonly topK: number;
  readonly temperature: number;
  /** The oldest turns have been dropped to make room. */
  oncontextoverflow: ((this: any, event: Event) => any) | null;

  prompt(input: LanguageModelPrompt, options?: LanguageModelPromptOptions): Promise<string>;
  promptStreaming(input: LanguageModelPrompt, options?: LanguageModelPromptOptions): ReadableStream<string>;
  append(input: LanguageModelPrompt, options?: LanguageModelAppendOptions): Promise<undefined>;
  measureContextUsage(input: LanguageModelPrompt, options?: LanguageModelPromptOptions): Promise<number>;
  clone(options?: LanguageModelCloneOptions): Promise<LanguageModel>;
  destroy(): undefined;

  // The draft's older names for four of those.
  readonly inputUsage: number;
  readonly inputQuota: number;
  onquotaoverflow: ((this: any, event: Event) => any) | null;
  measureInputUsage(input: LanguageModelPrompt, options?: LanguageModelPromptOptions): Promise<number>;
}

/** Make the classes global where the browser has none. Gives the names that it lacked. */
export function polyfill(): string[];
