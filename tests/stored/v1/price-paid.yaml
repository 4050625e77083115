version: 1
extends: ./price.yaml
list_usd: null
server_usd: 87600
colocation_usd_per_kw_month: 146
