# NAFEMS T3: a bar whose one end swings. At t = 32 s, 0.08 m from the cold end, it is at 36.60 degrees.
grid: {n_cell: [200, 1, 1], hi: [0.1, 0.01, 0.01]}
boundary:
  x:
    lo: {dirichlet: 0}
    hi: {dirichlet: 100*sin(pi*t/40)}
heat: {conductivity: 35, capacity: 7200*440.5, initial: 0}
time: {method: implicit, accuracy: 1e-4, stop_time: 32}
history:
  probes: {point: [0.08, 0, 0]}
