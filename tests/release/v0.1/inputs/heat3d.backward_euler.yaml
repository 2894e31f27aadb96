grid: {n_cell: [8, 6, 5], max_grid_size: 4}
boundary:
  x: {lo: {dirichlet: y * sin(10 * t)}, hi: {robin: {a: 2, b: 1, c: 1}}}
  y: {neumann: 0.5}
heat: {initial: x * y + sin(2*pi*z), diffusivity: "x < 0.5 ? 1 : 20", source: y}
time: {method: backward_euler, dt: 0.02, stop_time: 0.15}
plot: {every: 3}
history: {every: 2}
