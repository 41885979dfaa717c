{{- range .Values.services }}
{{- if .public }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "shop.metadata" (dict "service" . "root" $) | nindent 2 }}
spec:
  rules:
  - host: {{ .name }}.{{ $.Values.domain }}
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: {{ .name }}-app
            port: {name: http}
{{- end }}
{{- end }}
