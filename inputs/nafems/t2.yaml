# NAFEMS T2: a bar with one end held hot, and the other radiating. That end settles at 927 K.
grid: {n_cell: [20, 1, 1], hi: [0.1, 0.01, 0.01]}
boundary:
  x:
    lo: {dirichlet: 1000}
    hi: {radiation: {emissivity: 0.98, ambient: 300}}
heat: {conductivity: 55.6}
time: {method: steady}
history:
  probes: {end: [0.1, 0, 0]}
