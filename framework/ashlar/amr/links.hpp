// The links between two levels that ghosts, regrids, means and refluxing need.
#pragma once

#include "ashlar/amr/level_link.hpp"

// All but the last are kept in the fine layout's cache.
namespace ashlar::detail {

/// The cells under the fine boxes.
std::shared_ptr<LevelLink> link_under(const LevelPair& levels);

/// The uncovered cells under `nghost` layers of fine ghosts, with a margin for slopes.
std::shared_ptr<LevelLink> link_round(const LevelPair& levels, const IntVect& nghost);

/// The uncovered cells that share a face with a fine box, by side.
std::shared_ptr<LevelLink> link_beside(const LevelPair& levels, const IntVect& margin);

/// The cells under the fine boxes and not under `others`, with a margin for slopes.
std::shared_ptr<LevelLink> link_without(const LevelPair& levels, const BoxArray& others);

}  // namespace ashlar::detail
