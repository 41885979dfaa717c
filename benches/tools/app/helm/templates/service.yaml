{{- range .Values.services }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "shop.metadata" (dict "service" . "root" $) | nindent 2 }}
spec:
  selector:
    {{- include "shop.labels" . | nindent 4 }}
  ports:
  - name: http
    port: 80
    targetPort: http
{{- end }}
