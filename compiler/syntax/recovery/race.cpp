#include "compiler/syntax/recovery/race.hpp"

#include <algorithm>

namespace fabula::syntax {
namespace {

using Reason = Edit::Reason;

constexpr u32 kFar = 60;
/// With another mistake close by, an edit that runs two statements together can get a few tokens further by luck.
constexpr u32 kSettlingBonus = 8;

}  // namespace

u32 Race::Result::score() const { return reach + (settles ? kSettlingBonus : 0); }

Race::Race(Scene& scene) : scene_(scene), horizon_(std::min(scene.stop() + kHorizon, scene.last() + 1)) {
  const u32 stop = scene.stop();
  u32 at = stop;
  while (at < stop + kFar && !scene.startsLine(at)) ++at;
  if (stop > 0 && scene.startsLine(at) && scene.indentation(at) <= scene.indentation(stop - 1)) nextLine_ = at;
}

std::optional<Race::Result> Race::follow(const Edit& edit) {
  const u32 stop = scene_.stop();
  Recognizer& recognizer = scene_.recognizer();
  Situation situation = scene_.situationAfter(edit);
  if (!Recognizer::alive(situation)) return std::nullopt;
  Result result{.reach = edit.end()};
  path_.clear();
  for (u32& at = result.reach; at < horizon_; ++at) {
    if (at >= stop) {
      bool merges = at - stop < leaderPath_.size() && leaderPath_[at - stop] == situation;
      if (merges && (!result.settles || leader_.settles)) return std::nullopt;
      path_.resize(at - stop);
      path_.push_back(situation);
    }
    if (at == nextLine_) result.settles = Scene::startsPhrase(recognizer.expected(situation));
    situation = recognizer.step(situation, scene_.kind(at));
    if (!Recognizer::alive(situation)) break;
  }
  return result;
}

/// The next mistake may be close, so less is asked of an edit that gets into another line.
bool Race::proves(const Edit& edit, const Result& result) const {
  const u32 from = std::max(scene_.stop(), edit.end());
  if (result.reach >= std::min(from + kProof, horizon_)) return true;
  if (result.reach <= scene_.stop()) return false;
  if (result.settles && result.reach > nextLine_) return true;
  return edit.reason != Reason::Unreadable && result.reach + 1 == from + kProof &&
         (edit.certain || scene_.line(result.reach) > scene_.line(edit.at));
}

void Race::enter(const Edit& edit) {
  if (leader_.reach >= horizon_) return;
  std::optional<Result> result = follow(edit);
  if (!result) return;
  const bool getsPast = result->reach > std::max(scene_.stop(), slip_.reach) && result->reach >= edit.end();
  if (edit.certain && edit.cost <= kSlip && getsPast && (!slip_.edit || slip_.edit->at == edit.at)) {
    slip_ = {edit, result->reach, result->settles};
  }
  if ((result->score() <= leader_.score() && result->reach < horizon_) || !proves(edit, *result)) return;
  leader_ = {edit, result->reach, result->settles};
  leaderPath_.swap(path_);
}

// A known slip beats an edit that gets further only by also papering over the next mistake.
std::optional<Edit> Race::winner() const {
  if (!slip_.edit) return leader_.edit;
  const u32 stop = scene_.stop();
  bool clearsLine = slip_.reach >= stop + kProof && scene_.line(slip_.reach) > scene_.line(stop);
  bool unrivalled =
      !leader_.edit || leader_.edit->cost >= Edit::kFarFetched || leader_.score() < slip_.score() + kProof;
  return (clearsLine && slip_.edit->reason != Reason::Missing) || unrivalled ? slip_.edit : leader_.edit;
}

bool Race::leadsFar() const { return leader_.reach >= std::min(horizon_, scene_.stop() + kFar); }

}  // namespace fabula::syntax
