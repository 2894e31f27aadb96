"""The exact solution of Riemann's problem for an ideal gas. A state is (density, velocity, pressure)."""

import numpy as np


def velocity_change(side, pressure, gamma):
    """The speed that the wave which brings `side` to `pressure` gives the gas, along the wave's own way."""
    density, _, own = side
    if pressure > own:
        return (pressure - own) * np.sqrt(2 / (density * ((gamma + 1) * pressure + (gamma - 1) * own)))
    return 2 * np.sqrt(gamma * own / density) / (gamma - 1) * ((pressure / own)**((gamma - 1) / (2 * gamma)) - 1)


def star(left, right, gamma=1.4):
    """The velocity and the pressure between the outer waves, which must leave no vacuum."""
    low, high = 1e-30, 1e30
    for _ in range(70):
        pressure = np.sqrt(low * high)
        from_left = left[1] - velocity_change(left, pressure, gamma)
        from_right = right[1] + velocity_change(right, pressure, gamma)
        low, high = (pressure, high) if from_left > from_right else (low, pressure)
    assert low > 1e-30, "a vacuum opens"
    return (from_left + from_right) / 2, pressure


def left_wave(side, star_velocity, star_pressure, speed, gamma):
    density, velocity, pressure = side
    sound, ratio = np.sqrt(gamma * pressure / density), star_pressure / pressure
    if ratio > 1:
        shock = velocity - sound * np.sqrt(((gamma + 1) * ratio + gamma - 1) / (2 * gamma))
        behind = density * (velocity - shock) / (star_velocity - shock), star_velocity, star_pressure
        return np.array([np.where(speed < shock, old, new) for old, new in zip(side, behind)])
    in_fan = (2 + (gamma - 1) * (velocity - speed) / sound) / (gamma + 1)
    share = np.clip(in_fan, ratio**((gamma - 1) / (2 * gamma)), 1)  # of the sound speed ahead
    return np.array([density * share**(2 / (gamma - 1)), velocity + 2 * sound * (1 - share) / (gamma - 1),
                     pressure * share**(2 * gamma / (gamma - 1))])


def solution(left, right, speed, gamma=1.4):
    """The density, the velocity and the pressure at each x/t in `speed`."""
    velocity, pressure = star(left, right, gamma)
    mirror = np.array([1, -1, 1])
    on_right = mirror[:, None] * left_wave(mirror * right, -velocity, pressure, -speed, gamma)
    return np.where(speed < velocity, left_wave(left, velocity, pressure, speed, gamma), on_right)
