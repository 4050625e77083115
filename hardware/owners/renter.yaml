# Pays the system's rental price. Power and carbon are those of the cloud that owns the GPUs.
version: 1
extends: neocloud
rents: true
