#include "cli/lsp/server.hpp"

#include <algorithm>
#include <list>

#include "cli/assist/rename.hpp"
#include "cli/console/version.hpp"
#include "cli/lsp/games.hpp"
#include "cli/lsp/question.hpp"
#include "cli/rpc/channel.hpp"
#include "compiler/project/libraries.hpp"

namespace fabula::lsp {
namespace {

using cli::memberOf;
using cli::textIn;

struct Method {
  /// How new the game's analysis must be.
  enum class Needs : u8 {
    Recent,   ///< It may lack the last few keystrokes, so that typing never waits for it.
    Current,  ///< It has every edit before the request.
    Reread,   ///< And what is on disk now, since the editor may not tell of changes there.
    AllGames,
  };
  std::string_view name;
  Json (*answer)(Question&);
  Needs needs = Needs::Current;
};

constexpr Method kMethods[] = {
    {"textDocument/completion", completion, Method::Needs::Recent},
    {"textDocument/signatureHelp", signatureHelp, Method::Needs::Recent},
    {"textDocument/hover", hover},
    {"textDocument/definition", definition},
    {"textDocument/references", references},
    {"textDocument/documentHighlight", documentHighlight},
    {"textDocument/documentSymbol", documentSymbol},
    {"textDocument/foldingRange", foldingRange},
    {"textDocument/semanticTokens/full", semanticTokens},
    {"textDocument/semanticTokens/range", semanticTokens},
    {"textDocument/codeAction", codeAction},
    {"textDocument/prepareRename", prepareRename},
    {"textDocument/rename", rename, Method::Needs::Reread},
    {"workspace/symbol", workspaceSymbols, Method::Needs::AllGames},
};

Json capabilities(const Client& client) {
  Json all{
      {"positionEncoding", client.encoding()},
      {"textDocumentSync", {{"openClose", true}, {"change", 2}, {"save", true}}},
      {"completionProvider", {{"triggerCharacters", Json::array({".", "\"", "("})}}},
      {"signatureHelpProvider", {{"triggerCharacters", Json::array({"(", ",", "["})}, {"retriggerCharacters", {" "}}}},
      {"semanticTokensProvider", {{"legend", semanticLegend()}, {"full", true}, {"range", true}}}};
  for (const std::string name : {"hover", "definition", "references", "documentHighlight", "documentSymbol",
                                 "workspaceSymbol", "foldingRange", "codeAction", "rename", "documentFormatting"}) {
    all[name + "Provider"] = true;
  }
  if (client.can("textDocument/rename/prepareSupport")) all["renameProvider"] = {{"prepareProvider", true}};
  all["workspace"]["workspaceFolders"] = {{"supported", true}, {"changeNotifications", true}};
  return all;
}

/// Edits take effect as they come. A request is bound to the game as it is then, and waits for that to be analysed.
class Server {
 public:
  explicit Server(cli::Console& console) : channel_(console.out) {}

  bool serve() {
    constexpr int kGlanceMilliseconds = 1;
    while (phase_ != Phase::Gone) {
      // All that has come is read before any of it is answered, since some may cancel or outdate the rest.
      int patience = games_.isBusy() ? kGlanceMilliseconds : cli::Channel::kForEver;
      for (std::optional<std::string> body; phase_ != Phase::Gone && (body = channel_.receive(patience)); patience = 0)
        take(cli::parseMessage(*body));
      if (channel_.isClosed()) break;
      work(false);
    }
    finishAll();
    return shutDown_;
  }

 private:
  enum class Phase : u8 { New, Serving, Gone };

  struct Request {
    Json id, parameters;
    const Method* method;
    std::string path;
    SourceSet typed;
    Editions editions;
  };

  void send(Json message) {
    message["jsonrpc"] = "2.0";
    channel_.send(cli::textOfMessage(message));
  }
  void notify(std::string_view method, Json parameters) {
    send({{"method", method}, {"params", std::move(parameters)}});
  }
  void fail(const Json& id, ErrorCode code, const std::string& why) {
    send({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", why}}}});
  }

  /// Answers with the result, if there is one yet, or with the error. Without an id, an error is only logged.
  void respond(const Json* id, const std::function<std::optional<Json>()>& result) {
    const auto report = [&](ErrorCode code, const char* why) {
      id != nullptr ? fail(*id, code, why) : notify("window/logMessage", {{"type", 1}, {"message", why}});
    };
    std::optional<Json> made;
    try {
      made = result();
    } catch (const RequestError& error) {
      report(error.code, error.what());
    } catch (const assist::RenameRefused& error) {
      report(ErrorCode::RequestFailed, error.what());
    } catch (const Json::exception& error) {
      report(ErrorCode::InvalidParams, error.what());
    } catch (const std::invalid_argument& error) {
      report(ErrorCode::InvalidParams, error.what());
    } catch (const std::exception& error) {
      report(ErrorCode::InternalError, error.what());
    }
    if (made && id != nullptr) send({{"id", *id}, {"result", std::move(*made)}});
  }

  void take(const Json& message) {
    if (message.is_discarded()) return fail(nullptr, ErrorCode::ParseError, "this message isn't JSON");
    const Json &method = memberOf(message, "method"), &id = memberOf(message, "id"),
               &parameters = memberOf(message, "params");
    if (!method.is_string()) {
      if (!message.contains("result") && !message.contains("error"))
        fail(id, ErrorCode::InvalidRequest, "this message has no method");
      return;
    }
    const bool asks = message.contains("id");
    respond(asks ? &id : nullptr, [&]() -> std::optional<Json> {
      if (asks) return takeRequest(method.get<std::string>(), id, parameters);
      takeNotification(method.get<std::string>(), parameters);
      return std::nullopt;
    });
  }

  std::string uriIn(const Json& parameters) const { return parameters.at("textDocument").at("uri").get<std::string>(); }

  std::optional<Json> takeRequest(const std::string& name, const Json& id, const Json& parameters) {
    if (shutDown_) throw RequestError(ErrorCode::InvalidRequest, "the server has been shut down");
    if (name == "initialize") return initialize(parameters);
    if (phase_ == Phase::New) throw RequestError(ErrorCode::ServerNotInitialized, "'initialize' comes first");
    if (name == "shutdown") {
      finishAll();
      shutDown_ = true;
      return Json();
    }
    if (name == "fabula/library") return libraryText(uriIn(parameters));
    if (name == "fabula/game") return Json(client_.uriOf(games_.rootOf(client_.pathOf(uriIn(parameters)))));
    if (name == "textDocument/formatting") {
      const std::string path = client_.pathOf(uriIn(parameters));
      return games_.textOf(path) ? formatting(client_, path, *games_.textOf(path)) : Json();
    }
    const Method* method = std::ranges::find(kMethods, name, &Method::name);
    if (method == std::end(kMethods))
      throw RequestError(ErrorCode::MethodNotFound, "there is no method '" + name + "'");
    Request request{id, parameters, method};
    bind(request);
    requests_.push_back(std::move(request));
    return std::nullopt;
  }

  void bind(Request& request) {
    const Method::Needs needs = request.method->needs;
    if (needs == Method::Needs::AllGames) {
      for (const std::string& root : games_.roots()) request.editions.push_back(games_.current(root));
      return;
    }
    request.path = client_.pathOf(uriIn(request.parameters));
    if (needs == Method::Needs::Reread) games_.refresh();
    const std::shared_ptr<const std::string> text = games_.textOf(request.path);
    if (needs == Method::Needs::Recent && text) {
      Diagnostics ignored;
      const std::string_view typed = request.typed[request.typed.add(request.path, *text, ignored)].text();
      const u32 offset = client_.offsetOf(typed, memberOf(request.parameters, "position"));
      const std::shared_ptr<Edition> recent = games_.recent(request.path);
      if (recent && assist::Spot{*recent->snapshot, recent->snapshot->find(request.path), typed, offset}.isNear())
        return request.editions.push_back(recent);
    }
    request.editions.push_back(games_.current(games_.rootOf(request.path)));
  }

  static Json libraryText(const std::string& uri) {
    for (const LibraryFile& file : libraryFiles()) {
      if (uri == std::string(kLibraryScheme).append(file.library).append("/").append(file.name)) return file.text;
    }
    return nullptr;
  }

  Json initialize(const Json& parameters) {
    if (phase_ != Phase::New) throw RequestError(ErrorCode::InvalidRequest, "the server has been initialized already");
    client_.agree(parameters);
    for (const Json& folder : memberOf(parameters, "workspaceFolders"))
      games_.workspace.push_back(client_.adopt(textIn(folder, "uri")));
    if (const std::string root = textIn(parameters, "rootUri"); games_.workspace.empty() && !root.empty())
      games_.workspace.push_back(client_.adopt(root));
    phase_ = Phase::Serving;
    return {{"capabilities", capabilities(client_)}, {"serverInfo", {{"name", "fabula"}, {"version", cli::version()}}}};
  }

  void takeNotification(const std::string& name, const Json& parameters) {
    if (name == "exit") phase_ = Phase::Gone;
    if (phase_ != Phase::Serving || shutDown_) return;
    const Json& document = memberOf(parameters, "textDocument");
    if (name == "$/cancelRequest") {
      cancel(memberOf(parameters, "id"));
    } else if (name == "initialized") {
      watchFiles();
    } else if (name == "textDocument/didOpen") {
      const std::string path = client_.adopt(uriIn(parameters), textIn(document, "languageId"));
      games_.open(path, textIn(document, "text"), versionOf(document));
    } else if (name == "textDocument/didChange") {
      change(client_.pathOf(uriIn(parameters)), versionOf(document), parameters.at("contentChanges"));
    } else if (name == "textDocument/didClose") {
      games_.close(client_.pathOf(uriIn(parameters)));
    } else if (name == "textDocument/didSave" || name == "workspace/didChangeWatchedFiles") {
      games_.refresh();
    } else if (name == "workspace/didChangeWorkspaceFolders") {
      for (const Json& folder : memberOf(parameters.at("event"), "removed"))
        std::erase(games_.workspace, client_.pathOf(textIn(folder, "uri")));
      for (const Json& folder : memberOf(parameters.at("event"), "added"))
        games_.workspace.push_back(client_.adopt(textIn(folder, "uri")));
      games_.refresh();
    }
  }

  static i64 versionOf(const Json& document) {
    const Json& version = memberOf(document, "version");
    return version.is_number_integer() ? version.get<i64>() : 0;
  }

  void watchFiles() {
    if (!client_.can("workspace/didChangeWatchedFiles/dynamicRegistration")) return;
    Json registration{{"id", "files"}, {"method", "workspace/didChangeWatchedFiles"}};
    registration["registerOptions"]["watchers"].emplace_back()["globPattern"] =
        "**/*.{adv,carl,scriptarin,rea,play,json,po,map,tmj,tmx,tsj,tsx}";
    send({{"id", "watch"},
          {"method", "client/registerCapability"},
          {"params", {{"registrations", Json::array({registration})}}}});
  }

  void cancel(const Json& id) {
    if (std::erase_if(requests_, [&](const Request& request) { return request.id == id; }) > 0)
      fail(id, ErrorCode::RequestCancelled, "the request has been cancelled");
  }

  void change(const std::string& path, i64 version, const Json& changes) {
    if (!games_.textOf(path)) return;
    std::string text = *games_.textOf(path);
    for (const Json& each : changes) {
      const Json& range = memberOf(each, "range");
      const std::size_t begin = range.is_null() ? 0 : client_.offsetOf(text, memberOf(range, "start"));
      const std::size_t end = range.is_null() ? text.size() : client_.offsetOf(text, memberOf(range, "end"));
      text.replace(std::min(begin, end), std::max(begin, end) - std::min(begin, end), textIn(each, "text"));
    }
    games_.change(path, std::move(text), version);
  }

  void finishAll() {
    do {
      work(true);
    } while (games_.isBusy());
  }

  /// Answers what can be answered, and sets the next steps going.
  void work(bool waits) {
    const std::shared_ptr<Edition> checked = games_.finishChecking(waits), indexed = games_.finishIndexing(waits);
    Editions wanted;
    for (auto request = requests_.begin(); request != requests_.end();) {
      if (!std::ranges::all_of(request->editions, &Edition::isDone)) {
        wanted.insert(wanted.end(), request->editions.begin(), request->editions.end());
        ++request;
        continue;
      }
      respond(&request->id, [&] { return answer(*request); });
      request = requests_.erase(request);
    }
    games_.startChecking(wanted);
    if (!shutDown_) {
      withdrawClosedGames();
      if (indexed) publish(*indexed);
      if (checked) publish(*checked);
    }
    // Only now, since it changes what has just been read.
    games_.startIndexing(wanted);
    games_.tidy();
  }

  Json answer(Request& request) {
    Json all = Json::array();
    for (const std::shared_ptr<Edition>& edition : request.editions) {
      if (edition->stage == Edition::Stage::Failed) throw RequestError(ErrorCode::InternalError, edition->failure);
      const assist::Snapshot& game = *edition->snapshot;
      const SourceId file = game.find(request.path);
      const bool everywhere = request.method->needs == Method::Needs::AllGames;
      if (!file && !everywhere) return nullptr;
      Diagnostics ignored;
      if (request.method->needs == Method::Needs::Recent && request.typed.size() == 0)
        request.typed.add(request.path, std::string(game.sources()[file].text()), ignored);
      std::string notice;
      Question question{client_, request.parameters, game, file, request.typed, completer_, notice};
      Json result = request.method->answer(question);
      if (!notice.empty()) notify("window/showMessage", {{"type", 3}, {"message", notice}});
      if (!everywhere) return result;
      for (Json& each : result) all.push_back(std::move(each));
    }
    return all;
  }

  static bool isDue(const std::string& path, const Edition& edition) {
    return (assist::roleOf(path) == assist::Role::Play) == (edition.stage == Edition::Stage::Indexed);
  }

  /// By real path. An open file has a list even if it is empty.
  std::map<std::string, Json> diagnosticsOf(const Edition& edition) {
    const assist::Snapshot& game = *edition.snapshot;
    std::map<std::string, Json> lists;
    for (const auto& [path, version] : edition.versions) {
      if (isDue(path, edition)) lists[path] = Json::array();
    }
    const Json nothing;
    std::string notice;
    const SourceId home = game.manifest                  ? game.manifest
                          : game.project.scripts.empty() ? SourceId()
                                                         : game.project.scripts[0];
    Question question{client_, nothing, game, home, game.sources(), completer_, notice};
    for (const Diagnostic& each : game.diagnostics.all()) {
      const SourceId file = each.span ? each.span.file : home;
      if (!file || game.isLibrary(file)) continue;
      const std::string& path = game.pathOf(file);
      // A file that two games share shows the diagnostics of the one in which it is open.
      if (isDue(path, edition) && (!edition.open.contains(path) || edition.versions.contains(path)))
        lists[path].push_back(diagnosticOf(question, each));
    }
    return lists;
  }

  void show(const std::string& path, const Json& list, const Edition* edition = nullptr) {
    Json parameters{{"uri", client_.uriOf(path)}, {"diagnostics", list}};
    if (edition != nullptr && edition->versions.contains(path)) parameters["version"] = edition->versions.at(path);
    notify("textDocument/publishDiagnostics", std::move(parameters));
  }

  void withdrawClosedGames() {
    const std::vector<std::string> roots = games_.roots();
    std::erase_if(shown_, [&](const auto& each) {
      const bool gone = std::ranges::count(roots, each.second.root) == 0;
      if (gone) show(each.first, Json::array());
      return gone;
    });
  }

  /// The diagnostics of plays once it is indexed, and all others once it is checked.
  void publish(const Edition& edition) {
    if (edition.stage == Edition::Stage::Failed)
      return notify("window/logMessage", {{"type", 1}, {"message", edition.failure}});
    if (!games_.isLatest(edition)) return;
    std::map<std::string, Json> lists = diagnosticsOf(edition);
    for (const auto& [path, old] : shown_) {
      if (old.root == edition.root && isDue(path, edition)) lists.try_emplace(path, Json::array());
    }
    for (auto& [path, list] : lists) {
      if (edition.versions.contains(path) || !shown_.contains(path) || shown_[path].list != list)
        show(path, list, &edition);
      shown_[path] = {edition.root, std::move(list)};
      if (shown_[path].list.empty()) shown_.erase(path);
    }
  }

  struct Shown {
    std::string root;
    Json list;
  };

  cli::Channel channel_;
  Client client_;
  Games games_;
  assist::Completer completer_;
  std::list<Request> requests_;
  std::map<std::string, Shown> shown_;  ///< The files that have diagnostics.
  Phase phase_ = Phase::New;
  bool shutDown_ = false;
};

}  // namespace
}  // namespace fabula::lsp

bool fabula::cli::serveLanguage(Console& console) { return lsp::Server(console).serve(); }
