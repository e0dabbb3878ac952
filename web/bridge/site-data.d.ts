// The build writes site-data.js, with this shape. Paths are relative to the site's root.
import type { SiteModel, Task } from "../inkhorn.js";

export interface ModelEntry extends SiteModel {
  /** The folder of the model's files. */
  path: string;
  /** The manifest as it was when this version was built, relative to the version's own folder. */
  manifest: string;
  /** What a load in the default precision needs. */
  files: { name: string; size: number; sha256: string }[];
  /** The sessions that may open before Python asks for them. A shard is given as its place in `files`. */
  stages: { graph: number[]; data: [name: string, shards: number[]][]; optimize: boolean }[];
  /** The hashes of the files of every precision. */
  hashes: string[];
  /** Each source language with a target that it translates into. */
  directions: [source: string, target: string][];
  isRough: boolean;
}

declare const data: {
  defaults: Record<Task, string | null>;
  /** The codes of the languages that Python can detect. */
  detectable: string[];
  /** The kinds of file that Python reads. */
  formats: { name: string; suffixes: string[] }[];
  /** The largest file and the longest text that it reads. */
  limits: { fileBytes: number; characters: number };
  models: ModelEntry[];
  /** By source and target language, the id of each leg's model. */
  routes: Record<string, Record<string, string[]>>;
  vendor: Record<string, string>;
  /** For each distribution, the wheels that it needs, by their distributions' names. */
  packages: Record<string, Record<string, string>>;
  /** The archives of Python's own files, with the compiled modules that a start imports. */
  python: { start: string; later: string; libraries: string[] }[];
  /** The size of each large file that a start needs. */
  startFiles: Record<string, number>;
};
export default data;
