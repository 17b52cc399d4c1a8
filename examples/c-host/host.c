/* Plays toll.adv: binds a function, gives an input, runs ten seconds frame by frame, and reads a global. */
#include <fabula/fabula.h>
#include <stdio.h>
#include <string.h>

static void on_effect(FabulaVM* vm, void* user, const FabulaEffect* effect) {
  (void)vm, (void)user;
  if (strcmp(effect->name, "sayLine") != 0 || effect->args[1].kind != FABULA_STRING) return;
  printf("%.1f s  %s: %s\n", (double)effect->time / 1e6, effect->args[0].text, effect->args[1].text);
}

static void toll_for(FabulaVM* vm, const FabulaCall* call) { fabula_return(vm, fabula_int(2 * call->args[0].integer)); }

static FabulaStatus play(FabulaVM* vm) {
  FabulaValue coins;
  FabulaStatus status = fabula_start(vm);
  if (status == FABULA_OK) status = fabula_sentence(vm, "Greet", "keeper", NULL);
  for (int frame = 0; frame < 500 && status == FABULA_OK; ++frame) status = fabula_advance(vm, 20000);
  if (status == FABULA_OK) status = fabula_get_global(vm, "coins", &coins);
  if (status == FABULA_OK) printf("%g coins are left\n", coins.real);
  if (status != FABULA_OK) fprintf(stderr, "%s\n", fabula_error(vm));
  return status;
}

int main(int argc, char** argv) {
  static char bytes[1 << 20];
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) {
    fprintf(stderr, "usage: host GAME.fbc, which must be a file that can be read\n");
    return 2;
  }
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  const FabulaFunction functions[] = {{"tollFor", "(int): int", toll_for, NULL}};
  const FabulaConfig config = {.effect = on_effect, .functions = functions, .function_count = 1};
  FabulaModule* module = NULL;
  FabulaVM* vm = NULL;
  FabulaError error;
  FabulaStatus status = fabula_module_new(bytes, size, &module, &error);
  if (status == FABULA_OK) status = fabula_vm_new(module, &config, &vm, &error);
  if (status != FABULA_OK) fprintf(stderr, "%s: %s\n", argv[1], error.message);
  if (status == FABULA_OK) status = play(vm);
  fabula_vm_free(vm);
  fabula_module_free(module);
  return status == FABULA_OK ? 0 : 1;
}
