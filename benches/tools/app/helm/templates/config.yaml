{{- range .Values.services }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "shop.metadata" (dict "service" . "root" $) | nindent 2 }}
data:
  LOG_LEVEL: info
  {{- with .settings }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
