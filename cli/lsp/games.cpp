#include "cli/lsp/games.hpp"

#include <algorithm>

namespace fabula::lsp {

void Games::open(const std::string& path, std::string text, i64 version) {
  texts_[path] = std::make_shared<const std::string>(std::move(text));
  documents_.erase(path);
  documents_.emplace(path, Document{rootOf(path), version});
  outdate(path);
  forgetUnusedGames();
  if (assist::roleOf(path) == assist::Role::Manifest) refresh();
}

void Games::change(const std::string& path, std::string text, i64 version) {
  texts_[path] = std::make_shared<const std::string>(std::move(text));
  documents_.at(path).version = version;
  assist::roleOf(path) == assist::Role::Manifest ? refresh() : outdate(path);
}

void Games::close(const std::string& path) {
  if (!documents_.contains(path)) return;
  outdate(path);
  texts_.erase(path);
  documents_.erase(path);
  forgetUnusedGames();
}

void Games::outdate(const std::string& path) {
  games_[documents_.at(path).root].current = nullptr;
  for (auto& [root, game] : games_) {
    if (!game.analysed || game.analysed->snapshot->find(path)) game.current = nullptr;
  }
}

void Games::refresh() {
  std::map<std::string, Document> known = std::exchange(documents_, {});
  for (auto& [path, document] : known) games_.try_emplace(document.root = rootOf(path));
  documents_ = std::move(known);
  forgetUnusedGames();
  for (auto& [root, game] : games_) {
    game.current = nullptr;
    game.soundFrom = editions_ + 1;
  }
}

void Games::forgetUnusedGames() {
  std::erase_if(games_, [&](const auto& game) {
    return std::ranges::none_of(documents_, [&](const auto& document) { return document.second.root == game.first; });
  });
}

std::shared_ptr<const std::string> Games::textOf(const std::string& path) const {
  const auto found = texts_.find(path);
  return found != texts_.end() ? found->second : nullptr;
}

std::vector<std::string> Games::roots() const {
  std::vector<std::string> all;
  for (const auto& [root, game] : games_) all.push_back(root);
  return all;
}

std::string Games::rootOf(const std::string& path) const {
  if (const auto known = documents_.find(path); known != documents_.end()) return known->second.root;
  // A manifest may list scripts outside its own folder.
  for (const auto& [root, game] : games_) {
    if (!path.starts_with(root) && game.analysed && game.analysed->snapshot->find(path)) return root;
  }
  return assist::rootOf(path, workspace, texts_);
}

std::shared_ptr<Edition> Games::current(const std::string& root) {
  const auto game = games_.find(root);
  if (game != games_.end() && game->second.current) return game->second.current;
  auto edition = std::make_shared<Edition>(Edition{root, texts_, {}, ++editions_});
  for (const auto& [path, document] : documents_) {
    if (document.root == root) edition->versions[path] = document.version;
  }
  if (game != games_.end()) game->second.current = edition;
  return edition;
}

std::shared_ptr<Edition> Games::recent(const std::string& path) const {
  if (!documents_.contains(path)) return nullptr;
  const Game& game = games_.at(documents_.at(path).root);
  if (!game.analysed || game.analysed->number < game.soundFrom || !game.analysed->snapshot->find(path)) return nullptr;
  assist::OpenTexts then = game.analysed->open;
  then[path] = texts_.at(path);
  return then == texts_ ? game.analysed : nullptr;
}

bool Games::isLatest(const Edition& edition) const {
  return games_.contains(edition.root) && games_.at(edition.root).analysed.get() == &edition;
}

void Games::startWork(std::shared_ptr<Edition> wanted) {
  if (working_) return;
  for (auto game = games_.begin(); !wanted && game != games_.end(); ++game) {
    if (!current(game->first)->done) wanted = game->second.current;
  }
  if (!wanted) return;
  working_ = std::move(wanted);
  work_ = std::async(std::launch::async, [root = working_->root, open = working_->open] {
    return std::make_unique<const assist::Snapshot>(root, open);
  });
}

std::shared_ptr<Edition> Games::finishWork(bool waits) {
  if (!working_ || (!waits && work_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)) return nullptr;
  std::shared_ptr<Edition> edition = std::move(working_);
  edition->done = true;
  try {
    edition->snapshot = work_.get();
  } catch (const std::exception& error) {
    edition->failure = error.what();
    return edition;
  }
  const auto game = games_.find(edition->root);
  if (game != games_.end() && (!game->second.analysed || game->second.analysed->number < edition->number))
    retired_ = std::exchange(game->second.analysed, edition);
  return edition;
}

}  // namespace fabula::lsp
