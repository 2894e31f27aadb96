# A square plate, cold on three edges and heated along the fourth. It settles to
# sin(pi x) sinh(pi y) / sinh(pi).
grid:
  n_cell: [128, 128, 1]
boundary:
  x: {dirichlet: 0}
  y:
    lo: {dirichlet: 0}
    hi: {dirichlet: sin(pi * x)}
heat:
  initial: 0
time:
  stop_time: 0.6
plot:
  prefix: plate
  every: 4000
