export { FabulaError, type Status } from "./error.js";
export type * from "./options.js";
export { Module, Runtime } from "./runtime.js";
export type { Point, Value } from "./values.js";
export type * from "./view.js";
export { VM } from "./vm.js";
