# The Rayleigh-Taylor instability of one mode, as Athena's tests set it up: heavy gas lies on light.
define:
  g: 0.1
  rho: "y > 0 ? 2 : 1"
grid:
  n_cell: [100, 300, 1]
  lo: [-0.25, -0.75, 0]
  hi: [0.25, 0.75, 1]
boundary: {x: periodic, y: reflect}
euler:
  gravity: [0, -g, 0]
  density: rho
  vy: 0.01 * (1 + cos(4*pi*x)) * (1 + cos(2*pi*y/1.5)) / 4
  pressure: 2.5 - rho * g * y
time:
  method: hancock
  stop_time: 12.75
plot: {prefix: rayleigh_taylor, interval: 0.75}
