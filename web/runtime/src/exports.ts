/** An address in the instance's memory. A struct that C passes by value is passed as one too. */
export type Address = number;
type Status = number;

/** The functions of fabula.h and bridge.cpp, as WebAssembly has them. */
export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Address;
  free(address: Address): void;

  fabula_version(): Address;
  fabula_module_new(bytes: Address, size: number, module: Address, error: Address): Status;
  fabula_module_free(module: Address): void;
  fabula_web_vm_new(module: Address, config: Address, vm: Address, error: Address): Status;
  fabula_vm_free(vm: Address): Status;
  fabula_error(vm: Address): Address;

  fabula_return(vm: Address, result: Address): Status;
  fabula_defer(vm: Address, request: Address): Status;
  fabula_fail(vm: Address, message: Address): Status;

  fabula_start(vm: Address): Status;
  fabula_advance(vm: Address, duration: bigint): Status;
  fabula_settle(vm: Address): Status;
  fabula_now(vm: Address): bigint;
  fabula_sentence(vm: Address, verb: Address, first: Address, second: Address): Status;
  fabula_click(vm: Address, name: Address): Status;
  fabula_key(vm: Address, name: Address): Status;
  fabula_walk(vm: Address, x: number, y: number): Status;
  fabula_answer(vm: Address, answer: Address): Status;
  fabula_fire(vm: Address, event: Address): Status;
  fabula_send(vm: Address, target: Address, message: Address, args: Address, count: number): Status;
  fabula_call(vm: Address, routine: Address, args: Address, count: number, result: Address): Status;
  fabula_finish(vm: Address, request: bigint, result: Address): Status;

  fabula_get_global(vm: Address, name: Address, value: Address): Status;
  fabula_set_global(vm: Address, name: Address, value: Address): Status;
  fabula_find(vm: Address, name: Address, entity: Address): Status;
  fabula_get_field(vm: Address, entity: bigint, name: Address, value: Address): Status;
  fabula_set_field(vm: Address, entity: bigint, name: Address, value: Address): Status;
  fabula_web_column(vm: Address, type: Address, field: Address, count: Address, x: Address, y: Address): Status;
  fabula_get_names(vm: Address, type: Address, names: Address): Status;
  fabula_get_cell(vm: Address, type: Address, field: Address, row: number, value: Address): Status;
  fabula_set_cell(vm: Address, type: Address, field: Address, row: number, value: Address): Status;
  fabula_add_row(vm: Address, type: Address, name: Address, fields: Address): Status;
  fabula_look(vm: Address, view: Address): Status;
  fabula_get_map(vm: Address, name: Address, map: Address): Status;
  fabula_set_language(vm: Address, tag: Address): Status;

  fabula_save(vm: Address, bytes: Address, size: Address): Status;
  fabula_load(vm: Address, bytes: Address, size: number, anyway: number): Status;
  fabula_reload(vm: Address, module: Address, anyway: number): Status;
}
