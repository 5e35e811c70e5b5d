# Two masts of three sectors, all on one TDD carrier.
version: 2
extends: disaster
duration_s: 60
site: {radius_m: 450, ruins: []}
radio:
  access: cellular
  channel: 3gpp_uma
  carrier_hz: 3.7e9
  bandwidth_mhz: 40
  tdd_uplink_share: 0.3
  cell_power_dbm: 40
cells:
  - {name: west_1, x_m: -220, y_m: 30, z_m: 30, sector: {azimuth_deg: 60, downtilt_deg: 8}}
  - {name: west_2, x_m: -220, y_m: 30, z_m: 30, sector: {azimuth_deg: 180, downtilt_deg: 8}}
  - {name: west_3, x_m: -220, y_m: 30, z_m: 30, sector: {azimuth_deg: 300, downtilt_deg: 8}}
  - {name: east_1, x_m: 230, y_m: -40, z_m: 30, sector: {azimuth_deg: 0, downtilt_deg: 8}}
  - {name: east_2, x_m: 230, y_m: -40, z_m: 30, sector: {azimuth_deg: 120, downtilt_deg: 8}}
  - {name: east_3, x_m: 230, y_m: -40, z_m: 30, sector: {azimuth_deg: 240, downtilt_deg: 8}}
fleet: {size: 20, drone_share: 0.2}
traffic: {uplink_bps: 1.2e6, downlink_bps: 5e5, deadline_s: 0.15}
