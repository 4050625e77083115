version: 1
rents: false
discount: 12.4%
life: 4 y
residual_value: 20%
cost_of_capital: 0
payments_per_year: 4
load: 0.5
pue: 1.2
electricity_usd_per_kwh: 0.1
grid_g_per_kwh: 300
facility_usd_per_w: 8.76
land_usd_per_w: 0.2
facility_life: 10 y
maintenance: 1%
staff_usd_per_kw_year: 87.6
utilisation: 80%
sources: {life: Made up}
