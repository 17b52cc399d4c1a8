/* Fabula's runtime: plays a compiled game inside an engine. docs/embedding.md has a tour.
 *
 * There is no global state. A module may be shared by any threads; a VM is used by one thread at a time.
 * Text is UTF-8, names are spelt as they are declared, and time is in microseconds of game time.
 * What is passed in is copied. What a VM hands out is lent until the game next runs or changes, and may be passed to
 * the call that does that; what a callback is given is lent until it returns.
 *
 * A compiled host works with every later runtime. FabulaCall, FabulaOffer, FabulaFault and the enums may grow at their
 * end. No other struct ever changes, and whatever else is new is a new function. */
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

/* Grows with each release that adds to this header. fabula_api_level gives that of the library. */
#define FABULA_API_LEVEL 2

typedef struct FabulaModule FabulaModule; /* A compiled game. It never changes. */
typedef struct FabulaVM FabulaVM;         /* One play of it. */
/* A Scriptarin entity or a row of REA, or 0. Both outlast reloads. A row's outlasts saves and loads too. */
typedef uint64_t FabulaEntity;
typedef uint64_t FabulaRequest; /* A line, walk or latent call that the host will end. Never used twice. */
typedef uint32_t FabulaMember;  /* What fabula_look_up has found, for that VM's whole life. Never 0. */

typedef enum FabulaStatus {
  FABULA_OK,
  FABULA_QUIT,     /* The game has quit. Only a load goes on from here. */
  FABULA_FAILED,   /* A script has failed, or passed a limit. A load or a reload goes on from here. */
  FABULA_REFUSED,  /* The game doesn't take this: an unknown name, an unfit value, a thing out of reach. */
  FABULA_MISUSE,   /* The host's mistake: a null pointer, a stale handle, a call at the wrong time. */
  FABULA_BAD_DATA, /* The bytes are no whole module or save. */
  FABULA_NO_MEMORY,
  FABULA_PAUSED, /* An advance has used its steps. fabula_resume goes on with it. */
  FABULA_ABORTED /* The routine that the host called has failed, so it has no result. The game goes on. */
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
 * A callback may read its VM. It may also call fabula_send, fabula_send_to, fabula_fire and fabula_finish: they take
 * effect in order, at this instant, once the events that are already queued have been handled.
 * Any other call that would change or run that VM gives FABULA_MISUSE. */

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
  bool resumed; /* It began before the save that is being loaded, and `duration` is what is left of it. */
} FabulaOffer;

typedef struct FabulaCall {
  void* user;        /* The binding's. */
  FabulaEntity self; /* For a method, a field or a class. */
  const FabulaValue* args;
  size_t count;
  bool resumed; /* This latent call or this entity is from the save that is being loaded. */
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

/* In a function's or getter's callback: gives the result. A missing or unfit one fails the script. */
FABULA_API FabulaStatus fabula_return(FabulaVM* vm, FabulaValue result);
/* In a latent function's callback: leaves the script waiting for fabula_finish. */
FABULA_API FabulaStatus fabula_defer(FabulaVM* vm, FabulaRequest* request);
/* In any callback: fails the script with this message, once the callback has returned. */
FABULA_API FabulaStatus fabula_fail(FabulaVM* vm, const char* message);

/* ---- Modules and VMs ---- */

FABULA_API const char* fabula_version(void);
FABULA_API int fabula_api_level(void);

/* Reads and verifies the bytes of a `.fbc`. */
FABULA_API FabulaStatus fabula_module_new(const void* bytes, size_t size, FabulaModule** module, FabulaError* error);
/* VMs that use it keep what they need. */
FABULA_API void fabula_module_free(FabulaModule* module);
/* A record that lasts as long as the module. Its `natives` each have `kind` (function, field or class), `name` and
 * `signature`. Its `classes` and REA's `types` each have `name`, `parent`, `spawned`, `states`, and `fields`, `methods`
 * and `messages`, which each have `name` and `signature`. */
FABULA_API FabulaStatus fabula_describe(const FabulaModule* module, FabulaValue* description);

/* Checks the bindings, and runs nothing. `config` may be null. */
FABULA_API FabulaStatus fabula_vm_new(const FabulaModule* module, const FabulaConfig* config, FabulaVM** vm,
                                      FabulaError* error);
/* Cancels its requests and tells native classes of their entities' end. */
FABULA_API FabulaStatus fabula_vm_free(FabulaVM* vm);

/* Why the latest call that didn't give FABULA_OK didn't. For a failed script, with its place and stack. */
FABULA_API const char* fabula_error(const FabulaVM* vm);

/* From now on `effect` hears only those of these names, such as `playSound` or `state`, and the rest cost nothing.
 * Null is all of them. It comes before fabula_record and fabula_attach. */
FABULA_API FabulaStatus fabula_want_effects(FabulaVM* vm, const char* const* names, size_t count);

/* ---- Errors in scripts ---- */

typedef struct FabulaPlace {
  const char* routine; /* Such as `Guard.Patrol.loop`. Texts here are empty where there is none. */
  const char* file;
  uint32_t line, column;
} FabulaPlace;

typedef struct FabulaFault {
  const char* message;
  const char* report;  /* With the place and the stack, as fabula_error would give it. */
  const char* subject; /* The name of the entity, REA row or script whose code it was. */
  FabulaEntity entity; /* If that is an entity or a row, and lives. */
  FabulaPlace place;
  const FabulaPlace* stack; /* Innermost first. */
  size_t depth;
} FabulaFault;

/* Returns true to end only the code that failed, and go on; false to stop the game. It may read the VM. */
typedef bool (*FabulaErrorHandler)(FabulaVM* vm, void* user, const FabulaFault* fault);
/* Without a handler, each error stops the game. */
FABULA_API FabulaStatus fabula_on_error(FabulaVM* vm, FabulaErrorHandler handler, void* user);

/* ---- Playing ----
 * Each of these runs scripts until all of them wait. Only fabula_advance and fabula_settle move time. */

/* Comes first, unless fabula_load does. */
FABULA_API FabulaStatus fabula_start(FabulaVM* vm);
FABULA_API FabulaStatus fabula_advance(FabulaVM* vm, int64_t duration);
/* As fabula_advance, but gives FABULA_PAUSED soon after so many steps; 0 is no limit. While it is paused the game can
 * be read, resumed or replaced by a load, and nothing else. The results are those of an advance that ran through. */
FABULA_API FabulaStatus fabula_advance_within(FabulaVM* vm, int64_t duration, uint64_t steps);
FABULA_API FabulaStatus fabula_resume(FabulaVM* vm, uint64_t steps);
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

/* The oldest entity of this name, or else the REA row. */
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

/* A tile map in the VM's own memory: row after row, with 1 for a solid tile and 0 for the rest. A null `name` means the
 * first. */
FABULA_API FabulaStatus fabula_get_tiles(FabulaVM* vm, const char* name, const uint8_t** solid, uint32_t* width,
                                         uint32_t* height);

/* All that there is to draw, also after a load: a record whose members docs/embedding.md lists, such as an adventure's
 * `room`, `things`, `lines` and `options`, a production's `sprites`, and `entities`. While `busy`, hold the player's
 * sentences back: `fabula verify` counts on it. */
FABULA_API FabulaStatus fabula_look(FabulaVM* vm, FabulaValue* view);
/* A tile map as a record of `name`, `width`, `height` and `rows`, or none. A null `name` means the first. A row is a
 * string with `#` for a solid tile, `>` for one that leads to another map, and `.` for the rest. */
FABULA_API FabulaStatus fabula_get_map(FabulaVM* vm, const char* name, FabulaValue* map);
/* A record's member, or a value of the kind none. Never null. */
FABULA_API const FabulaValue* fabula_member(const FabulaValue* record, const char* key);

/* ---- Entities by handle ----
 * A `type` is a class, which includes those that expand it, or an REA type. Where both have the name, it is the class.
 */

typedef enum FabulaMemberKind { FABULA_FIELD, FABULA_METHOD, FABULA_MESSAGE } FabulaMemberKind;

/* With a null `type`, a field is a global and a method is a routine; their entity is 0. A message needs no type, and is
 * without its `On`. It may come before the start. A member that a reload has taken away is refused where it is used. */
FABULA_API FabulaStatus fabula_look_up(FabulaVM* vm, FabulaMemberKind kind, const char* type, const char* name,
                                       FabulaMember* member);
FABULA_API FabulaStatus fabula_get(FabulaVM* vm, FabulaEntity entity, FabulaMember field, FabulaValue* value);
FABULA_API FabulaStatus fabula_set(FabulaVM* vm, FabulaEntity entity, FabulaMember field, const FabulaValue* value);
/* Calls the entity's own version of a method that doesn't wait. `result` may be null. */
FABULA_API FabulaStatus fabula_invoke(FabulaVM* vm, FabulaEntity entity, FabulaMember method, const FabulaValue* args,
                                      size_t count, FabulaValue* result);
FABULA_API FabulaStatus fabula_send_to(FabulaVM* vm, FabulaEntity entity, FabulaMember message, const FabulaValue* args,
                                       size_t count);

/* `fields` is a record, or null. They are set after the fields' own first values, and before the first `init` runs.
 * `entity` may be null. */
FABULA_API FabulaStatus fabula_spawn(FabulaVM* vm, const char* type, const FabulaValue* fields, FabulaEntity* entity);
/* In order, each with its `exit`. One that is gone already is passed over. */
FABULA_API FabulaStatus fabula_destroy(FabulaVM* vm, const FabulaEntity* entities, size_t count);
FABULA_API bool fabula_is_alive(const FabulaVM* vm, FabulaEntity entity);
/* As in traces: `Guard#7`. */
FABULA_API FabulaStatus fabula_get_name(FabulaVM* vm, FabulaEntity entity, FabulaValue* name);
/* The name of its own class or REA type. */
FABULA_API FabulaStatus fabula_get_type(FabulaVM* vm, FabulaEntity entity, FabulaValue* type);
/* Gives how many of the type live, and writes as many of them as there is room for, oldest first. */
FABULA_API FabulaStatus fabula_entities(FabulaVM* vm, const char* type, FabulaEntity* entities, size_t room,
                                        size_t* count);
/* A field of all the entities of the type that it was looked up in, in that order. A field that holds an entity or a
 * row has the kind FABULA_NAME, and their handles as its `integers`. An enum gives its members' numbers, and `state`
 * the indexes among fabula_describe's `states`, or -1: these two are ints that can't be written. */
FABULA_API FabulaStatus fabula_get_all(FabulaVM* vm, FabulaMember field, FabulaColumn* column);
/* The column has the kind and the count that fabula_get_all gives. */
FABULA_API FabulaStatus fabula_set_all(FabulaVM* vm, FabulaMember field, const FabulaColumn* column);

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
 * is taken. Either way fabula_error lists what doesn't fit. Loads and reloads start code that had failed afresh. */

/* A game that an error has stopped first finishes that instant without the code that failed, and stays stopped. */
FABULA_API FabulaStatus fabula_save(FabulaVM* vm, const void** bytes, size_t* size);
/* The old state's requests are cancelled and its native entities destroyed. Then the new state's are created, and its
 * lines, walks and latent calls asked for again, all as `resumed`. */
FABULA_API FabulaStatus fabula_load(FabulaVM* vm, const void* bytes, size_t size, bool anyway);
/* Carries the running state over to another build of the game. Handles, members and requests hold, and the host hears
 * only of what is lost or new. */
FABULA_API FabulaStatus fabula_reload(FabulaVM* vm, const FabulaModule* module, bool anyway);

/* ---- Memory ---- */

/* As realloc, with the old size; a `size` of 0 frees. Blocks are aligned to 8 bytes. Null fails the script. */
typedef void* (*FabulaAllocator)(void* user, void* block, size_t old_size, size_t size);
/* Before the start: the scripts' heap, which holds their texts, arrays, dictionaries and entities' fields, comes from
 * here. It is one block of at most `max_memory` bytes, with a second during a load or a reload. */
FABULA_API FabulaStatus fabula_set_allocator(FabulaVM* vm, FabulaAllocator allocator, void* user);
/* `used` is what counts towards `max_memory`, and `heap` the size of that block. Either may be null. */
FABULA_API FabulaStatus fabula_get_memory(FabulaVM* vm, uint64_t* used, uint64_t* heap);

/* ---- Profiles, records and the debugger ----
 * A runtime that was built with FABULA_DEBUGGING off refuses all of these. */

/* Nanoseconds since any moment. */
typedef int64_t (*FabulaClock)(void* user);
/* Starts a new profile, as a reload does too. A null clock ends it, and it can still be read. */
FABULA_API FabulaStatus fabula_profile(FabulaVM* vm, FabulaClock clock, void* user);

typedef enum FabulaProfileForm {
  FABULA_PROFILE_ROWS,      /* Records of `kind`, `name`, `file`, `line`, `calls`, and `own` and `total` in ns. */
  FABULA_PROFILE_TABLE,     /* A string, as `fabula profile` prints it. */
  FABULA_PROFILE_SPEEDSCOPE /* A string of JSON. */
} FabulaProfileForm;
FABULA_API FabulaStatus fabula_get_profile(FabulaVM* vm, FabulaProfileForm form, FabulaValue* profile);

/* Takes all the bytes, or returns false, which ends the record. Neither of these may use the VM. */
typedef bool (*FabulaWrite)(void* user, const void* bytes, size_t size);
/* Waits for the next byte, and gives it. Below 0 once the stream has ended. */
typedef int (*FabulaRead)(void* user);

/* Writes the game as it is now, and from here on each input and each answer of the host's, for `fabula debug --replay`.
 * After the start it begins with a reload of the same module, which starts failed code afresh; a game that has stopped
 * needs a reload first. A null `write` ends the record. */
FABULA_API FabulaStatus fabula_record(FabulaVM* vm, FabulaWrite write, void* user);
/* Likewise, to a stream whose other end is `fabula dap`. This call, the start, each advance, load and reload, and an
 * error that stops the game then wait for the debugger to let them return. A VM has one record or stream at a time. */
FABULA_API FabulaStatus fabula_attach(FabulaVM* vm, FabulaWrite write, FabulaRead read, void* user);
/* Whether a record or a stream is still going. */
FABULA_API bool fabula_is_recording(const FabulaVM* vm);

/* NOLINTEND */
#ifdef __cplusplus
}
#endif
#endif
