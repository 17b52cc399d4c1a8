#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

FabulaStatus fabula_set_language(FabulaVM* vm, const char* tag) {
  return changing(vm, [&](Play& play) {
    if (const Refusal refusal = play.machine.setLanguage(required(tag, "the language's tag"))) refuse(*refusal);
    vm->language = tag;
  });
}

FabulaStatus fabula_get_lines(FabulaVM* vm, FabulaValue* lines) {
  return fetch(vm, lines, [&](Play&) {
    if (vm->visit == nullptr || vm->visit->effect == nullptr)
      misuse("this may only be called from the callback for an effect or an offer");
    Value list = Value::ofList({});
    for (const LineLabel& label : vm->visit->effect->labels)
      list.items.push_back(recordOf({{"id", label.idValue()}, {"tags", label.tagsValue()}}));
    return vm->lend(list);
  });
}
