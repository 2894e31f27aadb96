grid: {n_cell: [6, 5, 4], max_grid_size: 4}
boundary: {x: reflect, y: {lo: [even, even, odd, even, even], hi: outflow}}
euler:
  density: 1 + 0.3 * x * y
  pressure: 1 + 2 * exp(-(x^2 + y^2) / 0.2)
  vx: 0.2 * sin(2*pi*z)
  vy: -0.1 * x
  vz: 0.3
  gamma: 1.6
time: {method: explicit, cfl: 0.8, nsteps: 10}
plot: {every: 5}
history: {every: 5}
