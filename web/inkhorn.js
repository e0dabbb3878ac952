// Inkhorn for a web page. The types, with what each member does, are in inkhorn.d.ts.
export { connect, site } from "./engine/connect.js";
