# A wall of two materials, held at 0 on one side and 1 on the other. It settles to two straight lines that
# carry the same flux, 1 / (0.5/1 + 0.5/10) = 20/11.
grid:
  n_cell: [100, 1, 1]
boundary:
  x:
    lo: {dirichlet: 0}
    hi: {dirichlet: 1}
heat:
  diffusivity: "x < 0.5 ? 1 : 10"
  initial: 0
time:
  stop_time: 0.5
plot:
  prefix: slab
  every: 10000
