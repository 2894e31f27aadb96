grid: {n_cell: [6, 5, 4], hi: 0.06}
boundary: {x: even, y: {lo: [{dirichlet: 1}, odd], hi: {neumann: 0.5}}}
gray_scott: {v: 0.2 + x + y * z, du: 3e-5, dv: 2e-5, feed: 0.03, kill: 0.055}
time: {dt: 0.3, stop_time: 5}
plot: {interval: 2}
history: {every: 6}
