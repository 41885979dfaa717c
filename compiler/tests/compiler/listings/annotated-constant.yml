#@data/values
---
#@overlay/match missing_ok=True
name: web
