# A TDD mast that loses a sector, and a van that carries a cell on another carrier.
version: 2
extends: disaster
duration_s: 60
site: {radius_m: 350, ruins: [{x_m: -70, y_m: 90}, {x_m: 120, y_m: -50, height_m: 15}]}
radio: {access: cellular, channel: 3gpp_uma, carrier_hz: 2.6e9, bandwidth_mhz: 20, tdd_uplink_share: 0.35}
cells:
  - {name: mast_1, x_m: 20, y_m: 10, z_m: 22, sector: {azimuth_deg: 30, downtilt_deg: 5}}
  - {name: mast_2, x_m: 20, y_m: 10, z_m: 22, sector: {azimuth_deg: 150, downtilt_deg: 5}}
  - {name: mast_3, x_m: 20, y_m: 10, z_m: 22, sector: {azimuth_deg: 270, downtilt_deg: 5}}
  - {name: mobile, x_m: 150, y_m: 140, z_m: 8, channel: 1, carried_by: van}
fleet:
  size: 15
  robots:
    - {name: van, kind: ugv, traffic: {uplink_bps: 0, downlink_bps: 0}}
mobility: {place_cells: true, cell_speed_kmh: 40}
traffic: {uplink_bps: 1.3e6, downlink_bps: 1e6, deadline_s: 0.15}
events:
  - {time_s: 20, cell: mast_2, action: fail}
