#include "cli/serve/server.hpp"

#include <fmt/core.h>

#include <array>
#include <fabula/fabula.hpp>
#include <list>

#include "cli/console/quantities.hpp"
#include "cli/serve/request.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/names.hpp"
#include "vm/api/boundary.hpp"
#include "vm/api/labels.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::cli {
namespace {

using Reply = std::optional<Value>;

/// Indexed by FabulaStatus.
constexpr std::array kStatusNames{"ok",       "quit",      "failed", "refused", "misuse",
                                  "bad-data", "no-memory", "paused", "aborted"};

constexpr std::string_view kCall = "call", kGet = "get", kSet = "set", kCreated = "created", kDestroyed = "destroyed";

Value listOf(const FabulaValue* values, std::size_t count) {
  return Value::ofList(api::copyIn(values, count, nullptr));
}

std::span<const FabulaValue> itemsOf(const FabulaValue& record, const char* key) {
  return {fabula_member(&record, key)->items, fabula_member(&record, key)->size};
}

Value resumedIf(bool resumed, Value more = {}) {
  if (resumed) api::addMember(more, "resumed", Value::ofBool(true));
  return more;
}

/// Turns requests into calls of the C interface, and its callbacks into lines. An operation gives its reply's value,
/// or nothing, and throws what goes wrong.
class Server {
 public:
  Server(const ServeSetup& setup, Console& console)
      : setup_(setup), out_(console.out), files_(console.files), module_(setup.build()) {}
  Server(const Server&) = delete;
  ~Server() { closing_ = true; }

  /// False at the end of the input.
  bool answerNext() {
    out_.flush();
    std::optional<std::string> line = setup_.nextLine();
    if (!line) return false;
    if (line->find_first_not_of(" \t\r") == std::string::npos) return true;
    Value id;
    Reply reply;
    FabulaStatus status = FABULA_OK;
    try {
      Request request(std::move(*line));
      id = request.id();
      reply = perform(request);
    } catch (const embed::Error& error) {
      status = error.status();
      reply = Value::ofString(error.what());
    } catch (const api::Problem& problem) {
      status = problem.status;
      reply = Value::ofString(problem.what());
    }
    Value answer = api::recordOf({{"id", id}, {"status", Value::ofString(kStatusNames[status])}, {"t", now()}});
    if (reply) api::addMember(answer, status == FABULA_OK ? "value" : "error", std::move(*reply));
    out_.line(toJson(answer));
    return true;
  }

 private:
  struct Native {
    Server* server;
    std::string kind, name, signature;
  };
  struct Operation {
    std::string_view name, keys;
    Reply (*perform)(Server&, Request&);
  };
  static std::span<const Operation> operations();

  Reply perform(Request& request) {
    const std::string name = request.text("op");
    NearestName nearest(name);
    for (const Operation& operation : operations()) {
      nearest.consider(operation.name);
      if (operation.name != name) continue;
      request.allowOnly(operation.keys);
      return operation.perform(*this, request);
    }
    api::misuse(fmt::format("there is no operation '{}'{}", name, nearest.question("; ")));
  }

  FabulaVM* vm() const {
    if (!vm_) api::misuse("the game hasn't been started or loaded");
    return *vm_;
  }

  Reply check(FabulaStatus status) const {
    if (status != FABULA_OK) throw api::Problem(status, fabula_error(vm()));
    return {};
  }

  /// For a call that fills in a value.
  template <class Call, class... Arguments>
  Reply read(Call call, Arguments... arguments) const {
    FabulaValue value{};
    check(call(vm(), arguments..., &value));
    return api::copyIn(value, nullptr);
  }

  FabulaEntity entityIn(const Request& request) const {
    FabulaEntity entity = 0;
    check(fabula_find(vm(), request.text("entity").c_str(), &entity));
    return entity;
  }

  FabulaValue describe() const {
    FabulaValue description{};
    if (fabula_describe(module_, &description) != FABULA_OK) throw std::bad_alloc();
    return description;
  }

  /// What is left unbound gets a stand-in, so a misspelt name would go unnoticed.
  void requireDeclared(const Native& native) const {
    std::vector<std::string> names;
    for (const FabulaValue& each : itemsOf(describe(), "natives")) {
      if (native.kind == fabula_member(&each, "kind")->text) names.emplace_back(fabula_member(&each, "name")->text);
    }
    if (std::ranges::count(names, native.name) != 0) return;
    api::refuse(fmt::format("the game has no native {} '{}'{}", native.kind, native.name,
                            NearestName(native.name).among(names).question("; ")));
  }

  /// The VM takes the binding whose signature fits, so a mistaken one can be followed by the right one.
  Reply bind(const Request& request) {
    if (vm_) api::misuse("bindings come before the start");
    Native native{this, request.has("kind") ? request.text("kind") : "function", request.text("name")};
    if (native.kind != "function" && native.kind != "field" && native.kind != "class") {
      api::misuse("'kind' must be function, field or class");
    }
    if (native.kind != "class") native.signature = request.text("signature");
    requireDeclared(native);
    natives_.push_front(std::move(native));
    return {};
  }

  Reply take(const Request& request) {
    const bool lines = request.flag("lines"), walks = request.flag("walks");
    takesLines_ = lines;
    takesWalks_ = walks;
    return {};
  }

  FabulaVM* open() {
    if (vm_) return *vm_;
    std::vector<FabulaFunction> functions;
    std::vector<FabulaField> fields;
    std::vector<FabulaClass> classes;
    for (Native& native : natives_) {
      const char *name = native.name.c_str(), *signature = native.signature.c_str();
      if (native.kind == "function") functions.push_back({name, signature, ask<kCall>, &native});
      if (native.kind == "field") fields.push_back({name, signature, ask<kGet>, tell<kSet>, &native});
      if (native.kind == "class") classes.push_back({name, tell<kCreated>, tell<kDestroyed>, &native});
    }
    FabulaConfig config = setup_.config;
    config.user = this;
    config.effect = onEffect;
    config.take_over = onOffer;
    config.cancel = onCancel;
    config.functions = functions.data();
    config.function_count = functions.size();
    config.fields = fields.data();
    config.field_count = fields.size();
    config.classes = classes.data();
    config.class_count = classes.size();
    config.stand_in = true;
    vm_.emplace(module_, config);
    if (setup_.keepsGoing) check(fabula_on_error(*vm_, onError, this));
    if (!language_.empty()) check(fabula_set_language(*vm_, language_.c_str()));
    return *vm_;
  }

  /// Before the start it is only noted, since bindings may still come.
  Reply setLanguage(const std::string& tag) {
    if (vm_) return check(fabula_set_language(*vm_, tag.c_str()));
    if (!languageTag(tag)) api::refuse(whyNoLanguageTag(tag));
    language_ = tag;
    return {};
  }

  template <const std::string_view& Event>
  static void tell(FabulaVM* vm, const FabulaCall* call) {
    const auto& native = *static_cast<Native*>(call->user);
    FabulaValue self{};
    if (call->self != 0) fabula_get_field(vm, call->self, "Name", &self);
    native.server->event({{Event, Value::ofString(native.name)},
                          {"self", api::copyIn(self, nullptr)},
                          {"args", listOf(call->args, call->count)}},
                         resumedIf(call->resumed));
  }

  /// The script stands still while requests are answered, up to the one that ends its call.
  template <const std::string_view& Event>
  static void ask(FabulaVM* vm, const FabulaCall* call) {
    tell<Event>(vm, call);
    Server& server = *static_cast<Native*>(call->user)->server;
    for (server.asking_ = true; server.asking_;) {
      if (!server.answerNext()) server.endCall(fabula_fail(vm, "the input ended during a call to the host"));
    }
  }

  Reply endCall(FabulaStatus status) {
    if (status != FABULA_MISUSE) asking_ = false;
    return check(status);
  }

  static void onEffect(FabulaVM* vm, void* user, const FabulaEffect* effect) {
    static_cast<Server*>(user)->event(
        {{"effect", Value::ofString(effect->name)}, {"args", listOf(effect->args, effect->count)}},
        api::labelsOf(vm, effect->name));
  }

  static bool onOffer(FabulaVM* vm, void* user, const FabulaOffer* offer) {
    Server& server = *static_cast<Server*>(user);
    if (!(std::string_view(offer->effect.name) == "sayLine" ? server.takesLines_ : server.takesWalks_)) return false;
    Value path = Value::ofList({});
    for (const FabulaPoint at : std::span(offer->path, offer->path_size))
      path.items.push_back(Value::ofPoint({at.x, at.y}));
    server.event({{"taken", Value::ofString(offer->effect.name)},
                  {"request", Value::ofInt(asInt(offer->request))},
                  {"args", listOf(offer->effect.args, offer->effect.count)},
                  {"ms", millisOf(offer->duration)},
                  {"path", path}},
                 resumedIf(offer->resumed, api::labelsOf(vm, offer->effect.name)));
    return true;
  }

  static void onCancel(FabulaVM*, void* user, FabulaRequest request) {
    static_cast<Server*>(user)->event({{"cancelled", Value::ofInt(asInt(request))}});
  }

  static bool onError(FabulaVM*, void* user, const FabulaFault* fault) {
    static_cast<Server*>(user)->event({{"failed", Value::ofString(fault->subject)},
                                       {"message", Value::ofString(fault->message)},
                                       {"report", Value::ofString(fault->report)}});
    return true;
  }

  Value nameOf(FabulaEntity entity) const {
    FabulaValue name{};
    const bool lives = fabula_is_alive(vm(), entity);
    if (lives) check(fabula_get_name(vm(), entity, &name));
    return api::copyIn(name, nullptr);
  }

  Reply call(Request& request) const {
    const std::string name = request.text("name");
    const FabulaValue args = request.list("args");
    if (!request.has("entity")) return read(fabula_call, name.c_str(), args.items, args.size);
    const FabulaEntity entity = entityIn(request);
    FabulaMember method = 0;
    check(
        fabula_look_up(vm(), FABULA_METHOD, read(fabula_get_type, entity).value().text.c_str(), name.c_str(), &method));
    return read(fabula_invoke, entity, method, args.items, args.size);
  }

  Reply spawn(Request& request) const {
    const FabulaValue fields = request.value("fields");
    FabulaEntity made = 0;
    check(fabula_spawn(vm(), request.text("type").c_str(), &fields, &made));
    return nameOf(made);
  }

  Reply names(const Request& request) const {
    const std::string type = request.text("type");
    size_t count = 0;
    check(fabula_entities(vm(), type.c_str(), nullptr, 0, &count));
    std::vector<FabulaEntity> all(count);
    check(fabula_entities(vm(), type.c_str(), all.data(), all.size(), &count));
    Value list = Value::ofList({});
    for (const FabulaEntity entity : all) list.items.push_back(nameOf(entity));
    return list;
  }

  Value now() const { return millisOf(vm_ ? fabula_now(*vm_) : 0); }

  void event(std::initializer_list<std::pair<std::string_view, Value>> members, const Value& more = {}) {
    Value line = api::recordOf({{"t", now()}});
    for (const auto& [key, value] : members) api::addMember(line, key, value);
    for (std::size_t at = 0; at < more.keys.size(); ++at) api::addMember(line, more.keys[at], more.items[at]);
    if (!closing_) out_.line(toJson(line));
  }

  Reply save(const Request& request) const {
    const std::string path = request.text("file");
    const void* bytes = nullptr;
    size_t size = 0;
    check(fabula_save(vm(), &bytes, &size));
    try {
      files_.write(path, FileKind::Save, {static_cast<const char*>(bytes), size});
    } catch (const WriteError& error) {
      api::refuse(error.what());
    }
    return {};
  }

  /// A load's value lists what was dropped.
  Reply loaded(FabulaStatus status) const {
    check(status);
    return *fabula_error(vm()) == '\0' ? Reply() : Value::ofString(fabula_error(vm()));
  }

  Reply load(const Request& request) {
    constexpr u64 kLargestSave = u64{2} << 30;
    std::string failure;
    const std::optional<std::string> bytes = readFile(request.text("file"), failure, kLargestSave);
    if (!bytes) api::refuse(failure);
    const bool anyway = request.flag("anyway");
    return loaded(fabula_load(open(), bytes->data(), bytes->size(), anyway));
  }

  Reply reload(const Request& request) {
    try {
      embed::Module built(setup_.build());
      const FabulaStatus status = fabula_reload(vm(), built, request.flag("anyway"));
      if (status != FABULA_REFUSED) module_ = std::move(built);
      return loaded(status);
    } catch (const CommandError& error) {
      api::refuse(*error.what() != '\0' ? error.what() : "the game doesn't compile: see standard error");
    }
  }

  Reply column(const Request& request) const {
    const std::string type = request.text("type"), field = request.text("field");
    FabulaColumn column{};
    check(fabula_column(vm(), type.c_str(), field.c_str(), &column));
    Value cells = Value::ofList({});
    for (size_t row = 0; row < column.count; ++row)
      cells.items.push_back(read(fabula_get_cell, type.c_str(), field.c_str(), row).value());
    return cells;
  }

  const ServeSetup& setup_;
  Output& out_;
  Destinations& files_;
  embed::Module module_;
  std::string language_ = setup_.language;
  std::list<Native> natives_;
  bool takesLines_ = false, takesWalks_ = false, asking_ = false, closing_ = false;
  std::optional<embed::VM> vm_;
};

std::span<const Server::Operation> Server::operations() {
  using S = Server;
  using R = Request;
  static constexpr auto kOperations = std::to_array<Operation>({
      {"bind", "kind name signature", [](S& s, R& r) { return s.bind(r); }},
      {"take", "lines walks", [](S& s, R& r) { return s.take(r); }},
      {"language", "tag", [](S& s, R& r) { return s.setLanguage(r.text("tag")); }},
      {"start", "", [](S& s, R&) { return s.check(fabula_start(s.open())); }},
      {"advance", "ms", [](S& s, R& r) { return s.check(fabula_advance(s.vm(), r.duration("ms"))); }},
      {"settle", "", [](S& s, R&) { return s.check(fabula_settle(s.vm())); }},
      {"sentence", "verb first second",
       [](S& s, R& r) {
         return s.check(fabula_sentence(s.vm(), r.text("verb").c_str(), r.has("first") ? r.text("first").c_str() : nullptr,
                                        r.has("second") ? r.text("second").c_str() : nullptr));
       }},
      {"click", "name", [](S& s, R& r) { return s.check(fabula_click(s.vm(), r.text("name").c_str())); }},
      {"key", "name", [](S& s, R& r) { return s.check(fabula_key(s.vm(), r.text("name").c_str())); }},
      {"walk", "x y", [](S& s, R& r) {
         const double x = r.number("x");
         return s.check(fabula_walk(s.vm(), x, r.number("y"))); }},
      {"answer", "value", [](S& s, R& r) { return s.check(fabula_answer(s.vm(), r.value("value"))); }},
      {"fire", "name", [](S& s, R& r) { return s.check(fabula_fire(s.vm(), r.text("name").c_str())); }},
      {"send", "target name args",
       [](S& s, R& r) {
         const FabulaValue args = r.list("args");
         return s.check(fabula_send(s.vm(), r.text("target").c_str(), r.text("name").c_str(), args.items, args.size));
       }},
      {"call", "entity name args", [](S& s, R& r) { return s.call(r); }},
      {"spawn", "type fields", [](S& s, R& r) { return s.spawn(r); }},
      {"destroy", "entity", [](S& s, R& r) {
         const FabulaEntity entity = s.entityIn(r);
         return s.check(fabula_destroy(s.vm(), &entity, 1));
       }},
      {"entities", "type", [](S& s, R& r) { return s.names(r); }},
      {"describe", "", [](S& s, R&) { return Reply(api::copyIn(s.describe(), nullptr)); }},
      {"finish", "request value",
       [](S& s, R& r) {
         const FabulaValue value = r.value("value");
         return s.check(fabula_finish(s.vm(), r.count("request"), &value));
       }},
      {"return", "value", [](S& s, R& r) { return s.endCall(fabula_return(s.vm(), r.value("value"))); }},
      {"fail", "message", [](S& s, R& r) { return s.endCall(fabula_fail(s.vm(), r.text("message").c_str())); }},
      {"defer", "",
       [](S& s, R&) {
         FabulaRequest request = 0;
         s.endCall(fabula_defer(s.vm(), &request));
         return Reply(Value::ofInt(asInt(request)));
       }},
      {"get", "entity name",
       [](S& s, R& r) {
         const std::string name = r.text("name");
         return r.has("entity") ? s.read(fabula_get_field, s.entityIn(r), name.c_str())
                                : s.read(fabula_get_global, name.c_str());
       }},
      {"set", "entity name value",
       [](S& s, R& r) {
         const std::string name = r.text("name");
         const FabulaValue value = r.value("value");
         if (!r.has("value")) api::misuse("'set' needs a 'value'");
         return s.check(r.has("entity") ? fabula_set_field(s.vm(), s.entityIn(r), name.c_str(), value)
                                        : fabula_set_global(s.vm(), name.c_str(), value));
       }},
      {"column", "type field", [](S& s, R& r) { return s.column(r); }},
      {"names", "type", [](S& s, R& r) { return s.read(fabula_get_names, r.text("type").c_str()); }},
      {"set-cell", "type field row value",
       [](S& s, R& r) {
         if (!r.has("value")) api::misuse("'set-cell' needs a 'value'");
         return s.check(fabula_set_cell(s.vm(), r.text("type").c_str(), r.text("field").c_str(), r.count("row"),
                                        r.value("value")));
       }},
      {"add-row", "type name fields",
       [](S& s, R& r) {
         const std::string name = r.has("name") ? r.text("name") : "";
         return s.check(fabula_add_row(s.vm(), r.text("type").c_str(), name.c_str(), r.value("fields")));
       }},
      {"look", "", [](S& s, R&) { return s.read(fabula_look); }},
      {"save", "file", [](S& s, R& r) { return s.save(r); }},
      {"load", "file anyway", [](S& s, R& r) { return s.load(r); }},
      {"reload", "anyway", [](S& s, R& r) { return s.reload(r); }},
  });
  return kOperations;
}

}  // namespace

void serve(const ServeSetup& setup, Console& console) {
  Server server(setup, console);
  while (server.answerNext()) {
  }
}

}  // namespace fabula::cli
