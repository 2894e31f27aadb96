# A silicon die under a copper lid, with a cold plate on top. A core on the die's face draws 20 W for 50 ms in every 100.
define:
  T: phi
  die: z < 0.5e-3
  core: abs(x - 5e-3) < 2e-3 && abs(y - 5e-3) < 2e-3 && z < 0.1e-3
grid: {n_cell: [40, 40, 60], hi: [10e-3, 10e-3, 2e-3]}
boundary:
  x: insulated
  y: insulated
  z:
    lo: insulated
    hi: {convection: {h: 2e4, ambient: 298}}
heat:
  conductivity: "die ? 148*(300/T)^1.3 : 398"
  capacity: "die ? 1.63e6 : 3.45e6"
  source: {shape: core, total: "fmod(t, 0.1) < 0.05 ? 20 : 0"}
  initial: 298
  balance: true
time: {method: implicit, accuracy: 0.05, land_on: 0.05, stop_time: 0.45}
history:
  probes: {junction: [5e-3, 5e-3, 0]}
plot:
  interval: 0.05
  units: {length: m, time: s, phi: K}
