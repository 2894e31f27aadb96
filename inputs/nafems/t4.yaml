# NAFEMS T4: a plate that is held hot along its bottom and cooled on two sides. The probe settles at 18.25 degrees.
grid: {n_cell: [192, 320, 1], hi: [0.6, 1, 0.01]}
boundary:
  x:
    lo: insulated
    hi: {convection: {h: 750, ambient: 0}}
  y:
    lo: {dirichlet: 100}
    hi: {convection: {h: 750, ambient: 0}}
heat: {conductivity: 52}
time: {method: steady}
history:
  probes: {edge: [0.6, 0.2, 0]}
