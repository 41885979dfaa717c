{{- define "shop.labels" -}}
app.kubernetes.io/name: {{ .name }}
{{- end }}

{{- define "shop.metadata" -}}
name: {{ .service.name }}-app
namespace: {{ .root.Values.namespace }}
labels:
  {{- include "shop.labels" .service | nindent 2 }}
{{- end }}
