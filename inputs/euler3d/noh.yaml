# A quarter of Noh's cylindrical implosion: a shock at r = t/3 leaves the gas at rest, at density 16.
define:
  r: sqrt(x^2 + y^2)
grid:
  n_cell: [200, 200, 1]
boundary:  # The outer walls hold the exact solution.
  x:
    lo: reflect
    hi: {inflow: {density: 1 + t/r, vx: -x/r, vy: -y/r, pressure: 1e-6 * (1 + t/r)^(5/3)}}
  y:
    lo: reflect
    hi: {inflow: {density: 1 + t/r, vx: -x/r, vy: -y/r, pressure: 1e-6 * (1 + t/r)^(5/3)}}
euler:
  gamma: 5/3
  density: 1
  vx: -x/r
  vy: -y/r
  pressure: 1e-6
time:
  method: hancock
  stop_time: 2
plot: {prefix: noh, interval: 0.2}
