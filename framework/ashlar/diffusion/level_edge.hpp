// The heat that crosses the edge of a fine level, and the heat in cells that a regrid joins or splits.
#pragma once

#include "ashlar/amr/edge_fluxes.hpp"
#include "ashlar/amr/fill_patch.hpp"
#include "ashlar/diffusion/conduction.hpp"

// All are collective. Each Conduction was last updated for the phi that goes with it.
namespace ashlar::detail::diffusion {

/// Adds what a coarse step of `dt` from `phi` has conducted across the edge to its account.
void count_coarse_heat(EdgeFluxes& edge, const Conduction& conduction, const MultiFab& phi, double dt);

/// A fine step from `phi` to `next` has taken the edge as insulated. This adds the heat that crosses it, to
/// `next` and to the account. It passes through half a coarse cell and half a fine one in series, which is
/// exact for layers of any materials.
void add_fine_heat(EdgeFluxes& edge, const Conduction& coarse, const FromBelow& below, const Conduction& fine,
                   const MultiFab& phi, MultiFab& next, double dt);

/// Gives the coarse cells the heat that they lack.
void reflux_heat(EdgeFluxes& edge, const Conduction& conduction, MultiFab& phi);

/// A plain mean of phi holds the same heat as its cells only if they have one capacity. For the fine cells
/// over `link`, `join` sets the one phi that does. `split` moves them alike, until they hold the heat of
/// their mean.
enum class Regrouping : std::uint8_t { join, split };
void keep_heat(Regrouping regrouping, LevelLink& link, const IntVect& ratio, const Conduction& conduction,
               MultiFab& phi);

}  // namespace ashlar::detail::diffusion
