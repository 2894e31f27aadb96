# Woodward and Colella's double Mach reflection: a shock of Mach 10 meets a wall at 60 degrees.
define:
  u: 8.25 * sqrt(3)/2  # the velocity behind the shock
  v: -8.25 / 2
  shocked: x < 1/6 + y/sqrt(3)  # at time 0
grid:
  n_cell: [480, 120, 1]
  hi: [4, 1, 1]
boundary:
  x:
    lo: {inflow: {density: 8, vx: u, vy: v, pressure: 116.5}}
    hi: outflow
  y:
    lo:
      where: x < 1/6
      then: {inflow: {density: 8, vx: u, vy: v, pressure: 116.5}}
      else: reflect
    hi:  # It follows the undisturbed shock.
      where: x < 1/6 + (y + 20*t)/sqrt(3)
      then: {inflow: {density: 8, vx: u, vy: v, pressure: 116.5}}
      else: {inflow: {density: 1.4, pressure: 1}}
euler:
  density: "shocked ? 8 : 1.4"
  vx: "shocked ? u : 0"
  vy: "shocked ? v : 0"
  pressure: "shocked ? 116.5 : 1"
time:
  method: hancock
  stop_time: 0.2
plot: {prefix: double_mach, interval: 0.02}
