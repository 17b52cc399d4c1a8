#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

FabulaStatus fabula_set_language(FabulaVM* vm, const char* tag) {
  return changing(vm, [&](Play& play) {
    if (vm->course == FabulaVM::Course::Paused) vm->reportCourse();
    vm->give({.kind = Input::Kind::Language, .text = textIn(tag, "the language's tag")});
    vm->options.language = play.runtime().options.language;
  });
}

FabulaStatus fabula_get_lines(FabulaVM* vm, FabulaValue* lines) {
  return fetch(vm, lines, [&](Play& play) {
    if (vm->visit == nullptr || vm->visit->effect == nullptr)
      misuse("this may only be called from the callback for an effect or an offer");
    return vm->lent.lend({vm->visit}, play.handles, [&] {
      Value list = Value::ofList({});
      for (const LineLabel& label : vm->visit->effect->labels)
        list.items.push_back(recordOf({{"id", label.idValue()}, {"tags", label.tagsValue()}}));
      return list;
    });
  });
}
