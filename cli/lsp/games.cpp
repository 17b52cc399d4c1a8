#include "cli/lsp/games.hpp"

#include <algorithm>

#include "compiler/syntax/tree_cache.hpp"

namespace fabula::lsp {
namespace {

std::shared_ptr<Edition> firstAt(Edition::Stage stage, const Editions& editions) {
  const auto found = std::ranges::find(editions, stage, &Edition::stage);
  return found != editions.end() ? *found : nullptr;
}

}  // namespace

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
    if (!game.checked || game.checked->snapshot->find(path)) game.current = nullptr;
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
    if (!path.starts_with(root) && game.checked && game.checked->snapshot->find(path)) return root;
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
  if (!game.indexed || game.indexed->number < game.soundFrom || !game.indexed->snapshot->find(path)) return nullptr;
  assist::OpenTexts then = game.indexed->open;
  then[path] = texts_.at(path);
  return then == texts_ ? game.indexed : nullptr;
}

bool Games::isLatest(const Edition& edition) const {
  return games_.contains(edition.root) && games_.at(edition.root).checked.get() == &edition;
}

void Games::startChecking(const Editions& wanted) {
  if (checking_.edition) return;
  std::shared_ptr<Edition> edition = firstAt(Edition::Stage::New, wanted);
  for (auto game = games_.begin(); !edition && game != games_.end(); ++game) {
    if (current(game->first)->stage == Edition::Stage::New) edition = game->second.current;
  }
  if (!edition) return;
  std::shared_ptr<TreeCache> trees;
  if (const auto game = games_.find(edition->root); game != games_.end()) {
    if (!game->second.trees) game->second.trees = std::make_shared<TreeCache>();
    trees = game->second.trees;
  }
  edition->stage = Edition::Stage::Checking;
  checking_ = {edition, std::async(std::launch::async, [&made = *edition, trees] {
                 made.snapshot = std::make_unique<assist::Snapshot>(made.root, made.open, trees.get());
               })};
}

void Games::startIndexing(const Editions& wanted) {
  if (indexing_.edition) return;
  std::shared_ptr<Edition> edition = firstAt(Edition::Stage::Checked, wanted);
  for (const auto& [root, game] : games_) {
    if (!edition && game.checked && game.checked->stage == Edition::Stage::Checked) edition = game.checked;
  }
  if (!edition) return;
  edition->stage = Edition::Stage::Indexing;
  indexing_ = {edition, std::async(std::launch::async, [&game = *edition->snapshot] { game.makeIndex(); })};
}

std::shared_ptr<Edition> Games::finishChecking(bool waits) {
  return finish(checking_, waits, Edition::Stage::Checked, &Game::checked);
}

std::shared_ptr<Edition> Games::finishIndexing(bool waits) {
  return finish(indexing_, waits, Edition::Stage::Indexed, &Game::indexed);
}

std::shared_ptr<Edition> Games::finish(Job& job, bool waits, Edition::Stage reached,
                                       std::shared_ptr<Edition> Game::*latest) {
  if (!job.edition || (!waits && job.work.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
    return nullptr;
  std::shared_ptr<Edition> edition = std::move(job.edition);
  try {
    job.work.get();
  } catch (const std::exception& error) {
    edition->stage = Edition::Stage::Failed;
    edition->failure = error.what();
    return edition;
  }
  edition->stage = reached;
  const auto game = games_.find(edition->root);
  if (game == games_.end()) return edition;
  std::shared_ptr<Edition>& last = game->second.*latest;
  if (!last || last->number < edition->number) retired_.push_back(std::exchange(last, edition));
  return edition;
}

void Games::tidy() {
  std::erase_if(retired_, [](const std::shared_ptr<Edition>& each) { return each.use_count() != 1; });
  if (!retired_.empty())
    freeing_ = std::async(std::launch::async, [old = std::exchange(retired_, {})]() mutable { old.clear(); });
}

}  // namespace fabula::lsp
