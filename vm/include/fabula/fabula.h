/* Fabula's runtime: plays a compiled game inside an engine. docs/embedding.md has a tour.
 *
 * There is no global state. A module may be shared by any threads; a VM is used by one thread at a time.
 * Text is UTF-8, names are spelt as they are declared, and time is in microseconds of game time.
 * What is passed in is copied. What a VM hands out is lent until the next call on that VM, to which it may be passed;
 * what a callback is given is lent until it returns. */
#ifndef FABULA_FABULA_H
#define FABULA_FABULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define FABULA_API __attribute__((visibility("default")))
#else
#define FABULA_API
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN: this is C. */

typedef struct FabulaModule FabulaModule; /* A compiled game. It never changes. */
typedef struct FabulaVM FabulaVM;         /* One play of it. */
typedef uint64_t FabulaEntity;            /* A Scriptarin entity, or 0. Stale once it is gone, and after a load. */
typedef uint64_t FabulaRequest;           /* A line, walk or latent call that the host will end. Never used twice. */

typedef enum FabulaStatus {
  FABULA_OK,
  FABULA_QUIT,     /* The game has quit. Only a load goes on from here. */
  FABULA_FAILED,   /* A script has failed, or passed a limit. Likewise. */
  FABULA_REFUSED,  /* The game doesn't take this: an unknown name, an unfit value, a thing out of reach. */
  FABULA_MISUSE,   /* The host's mistake: a null pointer, a stale handle, a call at the wrong time. */
  FABULA_BAD_DATA, /* The bytes are no whole module or save. */
  FABULA_NO_MEMORY
} FabulaStatus;

/* Why a module or VM couldn't be made. Wherever one is asked for, it may be null. */
typedef struct FabulaError {
  char message[1024];
} FabulaError;

/* ---- Values ---- */

typedef enum FabulaKind {
  FABULA_NONE,
  FABULA_BOOL,
  FABULA_INT,
  FABULA_REAL,
  FABULA_STRING,
  FABULA_POINT,
  FABULA_NAME, /* An entity, thing, room, direction or enum member. A string may be passed for one. */
  FABULA_LIST,
  FABULA_RECORD,
  FABULA_DICTIONARY /* Its items are key, value, key, value. A record may be passed for one. */
} FabulaKind;

typedef struct FabulaPoint {
  double x, y;
} FabulaPoint;

/* Fields that its kind doesn't use are zero. */
typedef struct FabulaValue {
  FabulaKind kind;
  int64_t integer;                 /* Int; 0 or 1 for a bool. */
  double real;                     /* Real. */
  FabulaPoint point;               /* Point. */
  FabulaEntity entity;             /* A name that is an entity. Passed in, it counts instead of the text. */
  const char* text;                /* String and name. Ends in a zero byte when handed out. */
  size_t size;                     /* The text's bytes, or the number of items. */
  const struct FabulaValue* items; /* List, record and dictionary. */
  const char* key;                 /* A record's member's name. For a dictionary's value: its key, printed. */
} FabulaValue;

FABULA_API FabulaValue fabula_bool(bool truth);
FABULA_API FabulaValue fabula_int(int64_t number);
FABULA_API FabulaValue fabula_real(double number);
FABULA_API FabulaValue fabula_point(double x, double y);
FABULA_API FabulaValue fabula_string(const char* text); /* Points at the text. */
FABULA_API FabulaValue fabula_entity(FabulaEntity entity);

/* ---- What the host provides ----
 * A callback may read its VM: fabula_get_*, fabula_find, fabula_column, fabula_look, fabula_now and fabula_error.
 * A call that would change or run that VM gives FABULA_MISUSE. */

/* Something that the player would notice, such as `sayLine`, `playSound` or `options`. */
typedef struct FabulaEffect {
  int64_t time;
  const char* name;
  const FabulaValue* args;
  size_t count;
} FabulaEffect;

/* A line or a walk that is beginning. */
typedef struct FabulaOffer {
  FabulaRequest request;
  FabulaEffect effect;
  int64_t duration;        /* What it would take if it were left to the VM. */
  const FabulaPoint* path; /* A walk's way across the floor. */
  size_t path_size;
} FabulaOffer;

typedef struct FabulaCall {
  void* user;        /* The binding's. */
  FabulaEntity self; /* For a method, a field or a class. */
  const FabulaValue* args;
  size_t count;
} FabulaCall;

typedef void (*FabulaCallback)(FabulaVM* vm, const FabulaCall* call);

/* Binds a native routine: `Luck` or `Door.Creak`. Signatures read `(int, string): bool`, `()` or `latent (real)`. */
typedef struct FabulaFunction {
  const char* name;
  const char* signature;
  FabulaCallback call;
  void* user;
} FabulaFunction;

/* Binds a native variable: `Door.Angle`. `get` answers with fabula_return; `set` has the new value as its argument. */
typedef struct FabulaField {
  const char* name;
  const char* type;
  FabulaCallback get, set;
  void* user;
} FabulaField;

/* Binds a native class, and those that expand it. Either callback may be null. */
typedef struct FabulaClass {
  const char* name;
  FabulaCallback created, destroyed;
  void* user;
} FabulaClass;

/* All zeros is a valid configuration. */
typedef struct FabulaConfig {
  uint64_t seed;
  int64_t frame;       /* A frame's length. 0 is 20 ms. */
  uint64_t max_steps;  /* At one instant of game time. 0 is 100 million. */
  uint64_t max_memory; /* The bytes that scripts may hold. 0 is 1 GiB. */
  uint32_t threads;    /* The most that REA uses. 0 is 1, the caller's. */

  void* user; /* For the next three, each of which may be null. */
  void (*effect)(FabulaVM* vm, void* user, const FabulaEffect* effect);
  /* Returns true to take the line or walk over. Its script then waits for fabula_finish. */
  bool (*take_over)(FabulaVM* vm, void* user, const FabulaOffer* offer);
  /* A request is void: its walk was interrupted, its script stopped, or another state was loaded. */
  void (*cancel)(FabulaVM* vm, void* user, FabulaRequest request);

  /* Each native that the module declares needs a binding of its signature. Other bindings are ignored. */
  const FabulaFunction* functions;
  size_t function_count;
  const FabulaField* fields;
  size_t field_count;
  const FabulaClass* classes;
  size_t class_count;
  bool stand_in; /* Lets natives go unbound. They then behave as in `fabula run`. */
} FabulaConfig;

/* In a function's or getter's callback: gives the result, which is otherwise zero. An unfit one fails the script. */
FABULA_API FabulaStatus fabula_return(FabulaVM* vm, FabulaValue result);
/* In a latent function's callback: leaves the script waiting for fabula_finish. */
FABULA_API FabulaStatus fabula_defer(FabulaVM* vm, FabulaRequest* request);
/* In any callback: fails the script with this message, once the callback has returned. */
FABULA_API FabulaStatus fabula_fail(FabulaVM* vm, const char* message);

/* ---- Modules and VMs ---- */

FABULA_API const char* fabula_version(void);

/* Reads and verifies the bytes of a `.fbc`. */
FABULA_API FabulaStatus fabula_module_new(const void* bytes, size_t size, FabulaModule** module, FabulaError* error);
/* VMs that use it keep what they need. */
FABULA_API void fabula_module_free(FabulaModule* module);

/* Checks the bindings, and runs nothing. `config` may be null. */
FABULA_API FabulaStatus fabula_vm_new(const FabulaModule* module, const FabulaConfig* config, FabulaVM** vm,
                                      FabulaError* error);
/* Cancels its requests and tells native classes of their entities' end. */
FABULA_API FabulaStatus fabula_vm_free(FabulaVM* vm);

/* Why the latest call that didn't give FABULA_OK didn't. For a failed script, with its place and stack. */
FABULA_API const char* fabula_error(const FabulaVM* vm);

/* ---- Playing ----
 * Each of these runs scripts until all of them wait. Only fabula_advance and fabula_settle move time. */

/* Comes first, unless fabula_load does. */
FABULA_API FabulaStatus fabula_start(FabulaVM* vm);
FABULA_API FabulaStatus fabula_advance(FabulaVM* vm, int64_t duration);
/* Advances until the lines, walks and delays that the VM times are over, but for those in the background. */
FABULA_API FabulaStatus fabula_settle(FabulaVM* vm);
FABULA_API int64_t fabula_now(const FabulaVM* vm);

/* `Use key door`. `second` may be null, and `first` too for `on Jump`.
   In these three, the case of the letters A to Z is free where one name fits. */
FABULA_API FabulaStatus fabula_sentence(FabulaVM* vm, const char* verb, const char* first, const char* second);
/* A verb, a thing, a sprite or a hotspot. A sprite or hotspot with a thing's name gets the click, unless a verb waits
 * for its object. */
FABULA_API FabulaStatus fabula_click(FabulaVM* vm, const char* name);
FABULA_API FabulaStatus fabula_key(FabulaVM* vm, const char* name);
/* A click on the floor: a `walkToPos` of the player. It is refused where a sentence would be. */
FABULA_API FabulaStatus fabula_walk(FabulaVM* vm, double x, double y);
/* For an open choice, an option's number from 1 or a part of its text. Otherwise it is queued for whoever asks. */
FABULA_API FabulaStatus fabula_answer(FabulaVM* vm, FabulaValue answer);
FABULA_API FabulaStatus fabula_fire(FabulaVM* vm, const char* event);
/* `target` is an entity's name, or a class's for all of its entities. `message` is without its `On`. */
FABULA_API FabulaStatus fabula_send(FabulaVM* vm, const char* target, const char* message, const FabulaValue* args,
                                    size_t count);
/* A routine that doesn't wait, and is no method. `result` may be null. */
FABULA_API FabulaStatus fabula_call(FabulaVM* vm, const char* routine, const FabulaValue* args, size_t count,
                                    FabulaValue* result);
/* Ends a line, a walk or a latent call. `result` is a latent function's, or null. */
FABULA_API FabulaStatus fabula_finish(FabulaVM* vm, FabulaRequest request, const FabulaValue* result);

/* ---- Reading and writing ----
 * A write runs nothing. Endings and `never`s notice it at the next call that plays or saves. */

FABULA_API FabulaStatus fabula_get_global(FabulaVM* vm, const char* name, FabulaValue* value);
FABULA_API FabulaStatus fabula_set_global(FabulaVM* vm, const char* name, FabulaValue value);

/* The oldest entity of this name. */
FABULA_API FabulaStatus fabula_find(FabulaVM* vm, const char* name, FabulaEntity* entity);
/* A bound field is the host's: reading gives the VM's latest copy, and writing is refused.
 * Reading `state` gives the name of the entity's state. */
FABULA_API FabulaStatus fabula_get_field(FabulaVM* vm, FabulaEntity entity, const char* name, FabulaValue* value);
FABULA_API FabulaStatus fabula_set_field(FabulaVM* vm, FabulaEntity entity, const char* name, FabulaValue value);

/* One field of all the entities of an REA type, in creation order. It is the VM's own memory, and lasts until the VM
 * is next run or changed, or until the callback that asked for it returns. */
typedef struct FabulaColumn {
  FabulaKind kind; /* Bool, int, real or point. None for any other type, whose cells are read one by one. */
  size_t count;
  const int64_t* integers; /* Bools and ints. */
  const double* reals;
  const double *x, *y; /* Points. */
} FabulaColumn;

FABULA_API FabulaStatus fabula_column(FabulaVM* vm, const char* type, const char* field, FabulaColumn* column);
/* A list with each row's entity, named as in traces: `keep`, or `Soldier#7`. */
FABULA_API FabulaStatus fabula_get_names(FabulaVM* vm, const char* type, FabulaValue* names);
/* One row of a column of any type. */
FABULA_API FabulaStatus fabula_get_cell(FabulaVM* vm, const char* type, const char* field, size_t row,
                                        FabulaValue* value);
FABULA_API FabulaStatus fabula_set_cell(FabulaVM* vm, const char* type, const char* field, size_t row,
                                        FabulaValue value);
/* Creates an entity, as a world file does. `name` may be null. `fields` is a record, or none; those left out are zero.
 */
FABULA_API FabulaStatus fabula_add_row(FabulaVM* vm, const char* type, const char* name, FabulaValue fields);

/* All that there is to draw, also after a load: a record whose members docs/embedding.md lists, such as an adventure's
 * `room`, `things`, `lines` and `options`, a production's `sprites`, and `entities`. While `busy`, hold the player's
 * sentences back: `fabula verify` counts on it. */
FABULA_API FabulaStatus fabula_look(FabulaVM* vm, FabulaValue* view);
/* A tile map as a record of `name`, `width`, `height` and `rows`, or none. A null `name` means the first. A row is a
 * string with `#` for a solid tile, `>` for one that leads to another map, and `.` for the rest. */
FABULA_API FabulaStatus fabula_get_map(FabulaVM* vm, const char* name, FabulaValue* map);
/* A record's member, or a value of the kind none. Never null. */
FABULA_API const FabulaValue* fabula_member(const FabulaValue* record, const char* key);

/* ---- Languages and voice ---- */

/* A BCP 47 tag, such as `pt-BR`, which falls back to its parent and then to the source's language. It may come before
 * the start, and outlasts loads. An open choice changes at once. */
FABULA_API FabulaStatus fabula_set_language(FabulaVM* vm, const char* tag);
/* In the `effect` or `take_over` callback: a list with a record of `id` and `tags` for the line of a `sayLine`, or for
 * each of `options`. Text that is no line has the id none. A line's recording is voice/LANGUAGE/ID, where fabula_look
 * gives the `language`, beside the game's `languages` and the `ids` and `tags` of the options. */
FABULA_API FabulaStatus fabula_get_lines(FabulaVM* vm, FabulaValue* lines);

/* ---- Saves ----
 * A state that has no certain place in the scripts is refused, and the game goes on as it was. With `anyway` what fits
 * is taken. Either way fabula_error lists what doesn't fit. The old state's requests are cancelled and its native
 * entities destroyed; then the new state's are created, and its lines, walks and latent calls asked for afresh. */

FABULA_API FabulaStatus fabula_save(FabulaVM* vm, const void** bytes, size_t* size);
FABULA_API FabulaStatus fabula_load(FabulaVM* vm, const void* bytes, size_t size, bool anyway);
/* Carries the running state over to another build of the game. */
FABULA_API FabulaStatus fabula_reload(FabulaVM* vm, const FabulaModule* module, bool anyway);

/* NOLINTEND */
#ifdef __cplusplus
}
#endif
#endif
