// Where things are on the site. This module lies in `static/VERSION/bridge/`.
import data from "./site-data.js";

export { data };
export const versionUrl = new URL("../", import.meta.url).href;
export const version = versionUrl.split("/").at(-2) ?? "";
export const rootUrl = new URL("../../", versionUrl).href;

/** @param {string} path */
export const siteUrl = (path) => new URL(path, rootUrl).href;

/**
 * A file's name as part of its address.
 * @param {string} name
 */
export const escapePath = (name) => name.split("/").map(encodeURIComponent).join("/");

/**
 * The address of another project's file that the site ships.
 * @param {string} name
 */
export function vendorUrl(name) {
  if (!(name in data.vendor)) throw new Error(`The site ships no file named ${name}.`);
  return siteUrl(data.vendor[name]);
}

/**
 * The site's model with this id, address or name.
 * @param {string} source
 */
export function findModel(source) {
  const folder = source.replace(/\/*$/, "/");
  return (
    data.models.find((model) => model.id === source || [model.path, siteUrl(model.path)].includes(folder)) ??
    data.models.find((model) => model.name === source)
  );
}
