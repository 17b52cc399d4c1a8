// What JavaScript can't do with the C interface itself: it knows the layout of FabulaValue alone, and has no function
// pointers. So a configuration comes as a record, and every callback leaves through one import, with a value.

#include <cstddef>
#include <cstdint>

#include "vm/api/boundary.hpp"
#include "vm/api/labels.hpp"

extern "C" [[clang::import_module("fabula"), clang::import_name("tell")]] bool fabulaTell(FabulaVM* vm,
                                                                                          const char* news,
                                                                                          const FabulaValue* details);

namespace {

using namespace fabula;
using namespace fabula::api;

// src/values.ts counts on these.
static_assert(sizeof(FabulaValue) == 64 && offsetof(FabulaValue, integer) == 8 && offsetof(FabulaValue, real) == 16 &&
              offsetof(FabulaValue, point) == 24 && offsetof(FabulaValue, text) == 48 &&
              offsetof(FabulaValue, size) == 52 && offsetof(FabulaValue, items) == 56 &&
              offsetof(FabulaValue, key) == 60 && FABULA_RECORD == 8 && sizeof(FabulaError) == 1024);

constexpr char kCall[] = "call", kGet[] = "get", kSet[] = "set", kCreated[] = "created", kDestroyed[] = "destroyed";

bool tell(FabulaVM* vm, const char* news, const Value& details) {
  Loan loan;
  const FabulaValue lent = loan.lend(details, nullptr);
  return fabulaTell(vm, news, &lent);
}

Value millis(std::int64_t time) { return Value::ofReal(static_cast<double>(time) / 1000); }

Value detailsOf(FabulaVM* vm, const FabulaEffect& effect) {
  Value details = recordOf({{"t", millis(effect.time)},
                            {"effect", Value::ofString(effect.name)},
                            {"args", Value::ofList(copyIn(effect.args, effect.count, nullptr))}});
  const Value labels = labelsOf(vm, effect.name);
  for (std::size_t at = 0; at < labels.keys.size(); ++at) addMember(details, labels.keys[at], labels.items[at]);
  return details;
}

void onEffect(FabulaVM* vm, void*, const FabulaEffect* effect) { tell(vm, "effect", detailsOf(vm, *effect)); }

bool onOffer(FabulaVM* vm, void*, const FabulaOffer* offer) {
  Value details = detailsOf(vm, offer->effect), path = Value::ofList({});
  for (const FabulaPoint at : std::span(offer->path, offer->path_size))
    path.items.push_back(Value::ofPoint({at.x, at.y}));
  addMember(details, "request", Value::ofInt(asInt(offer->request)));
  addMember(details, "ms", millis(offer->duration));
  addMember(details, "path", path);
  addMember(details, "resumed", Value::ofBool(offer->resumed));
  return tell(vm, "offer", details);
}

void onCancel(FabulaVM* vm, void*, FabulaRequest request) { tell(vm, "cancel", Value::ofInt(asInt(request))); }

bool onError(FabulaVM* vm, void*, const FabulaFault* fault) {
  return tell(vm, "error",
              recordOf({{"subject", Value::ofString(fault->subject)},
                        {"message", Value::ofString(fault->message)},
                        {"report", Value::ofString(fault->report)}}));
}

/// A binding's `user` is its index among those of its kind.
template <const char* News>
void onNative(FabulaVM* vm, const FabulaCall* call) {
  const Value arguments = Value::ofList(copyIn(call->args, call->count, nullptr));
  FabulaValue self{};
  if (call->self != 0) fabula_get_field(vm, call->self, "Name", &self);
  tell(vm, News,
       recordOf({{"binding", Value::ofInt(reinterpret_cast<std::intptr_t>(call->user))},
                 {"self", copyIn(self, nullptr)},
                 {"args", arguments},
                 {"resumed", Value::ofBool(call->resumed)}}));
}

/// From a list of pairs, each a name and a signature.
template <class Make>
auto bindingsIn(const FabulaValue* config, const char* key, const Make& make) {
  const FabulaValue& list = *fabula_member(config, key);
  std::vector<decltype(make("", "", nullptr))> bindings;
  for (const FabulaValue& pair : std::span(list.items, list.size)) {
    bindings.push_back(make(pair.items[0].text, pair.items[1].text, reinterpret_cast<void*>(bindings.size())));
  }
  return bindings;
}

}  // namespace

extern "C" FABULA_API FabulaStatus fabula_web_vm_new(const FabulaModule* module, const FabulaValue* given,
                                                     FabulaVM** vm, FabulaError* error) {
  using Text = const char*;
  const auto functions = bindingsIn(given, "functions", [](Text name, Text signature, void* index) {
    return FabulaFunction{name, signature, onNative<kCall>, index};
  });
  const auto fields = bindingsIn(given, "fields", [](Text name, Text type, void* index) {
    return FabulaField{name, type, onNative<kGet>, onNative<kSet>, index};
  });
  const auto classes = bindingsIn(given, "classes", [](Text name, Text, void* index) {
    return FabulaClass{name, onNative<kCreated>, onNative<kDestroyed>, index};
  });
  const auto number = [&](Text key) { return static_cast<std::uint64_t>(fabula_member(given, key)->integer); };
  const FabulaConfig config{.seed = number("seed"),
                            .frame = asInt(number("frame")),
                            .max_steps = number("maxSteps"),
                            .max_memory = number("maxMemory"),
                            .effect = number("effects") != 0 ? onEffect : nullptr,
                            .take_over = number("offers") != 0 ? onOffer : nullptr,
                            .cancel = onCancel,
                            .functions = functions.data(),
                            .function_count = functions.size(),
                            .fields = fields.data(),
                            .field_count = fields.size(),
                            .classes = classes.data(),
                            .class_count = classes.size(),
                            .stand_in = number("standIn") != 0};
  const FabulaStatus status = fabula_vm_new(module, &config, vm, error);
  return status == FABULA_OK ? fabula_on_error(*vm, onError, nullptr) : status;
}

/// `x` is a column of reals, or with `y` of points. For other types both are null.
extern "C" FABULA_API FabulaStatus fabula_web_column(FabulaVM* vm, const char* type, const char* field,
                                                     std::size_t* count, const double** x, const double** y) {
  FabulaColumn column{};
  const FabulaStatus status = fabula_column(vm, type, field, &column);
  *count = column.count;
  *x = column.kind == FABULA_REAL ? column.reals : column.x;
  *y = column.y;
  return status;
}
