#@ def labels(name):
app: #@ name
#@ if not name: return None
#@ end
---
kind: Service
metadata:
  #@overlay/match missing_ok=True
  name: web
spec:
  type: ClusterIP
  #@overlay/match by=len, expects=1
  #@overlay/replace
  ports:
  #@ for/end port in [80, 443]:
  - port: #@ port #! a comment
    protocol: TCP
  - port: 22 #@comment isn't code
  selector: #@ labels("web")
