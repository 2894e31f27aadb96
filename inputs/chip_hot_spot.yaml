# The steady state of the chip of pulsed_chip.yaml, when a spot 0.125 mm wide on the die's face draws 1 W. The mesh finds the spot.
define:
  T: phi
  die: z < 0.5e-3
  spot: abs(x - 5.625e-3) < 0.0625e-3 && abs(y - 4.375e-3) < 0.0625e-3 && z < 0.025e-3  # on the finest cells' faces
grid: {n_cell: [40, 40, 60], hi: [10e-3, 10e-3, 2e-3]}
boundary:
  x: insulated
  y: insulated
  z:
    lo: insulated
    hi: {convection: {h: 2e4, ambient: 298}}
heat:
  conductivity: "die ? 148*(300/T)^1.3 : 398"
  source: {shape: spot, total: 1}
  balance: true
time: {method: steady}
amr:
  max_level: 3
  refine: [{gradient: phi, above: 0.5}]
history:
  probes: {hot_spot: [5.625e-3, 4.375e-3, 0]}
plot:
  units: {length: m, time: s, phi: K}
